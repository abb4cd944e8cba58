//! What well-known Python distributions install, for when the project itself does not show it.
//! Names here are normalized.

use crate::words::is_listed;

/// Distributions whose modules cannot be told from their names.
const IRREGULAR: &[(&str, &str)] = &[
    ("antlr4-python3-runtime", "antlr4"),
    ("attrs", "attr"),
    ("beautifulsoup4", "bs4"),
    ("biopython", "Bio"),
    ("cx-oracle", "cx_Oracle"),
    ("databricks-connect", "pyspark"),
    ("django-cors-headers", "corsheaders"),
    ("django-filter", "django_filters"),
    ("django-oauth-toolkit", "oauth2_provider"),
    ("djangorestframework", "rest_framework"),
    ("djangorestframework-simplejwt", "rest_framework_simplejwt"),
    ("dnspython", "dns"),
    ("factory-boy", "factory"),
    ("fpdf2", "fpdf"),
    ("gdal", "osgeo"),
    ("gitpython", "git"),
    ("google-api-python-client", "googleapiclient apiclient"),
    ("googleapis-common-protos", "google"),
    ("grpcio", "grpc"),
    ("grpcio-health-checking", "grpc grpc_health"),
    ("grpcio-reflection", "grpc grpc_reflection"),
    ("grpcio-status", "grpc grpc_status"),
    ("grpcio-tools", "grpc grpc_tools"),
    ("matplotlib", "mpl_toolkits pylab"),
    ("msgpack-python", "msgpack"),
    ("mysqlclient", "MySQLdb"),
    ("opencv", "cv2"),
    ("opencv-contrib-python", "cv2"),
    ("opencv-contrib-python-headless", "cv2"),
    ("opencv-python", "cv2"),
    ("opencv-python-headless", "cv2"),
    ("opensearch-py", "opensearchpy"),
    ("paddlepaddle", "paddle"),
    ("pillow", "PIL"),
    ("pillow-simd", "PIL"),
    ("protobuf", "google"),
    ("pycryptodome", "Crypto"),
    ("pycryptodomex", "Cryptodome"),
    ("pygobject", "gi"),
    ("pyjwt", "jwt"),
    ("pymongo", "bson gridfs"),
    ("pymupdf", "fitz"),
    ("pyobjc", "objc AppKit Foundation Quartz"),
    ("pyopenssl", "OpenSSL"),
    ("pyserial", "serial"),
    ("python-dateutil", "dateutil"),
    ("python-dotenv", "dotenv"),
    ("python-multipart", "multipart"),
    ("python3-saml", "onelogin"),
    ("pytables", "tables"),
    ("pywavelets", "pywt"),
    ("pywin32", "win32api win32com win32con win32file win32gui win32process pythoncom pywintypes"),
    ("pyyaml", "yaml"),
    ("pyzmq", "zmq"),
    ("scikit-image", "skimage"),
    ("scikit-learn", "sklearn"),
    ("scikit-optimize", "skopt"),
    ("setuptools", "pkg_resources"),
    ("social-auth-app-django", "social_django"),
    ("social-auth-core", "social_core"),
    ("vcrpy", "vcr"),
    ("websocket-client", "websocket"),
    ("wxpython", "wx"),
];

/// Distributions that install the module of their own name, and no other that code imports.
const REGULAR: &str = "aiofiles aiohttp aiosqlite alembic anthropic arrow asyncpg bandit bcrypt \
    black boto3 build cachetools celery chardet click colorama coverage cryptography cython django \
    docker duckdb faker fastapi flake8 flask flit-core freezegun gevent gunicorn hatchling httpx \
    hypothesis ipython isort jinja2 jsonschema keras loguru lxml markdown marshmallow maturin mock \
    moto mypy networkx nltk nox numpy openai openpyxl orjson packaging pandas paramiko pendulum pip \
    plotly poetry-core polars pre-commit prometheus-client psutil psycopg psycopg2 psycopg2-binary \
    pyarrow pydantic pydantic-settings pylint pymysql pyright pytest pytz redis requests responses \
    rich ruff scipy scrapy seaborn selenium sentry-sdk setuptools-scm six sqlalchemy sqlmodel \
    starlette streamlit stripe structlog sympy tabulate tenacity tensorflow toml torch tornado tox \
    tqdm transformers trio twine typer typing-extensions ujson urllib3 uvicorn uvloop websockets \
    werkzeug wheel";

/// Modules that projects import unlisted, with the distributions that install them along the way.
const IMPLIED: &[(&str, &str)] = &[
    ("anyio sniffio h11", "fastapi starlette httpx openai anthropic uvicorn"),
    ("asgiref sqlparse", "django"),
    ("attr attrs yarl multidict", "aiohttp jsonschema hypothesis"),
    ("botocore s3transfer jmespath", "boto3 moto"),
    ("certifi idna urllib3 charset_normalizer", "requests httpx boto3 selenium sentry-sdk docker"),
    ("cffi", "cryptography paramiko"),
    ("click", "flask typer uvicorn celery black streamlit nltk"),
    ("cryptography", "paramiko pyopenssl moto scrapy"),
    ("dateutil pytz", "pandas boto3 matplotlib celery arrow pendulum faker freezegun"),
    ("docutils", "sphinx"),
    ("google", "tensorflow grpcio-tools streamlit firebase-admin"),
    ("httpcore", "httpx"),
    ("httpx", "openai anthropic"),
    ("jinja2 markupsafe", "flask sphinx torch streamlit"),
    ("joblib scipy", "scikit-learn"),
    ("kombu billiard", "celery"),
    ("matplotlib pandas", "seaborn"),
    (
        "numpy",
        "pandas scipy matplotlib scikit-learn scikit-image seaborn tensorflow keras torch \
        transformers streamlit opencv-python opencv-python-headless",
    ),
    ("pluggy", "pytest tox"),
    ("pydantic pydantic_core", "fastapi pydantic pydantic-settings sqlmodel openai anthropic"),
    ("rich pygments", "typer rich sphinx ipython streamlit"),
    ("sqlalchemy", "alembic sqlmodel"),
    ("starlette", "fastapi"),
    ("tqdm", "transformers openai nltk"),
    ("werkzeug itsdangerous blinker", "flask"),
    ("yaml", "transformers pre-commit"),
];

/// Modules that nearly any distribution may bring.
const UBIQUITOUS: &str =
    "typing_extensions packaging six importlib_metadata exceptiongroup tomli platformdirs";

/// The modules that a distribution installs besides those that its name suggests.
pub fn modules(distribution: &str) -> impl Iterator<Item = &'static str> {
    let entry = IRREGULAR.iter().find(|(name, _)| *name == distribution);
    entry.into_iter().flat_map(|(_, modules)| modules.split(' '))
}

pub fn is_stubs(distribution: &str) -> bool {
    distribution.starts_with("types-") || distribution.ends_with("-stubs")
}

/// Whether it is known which modules the distribution installs.
pub fn is_known(distribution: &str) -> bool {
    ["pytest-", "flake8-", "sphinx", "mkdocs"].iter().any(|tool| distribution.starts_with(tool))
        || is_stubs(distribution)
        || is_listed(REGULAR, distribution)
        || modules(distribution).next().is_some()
}

/// Whether it is known which distribution installs the module.
pub fn is_known_module(module: &str) -> bool {
    is_listed(REGULAR, &module.replace('_', "-"))
}

/// Whether the module is installed along with one of these distributions.
pub fn is_implied(module: &str, declared: &[String]) -> bool {
    let mut entries = IMPLIED.iter().filter(|(modules, _)| is_listed(modules, module));
    entries.any(|(_, by)| declared.iter().any(|name| is_listed(by, name)))
}

/// Whether it is a common module that these distributions may well bring, for all that is known.
pub fn may_be_implied(module: &str, declared: &[String]) -> bool {
    let is_common = IMPLIED.iter().any(|(modules, _)| is_listed(modules, module));
    is_listed(UBIQUITOUS, module) && !declared.is_empty()
        || is_common && declared.iter().any(|name| !is_known(name))
}
