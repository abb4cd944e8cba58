//! The ways to say that two numbers are close, each as a bound on their difference.

use crate::term::{Op, Term};

/// How many operators around a difference are undone.
const LAYERS: usize = 6;

/// The two numbers and how far apart they may be, if `error` measures their distance:
/// `abs(a - b)`, `abs(a - b) / b * 100`, `abs(a / b - 1)`, `(a - b) ** 2`.
pub fn distance(mut error: Term, bound: Term) -> Option<(Term, Term, f64)> {
    let (mut tolerance, mut is_unsigned) = (bound.usual_number()?, false);
    for _ in 0..LAYERS {
        let (first, second) = (error.part(0).filter(|_| error.op == Op::Operator)?, error.part(1));
        let size = second.and_then(Term::as_number).map(f64::abs).filter(|&it| it > 0.0);
        match (error.text, size) {
            ("abs", _) => is_unsigned = true,
            ("round", _) => tolerance = tolerance.max(unrounded(error).1),
            ("*", Some(size)) => tolerance /= size,
            ("/", Some(size)) => tolerance *= size,
            ("**", Some(2.0)) => (tolerance, is_unsigned) = (tolerance.sqrt(), true),
            ("-", Some(1.0))
                if is_unsigned && first.is_operator("/") && first.parts[1].op == Op::Number =>
            {
                return Some((
                    first.parts[0],
                    first.parts[1],
                    tolerance * first.parts[1].number.abs(),
                ));
            }
            ("-", _) if is_unsigned => return Some((first, second?, tolerance)),
            _ => return None,
        }
        error = first;
    }
    None
}

/// A comparison as one of the value that the code gave, before the test rounded or scaled it.
pub fn in_own_units(subject: Term, expected: Term, tolerance: f64) -> (Term, Term, f64) {
    let ((subject, blur), (expected, _)) = (unrounded(subject), unrounded(expected));
    let tolerance = tolerance.max(blur);
    match (subject.is_operator("*") && expected.op == Op::Number, subject.parts) {
        (true, &[value, factor]) if factor.as_number().is_some_and(|it| it > 0.0) => {
            (value, Term::binary(expected, "/", factor), tolerance / factor.number)
        }
        _ => (subject, expected, tolerance),
    }
}

/// A value as it was before it was rounded, and how far rounding may move it.
pub fn unrounded(value: Term) -> (Term, f64) {
    match (value.is_operator("round"), value.parts) {
        (true, &[value, places]) => (value, 0.5 / 10_f64.powi(places.number as i32)),
        _ => (value, 0.0),
    }
}
