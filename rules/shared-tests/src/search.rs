//! The assertions that a test really runs.

use lmp_rule::prelude::*;

use crate::{Assertion, Block, Strength};

/// Helpers that call helpers are followed this far, which also ends any recursion.
const HELPER_DEPTH: u32 = 3;

/// Finds the assertions of one file's tests.
pub struct Assertions {
    helpers: Vec<Helper>,
}

/// A named function of the file's test code.
struct Helper {
    name: &'static str,
    body: Node,
    /// The best that it asserts, once that was looked for.
    strength: Option<Option<Strength>>,
}

impl Assertions {
    pub fn new(file: File) -> Self {
        let functions = file.root().find(&[Class::Function]).filter_map(Node::to::<Function>);
        let helpers = functions.filter(|function| function.is_test()).filter_map(|function| {
            let is_callback = function.parent()?.is(Class::Pair);
            let name = function.name().filter(|name| !is_callback && !name.starts_with("test_"))?;
            Some(Helper { name, body: function.body(), strength: None })
        });
        Self { helpers: helpers.collect() }
    }

    /// A test's assertions, in order. A call to a helper of the same file that asserts counts as
    /// one. Those that cannot run, or whose failure is caught and dropped, are left out.
    pub fn of(&mut self, test: &Block) -> Vec<Assertion> {
        let mut found = test.body.map_or_else(Vec::new, |body| self.within(body, 0));
        let marks = test.node.children().filter_map(Node::to::<Attribute>);
        for mark in marks.filter(|mark| mark.name() == "should_panic") {
            let has_message = mark.find(&[Class::String]).next().is_some();
            let strength = if has_message { Strength::Exact } else { Strength::Truth };
            found.push(Assertion { node: *mark, subject: None, strength });
        }
        found
    }

    fn within(&mut self, body: Node, depth: u32) -> Vec<Assertion> {
        // The body of an arrow function may itself be the assertion.
        let scope = body.parent().filter(|_| !body.is(Class::Block)).unwrap_or(body);
        let dead = dead_spans(scope);
        let classes = [Class::Call, Class::Macro, Class::Assert, Class::Throw, Class::Shortcut];
        let should = body.language().is_ecmascript() && body.text().contains(".should");
        let members: &[Class] = if should { &[Class::Member] } else { &[] };
        let mut found = Vec::new();
        for node in scope.find(&[&classes, members].concat()) {
            let start = node.span().start;
            if !dead.iter().any(|span| (span.start..span.end).contains(&start)) {
                found
                    .extend(Assertion::of(node).or_else(|| self.through_helper(node, body, depth)));
            }
        }
        found
    }

    fn through_helper(&mut self, node: Node, caller: Node, depth: u32) -> Option<Assertion> {
        let call = node.to::<Call>().filter(|_| depth < HELPER_DEPTH)?;
        if call
            .receiver()
            .is_some_and(|receiver| !matches!(receiver.value(), Some("self" | "this" | "Self")))
        {
            return None;
        }
        let name = call.name();
        let index = self.helpers.iter().position(|helper| helper.name == name)?;
        let Helper { body, strength, .. } = self.helpers[index];
        // The assertions of a function within the test were counted where they stand.
        if caller.contains(body) {
            return None;
        }
        let strength = strength.unwrap_or_else(|| {
            self.within(body, depth + 1).iter().map(|assertion| assertion.strength).max()
        });
        self.helpers[index].strength = Some(strength);
        Some(Assertion { node, subject: call.argument(0), strength: strength? })
    }
}

fn dead_spans(scope: Node) -> Vec<Span> {
    let nodes = scope.find(&[Class::Return, Class::Branch, Class::Try]);
    let spans = nodes.filter_map(|node| match node.class() {
        Class::Return => {
            let block = node.ancestors().find(|above| !above.is(Class::Statement))?;
            block.is(Class::Block).then(|| Span::new(node.span().end, block.span().end))
        }
        Class::Branch if node.child(Field::Condition)?.boolean() == Some(false) => {
            node.child(Field::Then).map(Node::span)
        }
        Class::Try if node.children().filter_map(Node::to::<Catch>).any(drops_failures) => {
            node.child(Field::Body).map(Node::span)
        }
        _ => None,
    });
    spans.collect()
}

fn drops_failures(catch: Catch) -> bool {
    let caught = catch.caught().and_then(Node::value);
    let takes_assertions = catch.has(Flags::DEFAULT)
        || matches!(caught, Some("Exception" | "BaseException" | "AssertionError"));
    let only_prints = |node: Node| {
        node.to::<Call>()
            .is_some_and(|call| matches!(call.name(), "print" | "log" | "warn" | "error"))
    };
    let effects = [Class::Call, Class::Throw, Class::Assert, Class::Assignment];
    takes_assertions && catch.body().find(&effects).all(only_prints)
}
