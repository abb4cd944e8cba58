//! For each language, the code that can stand in for a hole and the code that can surround a pattern.

use lmp_rule::prelude::*;

pub struct Dialect {
    pub language: Language,
    /// What a rule's `languages` may call it.
    pub names: &'static [&'static str],
    /// A file name that has the host pick its parser.
    pub path: &'static str,
    /// What may go before and after a pattern to make it a file, the likeliest first.
    pub frames: &'static [(&'static str, &'static str)],
    /// Stand-ins for an item between parentheses, and between braces. `@` is a fresh name.
    pub in_parentheses: &'static [&'static str],
    pub in_braces: &'static [&'static str],
}

const ECMASCRIPT: Dialect = Dialect {
    language: Language::JavaScript,
    names: &["javascript", "js"],
    path: "pattern.tsx",
    frames: &[
        ("async function* __w() { __w = (\n", "\n) }"),
        ("async function* __w() {\n", "\n}"),
        ("", ""),
        ("class __w {\n", "\n}"),
        ("class __w {\n", "\n__w() {} }"),
        ("__w = {\n", "\n}"),
    ],
    in_parentheses: &["@"],
    in_braces: &["@", "@;", "case @:"],
};

const JAVA: Dialect = Dialect {
    language: Language::Java,
    names: &["java"],
    path: "Pattern.java",
    frames: &[
        ("class __w { Object __w = (\n", "\n); }"),
        ("class __w { void __w() {\n", "\n} }"),
        ("class __w { void __w() {\n", "\n; } }"),
        // After the statements, as the grammar would take `return null;` for a field.
        ("class __w {\n", "\n}"),
        ("", ""),
        ("", ";"),
        ("class __w {\n", "\nvoid __w() {} }"),
    ],
    in_parentheses: &["@", "@ @", "@ = 0"],
    in_braces: &["@();", "@ @;", "@", "case @:"],
};

pub const DIALECTS: [Dialect; 7] = [
    ECMASCRIPT,
    Dialect { language: Language::TypeScript, names: &["typescript", "ts"], ..ECMASCRIPT },
    Dialect {
        language: Language::Python,
        names: &["python", "py", "python3"],
        path: "pattern.py",
        frames: &[("", ""), ("", "\ndef __w(): pass")],
        in_parentheses: &["@"],
        in_braces: &["@", "@: @"],
    },
    Dialect {
        language: Language::Rust,
        names: &["rust"],
        path: "pattern.rs",
        frames: &[("fn __w() {\n", "\n}"), ("fn __w() {\n", "\n;}"), ("", "\nfn __w() {}")],
        in_parentheses: &["@", "@: @"],
        in_braces: &["@", "@;", "@!();", "@: @", "@ => @,"],
    },
    Dialect {
        language: Language::Go,
        names: &["go", "golang"],
        path: "pattern.go",
        frames: &[("package __w\n", "\n"), ("package __w\nfunc __w() {\n", "\n}")],
        in_parentheses: &["@ @", "@"],
        in_braces: &["@", "@;", "case @:"],
    },
    JAVA,
    Dialect {
        language: Language::CSharp,
        names: &["csharp", "c#"],
        path: "Pattern.cs",
        frames: &[
            ("class __w { async void __w() { __w = (\n", "\n); } }"),
            ("", "\n"),
            ("", "\n;"),
            ("class __w {\n", "\n}"),
            ("class __w {\n", "\nvoid __w() {} }"),
        ],
        ..JAVA
    },
];

/// Shell, whose words need no stand-in but a name.
pub const SHELL: Dialect = Dialect {
    language: Language::Shell,
    names: &["bash", "sh"],
    path: "pattern.sh",
    frames: &[("", "\n")],
    in_parentheses: &["@"],
    in_braces: &["@", "@;"],
};

/// Data, where `...` among entries must look like one.
pub const DATA: [Dialect; 2] = [
    Dialect {
        language: Language::Json,
        names: &["json"],
        path: "pattern.yaml",
        frames: &[("", "\n")],
        in_parentheses: &["@"],
        in_braces: &["@: @"],
    },
    Dialect {
        language: Language::Yaml,
        names: &["yaml"],
        path: "pattern.yaml",
        frames: &[("", "\n")],
        in_parentheses: &["@"],
        in_braces: &["@: @", "- @", "@"],
    },
];

pub fn all() -> impl Iterator<Item = &'static Dialect> {
    DIALECTS.iter().chain([&SHELL]).chain(&DATA)
}
