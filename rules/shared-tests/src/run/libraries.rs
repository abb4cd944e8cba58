//! Calls of well-known libraries that assert nothing: lists, promises, conversions and mocks.

use lmp_rule::prelude::*;

use super::Runner;
use crate::limits::ROWS;
use crate::model::Grip;
use crate::outline::Dialect;
use crate::styles::{self, Called};
use crate::syntax::Syn;
use crate::term::{Op, SETTLED, Term, fold_case};

impl Runner<'_> {
    /// None if the call stays a term.
    #[inline(never)]
    pub(super) fn call_library(&mut self, call: &Called) -> Option<Term> {
        if call.name == "zip"
            && call.term.get("strict").and_then(Term::truth) == Some(true)
            && let &[left, right] = call.positional.as_slice()
            && (left.op == Op::List) != (right.op == Op::List)
        {
            self.check(left.length().equals(right.length()), Grip::Incidental);
        }
        // `any(holds() for _ in range(50))`
        if call.name == "any"
            && let Some(all) = call.argument(0).filter(|it| it.is_operator("map"))
            && let &[holds, _, rounds] = all.parts
            && rounds.is_operator("..")
            && holds.walk().all(|it| it.op != Op::Each)
            && let Some(count) = rounds.part(1).filter(|it| it.op == Op::Number)
        {
            self.note_retry(count);
            return Some(holds);
        }
        if let Some(value) = styles::simplify(call) {
            self.spend(value.parts.len() / 4);
            if call.dialect == Dialect::Rust
                && matches!(call.name.as_str(), "unwrap" | "expect" | "unwraperr" | "expecterr")
            {
                self.now.test.can_fail = true;
                if value.op == Op::Thrown {
                    self.check(value, Grip::Plain);
                } else if value.is_operator("collected") {
                    let expects_error = call.name.ends_with("err");
                    self.check(if expects_error { value } else { value.negated() }, Grip::Plain);
                }
            }
            return Some(value);
        }
        self.now.test.doubles.extend(styles::double(call, self.now.site));
        if call.name == "allsettled" {
            let is_calls =
                |list: &Term| list.op == Op::List && list.parts.iter().all(|it| it.op == Op::Call);
            if let Some(calls) = call.argument(0).filter(is_calls) {
                let reports = calls.parts.iter().map(|&it| Term::operator(SETTLED, &[it]));
                self.now.last_call = Some(call.term);
                return Some(Term::list(&reports.collect::<Vec<_>>()));
            }
        }
        if let Some(mock) =
            call.receiver.filter(|it| it.op == Op::Double && call.name.starts_with("mock"))
        {
            return Some(mock);
        }
        if call.name == "call" && call.owner == "mock" {
            return Some(Term::list(call.term.arguments()));
        }
        if call.name == "hoisted"
            && let Some(factory) = call.argument(0)
        {
            return Some(styles::outcome(factory));
        }
        if styles::is_double(call) {
            if let Some(real) = styles::spied(call) {
                return Some(real);
            }
            let answer = call
                .term
                .get("return_value")
                .or(call.argument(0).filter(|it| it.is_operator("fn")));
            return Some(Term::new(Op::Double, "", answer.as_slice()));
        }
        if call.name == "spy" && call.dialect == Dialect::Java {
            return Some(call.argument(0).unwrap_or(call.term));
        }
        None
    }

    /// The methods of lists and promises, and subtests, whose callbacks are part of the test.
    #[inline(never)]
    pub(super) fn with_callback(
        &mut self,
        node: Syn,
        callee: Term,
        arguments: &[Term],
        first: usize,
        scope: u32,
    ) -> Option<Term> {
        let (receiver, last) = match *arguments {
            // Python's `filter(keeps, rows)`
            [keeps, rows]
                if callee.text == "filter" && keeps.op == Op::Closure && rows.op == Op::List =>
            {
                (Some(rows), keeps)
            }
            [rows, drops] if callee.text == "DeleteFunc" => (Some(rows), drops),
            _ => (callee.receiver(), *arguments.last()?),
        };
        let name = fold_case(callee.text);
        if name == "update"
            && let Some(fields) = receiver.filter(|it| it.op == Op::Record)
        {
            let added = if last.op == Op::Record { last.parts } else { arguments };
            let kept =
                fields.parts.iter().filter(|old| added.iter().all(|new| new.text != old.text));
            let updated =
                Term::new(Op::Record, "", &kept.chain(added).copied().collect::<Vec<_>>());
            let holder = node.child(Field::Callee)?.child(Field::Object)?;
            return self.reassign(holder, updated, scope, false).then(Term::null);
        }
        if matches!(name.as_str(), "push" | "append" | "add") {
            return self.append(
                node.child(Field::Callee)?.child(Field::Object)?,
                receiver?,
                last,
                scope,
            );
        }
        // Java's `map(Member::name)`
        if name == "map" && last.op == Op::Member && node.dialect() == Dialect::Java {
            return Some(self.mapped(receiver?, &mut |_, item| {
                (Term::boolean(true), Term::call(item.member(last.text), &[]))
            }));
        }
        let function = self.definition(last).filter(|_| last.op == Op::Closure)?;
        let (is_async, mut is_promise) = (function.node.has(Flags::ASYNC), false);
        let value = match name.as_str() {
            "run" | "test" | "step" if matches!(callee.owner(), "t" | "self" | "test") => {
                let (guards, history) = (self.now.guards.len(), self.now.history);
                self.invoke(last, &[Term::name("t")]);
                self.now.guards.truncate(guards);
                (self.now.history, self.now.has_failed) = (history, false);
                Term::null()
            }
            "collection" if callee.owner() == "Assert" => {
                let (&list, inspectors) = arguments.split_first()?;
                self.check(
                    list.length().equals(Term::number(inspectors.len() as f64)),
                    Grip::Plain,
                );
                for (at, &inspector) in inspectors.iter().enumerate() {
                    self.invoke(inspector, &[list.element(at)]);
                }
                Term::null()
            }
            "every" | "some" | "all" | "any" if receiver?.op == Op::List => {
                let (is_all, mut is_decided) = (matches!(name.as_str(), "every" | "all"), false);
                let each = self.mapped(receiver?, &mut |runner, item| {
                    let is_visited = !is_decided;
                    let value = if is_visited { runner.invoke(last, &[item]) } else { item };
                    is_decided |= value.truth() == Some(!is_all);
                    (Term::boolean(is_visited), value)
                });
                let joined = |all, &it| Term::binary(it, if is_all { "&&" } else { "||" }, all);
                if each.op == Op::List {
                    each.parts.iter().fold(Term::boolean(is_all), joined)
                } else {
                    each
                }
            }
            "takewhile" | "skipwhile" | "dropwhile" | "deletefunc" | "retain" | "removeif"
                if receiver?.op == Op::List =>
            {
                let keeps = matches!(name.as_str(), "takewhile" | "retain");
                let mut so_far = Term::boolean(true);
                let rest = self.mapped(receiver?, &mut |runner, item| {
                    let fits = runner.invoke(last, &[item]);
                    so_far = if name.ends_with("while") {
                        Term::binary(so_far, "&&", fits)
                    } else {
                        fits
                    };
                    (if keeps { so_far } else { so_far.negated() }, item)
                });
                if matches!(name.as_str(), "retain" | "removeif") && self.now.callbacks == 0 {
                    let holder = node.child(Field::Callee)?.child(Field::Object)?;
                    self.reassign(holder, rest, scope, true);
                }
                rest
            }
            "foreach" | "map" | "filter" | "select" | "where" | "flatmap" => {
                let (is_filter, mut at) = (matches!(name.as_str(), "filter" | "where"), 0.0);
                let history = self.now.history;
                is_promise = is_async && matches!(name.as_str(), "foreach" | "map");
                self.mapped(receiver?, &mut |runner, item| {
                    let value = runner.invoke(last, &[item, Term::number(at)]);
                    (at, runner.now.history) = (at + 1.0, history);
                    if is_filter { (value, item) } else { (Term::boolean(true), value) }
                })
            }
            "mapor" | "isnoneor" | "issomeand" | "isokand" => {
                let value = receiver?;
                let is_missing = if name == "isokand" {
                    Term::operator("raises", &[value])
                } else {
                    value.equals(Term::null())
                };
                let otherwise =
                    if name == "mapor" { arguments[0] } else { Term::boolean(name == "isnoneor") };
                match (
                    otherwise.truth().filter(|_| otherwise.op == Op::Bool)?,
                    self.invoke(last, &[value]),
                ) {
                    (true, holds) => Term::binary(is_missing, "||", holds),
                    (false, holds) => Term::binary(is_missing.negated(), "&&", holds),
                }
            }
            "ifpresent" | "ifpresentorelse" => {
                let value = receiver?;
                self.fork(value.equals(Term::null()).negated(), &mut |runner, way| {
                    let action = arguments.get(usize::from(!way));
                    action.map_or(value, |&action| runner.invoke(action, &[value]))
                })
            }
            "then" if node.dialect() == Dialect::Script && arguments.len() == 1 => {
                // Cypress queues its commands, and waits for them itself.
                is_promise = receiver?.spine().all(|link| link.text != "cy");
                self.invoke(last, &[receiver?])
            }
            "catch" | "then" if node.dialect() == Dialect::Script => {
                let (tried, end) = (receiver?, self.now.test.checks.len());
                // `then(fulfilled, rejected)`
                if name == "then" {
                    self.fork(Term::operator("raises", &[tried]), &mut |runner, way| {
                        if way { tried } else { runner.invoke(arguments[0], &[tried]) }
                    });
                }
                let (mut has_failed, mut value) = (false, tried);
                self.fork(Term::operator("raises", &[tried]), &mut |runner, way| {
                    if way {
                        value = runner.invoke(last, &[tried.thrown()]);
                        has_failed = runner.now.has_failed;
                    }
                    value
                });
                // A handler that checks the error of a promise in a variable is there for that error.
                let is_quiet = end > first || self.now.test.checks.len() == end;
                if !has_failed && !function.node.holds(Class::Throw) && is_quiet {
                    self.swallow(node, first);
                }
                is_promise = true;
                if has_failed { tried } else { tried.either(value) }
            }
            _ => return None,
        };
        self.now.is_promise = is_promise;
        Some(value)
    }

    /// Adds to a list of the test's own. Under a condition, the list collects problems.
    pub(super) fn append(
        &mut self,
        holder: Syn,
        list: Term,
        item: Term,
        scope: u32,
    ) -> Option<Term> {
        let is_own = list.op == Op::List || list.is_operator("collected");
        if !is_own
            || !holder.is(Class::Identifier)
            || self.now.callbacks > 0
            || list.parts.len() >= ROWS
        {
            return None;
        }
        let path = self.path_since(self.now.frame.first_guard);
        let longer = match (path.truth(), list.op) {
            (Some(_), Op::List) => Term::list(&[list.parts, &[item]].concat()),
            (None, Op::List) if !list.parts.is_empty() => return None,
            _ => Term::operator("collected", &[list.parts, &[path]].concat()),
        };
        self.spend(list.parts.len() / 16);
        self.reassign(holder, longer, scope, true).then(Term::null)
    }
}
