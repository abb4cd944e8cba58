//! The dependencies that npm, Cargo and Python manifests declare.

mod cargo;
mod npm;
mod python;

use lmp_rule::prelude::*;

pub use python::requirement_name;

/// The files that [`Manifest::read`] understands.
pub const PATHS: [&str; 3] = [
    "**/{package.json,Cargo.toml,pyproject.toml,setup.py,setup.cfg,Pipfile}",
    "**/*requirements*.{txt,in}",
    "**/requirements/*.{txt,in}",
];

#[derive(Facts)]
pub struct Manifest {
    pub ecosystem: Ecosystem,
    /// The package's own name.
    pub name: Option<String>,
    pub dependencies: Vec<Dependency>,
    /// It also takes dependencies from somewhere that cannot be read here.
    pub is_open: bool,
    /// A tool compiled it, so it also lists the dependencies of dependencies.
    pub is_compiled: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Facts)]
pub enum Ecosystem {
    Npm,
    Cargo,
    Python,
}

#[derive(Facts)]
pub struct Dependency {
    /// The name that code knows it by.
    pub name: String,
    /// Its name in the registry, if that differs.
    pub package: Option<String>,
    pub source: Source,
    pub span: Span,
    /// A version for other manifests to inherit, or an override: it provides nothing by itself.
    pub is_indirect: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Facts)]
pub enum Source {
    Registry,
    /// Any version at all: `*` or `latest`.
    Wildcard,
    /// A Git repository or an archive's URL.
    Remote,
    /// A folder, or a member of the workspace.
    Local,
}

impl Manifest {
    /// None for a file that is no manifest, such as a `pyproject.toml` that only configures tools.
    pub fn read(file: File) -> Option<Self> {
        match file.name() {
            "package.json" => npm::read(file.data()?),
            "Cargo.toml" => Some(cargo::read(file.data()?)),
            _ => python::read(file),
        }
    }

    fn new(ecosystem: Ecosystem, name: Option<Node>) -> Self {
        let name = name.and_then(Node::string).map(String::from);
        Self { ecosystem, name, dependencies: Vec::new(), is_open: false, is_compiled: false }
    }

    fn add(&mut self, name: &str, source: Source, span: Span) -> &mut Dependency {
        let name = name.into();
        self.dependencies.push_mut(Dependency {
            name,
            package: None,
            source,
            span,
            is_indirect: false,
        })
    }
}

impl Dependency {
    /// Its name in the registry.
    pub fn package(&self) -> &str {
        self.package.as_deref().unwrap_or(&self.name)
    }
}

impl Ecosystem {
    /// The spelling under which the registry takes two names for the same.
    pub fn normalize(self, name: &str) -> String {
        let same = |character: char| match (self, character) {
            (Self::Npm, _) => character,
            (_, '_' | '.') => '-',
            _ => character.to_ascii_lowercase(),
        };
        name.chars().map(same).collect()
    }
}

/// Where an entry's key is written.
fn key_span(pair: Pair) -> Span {
    pair.child(Field::Key).unwrap_or(*pair).span()
}

/// The entries of a table that may be absent.
fn entries(table: Option<Node>) -> impl Iterator<Item = (&'static str, Node, Span)> {
    let pairs = table.into_iter().flat_map(Node::pairs);
    pairs.filter_map(|pair| Some((pair.key()?, pair.content()?, key_span(pair))))
}

/// The source of `name = "1"` or `name = { git = ".." }`, as Cargo and Poetry write it.
fn source_in_toml(value: Node) -> Source {
    let has = |key| value.get(key).is_some();
    if has("git") || has("url") {
        Source::Remote
    } else if has("path") || has("workspace") {
        Source::Local
    } else if value.get("version").unwrap_or(value).string() == Some("*") {
        Source::Wildcard
    } else {
        Source::Registry
    }
}
