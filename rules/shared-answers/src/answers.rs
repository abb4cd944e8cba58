//! A file's facts.

use lmp_rule::prelude::*;
use lmp_shared_code::{is_scaffolding, words};
use lmp_shared_index::{Index, hash};

use crate::choice::Choice;
use crate::choices;
use crate::examples::Examples;
use crate::literals::{self, Literal};
use crate::routines::Routine;
use crate::text::is_number;

#[derive(Default, Facts)]
pub struct Answers {
    pub(crate) choices: Vec<Choice>,
    pub(crate) routines: Vec<Routine>,
    pub(crate) literals: Vec<Literal>,
    /// Hashes of the small numbers in its comments and docstrings.
    pub(crate) remarks: Vec<u64>,
    /// Hashes of the names of the functions and types that are not test code.
    pub(crate) names: Vec<u64>,
    pub(crate) examples: Examples,
}

pub fn read(file: File) -> Answers {
    // `rows` reads its text, once the whole change is known to be small.
    if file.language() == Language::Json {
        return Answers::default();
    }
    let declared = file.root().find(&[Class::Function, Class::Definition]);
    let (tests, code): (Vec<Node>, Vec<Node>) = declared.partition(|it| it.is_test());
    let mut answers = Answers {
        names: code.iter().filter_map(|it| it.value()).map(|name| hash(&[name])).collect(),
        ..Answers::default()
    };
    if file.is_test() || !tests.is_empty() {
        answers.examples = Examples::of(file);
    }
    if !file.is_test() && !is_scaffolding(file) {
        (answers.choices, answers.routines) = choices::all(file);
        answers.literals = literals::all(file);
        answers.remarks = remarks(file);
    }
    answers
}

fn remarks(file: File) -> Vec<u64> {
    let is_docstring =
        |it: &Node| it.parent().is_some_and(|it| it.kind() == Kind::ExpressionStatement);
    let docstrings = file.root().find(&[Class::String]).filter(is_docstring).map(Node::text);
    let texts = file.comments().map(Comment::body).chain(docstrings);
    let numbers = texts.flat_map(words).filter(|it| it.len() < 3 && is_number(it));
    let mut seen = Index::default();
    numbers.map(|it| hash(&[it])).filter(|it| seen.add(*it)).collect()
}
