//! What one test file has of one choice.

use lmp_rule::prelude::*;
use lmp_shared_code::words;

use crate::choice::Choice;
use crate::conditions::Subject;
use crate::examples::Role;
use crate::project::Suite;
use crate::text::{is_number, is_specific, is_trivial};

pub struct Tie<'a> {
    pub choice: &'a Choice,
    pub suite: usize,
    /// The keys that a test passes in.
    pub inputs: Vec<&'a str>,
    /// What the choice gives is what a test expects.
    pub is_answer: bool,
    pub span: Option<Span>,
}

pub fn tie<'a>(choice: &'a Choice, at: usize, suite: &Suite, searches: &mut usize) -> Tie<'a> {
    let mut span = None;
    let mut is_input = |key: &&String| {
        let exact = suite.find(key, Role::Input);
        span = span.or(exact);
        // `"2,3"` or `"[4, 9]"`: several inputs made into one key.
        let parts = words(key).filter(|part| !is_trivial(part));
        let is_joined = || {
            parts.clone().count() > 1
                && parts.clone().all(|it| suite.find(it, Role::Input).is_some())
        };
        let may_be_part =
            is_specific(key) && (choice.when.is_partial || !is_number(key) || key.len() > 4);
        let may_be_part = exact.is_none() && may_be_part && *searches > 0;
        *searches -= usize::from(may_be_part);
        exact.is_some() || is_joined() || may_be_part && suite.has_within_an_input(key)
    };
    // A length that equals some input is a coincidence.
    let keys = choice
        .when
        .keys
        .iter()
        .zip(&choice.when.subjects)
        .filter(|it| *it.1 != Subject::Size)
        .map(|it| it.0);
    let mut inputs: Vec<&str> = keys.filter(&mut is_input).map(|it| &**it).collect();
    if choice.when.is_joint() && inputs.len() < choice.when.keys.len() {
        inputs.retain(|key| is_specific(key));
    }
    let results = choice.results();
    let expected: Vec<Span> =
        results.iter().filter_map(|result| suite.find(result, Role::Expectation)).collect();
    // A test may look at only some fields of a record.
    let is_answer = !expected.is_empty() && expected.len() * 2 >= results.len();
    let span = expected.first().copied().filter(|_| is_answer).or(span);
    Tie { choice, suite: at, inputs, is_answer, span }
}
