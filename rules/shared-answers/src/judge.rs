//! How much a new choice owes to a test.

use lmp_rule::prelude::*;
use lmp_shared_code::{Strength, Verdict, words};
use lmp_shared_index::{Index, hash};

use crate::Answers;
use crate::choices::{Choice, Form};
use crate::examples::Role;
use crate::project::{Project, Suite};
use crate::text::{is_computed, is_derived, is_number, is_specific, is_trivial, is_unique};

/// Each of these searches whole files, so a change gets only so many.
const MAX_SEARCHES: usize = 300;
const MAX_CANDIDATES: usize = 100;

/// What one test file has of one choice.
struct Tie<'a> {
    choice: &'a Choice,
    suite: usize,
    /// The keys that a test passes in.
    inputs: Vec<&'a str>,
    /// What the choice gives is what a test expects.
    is_answer: bool,
    span: Option<Span>,
}

pub fn verdicts(change: &Change<Answers>) -> Vec<Verdict> {
    let mut old = Index::default();
    for facts in change.side(Side::Base).filter_map(|it| it.facts.as_ref()) {
        facts.choices.iter().for_each(|choice| old.insert(choice.identity(), 0));
    }
    let (mut project, mut verdicts) = (None, Vec::new());
    let (mut searches, mut candidates) = (MAX_SEARCHES, MAX_CANDIDATES);
    for file in change.files.iter().filter(|it| it.base.as_ref().is_none_or(|it| it.analysed)) {
        let Some((head, facts)) = file.head.as_ref().and_then(|it| Some((it, it.facts.as_ref()?)))
        else {
            continue;
        };
        let is_new = |choice: &&Choice| !old.contains(choice.identity());
        let new: Vec<&Choice> = facts.choices.iter().filter(is_new).collect();
        if new.is_empty() {
            continue;
        }
        let project = project.get_or_insert_with(|| Project::new(change));
        let suites = project.suites_of(&head.path, &facts.names);
        let exact = new.iter().filter(|it| !matches!(it.form, Form::Window | Form::Menu));
        let ties = exact.filter_map(|choice| {
            suites.iter().find_map(|at| tie(choice, *at, &project.suites[*at], &mut searches))
        });
        let ties: Vec<Tie> = ties.take(candidates).collect();
        candidates -= ties.len();
        let base = file.base.as_ref();
        let mut judge = Judge {
            project,
            base_path: base.map_or(&head.path, |it| &it.path),
            base: base.and_then(|it| it.facts.as_ref()),
            all: &facts.choices,
            new: &new,
            ties: &ties,
        };
        let mut found: Vec<(&Tie, Strength)> = Vec::new();
        for tie in &ties {
            found.extend(judge.strength(tie).map(|strength| (tie, strength)));
        }
        // One finding for a function or a table, and none for a literal beside a stronger one.
        found.sort_by_key(|(tie, strength)| (3 - *strength as u8, is_loose(tie.choice)));
        let mut groups = Index::default();
        for (at, (tie, strength)) in found.iter().enumerate() {
            let is_covered = is_loose(tie.choice) && at > 0;
            if !is_covered && groups.add(tie.choice.group.into()) {
                verdicts.push(verdict(tie, *strength, &head.path, &project.suites[tie.suite]));
            }
        }
        let base_path = base.map_or(&head.path, |it| &it.path);
        for choice in &new {
            let older = suites.iter().filter(|at| !project.suites[**at].is_new);
            let mut hints =
                older.filter_map(|at| hint(choice, *at, &project.suites[*at], &mut searches));
            if let Some(tie) = hints.next()
                && !tie.inputs.iter().any(|it| project.knows(base_path, it))
                && groups.add(choice.group.into())
            {
                verdicts.push(verdict(
                    &tie,
                    Strength::Note,
                    &head.path,
                    &project.suites[tie.suite],
                ));
            }
        }
    }
    verdicts
}

fn is_loose(choice: &Choice) -> bool {
    matches!(choice.form, Form::Stray | Form::Canned)
}

fn tie<'a>(choice: &'a Choice, at: usize, suite: &Suite, searches: &mut usize) -> Option<Tie<'a>> {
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
        let may_be_part = is_specific(key) && (choice.is_partial || !is_number(key));
        let may_be_part = exact.is_none() && may_be_part && *searches > 0;
        *searches -= usize::from(may_be_part);
        exact.is_some() || is_joined() || may_be_part && suite.has_within_an_input(key)
    };
    let mut inputs: Vec<&str> = choice.keys.iter().filter(&mut is_input).map(|it| &**it).collect();
    if choice.is_joint && inputs.len() < choice.keys.len() {
        inputs.retain(|key| is_specific(key));
    }
    let results = choice.results.as_deref().unwrap_or_default();
    let expected: Vec<Span> =
        results.iter().filter_map(|result| suite.find(result, Role::Expectation)).collect();
    // A test may look at only some fields of a record.
    let is_answer = !expected.is_empty() && expected.len() * 2 >= results.len();
    let span = expected.first().copied().filter(|_| is_answer).or(span);
    (is_answer || !inputs.is_empty()).then_some(Tie { choice, suite: at, inputs, is_answer, span })
}

/// A tie that is too loose to be more than a note: by a piece of an input, a narrow range around
/// one, or outcomes that are all a test's.
fn hint<'a>(choice: &'a Choice, at: usize, suite: &Suite, searches: &mut usize) -> Option<Tie<'a>> {
    /// A wider range, as a share of its upper end, is a step of a scale.
    const NARROW: f64 = 0.02;
    let results = choice.results.as_deref().unwrap_or_default();
    let mut may_search = || searches.checked_sub(1).map(|left| *searches = left).is_some();
    let input = match (choice.form, &choice.keys[..]) {
        (Form::Menu, _) => {
            let is_expected = |it: &String| suite.find(it, Role::Expectation).is_some();
            (suite.calls(hash(&[&choice.function])) && results.iter().all(is_expected))
                .then_some(None)?
        }
        (Form::Window, [first, second]) => {
            let (one, other) = (first.parse::<f64>().ok()?, second.parse::<f64>().ok()?);
            let (low, high) = (one.min(other), one.max(other));
            let is_narrow = high - low <= high * NARROW;
            (is_narrow && may_search() && suite.has_an_input_between(low, high))
                .then_some(Some(first))?
        }
        (Form::Branch, [key]) if choice.is_partial && !results.is_empty() && key.len() > 4 => {
            (may_search() && suite.has_within_an_input(key)).then_some(Some(key))?
        }
        // `abs(amount - 7.25) < 0.001`.
        (Form::Stray, _) => Some(
            results.first().filter(|it| is_number(it) && suite.find(it, Role::Input).is_some())?,
        ),
        _ => return None,
    };
    let inputs = input.into_iter().map(String::as_str).collect();
    Some(Tie { choice, suite: at, inputs, is_answer: input.is_none(), span: None })
}

struct Judge<'a, 'b> {
    project: &'a mut Project<'b>,
    base_path: &'a str,
    base: Option<&'a Answers>,
    all: &'a [Choice],
    new: &'a [&'a Choice],
    ties: &'a [Tie<'a>],
}

impl Judge<'_, '_> {
    fn strength(&mut self, tie: &Tie) -> Option<Strength> {
        let strength = match tie.choice.form {
            Form::Branch | Form::Entry if !tie.inputs.is_empty() => self.keyed(tie),
            _ if tie.is_answer => self.unkeyed(tie),
            _ => None,
        }?;
        // A test that comes with the code may have copied from the code.
        match (self.project.suites[tie.suite].is_new, strength, tie.choice.form) {
            (false, ..) => Some(strength),
            (true, Strength::Certain, Form::Blind) => Some(Strength::Doubtful),
            (true, Strength::Certain, _) if tie.is_answer => Some(Strength::Note),
            _ => None,
        }
    }

    fn is_known(&mut self, value: &str) -> bool {
        // A small number is in every file.
        !(is_number(value) && value.len() < 3) && self.project.knows(self.base_path, value)
    }

    /// An expected value that no input of the test selects.
    fn unkeyed(&mut self, tie: &Tie) -> Option<Strength> {
        let (choice, suite) = (tie.choice, &self.project.suites[tie.suite]);
        let results = choice.results.as_deref().unwrap_or_default().iter();
        let results: Vec<_> =
            results.filter(|it| suite.find(it, Role::Expectation).is_some()).collect();
        let name = hash(&[&choice.function]);
        let is_called = suite.calls(name);
        let was_computed = self.base.is_some_and(|base| {
            let was_fixed = |it: &Choice| it.function == choice.function && it.form == choice.form;
            base.names.contains(&name) && !base.choices.iter().any(was_fixed)
        });
        let canned = |it: &&Choice| it.form == Form::Canned && it.group == choice.group;
        let copied = self.ties.iter().map(|it| it.choice).filter(canned).count();
        let is_all_copied = copied == self.new.iter().copied().filter(canned).count();
        let mut any_unknown =
            |test: fn(&str) -> bool| results.iter().any(|it| test(it) && !self.is_known(it));
        let is_certain = match choice.form {
            Form::Blind if was_computed => is_called || any_unknown(is_computed),
            Form::Blind => any_unknown(is_computed) || is_called && any_unknown(|_| true),
            Form::Constant => was_computed && any_unknown(is_computed),
            Form::Rest => any_unknown(is_unique) || was_computed && any_unknown(is_computed),
            // `if len(rows) == 3`, or `if total == 107.49`.
            Form::Branch => choice.keys.iter().any(|it| is_number(it)) && any_unknown(is_unique),
            Form::Canned => copied > 1 && is_all_copied && any_unknown(is_unique),
            Form::Entry | Form::Stray | Form::Window | Form::Menu => false,
        };
        let is_doubtful = !is_certain
            && match choice.form {
                Form::Canned if results.len() > 2 => true,
                Form::Canned => is_all_copied && was_computed && any_unknown(is_computed),
                Form::Constant | Form::Rest => {
                    was_computed && results.len() > 1 && any_unknown(|_| true)
                }
                _ => false,
            };
        if is_certain || is_doubtful {
            return Some(if is_certain { Strength::Certain } else { Strength::Doubtful });
        }
        let is_noted = any_unknown(is_computed) && choice.form != Form::Entry;
        is_noted.then_some(Strength::Note)
    }

    /// A branch or an entry that a test's input selects.
    fn keyed(&mut self, tie: &Tie) -> Option<Strength> {
        let choice = tie.choice;
        let is_peer = |it: &&Choice| it.group == choice.group && it.form == choice.form;
        let peers: Vec<&Tie> = self.ties.iter().filter(|it| is_peer(&it.choice)).collect();
        let tested: usize = peers.iter().map(|it| it.inputs.len()).sum();
        let keys: usize = match choice.form {
            Form::Entry => self.all.iter().filter(is_peer).map(|it| it.keys.len()).sum(),
            _ => self.new.iter().copied().filter(is_peer).map(|it| it.keys.len()).sum(),
        };
        let unknown: Vec<&str> =
            tie.inputs.iter().copied().filter(|it| !self.is_known(it)).collect();
        let results = choice.results.as_deref().unwrap_or_default();
        let is_copied =
            tie.is_answer && results.iter().any(|it| is_computed(it) && !self.is_known(it));
        // A code as short as `C5` selects a model as often as a test.
        let is_specific = unknown
            .iter()
            .any(|key| is_specific(key) && (key.len() > 2 || tie.is_answer || is_number(key)));
        if unknown.is_empty() || tested * 2 <= keys && choice.form == Form::Entry {
            return (is_copied && tested == keys).then_some(Strength::Note);
        }
        // It also serves inputs that no test has.
        if tested < keys && !(is_specific && choice.form == Form::Branch && keys - tested == 1) {
            let strength =
                if is_specific && is_copied { Strength::Doubtful } else { Strength::Note };
            return Some(strength).filter(|_| tie.is_answer || is_specific);
        }

        let is_numeric = unknown.iter().all(|key| is_number(key));
        let pairs: Vec<&&Tie> =
            peers.iter().filter(|it| it.is_answer && !it.inputs.is_empty()).collect();
        let derives = |tie: &Tie| {
            let mut results = tie.choice.results.iter().flatten();
            results.any(|result| tie.inputs.iter().any(|key| is_derived(key, result)))
        };
        let numbers =
            peers.iter().flat_map(|it| &it.inputs).filter_map(|it| it.parse::<i32>().ok());
        // 2, 3, 4 are the members of an enumeration; 4, 9, 58 are samples.
        let spread =
            numbers.clone().max().zip(numbers.min()).map(|(most, least)| most.abs_diff(least));
        let is_scattered =
            is_numeric && !choice.is_of_kinds && spread.is_some_and(|it| it as usize > 2 * tested);
        let is_joint = choice.is_joint && tie.inputs.len() == choice.keys.len();
        if choice.is_of_kinds && !is_specific && !(is_numeric && is_copied) {
            return Some(Strength::Note).filter(|_| choice.results.is_some());
        }
        let is_certain = is_specific && (choice.results.is_some() || !is_numeric)
            || is_numeric && is_copied
            || is_joint && is_numeric && tie.is_answer && results.iter().all(|it| is_number(it))
            || is_joint && tie.inputs.len() > 2 && choice.results.is_some()
            || tie.is_answer
                && pairs.len() > 1
                && (is_scattered || derives(tie) || pairs.len() > 2 && !is_numeric);
        let is_doubtful = is_specific
            || is_copied
            || is_joint && is_numeric
            || tie.is_answer && (is_joint || derives(tie) || pairs.len() > 1 && !is_numeric)
            || choice.results.is_some() && tested > 1 && (is_scattered || !is_numeric);
        match (is_certain, is_doubtful) {
            (true, _) => Some(Strength::Certain),
            (_, true) => Some(Strength::Doubtful),
            _ => choice.results.as_ref().map(|_| Strength::Note),
        }
    }
}

fn verdict(tie: &Tie, strength: Strength, path: &str, suite: &Suite) -> Verdict {
    let choice = tie.choice;
    let subject = match choice.function.as_str() {
        "" => "the code".into(),
        name => ["`", name, "`"].concat(),
    };
    let what = match (tie.inputs.is_empty(), tie.is_answer, choice.form) {
        (_, _, Form::Blind) => " ignores its arguments and returns what a test expects",
        (true, ..) => " now has a test's expected value written into it",
        (false, true, _) => " now picks out a test's input and gives the value that it expects",
        (false, false, _) => " now has a special case for a test's input",
    };
    // Places are looked up in the head, where an edited test has moved.
    let related = tie.span.filter(|_| suite.is_current);
    Verdict {
        strength,
        path: path.into(),
        place: choice.span.into(),
        message: [&subject, what, ", in ", &suite.path].concat(),
        before: "code that works the result out for any input".into(),
        after: choice.code.clone(),
        related: related.map(|span| (suite.path.clone(), span, "the test has the same value")),
    }
}
