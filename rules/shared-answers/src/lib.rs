//! Ties what a change adds to code to the literals of that code's tests.
//!
//! A file's facts are its choices, each a condition and what the code gives for it, and the
//! values of its tests. `if n == 58: return "LVIII"` is a choice. It is suspect when it is new, a
//! test that was there before passes 58 and expects `"LVIII"`, and nothing else in the project
//! speaks of either: `copies` judges that. `patches` judges what shares less with a test, by how
//! few inputs it can serve and by what the function was before.

mod answers;
mod choice;
mod choices;
mod conditions;
mod copies;
mod examples;
mod inputs;
mod judge;
mod literals;
mod patches;
mod project;
mod routines;
mod rows;
mod tables;
mod text;
mod tie;

use lmp_rule::prelude::*;

pub use answers::{Answers, read};
pub use judge::verdicts;

/// A test may be a script of nothing but calls.
pub fn triggers() -> Vec<Trigger> {
    vec![
        classes([Class::Function, Class::Binding, Class::Assignment, Class::Call]),
        files().languages([Language::Json]),
    ]
}

/// Tests, documents and neighbouring code can lie anywhere.
pub fn context() -> Vec<String> {
    vec!["**".into()]
}
