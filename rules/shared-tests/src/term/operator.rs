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
