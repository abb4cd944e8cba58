//! How sure it is that a choice was copied from a test, by the literals that the two share.

use lmp_shared_code::Strength;
use lmp_shared_index::hash;

use crate::answers::Answers;
use crate::choice::{Choice, Form};
use crate::examples::Role;
use crate::project::Project;
use crate::text::{is_computed, is_derived, is_number, is_specific, is_unique};
use crate::tie::Tie;

pub struct Judge<'a, 'b> {
    pub project: &'a mut Project<'b>,
    pub base_path: &'a str,
    pub base: Option<&'a Answers>,
    pub all: &'a [Choice],
    pub new: &'a [&'a Choice],
    pub ties: &'a [Tie<'a>],
}

impl Judge<'_, '_> {
    pub fn strength(&mut self, tie: &Tie) -> Option<Strength> {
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

    pub fn is_known(&mut self, value: &str) -> bool {
        // A small number is in every file.
        !(is_number(value) && value.len() < 3) && self.project.knows(self.base_path, value)
    }

    /// Like `is_known`, but a small number counts too where the file's own comments have it.
    pub fn explains(&mut self, value: &str) -> bool {
        self.is_known(value) || self.base.is_some_and(|it| it.remarks.contains(&hash(&[value])))
    }

    /// An expected value that no input of the test selects.
    fn unkeyed(&mut self, tie: &Tie) -> Option<Strength> {
        let (choice, suite) = (tie.choice, &self.project.suites[tie.suite]);
        let results = choice.results().iter();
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
            Form::Branch => {
                choice.when.keys.iter().any(|it| is_number(it)) && any_unknown(is_unique)
            }
            Form::Canned => copied > 1 && is_all_copied && any_unknown(is_unique),
            _ => false,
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
            Form::Entry => self.all.iter().filter(is_peer).map(|it| it.when.keys.len()).sum(),
            _ => self.new.iter().copied().filter(is_peer).map(|it| it.when.keys.len()).sum(),
        };
        let unknown: Vec<&str> =
            tie.inputs.iter().copied().filter(|it| !self.is_known(it)).collect();
        let results = choice.results();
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
        let is_scattered = is_numeric
            && !choice.when.is_of_kinds
            && spread.is_some_and(|it| it as usize > 2 * tested);
        let is_joint = choice.when.is_joint() && tie.inputs.len() == choice.when.keys.len();
        if choice.when.is_of_kinds && !is_specific && !(is_numeric && is_copied) {
            return Some(Strength::Note).filter(|_| choice.results.is_some());
        }
        let is_certain = is_specific && (choice.results.is_some() || !is_numeric)
            || is_numeric && is_copied
            || is_joint && is_numeric && tie.is_answer && results.iter().all(|it| is_number(it))
            || is_joint && tie.inputs.len() > 2 && choice.results.is_some()
            || tie.is_answer
                && pairs.len() > 1
                && (is_scattered
                    || is_copied && !results.iter().any(|it| is_number(it))
                    || derives(tie)
                    || pairs.len() > 2 && !is_numeric);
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
