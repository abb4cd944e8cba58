//! Finds where one pattern matches.
//!
//! A pattern matches a node of its class whose children match its own, field by field. What the
//! pattern leaves out is usually free: `def f(x): ...` matches whatever the types and decorators.
//! Where the code differs, what it stands for may still match: an alias, or a constant.

mod env;
pub mod meaning;
mod nodes;

use lmp_rule::prelude::*;

pub use self::env::{Bound, Env};
use self::nodes::statements::Statements;
use crate::read::{Hole, Pattern};

pub struct Match {
    pub span: Span,
    /// The node, or the first of several statements.
    pub node: Node,
    pub env: Env,
}

/// The matches of statements, or of one expression or declaration, at or below `root`.
pub fn search(patterns: &[Pattern], root: Node) -> Vec<Match> {
    let [pattern] = patterns else { return Statements::search(patterns, root) };
    let below: Vec<Node> = match candidates(pattern) {
        Some(classes) => root.find(&classes).collect(),
        None => root.descendants().collect(),
    };
    let is_candidate = |node: &Node| *node == root || nodes::stands_alone(pattern, *node);
    let mut found = Vec::new();
    for node in
        [root].into_iter().filter(|root| !root.is(Class::File)).chain(below).filter(is_candidate)
    {
        let envs = nodes::matches(pattern, node, &Env::default());
        found.extend(envs.into_iter().map(|env| Match { span: extent(node), node, env }));
    }
    found
}

/// The classes that could match; none for any.
fn candidates(pattern: &Pattern) -> Option<Vec<Class>> {
    Some(match (&pattern.hole, pattern.class) {
        (Some(Hole::Metavariable(..) | Hole::Ellipsis(_) | Hole::Deep), _) => return None,
        (_, Class::Identifier | Class::Member) => {
            vec![Class::Identifier, Class::Member, Class::Call]
        }
        (_, Class::Assignment) => vec![Class::Assignment, Class::Binding],
        (_, Class::String) => {
            vec![Class::String, Class::Template, Class::Identifier, Class::Binary]
        }
        (_, Class::Signature) => vec![Class::Signature, Class::Function],
        (_, class) => vec![class],
    })
}

/// A lone declarator goes with its keyword.
fn extent(node: Node) -> Span {
    let statement = node.parent().filter(|parent| parent.kind() == Kind::VariableDeclaration);
    let alone = statement.filter(|statement| statement.children().count() == 1);
    alone.map_or(node.span(), |statement| Span::new(statement.span().start, node.span().end))
}
