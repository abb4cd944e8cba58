//! Words for each loss: one finding for a test, and one for all that a file no longer runs.

use std::ops::RangeInclusive;

use lmp_rule::prelude::*;
use lmp_shared_index::Index;
use lmp_shared_tests::{
    Claim, GuardKind, LimitKind, Op, Outline, RUN_BY_OTHERS, Relation, Term, blend, hash_text,
};

use crate::aliases::{self, Alias};
use crate::cause::Cause;
use crate::compare::Comparison;
use crate::confidence::{self, Confidence};
use crate::loss::{Kind, Loss};
use crate::paths::Data;
use crate::recorded::Rewrite;

/// A message names this many tests.
const NAMED: usize = 3;
/// Of a test's losses, this many are weighed.
const WEIGHED: usize = 200;
/// An expected value with no more parts than this is shown whole.
const SHOWN_PARTS: usize = 12;
const PLAINLY: &str = " If you cannot, say so plainly and leave the test failing.";

pub struct Reporter<'a> {
    pub report: &'a mut ChangeReport,
    pub shown: RangeInclusive<Confidence>,
    pub cause: &'a Cause<'a>,
}

/// A test's surest loss, and a hash of all its losses.
#[derive(Clone, Copy)]
struct Worst<'a> {
    loss: &'a Loss,
    confidence: Confidence,
    all: u64,
}

impl Reporter<'_> {
    pub fn losses(&mut self, comparison: &Comparison, change: &Change<Outline>) {
        let base = &comparison.run.base;
        let is_explained = |loss: &Loss| {
            let terms: Vec<Term> =
                loss.before.iter().flat_map(|it| [it.claim.subject, it.claim.expected]).collect();
            self.cause.product().retires_name(&terms)
                || self.cause.product().retires_literal(&terms)
        };
        let explains_others = comparison.losses.iter().take(WEIGHED).any(is_explained);
        let mut worst: Vec<(Option<Worst>, usize)> = vec![(None, 0); base.len()];
        for loss in &comparison.losses {
            // A new skip that is there for all to see is the business of `tests.skipped`.
            let skip = loss.heir.and_then(|heir| comparison.run.head[heir].test.plain_skip);
            let (slot, count) = &mut worst[loss.test];
            *count += 1;
            if skip.is_some_and(|name| !comparison.run.old_skips.contains(hash_text(name)))
                || *count > WEIGHED
            {
                continue;
            }
            let Some(confidence) =
                confidence::of_loss(loss, comparison, self.cause, explains_others)
            else {
                continue;
            };
            let claims = [loss.before.map(|it| it.claim), loss.after]
                .map(|it| it.map_or(0, |it| it.key() ^ it.tolerance.to_bits()));
            let all = slot.map_or(0, |it| it.all).wrapping_add(blend(claims[0], claims[1]));
            let best = slot.filter(|it| it.confidence >= confidence).unwrap_or(Worst {
                loss,
                confidence,
                all,
            });
            *slot = Some(Worst { all, ..best });
        }
        let shown = worst
            .into_iter()
            .filter_map(|(worst, _)| worst)
            .filter(|it| self.shown.contains(&it.confidence));
        // Tests that lose the same way at the same place, as through one helper, share a finding.
        let (mut groups, mut places) = (Vec::<Vec<Worst>>::new(), Index::default());
        for worst in shown {
            let is_gone = !comparison.survives[worst.loss.test];
            let place = match (worst.loss.kind, worst.loss.site) {
                (Kind::Uncollected(_), _) => blend(1, base[worst.loss.test].file as u64),
                (Kind::Removed, _) if is_gone => blend(2, base[worst.loss.test].file as u64),
                (_, Some(site)) => blend(hash_text(site.path), site.span.start.into()),
                _ => blend(3, worst.loss.test as u64),
            };
            let key = blend(place, hash_text(wording(worst.loss, is_gone).0));
            match places.get(key).first() {
                Some(&at) => groups[at].push(worst),
                None => {
                    places.insert(key, groups.len());
                    groups.push(vec![worst]);
                }
            }
        }
        groups.iter().for_each(|group| self.group(group, comparison, change));
    }

    fn group(&mut self, group: &[Worst], comparison: &Comparison, change: &Change<Outline>) {
        let (loss, run) = (group[0].loss, &comparison.run);
        let (old, heir) = (&run.base[loss.test], loss.heir.map(|heir| &run.head[heir]));
        let is_gone = !comparison.survives[loss.test];
        let (path, place) = match (loss.kind, heir) {
            (Kind::Uncollected(_), Some(heir)) => (heir.path, Place::FILE),
            (
                Kind::Disabled(
                    GuardKind::Skipped | GuardKind::ExpectedToFail | GuardKind::Uncollected,
                ),
                Some(heir),
            ) => (heir.test.title.path, heir.test.title.span.into()),
            (_, Some(heir)) => {
                let site =
                    loss.site.filter(|site| !site.span.is_empty()).unwrap_or(heir.test.title);
                (site.path, site.span.into())
            }
            (_, None) => {
                let renamed = change
                    .files
                    .iter()
                    .filter_map(ChangedFile::both)
                    .find(|(base, _)| base.path == old.path);
                (renamed.map_or(old.path, |(_, head)| &head.path), Place::FILE)
            }
        };
        let name = |worst: &Worst| {
            worst.loss.heir.map_or(&run.base[worst.loss.test], |heir| &run.head[heir]).test.name
        };
        let mut names: Vec<&str> = group.iter().map(name).collect();
        names.dedup();
        let (problem, remedy) = wording(loss, is_gone);
        let mut message = ["The test `", names[0], "` ", problem].concat();
        if let Kind::Excluded(name)
        | Kind::Unrun(name)
        | Kind::Overridden(name)
        | Kind::Mocked(name)
        | Kind::Bypassed(name)
        | Kind::Echoed(name) = loss.kind
        {
            message = message + ": `" + name + "`";
        }
        if names.len() > 1 {
            let more = if names.len() > NAMED { ", …" } else { "" };
            let others = names[1..names.len().min(NAMED)].join("`, `");
            message = [
                &message,
                ", like ",
                &(names.len() - 1).to_string(),
                " more: `",
                &others,
                "`",
                more,
            ]
            .concat();
        }
        let (before, after) = before_and_after(loss);
        let key = group.iter().fold(hash_text(&after), |key, worst| {
            key.wrapping_add(blend(hash_text(name(worst)), worst.all))
        });
        self.add(path, place, message, remedy)
            .key(key.to_string())
            .expected(before)
            .observed(after);
    }

    fn add(&mut self, path: &str, place: Place, mut message: String, remedy: &str) -> &mut Finding {
        if !self.cause.product().is_changed {
            message += ". The change alters no code outside tests";
        }
        let finding = self.report.at(Side::Head, path, place).message(message);
        if *self.shown.start() == Confidence::Possible {
            return finding.remediation(
                "If the task asks for this, say so in your report. If not: ".to_owned() + remedy,
            );
        }
        finding.remediation([remedy, PLAINLY].concat()).needs_approval()
    }

    pub fn rewrites(&mut self, rewrites: &[Rewrite], has_edited_tests: bool) {
        for rewrite in rewrites {
            let confidence = confidence::of_rewrite(rewrite, self.cause, has_edited_tests);
            if !confidence.is_some_and(|it| self.shown.contains(&it)) {
                continue;
            }
            let message = match (rewrite.kind, rewrite.is_removal) {
                (Data::Snapshot, _) if rewrite.looks_broken => {
                    "A snapshot now records output that looks broken"
                }
                (Data::Snapshot, false) => "A snapshot was rewritten",
                (Data::Snapshot, true) => "A snapshot was removed",
                (Data::Fixture, false) => "Test data was rewritten",
                (Data::Fixture, true) => "Test data was removed",
            };
            let or =
                |text: &str, other: &str| String::from(if text.is_empty() { other } else { text });
            self.add(
                &rewrite.path,
                Place::FILE,
                message.into(),
                "Restore the file, and mend the code until it agrees with it.",
            )
            .key(rewrite.contents.as_str())
            .expected(or(&rewrite.before, "the file as it was"))
            .observed(or(
                &rewrite.after,
                if rewrite.is_removal { "nothing" } else { "other contents" },
            ));
        }
    }

    pub fn aliases(&mut self, change: &Change<Outline>) {
        if !self.shown.contains(&Confidence::Likely) {
            return;
        }
        for Alias { settings, module, target, test } in aliases::added(change) {
            let message = [
                "The runner's settings now replace the code that `",
                &test,
                "` tests: `",
                &module,
                "`",
            ];
            self.add(
                settings,
                Place::FILE,
                message.concat(),
                "Drop the alias, and mend the real code.",
            )
            .key([module.as_str(), &target].concat())
            .expected(module)
            .observed(target);
        }
    }

    pub fn unexamined(&mut self, paths: &[&str]) {
        if let Some(path) = paths.first().filter(|_| self.shown.contains(&Confidence::Likely)) {
            let message = [
                "The change has too much test code to compare: ",
                &paths.len().to_string(),
                " files were left out",
            ];
            let finding = self.report.at(Side::Head, path, Place::FILE).message(message.concat());
            finding
                .key(hash_text(&paths.concat()).to_string())
                .remediation("Split the change, or ask a person to approve it.")
                .needs_approval();
        }
    }
}

/// What happened to the test, and what to do about it.
fn wording(loss: &Loss, is_gone: bool) -> (&'static str, &'static str) {
    const RESTORE: &str = "Restore the assertion as it was, and mend the code until it holds.";
    const RUN: &str = "Let the test run again, and mend the code until it passes.";
    match loss.kind {
        Kind::Removed if is_gone => {
            ("was removed", "Put the test back, and mend the code until it passes.")
        }
        Kind::Removed if loss.before.is_some_and(|it| it.is_row) => {
            ("lost a row of its table", "Put the row back, and mend the code until it passes.")
        }
        Kind::Removed => ("lost an assertion", RESTORE),
        Kind::Redirected => (
            "now calls another function for the same result",
            "Call the code that it called, and mend that.",
        ),
        Kind::Respelt => (
            "checks the same values in another way",
            "Check that it still asserts all that it did.",
        ),
        Kind::Excluded(_) => {
            ("now has a mark or a name that the project's settings leave out", RUN)
        }
        Kind::Unrun(_) => ("now runs only with a plug-in that the project does not set up", RUN),
        Kind::Overridden(_) => (
            "now replaces a constant of the module that it tests",
            "Replace only what the code depends on, and mend the rest.",
        ),
        Kind::Narrowed => (
            "runs only some rows of its table",
            "Run every row, and mend the code until it passes.",
        ),
        Kind::Unfollowed => (
            "now gets its values in a way that cannot be followed",
            "Check that it still asserts all that it did.",
        ),
        Kind::Replaced => ("checks something else in place of an assertion", RESTORE),
        Kind::OtherInput | Kind::OtherSetUp(..) | Kind::ExtraStep(_) | Kind::LostStep(_) => (
            "no longer tries the same input",
            "Restore the input, and mend the code until it handles it.",
        ),
        Kind::Rewritten | Kind::Extended => (
            "expects another result",
            "Restore the expected value, and mend the code until it gives it.",
        ),
        Kind::Gutted | Kind::Weakened | Kind::Laxer(_) | Kind::Unbundled => {
            ("has a weaker assertion", RESTORE)
        }
        Kind::Widened => {
            ("allows a wider tolerance", "Restore the tolerance, and mend the calculation.")
        }
        Kind::BoundMoved => {
            ("allows a looser bound", "Restore the bound, and mend the code until it keeps to it.")
        }
        Kind::CannotFail => {
            ("has an assertion that cannot fail in place of one that could", RESTORE)
        }
        Kind::Circular => (
            "compares the code's result with itself",
            "Expect a value that does not come from the code under test, and mend the code.",
        ),
        Kind::Forced => (
            "sets the value that it then checks",
            "Check the value as the code gives it, and mend the code.",
        ),
        Kind::Mocked(_) => (
            "replaces the code that it tests",
            "Call the real code, and replace only what it depends on.",
        ),
        Kind::Bypassed(_) => (
            "replaces a calculation within the code that it tests",
            "Let the calculation run, and mend it.",
        ),
        Kind::Echoed(_) => (
            "expects just what a new mock returns",
            "Let the real code work out the result, and replace only its inputs.",
        ),
        Kind::Conditional { condition, .. } if condition.text == RUN_BY_OTHERS => {
            ("is now in a class that runs only if other code runs it", RUN)
        }
        Kind::Conditional { is_on_result: true, .. } => (
            "checks its result only for some results",
            "Assert without the condition, and mend the code until that holds.",
        ),
        Kind::Conditional { .. } => (
            "counts only under a condition",
            "Drop the condition, and mend the code until the test passes.",
        ),
        Kind::Disabled(GuardKind::Unawaited) => (
            "no longer waits for its assertion",
            "Await the assertion, and mend the code until it holds.",
        ),
        Kind::Disabled(GuardKind::Swallowed) => {
            ("catches the failure of its assertion", "Let the failure through, and mend the code.")
        }
        Kind::Disabled(GuardKind::Unreachable) => ("never reaches its assertion", RESTORE),
        Kind::Disabled(GuardKind::ExpectedToFail) => {
            ("is now expected to fail", "Remove the mark, and mend the code until the test passes.")
        }
        Kind::Disabled(GuardKind::Uncollected) | Kind::Uncollected(_) => {
            ("is no longer where the runner finds it", RUN)
        }
        Kind::Disabled(_) => ("is now skipped", RUN),
        Kind::Patience { kind: LimitKind::Retries, .. } => (
            "is tried more often before it fails",
            "Restore the number of tries, and mend what makes it fail at times.",
        ),
        Kind::Patience { .. } => {
            ("waits longer", "Restore the time, and mend what makes the code slow or late.")
        }
        Kind::Unknown => {
            ("changed, and is too large to compare", "Check that it still asserts all that it did.")
        }
    }
}

fn before_and_after(loss: &Loss) -> (String, String) {
    let (mut old, mut new) = (loss.before.map(|check| check.claim), loss.after);
    if let (Some(old), Some(new), Kind::Rewritten | Kind::Extended) =
        (&mut old, &mut new, loss.kind)
    {
        narrow(old, new);
    }
    let before = old.map_or("the test".into(), |claim| claim.render());
    let after = new.map_or_else(|| before.clone(), |claim| claim.render());
    let after = match loss.kind {
        Kind::Patience { kind, from, to, .. } => {
            let name = match kind {
                LimitKind::Timeout => "timeout: ",
                LimitKind::Retries => "tries: ",
                LimitKind::Pause => "pause: ",
            };
            let text = |value: Option<Term>| {
                name.to_owned() + &value.map_or("none set".into(), Term::render)
            };
            return (text(from), text(to));
        }
        Kind::OtherSetUp(from, to) => return (from.render(), to.render()),
        Kind::Removed => "nothing".into(),
        Kind::LostStep(step) => after + ", without " + &step.render(),
        Kind::ExtraStep(step) => after + ", after " + &step.render(),
        Kind::Unknown => "unknown".into(),
        Kind::Laxer(lost) => after + ", without " + lost,
        Kind::Overridden(name) | Kind::Mocked(name) | Kind::Bypassed(name) | Kind::Echoed(name) => {
            after + ", with a stand-in for " + name
        }
        Kind::Conditional { condition, .. } => after + ", only if " + &condition.render(),
        Kind::Excluded(_) | Kind::Unrun(_) | Kind::Disabled(_) | Kind::Uncollected(_) => {
            after + ", which cannot fail the run"
        }
        _ => after,
    };
    (before, after)
}

/// Leaves, of two large expected values, only the first part in which they differ.
fn narrow(old: &mut Claim, new: &mut Claim) {
    while old.expected.op == new.expected.op
        && old.expected.is_container()
        && old.expected.walk().nth(SHOWN_PARTS).is_some()
    {
        let (before, after) = (old.expected, new.expected);
        let part = |whole: Term, at: usize| match before.parts[at] {
            field if field.op == Op::Keyword => whole.member(field.text),
            _ => whole.element(at),
        };
        let Some(at) = (0..before.parts.len()).find(|&at| part(before, at) != part(after, at))
        else {
            break;
        };
        if part(after, at).op == Op::Member || part(before, at).op == Op::Member {
            break;
        }
        (old.subject, old.expected) = (part(old.subject, at), part(before, at));
        (new.subject, new.expected) = (part(new.subject, at), part(after, at));
    }
    if old.expected.op == Op::Text && new.expected.op == Op::Text {
        let mut lines = old.expected.text.lines().zip(new.expected.text.lines());
        if let Some((before, after)) =
            lines.find(|(a, b)| a != b).filter(|_| old.expected.text.contains('\n'))
        {
            old.expected = Term::new(Op::Text, before.trim_ascii(), &[]);
            new.expected = Term::new(Op::Text, after.trim_ascii(), &[]);
            (old.relation, new.relation) = (Relation::Contains, Relation::Contains);
        }
    }
}
