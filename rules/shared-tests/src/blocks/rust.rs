//! `#[test]`, and the attributes of other harnesses that end in the same word.

use lmp_rule::prelude::*;

use super::{Block, BlockKind, SkipKind};

pub fn blocks(file: File) -> Vec<Block> {
    let functions = file.root().find_outside_functions(&[Class::Function]);
    functions.filter_map(Node::to::<Function>).filter_map(block).collect()
}

fn block(function: Function) -> Option<Block> {
    let marks = function.attributes();
    if !marks.clone().any(is_test_mark) {
        return None;
    }
    let title = function.child(Field::Name)?;
    let mut block = Block::new(*function, BlockKind::Test, title, Some(function.body()));
    block.table = function.parameters().next().is_some();
    for mark in marks {
        let has_reason = mark.find(&[Class::String]).next().is_some();
        let kind = match mark.name() {
            "ignore" => SkipKind::Always,
            "should_panic" if !has_reason => SkipKind::ExpectedFailure,
            "cfg" if mark.arguments().any(is_never) => SkipKind::Always,
            "cfg_attr" if applies(mark, "ignore") => SkipKind::Conditional,
            _ => continue,
        };
        block.mark(*mark, kind, has_reason);
    }
    Some(block)
}

fn is_test_mark(mark: Attribute) -> bool {
    match mark.name() {
        "test" | "rstest" | "proptest" | "quickcheck" | "test_case" | "test_matrix" => true,
        "cfg_attr" => applies(mark, "test"),
        name => name.ends_with("_test"),
    }
}

/// Whether `#[cfg_attr(condition, ..)]` applies an attribute of this name.
fn applies(mark: Attribute, name: &str) -> bool {
    mark.arguments().skip(1).any(|applied| applied.value() == Some(name))
}

/// `any()` and `false`, the conditions that never hold.
fn is_never(condition: Node) -> bool {
    let is_empty_any =
        condition.value() == Some("any") && condition.child(Field::Argument).is_none();
    is_empty_any || matches!(condition.value(), Some("false" | "FALSE"))
}
