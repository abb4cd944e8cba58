//! The languages that have a tree: one folder each, and one line here.

mod csharp;
mod data;
mod go;
mod java;
mod javascript;
mod jupyter;
mod markup;
mod python;
mod rust;
mod shell;
mod sitter;
mod sql;

use lmp_vocabulary::Language;
pub use rust::modules::{rust_parents, test_modules};

use crate::builder::{Builder, Parts};
use crate::error::ParseError;
use crate::grammar::Grammar;
use crate::names::Names;

const GRAMMARS: &[(Language, &dyn Grammar)] = &[
    (Language::JavaScript, &javascript::EcmaScript::JavaScript),
    (Language::TypeScript, &javascript::EcmaScript::TypeScript),
    (Language::Rust, &rust::Rust),
    (Language::Python, &python::Python),
    (Language::Go, &go::Go),
    (Language::Java, &java::Java),
    (Language::CSharp, &csharp::CSharp),
    (Language::Shell, &shell::Shell),
    (Language::Sql, &sql::Sql),
    (Language::Json, &data::json::Json),
    (Language::Toml, &data::DataFormat(data::toml::parse)),
    (Language::Yaml, &data::DataFormat(data::yaml::parse)),
    (Language::Html, &markup::Markup::Html),
    (Language::Vue, &markup::Markup::Vue),
    (Language::Svelte, &markup::Markup::Svelte),
    (Language::Astro, &markup::Markup::Astro),
    (Language::Jupyter, &jupyter::Jupyter),
];

/// A language with no line above is plain text.
pub(crate) fn grammar(language: Language) -> &'static dyn Grammar {
    GRAMMARS.iter().find(|entry| entry.0 == language).map_or(&PlainText, |entry| entry.1)
}

struct PlainText;

impl Names for PlainText {}

impl Grammar for PlainText {
    fn parse(&self, _path: &str, text: &str, test: bool) -> Result<Parts, ParseError> {
        Ok(Builder::root_only(text, test))
    }
}
