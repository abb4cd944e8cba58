//! Records checks, and the conditions under which they count.

use std::mem;
use std::ops::Range;

use lmp_rule::prelude::*;

use super::{Flow, Runner};
use crate::claim::{Claim, Relation};
use crate::model::{Check, Fork, Grip, Guard, GuardKind, Until};
use crate::term::{Op, Term, blend};

/// How far back a branch looks for the check that decides it.
const RECENT_CHECKS: usize = 16;
/// More guards say nothing more, and each check keeps a copy of them.
const GUARDS: usize = 24;

pub fn guard(kind: GuardKind, condition: Term, until: Until) -> Guard {
    Guard { kind, condition, fork: Box::leak(Box::<Fork>::default()), until }
}

/// A guard that no condition lifts.
pub fn barrier(kind: GuardKind, until: Until) -> Guard {
    guard(kind, Term::boolean(false), until)
}

impl Runner<'_> {
    pub(super) fn check(&mut self, condition: Term, grip: Grip) {
        self.now.deferred.drain(..).for_each(|guard| guard.fork.is_closed.set(true));
        let is_outcome =
            |it: Term| matches!(it.text, "status" | "reason" | "is a" | "gather" | "collected");
        if !self.now.settled.is_empty() && condition.walk().any(is_outcome) {
            self.now.settled.drain(..).for_each(|guard| guard.fork.is_closed.set(true));
        }
        if self.now.detached.iter().take(4).any(|(task, _)| condition.holds(*task)) {
            self.join();
        }
        let open = self.now.guards.iter().filter(|guard| !guard.fork.is_closed.get());
        let guards = &*open.take(GUARDS).copied().collect::<Vec<_>>().leak();
        let is_partial = condition.walk().take(8).any(|part| part.is_operator("like"));
        let grip = if is_partial { Grip::Partial } else { grip };
        for claim in Claim::of(condition) {
            self.spend(2);
            let super::Context { history, site, rows, .. } = self.now;
            self.now.test.checks.push(Check {
                claim,
                guards,
                history,
                steps: self.now.test.effects.len() as u32,
                site,
                is_row: rows > 0,
                grip,
            });
        }
    }

    /// Puts the checks made since `first` behind one more guard.
    pub(super) fn guard_since(&mut self, first: usize, guard: Guard) {
        self.guard_within(first..self.now.test.checks.len(), guard);
    }

    pub(super) fn guard_within(&mut self, checks: Range<usize>, guard: Guard) {
        let checks = self.now.test.checks.get_mut(checks).unwrap_or_default();
        for check in checks.iter_mut().filter(|check| check.guards.len() < 2 * GUARDS) {
            check.guards = [check.guards, &[guard]].concat().leak();
        }
    }

    /// An error is expected of the code since `first`, and a failed check would do for one. The
    /// checks of that error itself are not affected.
    pub(super) fn absorb_failures(&mut self, first: usize) {
        let checks = &mut self.now.test.checks;
        let is_of_error = |it: &&Check| {
            it.claim.subject.spine().any(|link| link.op == Op::Thrown)
                || it.claim.relation == Relation::Raises
        };
        let kept = checks.iter().skip(first).rev().take_while(is_of_error).count();
        let later = checks.split_off(checks.len() - kept);
        self.guard_since(first, barrier(GuardKind::Swallowed, Until::Test));
        self.now.test.checks.extend(later);
    }

    /// Failing on one way of a branch asserts that the other is taken.
    pub(super) fn fail(&mut self) {
        if mem::replace(&mut self.now.has_failed, true) {
            return;
        }
        self.now.test.can_fail = true;
        let mut open = self.now.guards.iter().skip(self.now.floor.unwrap_or_default()).rev();
        let is_open = |guard: &&Guard| guard.kind == GuardKind::When && !guard.fork.is_closed.get();
        if let Some(&guard) = open.find(is_open) {
            guard.fork.is_closed.set(true);
            self.check(guard.condition.negated(), Grip::Plain);
        }
        self.now.deferred.drain(..).for_each(|guard| guard.fork.is_closed.set(true));
    }

    /// Skips the rest of the test, if the run got here and the condition holds.
    pub(super) fn skip(&mut self, kind: GuardKind, condition: Term) {
        let condition = Term::binary(self.path_since(0), "&&", condition);
        self.now.guards.extend(match condition.truth() {
            Some(false) => None,
            Some(true) => Some(barrier(kind, Until::Test)),
            None => Some(guard(GuardKind::Unless, condition.negated(), Until::Test)),
        });
    }

    /// What must hold for the run to get here from where there were only `first` guards.
    pub(super) fn path_since(&self, first: usize) -> Term {
        let branches = self.branches(first);
        branches.fold(Term::boolean(true), |path, guard| Term::binary(path, "&&", guard.condition))
    }

    fn branches(&self, first: usize) -> impl Iterator<Item = &Guard> {
        let is_branch =
            |guard: &&Guard| guard.until == Until::Branch && guard.kind == GuardKind::When;
        self.now.guards.iter().skip(first).filter(is_branch).filter(|it| !it.fork.is_closed.get())
    }

    pub(super) fn open_forks(&self) -> usize {
        self.branches(0).count()
    }

    /// Leaves a loop or a function. What follows then runs only where the run did not get here.
    pub(super) fn leave(&mut self, flow: Flow) {
        self.now.flow = flow;
        let first = self.now.frame.first_guard;
        if let Some(&last) = self.branches(first).last().filter(|_| !self.now.has_failed) {
            let until = if flow == Flow::Return { Until::Function } else { Until::Loop };
            let condition = self.path_since(first).negated();
            self.now.guards.push(Guard { condition, until, ..last });
        }
    }

    /// Lifts the guards from `first` on that last no longer than the construct that ends.
    pub(super) fn lift(&mut self, first: usize, ended: Until) {
        let mut at = 0;
        self.now.guards.retain(|guard| {
            at += 1;
            at <= first || guard.until > ended
        });
    }

    /// Takes the way that a condition picks, or both.
    pub(super) fn fork(
        &mut self,
        condition: Term,
        take: &mut dyn FnMut(&mut Self, bool) -> Term,
    ) -> Term {
        if let Some(way) = self.decide(condition) {
            return take(self, way);
        }
        let shared = guard(GuardKind::When, condition, Until::Branch);
        let (had_failed, first) = (self.now.has_failed, self.now.test.checks.len());
        let [then, other] = [true, false].map(|way| {
            let (guards, checks) = (self.now.guards.len(), self.now.test.checks.len());
            let condition = if way { condition } else { condition.negated() };
            self.now.guards.push(Guard { condition, ..shared });
            self.now.has_failed = false;
            let value = take(self, way);
            self.lift(guards, Until::Branch);
            let mut made = self.now.test.checks.iter().skip(checks);
            let has_checked = made.any(|check| check.claim.relation.strength() > 1);
            let flow = mem::replace(&mut self.now.flow, Flow::On);
            let keys = self
                .now
                .test
                .checks
                .iter()
                .skip(checks)
                .take(RECENT_CHECKS)
                .fold(0, |all, it| blend(all, it.claim.key()));
            Way { value, flow, has_failed: self.now.has_failed, has_checked, keys }
        });
        self.now.has_failed = had_failed;
        self.now.flow = then.flow.min(other.flow);
        shared
            .fork
            .is_two_sided
            .set(then.has_checked && (other.has_checked || then.flow != Flow::On));
        if then.has_checked && then.keys == other.keys {
            shared.fork.is_closed.set(true);
        }
        if then.has_failed && other.has_failed {
            self.now.test.checks.truncate(first);
            self.fail();
        }
        match [then, other]
            .map(|way| (way.flow == Flow::On && !way.has_failed).then_some(way.value))
        {
            // `(condition ? it.skip : it)`
            [Some(skip), Some(test)] if self.is_skip_of(skip, test) => {
                Term::call(test.member("skipIf"), &[condition])
            }
            [Some(test), Some(skip)] if self.is_skip_of(skip, test) => {
                Term::call(test.member("runIf"), &[condition])
            }
            [Some(then), Some(other)] => condition.chooses(then, other),
            [then, other] => then.or(other).unwrap_or_else(Term::null),
        }
    }

    /// Whether one function stands in for another that declares tests, and runs none.
    fn is_skip_of(&self, skip: Term, test: Term) -> bool {
        let declares = |it: Term| matches!(it.text, "test" | "it" | "describe" | "suite");
        let is_idle = match self.definition(skip) {
            Some(function) => !function.node.holds(Class::Call),
            None => {
                matches!(skip.text, "skip" | "todo" | "xit" | "xtest" | "xdescribe")
                    && !skip.is_data
            }
        };
        is_idle && (skip.receiver() == Some(test) || !test.is_data && test.spine().any(declares))
    }

    /// A condition that the test has just asserted is no doubt: `assert x; if x: ..`.
    fn decide(&self, condition: Term) -> Option<bool> {
        if let Some(truth) = names_something(condition, 0) {
            return Some(truth);
        }
        let checks = self.now.test.checks.get(self.now.first_check..).unwrap_or_default();
        if condition.truth().is_some() || checks.is_empty() {
            return condition.truth();
        }
        let is_known = |claim: &Claim| {
            let mut recent =
                checks.iter().rev().take(RECENT_CHECKS).filter(|it| it.history == self.now.history);
            recent.any(|check| {
                let known = check.claim;
                let is_there = |relation| {
                    matches!(relation, Relation::Present | Relation::Truthy | Relation::IsA)
                };
                check.open_guards().all(|guard| {
                    self.now.guards.iter().any(|it| {
                        std::ptr::eq(it.fork, guard.fork) && it.condition == guard.condition
                    })
                }) && (known.key() == claim.key()
                    || known.subject == claim.subject
                        && is_there(known.relation)
                        && is_there(claim.relation)
                        && claim.relation != Relation::IsA)
            })
        };
        [true, false].into_iter().find(|&way| {
            Claim::of(if way { condition } else { condition.negated() }).iter().all(is_known)
        })
    }
}

#[derive(Clone, Copy)]
struct Way {
    value: Term,
    flow: Flow,
    has_failed: bool,
    has_checked: bool,
    /// A hash of the claims that it makes.
    keys: u64,
}

/// Decides whether a row's cell is set, where it holds a class or an error: `if wanted_error: ..`.
fn names_something(condition: Term, depth: usize) -> Option<bool> {
    let is_class = |term: Term| match term.op {
        Op::Name => {
            term.text.starts_with(|it: char| it.is_ascii_uppercase())
                && (term.text.contains("Err")
                    || term.text.contains("Exception")
                    || term.owner() != "self"
                        && !term.parts.is_empty()
                        && term.text.contains(|it: char| it.is_ascii_lowercase()))
        }
        Op::Call => matches!(term.owner(), "errors" | "fmt"),
        _ => false,
    };
    match (condition.text, condition.parts) {
        ("!", &[inner]) if depth < 2 => names_something(inner, depth + 1).map(|truth| !truth),
        ("==", &[cell, nothing]) => (nothing.op == Op::Null && is_class(cell)).then_some(false),
        _ => is_class(condition).then_some(true),
    }
}
