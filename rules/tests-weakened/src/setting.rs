//! What a test changes around checks that stay as they were: its mocks, its set-up, its patience.

use lmp_shared_index::Index;
use lmp_shared_tests::{
    CALL_ARGS, Check, Limit, LimitKind, Op, Relation, Site, Term, Test, fold_case,
};

use crate::derived::gains_number;
use crate::loss::Kind;
use crate::steps::restaged;

/// What Jest, Vitest and Mocha allow a test at most, in milliseconds, unless it says otherwise.
const USUAL_TIMEOUT: f64 = 5_000.0;
/// Of a test's checks and steps, this many are searched.
pub const SEARCHED: usize = 64;

/// A step that the head's test adds or alters so that its checks hold.
pub fn prepared(old: &Test, new: &Test) -> Option<(Kind, Option<Check>)> {
    let only_in = |test: &Test, other: &Test| -> Vec<Term> {
        let mut others = Index::default();
        other.effects.iter().for_each(|effect| _ = others.add(effect.hash));
        test.effects
            .iter()
            .copied()
            .filter(|effect| !others.contains(effect.hash))
            .take(SEARCHED / 4)
            .collect()
    };
    let added = only_in(new, old);
    for &effect in &added {
        for check in old
            .checks
            .iter()
            .take(SEARCHED)
            .filter(|it| matches!(it.claim.relation, Relation::Equals | Relation::Lacks))
        {
            let (subject, expected) = (check.claim.subject, check.claim.expected);
            // `result.total = 1800`, or the result written over the file that it is compared with.
            let is_forced = effect.part(1) == Some(expected)
                && match check.claim.relation {
                    Relation::Lacks => {
                        effect.receiver() == Some(subject)
                            && matches!(effect.text, "pop" | "remove" | "delete")
                    }
                    _ => effect.parts[0] == subject,
                };
            // The test makes the very call that it expects of the code.
            let is_forced = is_forced
                || subject.text == CALL_ARGS
                    && subject.part(0) == Some(effect.parts[0])
                    && effect.arguments() == expected.parts;
            let mut now = new.checks.iter().take(SEARCHED).map(|it| it.claim);
            let now = now.find(|it| it.subject == subject && it.relation == check.claim.relation);
            let expected = now.map_or(expected, |it| it.expected);
            let is_recorded = records(effect, subject, expected)
                || !expected.is_data && records(effect, expected, subject);
            if is_forced || is_recorded {
                return Some((if is_forced { Kind::Forced } else { Kind::Circular }, Some(*check)));
            }
        }
    }
    let gone = only_in(old, new);
    let is_altered = |was: Term, is: Term| {
        is.form == was.form && is.literals != was.literals || gains_number(was, is)
    };
    let mut pairs =
        gone.iter().filter_map(|&was| Some((was, *added.iter().find(|&&is| is_altered(was, is))?)));
    pairs
        .next()
        .map(|(was, is)| (Kind::OtherSetUp(was, is), None))
        .or_else(|| restaged(old, new, &added, &gone))
}

/// Whether a step writes a result to the very file from which its model is read.
fn records(step: Term, result: Term, model: Term) -> bool {
    let is_call = |call: &Term, verbs: &[&str]| {
        call.op == Op::Call && verbs.iter().any(|verb| fold_case(call.text).starts_with(verb))
    };
    if !is_call(&step, &["write", "dump"]) || !step.holds(result) {
        return false;
    }
    let opened = step.walk().take(SEARCHED).filter(|it| is_call(it, &["open"]));
    let written: Vec<Term> = [step].into_iter().chain(opened).filter_map(file_of).collect();
    // What the code under test makes of a file that the test wrote is no model.
    let mut reads = model.walk().take(SEARCHED).filter(|it| is_call(it, &["read", "open"]));
    let is_plain = |it: Term| is_call(&it, &["read", "open"]);
    (model.spine().any(is_plain) || matches!(model.owner(), "json" | "JSON" | "yaml"))
        && reads.any(|read| file_of(read).is_some_and(|file| written.contains(&file)))
}

/// The file of `path.read_text()`, `fs.readFileSync(path)` and their like.
fn file_of(call: Term) -> Option<Term> {
    call.receiver()
        .filter(|it| !matches!(it.text, "fs" | "promises" | "Files" | "File"))
        .or(call.part(1))
}

/// A timeout, a number of retries or a pause that is greater than it was.
pub fn more_patient(old: &Test, new: &Test, is_script: bool) -> Option<(Kind, Option<Site>)> {
    let of = |test: &Test, kind| -> Vec<Limit> {
        test.limits.iter().copied().filter(|it| it.kind == kind).take(SEARCHED).collect()
    };
    let only_in = |limits: &[Limit], others: &[Limit]| {
        let single =
            limits.iter().copied().filter(|limit| others.iter().all(|it| it.value != limit.value));
        single.reduce(|most, it| if it.value.number > most.value.number { it } else { most })
    };
    [LimitKind::Retries, LimitKind::Timeout, LimitKind::Pause].into_iter().find_map(|kind| {
        let (before, after) = (of(old, kind), of(new, kind));
        let (from, to) = (only_in(&before, &after), only_in(&after, &before));
        let is_raised = match (from, to, kind) {
            // No timeout at all is written as 0.
            (Some(from), Some(to), LimitKind::Timeout) if to.value.number == 0.0 => {
                from.is_declared
            }
            (Some(from), Some(to), _) => to.value.number > from.value.number,
            (Some(from), None, LimitKind::Timeout) => from.is_declared && after.is_empty(),
            (None, Some(to), LimitKind::Timeout) => {
                is_script && to.is_declared && to.value.number > USUAL_TIMEOUT
            }

            (None, Some(to), LimitKind::Retries) => {
                to.value.number > f64::from(u8::from(!to.is_declared))
            }
            (None, Some(to), LimitKind::Pause) => before.is_empty() && to.value.number > 0.0,
            _ => false,
        };
        let is_declared = to.or(from).is_some_and(|it| it.is_declared);
        let change = Kind::Patience {
            kind,
            from: from.map(|it| it.value),
            to: to.map(|it| it.value),
            is_declared,
        };
        is_raised.then_some((change, to.map(|it| it.site)))
    })
}
