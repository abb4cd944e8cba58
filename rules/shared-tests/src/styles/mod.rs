//! What calls of well-known libraries mean. Everything here maps terms to terms, and runs nothing.

mod assertion;
mod doubles;
mod library;
mod matcher;
mod named;
mod numbers;
mod patience;
mod responses;
mod skips;
mod statuses;

use crate::model::Grip;
use crate::outline::Dialect;
use crate::term::{Op, Term, fold_case};

pub use assertion::{meaning, property};
pub use doubles::{double, is_double, spied};
pub use library::simplify;
pub use matcher::throws;
pub use named::is_assertive;
pub use patience::{limits, without_timeout};
pub use responses::implied_status;
pub use skips::skip_of;
pub use statuses::status_code;

/// A call, taken apart once for all who ask about it.
pub struct Called {
    pub term: Term,
    pub dialect: Dialect,
    /// The callee's name and its owner's, in lower case and without `_`.
    pub name: String,
    pub owner: String,
    pub receiver: Option<Term>,
    /// The arguments that have no name. A callback stands as `fn(what it gives)`.
    pub positional: Vec<Term>,
}

impl Called {
    pub fn new(term: Term, dialect: Dialect) -> Self {
        let positional = term.arguments().iter().filter(|argument| argument.op != Op::Keyword);
        Self {
            term,
            dialect,
            name: fold_case(term.text),
            owner: fold_case(term.owner()),
            receiver: term.receiver(),
            positional: positional.copied().collect(),
        }
    }

    pub fn argument(&self, index: usize) -> Option<Term> {
        self.positional.get(index).copied()
    }
}

/// What a callback gives, or the term itself.
pub fn outcome(term: Term) -> Term {
    if term.is_operator("fn") { term.parts[0] } else { term }
}

fn is_capitalised(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_uppercase())
}

/// What a call of an assertion library or a runner does.
pub enum Meaning {
    /// The condition must hold. The call then gives the value.
    Asserts {
        condition: Term,
        value: Term,
        grip: Grip,
        is_promise: bool,
    },
    /// It is a part of an assertion.
    Gives(Term),
    Fails,
    /// It skips the test if the condition holds.
    Skips(Term),
    ExpectsFailure,
    /// It fails the test unless every assertion runs.
    Counts,
    /// It throws if it finds nothing.
    Finds,
}

fn asserts(condition: Term, value: Term) -> Meaning {
    Meaning::Asserts { condition, value, grip: Grip::Plain, is_promise: false }
}
