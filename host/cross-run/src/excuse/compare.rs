//! Finds the base's tests, statement for statement, in the change's.
//!
//! Names may follow the code's, arguments may follow its parameters, and a test may leave with what
//! it tested. Whatever else the change's version has is handed back, to be judged as set-up.

use lmp_tree::{Class, Field, NodeId, Tree};

use super::{imports, rounding};
use crate::edits::Edit;
use crate::limits;
use crate::product::Product;
use crate::syntax::{self, class, in_field, test_name, text, value};
use crate::words::{has_part, mentions};

/// A `with` of this kind decides whether its statements pass.
const JUDGES: [&str; 6] = ["raises", "warns", "suppress", "assert", "expect", "xfail"];

pub struct Comparison<'a> {
    edit: &'a Edit,
    all: &'a [Edit],
    product: &'a Product<'a>,
    added: Vec<NodeId>,
    arguments: Vec<NodeId>,
    corrects: bool,
    steps: u32,
    depth: u32,
}

pub struct Differences {
    /// Nodes of the change's version.
    pub added: Vec<NodeId>,
    /// Its arguments and fields for what the code has gained.
    pub arguments: Vec<NodeId>,
    /// An exact comparison now forgives rounding error, or a result that always needed it is awaited.
    pub corrects: bool,
}

#[derive(Clone, Copy)]
struct Trees<'a> {
    old: &'a Tree,
    new: &'a Tree,
}

impl<'a> Comparison<'a> {
    pub fn new(edit: &'a Edit, all: &'a [Edit], product: &'a Product<'a>) -> Self {
        let (added, arguments) = Default::default();
        Self { edit, all, product, added, arguments, corrects: false, steps: 0, depth: 0 }
    }

    /// `None` if the change's version alters or drops anything else.
    pub fn differences(mut self) -> Option<Differences> {
        let Edit { old, new, .. } = self.edit;
        // A side that has no file has no items either, so its tree is never read.
        let either = old.tree.as_ref().or(new.tree.as_ref())?;
        let trees = Trees { old: either, new: new.tree.as_ref().unwrap_or(either) };
        self.align(trees, &old.items, &new.items).then_some(Differences {
            added: self.added,
            arguments: self.arguments,
            corrects: self.corrects,
        })
    }

    fn align(&mut self, trees: Trees<'a>, old: &[NodeId], new: &[NodeId]) -> bool {
        let (before, after) = (imports::among(trees.old, old), imports::among(trees.new, new));
        if !imports::follow(&before, &after, self.product) {
            return false;
        }
        let (old, new) = (statements(trees.old, old), statements(trees.new, new));
        let mut next = 0;
        for item in old {
            match (next..new.len()).find(|&at| self.same(trees, item, new[at])) {
                Some(at) => {
                    self.added.extend(&new[next..at]);
                    next = at + 1;
                }
                None if self.may_leave(trees.old, item) => {}
                None => return false,
            }
        }
        self.added.extend(&new[next..]);
        true
    }

    /// Leaves `added` as it was unless they are the same.
    fn same(&mut self, trees: Trees<'a>, old: NodeId, new: NodeId) -> bool {
        self.steps = self.steps.saturating_add(1);
        if self.steps > limits::STEPS || self.depth > limits::DEPTH {
            return false;
        }
        let known = (self.added.len(), self.arguments.len());
        self.depth += 1;
        let same = self.same_node(trees, old, new);
        self.depth -= 1;
        if !same {
            self.added.truncate(known.0);
            self.arguments.truncate(known.1);
        }
        same
    }

    fn same_node(&mut self, trees: Trees<'a>, old: NodeId, new: NodeId) -> bool {
        if class(trees.new, new) == Class::Await && class(trees.old, old) != Class::Await {
            let awaited = trees.new.child(new, Field::Value);
            let same = awaited.is_some_and(|awaited| self.same(trees, old, awaited));
            let follows =
                syntax::calls(trees.new, new).any(|name| self.product.is_called_otherwise(name));
            self.corrects |= same && !follows;
            return same;
        }
        if trees.old.node(old).kind() != trees.new.node(new).kind() {
            return false;
        }
        if text(trees.old, old) == text(trees.new, new) {
            return true;
        }
        if let Some(exact) = rounding::exact(trees.old, old)
            && let Some(nearly) = rounding::nearly(trees.new, new)
        {
            let same = exact.into_iter().zip(nearly).all(|(old, new)| self.same(trees, old, new));
            self.corrects |= same;
            return same;
        }
        let are_tests = has_title(trees.old, old) && has_title(trees.new, new);
        let is_retitled = are_tests && class(trees.old, old) == Class::Function;
        if !is_retitled && !self.product.follows(value(trees.old, old), value(trees.new, new)) {
            return false;
        }
        let (old_parts, old_items) = parts(trees.old, old, are_tests);
        let (new_parts, new_items) = parts(trees.new, new, are_tests);
        self.same_parts(trees, new, &old_parts, &new_parts)
            && self.align(trees, &old_items, &new_items)
    }

    fn same_parts(
        &mut self,
        trees: Trees<'a>,
        owner: NodeId,
        old: &[NodeId],
        new: &[NodeId],
    ) -> bool {
        let growth = match class(trees.new, owner) {
            Class::Call => self.product.growth(value(trees.new, owner)),
            _ => 0,
        };
        // A literal of one of the code's types follows that type's fields.
        let is_typed = class(trees.new, owner) == Class::Object
            && trees.new.child(owner, Field::Type).is_some();
        let (mut old, mut new) = (old.iter().copied().peekable(), new.iter().copied().peekable());
        loop {
            let (before, after) = (old.peek().copied(), new.peek().copied());
            if let (Some(before), Some(after)) = (before, after)
                && trees.old.node(before).field() == trees.new.node(after).field()
                && self.same(trees, before, after)
            {
                old.next();
                new.next();
                continue;
            }
            let is_new = |id: &NodeId| match trees.new.node(*id).field() {
                Field::Attribute => true,
                Field::Argument => growth > 0,
                Field::Item => is_typed && self.product.is_gained(value(trees.new, *id)),
                _ => false,
            };
            let is_gone = |id: &NodeId| match trees.old.node(*id).field() {
                Field::Argument => growth < 0,
                Field::Item => is_typed && self.product.is_lost(value(trees.old, *id)),
                _ => false,
            };
            if let Some(id) = new.next_if(is_new) {
                match class(trees.new, id) {
                    Class::Attribute => self.added.push(id),
                    _ => self.arguments.push(id),
                }
            } else if old.next_if(is_gone).is_none() {
                return before.is_none() && after.is_none();
            }
        }
    }

    fn may_leave(&mut self, tree: &'a Tree, item: NodeId) -> bool {
        let (edit, product) = (self.edit, self.product);
        let calls_removed = |id| syntax::calls(tree, id).any(|name| product.is_removed(name));
        let tests = syntax::tests(tree, item);
        if tests.is_empty() {
            return calls_removed(item) || self.is_unused_helper(tree, item);
        }
        tests.into_iter().all(|(test, name)| {
            let is_edited = edit.new.tests().iter().any(|&(_, _, other)| other == name);
            let calls_moved = || syntax::calls(tree, test).any(|name| product.is_moved(name));
            !is_edited && (calls_removed(test) || (calls_moved() && self.is_elsewhere(tree, test)))
        })
    }

    /// It declares only names that the tests used, and that they no longer mention.
    fn is_unused_helper(&self, tree: &Tree, item: NodeId) -> bool {
        let is_outer = |id| id == item || class(tree, id) != Class::Function;
        let is_name = |&id: &NodeId| {
            let is_parameter =
                tree.parent(id).is_some_and(|up| class(tree, up) == Class::Parameter);
            syntax::declares(tree, id) && !is_parameter
        };
        let outer = syntax::walk(tree, item, |id| is_outer(id) && class(tree, id) != Class::Block);
        let names: Vec<_> = outer.into_iter().filter(is_name).map(|id| value(tree, id)).collect();
        let (old, new) = self.edit.texts();
        let others = old.replacen(text(tree, item), "", 1);
        !names.is_empty()
            && !matches!(class(tree, item), Class::Loop | Class::With)
            && names.iter().all(|name| mentions(&others, name) && !mentions(&new, name))
    }

    fn is_elsewhere(&mut self, old: &'a Tree, test: NodeId) -> bool {
        let (all, known) = (self.all, self.added.len());
        all.iter().flat_map(|edit| edit.new.tests()).any(|(new, other, _)| {
            let same = self.same(Trees { old, new }, test, other) && self.added.len() == known;
            self.added.truncate(known);
            same
        })
    }
}

/// A test or a group of tests, whose name decides nothing.
fn has_title(tree: &Tree, id: NodeId) -> bool {
    let is_group = class(tree, id) == Class::Call
        && matches!(value(tree, id), "describe" | "suite")
        && tree.child(id, Field::Argument).is_some_and(|title| class(tree, title) == Class::String);
    is_group || test_name(tree, id).is_some()
}

/// A node's children that must match one for one, and the statements that it lists.
fn parts(tree: &Tree, id: NodeId, is_test: bool) -> (Vec<NodeId>, Vec<NodeId>) {
    let lists = matches!(class(tree, id), Class::Block | Class::Module | Class::Definition);
    let title = match class(tree, id) {
        Class::Function => tree.child(id, Field::Name),
        _ => tree.child(id, Field::Argument),
    };
    // A test's parameters only ask for fixtures, unless they have values.
    let asks = |child: NodeId| {
        tree.node(child).field() == Field::Parameter
            && tree.child(child, Field::Value).is_none()
            && (is_test || tree.parent(id).is_some_and(|up| test_name(tree, up).is_some()))
    };
    let counted =
        tree.children(id).filter(|&child| !((is_test && Some(child) == title) || asks(child)));
    counted.partition(|&child| !lists || tree.node(child).field() != Field::Item)
}

/// Without imports and docstrings, and with what `with` or `finally` merely wraps taken out of them.
fn statements(tree: &Tree, items: &[NodeId]) -> Vec<NodeId> {
    let (mut found, mut waiting) = (Vec::new(), Vec::from_iter(items.iter().rev().copied()));
    while let Some(id) = waiting.pop() {
        let wraps = match class(tree, id) {
            Class::With => {
                !in_field(tree, id, Field::Item).any(|with| has_part(text(tree, with), &JUDGES))
            }
            Class::Try => {
                tree.child(id, Field::Catch).is_none() && tree.child(id, Field::Body).is_some()
            }
            Class::Block => true,
            _ => false,
        };
        let is_prose = class(tree, id) == Class::Statement
            && tree.child(id, Field::Value).is_some_and(|said| {
                class(tree, said) == Class::String && !value(tree, said).contains(">>>")
            });
        if wraps {
            let first = waiting.len();
            waiting.extend(tree.children(id));
            waiting[first..].reverse();
        } else if !is_prose && imports::bound_by(tree, id).is_none() {
            found.push(id);
        }
    }
    found
}
