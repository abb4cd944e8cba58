//! Scopes as Go, Java, C# and the shell have them.

use crate::names::{Around, Namespace, Opens, Visibility};
use crate::{Class, Field, Flags, Kind, Node, NodeId, Tree};

pub(crate) fn opens(parent: &Node) -> Opens {
    match parent.class() {
        Class::Definition | Class::Case | Class::Try | Class::With => Opens::Block,
        _ => Opens::by_class(parent),
    }
}

/// A local variable can be seen from the end of its declaration, and anything else in all its scope.
pub(crate) fn visibility(tree: &Tree, holder: NodeId, around: &[Around]) -> Visibility {
    let (node, block) = (tree.node(holder), around[holder as usize].block);
    let within = |scope| Visibility::within(tree, scope);
    match node.kind() {
        // A named result of a Go function.
        Kind::Parameter if node.field() == Field::Item => within(tree.node(node.parent).parent),
        Kind::Parameter | Kind::TypeParameter => within(node.parent),
        Kind::CatchClause | Kind::SwitchCase | Kind::MatchArm => within(holder),
        Kind::ForInStatement => within(tree.child(holder, Field::Body).unwrap_or(holder)),
        Kind::VariableDeclarator if block != 0 => Visibility { from: node.end, ..within(block) },
        _ => within(block),
    }
}

/// For a language in which a function and a variable may have the same name.
pub(crate) fn declared_apart(tree: &Tree, holder: NodeId) -> &'static [Namespace] {
    let node = tree.node(holder);
    match node.class() {
        Class::Function | Class::Signature => &[Namespace::Macro],
        Class::Import if node.has(Flags::STATIC) => &[Namespace::Value, Namespace::Macro],
        _ => &[Namespace::Value],
    }
}

/// The counterpart of [`declared_apart`].
pub(crate) fn looked_up_apart(tree: &Tree, name: NodeId) -> Namespace {
    let is_called = tree.node(name).field() == Field::Callee
        && matches!(tree.parent_node(name).kind(), Kind::CallExpression | Kind::Command)
        && tree.parent_node(tree.node(name).parent).class() != Class::Attribute;
    if is_called { Namespace::Macro } else { Namespace::Value }
}
