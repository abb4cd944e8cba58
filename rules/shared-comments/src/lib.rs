//! Tells comments written for people from those written for tools.

use lmp_rule::prelude::*;

/// How comments start that instruct a tool, or that only put the work off.
const NO_REASON: [&str; 27] = [
    "lmp-allow",
    "eslint-",
    "oxlint-",
    "biome-ignore",
    "prettier-ignore",
    "@ts-",
    "istanbul ",
    "c8 ",
    "v8 ",
    "noqa",
    "nosec",
    "pragma",
    "pylint:",
    "type:",
    "fmt:",
    "nolint",
    "lint:",
    "go:",
    "nosonar",
    "nopmd",
    "noinspection",
    "checkstyle",
    "resharper ",
    "shellcheck ",
    "todo",
    "fixme",
    "xxx",
];

/// Whether a comment can pass for a reason: it has words, and is neither a directive nor a to-do.
pub fn gives_reason(comment: Comment) -> bool {
    let body = comment.body().to_ascii_lowercase();
    body.bytes().any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
        && !NO_REASON.iter().any(|start| body.starts_with(start))
}

/// Whether a comment within the node, or after it on its last line, gives a reason.
pub fn is_explained(node: Node) -> bool {
    node.comments().chain(node.comment_after()).any(gives_reason)
}

/// Whether a comment directly above the node gives a reason.
pub fn is_introduced(node: Node) -> bool {
    node.comments_before().any(|comment| gives_reason(comment) && starts_its_line(comment))
}

/// The statement, item or match arm that a node is part of.
pub fn statement_of(node: Node) -> Node {
    let is_statement = |node: &Node| {
        let holder = node.parent().map(Node::class);
        matches!(holder, Some(Class::Block | Class::File | Class::Module | Class::Definition))
            || node.is(Class::Case)
    };
    let mut outwards = [node].into_iter().chain(node.ancestors());
    outwards.find(is_statement).unwrap_or(node)
}

/// A comment after code is about that code, not about what follows.
fn starts_its_line(comment: Comment) -> bool {
    let before = Span::new(0, comment.span().start).text().bytes().rev();
    before.take_while(|&byte| byte != b'\n').all(|byte| byte.is_ascii_whitespace())
}
