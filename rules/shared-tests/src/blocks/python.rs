//! pytest and unittest.

use lmp_rule::prelude::*;

use super::{Block, BlockKind, SkipKind, is_statement_of};

pub fn blocks(file: File) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut classes = Vec::new();
    for node in file.root().find_outside_functions(&[Class::Function, Class::Definition]) {
        let (Some(title), Some(name)) = (node.child(Field::Name), node.value()) else {
            continue;
        };
        let mut block = match node.to::<Function>() {
            Some(function) => {
                let class = node.ancestors().find(|above| above.is(Class::Definition));
                let is_collected = class.map_or(file.is_test(), |class| classes.contains(&class));
                let is_fixture = function.attributes().any(|mark| mark.name() == "fixture");
                if !name.starts_with("test") || !is_collected || is_fixture {
                    continue;
                }
                Block::new(node, BlockKind::Test, title, Some(function.body()))
            }
            None if holds_tests(node, name) => {
                classes.push(node);
                Block::new(node, BlockKind::Suite, title, None)
            }
            None => continue,
        };
        for mark in node.children().filter_map(Node::to::<Attribute>) {
            read_mark(mark, &mut block);
        }
        skip_from_within(&mut block);
        blocks.push(block);
    }
    blocks
}

/// A mixin's tests run too, under the classes that inherit them, so any class that says "test" or
/// has a base counts in a test file.
fn holds_tests(class: Node, name: &str) -> bool {
    let mut bases = class.children_in(Field::Base);
    if class.file().is_test() {
        name.contains("Test") || name.contains("Mixin") || bases.next().is_some()
    } else {
        bases.any(|base| base.value().is_some_and(|base| base.ends_with("TestCase")))
    }
}

fn read_mark(mark: Attribute, block: &mut Block) {
    let has_reason = mark.arguments().any(is_reason);
    let condition = mark.arguments().find(|argument| !argument.is(Class::Pair));
    let kind = match mark.name() {
        "skip" => SkipKind::Always,
        "skipif" | "skipIf" if condition.is_some() => SkipKind::when(condition),
        "skipUnless" if condition.and_then(Node::boolean) == Some(false) => SkipKind::Always,
        "xfail" if SkipKind::when(condition) == SkipKind::Always => SkipKind::ExpectedFailure,
        "expectedFailure" => SkipKind::ExpectedFailure,
        "skipif" | "skipIf" | "skipUnless" | "xfail" => SkipKind::Conditional,
        "parametrize" | "expand" | "given" | "data" => return block.table = true,
        "only" => return block.focus = Some(*mark),
        _ => return,
    };
    block.mark(*mark, kind, has_reason);
}

/// `pytest.skip("why")`, `self.skipTest("why")` or `raise SkipTest("why")` as a statement of the body.
fn skip_from_within(block: &mut Block) {
    let Some(body) = block.body else { return };
    let values = body.items().filter_map(|statement| statement.child(Field::Value));
    for call in values.filter_map(Node::to::<Call>) {
        let kind = match call.name() {
            "skipTest" | "SkipTest" => SkipKind::Always,
            "skip" if call.resolve().name == "pytest.skip" => SkipKind::Always,
            "xfail" => SkipKind::ExpectedFailure,
            _ => continue,
        };
        // After a branch that may return, it is the last resort rather than the rule.
        let earlier = body.find(&[Class::Return]).any(|exit| exit < *call && !exit.contains(*call));
        let is_certain = is_statement_of(*call, body) && !earlier;
        let has_reason = call.children_in(Field::Argument).any(is_reason);
        block.mark(*call, if is_certain { kind } else { SkipKind::Conditional }, has_reason);
    }
}

fn is_reason(argument: Node) -> bool {
    match argument.to::<Pair>() {
        Some(pair) => pair.key() == Some("reason"),
        None => {
            argument.is(Class::Template) || argument.string().is_some_and(|text| !text.is_empty())
        }
    }
}
