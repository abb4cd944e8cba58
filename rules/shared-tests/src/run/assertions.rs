//! Calls of assertion libraries and of runners.

use super::Runner;
use crate::model::{Grip, GuardKind};
use crate::styles::{self, Called, Meaning};
use crate::term::{Op, Term};

impl Runner<'_> {
    /// None if the call is no part of an assertion. `last_call` is the one before its arguments.
    #[inline(never)]
    pub(super) fn call_assertion(
        &mut self,
        call: &Called,
        first: usize,
        last_call: Option<Term>,
    ) -> Option<Term> {
        if call.name == "assertall"
            && let Some(soft) = self.now.soft.take()
        {
            soft.fork.is_closed.set(true);
        }
        if call.name == "extend" && call.owner == "expect" {
            let matchers = call
                .argument(0)
                .map_or(&[][..], |it| it.parts)
                .iter()
                .filter(|it| it.op == Op::Keyword);
            matchers.for_each(|it| {
                self.variables.set(self.now.module, matcher_key(it.text), it.parts[0])
            });
        }
        let own = call
            .receiver
            .filter(|it| it.op == Op::Subject)
            .zip(self.variables.get(self.now.module, matcher_key(call.term.text)));
        if let Some((subject, matcher)) = own {
            let passes =
                self.invoke(matcher, &[subject.parts, &call.positional].concat()).member("pass");
            self.require(
                if subject.text == "not" { passes.negated() } else { passes },
                Grip::Plain,
            );
            return Some(Term::null());
        }
        let meaning = styles::meaning(call)?;
        if let Some(status) = styles::implied_status(call) {
            self.check(status, Grip::Incidental);
        }
        if matches!(meaning, Meaning::Fails) {
            self.now.last_call = last_call;
        }
        Some(self.obey(meaning, call.term, first))
    }

    /// Does what an assertion library's call means. The checks since `first` were made within it.
    pub(super) fn obey(&mut self, meaning: Meaning, call: Term, first: usize) -> Term {
        match meaning {
            Meaning::Asserts { condition, value, grip, is_promise } => {
                let expects_error = condition.spine().any(|it| it.is_operator("raises"))
                    && !condition.is_operator("!");
                if expects_error
                    && call
                        .receiver()
                        .is_none_or(|it| it.part(0).is_none_or(|it| it.op != Op::Thrown))
                {
                    self.absorb_failures(first);
                }
                self.require(condition, grip);
                self.now.is_promise = is_promise;
                return value;
            }
            Meaning::Gives(value) => return value,
            Meaning::Fails => self.fail(),
            // Outside a test, `test.todo("title")` is a test without a body.
            Meaning::Skips(_)
                if !self.now.is_running
                    && call.part(1).is_some_and(|it| it.op == Op::Text)
                    && matches!(call.owner(), "test" | "it") => {}
            Meaning::Skips(condition) => self.skip(GuardKind::Skipped, condition),
            Meaning::ExpectsFailure => self.skip(GuardKind::ExpectedToFail, Term::boolean(true)),
            Meaning::Counts => (self.now.counts_assertions, self.now.test.can_fail) = (true, true),
            Meaning::Finds => {
                (self.now.test.can_fail, self.now.last_call) = (true, Some(call));
                return call;
            }
        }
        Term::null()
    }
}

/// Where a file keeps a matcher that it gives to `expect.extend`.
fn matcher_key(name: &str) -> u64 {
    super::names::method_key("expect", name)
}
