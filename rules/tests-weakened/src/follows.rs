//! What follows for one value from claims about another: `note == "Paid"` gives
//! `note.lower() == "paid"`, and `order["total"] == 450` gives `"total" in order`.

use lmp_shared_tests::{CALL_ARGS, CALL_COUNT, Check, Claim, Op, Relation, Term};

use crate::derived::{called, needs_call, rules_out};
use crate::implied::{DEPTH, PARTS, gives, values_of};
use crate::restated::{lookup, within};

/// `holds` tells whether a simpler claim follows from the same checks.
pub fn follows(old: &Claim, known: &[Check], holds: &dyn Fn(&Claim) -> bool) -> bool {
    let mut claims = known.iter().map(|check| &check.claim);
    let subject = old.subject;
    if let Some(path) = subject.spine().find(|it| it.op == Op::Call && it.text == "jsonPath")
        && claims.clone().any(|new| has_document(new, path, old))
    {
        return true;
    }
    match (subject.text, old.relation) {
        ("||", Relation::AnyOf) => {
            subject.parts.iter().any(|&either| Claim::of(either).iter().all(holds))
        }
        (CALL_COUNT, Relation::Truthy | Relation::AtLeast | Relation::Above)
            if is_any_count(old) =>
        {
            called(old)
                .is_some_and(|mock| claims.any(|new| called(new) == Some(mock) && needs_call(new)))
        }
        (CALL_COUNT, Relation::Falsy) | (CALL_ARGS, Relation::Differs) => {
            claims.any(|new| rules_out(new, old))
        }
        // Python keeps the named arguments of a call apart from the others.
        (CALL_ARGS, Relation::Equals)
            if old.expected.parts.iter().any(|it| it.op == Op::Keyword) =>
        {
            let (named, placed): (Vec<Term>, Vec<Term>) =
                old.expected.parts.iter().partition(|it| it.op == Op::Keyword);
            let is = |subject: Term, op, parts: &[Term]| {
                Claim::of(subject.equals(Term::new(op, "", parts))).iter().all(holds)
            };
            is(subject.member("kwargs"), Op::Record, &named)
                && (placed.is_empty() || is(subject, Op::List, &placed))
        }
        ("get", Relation::Equals) if old.expected.op == Op::Null => lookup(subject)
            .is_some_and(|(map, key)| Claim::of(within(key, map).negated()).iter().all(holds)),
        _ if old.tolerance > 0.0 && is_bounded(old, holds) => true,
        ("sorted", Relation::Equals) if subject.op == Op::Operator => {
            let mut values = values_of(subject.parts[0], known, 0).into_iter();
            values.any(|new| new.tolerance == 0.0 && has_same_elements(new.expected, old.expected))
        }
        (_, Relation::Contains) if claims.any(|new| has_part(new, subject, old.expected)) => true,
        _ => {
            let values = worked_out(subject, known, DEPTH).into_iter();
            let mut claims = values.flat_map(|value| Claim::of(subject.equals(value)));
            claims.any(|new| new.key() == old.key() || new.subject == subject && gives(&new, old))
        }
    }
}

/// Whether a value, or its difference from the expected one, is kept within a tolerance by two bounds.
fn is_bounded(old: &Claim, holds: &dyn Fn(&Claim) -> bool) -> bool {
    let Some(expected) = old.expected.as_number() else { return false };
    let difference = Term::operator("-", &[old.subject, old.expected]);
    [(old.subject, expected), (difference, 0.0)].into_iter().any(|(subject, middle)| {
        [(Relation::AtLeast, -1.05), (Relation::AtMost, 1.05)].into_iter().all(
            |(relation, side)| {
                let expected = Term::number(middle + side * old.tolerance);
                holds(&Claim { subject, relation, expected, tolerance: 0.0 })
            },
        )
    })
}

/// Whether a claim about a count asks only that it is not 0.
fn is_any_count(claim: &Claim) -> bool {
    match claim.relation {
        Relation::AtLeast => claim.expected.as_number() == Some(1.0),
        Relation::Above => claim.expected.as_number() == Some(0.0),
        _ => true,
    }
}

/// Whether a claim gives a list this element, in whichever place, or gives a map this key.
fn has_part(new: &Claim, whole: Term, part: Term) -> bool {
    let is_listed = new.relation == Relation::Equals
        && new.subject == Term::operator("sorted", &[whole])
        && new.expected.op == Op::List
        && new.expected.parts.contains(&part);
    is_listed || has_entry(new, whole, part)
}

/// Whether a claim gives a map some value under a key.
fn has_entry(new: &Claim, map: Term, key: Term) -> bool {
    let has_value = match new.relation {
        Relation::Equals => new.expected.op != Op::Null,
        relation => matches!(relation, Relation::Present | Relation::Truthy),
    };
    has_value && key.op == Op::Text && new.subject == map.member(key.text)
}

/// Whether a claim gives the whole JSON of a response, with the value that was at one of its paths.
fn has_document(new: &Claim, path: Term, old: &Claim) -> bool {
    let (document, value) = (new.expected, old.expected);
    let is_spelt =
        old.relation == Relation::Equals && old.subject == path && document.op == Op::Text;
    new.relation == Relation::Equals
        && new.subject.text == "json"
        && new.subject.receiver().and_then(Term::receiver) == path.receiver()
        && (!is_spelt || !value.is_data || document.text.contains(value.text))
}

fn has_same_elements(one: Term, other: Term) -> bool {
    let count = |list: Term, item: &Term| list.parts.iter().filter(|it| *it == item).count();
    one.op == Op::List
        && other.op == Op::List
        && one.parts.len() == other.parts.len()
        && one.parts.len() <= PARTS
        && one.parts.iter().all(|item| count(one, item) == count(other, item))
}

/// What a function of a text comes to, where the text itself is known.
fn worked_out(subject: Term, known: &[Check], depth: usize) -> Vec<Term> {
    let inner = subject.part(0).filter(|_| subject.op == Op::Operator && depth > 0);
    let Some(inner) = inner.filter(|_| matches!(subject.text, "len" | "trim" | "lower")) else {
        return Vec::new();
    };
    let given = values_of(inner, known, 0).into_iter().filter(|it| it.relation == Relation::Equals);
    let values = given.map(|it| it.expected).chain(worked_out(inner, known, depth - 1));
    let text = |text: &'static str| Term::new(Op::Text, text, &[]);
    let apply = |value: Term| match subject.text {
        // Languages count other letters in different ways.
        "len" => {
            Vec::from_iter(value.text.is_ascii().then(|| Term::number(value.text.len() as f64)))
        }
        "trim" => vec![text(value.text.trim_ascii())],
        // One operator stands for both cases.
        _ => [value.text.to_ascii_lowercase(), value.text.to_ascii_uppercase()]
            .map(|it| text(it.leak()))
            .into(),
    };
    values.filter(|it| it.op == Op::Text).flat_map(apply).collect()
}

/// Whether a value differs from a model only where that has a wildcard or a matcher.
pub fn is_filled_in(model: Term, value: Term) -> bool {
    fits(model, value, DEPTH)
}

fn fits(model: Term, value: Term, depth: usize) -> bool {
    let is_matcher = model.op == Op::Operator && model.part(0).is_some_and(|it| it.op == Op::Any);
    let has_part = |(at, &part): (usize, &Term)| match part.op {
        Op::Keyword => value.get(part.text).is_some_and(|it| fits(part.parts[0], it, depth - 1)),
        _ => fits(part, value.parts[at], depth - 1),
    };
    model == value
        || model.op == Op::Any
        || is_matcher
        || model.is_container()
            && model.op == value.op
            && depth > 0
            && model.parts.len() == value.parts.len()
            && model.parts.len() <= PARTS
            && model.parts.iter().enumerate().all(has_part)
}
