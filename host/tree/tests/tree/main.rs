//! Tests of the crate's public interface, in one binary so that it is linked once.

mod data;
mod dialects;
mod embedded;
mod files;
mod grammars;
mod languages;
mod limits;
mod names;
mod selectors;
mod shapes;
mod suppressions;
mod test_code;

use lmp_tree::{Class, NodeId, ParseError, Tree, classify};

#[global_allocator]
static ALLOCATOR: lmp_tree::Watched<std::alloc::System> = lmp_tree::Watched(std::alloc::System);

fn try_parse(path: &str, text: &str) -> Result<Tree, ParseError> {
    lmp_tree::parse(path, classify(path), text.to_owned(), false).map_err(|failure| failure.error)
}

#[track_caller]
fn parse(path: &str, text: &str) -> Tree {
    try_parse(path, text).unwrap_or_else(|error| panic!("{path}: {error:?} in {text:.200}"))
}

fn nodes(tree: &Tree, class: Class) -> Vec<NodeId> {
    tree.find(0, &[class.0])
}

fn text(tree: &Tree, id: NodeId) -> &str {
    &tree.source()[tree.span(id).range()]
}

fn values(tree: &Tree, class: Class) -> Vec<&str> {
    nodes(tree, class).into_iter().map(|id| tree.value(id).unwrap_or("-")).collect()
}

fn texts(tree: &Tree, class: Class) -> Vec<&str> {
    nodes(tree, class).into_iter().map(|id| text(tree, id)).collect()
}

fn comments(tree: &Tree) -> Vec<&str> {
    tree.comments().iter().map(|comment| &tree.source()[comment.range()]).collect()
}

/// Each call by its full name, with its line and column.
fn calls(tree: &Tree) -> Vec<String> {
    let place = |id| {
        let at = tree.position(tree.span(id).start);
        format!("{} {}:{}", tree.resolve(id).name, at.line, at.column)
    };
    nodes(tree, Class::Call).into_iter().map(place).collect()
}
