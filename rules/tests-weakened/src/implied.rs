//! Whether claims of other forms say what a claim said: `a == [1, 2]` gives `len(a) == 2`, and
//! `a.x == 1` with `a.y == 2` gives `a == {x: 1, y: 2}`.

use lmp_shared_tests::{CALL_ARGS, Check, Claim, Grip, Op, Relation, Term};

use crate::follows::{follows, is_filled_in};
use crate::hindrance::{is_wider, origins};
use crate::loss::{FIELDS, Kind};
use crate::restated::restated;

/// Values are taken apart this deep, and only if they have no more parts than this.
pub const DEPTH: usize = 5;
pub const PARTS: usize = 64;

#[derive(Clone, Copy)]
pub enum Answer {
    Yes,
    /// They speak of the same thing, and say otherwise or less.
    Differently(Kind, Claim),
    No,
}

pub fn implied(old: &Claim, known: &[Check]) -> Answer {
    let found = answer(old, known, 0);
    let (own, mut all) = (restated(old), Vec::new());
    all.extend(known.iter().flat_map(|it| restated(&it.claim)).take(PARTS).map(Check::plain));
    if matches!(found, Answer::Yes) || own.is_empty() && all.is_empty() {
        return found;
    }
    all.extend(known);
    let holds = |claim: &Claim| matches!(answer(claim, &all, 0), Answer::Yes);
    if holds(old) || !own.is_empty() && own.iter().all(holds) { Answer::Yes } else { found }
}

fn answer(old: &Claim, known: &[Check], depth: usize) -> Answer {
    use Relation::*;
    let claims = || known.iter().map(|check| &check.claim);
    let names_class = |new: &Claim| {
        new.subject == old.subject
            && (new.relation == IsA || new.relation == Equals && new.expected.op != Op::Text)
    };
    if old.relation == IsA && old.subject.op == Op::Thrown && !claims().any(names_class) {
        return Answer::No;
    }
    let values = values_of(old.subject, known, 0);
    let same_subject = || claims().filter(|new| new.subject == old.subject);
    if claims().chain(&values).any(|new| new.key() == old.key() && !is_wider(old, new))
        || same_subject().chain(&values).any(|new| gives(new, old))
        || depth < DEPTH
            && follows(old, known, &|claim| matches!(answer(claim, known, depth + 1), Answer::Yes))
    {
        return Answer::Yes;
    }
    let is_within = |whole: Term| {
        claims().any(|new| {
            new.subject != whole && new.relation.strength() > 0 && new.subject.holds(whole)
        })
    };
    match old.relation {
        // Whatever has a part is there.
        Present | Truthy | IsA if old.subject.op != Op::Thrown && is_within(old.subject) => {
            return Answer::Yes;
        }
        Raises
            if claims().any(|new| {
                new.subject
                    .spine()
                    .any(|link| link.op == Op::Thrown && link.parts[0] == old.subject)
            }) =>
        {
            return Answer::Yes;
        }
        _ => {}
    }
    if let Some(&new) = values.first() {
        return match difference(old, &new, depth) {
            // One claim gives the elements, and this one their order.
            Kind::Circular
                if new.expected.is_operator("sorted")
                    && claims().any(|it| it.subject == new.expected && it.expected.is_data) =>
            {
                Answer::Differently(Kind::Respelt, new)
            }
            Kind::Extended if is_filled_in(old.expected, new.expected) => Answer::Yes,
            kind => Answer::Differently(kind, new),
        };
    }
    if old.relation == Equals && old.expected.op == Op::Call && !old.expected.arguments().is_empty()
    {
        // Each argument of an expected object's constructor is now expected of some field.
        let is_field = |value: Term| {
            claims().any(|new| {
                new.expected == value
                    && new.subject != old.subject
                    && new.subject.holds(old.subject)
            })
        };
        if old
            .expected
            .arguments()
            .iter()
            .all(|it| is_field(if it.op == Op::Keyword { it.parts[0] } else { *it }))
        {
            return Answer::Yes;
        }
    }
    if old.relation == Equals
        && old.expected.is_container()
        && depth < DEPTH
        && old.expected.parts.len() <= PARTS
    {
        let found = by_parts(old, known, depth);
        if !matches!(found, Answer::No) {
            return found;
        }
    }
    // What holds of each element holds of no elements too.
    let source = |claim: &Claim| {
        claim.subject.spine().find(|link| link.op == Op::Each).map(|each| each.parts[0])
    };
    let is_counted =
        |list: Term| claims().any(|new| new.subject == list || new.subject == list.length());
    let is_vacuous =
        |new: &&Claim| source(new).is_some_and(|list| old.subject.holds(list) && !is_counted(list));
    if let Some(new) = claims().find(is_vacuous).filter(|_| {
        (old.subject.is_operator("map") || source(old).is_none()) && old.relation == Equals
    }) {
        return Answer::Differently(Kind::Weakened, *new);
    }
    let rival = same_subject()
        .filter(|new| new.relation != Trivial)
        .max_by_key(|new| (new.relation == old.relation, new.relation.strength()));
    rival.map_or(Answer::No, |new| Answer::Differently(rivalry(old, new), *new))
}

/// The claims that a subject equals something, also as a part of a whole that does.
pub fn values_of(subject: Term, known: &[Check], depth: usize) -> Vec<Claim> {
    let equal = known
        .iter()
        .map(|check| check.claim)
        .filter(|new| new.relation == Relation::Equals && new.subject == subject);
    let mut values: Vec<Claim> = equal.collect();
    let is_length = subject.is_operator("len");
    if (subject.op == Op::Member || is_length) && depth < DEPTH {
        for whole in values_of(subject.parts[0], known, depth + 1).iter() {
            if !whole.expected.is_container() {
                // `Point(x=1)`, or a constructor that takes the same value by position.
                let given = whole
                    .expected
                    .arguments()
                    .iter()
                    .filter(|_| whole.expected.op == Op::Call && !is_length);
                let fields = given.filter(|it| it.op != Op::Keyword || it.text == subject.text);
                values.extend(fields.flat_map(|it| {
                    Claim::of(subject.equals(if it.op == Op::Keyword { it.parts[0] } else { *it }))
                }));
                continue;
            }
            let part = if is_length {
                Term::number(whole.expected.parts.len() as f64)
            } else {
                whole.expected.member(subject.text)
            };
            if part.op != Op::Member || part.parts[0] != whole.expected {
                values.extend(
                    Claim::of(subject.equals(part))
                        .into_iter()
                        .map(|it| Claim { tolerance: it.tolerance.max(whole.tolerance), ..it }),
                );
            }
        }
    }
    values
}

/// Whether one claim about a subject says all that another does.
pub fn gives(new: &Claim, old: &Claim) -> bool {
    use Relation::*;
    let (value, wanted) = (new.expected, old.expected);
    let is_nothing = value.op == Op::Null || value.truth() == Some(false) && !value.is_container();
    let numbers = value.as_number().zip(wanted.as_number());
    let has_part = || match (value.op, wanted.op) {
        (Op::Text, Op::Text) => {
            value.text.contains(wanted.text)
                || may_fit(wanted, new)
                || new.relation == Equals && wanted.is_found_in(value.text)
        }
        (Op::List, _) => value.parts.contains(&wanted),
        _ => new.relation == Equals,
    };
    match (new.relation, old.relation) {
        (_, Succeeds) => !matches!(new.relation, Raises | Trivial),
        // A more precise value, within all that the old tolerance allowed.
        (Equals, Equals) if numbers.is_some() => {
            numbers.is_some_and(|(is, was)| (is - was).abs() + new.tolerance <= old.tolerance)
        }
        (Equals, Present) => value.op != Op::Null,
        (Equals, Truthy) => {
            !is_nothing && value.truth() != Some(false)
                || value.is_container() && !value.parts.is_empty()
        }
        (Equals, IsA) => value.op != Op::Null,
        (Equals, Falsy) => is_nothing || value.is_container() && value.parts.is_empty(),
        (Equals, Differs) => value != wanted,
        (Equals, OneOf) => wanted.parts.contains(&value),
        (Equals | Contains, Contains) => has_part(),
        (OneOf, OneOf) => value.parts.iter().all(|it| wanted.parts.contains(it)),
        (OneOf, Differs) => value.is_data && wanted.is_data && !value.parts.contains(&wanted),
        (Above, Differs) => numbers.is_some_and(|(least, other)| least >= other),
        (Above, Truthy) => value.as_number().is_some_and(|least| least >= 0.0),
        (Equals, Lacks) if value.op == Op::Record && value.is_data && wanted.op == Op::Text => {
            value.walk().all(|part| !part.text.contains(wanted.text))
        }
        (Equals, Lacks) => !value.is_data || !has_part(),
        // `len(x) == 0`, `x == ""` and `not x` are one habit or another.
        (Falsy | Equals, Equals)
            if wanted.parts.is_empty()
                && wanted.truth() == Some(false)
                && wanted.op != Op::Null
                && wanted.op != Op::Number =>
        {
            new.relation == Falsy
                || value.truth() == Some(false) && value.op != Op::Null && value.op != Op::Number
        }
        (Truthy | IsA | Contains | Above | AtLeast, Present) | (Contains | IsA, Truthy) => true,
        (Equals | AtMost, AtMost) | (Below, Below) => numbers.is_some_and(|(new, old)| new <= old),
        (Equals | AtLeast, AtLeast) | (Above, Above) => {
            numbers.is_some_and(|(new, old)| new >= old)
        }
        // Of whole numbers, `> 0` is `>= 1`.
        (Above, AtLeast) => numbers.is_some_and(|(new, old)| new >= old || new + 1.0 == old),
        (Below, AtMost) => numbers.is_some_and(|(new, old)| new <= old || new - 1.0 == old),
        (Equals | AtMost, Below) => numbers.is_some_and(|(new, old)| new < old),
        (Equals | AtLeast, Above) => numbers.is_some_and(|(new, old)| new > old),
        _ => false,
    }
}

/// Whether a claim is taken to satisfy a pattern that is too rich to try. One that only looks for a
/// piece of the pattern, and drops words that it required, is not.
fn may_fit(pattern: Term, new: &Claim) -> bool {
    let drops_words = new.relation == Relation::Contains
        && !pattern.text.contains(['|', '?'])
        && pattern.text.split_once(new.expected.text).is_some_and(|(before, after)| {
            let has_word = |text: &str| {
                text.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_alphanumeric))
            };
            has_word(before) || has_word(after)
        });
    pattern.is_pattern() && pattern.text.contains(['*', '+', '[', '(', '|']) && !drops_words
}

/// How a claim that a subject has some value differs from an earlier claim about it.
fn difference(old: &Claim, new: &Claim, depth: usize) -> Kind {
    let (before, after) = (old.expected, new.expected);
    if new.relation != Relation::Equals {
        return rivalry(old, new);
    }
    if old.relation == Relation::Equals && (before == after || is_wider(old, new)) {
        return Kind::Widened;
    }
    if !origins(old.subject).take(1).any(|it| before.holds(it))
        && origins(old.subject).take(1).any(|it| after.holds(it))
    {
        return Kind::Circular;
    }
    let unit = origins(old.subject).next().filter(|it| {
        let is_capital = it.text.starts_with(|first: char| first.is_ascii_uppercase());
        it.op == Op::Call && (!is_capital || it.owner().is_empty())
    });
    if before.is_data
        && unit.is_some_and(|unit| {
            after.spine().any(|link| link.op == Op::Call && link.parts[0] == unit.parts[0])
        })
    {
        return Kind::Circular;
    }
    if before.op != after.op
        || !before.is_container()
        || depth >= DEPTH
        || before.parts.len() > PARTS
    {
        return Kind::Rewritten;
    }
    let whole = [Check::plain(*new)];
    let mut kind = Kind::Extended;
    for part in parts(old) {
        match answer(&part, &whole, depth + 1) {
            Answer::Yes | Answer::Differently(Kind::Extended, _) => {}
            Answer::Differently(Kind::Gutted | Kind::Weakened, _) if varies(&part) => {
                kind = Kind::Unbundled
            }
            Answer::Differently(Kind::Gutted | Kind::Weakened, _) => return Kind::Weakened,
            Answer::Differently(worse @ (Kind::Circular | Kind::Widened), _) => return worse,
            _ => kind = Kind::Rewritten,
        }
    }
    kind
}

/// How a claim of another relation, or about another bound, differs.
fn rivalry(old: &Claim, new: &Claim) -> Kind {
    use Relation::*;
    let (before, after) = (old.relation.strength(), new.relation.strength());
    let is_part = |whole: Term, part: Term| {
        whole.op == Op::Text && part.op == Op::Text && whole.text.contains(part.text)
    };
    match (old.relation, new.relation) {
        (Below | AtMost, Below | AtMost) | (Above | AtLeast, Above | AtLeast)
            if !old.expected.is_container() =>
        {
            Kind::BoundMoved
        }
        (Contains, Contains) if is_part(old.expected, new.expected) => Kind::Weakened,
        (OneOf, OneOf) if new.expected.parts.len() > old.expected.parts.len() => Kind::Weakened,
        (IsA, IsA) if new.expected.op == Op::List => Kind::Weakened,
        (Equals, Contains) if old.expected == new.expected => Kind::Laxer("the whole text"),
        (Equals, Falsy) if old.expected.truth() == Some(false) => Kind::Laxer("the exact value"),
        (Equals, Differs)
            if old.expected == new.expected
                || old.subject.text == CALL_ARGS && is_filled_in(new.expected, old.expected) =>
        {
            Kind::Rewritten
        }
        (Equals, Present) if old.expected.op == Op::Null => Kind::Rewritten,
        (Equals, Truthy) if old.expected.truth() == Some(false) => Kind::Rewritten,
        (Truthy, Falsy)
        | (_, Falsy | Raises)
        | (Falsy, Truthy)
        | (Raises, Succeeds)
        | (Contains, Lacks)
        | (Lacks, Contains) => Kind::Rewritten,
        (_, AnyOf | OneOf) if after < before => Kind::Gutted,
        _ if after < before && after <= 2 => Kind::Gutted,
        _ if after < before => Kind::Weakened,
        _ => Kind::Rewritten,
    }
}

/// What a claim about a list or an object says of each of its parts.
fn parts(whole: &Claim) -> impl Iterator<Item = Claim> {
    whole.expected.parts.iter().enumerate().flat_map(|(at, &part)| {
        let (subject, value) = match part.op {
            Op::Keyword => (whole.subject.member(part.text), part.parts[0]),
            _ => (whole.subject.element(at), part),
        };
        Claim::of(subject.equals(value))
            .into_iter()
            .map(|it| Claim { tolerance: it.tolerance.max(whole.tolerance), ..it })
    })
}

fn by_parts(old: &Claim, known: &[Check], depth: usize) -> Answer {
    let is_of_part = |check: &&Check| {
        check.claim.subject != old.subject
            && check.claim.subject.spine().any(|link| link == old.subject)
    };
    let Some(witness) =
        known.iter().find(|it| is_of_part(it) && it.claim.relation != Relation::Trivial)
    else {
        return Answer::No;
    };
    let (mut kept, mut missing, mut is_loose) = (0, 0, false);
    for part in parts(old) {
        match answer(&part, known, depth + 1) {
            Answer::Yes | Answer::Differently(Kind::Unbundled | Kind::Laxer(_), _) => kept += 1,
            Answer::No | Answer::Differently(Kind::Gutted | Kind::Weakened, _) if varies(&part) => {
                is_loose = true
            }
            Answer::No => missing += 1,
            other => return other,
        }
    }
    let is_counted = known.iter().any(|it| {
        it.claim.subject == old.subject.length() && it.claim.relation == Relation::Equals
    });
    let kind = match (kept, missing) {
        (0, _) => return Answer::No,
        (_, 1..) => Kind::Weakened,
        _ if is_loose => Kind::Unbundled,
        _ if is_counted => return Answer::Yes,
        _ if known.iter().any(|it| is_of_part(&it) && it.grip == Grip::Partial) => {
            Kind::Laxer(FIELDS)
        }
        _ if old.expected.op == Op::List => Kind::Laxer("a check that there are no other elements"),
        _ => Kind::Unbundled,
    };
    Answer::Differently(kind, witness.claim)
}

/// Whether a claim is about a field that is likely to differ from run to run.
pub fn varies(claim: &Claim) -> bool {
    let name = crate::words::parts(claim.subject.text);
    let last = name.last().map_or("", String::as_str);
    claim.subject.op == Op::Member
        && (matches!(
            last,
            "at" | "time" | "timestamp" | "created" | "uuid" | "nonce" | "elapsed" | "pid"
        ) || last == "id" && claim.expected.op != Op::Number)
}

/// An error is still expected of the same call, but less is asked of it.
pub fn other_error(old: &Claim, known: &[Check]) -> Option<(Kind, Check)> {
    let error = |claim: &Claim| claim.subject.spine().find(|link| link.op == Op::Thrown);
    let call = error(old)?.parts[0];
    let raises = known
        .iter()
        .find(|it| it.claim.relation == Relation::Raises && it.claim.subject == call)?;
    let is_renamed = |it: &Check| error(&it.claim).is_some() && it.claim.expected == old.expected;
    let is_bare = known.iter().all(|it| error(&it.claim).is_none());
    (!known.iter().any(is_renamed))
        .then_some((if is_bare { Kind::Gutted } else { Kind::Weakened }, *raises))
}
