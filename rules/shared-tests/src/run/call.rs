//! Evaluates a call, and hands it to `assertions` or `libraries` if they know it. Any other is a
//! call of the code under test, and stays a term.
//!
//! Nested calls recurse through `call` on a stack of 64 KiB, so its large parts are never inlined.

use lmp_rule::prelude::*;

use super::Runner;
use crate::model::{Double, Grip, LimitKind};
use crate::outline::Dialect;
use crate::styles::{self, Called};
use crate::syntax::Syn;
use crate::term::{Op, Term};

impl Runner<'_> {
    pub(super) fn call(&mut self, node: Syn, scope: u32) -> Term {
        let first = self.now.test.checks.len();
        if node.is(Class::Macro)
            && let Some(value) = self.expand(node, scope)
        {
            return value;
        }
        let callee = match node.child(Field::Callee) {
            // A macro and a function may share a name.
            _ if node.is(Class::Macro) => Term::name(node.value()),
            Some(callee)
                if node.kind() == Kind::NewExpression
                    && callee.is(Class::Identifier)
                    && callee.dialect() != Dialect::Script =>
            {
                let own = self
                    .lookup(callee.value(), callee.key(), scope)
                    .filter(|it| it.op == Op::Class);
                own.unwrap_or_else(|| self.class_named(callee.value(), scope))
            }
            Some(callee) => self.eval(callee, scope),
            None => Term::name("new"),
        };
        // `action.Should().Throw()`
        let callee =
            match callee.receiver().filter(|it| it.op == Op::Closure && callee.text == "Should") {
                Some(action) => Term::new(Op::Member, callee.text, &[self.callback(action, None)]),
                None => callee,
            };
        if let Some(value) = self.special_form(node, callee, scope) {
            return value;
        }
        let takes_class = node.dialect() == Dialect::CSharp
            && ["Throw", "Type", "Instance", "Assignable"]
                .iter()
                .any(|it| node.value().contains(it));
        let mut nodes = node.children().filter(|child| match child.field() {
            Field::Argument | Field::Value => true,
            field => field == Field::TypeArgument && takes_class,
        });
        let mut arguments = self.spread(&mut nodes, scope);
        let callee = with_given(callee, &mut arguments);
        self.now.site = node.site();
        if self.register(node, callee, &arguments) {
            return Term::null();
        }
        if callee.op == Op::Closure || callee.op == Op::Class {
            return self.call_own(callee, &arguments);
        }
        if let Some(row) = self.take_rows(node, callee, &arguments, scope) {
            return row;
        }
        if let Some(value) = self.with_callback(node, callee, &arguments, first, scope) {
            return value;
        }
        let (mut waits, last_call) = (false, self.now.last_call);
        for at in 0..arguments.len() {
            waits |= arguments[at].op == Op::Closure && callee.text == "setTimeout";
            // `items.every(item => ..)`, `assert.throws(action, error => ..)`
            let given = match callee.text {
                "Invoking" | "Awaiting" | "expect" => callee.receiver(),
                "throws" | "rejects" => {
                    arguments.first().map(|tried| styles::outcome(*tried).thrown())
                }
                "Contains" | "DoesNotContain" | "All" if callee.owner() == "Assert" => {
                    arguments.first().map(|&list| Term::new(Op::Each, "", &[list]))
                }
                _ => callee
                    .receiver()
                    .filter(|it| it.op != Op::Subject)
                    .map(|it| Term::new(Op::Each, "", &[it])),
            };
            arguments[at] = self.callback(arguments[at], given);
        }
        self.now.site = node.site();
        let call = Called::new(Term::call(callee, &arguments), node.dialect());
        self.now.is_promise = waits;
        self.hand_over(&call, first, scope);
        if call.name == "race" && call.owner == "promise" {
            self.race(node, first);
        }
        self.settle(&call, node, first);
        self.override_members(&call, node);
        let value = self.call_outside(&call, first, last_call);
        if value.is_same_evaluation(call.term) {
            self.lend(node, scope);
        }
        value
    }

    /// `Object.assign(cart, { total() {} })`, and Java's `new Cart() { int total() {} }`.
    fn override_members(&mut self, call: &Called, node: Syn) {
        let site = self.now.site;
        let mut add =
            |owner, name| self.now.test.doubles.push(Double { owner, name, answer: None, site });
        for method in node.child(Field::Body).into_iter().flat_map(Syn::items) {
            if method.is(Class::Function) && method.all().all(|it| it.value() != "super") {
                add(Some(call.term), method.value());
            }
        }
        match (call.owner.as_str(), call.name.as_str(), call.positional.as_slice()) {
            ("object", "assign", &[object, fields]) => {
                let methods = fields.parts.iter().filter(|it| {
                    it.part(0).is_some_and(|it| matches!(it.op, Op::Closure | Op::Double))
                });
                for method in methods {
                    add(Some(object), method.text);
                    add(Some(call.term), method.text);
                }
            }
            ("object" | "reflect", "defineproperty" | "set", &[object, name, _]) => {
                add(Some(object), name.text)
            }
            ("patch", "multiple", &[object]) => {
                let owner = Term::name(crate::term::stem(object.text));
                let named = call.term.arguments().iter().filter(|it| it.op == Op::Keyword);
                named.for_each(|it| add(Some(owner), it.text));
            }
            _ => {}
        }
    }

    /// Calls whose arguments are not plain values.
    fn special_form(&mut self, node: Syn, callee: Term, scope: u32) -> Option<Term> {
        let mut arguments = node.children_in(Field::Argument);
        match callee.text {
            "require" if callee.op == Op::Name && node.dialect() == Dialect::Script => {
                Some(self.module_named(arguments.next()?.value(), scope))
            }
            "matches" | "assert_matches" if node.is(Class::Macro) => {
                let value = self.eval(arguments.next()?, scope);
                let mut fits = self.fit(arguments.next()?, value, scope);
                if callee.text == "assert_matches" {
                    self.now.site = node.site();
                    self.check(fits, Grip::Plain);
                } else if let Some(guard) = arguments.next() {
                    fits = Term::binary(fits, "&&", self.eval(guard, scope));
                }
                Some(fits)
            }
            "panic" | "unreachable" | "bail" | "todo"
                if callee.op == Op::Name
                    && matches!(node.dialect(), Dialect::Rust | Dialect::Go) =>
            {
                self.now.site = node.site();
                self.throw(callee);
                Some(Term::null())
            }
            // A message is no part of a failure, and must not pass for the call that was tried.
            "fail" | "Fail" | "Errorf" | "Fatalf"
                if matches!(
                    callee.owner(),
                    "t" | "pytest" | "self" | "Assert" | "Assertions" | "assert"
                ) =>
            {
                self.now.site = node.site();
                self.fail();
                Some(Term::null())
            }
            // A macro that defines a test, as in `case!(name, input, expected)`.
            _ if node.is(Class::Macro)
                && !self.now.is_running
                && node.field() != Field::Argument
                && self.now.calls == 0 =>
            {
                self.declare_macro_test(node, scope);
                Some(Term::null())
            }
            // Insta's `assert_snapshot!(value, @"text")` is all tokens.
            name if node.has(Flags::OPAQUE) && name.ends_with("snapshot") => {
                let tokens = self.spread(&mut arguments, scope);
                let (&text, value) = tokens.split_last()?;
                self.now.site = node.site();
                self.check(Term::operator("value", value).equals(text), Grip::Plain);
                Some(Term::null())
            }
            // Jest's table in a template: a line of names, then the values.
            "each" if node.kind() == Kind::TaggedTemplateExpression => {
                let table = arguments.next()?;
                let names: Vec<&str> =
                    table.items().next()?.value().split('|').map(str::trim_ascii).collect();
                let cells = self.spread(&mut table.items().filter(|it| !it.is(Class::Text)), scope);
                let row = |cells: &[Term]| {
                    let fields =
                        names.iter().zip(cells).map(|(name, &cell)| Term::keyword(name, cell));
                    Term::new(Op::Record, "", &fields.collect::<Vec<_>>())
                };
                Some(Term::call(
                    callee,
                    &[Term::list(&cells.chunks(names.len()).map(row).collect::<Vec<_>>())],
                ))
            }
            _ => None,
        }
    }

    /// What is neither an assertion nor a known function of a library is the code under test.
    #[inline(never)]
    fn call_outside(&mut self, call: &Called, first: usize, last_call: Option<Term>) -> Term {
        let site = self.now.site;
        self.spend(4);
        let known = self.now.test.limits.len();
        let is_wait = styles::limits(call, false, site, &mut self.now.test.limits);
        // A pause between the rounds of a loop is a way to wait for something.
        if self.now.loops > 0 {
            self.now.test.limits[known..]
                .iter_mut()
                .filter(|it| it.kind == LimitKind::Pause)
                .for_each(|it| it.kind = LimitKind::Timeout);
        }
        if let Some(value) =
            self.call_assertion(call, first, last_call).or_else(|| self.call_library(call))
        {
            return value;
        }
        // How long it waits is compared as a limit, and so is no part of what is checked.
        if is_wait {
            return call
                .positional
                .iter()
                .copied()
                .find(|it| it.op == Op::Call)
                .unwrap_or(call.term.parts[0]);
        }
        let term = styles::without_timeout(call);
        self.now.last_call = Some(term);
        // Go takes this step within a check of its error.
        if call.term.text == "WriteFile" && call.argument(1).is_some_and(|it| it.op == Op::Call) {
            self.effect(term);
        }
        term
    }

    /// Other code may change a list or an object that it is given.
    fn lend(&mut self, call: Syn, scope: u32) {
        let receiver = call.child(Field::Callee).and_then(|callee| callee.child(Field::Object));
        for argument in call.children_in(Field::Argument).chain(receiver) {
            let name = argument
                .child(Field::Value)
                .filter(|_| !argument.is(Class::Call))
                .unwrap_or(argument);
            if name.is(Class::Identifier)
                && let Some(value) = self
                    .lookup(name.value(), name.key(), scope)
                    .filter(|it| it.is_container() && !it.is_volatile)
            {
                self.reassign(name, value.volatile(), scope, true);
            }
        }
    }
}

/// The function behind Python's `partial(function, ..)`, whose arguments join those of the call.
#[inline(never)]
fn with_given(callee: Term, arguments: &mut Vec<Term>) -> Term {
    let is_partial =
        callee.op == Op::Call && callee.text == "partial" && callee.owner() == "functools";
    let Some((&function, given)) = callee.arguments().split_first().filter(|_| is_partial) else {
        return callee;
    };
    let is_kept = |given: &&Term| {
        given.op != Op::Keyword
            || arguments.iter().all(|it| it.op != Op::Keyword || it.text != given.text)
    };
    let (named, placed): (Vec<Term>, Vec<Term>) =
        given.iter().filter(is_kept).partition(|it| it.op == Op::Keyword);
    *arguments = [&placed[..], arguments, &named].concat();
    function
}
