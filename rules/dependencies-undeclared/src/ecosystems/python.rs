//! Python, where a manifest names distributions and an import names modules.

use lmp_rule::prelude::*;
use lmp_shared_index::WordSet;
use lmp_shared_manifests::{Ecosystem, path, requirement_name};

use crate::facts::{FileFacts, Use, Verdict, is_guarded};
use crate::names;
use crate::project::{Loaded, Project, manifests};
use crate::words::is_listed;

/// The standard library of any version from 3.8 to 3.14.
static STANDARD: WordSet<512> = WordSet::new(
    "typing os sys re collections datetime json functools pathlib unittest abc aifc annotationlib \
    antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii \
    binhex bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop \
    colorsys compileall compression concurrent configparser contextlib contextvars copy copyreg \
    crypt csv ctypes curses dataclasses dbm decimal difflib dis distutils doctest email encodings \
    ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch formatter fractions ftplib \
    gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http \
    idlelib imaplib imghdr imp importlib inspect io ipaddress itertools keyword lib2to3 linecache \
    locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt \
    multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse \
    ossaudiodev parser pdb pickle pickletools pipes pkgutil platform plistlib poplib posix \
    posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue \
    quopri random readline reprlib resource rlcompleter runpy sched secrets select selectors \
    shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 \
    sre_compile sre_constants sre_parse ssl stat statistics string stringprep struct subprocess \
    sunau symbol symtable sysconfig syslog tabnanny tarfile telnetlib tempfile termios test \
    textwrap this threading time timeit tkinter token tokenize tomllib trace traceback \
    tracemalloc tty turtle turtledemo types unicodedata urllib uu uuid venv warnings wave weakref \
    webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo",
);

/// What installs or runs the project, and so is there before any of its dependencies.
const TOOLING: &str = "setuptools pip pkg_resources wheel nox hatchling";

/// What the programs that run notebooks bring.
const NOTEBOOK: &str = "IPython ipywidgets google";

/// The files that set pytest up for their folder, each with a text that it must hold to do so.
const PYTEST_SETTINGS: [(&str, &str); 8] = [
    ("conftest.py", ""),
    ("pytest.ini", ""),
    (".pytest.ini", ""),
    ("pytest.toml", ""),
    (".pytest.toml", ""),
    ("pyproject.toml", "[tool.pytest"),
    ("setup.cfg", "[tool:pytest]"),
    ("tox.ini", "pytest"),
];

pub fn read_source(file: File, facts: &mut FileFacts) {
    for import in file.triggered() {
        let module = match import.to::<Call>() {
            Some(loader) => loader.argument(0).and_then(Node::string),
            None => import.to().and_then(Import::module),
        };
        let module = module.and_then(|module| module.split('.').next()).unwrap_or_default();
        let is_type_only = import.has(Flags::TYPE_ONLY);
        if module.starts_with(|first: char| first.is_ascii_alphabetic())
            && module.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && !STANDARD.contains(module)
            && !is_listed(TOOLING, module)
            // Type checkers bring their own.
            && !(is_type_only && module == "typing_extensions")
        {
            let is_doubtful = is_type_only || is_guarded(import) || is_suppressed(import);
            facts.add_use(Use {
                is_type_only,
                is_doubtful,
                ..Use::new(Ecosystem::Python, module, import)
            });
        }
    }
    if !facts.uses.is_empty() && file.name().ends_with(".ipynb") {
        let installed: Vec<&str> = installed_by_commands(file.text()).collect();
        facts.uses.retain(|used| {
            !is_listed(NOTEBOOK, &used.package)
                && !installed
                    .iter()
                    .any(|name| names::provides(Ecosystem::Python, name, &used.package))
        });
    }
}

/// The words after `install` or `add` in the lines that run Python's installers.
pub fn installed_by_commands(text: &str) -> impl Iterator<Item = &str> {
    let commands = [
        "pip install",
        "pip3 install",
        "conda install",
        "mamba install",
        "uv add",
        "session.install",
    ];
    let lists = text.split('\n').filter_map(move |line| {
        commands.iter().find_map(|command| line.split_once(command)).map(|(_, list)| list)
    });
    lists
        .flat_map(|list| list.split([' ', '\t', '"', '\'', '(']))
        .map(requirement_name)
        .filter(|it| !it.is_empty())
}

/// Whether the module is the runner that the project sets up for a file of tests, and so is there
/// whenever that file is loaded.
pub fn is_runner_of(project: &Project, file: &str, module: &str) -> bool {
    let sets_up = |folder: &str| {
        PYTEST_SETTINGS.iter().any(|(name, sign)| project.says(&[folder, name].concat(), sign))
    };
    module == "pytest" && path::folders_above(file).any(sets_up)
}

/// `with contextlib.suppress(ImportError):`
fn is_suppressed(import: Node) -> bool {
    let blocks = import.ancestors().filter(|above| above.is(Class::With));
    blocks
        .flat_map(Node::items)
        .any(|item| item.child(Field::Value).and_then(Node::value) == Some("suppress"))
}

/// `own` are the facts of the importing file, which may be its own manifest.
pub fn verdict(
    project: &Project,
    around: &[&'static Loaded],
    own: &FileFacts,
    module: &str,
) -> Verdict {
    let keys = names::import_keys(Ecosystem::Python, module);
    if own.declares(&keys) || around.iter().any(|file| file.facts.declares(&keys)) {
        return Verdict::Declared;
    }
    let is_manifest = |file: &&Loaded| file.is_unreadable || file.facts.manifest.is_some();
    if own.manifest.is_none() && !around.iter().any(is_manifest) {
        return Verdict::Unmanaged;
    }
    // `sys.path` is anyone's to change, so a module anywhere in the workspace may be the one meant.
    let kinds = "{py,pyi,pyx,so,pyd}";
    let protocol = module.trim_end_matches("_grpc").strip_suffix("_pb2");
    if project.is_changed_module(module)
        || around.iter().any(|file| file.facts.provides(module))
        || project.has("", &format!("**/{module}.{kinds}"))
        || project.has("", &format!("**/{module}/**/*.{kinds}"))
        || protocol.is_some_and(|name| project.has("", &format!("**/{name}.proto")))
    {
        return Verdict::Declared;
    }
    let is_open = manifests(around).any(|manifest| manifest.is_open);
    if is_open || protocol.is_some() { Verdict::Unsure } else { Verdict::Missing }
}

/// The extension module that maturin builds from Rust.
pub fn read_manifest(file: File, facts: &mut FileFacts) {
    let name =
        file.data().and_then(|data| data.lookup(&["tool", "maturin", "module-name"])?.string());
    facts.provides.extend(name.and_then(|name| name.split('.').next()).map(String::from));
}
