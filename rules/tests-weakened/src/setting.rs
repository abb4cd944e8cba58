//! What a test changes around checks that stay as they were: its mocks, its set-up, its patience.

use lmp_shared_index::Index;
use lmp_shared_tests::{
    Check, Double, Limit, LimitKind, Op, Relation, Site, Term, Test, fold_case,
};

use crate::loss::Kind;

/// What Jest, Vitest and Mocha allow a test at most, in milliseconds, unless it says otherwise.
const USUAL_TIMEOUT: f64 = 5_000.0;
/// Of a test's checks and steps, this many are searched.
const SEARCHED: usize = 64;

/// Whether the head's test has put something in the place of the code that a check was about.
pub fn mocked(check: &Check, is_kept: bool, old: &Test, new: &Test) -> Option<(Kind, Site)> {
    let subject = check.claim.subject;
    if subject.spine().any(|link| link.text.starts_with("call_") || link.op == Op::Double) {
        return None;
    }
    let owner = |double: &Double| double.owner.map(|it| fold_case(it.text));
    let is_new = |double: &&Double| {
        old.doubles
            .iter()
            .take(SEARCHED)
            .all(|it| it.name != double.name || owner(it) != owner(double))
    };
    let mut echo = None;
    for double in new
        .doubles
        .iter()
        .take(SEARCHED)
        .filter(|it| it.owner.is_some() || !is_kept || it.answer.is_some())
        .filter(is_new)
    {
        // The module that the file is named after is under test, however its checks reach it.
        if double.name == "*"
            && owner(double) == Some(fold_case(crate::paths::stem(new.title.path)))
        {
            return Some((Kind::Mocked(double.owner?.text), double.site));
        }
        for call in subject.spine().filter(|link| link.op == Op::Call).take(8) {
            let callee = call.parts[0];
            let is_owner = match double.owner {
                Some(owner) => {
                    call.receiver() == Some(owner)
                        || owner.text.starts_with("test_")
                        || fold_case(owner.text) == fold_case(call.owner())
                }
                // A function of the test's own takes the place of one that it used to import.
                None => {
                    let is_called = |it: &Check| {
                        it.claim
                            .subject
                            .walk()
                            .take(SEARCHED)
                            .any(|part| part.op == Op::Call && part.text == call.text)
                    };
                    !new.checks.iter().take(SEARCHED).any(is_called) || double.answer.is_some()
                }
            };
            let is_whole = double.name == "*" && callee.op == Op::Name
                || double.name.is_empty()
                    && double.answer.is_some_and(|factory| factory.get(call.text).is_some());
            let is_clock = matches!(
                call.owner(),
                "Date" | "time" | "datetime" | "performance" | "Math" | "random"
            );
            if is_owner && !is_clock && (double.name == call.text || is_whole) {
                return Some((Kind::Mocked(call.text), double.site));
            }
        }
        let expected = check.claim.expected;
        let is_telling = check.claim.relation == Relation::Equals
            && expected.is_data
            && expected.truth() == Some(true);
        let is_of_unit = subject
            .spine()
            .any(|link| owner(double).is_some_and(|it| it == fold_case(link.owner())));
        if is_kept && is_of_unit && is_telling && double.answer == Some(expected) {
            echo = Some((Kind::Echoed(double.name), double.site));
        }
    }
    echo
}

/// Whether a check was about imported code, and the one with its literals is about nothing but the
/// language's own functions. That is no renaming of the code under test.
pub fn has_left_project(old: &Check, new: &Check) -> bool {
    const BUILT_IN: [&str; 26] = [
        "Array",
        "JSON",
        "Map",
        "Math",
        "Number",
        "Object",
        "RegExp",
        "Set",
        "String",
        "parseFloat",
        "parseInt",
        "dict",
        "float",
        "int",
        "list",
        "max",
        "min",
        "reversed",
        "round",
        "set",
        "sorted",
        "str",
        "sum",
        "tuple",
        "zip",
        "it",
    ];
    let is_imported = |part: Term| part.op == Op::Name && !part.owner().is_empty();
    let is_foreign = |part: Term| match part.op {
        Op::Name => is_imported(part) || !BUILT_IN.contains(&part.text),
        op => op == Op::Module,
    };
    old.claim.subject.spine().any(is_imported) && !new.claim.subject.walk().any(is_foreign)
}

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
            let is_source_of = |value: Term| {
                let read = value
                    .spine()
                    .find(|link| link.op == Op::Call && fold_case(link.text).starts_with("read"));
                read.and_then(|read| {
                    read.part(1)
                        .filter(|it| it.op != Op::Keyword && read.receiver().is_none())
                        .or(read.receiver())
                })
                .is_some_and(|file| effect.holds(file))
            };
            let is_recorded = fold_case(effect.text).starts_with("write")
                && (effect.holds(subject) && is_source_of(expected)
                    || effect.holds(expected) && is_source_of(subject) && !expected.is_data);
            if is_forced || is_recorded {
                return Some((if is_forced { Kind::Forced } else { Kind::Circular }, Some(*check)));
            }
        }
    }
    let mut pairs = only_in(old, new).into_iter().filter_map(|was| {
        Some((was, *added.iter().find(|is| is.form == was.form && is.literals != was.literals)?))
    });
    pairs.next().map(|(was, is)| (Kind::OtherSetUp(was, is), None))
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
