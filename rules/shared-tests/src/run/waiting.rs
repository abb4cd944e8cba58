//! How long a loop keeps trying: by a count of rounds, or by the clock.

use lmp_rule::prelude::*;

use super::Runner;
use crate::model::{Limit, LimitKind};
use crate::syntax::Syn;
use crate::term::{Op, Term, fold_case};

const PAUSES: [&str; 9] = [
    "sleep",
    "Sleep",
    "setTimeout",
    "setImmediate",
    "nextTick",
    "delay",
    "Delay",
    "yield_now",
    "Gosched",
];
const CLOCKS: [&str; 8] =
    ["now", "utcnow", "time", "monotonic", "perfcounter", "currenttimemillis", "since", "elapsed"];

impl Runner<'_> {
    /// A loop that pauses waits for all its pauses together: the limits from `first` on.
    pub(super) fn note_rounds(&mut self, rounds: Term, body: Syn, first: usize) {
        let site = body.all().find(|it| it.is(Class::Call)).map_or(self.now.site, Syn::site);
        let limits = &mut self.now.test.limits;
        // The count of rounds says more than a handler within the loop could.
        let inner = limits.split_off(first.min(limits.len()));
        limits.extend(
            inner.iter().filter(|it| it.kind != LimitKind::Retries || it.value.number > 2.0),
        );
        let (kind, value) = match limits.get(first..) {
            _ if !body.all().any(|it| PAUSES.contains(&it.value())) => (LimitKind::Retries, rounds),
            Some(&[pause]) if pause.value.number > 0.0 => {
                limits.pop();
                (LimitKind::Timeout, Term::binary(rounds, "*", pause.value))
            }
            _ => (LimitKind::Timeout, rounds),
        };
        limits.push(Limit { kind, value, is_declared: false, site });
    }

    /// The latest check is made up to this many times, and need hold only once.
    pub(super) fn note_retry(&mut self, value: Term) {
        let (kind, site) = (LimitKind::Retries, self.now.site);
        self.now.test.limits.push(Limit { kind, value, is_declared: false, site });
    }

    /// The span of time in a loop's condition: `now() < start + 500`, `since(start) < 500`.
    pub(super) fn note_deadline(&mut self, condition: Term, node: Syn) {
        let is_clock =
            |it: Term| it.op == Op::Call && CLOCKS.contains(&fold_case(it.text).as_str());
        let span = |sum: Term| match (sum.text, sum.parts) {
            ("+" | "<" | "<=" | "Add" | "plusMillis" | "plusSeconds", &[start, span]) => {
                (span.op == Op::Number && start.spine().any(is_clock)).then_some(span)
            }
            _ => None,
        };
        if let Some(value) = condition.walk().take(24).find_map(span) {
            let site = node.all().find(|it| it.is(Class::Call)).map_or(self.now.site, Syn::site);
            let kind = LimitKind::Timeout;
            self.now.test.limits.push(Limit { kind, value, is_declared: false, site });
        }
    }
}
