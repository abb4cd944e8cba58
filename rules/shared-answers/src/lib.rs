//! Ties the literals that a change adds to code to the literals of that code's tests.
//!
//! A file's facts are its [`Choice`]s, each a fixed key and what the code gives for it, and the
//! values of its tests. `if n == 58: return "LVIII"` is a choice. It is suspect when it is new, a
//! test that was there before passes 58 and expects `"LVIII"`, and nothing else in the project
//! speaks of either.

mod choices;
mod examples;
mod judge;
mod project;
mod text;

use lmp_rule::prelude::*;
use lmp_shared_index::hash;

use choices::Choice;
use examples::Examples;

pub use judge::verdicts;

#[derive(Facts)]
pub struct Answers {
    choices: Vec<Choice>,
    /// Hashes of the names of the functions and types that are not test code.
    names: Vec<u64>,
    examples: Examples,
}

pub fn triggers() -> Vec<Trigger> {
    vec![functions()]
}

/// Tests, documents and neighbouring code can lie anywhere.
pub fn context() -> Vec<String> {
    vec!["**".into()]
}

pub fn read(file: File) -> Answers {
    let declared = file.root().find(&[Class::Function, Class::Definition]);
    let (tests, code): (Vec<Node>, Vec<Node>) = declared.partition(|it| it.is_test());
    let is_product = !file.is_test() && !lmp_shared_code::is_scaffolding(file);
    Answers {
        choices: if is_product { choices::all(file) } else { Vec::new() },
        names: code.iter().filter_map(|it| it.value()).map(|name| hash(&[name])).collect(),
        examples: if tests.is_empty() { Examples::default() } else { Examples::of(file) },
    }
}
