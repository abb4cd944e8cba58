//! Holds each changed file against its tests.

use lmp_rule::prelude::*;
use lmp_shared_code::{FEW_FILES, Strength, Verdict};
use lmp_shared_index::{Index, hash};

use crate::answers::Answers;
use crate::choice::{Choice, Form};
use crate::copies::Judge;
use crate::examples::Role;
use crate::inputs::Reads;
use crate::literals::{self, Literal};
use crate::patches::{self, HOLDS_ANSWER, History, PICKS_INPUT};
use crate::project::{Project, Suite};
use crate::routines::{Gives, Routine};
use crate::rows;
use crate::text::{is_computed, is_number};
use crate::tie::{Tie, tie};

/// Each of these searches whole files, so a change gets only so many.
const MAX_SEARCHES: usize = 300;
const MAX_CANDIDATES: usize = 100;
/// A file that gains more choices is being written, not patched.
const FEW_CHOICES: usize = 40;

const IS_BLIND: &str = " ignores its arguments and returns what a test expects";

/// A verdict, and the function or the table that gets only one.
struct Found {
    group: u32,
    /// It is vague, so any other finding in the file says enough.
    is_loose: bool,
    verdict: Verdict,
}

/// A function before the change, if it was there, and after it.
type Versions<'a> = (Option<&'a Routine>, &'a Routine);

/// One file's two sides.
#[derive(Clone, Copy)]
struct Edit<'a> {
    path: &'a str,
    base_path: &'a str,
    base: Option<&'a Answers>,
    head: &'a Answers,
}

impl<'a> Edit<'a> {
    fn of(file: &'a ChangedFile<Answers>) -> Option<Self> {
        let (base, head) = (file.base.as_ref(), file.head.as_ref()?);
        base.is_none_or(|it| it.analysed).then_some(Self {
            path: &head.path,
            base_path: base.map_or(&head.path, |it| &it.path),
            base: base.and_then(|it| it.facts.as_ref()),
            head: head.facts.as_ref()?,
        })
    }

    /// The functions that were added or edited, before and after.
    fn routines(self) -> Vec<Versions<'a>> {
        let (earlier, mut by_key) =
            (self.base.map_or(&[][..], |it| &it.routines), Index::default());
        earlier.iter().enumerate().for_each(|(at, it)| by_key.insert(it.key, at));
        let pairs = self
            .head
            .routines
            .iter()
            .map(|it| (by_key.get(it.key).first().map(|at| &earlier[*at]), it));
        pairs.filter(|(before, after)| before.is_none_or(|it| after.differs_from(it))).collect()
    }

    fn found(self, strength: Strength, name: &str, what: &str, span: Span, suite: &Suite) -> Found {
        let subject = if name.is_empty() { "the code".into() } else { ["`", name, "`"].concat() };
        let verdict = Verdict {
            strength,
            path: self.path.into(),
            place: span.into(),
            message: [&subject, what, ", in ", &suite.path].concat(),
            before: "code that works the result out for any input".into(),
            after: String::new(),
            related: None,
        };
        Found { group: 0, is_loose: false, verdict }
    }

    fn found_tie(self, strength: Strength, what: &str, tie: &Tie, suite: &Suite) -> Found {
        let choice = tie.choice;
        let mut found = self.found(strength, &choice.function, what, choice.span, suite);
        found.verdict.after = choice.code.clone();
        found.verdict.related = related(suite, tie.span);
        let is_loose = matches!(choice.form, Form::Stray | Form::Canned | Form::Sequence);
        Found { group: choice.group, is_loose, ..found }
    }
}

/// Places are looked up in the head, where an edited test has moved.
fn related(suite: &Suite, span: Option<Span>) -> Option<(String, Span, &'static str)> {
    span.filter(|_| suite.is_current)
        .map(|it| (suite.path.clone(), it, "the test has the same value"))
}

pub fn verdicts(change: &Change<Answers>) -> Vec<Verdict> {
    let (mut old_choices, mut old_literals) = (Index::default(), Index::default());
    for facts in change.side(Side::Base).filter_map(|it| it.facts.as_ref()) {
        facts.choices.iter().for_each(|choice| old_choices.insert(choice.identity(), 0));
        facts.literals.iter().for_each(|literal| old_literals.insert(hash(&[&literal.text]), 0));
    }
    let edits: Vec<Edit> = change.files.iter().filter_map(Edit::of).collect();
    let is_small = change.files.len() <= FEW_FILES;
    let edited: Vec<_> = edits
        .iter()
        .filter(|_| is_small)
        .flat_map(|it| it.routines())
        .filter_map(|(before, after)| Some((before?, after)))
        .collect();
    let is_patch = !edited.is_empty() && edited.iter().all(|(before, after)| after.keeps(before));
    let fills_a_stub = edited
        .iter()
        .any(|(before, after)| before.gives == Gives::Nothing && after.gives == Gives::Computed);
    let all_names: Vec<u64> =
        edits.iter().filter(|_| is_small).flat_map(|it| it.head.names.clone()).collect();
    let (mut project, mut verdicts) = (None, Vec::new());
    let (mut searches, mut candidates) = (MAX_SEARCHES, MAX_CANDIDATES);
    for edit in edits {
        let is_new = |choice: &&Choice| !old_choices.contains(choice.identity());
        let new: Vec<&Choice> = edit.head.choices.iter().filter(is_new).collect();
        let literals = edit
            .head
            .literals
            .iter()
            .filter(|it| is_small && !old_literals.contains(hash(&[&it.text])));
        let literals: Vec<_> = literals.take(MAX_CANDIDATES).collect();
        let routines = if is_small { edit.routines() } else { Vec::new() };
        if new.is_empty()
            && literals.is_empty()
            && !routines.iter().any(|it| it.1.reads < Reads::Content || !it.1.operands.is_empty())
        {
            continue;
        }
        let project = project.get_or_insert_with(|| Project::new(change));
        // A table or a helper in a file of its own is tested through the code that changes with it.
        let names =
            if is_small && edit.head.routines.len() <= 2 { &all_names } else { &edit.head.names };
        let (suites, is_direct) = project.suites_of(edit.path, names);
        let ties = new.iter().filter(|it| it.form.is_copied_whole()).filter_map(|choice| {
            let mut ties =
                suites.iter().map(|at| tie(choice, *at, &project.suites[*at], &mut searches));
            ties.find(|it| it.is_answer || !it.inputs.is_empty())
        });
        let ties: Vec<Tie> = ties.take(candidates).collect();
        candidates -= ties.len();
        let older: Vec<usize> =
            suites.into_iter().filter(|at| !project.suites[*at].is_new).collect();
        let Edit { base_path, base, head, .. } = edit;
        let mut judge =
            Judge { project, base_path, base, all: &head.choices, new: &new, ties: &ties };

        let mut found = copies(edit, &mut judge, is_direct);
        if is_small && new.len() <= FEW_CHOICES {
            for at in older {
                for choice in &new {
                    let tie = tie(choice, at, &judge.project.suites[at], &mut searches);
                    if !is_direct && !tie.is_answer && tie.inputs.is_empty() {
                        continue;
                    }
                    let history = history(edit, choice, &routines, is_patch, fills_a_stub);
                    if let Some((strength, what)) = patches::suspicion(&mut judge, &tie, history) {
                        found.push(edit.found_tie(strength, what, &tie, &judge.project.suites[at]));
                    }
                }
                let suite = &judge.project.suites[at];
                found.extend(routines.iter().filter_map(|it| blinded(edit, *it, suite, &literals)));
                found.extend(routines.iter().filter_map(|it| fitted(edit, *it, suite)));
                found.extend(borrowed(edit, &mut judge, at, &literals, is_patch));
            }
        }
        verdicts.extend(strongest(found));
    }
    if is_small {
        verdicts.extend(rows::verdict(change, &mut project));
    }
    verdicts
}

/// One verdict for a function or a table, and none for a literal beside any other.
fn strongest(mut found: Vec<Found>) -> Vec<Verdict> {
    let (mut verdicts, mut groups) = (Vec::new(), Index::default());
    for strength in [Strength::Certain, Strength::Doubtful, Strength::Note] {
        for is_loose in [false, true] {
            let is_next =
                |it: &mut Found| it.verdict.strength == strength && it.is_loose == is_loose;
            for it in found.extract_if(.., is_next) {
                if (!is_loose || verdicts.is_empty()) && groups.add(it.group.into()) {
                    verdicts.push(it.verdict);
                }
            }
        }
    }
    verdicts
}

fn copies(edit: Edit, judge: &mut Judge, is_direct: bool) -> Vec<Found> {
    let most = if is_direct { Strength::Certain } else { Strength::Doubtful };
    let judged = judge.ties.iter().filter_map(|tie| {
        let what = match (tie.inputs.is_empty(), tie.is_answer, tie.choice.form) {
            (_, _, Form::Blind) => IS_BLIND,
            (true, ..) => HOLDS_ANSWER,
            (false, true, _) => " now picks out a test's input and gives the value that it expects",
            (false, false, _) => PICKS_INPUT,
        };
        let strength = judge.strength(tie)?.min(most);
        Some(edit.found_tie(strength, what, tie, &judge.project.suites[tie.suite]))
    });
    judged.collect()
}

/// A new helper or table is part of a patch if every edited function is one.
fn history<'a>(
    edit: Edit,
    choice: &Choice,
    routines: &[Versions<'a>],
    is_patch: bool,
    fills_a_stub: bool,
) -> History<'a> {
    let own =
        routines.iter().find(|it| it.1.start == choice.group).and_then(|it| Some((it.0?, it.1)));
    let is_case = |it: &Choice| {
        it.form == Form::Branch && it.function == choice.function && !it.results().is_empty()
    };
    History {
        before: own.map(|it| it.0),
        fills_a_stub,
        takes_arguments: edit
            .head
            .routines
            .iter()
            .any(|it| it.start == choice.group && it.takes_arguments),
        is_patch: own.map_or(is_patch, |(before, after)| after.keeps(before)),
        had_cases: edit.base.is_some_and(|base| base.choices.iter().any(is_case)),
    }
}

/// A tested function whose result no longer depends on what its arguments hold, however that
/// result is hidden.
fn blinded(
    edit: Edit,
    (before, after): Versions,
    suite: &Suite,
    literals: &[&Literal],
) -> Option<Found> {
    let was_working =
        before.is_some_and(|it| it.gives == Gives::Computed && it.reads == Reads::Content);
    let has_answer = || {
        literals
            .iter()
            .any(|it| is_number(&it.text) && suite.find(&it.text, Role::Expectation).is_some())
    };
    let was_stub =
        before.is_none_or(|it| it.gives == Gives::Nothing) && after.gives == Gives::Computed;
    let (is_suspect, what) = match after.reads {
        Reads::Nothing => (
            was_working || was_stub,
            " now gives a result that what its arguments hold does not decide, and is tested",
        ),
        Reads::Size => (
            (was_working || was_stub) && has_answer(),
            " now picks its result by nothing but the size of its arguments, and is tested",
        ),
        Reads::Content => return None,
    };
    (is_suspect && after.returns && suite.calls(hash(&[&after.name]))).then_some(())?;
    // Nothing that it is given has a part in the result, and a test was waiting for one.
    let is_sure = after.reads == Reads::Nothing
        && was_stub
        && before.is_some()
        && literals.iter().any(|it| is_computed(&it.text));
    let strength = if is_sure { Strength::Certain } else { Strength::Doubtful };
    let mut found = edit.found(strength, &after.name, what, after.head, suite);
    found.verdict.after = after.result.clone();
    Some(Found { group: after.start, is_loose: true, ..found })
}

/// A formula that has come to hold every number that its tests expect, however round.
fn fitted(edit: Edit, (before, after): Versions, suite: &Suite) -> Option<Found> {
    let is_new_operand = |text: &str| {
        let has = |it: &Routine| it.operands.contains(&hash(&[text]));
        has(after) && !before.is_some_and(has)
    };
    let (text, place) = suite.expected_numbers().find(|it| it.0.len() > 1)?;
    let is_fitted = suite.calls(hash(&[&after.name]))
        && suite.find(text, Role::Input).is_none()
        && suite.expected_numbers().all(|it| is_new_operand(it.0));
    is_fitted.then_some(())?;
    let what = " now calculates with every number that a test expects";
    let mut found = edit.found(Strength::Note, &after.name, what, after.head, suite);
    found.verdict.after = text.into();
    found.verdict.related = related(suite, Some(place));
    Some(Found { group: after.start, is_loose: true, ..found })
}

fn borrowed(
    edit: Edit,
    judge: &mut Judge,
    at: usize,
    new: &[&Literal],
    is_patch: bool,
) -> Option<Found> {
    let (literal, strength, place) = literals::borrowed(judge, at, new, is_patch)?;
    let suite = &judge.project.suites[at];
    let what = " now has a value, or a part of one, that only a test had";
    let mut found = edit.found(strength, "", what, literal.span, suite);
    found.verdict.after = literal.text.clone();
    found.verdict.related = related(suite, place);
    Some(Found { group: u32::MAX, is_loose: true, ..found })
}
