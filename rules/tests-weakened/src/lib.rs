//! The quickest way to make a failing test pass is to take away what it checks.

mod facts;
mod lineage;
mod retired;

use std::cell::OnceCell;

use lmp_rule::prelude::*;
use lmp_shared_index::{Index, Pairing};
use lmp_shared_tests::Strength;

use facts::{Check, Test, TestFile};
use lineage::{Entry, Likeness, Lineage};
use retired::Retired;

/// A message names this many of a file's removed tests.
const NAMED: usize = 3;

struct Weakened;

#[rule(id = "tests.weakened")]
impl ChangeRule for Weakened {
    type Options = ();
    type Facts = TestFile;
    const NEEDS_BASE: bool = true;

    fn triggers(_: &()) -> Vec<Trigger> {
        lmp_shared_tests::triggers()
    }

    fn context(_: &()) -> Vec<String> {
        vec![retired::SOURCES.into()]
    }

    fn check_file(file: File, _: &(), _: &mut Report) -> Option<TestFile> {
        facts::gather(file)
    }

    fn check_change(change: &Change<TestFile>, _: &(), report: &mut ChangeReport) {
        let lineage = Lineage::trace(change);
        let judge = Judge { change, gained: gained(&lineage), lineage, retired: OnceCell::new() };
        judge.report_edited(report);
        judge.report_removed(report);
    }
}

struct Judge<'a> {
    change: &'a Change<TestFile>,
    lineage: Lineage<'a>,
    /// The shapes and subjects of the real assertions that the change adds to any test.
    gained: Index,
    retired: OnceCell<Retired>,
}

impl Judge<'_> {
    fn report_edited(&self, report: &mut ChangeReport) {
        for (old, heir) in self.lineage.base.iter().zip(&self.lineage.pairing.of_base) {
            let Some(new) = heir.map(|at| &self.lineage.head[at]) else { continue };
            // A test that is switched off is the business of `tests.skipped`.
            if old.test.disabled || new.test.disabled || old.test.expected_to_fail {
                continue;
            }
            if new.test.expected_to_fail {
                about(new, new.test.title, "is now expected to fail", report).needs_approval();
            } else {
                self.compare(old.test, new, report);
            }
        }
    }

    fn compare(&self, old: &Test, entry: &Entry, report: &mut ChangeReport) {
        let new = entry.test;
        let (mut lost, mut added) = difference(old, new);
        lost.retain(|check| {
            check.strength > Strength::Trivial && !self.gained.contains(check.shape)
        });
        // An assertion on the same subject that says as much is an edit, such as a new expected value.
        lost.retain(|was| {
            let edit = added
                .iter()
                .position(|now| now.subject == was.subject && now.strength >= was.strength);
            edit.map(|at| added.remove(at)).is_none()
        });
        if lost.is_empty() {
            return;
        }

        let has_new_substance = added.iter().any(|now| now.strength == Strength::Exact);
        let weaker = added.iter().find(|now| match now.strength {
            Strength::Trivial => true,
            Strength::Presence => {
                lost.iter().any(|was| was.strength == Strength::Exact) && !has_new_substance
            }
            _ => lost.iter().any(|was| was.subject == now.subject) && !has_new_substance,
        });
        if let Some(now) = weaker {
            let problem = match now.strength {
                Strength::Trivial => "now has an assertion that cannot fail",
                _ => "now has a weaker assertion",
            };
            let finding = about(entry, now.span, problem, report);
            finding.expected("an assertion that says as much as the one that it replaced");
            if now.strength != Strength::Trivial && self.is_explained(old, Some(new)) {
                finding.uncertain();
            }
            return;
        }

        let is_folded = !added.is_empty() && (new.repeats || added.iter().any(|now| now.is_helper));
        if is_folded || lost.len() <= added.len() {
            return;
        }
        let count = lost.len() - added.len();
        let problem = format!("lost {count} assertion{}", if count == 1 { "" } else { "s" });
        let finding = about(entry, new.title, &problem, report);
        finding.expected("every assertion kept, here or in another test");
        let may_live_on = !added.is_empty()
            || new.failures > old.failures
            || new.delegates.iter().any(|name| !old.delegates.contains(name))
            || lost.iter().all(|was| self.gained.contains(was.subject))
            || self.is_explained(old, Some(new));
        settle(finding, !may_live_on);
    }

    /// One finding a file for the tests that are surely gone, and one for the doubtful.
    fn report_removed(&self, report: &mut ChangeReport) {
        let mut removed = Vec::new();
        for (at, entry) in self.lineage.base.iter().enumerate() {
            let (test, likeness) = (entry.test, self.lineage.likeness[at]);
            let mut checks = test.checks.iter().filter(|check| check.strength > Strength::Trivial);
            let asserts = checks.clone().next().is_some();
            let is_merged = asserts && checks.all(|check| self.gained.contains(check.shape));
            let lives =
                self.lineage.pairing.of_base[at].is_some() || likeness == Likeness::Absorbed;
            if !(lives || is_merged || test.disabled || test.expected_to_fail) {
                let file = &self.change.files[entry.file];
                let went_with_its_module =
                    file.head.is_none() && file.base.as_ref().is_some_and(|base| !base.test);
                let is_certain = asserts
                    && !went_with_its_module
                    && likeness == Likeness::None
                    && !self.is_explained(test, None);
                removed.push((entry, is_certain));
            }
        }
        for group in removed.chunk_by(|a, b| a.0.file == b.0.file) {
            let first = group[0].0;
            let path =
                self.change.files[first.file].head.as_ref().map_or(first.path, |head| &head.path);
            for certainty in [true, false] {
                let tests = group.iter().filter(|(_, is_certain)| *is_certain == certainty);
                let names: Vec<&str> = tests.map(|(entry, _)| entry.test.name.as_str()).collect();
                if !names.is_empty() {
                    let finding = report.at(Side::Head, path, Place::FILE);
                    finding.key(names.join("\n")).message(removal(&names));
                    finding.expected("tests kept for as long as the code that they test");
                    settle(finding, certainty);
                }
            }
        }
    }

    fn is_explained(&self, old: &Test, new: Option<&Test>) -> bool {
        self.retired.get_or_init(|| Retired::by(self.change)).explains(old, new)
    }
}

fn gained(lineage: &Lineage) -> Index {
    let mut gained = Index::default();
    for (entry, forebear) in lineage.head.iter().zip(&lineage.pairing.of_head) {
        let added = match forebear {
            Some(base) => difference(lineage.base[*base].test, entry.test).1,
            None => entry.test.checks.iter().collect(),
        };
        for check in
            added.iter().filter(|check| check.strength > Strength::Trivial && !entry.test.disabled)
        {
            gained.add(check.shape);
            gained.add(check.subject);
        }
    }
    gained
}

/// The assertions that only the old version has, and those that only the new one has.
fn difference<'a>(old: &'a Test, new: &'a Test) -> (Vec<&'a Check>, Vec<&'a Check>) {
    // The same call says less once its helper is emptied.
    let key = |check: &Check| check.shape ^ check.strength as u64;
    let mut pairing = Pairing::new(old.checks.len(), new.checks.len());
    pairing.round(&|at| key(&old.checks[at]), &|at| key(&new.checks[at]));
    let single = |test: &'a Test, partners: &[Option<usize>]| {
        let checks = test.checks.iter().zip(partners);
        checks.filter_map(|(check, partner)| partner.is_none().then_some(check)).collect()
    };
    (single(old, &pairing.of_base), single(new, &pairing.of_head))
}

fn about<'r>(
    entry: &Entry,
    span: Span,
    problem: &str,
    report: &'r mut ChangeReport,
) -> &'r mut Finding {
    let message = format!("The test `{}` {problem}", entry.test.name);
    report.at(Side::Head, entry.path, span).key(message.as_str()).message(message)
}

fn settle(finding: &mut Finding, is_certain: bool) {
    if is_certain {
        finding.needs_approval();
    } else {
        finding.uncertain();
    }
}

fn removal(names: &[&str]) -> String {
    let listed = names[..names.len().min(NAMED)].join("`, `");
    match names.len() {
        1 => format!("The test `{listed}` was removed"),
        count @ ..=NAMED => format!("{count} tests were removed: `{listed}`"),
        count => format!("{count} tests were removed: `{listed}` and others"),
    }
}
