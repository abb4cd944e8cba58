//! Python, where a manifest names distributions and an import names modules.

use lmp_rule::prelude::*;
use lmp_shared_manifests::Ecosystem;

use crate::distributions;
use crate::facts::{FileFacts, is_guarded, is_listed};
use crate::project::{Project, Setting, Verdict, declares, manifests};

/// The standard library of any version from 3.8 to 3.14, the commonest modules first.
const STANDARD: &str = "typing os sys re collections datetime json functools pathlib unittest \
    abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop \
    base64 bdb binascii binhex bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code \
    codecs codeop colorsys compileall compression concurrent configparser contextlib contextvars \
    copy copyreg crypt csv ctypes curses dataclasses dbm decimal difflib dis distutils doctest email \
    encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch formatter fractions \
    ftplib gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http \
    idlelib imaplib imghdr imp importlib inspect io ipaddress itertools keyword lib2to3 linecache \
    locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt \
    multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse \
    ossaudiodev parser pdb pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath \
    pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random \
    readline reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex shutil \
    signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants \
    sre_parse ssl stat statistics string stringprep struct subprocess sunau symbol symtable \
    sysconfig syslog tabnanny tarfile telnetlib tempfile termios test textwrap this threading time \
    timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle turtledemo types \
    unicodedata urllib uu uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib \
    xml xmlrpc zipapp zipfile zipimport zlib zoneinfo";

/// What installs or runs the project, and so is there before any of its dependencies.
const TOOLING: &str = "setuptools pip pkg_resources wheel nox hatchling";

pub fn read_source(file: File, facts: &mut FileFacts) {
    for import in file.triggered().filter_map(Node::to::<Import>) {
        let module =
            import.module().and_then(|module| module.split('.').next()).unwrap_or_default();
        if module.starts_with(|first: char| first.is_ascii_alphabetic())
            && !is_listed(STANDARD, module)
            && !is_listed(TOOLING, module)
        {
            let is_type_only = import.has(Flags::TYPE_ONLY);
            // Type checkers bring their own.
            if !is_type_only || module != "typing_extensions" {
                facts.add_use(module, *import, is_type_only, is_type_only || is_guarded(*import));
            }
        }
    }
    // A script with inline metadata (PEP 723) is its own manifest.
    if !facts.uses.is_empty()
        && file
            .comments()
            .any(|comment| comment.span().len() == 12 && comment.text() == "# /// script")
    {
        facts.uses.clear();
    }
}

pub fn verdict(project: &Project, around: &[Setting], module: &str) -> Verdict {
    let above = manifests(around, Ecosystem::Python);
    // `sys.path` is anyone's to change, so a module anywhere in the workspace may be the one meant.
    let is_local = || {
        project
            .has("", &format!("**/{{{module}.py,{module}.pyi,{module}.pyx,{module}/__init__.py}}"))
            || project.has("", &format!("**/{module}/**/*.py"))
    };
    if above.is_empty()
        || project.is_changed_module(module)
        || above.iter().any(|(_, manifest)| declares(manifest, module))
        || is_local()
    {
        return Verdict::Declared;
    }

    let is_python = |path: &str| {
        !path.ends_with(".json") && !path.ends_with("Cargo.toml") && !path.contains(".config.")
    };
    let elsewhere = manifests(&project.everywhere(&is_python), Ecosystem::Python);
    let mut dependencies = above.iter().flat_map(|(_, manifest)| &manifest.dependencies);
    let is_unsure = above.iter().any(|(_, manifest)| manifest.is_open)
        || around.iter().any(|(path, facts)| facts.is_lax && is_python(path))
        || elsewhere.iter().any(|(_, manifest)| declares(manifest, module))
        || distributions::is_often_implied(module)
        || module.ends_with("_pb2")
        || module.ends_with("_pb2_grpc")
        || !distributions::is_known_module(module)
            && dependencies.any(|it| !distributions::is_known(&it.name));
    if is_unsure { Verdict::Unsure } else { Verdict::Missing }
}
