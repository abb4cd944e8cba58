//! The standard libraries' functions of numbers.

use super::Called;
use crate::outline::Dialect;
use crate::term::{Op, Term};

pub fn numeric(call: &Called) -> Option<Term> {
    worked_out(call).or_else(|| rounded(call))
}

/// A function of literals, so that a formula is known by its value.
fn worked_out(call: &Called) -> Option<Term> {
    let is_own = call.owner == "math" || call.owner.is_empty() && call.dialect == Dialect::Python;
    let own = call.receiver.filter(|it| it.op == Op::Number);
    if !is_own && own.is_none() {
        return None;
    }
    let operands = own.iter().chain(&call.positional);
    let numbers: Option<Vec<f64>> =
        operands.map(|it| it.as_number().filter(|_| it.is_fixed())).collect();
    Some(Term::number(match (call.name.as_str(), numbers?.as_slice()) {
        ("abs" | "fabs", [value]) => value.abs(),
        ("floor", [value]) => value.floor(),
        ("ceil", [value]) => value.ceil(),
        ("int" | "trunc", [value]) => value.trunc(),
        ("sqrt", [value]) if *value >= 0.0 => value.sqrt(),
        ("min", [one, other]) => one.min(*other),
        ("max", [one, other]) => one.max(*other),
        ("pow" | "powi" | "powf", &[base, power]) => {
            Term::binary(Term::number(base), "**", Term::number(power)).as_number()?
        }
        _ => return None,
    }))
}

/// A number that is rounded by printing it, or a duration of Go's that is rounded to a unit.
fn rounded(call: &Called) -> Option<Term> {
    match (call.name.as_str(), call.positional.as_slice()) {
        ("format" | "sprintf", &[format, value]) if format.op == Op::Text => {
            value.formatted(format.text)
        }
        ("format", &[value, format]) if format.op == Op::Text => value.formatted(format.text),
        ("format", &[value]) => value.formatted(call.receiver?.text),
        ("round" | "truncate", &[unit]) if call.dialect == Dialect::Go => {
            Some(Term::operator("round", &[call.receiver?, Term::number(-unit.power_of_ten()?)]))
        }
        _ => None,
    }
}
