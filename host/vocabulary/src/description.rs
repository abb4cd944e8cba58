//! What can be said of a language without a parser.

use crate::languages::Language;

pub struct Description {
    /// The name that rules, Minds and evidence use.
    pub name: &'static str,
    /// The role of its files, other than lockfiles.
    pub role: Role,
    /// In lower case, with no dot.
    pub extensions: &'static [&'static str],
    pub file_names: &'static [&'static str],
    pub lockfiles: &'static [&'static str],
    /// The programs that a shebang may name, with no folder or version.
    pub interpreters: &'static [&'static str],
    pub comments: Comments,
    pub stray_bytes: Stray,
    /// Whether a carriage return with no line feed ends a line, and so a comment.
    pub carriage_return_ends_line: bool,
    /// Whether a `coding:` comment names the file's encoding, as PEP 263 has it.
    pub declares_coding: bool,
    /// Whether its files are only ever run, so that a shebang counts for more than the extension.
    pub yields_to_shebang: bool,
    /// Whether its tools refuse a whole file for how it starts, so that XML or video is not code.
    pub has_namesakes: bool,
    /// Whether its largest files are dumps or output, so that one too large to parse is data.
    pub may_be_data: bool,
    /// For a format that holds code, the language of that code unless the file names another.
    pub holds: Option<Language>,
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

pub struct Comments {
    /// What starts a comment that runs to the end of its line.
    pub line: &'static [&'static str],
    /// What opens and what closes any other.
    pub block: &'static [(&'static str, &'static str)],
}

/// What the language's own tools do with bytes that are not UTF-8.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stray {
    /// They read on, so each becomes U+FFFD.
    Replaced,
    Refused,
}

impl Comments {
    pub fn openers(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.block.iter().map(|&(opener, _)| opener).chain(self.line.iter().copied())
    }
}

pub(crate) const C_COMMENTS: Comments = Comments { line: &["//"], block: &[("/*", "*/")] };
pub(crate) const HASH_COMMENTS: Comments = Comments { line: &["#"], block: &[] };

/// A format that holds JavaScript among its markup.
pub(crate) const MARKUP: Description = Description {
    role: Role::Source,
    comments: Comments { line: &["//"], block: &[("<!--", "-->"), ("/*", "*/")] },
    holds: Some(Language::JavaScript),
    ..PLAIN
};

/// What an entry need not repeat.
pub(crate) const PLAIN: Description = Description {
    name: "",
    role: Role::Text,
    extensions: &[],
    file_names: &[],
    lockfiles: &[],
    interpreters: &[],
    comments: Comments { line: &[], block: &[] },
    stray_bytes: Stray::Replaced,
    carriage_return_ends_line: true,
    declares_coding: false,
    yields_to_shebang: false,
    has_namesakes: false,
    may_be_data: false,
    holds: None,
};
