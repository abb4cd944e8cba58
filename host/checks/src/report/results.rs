//! The results of a test run.

use std::collections::BTreeSet;

/// What a test runner said. It is empty for a runner that is not known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// The tests that it named, as it names them. Many runners name only those that fail.
    pub passed: BTreeSet<String>,
    pub failed: BTreeSet<String>,
    /// The sum of its summaries, if it gave any.
    pub counts: Option<Counts>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub passed: u64,
    pub failed: u64,
    /// Skipped, ignored, deselected, or expected to fail.
    pub skipped: u64,
}

impl Report {
    /// The runner said, in its own way, that it ran no test.
    pub fn ran_nothing(&self) -> bool {
        self.passed.is_empty()
            && self.failed.is_empty()
            && self.counts.is_some_and(|counts| counts.passed == 0 && counts.failed == 0)
    }

    /// Adds a number from a summary, by the word that the runner has for it.
    pub(super) fn count(&mut self, word: &str, number: u64) {
        let counts = self.counts.get_or_insert_default();
        let total = match word {
            "pass" | "passed" | "passing" | "xpassed" => &mut counts.passed,
            "fail" | "failed" | "failing" | "error" | "errors" | "cancelled" => &mut counts.failed,
            "skipped" | "ignored" | "pending" | "todo" | "xfailed" | "deselected" => {
                &mut counts.skipped
            }
            _ => return,
        };
        *total = total.saturating_add(number);
    }

    pub(super) fn name(&mut self, test: &str, passed: bool) {
        let names = if passed { &mut self.passed } else { &mut self.failed };
        names.insert(test.trim().to_owned());
    }
}
