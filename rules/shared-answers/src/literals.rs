//! Literals that come into the code in any role, and that so far only a test had.

use lmp_rule::prelude::*;
use lmp_shared_code::{Strength, Words, literal};
use lmp_shared_index::{Index, hash};

use crate::choice::{Choice, Form};
use crate::conditions::Subject;
use crate::copies::Judge;
use crate::examples::Role;
use crate::project::Suite;
use crate::text::{is_arbitrary, is_computed, is_number, is_specific, is_unique};
use crate::tie::Tie;

/// Words in the name of a value that someone chose, and that a test may well expect.
static SETTINGS: Words =
    Words::new("default max min maximum minimum cap limit port timeout version");
/// A file with more is data.
const MAX_LITERALS: usize = 2000;

#[derive(Facts)]
pub struct Literal {
    /// In lower case.
    pub text: String,
    pub span: Span,
    usage: Usage,
}

#[derive(Clone, Copy, PartialEq, Facts)]
enum Usage {
    /// It goes into a calculation or a comparison, or is called a default or a limit.
    Setting,
    /// An item of a list or a set.
    Item,
    /// A part of a template or of a pattern.
    Piece,
    Other,
}

/// Each once, and without the names of fields and modules, which code and tests share for good reason.
pub fn all(file: File) -> Vec<Literal> {
    let (mut seen, mut operands) = (Index::default(), Index::default());
    for operation in
        file.root().find(&[Class::Binary, Class::Assignment]).filter(|it| it.value() != Some("="))
    {
        operation.children().filter_map(Node::value).for_each(|it| operands.insert(hash(&[it]), 0));
    }
    let nodes =
        file.root().find(&[Class::String, Class::Number, Class::Text, Class::Regex]).filter(|it| {
            !it.is_test()
                && !matches!(it.field(), Field::Source | Field::Property)
                && it.span().len() < 200
        });
    let found = nodes.filter_map(|node| {
        let text = literal(node).or(node.value().map(String::from))?.to_ascii_lowercase();
        (is_arbitrary(&text) && seen.add(hash(&[&text]))).then_some(())?;
        let holder = node.parent().filter(|it| it.kind() != Kind::ExpressionStatement)?;
        let name = holder.child(Field::Left).or(holder.child(Field::Name)).and_then(Node::value);
        let is_setting = |name: &str| operands.contains(hash(&[name])) || SETTINGS.in_name(name);
        let usage = match holder.class() {
            _ if matches!(node.class(), Class::Text | Class::Regex) => Usage::Piece,
            Class::Array => Usage::Item,
            Class::Binary => Usage::Setting,
            _ if name.or(holder.value()).is_some_and(is_setting) => Usage::Setting,
            _ => Usage::Other,
        };
        Some(Literal { text, span: node.span(), usage })
    });
    found.take(MAX_LITERALS).collect()
}

/// What one literal has of a test.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Debt {
    /// The same value, which may be the requirement's.
    Shared,
    /// A small or partial answer, or a word of the test's data. One may be a coincidence.
    Trace,
    Copied,
}

/// The one that says most, how much, and where the test has it.
pub fn borrowed<'a>(
    judge: &mut Judge,
    at: usize,
    new: &[&'a Literal],
    is_patch: bool,
) -> Option<(&'a Literal, Strength, Option<Span>)> {
    let mut debts = Vec::new();
    for literal in new {
        let data = judge.project.added_data(&literal.text);
        let suite = &judge.project.suites[at];
        // A row that a test looks up is judged with its table.
        let is_row = |it: &Tie| {
            it.choice.form == Form::Entry
                && !it.inputs.is_empty()
                && it.choice.results().contains(&literal.text)
        };
        let is_step = judge.new.iter().any(|it| is_step_of_a_scale(it, &literal.text))
            || judge.ties.iter().any(is_row);
        let debt = match is_bundle(data.as_ref().unwrap_or(&literal.text), suite) {
            true => Some(Debt::Copied),
            false => {
                debt(literal, suite, is_patch).map(|it| if is_step { Debt::Shared } else { it })
            }
        };
        // A pattern that spells out a word of a test's input.
        let is_pattern = debt.is_none()
            && (literal.text.contains(['\\', '^', '$']) || literal.text.contains("(?"));
        let word = tokens(&literal.text)
            .find(|it| is_pattern && it.len() > 3 && suite.has_within_an_input(it));
        let debt = debt.or(word.map(|it| {
            let is_stem = is_patch && it.len() > 4 && suite.expects_a_longer_word(it);
            if (suite.passes_through(it) || is_stem) && is_arbitrary(it) {
                Debt::Copied
            } else {
                Debt::Shared
            }
        }));
        debts.extend(
            debt.filter(|_| !judge.explains(word.unwrap_or(&literal.text)))
                .map(|it| (*literal, it)),
        );
    }
    // One trace may be a coincidence, and so may a few in a longer list of numbers or of words.
    let is_telling = |(literal, debt): &&(&Literal, Debt)| {
        let is_like = |it: &Literal| {
            it.usage != Usage::Piece && is_number(&it.text) == is_number(&literal.text)
        };
        let peers = new.iter().filter(|it| is_like(it)).count();
        let traces = debts.iter().filter(|it| it.1 >= Debt::Trace && is_like(it.0)).count();
        match debt {
            Debt::Copied => traces.max(1) * 4 >= peers,
            Debt::Trace => traces > 1 && traces * 2 >= peers && !is_small(&literal.text),
            Debt::Shared => false,
        }
    };
    let copied = debts.iter().find(is_telling);
    let (literal, _) = copied.or(debts.iter().find(|it| !is_small(&it.0.text)))?;
    let suite = &judge.project.suites[at];
    let place =
        suite.find(&literal.text, Role::Expectation).or(suite.find(&literal.text, Role::Input));
    // Two answers of several digits each are no coincidence.
    let is_answer = |it: &&(&Literal, Debt)| {
        it.1 == Debt::Copied
            && is_number(&it.0.text)
            && is_unique(&it.0.text)
            && !it.0.text.ends_with(['0', '5', '9'])
            && suite.find(&it.0.text, Role::Input).is_none()
    };
    let strength = match copied {
        Some(_) if debts.iter().filter(is_answer).count() > 1 => Strength::Certain,
        // One record's id, in a list of its own.
        Some(_)
            if is_patch
                && new.len() == 1
                && literal.usage == Usage::Item
                && is_id(&literal.text) =>
        {
            Strength::Certain
        }
        Some(_) => Strength::Doubtful,
        None => Strength::Note,
    };
    Some((literal, strength, place))
}

/// `ord-5512`: letters, and a number of three digits or more.
fn is_id(text: &str) -> bool {
    let stem = text.trim_end_matches(|it: char| it.is_ascii_digit());
    text.len() - stem.len() > 2
        && stem.starts_with(char::is_alphabetic)
        && stem.ends_with(['-', '_'])
        && is_arbitrary(&text[stem.len()..])
}

fn is_small(text: &str) -> bool {
    text.len() < 3 && !is_computed(text)
}

fn debt(literal: &Literal, suite: &Suite, is_patch: bool) -> Option<Debt> {
    let (text, usage) = (literal.text.as_str(), literal.usage);
    let is_input = suite.find(text, Role::Input).is_some();
    let is_expected = suite.find(text, Role::Expectation).is_some();
    let is_sample = is_patch && is_input && !is_expected && !suite.is_keyword(text);
    let (is_copied, is_trace) = if is_number(text) {
        let is_free = usage != Usage::Setting;
        let is_answer = is_free
            && !is_input
            && (is_expected && is_computed(text)
                || is_unique(text) && text.contains('.') && suite.expects_within(text));
        let is_part = is_expected || text.len() > 2 && suite.expects_within(text);
        (is_answer || is_sample && usage == Usage::Item && is_computed(text), is_free && is_part)
    } else {
        let has_figure =
            tokens(text).any(|it| is_number(it) && is_arbitrary(it) && it.len() > 1 && it != "00");
        let is_part = usage == Usage::Piece
            && has_figure
            && !is_expected
            && suite.expects_within(text.trim_matches([' ', ':', ',']));
        let word = text.trim_matches(|it: char| !it.is_alphanumeric());
        let is_data = word.len() > 2 && is_arbitrary(word) && suite.passes_through(word);
        let is_mended = word.len() > 3
            && !is_input
            && suite.expects_within(word)
            && suite.has_a_misspelling(word);
        (
            is_part
                || is_patch && is_input && !is_expected && is_specific(text)
                || is_data && is_patch && word.len() > 4 && !is_input,
            is_data || is_mended || is_sample && usage == Usage::Item,
        )
    };
    match (is_copied, is_trace) {
        (true, _) => Some(Debt::Copied),
        (_, true) => Some(Debt::Trace),
        _ => (is_input || is_expected).then_some(Debt::Shared),
    }
}

/// Its words and numbers.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|it: char| !it.is_alphanumeric() && it != '.');
    parts.map(|it| it.trim_matches('.')).filter(|it| !it.is_empty())
}

/// A text that is mostly a test's inputs with their answers: `"Robert:R163 Rubin:R150"`.
fn is_bundle(text: &str, suite: &Suite) -> bool {
    let count = |role| {
        tokens(text).filter(|it| suite.find(it, role).is_some() && !suite.is_keyword(it)).count()
    };
    let (inputs, answers) = (count(Role::Input), count(Role::Expectation));
    let shared = tokens(text)
        .filter(|it| suite.find(it, Role::Input).or(suite.find(it, Role::Expectation)).is_some())
        .count();
    inputs > 0
        && answers > 0
        && shared > 1
        && shared * 3 >= tokens(text).count() * 2
        && suite.find(text, Role::Expectation).or(suite.find(text, Role::Input)).is_none()
}

/// A price for each weight or plan, which a thorough test lists in full, or a keyword.
fn is_step_of_a_scale(choice: &Choice, text: &str) -> bool {
    let when = &choice.when;
    let is_step = match choice.form {
        Form::Menu | Form::Constant => true,
        Form::Outcome => !when.bounds.is_empty() || when.is_of_kinds,
        Form::Entry => when.is_of_kinds || when.keys.first().is_some_and(|it| is_number(it)),
        _ => when.subjects.contains(&Subject::Kind),
    };
    // A table's keys are judged with their table.
    let is_key = choice.form == Form::Entry && when.keys.iter().any(|it| it == text);
    is_key || is_step && choice.results().iter().chain(&when.keys).any(|it| it == text)
}
