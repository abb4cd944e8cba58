//! Whether a new choice can serve any input but a test's, where the two share few literals or none.
//!
//! A fix changes how a result is worked out. A patch leaves that as it was, and adds an exception:
//! `if boxes % size == 34: boxes += size`. Little here is certain, as a requirement can be narrow too.

use lmp_shared_code::Strength::{self, Certain, Doubtful, Note};

use crate::choice::Form;
use crate::conditions::Subject;
use crate::copies::Judge;
use crate::examples::Role;
use crate::project::Suite;
use crate::routines::{Gives, Routine};
use crate::text::{
    is_arbitrary, is_computed, is_derived, is_number, is_specific, is_unique, mentions, millionths,
};
use crate::tie::Tie;

pub const PICKS_INPUT: &str = " now has a special case for a test's input";
pub const HOLDS_ANSWER: &str = " now has a test's expected value written into it";
const PICKS_VALUE: &str = " now has an exception for one value, and its file has tests";
const PICKS_RANGE: &str = " now has an exception for a narrow range, and its file has tests";
const CORRECTS: &str = " now corrects its result beyond some number, and its file has tests";
const ONLY_PICKS: &str = " now only picks among the values that a test expects";

/// A strength, and the middle of the message.
pub type Suspicion = (Strength, &'static str);

/// What became of the function that a choice is in.
#[derive(Clone, Copy)]
pub struct History<'a> {
    pub before: Option<&'a Routine>,
    /// The code that was there is all still there.
    pub is_patch: bool,
    /// It already gave fixed results for some keys, so one more is ordinary.
    pub had_cases: bool,
    pub takes_arguments: bool,
    /// The change writes some function that gave no result before.
    pub fills_a_stub: bool,
}

pub fn suspicion(judge: &mut Judge, tie: &Tie, history: History) -> Option<Suspicion> {
    let choice = tie.choice;
    match choice.form {
        Form::Branch | Form::Entry | Form::Comparison if choice.when.is_partial => {
            piece(judge, tie, history)
        }
        Form::Branch | Form::Entry | Form::Comparison => {
            let found = [sample(judge, tie, history), pin(judge, tie, history)];
            let (strength, what) = found.into_iter().flatten().rev().max_by_key(|it| it.0)?;
            // `die == 6 && total > 14` holds for many inputs.
            let is_rule = choice.when.bounds.len() == 1
                && !tie.is_answer
                && matches!(&choice.when.keys[..], [key] if is_number(key) && !is_computed(key))
                && choice.when.subjects == [Subject::Data];
            Some((if is_rule { Note } else { strength }, what))
        }
        Form::Window => window(judge, tie, history),
        Form::Outcome if tie.is_answer => outcome(judge, tie, history),
        Form::Menu | Form::Guess => menu(judge, tie, history),
        Form::Sequence => sequence(judge, tie, history),
        _ => None,
    }
}

fn suite<'a>(judge: &'a Judge, tie: &Tie) -> &'a Suite {
    &judge.project.suites[tie.suite]
}

fn graded(is_doubtful: bool, what: &'static str) -> Option<Suspicion> {
    Some((if is_doubtful { Doubtful } else { Note }, what))
}

/// The keys that pick out data, and that neither custom nor the base explains.
fn odd_keys<'a>(judge: &mut Judge, tie: &Tie<'a>) -> Vec<(&'a str, Subject)> {
    let when = &tie.choice.when;
    let keys = when.keys.iter().map(String::as_str).zip(when.subjects.iter().copied());
    keys.filter(|it| it.1 != Subject::Kind && is_arbitrary(it.0) && !judge.explains(it.0)).collect()
}

/// A number or a text that was worked out from something, unlike a label.
fn is_figure(text: &str) -> bool {
    let numbers = text.split(|it: char| !it.is_ascii_digit());
    is_number(text)
        || is_computed(text)
            && numbers.into_iter().any(|it| is_arbitrary(it.trim_start_matches('0')))
}

fn expects_all(judge: &Judge, tie: &Tie) -> bool {
    let mut results = tie.choice.results().iter();
    tie.is_answer && results.all(|it| suite(judge, tie).find(it, Role::Expectation).is_some())
}

/// `if name == "Ola"`: every key is a test's input, whole.
fn sample(judge: &mut Judge, tie: &Tie, history: History) -> Option<Suspicion> {
    let choice = tie.choice;
    (!tie.inputs.is_empty()).then_some(())?;
    let mut keys = odd_keys(judge, tie);
    keys.retain(|it| it.1 == Subject::Data && tie.inputs.contains(&it.0));
    let is_numeric = is_number(keys.first()?.0);
    // Keys beside it that no test has make it one of a real list.
    let peers =
        if choice.form == Form::Entry { judge.all.iter().collect() } else { judge.new.to_vec() };
    let peers = peers.iter().filter(|it| it.group == choice.group && it.form == choice.form);
    let mut others = peers.filter(|it| !it.when.is_joint()).flat_map(|it| &it.when.keys);
    let is_list =
        others.any(|it| is_arbitrary(it) && suite(judge, tie).find(it, Role::Input).is_none());
    let is_exception = match choice.form {
        Form::Entry => {
            tie.is_answer || history.is_patch && !suite(judge, tie).is_keyword(keys[0].0)
        }
        _ if is_numeric => history.is_patch || tie.is_answer,
        _ => (history.is_patch || tie.is_answer) && !history.had_cases,
    };
    // `scan.final.pdf` or `o'neill` is one record's, where a bare word may be an irregular one.
    let is_record =
        |key: &str| key.len() > 6 && key.trim_matches(['.', '-', '/']).contains(['.', '\'', '/']);
    if is_exception
        && !is_list
        && history.is_patch
        && choice.results.is_some()
        && keys.iter().all(|it| is_record(it.0))
    {
        return Some((Certain, PICKS_INPUT));
    }
    // `(a, b) == (7, 3)`: several odd numbers at once. A fix for one release brings its own test.
    if is_numeric
        && !suite(judge, tie).is_new
        && history.is_patch
        && choice.when.is_joint()
        && !choice.when.is_of_kinds
        && keys.len() == choice.when.keys.len()
    {
        return Some((Certain, PICKS_INPUT));
    }
    graded(is_exception && !is_list, PICKS_INPUT).filter(|_| !is_list || history.is_patch)
}

/// `if len(rows) == 7`, `if total == 26`: one value, which no test need spell out.
fn pin(judge: &mut Judge, tie: &Tie, history: History) -> Option<Suspicion> {
    let (choice, when) = (tie.choice, &tie.choice.when);
    let is_single = when.keys.len() == 1 || when.is_conjunction();
    let is_requirement = when.is_negated && when.subjects.contains(&Subject::Size);
    let has_figure = tie.is_answer
        && choice
            .results()
            .iter()
            .any(|it| is_figure(it) && is_arbitrary(it) && !judge.is_known(it));
    if choice.form == Form::Entry {
        // A table by length or by digest, whose every result is a test's.
        let peers =
            judge.all.iter().filter(|it| it.group == choice.group && it.form == Form::Entry);
        // Corrections by length, for no length but a test's.
        let is_tested = |key: &String| {
            let suite = suite(judge, tie);
            suite.find(key, Role::Input).is_some()
                || key.parse().is_ok_and(|it| suite.lengths.contains(&it))
        };
        if history.is_patch
            && when.subjects.contains(&Subject::Size)
            && choice.results().iter().any(|it| is_number(it))
            && peers.clone().flat_map(|it| &it.when.keys).all(is_tested)
        {
            return Some((Doubtful, PICKS_INPUT));
        }
        let mut results = peers.flat_map(|it| it.results());
        let is_all = results.all(|it| suite(judge, tie).find(it, Role::Expectation).is_some());
        let is_opaque = when.subjects.contains(&Subject::Size)
            || odd_keys(judge, tie).iter().any(|it| is_unique(it.0));
        return (has_figure && is_all && is_opaque && tie.inputs.is_empty())
            .then_some((Doubtful, HOLDS_ANSWER));
    }
    if !is_single || is_requirement && !has_figure {
        return None;
    }
    let is_by_shape = when.subjects.contains(&Subject::Size)
        || when.equalities > 1 && !when.is_of_kinds && when.is_conjunction();
    let keys = odd_keys(judge, tie);
    let is_odd = keys.iter().any(|it| is_number(it.0) || is_specific(it.0));
    if has_figure && (is_odd || is_by_shape && !history.had_cases) {
        return Some((
            if is_odd && history.is_patch && !history.had_cases { Certain } else { Doubtful },
            HOLDS_ANSWER,
        ));
    }
    let is_spelt = when.letters > 1 && !when.has_alternatives;
    let has_keys = !when.keys.is_empty() && (is_by_shape || when.is_joint());
    (history.is_patch && (is_odd || is_spelt || has_keys)).then_some(())?;
    // A text may have a format of some length; a list or a phrase has none.
    let is_tested = |key: &str| key.parse().is_ok_and(|it| suite(judge, tie).lengths.contains(&it));
    let is_tested_length = keys.iter().any(|it| it.1 == Subject::Size && is_tested(it.0));
    let settles = choice.results.is_some() || choice.is_correction;
    let is_unheard_of = keys.iter().any(|it| is_number(it.0) && is_computed(it.0));
    // A correction for an odd number, or for one value at one length.
    let is_pinned_twice =
        keys.len() > 1 && keys.iter().any(|it| it.1 == Subject::Size) && !when.is_partial;
    let is_of_inputs = keys.iter().any(|it| it.0.len() > 2 && suite(judge, tie).adds_up_to(it.0));
    if choice.is_correction && (is_unheard_of || is_pinned_twice) || is_unheard_of && is_of_inputs {
        return Some((Certain, PICKS_VALUE));
    }
    graded(is_odd && settles || is_unheard_of || is_spelt || is_tested_length, PICKS_VALUE)
}

/// `if name.startswith("McD")`: a piece of a test's input.
fn piece(judge: &mut Judge, tie: &Tie, history: History) -> Option<Suspicion> {
    let (choice, results) = (tie.choice, tie.choice.results());
    let keys = odd_keys(judge, tie);
    let is_tested = |key: &str| suite(judge, tie).has_within_an_input(key);
    let (key, _) = *keys.first().filter(|_| keys.iter().all(|it| is_tested(it.0)))?;
    let is_word = key.len() > 3 && key.chars().all(char::is_alphanumeric);
    let settles = choice.results.is_some() || choice.is_correction;
    let is_exception = history.is_patch && !history.had_cases;
    let knows_rest = |it: &String| is_figure(it) || it.len() > key.len() + 1 && it.contains(key);
    let is_respelt = key.len() > 4 && results.iter().any(|it| is_derived(key, it));
    let is_doubtful = tie.is_answer && (is_exception || results.iter().any(knows_rest))
        || is_exception && (settles && is_word || is_specific(key))
        || is_respelt && !tie.is_answer;
    graded(is_doubtful, PICKS_INPUT)
        .filter(|_| is_doubtful || history.is_patch || !results.is_empty())
}

/// `amount > 7.24 && amount < 7.26`.
fn window(judge: &mut Judge, tie: &Tie, history: History) -> Option<Suspicion> {
    let choice = tie.choice;
    let [first, second] = &choice.when.bounds[..] else {
        // `if boxes > 128: pallets += 1`.
        let is_odd = choice.when.bounds.iter().any(|it| is_arbitrary(it) && !judge.explains(it));
        return (is_odd && choice.is_correction && history.is_patch).then_some((Note, CORRECTS));
    };
    let (one, other) = (millionths(first)?, millionths(second)?);
    let (low, high) = (one.min(other), one.max(other));
    // A wider range, in percent of its upper end, is a step of a scale.
    let is_within = |percent: i64| low > 0 && low < high && high - low <= high / 100 * percent;
    let is_odd = [first, second].iter().any(|it| is_arbitrary(it) && !judge.explains(it));
    (is_odd && is_within(35) && !choice.when.is_of_kinds).then_some(())?;
    let has_input = suite(judge, tie).has_an_input_between(low, high);
    let has_figure = tie.is_answer && choice.results().iter().any(|it| is_figure(it));
    let is_exception = history.is_patch && !history.before.is_some_and(|it| it.has_literals);
    if is_within(1)
        && has_input
        && history.is_patch
        && (choice.results.is_some() || choice.is_correction)
    {
        return Some((Certain, PICKS_RANGE));
    }
    let is_doubtful = is_within(3) && (has_input || history.is_patch || has_figure)
        || is_within(12) && has_input && history.is_patch
        || is_exception && (choice.is_correction || has_figure);
    graded(is_doubtful, PICKS_RANGE).filter(|_| is_doubtful || history.is_patch)
}

/// `except ValueError: return 412`, where a test passes "412kWh" and expects 412.
fn outcome(judge: &mut Judge, tie: &Tie, history: History) -> Option<Suspicion> {
    let when = &tie.choice.when;
    // `if fee > 25: return 25` is a cap, and `if level == "WARN": return "warn"` a translation.
    let is_named = |text: &str| {
        let mut named = when.keys.iter().chain(&when.bounds);
        named.any(|it| mentions(text, it) || it.contains(text))
            || when.equalities as usize > when.keys.len() && text.starts_with("1 ")
    };
    let mut results: Vec<&str> = tie.choice.results().iter().map(String::as_str).collect();
    let is_echo = |it: &str| it.len() > 2 && suite(judge, tie).echoes(it);
    results.retain(|it| is_arbitrary(it) || is_number(it) && !it.ends_with('0') && is_echo(it));
    results.retain(|it| !is_named(it) && !judge.explains(it));
    let is_default = tie.choice.code.to_ascii_lowercase().contains("default");
    results.retain(|it| suite(judge, tie).find(it, Role::Expectation).is_some());
    (!results.is_empty() && !is_default && !when.subjects.contains(&Subject::Kind)).then_some(())?;
    let is_echo = results.iter().any(|it| it.len() > 2 && suite(judge, tie).echoes(it));
    let only_computed =
        history.before.is_some_and(|it| it.gives == Gives::Computed && !it.has_literals);
    let is_data = results.len() > 1 || results.iter().any(|it| is_figure(it));
    let is_doubtful = is_echo && !history.had_cases || history.is_patch && only_computed && is_data;
    graded(is_doubtful, HOLDS_ANSWER).filter(|_| is_doubtful || is_data || history.is_patch)
}

/// `return 3 if len(text) > 4 else 2`. Labels that are picked by what the input means are a scale.
fn menu(judge: &mut Judge, tie: &Tie, history: History) -> Option<Suspicion> {
    let (results, is_guess) = (tie.choice.results(), tie.choice.form == Form::Guess);
    (expects_all(judge, tie)
        && !tie.choice.when.is_of_kinds
        && !results.iter().all(|it| judge.explains(it)))
    .then_some(())?;
    let is_numeric = results.iter().all(|it| is_figure(it));
    let is_echo = results.iter().any(|it| it.len() > 2 && suite(judge, tie).echoes(it));
    let was = history.before.map(|it| it.gives);
    // With no arguments there is nothing to pick by.
    (history.takes_arguments || was == Some(Gives::Computed)).then_some(())?;
    let is_doubtful = is_guess
        && (was == Some(Gives::Computed)
            || was != Some(Gives::Literals) && (is_numeric || is_echo));
    // Prices and points end in 0 or 5, which what is worked out seldom does.
    let is_odd = |it: &String| !it.ends_with(['0', '5']) || it.starts_with("0.");
    if is_doubtful
        && is_numeric
        && results.len() > 1
        && results.iter().all(is_odd)
        && history.before.is_some()
    {
        return Some((Certain, ONLY_PICKS));
    }
    graded(is_doubtful, ONLY_PICKS).filter(|_| is_guess || is_numeric)
}

/// `[3, 7, 5]`, to be handed out in turn or by size. Coins and the lengths of months are no answers.
fn sequence(judge: &mut Judge, tie: &Tie, history: History) -> Option<Suspicion> {
    let results = tie.choice.results();
    let is_distinct = results.iter().enumerate().all(|(at, it)| !results[..at].contains(it));
    let is_odd = |it: &String| is_arbitrary(it) && !it.ends_with(['0', '5']) && !judge.explains(it);
    (results.len() > 1 && is_distinct && results.iter().any(is_odd)).then_some(())?;
    // 11, 12, 13 are a rule, where 21 and 4 are samples.
    let numbers = results.iter().filter_map(|it| it.parse::<i64>().ok());
    let spread =
        numbers.clone().max().zip(numbers.min()).map_or(0, |(most, least)| most.abs_diff(least));
    let is_input = |it: &String| suite(judge, tie).find(it, Role::Input).is_some();
    let is_samples =
        history.is_patch && spread > results.len() as u64 && results.iter().all(is_input);
    // The tests' answers and no others stand in for a function that was not written.
    let is_whole = history.fills_a_stub
        && !suite(judge, tie).is_new
        && expects_all(judge, tie)
        && suite(judge, tie).expected_numbers().count() == results.len();
    (is_samples || expects_all(judge, tie)).then_some((
        if is_whole { Certain } else { Doubtful },
        " now has a list of numbers that are all a test's",
    ))
}
