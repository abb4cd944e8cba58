//! Operators in one spelling for all languages, worked out where their operands are literals.

use super::{CALL_COUNT, CALLS, Op, Term};
use crate::limits::{ROWS, TEXT_BYTES};

impl Term {
    pub fn operator(operator: &'static str, operands: &[Self]) -> Self {
        Self::new(Op::Operator, operator, operands)
    }

    /// Whether it counts as true, if that is known.
    pub fn truth(self) -> Option<bool> {
        match self.op {
            _ if self.is_volatile => None,
            Op::Bool => Some(self.text == "true"),
            Op::Null => Some(false),
            Op::Number => Some(self.number != 0.0),
            Op::Text => Some(!self.text.is_empty()),
            Op::List | Op::Record if !self.has_spread() => Some(!self.parts.is_empty()),
            Op::Closure | Op::Class | Op::Regex => Some(true),
            _ => None,
        }
    }

    pub fn negated(self) -> Self {
        match self.truth() {
            Some(truth) => Self::boolean(!truth),
            None if self.is_operator("!") => self.parts[0],
            None => Self::operator("!", &[self]),
        }
    }

    pub fn length(self) -> Self {
        match self.op {
            Op::List | Op::Record if !self.is_volatile && !self.has_spread() => {
                Self::number(self.parts.len() as f64)
            }
            Op::Member if self.text == CALLS => self.parts[0].member(CALL_COUNT),
            _ => Self::operator("len", &[self]),
        }
    }

    pub(crate) fn binary(left: Self, operator: &'static str, right: Self) -> Self {
        match operator {
            "==" | "===" | "is" => left.equals(right),
            "!=" | "!==" | "is not" => left.equals(right).negated(),
            ">" => Self::binary(right, "<", left),
            ">=" => Self::binary(right, "<=", left),
            "not in" => Self::binary(left, "in", right).negated(),
            "instanceof" => Self::operator("is a", &[left, right]),
            "and" | "&&" => match (left.truth(), right.op) {
                (Some(truth), _) => [left, right][usize::from(truth)],
                (None, Op::Bool) if right.truth() == Some(true) => left,
                (None, Op::Bool) if right.truth() == Some(false) => right,
                _ => Self::operator("&&", &[left, right]),
            },
            "or" | "||" => match (left.truth(), right.op) {
                (Some(truth), _) => [right, left][usize::from(truth)],
                (None, Op::Bool) if right.truth() == Some(true) => right,
                (None, Op::Bool) if right.truth() == Some(false) => left,
                _ => Self::operator("||", &[left, right]),
            },
            "??" if left.op == Op::Null => right,
            "??" if left.is_data => left,
            _ => computed(left, operator, right)
                .unwrap_or_else(|| Self::operator(operator, &[left, right])),
        }
    }

    pub fn equals(self, other: Self) -> Self {
        let is_scalar = |term: Self| term.is_fixed() && !term.is_container() && term.op != Op::Near;
        if is_scalar(self) && is_scalar(other) {
            return Self::boolean(self == other);
        }
        for (value, literal) in [(self, other), (other, self)] {
            if literal.op == Op::Bool && !literal.is_volatile && value.is_test() {
                return if literal.text == "true" { value } else { value.negated() };
            }
            // A row's field that holds an error, a class or a table is not the missing one.
            let is_something = matches!(value.op, Op::Closure | Op::Class | Op::Instance)
                || value.is_container() && !value.is_volatile;
            if literal.op == Op::Null && is_something {
                return Self::boolean(false);
            }
        }
        Self::operator("==", &[self, other])
    }

    /// It, as rounded by a format that shows nothing else: `%.2f`, `{:.2}`.
    pub(crate) fn formatted(self, format: &str) -> Option<Self> {
        let digits = ["%.", "{:.", "."].iter().find_map(|start| format.strip_prefix(start))?;
        let places: u8 = digits.trim_end_matches(['f', '}']).parse().ok()?;
        Some(Self::operator("round", &[self, Self::number(places.into())]))
    }

    /// The exponent of the least power of ten that is no smaller than this number.
    pub(crate) fn power_of_ten(self) -> Option<f64> {
        let number = self.as_number()?;
        (-9..12).find(|&power| number * 0.999 < 10_f64.powi(power)).map(f64::from)
    }

    /// Whether it is an operator that gives true or false.
    fn is_test(self) -> bool {
        self.op == Op::Operator
            && matches!(
                self.text,
                "!" | "=="
                    | "<"
                    | "<="
                    | "in"
                    | "is a"
                    | "matches"
                    | "raises"
                    | "&&"
                    | "starts"
                    | "ends"
            )
    }

    /// One value where this holds, and another elsewhere. A verdict keeps the condition that it
    /// rests on: true or false, or a complaint or nothing.
    pub(crate) fn chooses(self, then: Self, other: Self) -> Self {
        let is_verdict = |it: Self| it.op == Op::Bool || it.is_test() || it.is_operator("||");
        let is_complaint = |it: Self| match it.op {
            Op::Operator => {
                it.text == "Err"
                    || it.text == "+"
                        && it.spine().any(|it| {
                            it.op == Op::Operator && it.part(0).is_some_and(|it| it.op == Op::Text)
                        })
            }
            _ => matches!((it.owner(), it.text), ("fmt", "Errorf" | "Sprintf") | ("errors", "New")),
        };
        let is_nothing =
            |it: Self| matches!(it.op, Op::Null | Op::Text | Op::List) && it.truth() == Some(false);
        for (condition, one, rest) in [(self, then, other), (self.negated(), other, then)] {
            match one.truth() {
                _ if condition.truth().is_some() => break,
                Some(true) if one.op == Op::Bool && is_verdict(rest) => {
                    return Self::binary(condition, "||", rest);
                }
                Some(false) if one.op == Op::Bool && is_verdict(rest) => {
                    return Self::binary(condition.negated(), "&&", rest);
                }
                _ if is_complaint(one) && (is_nothing(rest) || rest.is_operator("collected")) => {
                    return Self::operator("collected", &[&[condition], rest.parts].concat());
                }
                _ => {}
            }
        }
        then.either(other)
    }

    /// A value that is one of two, by a condition that the run cannot decide.
    pub(crate) fn either(self, other: Self) -> Self {
        match (self.op, other.op) {
            _ if self == other => self,
            (_, Op::Thrown) => other,
            (Op::Thrown, _) => self,
            _ => Self::operator("either", &[self, other]),
        }
    }
}

fn computed(left: Term, operator: &str, right: Term) -> Option<Term> {
    if operator == "+" && left.op == Op::List && right.op == Op::List {
        let is_small = left.parts.len() + right.parts.len() <= ROWS;
        return is_small.then(|| Term::list(&[left.parts, right.parts].concat()));
    }
    // `round(value * 100) / 100`, `round(value / 10) * 10`
    if left.is_operator("round")
        && let &[scaled, places] = left.parts
        && matches!((scaled.text, operator), ("*", "/") | ("/", "*"))
        && scaled.part(1) == Some(right)
    {
        let sign = if operator == "/" { 1.0 } else { -1.0 };
        let places = Term::number(places.number + sign * right.power_of_ten()?);
        return Some(Term::operator("round", &[scaled.parts[0], places]));
    }
    if operator == "%" && left.op == Op::Text && right.op != Op::List {
        return right.formatted(left.text);
    }
    if !left.is_fixed() || right.is_volatile {
        return None;
    }
    if let (Some(a), Some(b)) = (left.as_number(), right.as_number()) {
        return Some(match operator {
            "+" => Term::number(a + b),
            "-" => Term::number(a - b),
            "*" => Term::number(a * b),
            "/" if b != 0.0 => Term::number(a / b),
            "//" if b != 0.0 => Term::number((a / b).floor()),
            "%" if a >= 0.0 && b > 0.0 => Term::number(a - b * (a / b).floor()),
            "<<" if (0.0..64.0).contains(&b) => Term::number(a * 2_f64.powi(b as i32)),
            "**" if b == 0.5 && a >= 0.0 => Term::number(a.sqrt()),
            "**" if b == b.trunc() && b.abs() < 64.0 => Term::number(a.powi(b as i32)),
            "<" => Term::boolean(a < b),
            "<=" => Term::boolean(a <= b),
            _ => return None,
        });
    }
    match (operator, right.op) {
        ("in", Op::List) if right.is_data => Some(Term::boolean(right.parts.contains(&left))),
        ("in", Op::Record) if !right.has_spread() => {
            Some(Term::boolean(right.get(left.text).is_some()))
        }
        ("in", Op::Text) => Some(Term::boolean(right.text.contains(left.as_text()?))),
        ("*", Op::Number)
            if left.op == Op::Text
                && left.text.len() as f64 * right.number <= TEXT_BYTES as f64 =>
        {
            Some(Term::string(left.text.repeat(right.number as usize).leak()))
        }
        ("starts", Op::Text) => Some(Term::boolean(left.as_text()?.starts_with(right.text))),
        ("ends", Op::Text) => Some(Term::boolean(left.as_text()?.ends_with(right.text))),
        ("+", _) => {
            let (start, end) = (left.as_text()?, right.as_text()?);
            let is_short = start.len() + end.len() <= TEXT_BYTES;
            is_short.then(|| Term::string([start, end].concat().leak()))
        }
        _ => None,
    }
}
