//! `go test`, and the methods of testify's suites.

use lmp_rule::prelude::*;

use super::{Block, BlockKind, SkipKind, is_statement_of};

pub fn blocks(file: File) -> Vec<Block> {
    file.root().items().filter_map(Node::to::<Function>).filter_map(block).collect()
}

fn block(function: Function) -> Option<Block> {
    let name = function.name()?;
    let rest = name.strip_prefix("Test")?;
    if name == "TestMain" || rest.starts_with(|next: char| next.is_ascii_lowercase()) {
        return None;
    }
    let body = function.body();
    let mut block =
        Block::new(*function, BlockKind::Test, function.child(Field::Name)?, Some(body));
    let context = function.child(Field::Parameter)?.value();
    let values = body.items().filter_map(|statement| statement.child(Field::Value));
    for call in values.filter_map(Node::to::<Call>) {
        let is_skip = matches!(call.name(), "Skip" | "Skipf" | "SkipNow")
            && call.receiver().and_then(Node::value) == context;
        // After a branch that may return, it is the last resort rather than the rule.
        if is_skip
            && is_statement_of(*call, body)
            && !body.find(&[Class::Return]).any(|exit| exit < *call)
        {
            block.mark(*call, SkipKind::Always, call.argument(0).is_some());
        }
    }
    Some(block)
}
