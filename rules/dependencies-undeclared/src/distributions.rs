//! Which modules a Python distribution installs. No manifest says, so this goes by its name and by
//! tables of well-known ones; whatever they leave open is reported as uncertain.

use lmp_shared_manifests::Ecosystem;

use crate::facts::is_listed;

/// Distributions whose modules cannot be told from their names.
const IRREGULAR: [(&str, &str); 44] = [
    ("attrs", "attr"),
    ("beautifulsoup4", "bs4"),
    ("biopython", "bio"),
    ("django-cors-headers", "corsheaders"),
    ("django-filter", "django-filters"),
    ("djangorestframework", "rest-framework"),
    ("djangorestframework-simplejwt", "rest-framework-simplejwt"),
    ("dnspython", "dns"),
    ("gitpython", "git"),
    ("google-api-python-client", "googleapiclient"),
    ("grpcio", "grpc"),
    ("grpcio-tools", "grpc grpc-tools"),
    ("matplotlib", "mpl-toolkits pylab"),
    ("mysqlclient", "mysqldb"),
    ("opencv-contrib-python", "cv2"),
    ("opencv-python", "cv2"),
    ("opencv-python-headless", "cv2"),
    ("pillow", "pil"),
    ("protobuf", "google"),
    ("pycryptodome", "crypto"),
    ("pycryptodomex", "cryptodome"),
    ("pygithub", "github"),
    ("pygobject", "gi"),
    ("pyjwt", "jwt"),
    ("pymongo", "bson gridfs"),
    ("pymupdf", "fitz"),
    ("pynacl", "nacl"),
    ("pyopenssl", "openssl"),
    ("pyserial", "serial"),
    ("pysocks", "socks"),
    ("python-dateutil", "dateutil"),
    ("python-docx", "docx"),
    ("python-dotenv", "dotenv"),
    ("python-jose", "jose"),
    ("python-json-logger", "pythonjsonlogger"),
    ("python-multipart", "multipart"),
    ("pywin32", "win32api win32com win32con win32file win32gui pythoncom pywintypes"),
    ("pyyaml", "yaml"),
    ("pyzmq", "zmq"),
    ("ruamel-yaml", "ruamel"),
    ("scikit-image", "skimage"),
    ("scikit-learn", "sklearn"),
    ("websocket-client", "websocket"),
    ("wxpython", "wx"),
];

/// Distributions that install the module of their own name, and no other that code imports.
const REGULAR: &str = "aiofiles aiohttp aiosqlite alembic anthropic arrow asyncpg bandit bcrypt \
    black boto3 build cachetools celery chardet colorama coverage cryptography cython django docker \
    duckdb faker fastapi flake8 flask flit-core freezegun gevent gunicorn hatchling httpx hypothesis \
    ipython isort jsonschema keras loguru lxml markdown marshmallow maturin mock moto mypy networkx \
    nltk nox openai openpyxl orjson pandas paramiko pendulum pip plotly poetry-core polars \
    pre-commit prometheus-client psutil psycopg psycopg2 psycopg2-binary pyarrow pydantic-settings \
    pylint pymysql pyright pytest redis requests responses ruff scipy scrapy seaborn selenium \
    sentry-sdk setuptools setuptools-scm sqlmodel streamlit stripe structlog sympy tabulate tenacity \
    tensorflow toml torch tornado tox tqdm transformers trio twine typer ujson uvicorn uvloop \
    websockets wheel";

/// The same, but so often installed by another distribution that projects import them unlisted.
const IMPLIED: &str = "anyio asgiref attr attrs botocore certifi cffi click dateutil docutils \
    exceptiongroup google h11 httpcore idna importlib-metadata itsdangerous jinja2 kombu markupsafe \
    numpy packaging platformdirs pluggy pydantic pydantic-core pygments pytz rich six sniffio \
    sqlalchemy sqlparse starlette tomli typing-extensions urllib3 werkzeug yarl";

pub fn provides(distribution: &str, module: &str) -> bool {
    let (distribution, module) = (normalize(distribution), normalize(module));
    let is_irregular =
        |(name, modules): &(&str, &str)| *name == distribution && is_listed(modules, &module);
    // `python-slugify`, `google-cloud-storage`, `django-debug-toolbar`, `pyusb`, `flask_cors`.
    let (whole, part) = (["-", &distribution, "-"].concat(), ["-", &module, "-"].concat());
    let is_stubs = distribution.starts_with("types-") || distribution.ends_with("-stubs");
    !is_stubs
        && (whole.contains(&part)
            || stem(&distribution) == stem(&module)
            || IRREGULAR.iter().any(is_irregular))
}

/// Whether it is known which modules the distribution installs.
pub fn is_known(distribution: &str) -> bool {
    let name = normalize(distribution);
    ["types-", "pytest-", "flake8-", "sphinx", "mkdocs"]
        .iter()
        .any(|prefix| name.starts_with(prefix))
        || name.ends_with("-stubs")
        || is_listed(REGULAR, &name)
        || is_listed(IMPLIED, &name)
        || IRREGULAR.iter().any(|(known, _)| *known == name)
}

/// Whether it is known which distribution installs the module.
pub fn is_known_module(module: &str) -> bool {
    is_listed(REGULAR, &normalize(module))
}

pub fn is_often_implied(module: &str) -> bool {
    is_listed(IMPLIED, &normalize(module))
}

fn normalize(name: &str) -> String {
    Ecosystem::Python.normalize(name)
}

fn stem(name: &str) -> String {
    let name = name.trim_start_matches("python").trim_start_matches("py");
    let name = name.trim_end_matches(|last: char| last.is_ascii_digit()).trim_end_matches("py");
    name.split('-').collect()
}
