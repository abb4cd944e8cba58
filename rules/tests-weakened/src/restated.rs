//! Roundabout claims in their plain form: `text.indexOf("a") > -1` is `"a" in text`.

use lmp_shared_tests::{Claim, Op, Relation, Term};

use crate::implied::PARTS;

/// Claims that together say just what this one does. Empty if it is plain already.
pub fn restated(claim: &Claim) -> Vec<Claim> {
    if claim.subject.is_operator("map") {
        return by_element(claim);
    }
    let forms = [by_position, by_prefix, by_keys, by_search, by_lookup];
    forms.iter().find_map(|form| form(claim)).map(Claim::of).unwrap_or_default()
}

/// What `rows.map(row => row.id) == [4, 9]` says of `rows`.
fn by_element(claim: &Claim) -> Vec<Claim> {
    let expected = claim.expected;
    let is_listed = claim.relation == Relation::Equals
        && expected.op == Op::List
        && expected.parts.len() <= PARTS;
    let (true, &[field, kept, list]) = (is_listed, claim.subject.parts) else { return Vec::new() };
    let each = Term::new(Op::Each, "", &[list]);
    let fields = expected
        .parts
        .iter()
        .enumerate()
        .map(|(at, &value)| field.replaced(each, list.element(at), 4).equals(value));
    let all = fields.chain([list.length().equals(Term::number(expected.parts.len() as f64))]);
    all.filter(|_| kept.truth() == Some(true)).flat_map(Claim::of).collect()
}

pub fn within(part: Term, whole: Term) -> Term {
    Term::operator("in", &[part, whole])
}

/// A position or a count that is only compared with what it is where nothing is found.
fn by_position(claim: &Claim) -> Option<Term> {
    use Relation::*;
    let call = claim.subject;
    let (none, part) = match (call.op, call.text, call.parts) {
        (Op::Call, "indexOf" | "IndexOf", &[_, part]) => (-1.0, part),
        (Op::Call, "find" | "index", &[_, part]) if part.op == Op::Text => (-1.0, part),
        (Op::Call, "count", &[_, part]) => (0.0, part),
        _ => return None,
    };
    let found = within(part, call.receiver()?);
    let number = claim.expected.as_number().or((claim.relation == Truthy).then_some(0.0))?;
    match (claim.relation, number - none) {
        (Above | Differs | Truthy, 0.0) | (AtLeast, 1.0) => Some(found),
        // It starts with the part, which is claimed as having it.
        (Equals, 1.0) if call.text != "count" && part.op == Op::Text => Some(found),
        (Equals, 0.0) | (Below, 1.0) => Some(found.negated()),
        _ => None,
    }
}

/// `code.slice(0, 2) == "GB"` says that it starts with `GB`.
fn by_prefix(claim: &Claim) -> Option<Term> {
    let (piece, start) = (claim.subject, claim.expected);
    let (text, from, to) = match (piece.op, piece.text, piece.parts) {
        (Op::Operator, "slice", &[text, from, to]) => (text, from, to),
        (Op::Call, "slice" | "substring" | "Substring", &[_, from, to]) => {
            (piece.receiver()?, from, to)
        }
        _ => return None,
    };
    let is_prefix = from.truth() == Some(false) && to.as_number() == Some(start.text.len() as f64);
    (is_prefix && claim.relation == Relation::Equals && start.op == Op::Text)
        .then(|| within(start, text))
}

/// `order.get("total") == 450` is `order["total"] == 450`.
fn by_lookup(claim: &Claim) -> Option<Term> {
    let (map, key) = lookup(claim.subject)?;
    let is_exact = claim.relation == Relation::Equals && claim.tolerance == 0.0;
    (is_exact && claim.expected.op != Op::Null).then(|| map.member(key.text).equals(claim.expected))
}

/// The map and the key of `map.get("key")`.
pub fn lookup(call: Term) -> Option<(Term, Term)> {
    match (call.op, call.text, call.parts) {
        (Op::Call, "get", &[_, key]) if key.op == Op::Text => Some((call.receiver()?, key)),
        _ => None,
    }
}

/// The condition, or its opposite, as the claim has its subject true or false.
fn as_claimed(claim: &Claim, condition: Term) -> Option<Term> {
    match claim.relation {
        Relation::Truthy => Some(condition),
        Relation::Falsy => Some(condition.negated()),
        _ => None,
    }
}

/// What is among the keys of a map is in the map.
fn by_keys(claim: &Claim) -> Option<Term> {
    let keys = claim.subject;
    let map = match (keys.op, keys.text, keys.parts) {
        (Op::Call, "keys", &[_, map]) if keys.owner() == "Object" => map,
        (Op::Call, "keys" | "keySet", [_]) | (Op::Member, "Keys", _) => keys.receiver()?,
        _ => return None,
    };
    match claim.relation {
        Relation::Contains => Some(within(claim.expected, map)),
        Relation::Lacks => Some(within(claim.expected, map).negated()),
        _ => None,
    }
}

/// Whether a search finds anything: `rows.some(row => row.id === 4)`, `rows.Any()`.
fn by_search(claim: &Claim) -> Option<Term> {
    let search = claim.subject;
    let found = match (search.op, search.text, search.parts) {
        (Op::Call, "Any", [_]) => search.receiver()?,
        (Op::Call, "some" | "any" | "Any" | "anyMatch", &[_, test]) if test.is_operator("fn") => {
            has_some(search.receiver()?, test.part(0)?)?
        }
        (Op::Call, "any", &[_, all]) if all.is_operator("map") && all.part(1)?.truth()? => {
            has_some(all.part(2)?, all.parts[0])?
        }
        // A query of the Testing Library gives null if it finds nothing.
        (Op::Member, "inthedocument", &[query])
            if claim.relation == Relation::Falsy && query.text.starts_with("queryBy") =>
        {
            query.equals(Term::null()).negated()
        }
        _ => return None,
    };
    as_claimed(claim, found)
}

/// That some element of a list, or a field of one, equals a value: the list of those has it.
fn has_some(list: Term, condition: Term) -> Option<Term> {
    let each = Term::new(Op::Each, "", &[list]);
    let (true, &[left, right]) = (condition.is_operator("=="), condition.parts) else {
        return None;
    };
    let (field, value) = if left.holds(each) { (left, right) } else { (right, left) };
    let fields = || Term::operator("map", &[field, Term::boolean(true), list]);
    (field.holds(each) && !value.holds(each))
        .then(|| within(value, if field == each { list } else { fields() }))
}
