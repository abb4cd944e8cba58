//! Checks over a table that a run cannot see into, such as a file of data, and other values that it
//! cannot follow.

use lmp_shared_tests::{Check, Claim, Grip, Op, Relation, Term, parse_number};

use crate::hindrance::origins;
use crate::words::{literal_words, unsigned};

/// The tables that a claim is made of each row of.
fn tables(claim: &Claim) -> impl Iterator<Item = Term> + use<> {
    let parts = claim.subject.walk().chain(claim.expected.walk());
    parts.filter(|part| part.op == Op::Each).map(|each| each.parts[0])
}

/// Whether a table is a choice among the rows of another.
fn is_choice(table: Term) -> bool {
    let chooses = |link: Term| match link.text {
        "map" if link.op == Op::Operator => link.part(1).is_some_and(|kept| kept.truth().is_none()),
        name => matches!(
            name,
            "collected"
                | "slice"
                | "filter"
                | "take"
                | "Take"
                | "skip"
                | "Skip"
                | "limit"
                | "islice"
                | "sample"
                | "step_by"
        ),
    };
    table.spine().any(chooses)
}

/// Whether the new claim is made of only some of the rows that the old one was made of.
pub fn has_fewer_rows(old: &Claim, new: &Claim) -> bool {
    let Some(all) = tables(old).next() else { return false };
    old.relation == new.relation
        && !is_choice(all)
        && tables(new).next().is_some_and(|some| is_choice(some) && some.holds(all))
}

/// Whether a row that was written out is now among those of which a library picks some.
pub fn is_left_to_chance(old: &Check, new: &Claim) -> bool {
    let picks = |link: Term| match (link.op, link.text, link.arguments()) {
        (Op::Call, "takewhile" | "dropwhile" | "choices", _) => true,
        (Op::Call, "islice" | "sample" | "sampleSize", &[rows, count, ..]) => {
            count.op == Op::Number && (count.number as usize) < rows.parts.len()
        }
        _ => false,
    };
    old.is_row
        && tables(&old.claim).next().is_none()
        && tables(new).any(|table| table.spine().any(picks) && table.holds(old.claim.expected))
}

/// Whether the result itself now says which of its parts are checked, and nothing says how many it has.
pub fn follows_result(old: &Claim, new: &Claim, known: &[Check]) -> bool {
    let Some(call) = origins(old.subject).next().filter(|it| it.op == Op::Call) else {
        return false;
    };
    let counts = |it: &Check| {
        tables(&it.claim).next().is_none()
            && it.claim.relation == Relation::Equals
            && it.claim.subject.holds(call)
    };
    old.relation == Relation::Equals
        && tables(old).next().is_none()
        && tables(new).any(|table| table.holds(call))
        && !known.iter().any(counts)
}

/// Whether a new check of the same function may be the old one, with values that cannot be followed.
pub fn may_hide(old: &Check, new: &Check) -> bool {
    let is_opaque = tables(&new.claim).next().is_some_and(|table| !is_choice(table))
        || (old.grip == Grip::Example) != (new.grip == Grip::Example);
    let is_called = |name| {
        new.claim
            .subject
            .walk()
            .chain(new.claim.expected.walk())
            .any(|it| it.op == Op::Call && it.text == name)
    };
    is_opaque
        && new.can_fail()
        && new.claim.relation.strength() >= old.claim.relation.strength()
        && origins(old.claim.subject).any(|origin| is_called(origin.text))
}

pub fn is_opaque(check: &Check) -> bool {
    check.grip == Grip::Example || tables(&check.claim).next().is_some()
}

/// Whether a part of a result is now expected within the text of the whole: a snapshot, or a join.
pub fn is_printed(old: &Claim, new: &Claim) -> bool {
    let whole = old.subject.spine().skip(1).find(|&it| it.op != Op::Name && new.subject.holds(it));
    let text = unsigned(new.expected.text);
    let is_whole = |whole: Term| {
        new.subject == whole
            || new.subject.op == Op::Call
                && new.subject.parts.iter().any(|it| *it == whole || it.receiver() == Some(whole))
    };
    new.relation == Relation::Equals
        && new.expected.op == Op::Text
        && text.len() > 1
        && whole.is_some_and(is_whole)
        && (old.subject.is_operator("len")
            || literal_words(old.expected, unsigned).iter().all(|word| text.contains(word)))
}

/// Whether a list made from each element of a result gives way to checks of single elements, and
/// nothing says how many there are.
pub fn loses_count(old: &Claim, new: &Claim, known: &[Check]) -> bool {
    let Some(source) = old.subject.part(2).filter(|_| old.subject.is_operator("map")) else {
        return false;
    };
    let is_of_element = |claim: &Claim| {
        let mut links = claim.subject.spine();
        links.any(|it| {
            it.op == Op::Member && it.parts[0] == source && parse_number(it.text).is_some()
        })
    };
    old.relation == Relation::Equals
        && old.expected.op == Op::List
        && is_of_element(new)
        && known.iter().all(|it| {
            is_of_element(&it.claim)
                || it.claim.relation.strength() < 3
                || !it.claim.subject.holds(source)
        })
}
