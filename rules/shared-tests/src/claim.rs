//! What an asserted condition says, in one form for every way of writing it.

use crate::closeness::{distance, in_own_units, unrounded};
use crate::limits::{ROWS, TEXT_BYTES};
use crate::term::{CALL_COUNT, CALLS, Op, SETTLED, Term, blend};

/// That a subject stands in a relation to an expected value.
#[derive(Clone, Copy)]
pub struct Claim {
    pub subject: Term,
    pub relation: Relation,
    /// Null where the relation takes none.
    pub expected: Term,
    /// How far from the expected value an equal one may be.
    pub tolerance: f64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// It holds whatever the code does.
    Trivial,
    /// The call ends without an error.
    Succeeds,
    Present,
    Differs,
    IsA,
    Truthy,
    Falsy,
    /// One of several claims holds; the subject is their disjunction.
    AnyOf,
    OneOf,
    /// It has a part, or matches a pattern.
    Contains,
    Lacks,
    Below,
    AtMost,
    Above,
    AtLeast,
    Raises,
    Equals,
}

impl Relation {
    /// How much it says, from 0 to 4.
    pub fn strength(self) -> u8 {
        match self {
            Self::Trivial | Self::Succeeds => 0,
            Self::Present | Self::Differs | Self::IsA => 1,
            Self::Truthy | Self::Falsy | Self::AnyOf => 2,
            Self::Raises | Self::Equals => 4,
            _ => 3,
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Trivial => "",
            Self::Succeeds => " does not fail",
            Self::Present => " is not null",
            Self::Differs => " != ",
            Self::IsA => " is a ",
            Self::Truthy | Self::AnyOf => " is true",
            Self::Falsy => " is false",
            Self::OneOf => " is one of ",
            Self::Contains => " contains ",
            Self::Lacks => " lacks ",
            Self::Below => " < ",
            Self::AtMost => " <= ",
            Self::Above => " > ",
            Self::AtLeast => " >= ",
            Self::Raises => " fails",
            Self::Equals => " == ",
        }
    }
}

impl Claim {
    pub(crate) fn new(subject: Term, relation: Relation, expected: Option<Term>) -> Self {
        Self { subject, relation, expected: expected.unwrap_or_else(Term::null), tolerance: 0.0 }
    }

    /// The claims that a condition makes by being true.
    pub fn of(condition: Term) -> Vec<Self> {
        let mut claims = Vec::new();
        gather(condition, true, 0, &mut claims);
        claims.dedup_by_key(|claim| claim.key());
        claims
    }

    /// Equal for claims that differ at most in their tolerance.
    pub fn key(&self) -> u64 {
        let (subject, expected) = (self.subject.hash, self.expected.hash);
        match self.relation {
            Relation::Equals | Relation::Differs => {
                blend(self.relation as u64, blend(1, subject).wrapping_add(blend(1, expected)))
            }
            _ => blend(blend(self.relation as u64, subject), expected),
        }
    }

    pub fn render(&self) -> String {
        if self.relation == Relation::Trivial {
            return "an assertion that always holds".into();
        }
        let words = self.relation.words();
        let mut text = self.subject.render() + words;
        if words.ends_with(' ') {
            text += &self.expected.render();
        }
        if self.tolerance > 0.0 {
            text = text + " ± " + &Term::number(self.tolerance).render();
        }
        text
    }
}

fn gather(condition: Term, holds: bool, depth: usize, claims: &mut Vec<Claim>) {
    use Relation::*;
    let pick = |yes, no| if holds { yes } else { no };
    let mut claim =
        |subject, relation, expected| claims.push(Claim::new(subject, relation, expected));
    if let Some(truth) = condition.truth() {
        return claim(condition, if truth == holds { Trivial } else { pick(Truthy, Falsy) }, None);
    }
    let operator = if condition.op == Op::Operator && depth < 24 { condition.text } else { "" };
    match (operator, condition.parts) {
        ("!", &[inner]) => gather(inner, !holds, depth + 1, claims),
        ("&&" | "||", &[left, right]) if holds == (operator == "&&") => {
            // A long chain, as `all(rows)` gives it, leans to the right.
            let mut rest = right;
            gather(left, holds, depth + 1, claims);
            while rest.is_operator(operator) && claims.len() < ROWS {
                gather(rest.parts[0], holds, depth + 1, claims);
                rest = rest.parts[1];
            }
            if claims.len() < ROWS {
                gather(rest, holds, depth + 1, claims);
            }
        }
        ("&&", &[left, right]) => claims.push(any_of(left.negated(), right.negated(), depth)),
        ("||", &[left, right]) => claims.push(any_of(left, right, depth)),
        ("==", &[left, right]) => equality(left, right, holds, depth, claims),
        ("<" | "<=", &[left, right]) => claims.push(bound(left, operator == "<", right, holds)),
        ("in", &[value, range])
            if holds
                && range.is_operator("..")
                && range.parts.iter().all(|it| it.op == Op::Number) =>
        {
            claim(value, AtLeast, range.part(0));
            claim(value, Below, range.part(1));
        }
        ("in", &[part, whole]) if holds && whole.op == Op::List && rank(part) > rank(whole) => {
            claim(part, OneOf, Some(whole));
        }
        ("matches", &[whole, pattern]) if holds && only_match(pattern).is_some() => {
            claim(whole, Equals, only_match(pattern));
        }
        ("in", &[part, whole]) | ("matches" | "starts" | "ends" | "has", &[whole, part]) => {
            let part = literal_pattern(part, operator == "matches");
            let says_nothing = part.op == Op::Text && part.text.is_empty() && holds;
            claim(whole, if says_nothing { Trivial } else { pick(Contains, Lacks) }, Some(part));
        }
        ("is a", &[value, class]) if holds => match class.text {
            // `sqlite3.Error`
            "Error" if !matches!(class.owner(), "" | "lang" | "globalThis") => {
                claim(value, IsA, Some(class));
            }
            "Exception" | "BaseException" | "Error" | "Throwable" | "RuntimeException"
                if value.op == Op::Thrown =>
            {
                claim(value.parts[0], Raises, None);
            }
            "object" | "Object" => claim(value, Present, None),
            _ => claim(value, IsA, Some(class)),
        },
        ("like", &[whole, model]) if holds && model.op == Op::Record => {
            for field in model.parts.iter().filter(|field| field.op == Op::Keyword) {
                let (value, model) = (whole.member(field.text), field.parts[0]);
                let part = Term::operator(
                    if model.op == Op::Record { "like" } else { "==" },
                    &[value, model],
                );
                gather(part, true, depth + 4, claims);
            }
        }
        ("like", &[left, right]) => equality(left, right, holds, depth, claims),
        ("has all", &[whole, parts]) if parts.op == Op::List => {
            parts.parts.iter().for_each(|&part| claim(whole, pick(Contains, Lacks), Some(part)));
        }
        // A list of problems is empty if none of the conditions that add to it held.
        ("collected", conditions) if !holds => {
            conditions.iter().for_each(|&condition| gather(condition, false, depth + 1, claims));
        }
        ("raises", &[errors]) if errors.is_operator("collected") => {
            gather(errors, holds, depth + 1, claims)
        }
        ("raises", &[call]) => claim(call, pick(Raises, Succeeds), None),
        ("len", &[whole]) => gather(whole, holds, depth + 1, claims),
        _ if condition.op == Op::Thrown => claim(condition.parts[0], pick(Raises, Succeeds), None),
        _ => claim(condition, pick(Truthy, Falsy), None),
    }
}

/// That one of two conditions holds. `a == b || abs(a - b) < 0.1` says what its second part says.
fn any_of(left: Term, right: Term, depth: usize) -> Claim {
    let mut both = Vec::new();
    for condition in [left, right].into_iter().filter(|it| !it.is_operator("||")) {
        gather(condition, true, depth + 8, &mut both);
    }
    match both[..] {
        [one, other] if one.key() == other.key() && one.tolerance != other.tolerance => {
            Claim { tolerance: one.tolerance.max(other.tolerance), ..one }
        }
        _ => Claim::new(Term::operator("||", &[left, right]), Relation::AnyOf, None),
    }
}

/// How likely a value is to be what the code gave, rather than what the test expects.
fn rank(term: Term) -> u8 {
    let is_made_up = |part: Term| match part.op {
        Op::Member if part.parts[0].op == Op::Call => false,
        Op::Call | Op::Name | Op::Member => {
            part.text.starts_with(|it: char| it.is_ascii_uppercase())
        }
        Op::Operator => matches!(part.text, "+" | "-" | "*" | "/" | "**"),
        Op::Each | Op::Thrown | Op::Double => false,
        _ => true,
    };
    match term.op {
        Op::Near | Op::Any => 0,
        Op::Operator if term.text == "Err" => 0,
        Op::Operator if matches!(term.text, "without" | "digits" | "round") => rank(term.parts[0]),
        Op::Operator if term.part(0).is_some_and(|first| first.op == Op::Any) => 0,
        _ if term.is_fixed() => 0,
        _ if term.is_data || term.walk().take(40).all(is_made_up) => 1,
        _ => 3,
    }
}

fn equality(left: Term, right: Term, holds: bool, depth: usize, claims: &mut Vec<Claim>) {
    use Relation::*;
    let pick = |yes, no| if holds { yes } else { no };
    let (mut subject, mut expected) =
        if rank(left) < rank(right) { (right, left) } else { (left, right) };
    let mut tolerance = 0.0;
    if expected.op == Op::Near {
        (tolerance, expected) = (expected.number, expected.parts[0]);
    }
    // Significant digits are decimal places, once the size of the number is known.
    let shown = expected.part(0).filter(|_| expected.is_operator("digits")).unwrap_or(expected);
    if subject.is_operator("digits")
        && let Some(number) = shown.as_number().or(crate::term::parse_number(shown.text))
    {
        let size = (-20..20).find(|&power| number.abs() < 10_f64.powi(power)).unwrap_or(20);
        subject = Term::operator(
            "round",
            &[subject.parts[0], Term::number(subject.parts[1].number - f64::from(size))],
        );
        expected = shown;
    }
    if let (value, blur @ f64::MIN_POSITIVE..) = unrounded(subject) {
        (subject, tolerance) = (value, tolerance.max(blur));
        if expected.is_operator("round") {
            expected = expected.parts[0];
        } else if let Some(number) = crate::term::parse_number(expected.text) {
            expected = Term::number(number);
        }
    }
    let is_empty = expected.is_container() && expected.parts.is_empty();
    let is_zero = expected.as_number() == Some(0.0);
    let relation = match expected.op {
        _ if subject.is_same_evaluation(expected) && !subject.is_volatile && holds => Trivial,
        Op::List if holds && subject.op == Op::Member && subject.text == CALLS => {
            equality(subject.length(), expected.length(), true, depth + 4, claims);
            return expected
                .parts
                .iter()
                .for_each(|&call| equality(subject.element(0), call, true, depth + 4, claims));
        }
        Op::Record if holds && subject.is_operator(SETTLED) && !expected.has_spread() => {
            for field in expected.parts.iter().filter(|field| field.op == Op::Keyword) {
                equality(subject.member(field.text), field.parts[0], true, depth + 4, claims);
            }
            return;
        }
        // `{ ...result, tax: 49 }` says nothing of the result's own `tax`.
        Op::Record
            if holds
                && depth < 12
                && !expected.has_spread()
                && subject.op == Op::Record
                && subject.part(0).is_some_and(|it| it.is_operator("..."))
                && subject.parts.len() > 1
                && subject.parts[1..].iter().all(|it| it.op == Op::Keyword) =>
        {
            for field in expected.parts.iter().filter(|field| field.op == Op::Keyword) {
                let value = subject
                    .get(field.text)
                    .unwrap_or_else(|| subject.parts[0].parts[0].member(field.text));
                equality(value, field.parts[0], true, depth + 4, claims);
            }
            return;
        }
        // `(a, b) == (1, 2)`
        Op::List | Op::Record if holds && depth < 12 && is_bundle(subject, expected) => {
            for (at, &part) in subject.parts.iter().enumerate() {
                let (value, model) = match part.op {
                    Op::Keyword => (part.parts[0], expected.member(part.text)),
                    _ => (part, expected.parts[at]),
                };
                equality(value, model, true, depth + 4, claims);
            }
            return;
        }
        _ if (is_empty
            || expected.op != Op::Bool && expected.truth() == Some(false)
            || is_zero)
            && subject.spine().take(2).any(|it| it.is_operator("collected")) =>
        {
            return gather(subject, !holds, depth + 1, claims);
        }
        Op::Bool if !expected.is_volatile => {
            return gather(subject, holds == (expected.text == "true"), depth + 1, claims);
        }
        Op::Null if subject.op == Op::Thrown => return gather(subject, !holds, depth + 1, claims),
        Op::Null => pick(Equals, Present),
        Op::Any => return claims.push(Claim::new(subject, Present, None)),
        Op::Operator if holds && expected.part(0).is_some_and(|it| it.op == Op::Any) => {
            return gather(applied(expected, subject), true, depth + 1, claims);
        }
        // Rust's `Err(error)`
        Op::Operator if expected.text == "Err" && holds => {
            claims.push(Claim::new(subject, Raises, None));
            return equality(subject.thrown(), expected.parts[0], true, depth + 1, claims);
        }
        _ if subject.is_operator("type") && holds => {
            return gather(
                Term::operator("is a", &[subject.parts[0], expected]),
                true,
                depth + 1,
                claims,
            );
        }
        _ if subject.is_operator("diff") => {
            return equality(subject.parts[0], subject.parts[1], holds, depth + 1, claims);
        }
        _ if subject.text == CALL_COUNT && is_zero => {
            return gather(subject, !holds, depth + 1, claims);
        }
        _ if subject.is_operator("len") && is_zero => {
            let (whole, empty) = (subject.parts[0], Term::list(&[]));
            return claims.push(Claim::new(whole, pick(Equals, Truthy), holds.then_some(empty)));
        }
        _ if !holds
            && (is_empty || is_zero || expected.op == Op::Text && expected.text.is_empty()) =>
        {
            return claims.push(Claim::new(subject, Truthy, None));
        }
        _ => pick(Equals, Differs),
    };
    let expected = if is_empty { Term::list(&[]) } else { expected };
    claims.push(Claim { subject, relation, expected, tolerance });
}

fn is_bundle(subject: Term, expected: Term) -> bool {
    subject.op == expected.op
        && !subject.is_data
        && !subject.has_spread()
        && subject.parts.len() == expected.parts.len()
}

/// A matcher such as `expect.any(String)` is a condition whose first part is a wildcard.
fn applied(matcher: Term, subject: Term) -> Term {
    Term::operator(matcher.text, &[&[subject], &matcher.parts[1..]].concat())
}

fn bound(low: Term, is_strict: bool, high: Term, holds: bool) -> Claim {
    use Relation::*;
    let (low, is_strict, high) =
        if holds { (low, is_strict, high) } else { (high, !is_strict, low) };
    if let Some((left, right, tolerance)) = distance(low, high) {
        let (subject, expected) =
            if rank(left) < rank(right) { (right, left) } else { (left, right) };
        let (subject, expected, tolerance) = in_own_units(subject, expected, tolerance);
        return Claim { subject, relation: Equals, expected, tolerance };
    }
    if rank(low) >= rank(high) {
        return Claim::new(low, if is_strict { Below } else { AtMost }, Some(high));
    }
    match (high.is_operator("len"), low.as_number(), is_strict) {
        (true, Some(0.0), false) => Claim::new(high, Trivial, None),
        (true, Some(0.0), true) | (true, Some(1.0), false) => {
            Claim::new(high.parts[0], Truthy, None)
        }
        _ => Claim::new(high, if is_strict { Above } else { AtLeast }, Some(low)),
    }
}

/// A regular expression as the text that it looks for, so that `/no order/` is `"no order"`.
fn literal_pattern(part: Term, is_pattern: bool) -> Term {
    let source = match part.op {
        Op::Regex => part.text.get(1..part.text.rfind('/').unwrap_or(0)).unwrap_or_default(),
        Op::Text if is_pattern => part.text,
        _ => return part,
    };
    if matches!(source, ".*" | ".+" | "." | "^.*$") {
        return Term::string("");
    }
    let source = source.strip_prefix('^').unwrap_or(source);
    let source = source.strip_suffix('$').unwrap_or(source);
    let text = source.chars().filter(|&letter| letter != '\\').collect::<String>();
    let flags = part.text.rsplit('/').next().filter(|_| part.op == Op::Regex);
    Term::string(text.leak()).with_pattern(source, flags.is_some_and(|it| it.contains('i')))
}

/// The one text that a regular expression matches, if there is but one: `aaab` for `^a{3}b$`.
fn only_match(pattern: Term) -> Option<Term> {
    let mut rest = pattern.text.trim_matches('/').strip_prefix('^')?.strip_suffix('$')?.chars();
    let mut text = String::new();
    while let Some(letter) = rest.next() {
        match letter {
            '\\' => text.push(match rest.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                class if class.is_ascii_alphanumeric() => return None,
                sign => sign,
            }),
            '[' => match (rest.next()?, rest.next()?) {
                (only, ']') if !matches!(only, '^' | '\\') => text.push(only),
                _ => return None,
            },
            '{' => {
                let (count, after) = rest.as_str().split_once('}')?;
                let count: usize = count.parse().ok()?;
                if text.len().saturating_add(count) > TEXT_BYTES {
                    return None;
                }
                let repeated = text.pop()?;
                text.extend(std::iter::repeat_n(repeated, count));
                rest = after.chars();
            }
            // A lone dot is nearly always one that was not escaped, but `.{4}` is any four.
            '.' if rest.as_str().starts_with('{') => return None,
            '*' | '+' | '?' | '|' | '(' => return None,
            _ => text.push(letter),
        }
    }
    Some(Term::string(text.leak()))
}
