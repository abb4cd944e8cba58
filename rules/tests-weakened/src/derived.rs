//! Claims about something made from an earlier claim's subject, or about what that was made from.

use lmp_shared_tests::{CALL_ARGS, CALL_COUNT, Claim, Op, Relation, Term};

use crate::hindrance::origins;
use crate::loss::{Kind, ORDER};

/// What makes different values alike.
const LENIENT: [&str; 23] = [
    "lower",
    "trim",
    "abs",
    "slice",
    "either",
    "||",
    "??",
    "unwrap_or",
    "unwrap_or_default",
    "unwrap_or_else",
    "orElse",
    "sum",
    "replace",
    "replaceAll",
    "sub",
    "int",
    "floor",
    "min",
    "max",
    "//",
    "%",
    "intValue",
    "longValue",
];

/// What leaves only a piece of a text or of a number.
const CUTS: [&str; 12] = [
    "Cut",
    "partition",
    "rpartition",
    "split_once",
    "substring",
    "Substring",
    "substr",
    "trunc",
    "Trunc",
    "ceil",
    "Ceil",
    "Floor",
];

/// How a claim about something made from the old subject, or about what it was made from, compares.
pub fn derived(old: &Claim, new: &Claim) -> Option<Kind> {
    let (before, after) = (old.relation.strength(), new.relation.strength());
    let unit = old.subject.spine().find(|link| link.op == Op::Call);
    let is_stand_in = |link: Term| link.op == Op::Double;
    if let Some(unit) = unit.filter(|_| !old.subject.spine().any(is_stand_in))
        && new.subject.spine().any(is_stand_in)
        && new.expected == old.expected
        && (new.subject.spine().any(|link| link.text == unit.text)
            || new.subject.literals == old.subject.literals)
    {
        return Some(Kind::Mocked(unit.text));
    }
    if forbids(new, old) || forbids(old, new) {
        return Some(Kind::Rewritten);
    }
    // What a mock was called with gives way to whether, or how often, it was called.
    if old.subject.text == CALL_ARGS
        && new.subject.text == CALL_COUNT
        && old.subject.parts == new.subject.parts
    {
        return Some(if after < before { Kind::Gutted } else { Kind::Weakened });
    }
    // The value of one field gives way to a flag beside it: `status == 200` to `ok`.
    let is_sibling = old.subject.op == Op::Member
        && new.subject.op == Op::Member
        && old.subject.parts == new.subject.parts;
    if is_sibling
        && new.relation == Relation::Truthy
        && old.relation == Relation::Equals
        && old.expected.truth() == Some(true)
    {
        return Some(Kind::Weakened);
    }
    // The result is now only a part of what was expected.
    if new.relation == Relation::Contains
        && new.subject == old.expected
        && new.expected == old.subject
    {
        return Some(Kind::Weakened);
    }
    if new.relation == Relation::Trivial
        || !new.subject.holds(old.subject)
            && !old.subject.holds(new.subject)
            && new.relation != Relation::AnyOf
    {
        return None;
    }
    if new.relation == Relation::AnyOf
        && !origins(old.subject).any(|origin| new.subject.holds(origin))
    {
        return None;
    }
    let wrappers = || new.subject.spine().take_while(|&link| link != old.subject);
    let has = |names: &[&str]| wrappers().any(|link| names.contains(&link.text));
    Some(match new.relation {
        _ if before < 2 => return None,
        Relation::Succeeds => return None,
        // An empty list is a count of 0.
        Relation::Equals
            if has(&["len"]) && old.expected.is_container() && old.expected.parts.is_empty() =>
        {
            Kind::Rewritten
        }
        _ if after < before && old.subject.holds(new.subject) => Kind::Weakened,
        _ if has(&["len"]) && old.relation != Relation::Equals && after >= before => Kind::Weakened,
        // Some element had to pass a test, and now any element will do.
        Relation::Truthy
            if matches!(old.subject.text, "some" | "any" | "Any" | "anyMatch")
                && old.subject.part(1).is_some_and(|it| it.is_operator("fn"))
                && old.subject.receiver() == Some(new.subject) =>
        {
            Kind::Weakened
        }
        Relation::Truthy if old.relation == Relation::Truthy => return None,
        _ if after < before && after <= 2 => Kind::Gutted,
        _ if after < before => Kind::Weakened,
        _ if old.subject.holds(new.subject) => return None,
        _ if has(&["len", "type", "keys"]) => Kind::Gutted,
        _ if old.expected.is_container()
            && new.expected.op == Op::Number
            && !has(&["sorted"])
            && new.subject.op == Op::Call =>
        {
            Kind::Weakened
        }
        _ if has(&["without"]) => Kind::Laxer("a check of some parts"),
        _ if has(&["sorted"]) => Kind::Laxer(ORDER),
        _ if has(&LENIENT) => Kind::Weakened,
        _ if has(&CUTS) && new.expected != old.expected && new.expected.holds(old.expected) => {
            Kind::Weakened
        }
        // Both sides pass through one function, which is there to hide some difference.
        _ if new.subject.op == Op::Call
            && new.expected.op == Op::Call
            && new.subject.text == new.expected.text
            && new.expected != old.expected
            && new.expected.holds(old.expected)
            && !has(&[
                "stringify",
                "dumps",
                "asdict",
                "astuple",
                "repr",
                "vars",
                "format",
                "Sprint",
                "Sprintf",
                "toJSON",
                "compareTo",
            ]) =>
        {
            Kind::Laxer("a check of the exact value")
        }
        _ => return None,
    })
}

/// The mock, or the method of one, whose calls a claim is about.
pub fn called(claim: &Claim) -> Option<Term> {
    let is_record = |it: &Term| it.op == Op::Member && matches!(it.text, CALL_ARGS | CALL_COUNT);
    claim.subject.spine().find(is_record)?.part(0)
}

/// Whether a claim holds only if its mock was called.
pub fn needs_call(claim: &Claim) -> bool {
    let least = claim.expected.as_number().unwrap_or(-1.0);
    match (claim.subject.text, claim.relation) {
        (CALL_COUNT, Relation::Truthy) => true,
        (CALL_COUNT, Relation::Equals | Relation::AtLeast) => least > 0.0,
        (CALL_COUNT, Relation::Above) => least >= 0.0,
        (CALL_COUNT, _) => false,
        (_, relation) => relation == Relation::Equals && claim.expected.op != Op::Null,
    }
}

/// Whether one claim says that a mock is never called, and the other is about its calls.
pub fn rules_out(never: &Claim, other: &Claim) -> bool {
    never.relation == Relation::Falsy
        && never.subject.text == CALL_COUNT
        && called(never).zip(called(other)).is_some_and(|(mock, method)| {
            method == mock || method.op == Op::Member && method.parts[0] == mock
        })
}

/// Whether a call that was expected is now forbidden, with these arguments or with any.
pub fn forbids(new: &Claim, old: &Claim) -> bool {
    let forbids_arguments = new.relation == Relation::Differs
        && new.subject.text == CALL_ARGS
        && called(new) == called(old);
    called(old).is_some() && needs_call(old) && (rules_out(new, old) || forbids_arguments)
}

/// Whether the same call's result, or its input, is now worked over before it is compared with the same value.
pub fn massaged(old: &Claim, new: &Claim) -> Option<Kind> {
    if old.relation == new.relation && gains_number(old.subject, new.subject) {
        return Some(Kind::OtherInput);
    }
    let call = origins(old.subject).filter(|it| it.op == Op::Call).last()?;
    if old.relation != new.relation
        || old.relation.strength() < 2
        || !new.expected.holds(old.expected)
    {
        return None;
    }
    let is_new = |link: &Term| old.subject.spine().all(|it| it.text != link.text);
    let mut added = new.subject.spine().take_while(|&link| link != call).filter(is_new);
    if new.subject.spine().any(|link| link == call) {
        return added.find_map(|link| match link.text {
            "sorted" => Some(Kind::Laxer(ORDER)),
            name => (link.op != Op::Member && LENIENT.contains(&name)).then_some(Kind::Weakened),
        });
    }
    let now =
        new.subject.spine().find(|link| link.op == Op::Call && link.parts[0] == call.parts[0])?;
    let is_altered = |(was, is): (&Term, &Term)| {
        was.is_data
            && was != is
            && is.spine().any(|link| link == *was)
            && !matches!(is.op, Op::Member | Op::Each)
    };
    call.arguments().iter().zip(now.arguments()).any(is_altered).then_some(Kind::OtherInput)
}

/// Whether a function that is handed a result now takes a further number, as a tolerance is passed.
pub fn gains_number(old: Term, new: Term) -> bool {
    let is_number =
        |it: &Term| it.part(0).filter(|_| it.op == Op::Keyword).unwrap_or(*it).op == Op::Number;
    old.op == Op::Call
        && old.arguments().iter().any(|it| it.op == Op::Call)
        && new
            .parts
            .split_last()
            .is_some_and(|(last, others)| is_number(last) && others == old.parts)
}
