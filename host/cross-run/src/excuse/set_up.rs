//! Whether code that a change adds among its tests only prepares their surroundings.
//!
//! It may fake the clock, the disk or the network, and reset state. It may not steer the runner,
//! leave a test early, touch what a test computes, or stand in for the code's logic.

use std::collections::HashSet;

use lmp_tree::{Class, Field, Flags, NodeId, Tree};

use super::imports;
use crate::edits::Version;
use crate::product::Product;
use crate::syntax::{self, class, declares, in_field, root_name, test_name, text, value};
use crate::words::{has_part, imported_name, mentions};

/// Parts of names that choose, repeat or forgive tests, or change what is equal.
const STEERING: [&str; 38] = [
    "option",
    "pluginmanager",
    "skip",
    "skipif",
    "skipf",
    "xfail",
    "todo",
    "only",
    "ignore",
    "deselect",
    "retry",
    "retries",
    "rerun",
    "flaky",
    "exit",
    "exitstatus",
    "pytestmark",
    "marker",
    "hookimpl",
    "test",
    "tests",
    "suppress",
    "raises",
    "catch",
    "recover",
    "uncaught",
    "unhandled",
    "filterwarnings",
    "simplefilter",
    "eq",
    "approx",
    "isclose",
    "equality",
    "extend",
    "prototype",
    "snapshot",
    "golden",
    "expected",
];
/// Names that a runner acts on when a file declares them, besides pytest's hooks.
const MAGIC: [&str; 6] =
    ["collect_ignore", "collect_ignore_glob", "pytestmark", "__test__", "load_tests", "TestMain"];
const ASSERTING: [&str; 2] = ["assert", "expect"];
const WAITING: [&str; 2] = ["sleep", "timeout"];

/// Calls that put something in the place of what their arguments name.
const REPLACING: [&str; 10] = [
    "mock",
    "mocker",
    "patch",
    "monkeypatch",
    "spy",
    "stub",
    "setattr",
    "assign",
    "define",
    "replace",
];
const RESETTING: [&str; 8] =
    ["reset", "clear", "close", "init", "restore", "teardown", "cleanup", "chdir"];

/// The decorators that a test may gain, besides those that replace something.
const PREPARING: [&str; 9] =
    ["freeze", "travel", "usefixtures", "asyncio", "anyio", "tokio", "db", "serial", "activate"];

/// What a runner hands to a test.
const CONTEXTS: [&str; 6] = ["self", "cls", "this", "t", "monkeypatch", "mocker"];

pub struct SetUp<'a> {
    tree: &'a Tree,
    old: &'a Version,
    product: &'a Product<'a>,
    /// All that the base's version declares or imports, and the variables among that.
    declared: HashSet<&'a str>,
    variables: HashSet<&'a str>,
    /// The names that the change's version makes up, which mean nothing to a runner.
    invented: HashSet<&'a str>,
}

impl<'a> SetUp<'a> {
    pub fn new(old: &'a Version, tree: &'a Tree, product: &'a Product<'a>) -> Self {
        let (mut declared, mut variables) = (HashSet::new(), HashSet::new());
        if let Some(tree) = &old.tree {
            for &item in &old.items {
                declared.extend(syntax::calls(tree, item));
                let names = syntax::below(tree, item).into_iter().filter(|&id| declares(tree, id));
                declared.extend(names.map(|id| value(tree, id)));
                let own = syntax::walk(tree, item, |id| imports::bound_by(tree, id).is_none());
                let own = own.into_iter().filter(|&id| declares(tree, id));
                variables.extend(own.map(|id| value(tree, id)).filter(|n| !CONTEXTS.contains(n)));
            }
        }
        let nodes = syntax::walk(tree, 0, |id| imports::bound_by(tree, id).is_none());
        let is_method = |id| tree.parent(id).is_some_and(|up| tree.node(up).has(Flags::METHOD));
        let names = nodes.into_iter().filter(|&id| declares(tree, id) && !is_method(id));
        let is_invented = |name: &&str| !declared.contains(name) && !MAGIC.contains(name);
        let invented = names.map(|id| value(tree, id)).filter(is_invented).collect();
        Self { tree, old, product, declared, variables, invented }
    }

    /// Go leaves a file out for a comment.
    pub fn adds_build_constraint(&self) -> bool {
        let constraints = |tree: &'a Tree| {
            let is_one =
                |line: &&str| line.starts_with("//go:build") || line.starts_with("// +build");
            tree.source().lines().filter(is_one).collect::<Vec<_>>()
        };
        self.old.tree.as_ref().is_some_and(|old| constraints(old) != constraints(self.tree))
    }

    pub fn is_harmless(&self, added: NodeId) -> bool {
        let tree = self.tree;
        if class(tree, added) == Class::Attribute {
            let name = text(tree, added).split('(').next().unwrap_or_default();
            if !has_part(name, &REPLACING) && !has_part(name, &PREPARING) {
                return false;
            }
        }
        // A second test of the same name replaces the first.
        let old_tests = self.old.tests();
        let is_new = |&(id, name): &(NodeId, &str)| {
            value(tree, id) != "only" && old_tests.iter().all(|&(_, _, old)| old != name)
        };
        let nodes = syntax::walk(tree, added, |id| test_name(tree, id).is_none());
        let own: HashSet<_> = (nodes.iter().copied())
            .filter(|&id| declares(tree, id) && self.is_nested(id, added))
            .map(|id| value(tree, id))
            .collect();
        let mut rest = nodes.into_iter().filter(|&id| test_name(tree, id).is_none());
        syntax::tests(tree, added).iter().all(is_new) && rest.all(|id| self.allows(id, added, &own))
    }

    fn allows(&self, id: NodeId, added: NodeId, own: &HashSet<&str>) -> bool {
        let (tree, name) = (self.tree, value(self.tree, id));
        match class(tree, id) {
            Class::Return | Class::Jump | Class::Throw => self.is_nested(id, added),
            Class::Catch => false,
            Class::Identifier => self.allows_name(id, added, own),
            Class::String => !name.starts_with("uncaught") && !name.starts_with("unhandled"),
            Class::Assignment if self.resets(id) => true,
            Class::Assignment => in_field(tree, id, Field::Left).all(|left| self.may_assign(left)),
            Class::Call if self.replaces(id) => self.targets(id).all(|name| self.may_replace(name)),
            // Called for its effect, the code's logic does the work that the test was to see done.
            Class::Call if self.is_statement(id) && !has_part(name, &RESETTING) => {
                !self.product.is_logic(name) && !self.is_logic_variable(root_name(tree, id))
            }
            _ => true,
        }
    }

    fn allows_name(&self, id: NodeId, added: NodeId, own: &HashSet<&str>) -> bool {
        let (tree, name) = (self.tree, value(self.tree, id));
        let call = self.call_of(id);
        // Such as the `test` of `test.beforeEach`, or the name of a class of new tests.
        let is_runners = (name == "test" && call.is_some())
            || tree.parent(id).is_some_and(|up| class(tree, up) == Class::Definition)
            || name == "TestCase";
        let is_member = matches!(tree.node(id).field(), Field::Property | Field::Key);
        let steers = (has_part(name, &STEERING) && !is_runners)
            || (has_part(name, &WAITING) && tree.node(id).field() != Field::Key)
            || (has_part(name, &ASSERTING) && call.is_none());
        let is_hook = name.starts_with("pytest_") && name != "pytest_configure";
        if is_hook || (steers && (is_member || !self.invented.contains(name))) {
            return false;
        }
        if is_member || own.contains(name) {
            return true;
        }
        if declares(tree, id) {
            let is_method = tree
                .ancestry(id)
                .skip(2)
                .any(|up| class(tree, up) == Class::Definition && up >= added);
            let stands_in = self.old.file.is_none() && self.product.has_callable(name);
            return is_method || !(self.declared.contains(name) || stands_in);
        }
        let is_handed_over = tree.node(id).field() == Field::Argument
            && tree.parent(id).is_some_and(|up| self.replaces(up));
        let is_checked = tree.ancestry(id).take_while(|&up| up >= added).any(|up| self.asserts(up));
        !self.variables.contains(name)
            || is_handed_over
            || is_checked
            || call.is_some_and(|call| has_part(value(tree, call), &RESETTING))
    }

    /// It gives a variable of the code the value that it starts with.
    fn resets(&self, assignment: NodeId) -> bool {
        let tree = self.tree;
        let sides = tree.child(assignment, Field::Left).zip(tree.child(assignment, Field::Right));
        sides.is_some_and(|(left, right)| {
            self.product.starts_as(value(tree, left), text(tree, right))
        })
    }

    fn may_assign(&self, left: NodeId) -> bool {
        let tree = self.tree;
        if class(tree, left) != Class::Member {
            return true;
        }
        let object = tree.child(left, Field::Object).map_or("", |object| value(tree, object));
        if CONTEXTS.contains(&object) {
            return !self
                .old
                .tree
                .as_ref()
                .is_some_and(|old| mentions(old.source(), text(tree, left)));
        }
        self.may_replace(value(tree, left)) && !self.is_logic_variable(object)
    }

    fn may_replace(&self, name: &str) -> bool {
        // `PYTEST_CURRENT_TEST` and `TESTING` are how code learns that it is being tested.
        !has_part(name, &STEERING)
            && !has_part(name, &ASSERTING)
            && !has_part(name, &["testing", "equal"])
            && !self.product.is_logic(name)
    }

    /// Not a module, in which anything may be replaced that is no logic itself.
    fn is_logic_variable(&self, name: &str) -> bool {
        !self.product.has_module(name) && self.product.is_logic(name)
    }

    /// The names that a replacing call is given: in strings, as keys, and as members.
    fn targets(&self, call: NodeId) -> impl Iterator<Item = &'a str> {
        let tree = self.tree;
        let arguments = in_field(tree, call, Field::Argument);
        let nodes = arguments
            .flat_map(move |id| syntax::walk(tree, id, |id| class(tree, id) == Class::Object));
        nodes.filter_map(move |id| match class(tree, id) {
            Class::String => Some(imported_name(value(tree, id))),
            Class::Pair | Class::Function => tree.value(id),
            Class::Identifier if has_part(value(tree, id), &ASSERTING) => tree.value(id),
            _ => None,
        })
    }

    fn replaces(&self, id: NodeId) -> bool {
        let callee = self.tree.child(id, Field::Callee);
        callee.is_some_and(|callee| has_part(text(self.tree, callee), &REPLACING))
    }

    fn asserts(&self, id: NodeId) -> bool {
        match class(self.tree, id) {
            Class::Assert => true,
            Class::Call | Class::Macro => {
                has_part(root_name(self.tree, id), &ASSERTING)
                    || has_part(value(self.tree, id), &ASSERTING)
            }
            _ => false,
        }
    }

    fn is_statement(&self, id: NodeId) -> bool {
        let mut outer = self.tree.ancestry(id).skip(1).map(|up| class(self.tree, up));
        matches!(
            outer.find(|&class| class != Class::Await),
            Some(Class::Statement | Class::Function)
        )
    }

    /// The call in whose callee a name stands.
    fn call_of(&self, id: NodeId) -> Option<NodeId> {
        let tree = self.tree;
        let is_link =
            |&id: &NodeId| matches!(tree.node(id).field(), Field::Object | Field::Property);
        let top = tree.ancestry(id).find(|id| !is_link(id))?;
        tree.parent(top).filter(|_| tree.node(top).field() == Field::Callee)
    }

    /// Whether a node is inside a function that is itself added, and is not that function's name.
    fn is_nested(&self, id: NodeId, added: NodeId) -> bool {
        let tree = self.tree;
        let outer =
            tree.ancestry(id).skip(if tree.node(id).field() == Field::Name { 2 } else { 1 });
        outer.take_while(|&up| up >= added).any(|up| class(tree, up) == Class::Function)
    }
}
