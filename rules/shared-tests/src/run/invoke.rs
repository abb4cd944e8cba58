//! Calls into the test code's own functions and classes.

use std::mem;

use lmp_rule::prelude::*;

use super::control::swallows_failures;
use super::guards::barrier;
use super::names::Definition;
use super::{Flow, Frame, Runner};
use crate::limits::CALL_DEPTH;
use crate::model::{Double, GuardKind, Until};
use crate::outline::Dialect;
use crate::syntax::Syn;
use crate::term::{Op, Term, hash_text};

impl Runner<'_> {
    pub(super) fn call_own(&mut self, callee: Term, arguments: &[Term]) -> Term {
        let (site, name) = (self.now.site, callee.text);
        if !name.is_empty()
            && self.now.test.doubles.iter().all(|it| it.name != name)
            && self.now.test.doubles.len() < 64
        {
            self.now.test.doubles.push(Double { owner: None, name, answer: None, site });
        }
        if callee.op == Op::Closure {
            let callee = self.overload(callee, arguments.len());
            let value = self.invoke(callee, arguments);
            self.now.is_promise =
                self.definition(callee).is_some_and(|it| it.node.has(Flags::ASYNC));
            // The promise of a function that gives nothing settles as its last call does.
            return self
                .now
                .last_call
                .filter(|_| self.now.is_promise && value.op == Op::Null && name.is_empty())
                .unwrap_or(value);
        }
        let object = self.instance(callee, name, arguments);
        let constructor = ["__init__", "constructor", name]
            .into_iter()
            .find_map(|it| self.own_member(object, it));
        match constructor.filter(|it| it.op == Op::Closure) {
            Some(constructor) => {
                // TypeScript's `constructor(private page)` makes a field of a parameter.
                let method = self.definitions[constructor.slot as usize].node;
                for (parameter, &value) in method
                    .children_in(Field::Parameter)
                    .zip(arguments)
                    .filter(|_| method.dialect() == Dialect::Script)
                {
                    self.variables.set(object.slot, parameter.key(), value);
                }
                self.invoke(constructor, arguments);
            }
            None => self.fill_fields(object, callee, arguments),
        }
        object
    }

    /// A data class or a record takes its fields in order, or by name.
    fn fill_fields(&mut self, object: Term, class: Term, arguments: &[Term]) {
        let Some(class) = self.definition(class) else { return };
        let fields =
            class.node.children().filter(|it| it.is(Class::Assignment) || it.is(Class::Parameter));
        for (at, field) in fields.enumerate() {
            let name = field.child(Field::Left).unwrap_or(field);
            let given = object
                .get(name.value())
                .or(arguments.get(at).copied().filter(|it| it.op != Op::Keyword));
            given.into_iter().for_each(|value| self.variables.set(object.slot, name.key(), value));
        }
    }

    /// Of the methods of one name, the one that takes this many arguments.
    fn overload(&mut self, callee: Term, count: usize) -> Term {
        let method = self.definitions[callee.slot as usize];
        let fits = |node: &Syn| {
            node.is(Class::Function) && node.children_in(Field::Parameter).count() == count
        };
        let has_overloads =
            matches!(method.node.dialect(), Dialect::Java | Dialect::CSharp) && !fits(&method.node);
        let class = method
            .this
            .filter(|_| has_overloads)
            .and_then(|this| self.definition(self.scopes[this.slot as usize].this?));
        match class.and_then(|class| self.members(class.node).named(method.node.key()).find(fits)) {
            Some(node) => self.close_over(Op::Closure, callee.text, Definition { node, ..method }),
            None => callee,
        }
    }

    pub(super) fn invoke(&mut self, closure: Term, arguments: &[Term]) -> Term {
        let Some(Definition { node, scope, this }) = self.definition(closure) else {
            return Term::call(closure, arguments);
        };
        if self.now.calls >= CALL_DEPTH {
            return Term::call(Term::name(closure.text), arguments);
        }
        let scope = self.new_scope(scope);
        self.scopes[scope as usize].this = this.filter(|this| this.op == Op::Instance);
        self.take_arguments(node, this, arguments, scope);
        let (first_guard, first_check) = (self.now.guards.len(), self.now.test.checks.len());
        let managed = self
            .now
            .managed
            .take_if(|_| node.attribute(&["contextmanager", "asynccontextmanager"]).is_some());
        let hands_over =
            node.attribute(&["fixture", "contextmanager", "asynccontextmanager"]).is_some();
        let outer = mem::replace(
            &mut self.now.frame,
            Frame { first_guard, hands_over, managed, ..Frame::default() },
        );
        let (site, loops) = (self.now.site, mem::take(&mut self.now.loops));
        self.now.calls += 1;
        let body = node.child(Field::Body);
        let value = self.eval_or_null(node, Field::Body, scope);
        self.now.calls -= 1;
        self.lift(first_guard, Until::Function);
        if self.is_swallowing(node, scope) {
            self.guard_since(first_check, barrier(GuardKind::Swallowed, Until::Test));
        }
        let frame = mem::replace(&mut self.now.frame, outer);
        self.now.history = frame.history.unwrap_or(self.now.history);
        let has_tail = body
            .is_some_and(|body| !body.is(Class::Block) || body.dialect() == Dialect::Rust)
            && self.now.flow == Flow::On;
        (self.now.flow, self.now.loops, self.now.site) = (Flow::On, loops, site);
        if !frame.yielded.is_empty() {
            return Term::list(&frame.yielded);
        }
        let mut results = frame.results.into_iter().rev();
        let last = if has_tail { Some(value) } else { results.next().map(|it| it.1) };
        results.fold(last.unwrap_or_else(Term::null), |rest, (path, it)| path.chooses(it, rest))
    }

    /// Whether it has a decorator that catches failures.
    fn is_swallowing(&mut self, function: Syn, scope: u32) -> bool {
        function.children_in(Field::Attribute).any(|mark| {
            let decorator =
                self.lookup(mark.value(), mark.key(), scope).and_then(|it| self.definition(it));
            decorator.is_some_and(|it| it.node.is(Class::Function) && swallows_failures(it.node))
        })
    }

    fn take_arguments(
        &mut self,
        function: Syn,
        this: Option<Term>,
        arguments: &[Term],
        scope: u32,
    ) {
        let mut positional = arguments.iter().copied().filter(|it| it.op != Op::Keyword);
        let parameters = || function.children_in(Field::Parameter);
        for parameter in parameters() {
            let named =
                arguments.iter().find(|it| it.op == Op::Keyword && it.text == parameter.value());
            let value = match named {
                _ if parameter.has(Flags::RECEIVER) => {
                    Some(this.unwrap_or_else(|| Term::name("self")))
                }
                Some(named) => named.part(0),
                None if parameter.has(Flags::REST) => {
                    let is_free = |it: &Term| {
                        it.op == Op::Keyword && parameters().all(|other| other.value() != it.text)
                    };
                    let (rest, free): (Vec<Term>, Vec<Term>) = (
                        positional.by_ref().collect(),
                        arguments.iter().copied().filter(is_free).collect(),
                    );
                    let takes_names = function.dialect() == Dialect::Python
                        && parameter.value() != "args"
                        && rest.is_empty();
                    Some(if takes_names {
                        Term::new(Op::Record, "", &free)
                    } else {
                        Term::list(&rest)
                    })
                }
                None => positional.next(),
            };
            let value = value.unwrap_or_else(|| self.eval_or_null(parameter, Field::Value, scope));
            match parameter.child(Field::Name) {
                Some(name) => self.bind(name, value, scope),
                None => self.variables.set(scope, hash_text("self"), value),
            }
        }
    }

    /// Runs a function that is handed to other code, and gives `fn(what it gives)` in its place.
    pub(super) fn callback(&mut self, closure: Term, given: Option<Term>) -> Term {
        let Some(function) = self.definition(closure).filter(|_| closure.op == Op::Closure) else {
            return closure;
        };
        let argument = |(at, parameter): (usize, Syn)| match parameter.value() {
            "t" | "done" | "resolve" | "reject" => Term::name(parameter.value()),
            _ => given.filter(|_| at == 0).unwrap_or_else(|| Term::name("it")),
        };
        let arguments: Vec<Term> =
            function.node.children_in(Field::Parameter).enumerate().map(argument).collect();
        let floor = self.now.floor.replace(self.now.guards.len());
        let (has_failed, last_call) =
            (mem::take(&mut self.now.has_failed), self.now.last_call.take());
        self.now.callbacks += 1;
        let value = self.invoke(closure, &arguments);
        self.now.callbacks -= 1;
        (self.now.floor, self.now.has_failed) = (floor, has_failed);
        let tried = mem::replace(&mut self.now.last_call, last_call);
        Term::operator("fn", &[tried.filter(|_| value.op == Op::Null).unwrap_or(value)])
    }
}
