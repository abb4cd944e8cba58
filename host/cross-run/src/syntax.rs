//! What the cross-run asks of a tree, in any language.

use lmp_checks::{File, FileKind};
use lmp_tree::{Class, Field, Flags, NodeId, Role, Tree};

/// The attributes that make a function a test.
const TEST_MARKS: [&str; 7] =
    ["test", "rstest", "test_case", "Test", "ParameterizedTest", "Fact", "Theory"];

/// `None` for what is not source code, or does not parse.
pub fn parse(path: &str, file: &File) -> Option<Tree> {
    let class = lmp_tree::classify_with(path, &file.bytes);
    if class.role != Role::Source || file.kind == FileKind::Link {
        return None;
    }
    let text = lmp_tree::decode(&file.bytes, class.language).ok()?;
    lmp_tree::parse(path, class, text, false).ok()
}

pub fn class(tree: &Tree, id: NodeId) -> Class {
    tree.node(id).class()
}

pub fn text(tree: &Tree, id: NodeId) -> &str {
    let span = tree.span(id);
    &tree.source()[span.start as usize..span.end as usize]
}

pub fn value(tree: &Tree, id: NodeId) -> &str {
    tree.value(id).unwrap_or_default()
}

pub fn in_field(tree: &Tree, id: NodeId, field: Field) -> impl Iterator<Item = NodeId> {
    tree.children(id).filter(move |&child| tree.node(child).field() == field)
}

/// A node and those below it, in order. What `enter` refuses is listed, but nothing inside it.
pub fn walk(tree: &Tree, root: NodeId, enter: impl Fn(NodeId) -> bool) -> Vec<NodeId> {
    let (mut found, mut waiting) = (Vec::new(), vec![root]);
    while let Some(id) = waiting.pop() {
        found.push(id);
        if enter(id) {
            let first = waiting.len();
            waiting.extend(tree.children(id));
            waiting[first..].reverse();
        }
    }
    found
}

pub fn below(tree: &Tree, root: NodeId) -> Vec<NodeId> {
    walk(tree, root, |_| true)
}

pub fn declares(tree: &Tree, id: NodeId) -> bool {
    class(tree, id) == Class::Identifier && tree.node(id).has(Flags::DECLARES)
}

/// The `a` of `a.b(c).d`.
pub fn root_name(tree: &Tree, id: NodeId) -> &str {
    let inner = |&id: &NodeId| tree.child(id, Field::Callee).or(tree.child(id, Field::Object));
    value(tree, std::iter::successors(Some(id), inner).last().unwrap_or(id))
}

/// The name of the test that this node is.
pub fn test_name(tree: &Tree, id: NodeId) -> Option<&str> {
    match class(tree, id) {
        Class::Function if !tree.node(id).has(Flags::INLINE) => {
            let name = tree.value(id)?;
            let has = |marks: &[&str]| {
                in_field(tree, id, Field::Attribute).any(|mark| marks.contains(&value(tree, mark)))
            };
            let is_named = (name.starts_with("test") || name.starts_with("Test"))
                && name != "TestMain"
                && !has(&["fixture"]);
            (is_named || has(&TEST_MARKS)).then_some(name)
        }
        Class::Call if matches!(root_name(tree, id), "test" | "it") => {
            let title = tree.child(id, Field::Argument)?;
            let is_title = matches!(class(tree, title), Class::String | Class::Template);
            (is_title && value(tree, id) != "describe")
                .then(|| tree.value(title).unwrap_or(text(tree, title)))
        }
        _ => None,
    }
}

/// The outermost tests at or below a node.
pub fn tests(tree: &Tree, root: NodeId) -> Vec<(NodeId, &str)> {
    let nodes = walk(tree, root, |id| test_name(tree, id).is_none());
    nodes.into_iter().filter_map(|id| Some((id, test_name(tree, id)?))).collect()
}

/// The names of what is called at or below a node.
pub fn calls(tree: &Tree, root: NodeId) -> impl Iterator<Item = &str> {
    let is_call = |&id: &NodeId| matches!(class(tree, id), Class::Call | Class::Element);
    below(tree, root).into_iter().filter(is_call).filter_map(|id| tree.value(id))
}
