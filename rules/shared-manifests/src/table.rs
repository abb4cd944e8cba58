//! Tables of dependencies, and lines of text with their places.

use lmp_rule::prelude::*;

use crate::manifest::{Dependency, Manifest, Source};

/// The key, the value and the key's span of each entry of a table that may be absent.
pub fn entries(table: Option<Node>) -> impl Iterator<Item = (&'static str, Node, Span)> {
    table.into_iter().flat_map(Node::pairs).filter_map(|pair| {
        Some((pair.key()?, pair.content()?, pair.child(Field::Key).unwrap_or(*pair).span()))
    })
}

/// The string under some keys.
pub fn string_at(table: Option<Node>, keys: &[&str]) -> Option<&'static str> {
    table?.lookup(keys)?.string()
}

/// A value that is a list, as its items; any other, as itself.
pub fn one_or_many(value: Node) -> impl Iterator<Item = Node> {
    (!value.is(Class::Array))
        .then_some(value)
        .into_iter()
        .chain(value.items().filter(move |_| value.is(Class::Array)))
}

/// Adds `name = "1"` or `name = { git = ".." }`, as Cargo, Poetry, Pipenv and uv write it.
pub fn add_entry<'a>(
    manifest: &'a mut Manifest,
    name: &str,
    value: Node,
    span: Span,
) -> &'a mut Dependency {
    let field = |key| value.get(key).and_then(Node::string);
    let version = field("version").or(value.string()).unwrap_or_default();
    let address = field("git").or(field("url")).or(field("file"));
    let (source, version) = match address {
        Some(address) if field("git").is_some() || is_remote(address) => (Source::Remote, address),
        Some(path) => (Source::Local, path),
        None if value.get("path").or(value.get("workspace")).is_some() => (Source::Local, version),
        None if version == "*" => (Source::Wildcard, version),
        None => (Source::Registry, version),
    };
    manifest.add(name, source, version, span)
}

pub fn is_remote(address: &str) -> bool {
    address.contains("://") && !address.contains("file://")
}

/// Where a slice of `text` lies in it.
pub fn span_in(text: &str, part: &str) -> Span {
    let start = part.as_ptr() as usize - text.as_ptr() as usize;
    Span::from(start..start + part.len())
}
