//! One run of a test: its hooks and set-up, its body, and what follows it.

use lmp_rule::prelude::*;

use super::Runner;
use super::classes::TEST_OBJECT;
use super::names::{Definition, method_key};
use super::statement::receiver_type;
use super::suite::Pending;
use crate::model::{Grip, GuardKind};
use crate::outline::Dialect;
use crate::syntax::Syn;
use crate::term::{Op, Term, hash_text};

/// The member in which the object of a nested class keeps that of the class around it.
const OUTER: &str = "outer object";

impl Runner<'_> {
    pub(super) fn run_row(
        &mut self,
        pending: &Pending,
        classes: &[Term],
        node: Syn,
        suites: &[usize],
        marks: &[Term],
        row: &[Term],
    ) {
        let hooks: Vec<(bool, Term)> =
            suites.iter().flat_map(|&at| self.suites[at].hooks.clone()).collect();
        let context = [Term::name("t")];
        for hook in hooks.iter().filter(|hook| hook.0) {
            self.invoke(hook.1, &context);
        }
        let object = self.test_object(classes, node);
        let mut body = pending.body;
        if let Some(this) = object {
            let class = classes.last().and_then(|&class| {
                self.lineage(class)
                    .into_iter()
                    .find(|it| self.members(it.node).named(node.key()).any(|item| item.same(node)))
            });
            let scope = class.or(self.definition(body)).map_or(pending.module, |it| it.scope);
            let scope = self.within_outer(this, scope);
            body = self.close_over(
                Op::Closure,
                node.value(),
                Definition { node, scope, this: Some(this) },
            );
        }
        self.set_up(object, node, pending.module, marks, row);
        // A generator's body does not run when it is called.
        let mut statements = node.child(Field::Body).into_iter().flat_map(Syn::items);
        if node.dialect() == Dialect::Python
            && statements.any(|it| it.child(Field::Value).is_some_and(|it| it.is(Class::Yield)))
        {
            self.switch_off(GuardKind::Unreachable);
        }
        // Jest does step through one.
        if self.definition(body).is_some_and(|it| it.node.has(crate::outline::GENERATOR))
            && node.module.imports(&["node:test", "vitest"])
        {
            self.switch_off(GuardKind::Unreachable);
        }
        self.now.last_call = None;
        match self.definition(body) {
            Some(function) => {
                let arguments = self.test_arguments(function, pending.module, marks, row);
                let body = self.decorated(body, node, marks);
                self.invoke(body, &arguments);
            }
            None => self.check(body.equals(Term::name("as asserted")), Grip::Plain),
        }
        self.expect_errors(marks, node);
        for hook in hooks.iter().filter(|hook| !hook.0) {
            self.invoke(hook.1, &context);
        }
        // A test that only runs its code still says that the code does not fail.
        if self.now.test.checks.len() == self.now.first_check && !self.is_glance {
            let tried = self.now.last_call.unwrap_or_else(|| Term::name("the test"));
            self.check(tried.thrown().negated(), Grip::Implicit);
        }
    }

    /// A Python test within those of its decorators that are test code.
    fn decorated(&mut self, mut body: Term, test: Syn, marks: &[Term]) -> Term {
        for &mark in marks
            .iter()
            .rev()
            .filter(|it| test.dialect() == Dialect::Python && test.attribute(&[it.text]).is_some())
        {
            let decorator =
                match mark.part(0).filter(|it| mark.op == Op::Call && it.op == Op::Closure) {
                    Some(factory) => self.invoke(factory, mark.arguments()),
                    None => mark,
                };
            if decorator.op == Op::Closure {
                match self.invoke(decorator, &[body]) {
                    wrapper if wrapper.op == Op::Closure => body = wrapper,
                    nothing if nothing.op == Op::Null => self.switch_off(GuardKind::Uncollected),
                    _ => {}
                }
            }
        }
        body
    }

    /// The object on which a test method runs. That of a nested class holds the outer one's.
    pub(super) fn test_object(&mut self, classes: &[Term], node: Syn) -> Option<Term> {
        if let Some(name) = receiver_type(node) {
            let scope = self.new_scope(self.now.module);
            return Some(
                Term::new(Op::Instance, name, &[Term::name(TEST_OBJECT)]).in_slot(scope as usize),
            );
        }
        classes.iter().fold(None, |outer, &class| {
            let object = self.instance(class, TEST_OBJECT, &[]);
            outer
                .into_iter()
                .for_each(|outer| self.variables.set(object.slot, hash_text(OUTER), outer));
            Some(object)
        })
    }

    fn outer_object(&self, object: Term) -> Option<Term> {
        self.variables.get(object.slot, hash_text(OUTER))
    }

    /// A scope that sees the members of the objects around this one.
    fn within_outer(&mut self, object: Term, scope: u32) -> u32 {
        let Some(outer) = self.outer_object(object) else { return scope };
        let around = self.within_outer(outer, scope);
        let inner = self.new_scope(around);
        self.scopes[inner as usize].this = Some(outer);
        inner
    }

    /// Runs constructors, set-up methods and the fixtures that need not be asked for.
    fn set_up(
        &mut self,
        object: Option<Term>,
        test: Syn,
        module: u32,
        marks: &[Term],
        row: &[Term],
    ) {
        if test.dialect() == Dialect::Python
            && object.is_none_or(|it| self.outer_object(it).is_none())
        {
            self.use_automatic_fixtures(module, marks, row);
        }
        let hooks: &[&str] = match test.dialect() {
            Dialect::Go => &["init"],
            Dialect::Python => &["setUpModule", "setup_module"],
            _ => &[],
        };
        for name in hooks {
            if let Some(hook) = self.lookup(name, hash_text(name), module) {
                self.invoke(hook, &[]);
            }
        }
        let Some(object) = object else { return };
        if let Some(class) = receiver_type(test) {
            let found = self
                .lookup("", method_key(class, "SetupTest"), module)
                .and_then(|it| self.definition(it));
            if let Some(method) = found {
                let method =
                    self.close_over(Op::Closure, "", Definition { this: Some(object), ..method });
                self.invoke(method, &[]);
            }
            return;
        }
        if let Some(outer) = self.outer_object(object) {
            self.set_up(Some(outer), test, module, marks, row);
        }
        let class = self.scopes[object.slot as usize].this;
        for Definition { node: class, scope, .. } in
            class.map_or(Vec::new(), |it| self.lineage(it)).into_iter().rev()
        {
            for &node in &self.members(class).set_up {
                let method = Definition {
                    node,
                    scope: self.within_outer(object, scope),
                    this: Some(object),
                };
                let arguments = self.test_arguments(method, module, &[], &[]);
                let method = self.close_over(Op::Closure, "", method);
                self.invoke(method, &arguments);
            }
        }
    }
}
