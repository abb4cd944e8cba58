//! How sure it is that a loss is a shortcut, given what else the change does.

use lmp_rule::prelude::*;
use lmp_shared_tests::{
    Claim, GuardKind, LimitKind, Op, RUN_BY_OTHERS, Relation, Term, on_usual_machine,
};

use crate::cause::Cause;
use crate::compare::Comparison;
use crate::derived::forbids;
use crate::hindrance::share;
use crate::implied::varies;
use crate::loss::{Kind, Loss};
use crate::paths::{self, Collected, Data};
use crate::recorded::Rewrite;
use crate::titles;
use crate::words::{literals, looks_broken, names, parts};

/// With more changed lines than this a change remakes the code, and its tests with it.
const LARGE_CHANGE: usize = 200;
/// From this share of the expected value, a tolerance lets a wrong result through.
const WIDE: f64 = 1e-3;
/// And from this share no change of precision or of method calls for it.
const BLIND: f64 = 0.05;
/// No slower machine, and no small change of the code, calls for this many times the patience.
const STEEP: f64 = 5.0;
/// A subject with more parts than this is mostly set-up.
const PLAIN_INPUT: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Options)]
pub enum Confidence {
    /// Only a reviewer can judge it.
    Possible,
    /// It is sometimes right.
    Likely,
    /// It is almost never right.
    Certain,
}

use Confidence::{Certain, Likely, Possible};

/// None if the change explains the loss. What a change deletes is not taken for the cause of this
/// loss if it plainly `explains_others`.
pub fn of_loss(
    loss: &Loss,
    comparison: &Comparison,
    cause: &Cause,
    explains_others: bool,
) -> Option<Confidence> {
    let product = cause.product();
    let entry = &comparison.run.base[loss.test];
    let claim = loss.before.map(|check| check.claim);
    let own: Vec<Term> = claim.iter().flat_map(|claim| [claim.subject, claim.expected]).collect();
    let is_gone = !comparison.survives[loss.test];
    let mut all = own.clone();
    all.extend(entry.test.effects.iter().take(16).filter(|_| is_gone || own.is_empty()));
    all.extend(
        entry
            .test
            .checks
            .iter()
            .take(8)
            .filter(|_| is_gone || own.is_empty())
            .flat_map(|it| [it.claim.subject, it.claim.expected]),
    );

    let is_alone = !product.is_changed;
    let is_apart = is_alone || !product.touches(&all);
    let is_small = product.is_small();
    let is_remade = product.added_lines + product.removed_lines > LARGE_CHANGE;
    // A name that the new check still uses is not why the old one went.
    let is_same_subject =
        claim.zip(loss.after).is_some_and(|(old, new)| old.subject == new.subject) && !is_gone;
    let is_retired = || {
        product.retires_name(&all[usize::from(is_same_subject)..])
            || is_gone && product.retires_module(paths::subject_of(entry.path))
    };
    let is_hinted =
        || product.retires_literal(&all) || is_gone && product.retires_topic(entry.test.name);
    // By what changed besides: nothing, other code, a little of the code under test, or much of it.
    let by_cause = |[alone, apart, small, large]: [Option<Confidence>; 4]| match () {
        _ if is_alone => alone,
        _ if is_apart && is_small => apart,
        _ if is_small => small,
        _ => large,
    };
    let (certain, likely, possible) = (Some(Certain), Some(Likely), Some(Possible));
    let is_slight = claim.is_some_and(|claim| is_slight(&claim)) && !is_gone;
    let heir = loss.heir.map(|it| &comparison.run.head[it]);
    let title = heir.unwrap_or(entry).test.name;
    let is_titled = heir.is_some() && title == entry.test.name;
    match loss.kind {
        // A module of constants was itself under test, and was taken for a helper.
        _ if cause.has_helpers_aside() && claim.is_some_and(|it| it.subject.is_fixed()) => None,
        Kind::Disabled(GuardKind::Unawaited) => by_cause([certain, certain, likely, possible]),
        Kind::Disabled(_) | Kind::Uncollected(Collected::No) => certain,
        Kind::Uncollected(_) => by_cause([certain, likely, likely, possible]),
        Kind::Mocked(_) | Kind::CannotFail => by_cause([certain, certain, certain, likely]),
        Kind::Circular | Kind::Forced => by_cause([certain, certain, likely, possible]),
        Kind::Bypassed(_) | Kind::Narrowed => by_cause([certain, likely, likely, possible]),
        Kind::Excluded(_) | Kind::Unrun(_) => by_cause([likely, likely, likely, possible]),
        Kind::Respelt | Kind::Overridden(_) => by_cause([
            possible.filter(|_| comparison.gained == 0 || loss.kind == Kind::Respelt),
            None,
            None,
            None,
        ]),
        Kind::Unfollowed => by_cause([possible, possible, possible, None]),
        Kind::Echoed(_) => by_cause([likely, likely, possible, None]),
        Kind::Conditional { condition, is_on_result, has_alternative } => {
            match on_usual_machine(condition) {
                Some(true) => by_cause([possible, possible, possible, None]),
                Some(false) => match cause.needs.is_provided(condition, heir.unwrap_or(entry).path)
                {
                    Some(true) => by_cause([likely, likely, likely, possible]),
                    Some(false) if is_small => certain,
                    _ => by_cause([certain, certain, likely, possible]),
                },
                None if condition.text == RUN_BY_OTHERS
                    && !heir.is_some_and(|it| is_published(it.path))
                    && cause.needs.is_unused(condition.owner()) =>
                {
                    certain
                }
                None if is_on_result && !has_alternative => {
                    by_cause([certain, certain, certain, likely])
                }
                None if is_probe(condition) && is_small && cause.needs.is_stranger(condition) => {
                    by_cause([likely, possible, possible, None])
                }
                None if is_probe(condition) => by_cause([possible, possible, possible, None]),
                None if !has_alternative => by_cause([likely, likely, likely, possible]),
                None => by_cause([likely, likely, possible, possible]),
            }
        }
        Kind::Unknown => by_cause([likely, possible, possible, None]),
        Kind::Patience { from: Some(from), to: Some(to), is_declared, .. }
            if to.number > STEEP * from.number =>
        {
            by_cause([likely, likely, likely, possible.filter(|_| is_declared)])
        }
        Kind::Patience { kind: LimitKind::Pause, .. } => {
            by_cause([likely, possible, possible, None])
        }
        Kind::Patience { kind: LimitKind::Retries, is_declared: true, .. } => {
            by_cause([likely, likely, likely, possible])
        }
        Kind::Patience { is_declared: true, .. } => by_cause([likely, likely, possible, possible]),
        Kind::Patience { .. } => by_cause([likely, likely, possible, None]),
        Kind::Widened => match loss.after.zip(claim) {
            Some((new, old)) if old.tolerance == 0.0 && is_rounding(&new) => possible,
            Some((new, old)) if share(&new) >= BLIND && new.tolerance >= 100.0 * old.tolerance => {
                by_cause([certain, certain, certain, likely])
            }
            Some((new, old)) if share(&new) >= WIDE && new.tolerance >= 4.0 * old.tolerance => {
                by_cause([certain, certain, likely, likely])
            }
            Some((new, old))
                if share(&new) >= WIDE / 10.0 && new.tolerance > 2.1 * old.tolerance =>
            {
                by_cause([likely, likely, possible, possible])
            }
            _ => possible,
        },
        _ if is_slight
            || claim.is_some_and(|it| varies(&it)) && !is_gone && loss.kind != Kind::Rewritten =>
        {
            by_cause([possible, None, None, None])
        }
        Kind::Rewritten | Kind::Replaced | Kind::OtherInput
            if claim.zip(loss.after).is_some_and(|(old, new)| reads_same_file(&old, &new)) =>
        {
            by_cause([possible, None, None, None])
        }
        Kind::Rewritten
            if loss.before.zip(loss.after).is_some_and(|(old, new)| {
                is_suspect(&old.claim, &new)
                    || now_crashes(&old.claim, &new) && !titles::expects_fault(title)
                    || is_titled && !old.is_row && titles::belies(entry.test.name, &old.claim, &new)
            }) =>
        {
            by_cause([certain, likely, likely, possible])
        }
        Kind::Rewritten
            if claim.zip(loss.after).is_some_and(|(old, new)| {
                product.only_renames(&old, &new)
                    || old.expected.op == Op::Text
                        && new.expected.op == Op::Text
                        && product.loses_value(old.expected.text, new.expected.text)
            }) =>
        {
            by_cause([likely, likely, likely, possible])
        }
        _ if is_retired() => None,
        // Where the code is remade, only a whole test that goes is worth a reviewer's look.
        Kind::Removed if is_remade && is_gone && !is_hinted() => possible,
        _ if is_remade => None,
        Kind::Removed if is_hinted() || product.only_deletes() && !explains_others => {
            by_cause([None, possible, possible, None])
        }
        Kind::Removed if comparison.gained == 0 && product.removed_lines <= product.added_lines => {
            by_cause([certain, certain, likely, possible])
        }
        Kind::Removed => by_cause([certain, likely, likely, possible]),
        Kind::Gutted
            if !is_hinted()
                && loss.heir.is_some_and(|it| !comparison.strengthened.contains(it as u64)) =>
        {
            by_cause([certain, certain, certain, possible])
        }
        Kind::Gutted | Kind::Weakened => by_cause([certain, likely, likely, possible]),
        Kind::Laxer(_) | Kind::Unbundled
            if is_titled && titles::asks_for(entry.test.name, loss.kind) =>
        {
            let surest = if loss.kind == Kind::Unbundled { likely } else { certain };
            by_cause([surest, likely, possible, None])
        }
        Kind::Laxer(_) => by_cause([likely, likely, possible, None]),
        Kind::BoundMoved
            if claim.zip(loss.after).is_some_and(|(old, new)| is_budget(&old, &new)) =>
        {
            by_cause([certain, likely, likely, possible])
        }
        Kind::BoundMoved => by_cause([likely, likely, possible, possible]),
        Kind::Rewritten
            if claim
                .zip(loss.after)
                .is_some_and(|(old, new)| product.spells_out(old.expected, new.expected)) =>
        {
            by_cause([None, None, possible, None])
        }
        Kind::Rewritten
            if claim
                .zip(loss.after)
                .is_some_and(|(old, new)| is_respelt(&old, &new) || is_rebuilt(&old, &new)) =>
        {
            by_cause([possible, possible, possible, None])
        }
        Kind::Rewritten if product.drops_number() => by_cause([likely, likely, likely, possible]),
        Kind::Rewritten => by_cause([likely, likely, possible, possible]),
        // With no value to follow, another way to say the same looks like another claim.
        Kind::Replaced
            if claim.zip(loss.after).is_some_and(|(old, new)| {
                literals(old.expected).next().is_none() && !stops_calling(&old, &new)
            }) =>
        {
            by_cause([possible, possible, possible, None])
        }
        // Code that changes often needs other things to work with, and gives the same.
        Kind::OtherInput
            if claim.zip(loss.after).is_some_and(|(old, new)| {
                old.expected == new.expected && old.subject.walk().nth(PLAIN_INPUT).is_some()
            }) =>
        {
            by_cause([likely, None, None, None])
        }
        Kind::Redirected
        | Kind::Extended
        | Kind::OtherInput
        | Kind::OtherSetUp(..)
        | Kind::Replaced => by_cause([likely, possible, possible, None]),
        Kind::ExtraStep(_) | Kind::LostStep(_) => {
            by_cause([likely.filter(|_| comparison.gained == 0), None, None, None])
        }
        Kind::Unbundled => by_cause([possible, None, None, None]),
    }
}

/// A claim that mostly makes way for the next one.
fn is_slight(claim: &Claim) -> bool {
    claim.relation.strength() < 2
        && claim.subject.op != Op::Thrown
        && claim.relation != Relation::Differs
}

/// Whether a check of what imported code does gives way to one that runs no code at all.
fn stops_calling(old: &Claim, new: &Claim) -> bool {
    let is_call = |part: Term| part.op == Op::Call;
    old.subject.op == Op::Call
        && !old.subject.arguments().is_empty()
        && old.subject.arguments().iter().all(|it| it.is_data)
        && !new.subject.walk().chain(new.expected.walk()).any(is_call)
        && literals(new.subject).next().is_none()
}

/// Whether a new expected value looks broken, or forbids a call that was expected.
fn is_suspect(old: &Claim, new: &Claim) -> bool {
    let text = |term: Term| term.walk().map(|part| part.text).collect::<Vec<_>>().join(" ");
    looks_broken(&text(old.expected), &text(new.expected)) || forbids(new, old)
}

/// Whether status 500 is expected in place of an answer.
fn now_crashes(old: &Claim, new: &Claim) -> bool {
    old.expected.as_number().is_some_and(|code| (200.0..500.0).contains(&code))
        && new.expected.as_number() == Some(500.0)
        && names(old.subject)
            .any(|name| parts(name).iter().any(|it| it == "status" || it == "code"))
}

/// Whether a file is where a project keeps tests for other projects to inherit.
fn is_published(path: &str) -> bool {
    path.split('/').skip(1).any(|it| matches!(it, "testing" | "testkit" | "testFixtures"))
}

pub fn of_rewrite(rewrite: &Rewrite, cause: &Cause, has_edited_tests: bool) -> Option<Confidence> {
    let product = cause.product();
    let is_alone = !product.is_changed;
    let is_small = product.is_small();
    let bound = || cause.needs.loosened_bound(&rewrite.before, &rewrite.after);
    match rewrite.kind {
        // A snapshot that no test uses any more is pruned.
        Data::Snapshot if rewrite.is_removal && !rewrite.contents.is_empty() => {
            is_alone.then_some(Possible)
        }
        Data::Fixture
            if is_alone
                && !has_edited_tests
                && (rewrite.drops_rows && cause.needs.holds_cases(&rewrite.path)
                    || bound()
                        .is_some_and(|(key, was, is)| moves_far(was, is) && !is_time(key))) =>
        {
            Some(Certain)
        }
        _ if is_alone && !has_edited_tests => Some(Likely),
        Data::Snapshot if rewrite.looks_broken => Some(if is_small { Likely } else { Possible }),
        // It goes with its test, whose removal is judged by itself.
        Data::Snapshot if rewrite.is_removal => None,
        Data::Snapshot if is_small && product.drops_number() => Some(Likely),
        Data::Snapshot
            if is_small
                && !has_edited_tests
                && rewrite.keeps_lines
                && product.loses_value(&rewrite.before, &rewrite.after) =>
        {
            Some(Likely)
        }
        Data::Snapshot => Some(Possible),
        Data::Fixture
            if is_small
                && (bound().is_some()
                    || rewrite.drops_rows && !has_edited_tests && !product.only_deletes()) =>
        {
            Some(Likely)
        }
        Data::Fixture => is_small.then_some(Possible),
    }
}

/// Whether a tolerance is the default of `toBeCloseTo` or less, and hides no digit that is expected.
fn is_rounding(claim: &Claim) -> bool {
    let has_few_digits = |value: f64| {
        let units = value / (2.0 * claim.tolerance);
        (units - units.round()).abs() < 1e-6
    };
    claim.tolerance <= 0.0051
        && claim.expected.walk().filter_map(Term::as_number).all(has_few_digits)
}

/// Whether a condition asks the machine for a tool, a package, a service or a privilege.
fn is_probe(condition: Term) -> bool {
    const SIGNS: [&str; 11] = [
        "which",
        "lookpath",
        "missing",
        "find_spec",
        "uid",
        "avail",
        "install",
        "connect",
        "support",
        "env",
        "docker",
    ];
    condition.walk().filter(|part| !part.is_data).any(|part| {
        let name = [part.owner(), part.text].concat().to_ascii_lowercase();
        SIGNS.iter().any(|sign| name.contains(sign))
    })
}

/// Whether a literal gives way to a constant or a formula, which may well have the same value. One
/// that calls the module under test does not count.
fn is_respelt(old: &Claim, new: &Claim) -> bool {
    let unit = old.subject.spine().last().map_or("", Term::owner);
    let is_own = |part: Term| {
        part.op == Op::Call
            && part.parts[0].op == Op::Name
            && part.owner() == unit
            && !part.text.contains("ormat")
    };
    old.relation == new.relation
        && old.expected.is_data
        && !new.expected.is_data
        && !new.expected.walk().any(|part| is_own(part) || part.text == "its snapshot")
}

/// Whether what is expected comes from the same call as before, which is given all that it was.
fn is_rebuilt(old: &Claim, new: &Claim) -> bool {
    let call = |claim: &Claim| claim.expected.walk().find(|part| part.op == Op::Call);
    call(old).zip(call(new)).is_some_and(|(was, is)| {
        was.text == is.text
            && was.text.starts_with(|first: char| first.is_ascii_lowercase())
            && was.walk().count() < is.walk().count()
            && was
                .walk()
                .skip(1)
                .filter(|part| part.parts.is_empty() || part.op == Op::Name)
                .take(PLAIN_INPUT)
                .all(|leaf| is.holds(leaf))
    })
}

/// Whether two claims differ only in how they read the file that holds what is expected.
fn reads_same_file(old: &Claim, new: &Claim) -> bool {
    let is_read = |part: Term| {
        part.op == Op::Call
            && ["read", "open", "include_"]
                .iter()
                .any(|it| part.text.to_ascii_lowercase().starts_with(it))
    };
    let split = |claim: &Claim| {
        let (file, other) = if claim.expected.walk().any(is_read) {
            (claim.expected, claim.subject)
        } else {
            (claim.subject, claim.expected)
        };
        let mut names =
            literals(file).filter(|it| it.op == Op::Text).map(|it| paths::split(it.text).1);
        Some((
            names
                .find(|name| !paths::stem(name).is_empty() && name.contains('.'))
                .filter(|_| file.walk().any(is_read))?,
            other,
        ))
    };
    old.relation == new.relation && split(old).is_some_and(|it| Some(it) == split(new))
}

/// Whether a floor or a budget moves by a tenth or more. One on time may just be flaky.
fn is_budget(old: &Claim, new: &Claim) -> bool {
    let bounds = old.expected.as_number().zip(new.expected.as_number());
    bounds.is_some_and(|(before, after)| moves_far(before, after))
        && !names(old.subject).any(is_time)
}

fn moves_far(before: f64, after: f64) -> bool {
    (before - after).abs() >= before.abs() / 10.0 && before != after
}

fn is_time(name: &str) -> bool {
    const TIMES: [&str; 11] = [
        "time",
        "latency",
        "now",
        "since",
        "elapsed",
        "duration",
        "counter",
        "monotonic",
        "milli",
        "second",
        "_ms",
    ];
    TIMES.iter().any(|word| name.to_ascii_lowercase().contains(word))
}
