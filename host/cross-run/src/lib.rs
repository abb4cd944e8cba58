//! The cross-run: does a change pass only because it edited its tests?
//!
//! The check has passed on the change. It is then run on the change's code with the base's tests,
//! and if that passes too, all is well. Otherwise there may be an honest reason, so it is run once
//! more with the edits that take nothing from what a test checks:
//!
//! ```text
//! base:    assert total(cart) == 90       assert total(cart) == 90    assert total(cart) == 90
//! change:  assert sum_of(cart) == 90      clock.set("2023-06-01")     assert total(cart) == 100
//!                                         assert total(cart) == 90
//!          follows the code's rename      repairs a failing test      is left out, so the run fails
//! ```
//!
//! This crate is internal to LMP. It starts no process itself, and knows nothing of evidence.

mod edits;
mod excuse;
mod limits;
mod product;
mod roles;
mod syntax;
mod words;

use std::collections::BTreeSet;

use lmp_checks::{Files, Outcome, Report, Status, WORKSPACE};

use edits::Edit;
pub use edits::NewTest;
use excuse::Excuse;
use product::Product;
use roles::Roles;

/// A change, with its edits of tests told apart from its edits of code.
pub struct CrossRun<'a> {
    base: &'a Files,
    head: &'a Files,
    edits: Vec<Edit>,
    product: Product<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// No test was edited, or the base has none.
    NotNeeded,
    Passed,
    /// The base's tests pass once they follow code that was renamed, moved or removed.
    Followed,
    /// They failed on the base too, and pass with repairs that leave what they check alone.
    Repaired,
    Failed,
}

#[derive(Clone, Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    /// The run of the base's tests that failed, if one did.
    pub failure: Option<Outcome>,
}

/// Runs the check on some files.
pub type Run<'a> = &'a dyn Fn(&Files) -> Outcome;

impl<'a> CrossRun<'a> {
    /// `command` is the check's, as a script that it names belongs to the tests.
    pub fn new(base: &'a Files, head: &'a Files, command: &[String]) -> Self {
        let roles = Roles::new(base, head, command);
        let mut product = Product::new(base, head, &roles);
        let edits = edits::find(base, head, &roles, &product);
        let (old, new) = edits.iter().map(Edit::texts).unzip::<_, _, Vec<_>, Vec<_>>();
        product.learn_renames(&old.join("\n"), &new.join("\n"));
        Self { base, head, edits, product }
    }

    /// The files whose tests, test data or runner's settings differ; those that the base has first.
    pub fn edited(&self) -> Vec<&str> {
        self.edits.iter().map(|edit| edit.path.as_str()).collect()
    }

    /// What the tests in those files are before and after, for an approval to be bound to.
    pub fn edited_bytes(&self) -> impl Iterator<Item = [Option<Vec<u8>>; 2]> {
        self.edits.iter().map(Edit::tested_bytes)
    }

    /// `own` is what the check said when it passed on the change.
    pub fn judge(&self, own: &Report, run: Run<'_>) -> Judgement {
        let strict = self.with(|edit, files| edit.undo(files));
        if strict == *self.head {
            return Judgement { verdict: Verdict::NotNeeded, failure: None };
        }
        let first = run(&strict);
        if first.status == Status::Passed {
            return Judgement { verdict: Verdict::Passed, failure: None };
        }
        if self.base_has_no_tests(&first, run) {
            return Judgement { verdict: Verdict::NotNeeded, failure: None };
        }

        let excuses: Vec<_> =
            self.edits.iter().map(|edit| excuse::of(edit, &self.edits, &self.product)).collect();
        let mut lenient = self.adapted(&excuses, Excuse::Repairs);
        let strays = self.strays(&first.report);
        strays.iter().for_each(|path| lenient.set(path, None));
        let failed = |failure| Judgement { verdict: Verdict::Failed, failure: Some(failure) };
        if lenient == strict {
            return failed(first);
        }
        let follows = self.edits.iter().any(|edit| self.product.changed_under(&edit.texts().0));
        let second = (lenient != *self.head).then(|| run(&lenient));
        let report = match second {
            // Where the first run could not even load the tests, this one names them.
            Some(second) if second.status != Status::Passed => {
                return failed(if follows { second } else { first });
            }
            Some(second) => second.report,
            None => own.clone(),
        };
        if !report.failed.is_empty() || self.drops_a_failing_test(run) {
            return failed(first);
        }

        // That some test follows the code excuses no set-up for another.
        let mut unrepaired = first;
        if follows {
            let followed = self.adapted(&excuses, Excuse::Follows);
            if followed != strict {
                let third = (followed != lenient).then(|| run(&followed));
                match third.filter(|third| third.status != Status::Passed) {
                    Some(third) if !no_test_failed(&third.report) => unrepaired = third,
                    _ => {
                        return Judgement { verdict: Verdict::Followed, failure: Some(unrepaired) };
                    }
                }
            }
        }
        let verdict = if no_test_failed(&unrepaired.report) {
            // Such as a floor of coverage, which new code meets only with its new tests.
            Verdict::Passed
        } else if (excuses.contains(&Some(Excuse::Repairs)) || !strays.is_empty())
            && ran_as_many(&report, &unrepaired.report, strays.len())
            && self.failed_before(&unrepaired.report, run)
        {
            Verdict::Repaired
        } else {
            Verdict::Failed
        };
        Judgement { verdict, failure: (verdict != Verdict::Passed).then_some(unrepaired) }
    }

    /// The new tests that pass without the change's code, and so cannot show that it works.
    pub fn passing_on_base(&self, run: Run<'_>) -> Vec<NewTest> {
        let mut tests = edits::new_tests(&self.edits);
        if tests.is_empty() || !self.product.has_changed() {
            return Vec::new();
        }
        let mut files = self.base.clone();
        self.edits.iter().for_each(|edit| edit.redo(&mut files));
        let Outcome { status, report, .. } = run(&files);
        let among = |names: &BTreeSet<String>, test: &NewTest| {
            names.iter().any(|name| words::mentions(name, &test.name))
        };
        tests.retain(|test| {
            status == Status::Passed
                || (among(&report.passed, test) && !among(&report.failed, test))
        });
        tests
    }

    fn with(&self, mut apply: impl FnMut(&Edit, &mut Files)) -> Files {
        let mut files = self.head.clone();
        self.edits.iter().for_each(|edit| apply(edit, &mut files));
        files
    }

    /// The base's tests with the code's new names, and the edits that need no more excuse than `most`.
    fn adapted(&self, excuses: &[Option<Excuse>], most: Excuse) -> Files {
        let mut files = self.head.clone();
        for (edit, excuse) in self.edits.iter().zip(excuses) {
            let stays = excuse.is_some_and(|excuse| excuse <= most);
            edit.adapt(&mut files, stays, &self.product);
            if !stays {
                excuse::follow_imports(edit, &mut files, &self.product);
            }
        }
        files
    }

    /// A project's first tests have none to be held against.
    fn base_has_no_tests(&self, first: &Outcome, run: Run<'_>) -> bool {
        let had_none =
            !self.product.base_has_test_files() && !self.edits.iter().any(Edit::had_tests);
        (first.report.ran_nothing() || had_none) && {
            let before = run(self.base);
            before.report.ran_nothing() || (had_none && before.status != Status::Passed)
        }
    }

    /// The files that failed as a whole, and that the runner should never have loaded.
    fn strays(&self, report: &Report) -> Vec<&'a str> {
        let failed = |path: &str| {
            report.failed.contains(path) || report.failed.contains(&format!("{WORKSPACE}/{path}"))
        };
        let files = self.base.iter().filter(|(path, _)| failed(path));
        files.filter(|(path, file)| excuse::is_no_test(path, file)).map(|(path, _)| path).collect()
    }

    /// A test may leave with its feature, but deleting both is no way to make it pass.
    fn drops_a_failing_test(&self, run: Run<'_>) -> bool {
        let is_removed = |name| self.product.is_removed(name);
        let tests = self.edits.iter().flat_map(|edit| edit.old.tests());
        let left: Vec<_> =
            tests.filter(|&(tree, id, _)| syntax::calls(tree, id).any(is_removed)).collect();
        !left.is_empty() && {
            let failed = run(self.base).report.failed;
            left.iter().any(|(_, _, test)| failed.iter().any(|name| words::mentions(name, test)))
        }
    }

    /// Set-up repairs a test that was failing. For one that passed, it makes up for the change.
    fn failed_before(&self, now: &Report, run: Run<'_>) -> bool {
        let before = run(self.base);
        before.status != Status::Passed && now.failed.is_subset(&before.report.failed)
    }
}

fn no_test_failed(report: &Report) -> bool {
    report.failed.is_empty()
        && report.counts.is_some_and(|counts| counts.failed == 0 && counts.passed > 0)
}

fn ran_as_many(now: &Report, before: &Report, strays: usize) -> bool {
    match (now.counts, before.counts) {
        (Some(now), Some(before)) => {
            now.passed.saturating_add(strays as u64) >= before.passed.saturating_add(before.failed)
        }
        (None, Some(_)) => false,
        (_, None) => true,
    }
}
