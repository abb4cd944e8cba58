//! What a file is, judged by its name and its first line.

use crate::description::{Description, Role};
use crate::languages::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileClass {
    /// The language that rules see.
    pub language: Language,
    pub role: Role,
    /// The format that holds code in `language`, as a Vue component holds TypeScript.
    pub host: Option<Language>,
}

impl FileClass {
    /// A file that is all in one language, and has that language's usual role.
    pub const fn of(language: Language) -> Self {
        Self { language, role: language.description().role, host: None }
    }

    /// Code in the named language, which is read only as text.
    pub const fn unsupported(name: &'static str) -> Self {
        Self { role: Role::Unsupported(name), ..Self::of(Language::Text) }
    }

    /// What the whole file is written in. A Mind reads the file only if it lists this.
    pub fn format(self) -> Language {
        self.host.unwrap_or(self.language)
    }
}

/// Classifies a file by its path, whose separator is `/`.
pub fn classify(path: &str) -> FileClass {
    let (name, extension) = (file_name(path), extension(path));
    if let Some(class) = listing(name, |language| language.lockfiles) {
        return FileClass { role: Role::Lockfile, ..class };
    }
    listing(name, |language| language.file_names)
        .or_else(|| listing(&extension, |language| language.extensions))
        .or_else(|| unsupported_extension(&extension).map(FileClass::unsupported))
        .unwrap_or(FileClass::of(Language::Text))
}

/// Like [`classify`], but a file with no extension is a script if its first line says so.
pub fn classify_with(path: &str, bytes: &[u8]) -> FileClass {
    let class = classify(path);
    if class.role != Role::Text || !extension(path).is_empty() {
        return class;
    }
    interpreter(bytes).and_then(by_interpreter).unwrap_or(class)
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

/// The language that has `word` in one of its lists.
fn listing(word: &str, list: fn(&Description) -> &[&str]) -> Option<FileClass> {
    let has_word = |language: &Language| list(language.description()).contains(&word);
    Language::ALL.into_iter().find(has_word).map(FileClass::of)
}

fn by_interpreter(program: &str) -> Option<FileClass> {
    listing(program, |language| language.interpreters).or_else(|| {
        Some(FileClass::unsupported(match program {
            "ruby" => "ruby",
            "perl" => "perl",
            "php" => "php",
            _ => return None,
        }))
    })
}

fn unsupported_extension(extension: &str) -> Option<&'static str> {
    Some(match extension {
        "astro" => "astro",
        "c" | "h" => "c",
        "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" => "c++",
        "clj" | "cljs" | "cljc" => "clojure",
        "coffee" => "coffeescript",
        "dart" => "dart",
        "erl" => "erlang",
        "ex" | "exs" => "elixir",
        "fs" | "fsx" => "f#",
        "groovy" | "gradle" => "groovy",
        "hs" => "haskell",
        "html" | "htm" => "html",
        "ipynb" => "jupyter",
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
        "sol" => "solidity",
        "svelte" => "svelte",
        "swift" => "swift",
        "tf" => "terraform",
        "vue" => "vue",
        "zig" => "zig",
        _ => return None,
    })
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
