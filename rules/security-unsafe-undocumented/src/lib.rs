//! An `unsafe` block is a proof obligation; the comment is the proof.

use lmp_rule::prelude::*;
use lmp_shared_comments::statement_of;

const ARGUMENTS: [&str; 6] =
    ["safety", "safe because", "safe since", "safe as ", "sound because", "sound since"];

/// How many impls one comment can speak for.
const MAX_SHARING: usize = 4;

#[derive(Options)]
struct Options {
    /// Check test code too.
    tests: bool,
}

fn triggers(options: &Options) -> Trigger {
    kinds([Kind::BlockStatement, Kind::Impl])
        .with(Flags::UNSAFE)
        .without(Flags::TEST.when(!options.tests))
}

#[rule(id = "security.unsafe-undocumented", on = triggers(options))]
fn check(node: Node, _: &Options, report: &mut Report) {
    let (what, documented) = match node.kind() {
        Kind::Impl => ("impl", impl_is_documented(node)),
        _ => ("block", block_is_documented(node)),
    };
    if documented {
        return;
    }
    let finding = report
        .at(node)
        .message(["this unsafe ", what, " does not say why it is sound"].concat())
        .expected("a `// SAFETY:` comment above it");
    if let Some(key) = identity(node) {
        finding.key(key);
    }
}

/// What tells a long block or an impl from others, so that an edit inside it does not make an old
/// finding new. A block of one statement is that statement.
fn identity(node: Node) -> Option<String> {
    if node.kind() == Kind::Impl {
        return Some([node.child(Field::Base)?.value()?, " for ", node.value()?].concat());
    }
    let mut items = node.items();
    let (first, _) = items.next().zip(items.next())?;
    Some(format!("{:x}", first.shape()))
}

fn block_is_documented(block: Node) -> bool {
    let is_unsafe_block = |node: Node| node.is(Class::Block) && node.has(Flags::UNSAFE);
    let first_item = block.items().next().unwrap_or(block);
    block.ancestors().any(is_unsafe_block)
        || is_argued(statement_of(block), first_item)
        || block.comment_after().is_some_and(argues_safety)
}

/// `Send` and `Sync` come in pairs, under one comment.
fn impl_is_documented(item: Node) -> bool {
    let is_twin = |other: &Node| {
        other.kind() == Kind::Impl && other.has(Flags::UNSAFE) && other.value() == item.value()
    };
    let run = std::iter::successors(Some(item), |item| item.previous_sibling().filter(is_twin));
    run.take(MAX_SHARING).any(|item| {
        is_argued(item, item.items().next().or(item.child(Field::Type)).unwrap_or(item))
    })
}

/// Looks above `statement`, and from its start up to `until`.
fn is_argued(statement: Node, until: Node) -> bool {
    let within = Span::new(statement.span().start, until.span().start);
    statement.comments_before().chain(within.comments()).any(argues_safety)
}

fn argues_safety(comment: Comment) -> bool {
    let body = comment.body().to_ascii_lowercase();
    !body.starts_with("lmp-allow") && ARGUMENTS.iter().any(|words| body.contains(words))
}
