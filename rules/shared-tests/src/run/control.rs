//! Branches, loops, `try` and `with`.

use std::mem;

use lmp_rule::prelude::*;

use super::guards::{barrier, guard};
use super::{Flow, Runner};
use crate::claim::Relation;
use crate::limits::ROWS;
use crate::model::{Grip, GuardKind, Until};
use crate::outline::Dialect;
use crate::styles::throws;
use crate::syntax::Syn;
use crate::term::{Op, Term, on_usual_machine};

impl Runner<'_> {
    pub(super) fn branch(&mut self, node: Syn, scope: u32) -> Term {
        let scope = if node.child(Field::Init).is_some() { self.new_scope(scope) } else { scope };
        self.eval_in(node, Field::Init, scope);
        let condition = self.eval_or_null(node, Field::Condition, scope);
        // What `if (false)` holds is kept, to say that it no longer runs.
        if node
            .child(Field::Condition)
            .is_some_and(|it| it.is(Class::Boolean) && it.value() == "false")
        {
            let first = self.now.guards.len();
            self.now.guards.push(barrier(GuardKind::Unreachable, Until::Branch));
            self.eval_in(node, Field::Then, scope);
            self.now.guards.truncate(first);
            self.now.flow = Flow::On;
        }
        self.fork(condition, &mut |runner, way| {
            runner.eval_or_null(node, if way { Field::Then } else { Field::Else }, scope)
        })
    }

    pub(super) fn switch(&mut self, node: Syn, scope: u32) -> Term {
        self.eval_in(node, Field::Init, scope);
        let value = self.eval_in(node, Field::Value, scope);
        let cases: Vec<Syn> = node.children_in(Field::Case).collect();
        let result = self.cases(&cases, value, scope);
        if self.now.flow == Flow::Break {
            self.now.flow = Flow::On;
        }
        result
    }

    fn cases(&mut self, cases: &[Syn], value: Option<Term>, scope: u32) -> Term {
        let Some((&case, rest)) = cases.split_first().filter(|_| self.depth < crate::limits::DEPTH)
        else {
            return Term::null();
        };
        let mut fits = Term::boolean(case.child(Field::Pattern).is_none());
        for pattern in case.children_in(Field::Pattern) {
            let one = match value {
                Some(value) if matches!(case.dialect(), Dialect::Rust | Dialect::Python) => {
                    self.fit(pattern, value, scope)
                }
                Some(value) => value.equals(self.eval(pattern, scope)),
                None => {
                    // A `select` receives in its cases, and so waits for one of them.
                    let value = self.eval(pattern, scope);
                    let receipt =
                        pattern.all().find(|it| it.is(Class::Unary) && it.value() == "<-");
                    receipt.map_or(value, |receipt| self.eval(receipt, scope))
                }
            };
            fits = Term::binary(fits, "||", one);
        }
        if let Some(guard) = case.child(Field::Condition) {
            fits = Term::binary(
                fits,
                "&&",
                self.eval(guard.child(Field::Condition).unwrap_or(guard), scope),
            );
        }
        let is_exhaustive =
            case.dialect() == Dialect::Rust || value.is_none() && fits.is_operator("<-");
        if rest.is_empty() && is_exhaustive {
            fits = Term::boolean(true);
        }
        self.depth += 2;
        let result = self.fork(fits, &mut |runner, way| {
            if !way {
                return runner.cases(rest, value, scope);
            }
            let mut last = Term::null();
            for statement in case.children_in(Field::Body) {
                if runner.now.flow != Flow::On || statement.kind() == Kind::BreakStatement {
                    break;
                }
                last = runner.eval(statement, scope);
            }
            last
        });
        self.depth -= 2;
        result
    }

    pub(super) fn repeat(&mut self, node: Syn, scope: u32) -> Term {
        let Some(body) = node.child(Field::Body) else { return Term::null() };
        self.eval_in(node, Field::Init, scope);
        let (target, source) = match self.eval_in(node, Field::Right, scope) {
            Some(source) if source.op == Op::Number => {
                (node.child(Field::Left), Term::operator("..", &[Term::number(0.0), source]))
            }
            Some(source) => (node.child(Field::Left), source),
            None => self.counter(node, scope).unwrap_or((None, Term::name("a loop"))),
        };
        // A counted loop that ends early on success tries again on failure.
        let mut conditions = node.child(Field::Condition).into_iter().flat_map(Syn::children);
        let has_second_condition = conditions
            .any(|it| matches!(it.value(), "!" | "not" | "!=" | "!==" | "==" | "===" | "is"));
        let ends_early = || {
            (has_second_condition || has_exit(body))
                && !target.is_some_and(|target| is_index(target, body))
        };
        let count =
            source.part(1).filter(|count| source.is_operator("..") && count.op == Op::Number);
        let is_retry = count.is_some() && ends_early();
        let first_limit = self.now.test.limits.len();
        let indices = count.filter(|count| {
            count.number <= ROWS as f64 && target.is_some_and(|it| is_index(it, body))
        });
        let items = match indices {
            Some(end) => Some(
                (source.parts[0].number as usize..end.number as usize)
                    .step_by(stride(node))
                    .map(|at| Term::number(at as f64))
                    .collect(),
            ),
            None => source.elements().filter(|_| !is_retry),
        };
        let is_table = items.is_some();
        let unknown =
            if is_retry { Term::name("an attempt") } else { Term::new(Op::Each, "", &[source]) };
        self.now.rows += u32::from(is_table);
        self.now.loops += 1;
        let history = self.now.history;
        for (at, item) in items.unwrap_or_else(|| vec![unknown]).into_iter().enumerate() {
            let inner =
                if node.dialect() == Dialect::Python { scope } else { self.new_scope(scope) };
            if let Some(target) = target {
                let key = if item.op == Op::Keyword {
                    item.key()
                } else if is_table {
                    Term::number(at as f64)
                } else {
                    Term::name("an index")
                };
                let value = item.part(0).filter(|_| item.op == Op::Keyword).unwrap_or(item);
                let target = target
                    .all()
                    .find(|it| it.is(Class::Binding))
                    .and_then(|it| it.child(Field::Name))
                    .unwrap_or(target);
                let item = match node.dialect() {
                    _ if count.is_some() => item,
                    Dialect::Go if !target.is(Class::Identifier) => Term::list(&[key, value]),
                    Dialect::Go => key,
                    _ if item.op == Op::Keyword => key,
                    _ => item,
                };
                // A counter changes only as the loop says.
                if count.is_some() && target.is(Class::Identifier) {
                    self.variables.set(inner, target.key(), item);
                } else {
                    self.bind(target, item, inner);
                }
            }
            let first = self.now.guards.len();
            self.eval(body, inner);
            self.lift(first, Until::Loop);
            // Rows are taken not to affect each other.
            if is_table {
                self.now.history = history;
            }
            let flow = self.now.flow;
            if flow != Flow::Return || !is_table && !self.now.has_failed {
                self.now.flow = Flow::On;
            }
            if flow >= Flow::Break || self.is_over() || self.is_glance && self.now.is_running {
                break;
            }
        }
        if let Some(rounds) = count.filter(|_| is_retry) {
            self.note_rounds(rounds, body, first_limit);
        }
        self.now.loops -= 1;
        self.now.rows -= u32::from(is_table);
        Term::null()
    }

    /// `for (i = 0; i < end; i++)`
    fn counter(&mut self, node: Syn, scope: u32) -> Option<(Option<Syn>, Term)> {
        let condition = node.child(Field::Condition)?;
        let whole = self.eval(condition, scope);
        self.note_deadline(whole, condition);
        // `i < end && !isDone()`, in either order.
        let mut parts = condition.children().filter(|_| matches!(condition.value(), "&&" | "and"));
        let (condition, bound) = match parts.find(|it| matches!(it.value(), "<" | "<=")) {
            Some(part) => (part, self.eval(part, scope)),
            None => (condition, whole),
        };
        let counter = condition
            .child(Field::Left)
            .filter(|it| it.is(Class::Identifier) && matches!(condition.value(), "<" | "<="))?;
        let (start, end) = (bound.part(0)?.as_number()?, bound.part(1)?);
        let end =
            Term::binary(end, "+", Term::number(f64::from(u8::from(condition.value() == "<="))));
        Some((Some(counter), Term::operator("..", &[Term::number(start), end])))
    }

    pub(super) fn attempt(&mut self, node: Syn, scope: u32) -> Term {
        for resource in node.children_in(Field::Init) {
            self.eval(resource, scope);
        }
        let first = self.now.test.checks.len();
        if node.child(Field::Catch).is_none() {
            let value = self.eval_or_null(node, Field::Body, scope);
            self.finally(node, first, scope);
            return value;
        }
        let floor = self.now.floor.replace(self.now.guards.len());
        let had_failed = mem::replace(&mut self.now.has_failed, false);
        self.now.last_call = None;
        self.eval_in(node, Field::Body, scope);
        let (tried, end) = (
            self.now.last_call.unwrap_or_else(|| Term::name("the block")),
            self.now.test.checks.len(),
        );
        let fails_within = self.now.has_failed;
        if self.now.flow == Flow::On {
            self.eval_in(node, Field::Else, scope);
        }
        let must_throw = mem::replace(&mut self.now.has_failed, had_failed);
        let mut flow = mem::replace(&mut self.now.flow, Flow::On);
        self.now.floor = floor;
        for (at, catch) in node.children_in(Field::Catch).enumerate() {
            catch
                .child(Field::Name)
                .into_iter()
                .for_each(|name| self.bind(name, tried.thrown(), scope));
            let before = self.now.test.checks.len();
            if must_throw && at == 0 {
                let classes = self.spread(&mut catch.children_in(Field::Type), scope);
                self.check(throws(tried, &classes, node.dialect()), Grip::Plain);
                self.eval_in(catch, Field::Body, scope);
                // `try { f(); fail() } catch {}` catches its own failure.
                if fails_within
                    && node.dialect() == Dialect::Script
                    && !catch.holds(Class::Throw)
                    && self.now.test.checks.len() == before + 1
                {
                    self.guard_since(before, barrier(GuardKind::Swallowed, Until::Test));
                }
                flow = mem::replace(&mut self.now.flow, Flow::On);
            } else {
                self.handle(catch, tried, first..end, scope);
            }
        }
        self.now.flow = flow;
        self.finally(node, first, scope);
        Term::null()
    }

    fn finally(&mut self, node: Syn, first: usize, scope: u32) {
        // Leaving from here drops the error that was on its way.
        if node
            .child(Field::Finally)
            .is_some_and(|block| block.items().any(|it| it.is(Class::Return) || it.is(Class::Jump)))
        {
            self.guard_since(first, barrier(GuardKind::Swallowed, Until::Test));
        }
        let flow = mem::replace(&mut self.now.flow, Flow::On);
        self.eval_in(node, Field::Finally, scope);
        self.now.flow = self.now.flow.max(flow);
    }

    /// Runs a handler, and guards the checks whose failure it may keep from the runner.
    fn handle(&mut self, catch: Syn, tried: Term, checks: std::ops::Range<usize>, scope: u32) {
        let raises = Term::operator("raises", &[tried]);
        let mut has_failed = false;
        let (guards, own) = (self.now.guards.len(), self.now.test.checks.len());
        self.fork(raises, &mut |runner, way| {
            if way {
                runner.eval_in(catch, Field::Body, scope);
                has_failed = runner.now.has_failed;
            }
            Term::null()
        });
        let in_retry = self.now.loops > 0;
        let (tried_checks, own) =
            self.now.test.checks.split_at(own.min(self.now.test.checks.len()));
        // `if os.environ.get("STRICT"): raise`
        let is_on_request = own.iter().any(|it| {
            matches!(it.claim.relation, Relation::Falsy | Relation::Differs)
                && !it.claim.subject.is_data
                && on_usual_machine(it.claim.subject) == Some(false)
        });
        let is_passed_on = passes_on(catch, in_retry) && !is_on_request;
        if let Some(first) = tried_checks.get(checks.start).filter(|_| takes_failures(catch))
            && (is_passed_on && in_retry && !has_failed
                || own.iter().any(|it| it.claim.key() == first.claim.key()))
        {
            self.note_retry(Term::number(2.0));
        }
        if has_failed || is_passed_on {
            // What a retry does before its last attempt says nothing of the checks after it.
            self.now.guards.truncate(guards);
            return;
        }
        let guard = if takes_failures(catch) {
            barrier(GuardKind::Swallowed, Until::Test)
        } else {
            guard(GuardKind::When, raises.negated(), Until::Test)
        };
        self.guard_within(checks.start..checks.end.min(self.now.test.checks.len()), guard);
        let mut names =
            catch.all().filter(|it| it.is(Class::Identifier) && it.field() == Field::Object);
        if names.any(|it| {
            self.lookup(it.value(), it.key(), scope).is_some_and(|it| it.is_operator("collected"))
        }) {
            self.now.settled.push(guard);
        } else if catch.all().any(|it| {
            it.is(Class::Assignment) || matches!(it.value(), "append" | "push" | "add" | "Add")
        }) {
            self.now.deferred.push(guard);
        }
    }

    /// Whether a context manager's `__exit__` says that it has dealt with a failure.
    fn exit_swallows(&mut self, manager: Term) -> bool {
        let Some(method) = self.own_member(manager, "__exit__").and_then(|it| self.definition(it))
        else {
            return false;
        };
        let says_so = |it: Syn| it.all().any(|it| it.value() == "true" || is_failure(it.value()));
        !method.node.holds(Class::Throw)
            && !method.node.holds(Class::Assert)
            && method.node.all().any(|it| it.is(Class::Return) && says_so(it))
    }

    pub(super) fn with(&mut self, node: Syn, scope: u32) -> Term {
        let first = self.now.test.checks.len();
        let (mut expectation, mut swallows, mut exit) = (None, false, None);
        for item in node.items() {
            let Some(expression) =
                item.child(Field::Value).filter(|_| item.kind() == Kind::WithItem)
            else {
                self.eval(item, scope);
                continue;
            };
            // A context manager of the test code's own runs the body where it yields.
            self.now.managed =
                node.child(Field::Body).map(|body| (body, item.child(Field::Name), scope));
            let value = self.eval(expression, scope);
            if self.now.managed.take().is_none() {
                return Term::null();
            }
            swallows |=
                value.text == "suppress" && value.arguments().iter().any(|it| is_failure(it.text));
            if value.op == Op::Instance {
                swallows |= self.exit_swallows(value);
                exit = self.own_member(value, "__exit__");
            }
            if value.op == Op::Operator && value.text.starts_with("expects") {
                expectation = Some((value, item, self.now.site));
            } else if let Some(name) = item.child(Field::Name) {
                self.bind(name, value, scope);
            }
        }
        self.now.last_call = None;
        self.eval_in(node, Field::Body, scope);
        if swallows || expectation.is_some_and(|(expected, ..)| expected.text == "expects") {
            self.guard_since(first, barrier(GuardKind::Swallowed, Until::Test));
        }
        // It may report the failures that it has kept.
        if let Some(exit) = exit.filter(|_| !self.now.deferred.is_empty()) {
            self.invoke(exit, &[Term::null(); 3]);
        }
        if let Some((expected, item, site)) = expectation {
            let tried = self.now.last_call.unwrap_or_else(|| Term::name("the block"));
            (self.now.site, self.now.flow, self.now.has_failed) = (site, Flow::On, false);
            self.check(throws(tried, expected.parts, node.dialect()), Grip::Plain);
            item.child(Field::Name)
                .into_iter()
                .for_each(|name| self.bind(name, tried.thrown(), scope));
        }
        Term::null()
    }
}

/// The 2 of `for (..; ..; i += 2)`.
fn stride(node: Syn) -> usize {
    let update = node.child(Field::Update).filter(|it| it.value() == "+=");
    let step = update.and_then(|it| it.child(Field::Right)?.value().parse().ok());
    step.unwrap_or(1).max(1)
}

fn has_exit(body: Syn) -> bool {
    body.all().any(|it| it.kind() == Kind::BreakStatement || it.is(Class::Return))
        && !body.holds(Class::Function)
}

/// Whether a loop's variable picks elements: `rows[i]`.
fn is_index(target: Syn, body: Syn) -> bool {
    body.all().any(|it| {
        it.field() == Field::Property && it.is(Class::Identifier) && it.key() == target.key()
    })
}

/// Whether an error of this class may be an assertion's failure.
fn is_failure(class: &str) -> bool {
    matches!(
        class,
        "Exception" | "BaseException" | "Throwable" | "XunitException" | "EqualException"
    ) || class.starts_with("Assert")
        || class == "failureException"
}

fn takes_failures(catch: Syn) -> bool {
    let mut classes = catch.children_in(Field::Type).flat_map(Syn::all).map(Syn::value);
    // In Java a failure is an `Error`, which is no `Exception`. Python's `Error` is some module's own.
    catch.dialect() == Dialect::Script
        || catch.child(Field::Type).is_none()
        || classes.any(|class| match (class, catch.dialect()) {
            ("Exception" | "Error", Dialect::Java) => class == "Error",
            _ => is_failure(class),
        })
}

/// Whether a handler hands the error on, at least after a last attempt.
fn passes_on(catch: Syn, in_retry: bool) -> bool {
    let spares_failures = catch.child(Field::Body).is_some_and(|body| {
        body.all().any(|it| {
            it.value().contains("AssertionError")
                || matches!(it.value(), "failureException" | "ERR_ASSERTION" | "matcherResult")
        })
    });
    catch.holds(Class::Throw) && (in_retry || !spares_failures)
        || catch.all().any(|it| it.is(Class::Call) && it.value() == "reject")
}

/// Whether a decorator keeps failures from the runner.
pub fn swallows_failures(function: Syn) -> bool {
    !function.holds(Class::Throw)
        && function
            .all()
            .any(|it| it.is(Class::Catch) && takes_failures(it) && !it.holds(Class::Assert))
}
