//! Blocks, declarations and assignments.

use lmp_rule::prelude::*;

use super::guards::{barrier, guard};
use super::macros::macro_key;
use super::names::{Definition, LAZY, method_key};
use super::{Flow, Runner};
use crate::model::{Double, Grip, GuardKind, Until};
use crate::outline::{self, Dialect};
use crate::styles::outcome;
use crate::syntax::Syn;
use crate::term::{Op, Term, blend, fold_case, hash_text, on_usual_machine};

impl Runner<'_> {
    pub(super) fn block(&mut self, node: Syn, scope: u32) -> Term {
        let is_top = !node.is(Class::Block);
        for item in node.items() {
            let inner =
                item.items().next().or(item.child(Field::Value)).filter(|_| item.is(Class::Export));
            self.hoist(inner.unwrap_or(item), is_top, scope);
        }
        let is_test_body = self.now.is_running
            && self.now.calls == 1
            && self.now.loops == 0
            && node.field() == Field::Body;
        let mut value = Term::null();
        for item in node.items() {
            if is_top && is_constant(item) {
                continue;
            }
            value = match item.dialect() {
                Dialect::Rust if self.now.is_running => self.rust_item(item, node, scope),
                _ => self.eval(item, scope),
            };
            if item.is(Class::Statement) && item.dialect() == Dialect::Rust {
                value = Term::null();
            }
            // What follows the test's own `return` is kept, to say that it no longer runs.
            if self.now.flow == Flow::Return
                && is_test_body
                && self.now.floor.is_none()
                && self.open_forks() == 0
            {
                self.now.flow = Flow::On;
                self.now.guards.push(barrier(GuardKind::Unreachable, Until::Function));
            }
            if self.now.flow != Flow::On
                || self.is_over()
                || is_test_body && self.now.floor.is_none() && self.has_seen_enough()
            {
                break;
            }
        }
        value
    }

    /// Declares what can be used before the line that defines it.
    fn hoist(&mut self, item: Syn, is_top: bool, scope: u32) {
        let definition = |node| Definition { node, scope, this: None };
        match item.class() {
            Class::Definition if item.kind() == Kind::Impl => {
                let inner = self.new_scope(scope);
                let class = self
                    .lookup(item.value(), item.key(), scope)
                    .unwrap_or_else(|| Term::name(item.value()));
                self.variables.set(inner, hash_text("Self"), class);
                for node in item.items().filter(|node| node.is(Class::Function)) {
                    let closure = self.close_over(
                        Op::Closure,
                        node.value(),
                        Definition { node, scope: inner, this: None },
                    );
                    self.variables.set(scope, method_key(item.value(), node.value()), closure);
                }
            }
            Class::Function | Class::Definition if item.child(Field::Name).is_some() => {
                let op = if item.is(Class::Function) { Op::Closure } else { Op::Class };
                let closure = self.close_over(op, item.value(), definition(item));
                let key =
                    receiver_type(item).map_or(item.key(), |class| method_key(class, item.value()));
                self.variables.set(scope, key, closure);
            }
            _ if item.kind() == Kind::MacroDefinition => {
                let rules = self.close_over(Op::Closure, item.value(), definition(item));
                self.variables.set(scope, macro_key(item.value()), rules);
            }
            _ if is_top && is_constant(item) => {
                for binding in item.items().chain([item]).filter(|it| it.is(Class::Binding)) {
                    let lazy = self.close_over(Op::Closure, LAZY, definition(binding));
                    self.variables.set(scope, binding.key(), lazy);
                }
            }
            _ => {}
        }
    }

    pub(super) fn declaration(&mut self, node: Syn, scope: u32) -> Term {
        let op = if node.is(Class::Function) { Op::Closure } else { Op::Class };
        let closure = self.close_over(op, node.value(), Definition { node, scope, this: None });
        // In Python a definition takes the place of what an import above it gave that name.
        if node.dialect() == Dialect::Python
            && node.field() == Field::Item
            && node.child(Field::Name).is_some()
        {
            self.variables.set(scope, node.key(), closure);
        }
        let is_test = node.has(outline::TEST)
            || node.dialect() == Dialect::Python && node.value().starts_with("test");
        if !self.now.is_running && node.field() == Field::Item && (is_test || op == Op::Class) {
            self.declare_test(node, closure);
        }
        closure
    }

    pub(super) fn statement(&mut self, node: Syn, scope: u32) -> Term {
        if node.kind() == Kind::Delete {
            node.items().for_each(|target| _ = self.delete(target, scope));
            return Term::null();
        }
        let Some(expression) = node.child(Field::Value) else {
            return node
                .items()
                .map(|item| self.eval(item, scope))
                .last()
                .unwrap_or_else(Term::null);
        };
        let first = self.now.test.checks.len();
        self.now.is_promise = false;
        let value = self.eval(expression, scope);
        let is_lazy = expression.kind() == Kind::GeneratorExpression
            || expression.is(Class::Call)
                && expression.value() == "map"
                && node.dialect() != Dialect::Script;
        if is_lazy {
            self.guard_since(first, barrier(GuardKind::Unreachable, Until::Test));
        }
        if node.kind() == Kind::GoStatement && self.now.test.checks.len() > first {
            self.detach(value, first, GuardKind::Unawaited);
        }
        // Go's `defer func() { recover() }()`, which lets a panic end the test quietly.
        if node.kind() == Kind::DeferStatement
            && self.now.test.checks.len() == first
            && expression.all().any(|it| it.value() == "recover")
        {
            let panics = Term::operator("raises", &[Term::name("the test")]);
            self.now.guards.push(guard(GuardKind::When, panics.negated(), Until::Function));
        }
        if node.is(Class::Export) {
            self.variables.set(scope, hash_text("default"), value);
        } else if self.now.test.checks.len() > first {
            // AssertJ's soft assertions fail only at `assertAll()`.
            let start = expression
                .all()
                .find(|it| it.is(Class::Identifier))
                .filter(|_| node.dialect() == Dialect::Java);
            if start
                .and_then(|it| self.lookup(it.value(), it.key(), scope))
                .is_some_and(|it| it.op == Op::Call && it.text == "SoftAssertions")
                || start
                    .is_some_and(|it| it.value() == "SoftAssertions" && it.field() == Field::Callee)
            {
                let soft = *self
                    .now
                    .soft
                    .get_or_insert_with(|| barrier(GuardKind::Swallowed, Until::Test));
                self.guard_since(first, soft);
            }
            let waits_for_done = self.lookup("done", hash_text("done"), scope).is_some();
            if self.now.is_promise && expression.is(Class::Call) && !waits_for_done {
                self.guard_since(first, barrier(GuardKind::Unawaited, Until::Test));
            }
        } else if value.op == Op::Call && !is_output(value) {
            self.effect(value);
        }
        self.now.is_promise = false;
        value
    }

    pub(super) fn effect(&mut self, call: Term) {
        // A helper of another file that is named for checking is taken to check.
        let name = fold_case(call.text);
        let is_assertive =
            ["expect", "verify", "check", "ensure", "should"].iter().any(|it| name.starts_with(it));
        if is_assertive && crate::styles::is_assertive(call.text) {
            return self.check(call.equals(Term::name("as asserted")), Grip::Plain);
        }
        // A step that is taken only on request, such as recording a golden file, is no step.
        let is_taken = on_usual_machine(self.path_since(0)) != Some(false);
        if is_taken
            && self.now.test.effects.last().is_none_or(|last| !last.is_same_evaluation(call))
        {
            self.now.history = blend(self.now.history, call.hash);
            self.now.test.effects.push(call);
        }
    }

    /// The value of a binding. In Go, that of a call is an error if its name says so.
    pub(super) fn initial_value(&mut self, node: Syn, scope: u32) -> Term {
        let value = self.eval_or_null(node, Field::Value, scope);
        node.child(Field::Name).map_or(value, |name| as_named(name, value))
    }

    pub(super) fn binding(&mut self, node: Syn, scope: u32) -> Term {
        let Some(name) = node.child(Field::Name) else { return Term::null() };
        let first = self.now.test.checks.len();
        let mut value = self.initial_value(node, scope);
        self.note_promise(name, first);
        if node.child(Field::Value).is_none() {
            value = value.volatile();
        }
        let fits = self.fit(name, value, scope);
        if let Some(otherwise) = node.child(Field::Else) {
            self.fork(fits, &mut |runner, way| {
                if way { value } else { runner.eval(otherwise, scope) }
            });
        }
        // Rust's `if let` is a condition.
        fits
    }

    pub(super) fn assignment(&mut self, node: Syn, scope: u32) -> Term {
        let first = self.now.test.checks.len();
        let Some(mut value) = self.eval_in(node, Field::Right, scope) else { return Term::null() };
        for target in node.children_in(Field::Left) {
            self.note_promise(target, first);
            if let Some(operator) =
                node.value().strip_suffix('=').filter(|it| !matches!(*it, "" | ":"))
            {
                let old = self.eval(target, scope);
                value = if old.op == Op::List {
                    Term::binary(old, operator, value)
                } else {
                    Term::operator(operator, &[old, value])
                };
            }
            self.assign(target, as_named(target, value), scope);
        }
        if node.kind() == Kind::NamedExpression { value } else { Term::null() }
    }

    pub(super) fn assign(&mut self, target: Syn, value: Term, scope: u32) {
        let is_stand_in = matches!(value.op, Op::Closure | Op::Double)
            || value.spine().any(|it| it.op == Op::Double);
        let replaces = |runner: &mut Self, owner, name| {
            let answer = runner.callback(value, None).part(0).map(outcome);
            let site = runner.now.site;
            runner.now.test.doubles.push(Double { owner, name, answer, site });
        };
        match target.class() {
            Class::Identifier if target.dialect() == Dialect::Python => {
                let is_own = self.variables.get(scope, target.key()).is_some();
                if !is_own || !self.reassign(target, value, scope, false) {
                    self.declare(target, value, scope);
                }
            }
            Class::Identifier => {
                if !self.reassign(target, value, scope, false) {
                    if is_stand_in {
                        replaces(self, None, target.value());
                    }
                    self.declare(target, value, scope);
                }
            }
            Class::Member => {
                let (object, name) =
                    (self.eval_or_null(target, Field::Object, scope), target.value());
                match (object.op, object.text) {
                    (Op::Instance, _) => self.declare(target, value, object.slot),
                    (Op::Closure | Op::Class, test)
                        if name == "__test__" && value.truth() == Some(false) =>
                    {
                        self.variables.set(scope, hash_text(test), Term::null())
                    }
                    (Op::List, _) if name == "length" && value.op == Op::Number => {
                        target.child(Field::Object).and_then(|it| {
                            self.cut(it, object, value.number as usize..usize::MAX, scope)
                        });
                    }
                    (Op::Name, "module") if name == "exports" => {
                        for field in value.parts.iter().filter(|field| field.op == Op::Keyword) {
                            self.variables.set(scope, hash_text(field.text), field.parts[0]);
                        }
                    }
                    // Mocha's hooks and tests share `this`.
                    (Op::Name, "self") => {
                        self.variables.set(self.now.module, method_key("self", name), value)
                    }
                    (Op::Name, "exports") => self.declare(target, value, scope),
                    // `problems[key] = ..` under a condition.
                    (Op::Record, _) | (Op::Operator, "collected")
                        if name.is_empty()
                            && self.open_forks() > 0
                            && (object.op == Op::Operator || object.parts.is_empty()) =>
                    {
                        let list = if object.op == Op::Record { Term::list(&[]) } else { object };
                        target
                            .child(Field::Object)
                            .and_then(|it| self.append(it, list, value, scope));
                    }
                    (Op::Record, _) if !name.is_empty() && object.parts.len() < 64 => {
                        let mut fields: Vec<Term> =
                            object.parts.iter().copied().filter(|it| it.text != name).collect();
                        fields.push(Term::keyword(name, value));
                        let holder =
                            target.child(Field::Object).filter(|it| it.is(Class::Identifier));
                        holder.map(|it| {
                            self.reassign(
                                it,
                                Term::new(Op::Record, object.text, &fields).volatile(),
                                scope,
                                true,
                            )
                        });
                    }
                    (Op::Member | Op::Name, method) if name == "return_value" => {
                        let (owner, site) = (object.part(0), self.now.site);
                        self.now.test.doubles.push(Double {
                            owner,
                            name: method,
                            answer: Some(value),
                            site,
                        });
                    }
                    (_, "modules")
                        if is_stand_in
                            || matches!(value.text, "SimpleNamespace" | "ModuleType") =>
                    {
                        replaces(self, Some(Term::name(crate::term::stem(name))), "*")
                    }
                    _ if is_stand_in => replaces(self, Some(object), name),
                    _ => self.effect(Term::call(Term::new(Op::Member, name, &[object]), &[value])),
                }
            }
            _ => self.bind(target, value, scope),
        }
    }

    /// `assert`, and the statements that leave a function or a loop.
    pub(super) fn exit(&mut self, node: Syn, scope: u32) -> Term {
        let field = if node.is(Class::Assert) { Field::Condition } else { Field::Value };
        let value = self.eval_or_null(node, field, scope);
        match node.class() {
            Class::Assert | Class::Throw => self.now.site = node.site(),
            _ => {}
        }
        match node.class() {
            Class::Assert => self.require(value, Grip::Plain),
            Class::Throw if value.text.contains("Skip") || value.text == "TestAbortedException" => {
                self.skip(GuardKind::Skipped, Term::boolean(true));
            }
            // `raise pytest.skip.Exception(..)`
            Class::Throw
                if value.text == "Exception" && matches!(value.owner(), "skip" | "xfail") =>
            {
                self.skip(GuardKind::Skipped, Term::boolean(true));
            }
            Class::Throw => self.throw(value),
            Class::Jump => self.leave(if node.kind() == Kind::ContinueStatement {
                Flow::Continue
            } else {
                Flow::Break
            }),
            // `yield from rows`
            Class::Yield if node.has(Flags::REST) && value.op == Op::List => {
                self.now.frame.yielded.extend(value.parts)
            }
            Class::Yield if !self.now.frame.hands_over => self.now.frame.yielded.push(value),
            // What follows is a tear-down, whose checks count though its steps come later.
            Class::Yield => {
                if let Some((body, name, scope)) = self.now.frame.managed.take() {
                    name.into_iter().for_each(|name| self.bind(name, value, scope));
                    self.eval(body, scope);
                }
                self.now.frame.results = vec![(Term::boolean(true), value)];
                self.now.frame.history = Some(self.now.history);
            }
            _ => {
                // `return promise`, but not the `return promise.catch(..)` that handles it.
                if let Some(name) = node.child(Field::Value).filter(|it| it.is(Class::Identifier)) {
                    self.hand_on(name);
                }
                if !self.now.has_failed {
                    let path = self.path_since(self.now.frame.first_guard);
                    self.now.frame.results.push((path, value));
                }
                self.leave(Flow::Return);
            }
        }
        Term::null()
    }

    /// What a callback throws is for the code that calls it, unless it is an assertion's failure.
    pub(super) fn throw(&mut self, error: Term) {
        if self.now.callbacks == 0 || error.text.contains("Assertion") {
            self.fail();
            self.now.flow = Flow::Return;
        } else {
            self.now.test.can_fail = true;
            self.leave(Flow::Return);
        }
    }

    pub(super) fn require(&mut self, condition: Term, grip: Grip) {
        if condition.truth() == Some(false) { self.fail() } else { self.check(condition, grip) }
    }
}

/// Rust's and Go's top-level values may be used before they are declared.
fn is_constant(item: Syn) -> bool {
    matches!(item.dialect(), Dialect::Rust | Dialect::Go)
        && (item.is(Class::Binding) || item.kind() == Kind::VariableDeclaration)
}

/// The type that a Go method belongs to.
pub fn receiver_type(function: Syn) -> Option<&'static str> {
    let receiver = function
        .child(Field::Parameter)
        .filter(|it| it.has(Flags::RECEIVER) && it.dialect() == Dialect::Go)?;
    receiver.child(Field::Type)?.all().map(Syn::value).find(|name| !matches!(*name, "" | "*"))
}

fn as_named(name: Syn, value: Term) -> Term {
    let is_error = name.dialect() == Dialect::Go
        && (name.value().starts_with("err") || name.value() == "gotErr")
        && value.op == Op::Call
        && !matches!(value.owner(), "errors" | "fmt");
    if is_error { value.thrown() } else { value }
}

fn is_output(call: Term) -> bool {
    matches!(
        call.owner(),
        "console" | "t" | "fmt" | "out" | "err" | "Console" | "warnings" | "logging"
    ) || matches!(call.text, "print" | "println" | "eprintln" | "dbg")
}
