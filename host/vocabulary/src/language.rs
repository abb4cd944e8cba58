//! What a file is, judged by its name.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A language that has a tree, or plain text. JSX and JSONC are dialects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    JavaScript,
    TypeScript,
    Rust,
    Python,
    Json,
    Toml,
    Yaml,
    Text,
}

/// What a file is for, which decides what it means when the file yields no tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Source,
    /// A manifest, a configuration file or other data.
    Data,
    Lockfile,
    /// Source code in the named language, which LMP reads only as text.
    Unsupported(&'static str),
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileClass {
    pub language: Language,
    pub role: Role,
}

impl Language {
    pub const ALL: [Self; 8] = [
        Self::JavaScript,
        Self::TypeScript,
        Self::Rust,
        Self::Python,
        Self::Json,
        Self::Toml,
        Self::Yaml,
        Self::Text,
    ];

    /// The name that rules, Minds and evidence use.
    pub const fn name(self) -> &'static str {
        match self {
            Self::JavaScript => "javascript",
            Self::TypeScript => "typescript",
            Self::Rust => "rust",
            Self::Python => "python",
            Self::Json => "json",
            Self::Toml => "toml",
            Self::Yaml => "yaml",
            Self::Text => "text",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|language| language.name() == name)
    }

    pub const fn is_ecmascript(self) -> bool {
        matches!(self, Self::JavaScript | Self::TypeScript)
    }

    pub const fn is_data(self) -> bool {
        matches!(self, Self::Json | Self::Toml | Self::Yaml)
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Classifies a file by its path, whose separator is `/`.
pub fn classify(path: &str) -> FileClass {
    let (language, role) =
        by_name(file_name(path)).unwrap_or_else(|| by_extension(&extension(path)));
    FileClass { language, role }
}

/// Like [`classify`], but a file with no extension is a script if its first line says so.
pub fn classify_with(path: &str, bytes: &[u8]) -> FileClass {
    let class = classify(path);
    if class.role != Role::Text || !extension(path).is_empty() {
        return class;
    }
    let (language, role) = match interpreter(bytes) {
        Some("node" | "nodejs") => (Language::JavaScript, Role::Source),
        Some("ts-node" | "tsx" | "deno" | "bun") => (Language::TypeScript, Role::Source),
        Some("python" | "pypy" | "uv") => (Language::Python, Role::Source),
        Some("sh" | "bash" | "dash" | "zsh" | "ksh") => {
            (Language::Text, Role::Unsupported("shell"))
        }
        Some("ruby") => (Language::Text, Role::Unsupported("ruby")),
        Some("perl") => (Language::Text, Role::Unsupported("perl")),
        Some("php") => (Language::Text, Role::Unsupported("php")),
        _ => return class,
    };
    FileClass { language, role }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// In lower case, since `A.JS` runs as well as `a.js`.
pub fn extension(path: &str) -> std::borrow::Cow<'_, str> {
    match file_name(path).rsplit_once('.') {
        Some((_, upper)) if upper.bytes().any(|byte| byte.is_ascii_uppercase()) => {
            upper.to_ascii_lowercase().into()
        }
        Some((_, lower)) => lower.into(),
        None => "".into(),
    }
}

fn by_name(name: &str) -> Option<(Language, Role)> {
    Some(match name {
        "package-lock.json"
        | "npm-shrinkwrap.json"
        | "bun.lock"
        | "deno.lock"
        | "Pipfile.lock"
        | "composer.lock"
        | "flake.lock"
        | "packages.lock.json" => (Language::Json, Role::Lockfile),
        "Cargo.lock" | "poetry.lock" | "uv.lock" | "pdm.lock" | "pylock.toml" => {
            (Language::Toml, Role::Lockfile)
        }
        "pnpm-lock.yaml" | "pixi.lock" => (Language::Yaml, Role::Lockfile),
        "yarn.lock" | "Gemfile.lock" | "go.sum" | "bun.lockb" => (Language::Text, Role::Lockfile),
        "Pipfile" => (Language::Toml, Role::Data),
        ".eslintrc" | ".babelrc" | ".swcrc" | ".jshintrc" | ".nycrc" | ".c8rc" => {
            (Language::Json, Role::Data)
        }
        _ => return None,
    })
}

fn by_extension(extension: &str) -> (Language, Role) {
    let unsupported = match extension {
        "js" | "jsx" | "mjs" | "cjs" => return (Language::JavaScript, Role::Source),
        "ts" | "tsx" | "mts" | "cts" => return (Language::TypeScript, Role::Source),
        "rs" => return (Language::Rust, Role::Source),
        "py" | "pyi" | "pyw" => return (Language::Python, Role::Source),
        "json" | "jsonc" => return (Language::Json, Role::Data),
        "toml" => return (Language::Toml, Role::Data),
        "yaml" | "yml" => return (Language::Yaml, Role::Data),
        "astro" => "astro",
        "c" | "h" => "c",
        "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" => "c++",
        "clj" | "cljs" | "cljc" => "clojure",
        "coffee" => "coffeescript",
        "cs" => "c#",
        "dart" => "dart",
        "erl" => "erlang",
        "ex" | "exs" => "elixir",
        "fs" | "fsx" => "f#",
        "go" => "go",
        "groovy" | "gradle" => "groovy",
        "hs" => "haskell",
        "html" | "htm" => "html",
        "ipynb" => "jupyter",
        "java" => "java",
        "jl" => "julia",
        "kt" | "kts" => "kotlin",
        "lua" => "lua",
        "m" | "mm" => "objective-c",
        "mdx" => "mdx",
        "ml" | "mli" => "ocaml",
        "nim" => "nim",
        "php" => "php",
        "pl" | "pm" => "perl",
        "ps1" | "psm1" => "powershell",
        "pyx" | "pxd" => "cython",
        "r" => "r",
        "rb" => "ruby",
        "scala" => "scala",
        "sh" | "bash" | "zsh" => "shell",
        "sol" => "solidity",
        "sql" => "sql",
        "svelte" => "svelte",
        "swift" => "swift",
        "tf" => "terraform",
        "vue" => "vue",
        "zig" => "zig",
        _ => return (Language::Text, Role::Text),
    };
    (Language::Text, Role::Unsupported(unsupported))
}

/// The program that a shebang names, without its folder or version.
fn interpreter(bytes: &[u8]) -> Option<&str> {
    let line = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).strip_prefix(b"#!")?;
    let line = line.split(|&byte| byte == b'\n').next()?;
    let program = std::str::from_utf8(line)
        .ok()?
        .split_ascii_whitespace()
        .filter(|word| !word.starts_with('-') && !word.contains('='))
        .map(file_name)
        .find(|&name| name != "env")?;
    Some(program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'))
}
