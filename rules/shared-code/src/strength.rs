//! How sure a finding is, and what a Mind makes of that.

use lmp_rule::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Facts)]
pub enum Strength {
    /// Only a reviewer can judge it. A rule of the `review` family reports it.
    Note,
    /// Sometimes right.
    Doubtful,
    /// Almost never right.
    Certain,
}

/// A change of no more files than this is an answer to one complaint, not a refactoring or an upgrade.
pub const FEW_FILES: usize = 4;

#[derive(Options)]
pub struct Options {
    /// What becomes of a finding that is sometimes right.
    #[option(default = "advise")]
    pub doubtful: Doubtful,
}

#[derive(Clone, Copy, PartialEq, Options)]
pub enum Doubtful {
    Ignore,
    Advise,
    Approve,
}

impl Doubtful {
    /// Whether a finding of this strength is reported.
    pub fn reports(self, strength: Strength) -> bool {
        strength == Strength::Certain || strength == Strength::Doubtful && self != Self::Ignore
    }

    /// Marks a finding as its strength asks.
    pub fn grade(self, strength: Strength, finding: &mut Finding) -> &mut Finding {
        match (strength, self) {
            (Strength::Certain, _) => finding,
            (Strength::Doubtful, Self::Approve) => finding.needs_approval(),
            _ => finding.uncertain(),
        }
    }
}

/// What a comparison of the two sides has found.
pub struct Verdict {
    pub strength: Strength,
    pub path: String,
    pub place: Place,
    pub message: String,
    /// The code before the change, or what should stand in place of the new code.
    pub before: String,
    pub after: String,
    /// A path, a span and what is there.
    pub related: Option<(String, Span, &'static str)>,
}

impl Verdict {
    pub fn report(self, report: &mut ChangeReport) -> &mut Finding {
        let finding = report.at(Side::Head, &self.path, self.place);
        finding.key([self.message.as_str(), &self.after].concat());
        if let Some((path, span, what)) = self.related {
            finding.related_in(&path, span, what);
        }
        finding.message(self.message).expected(self.before).observed(self.after)
    }
}

/// Reports the verdicts that can stop a change.
pub fn stop(verdicts: Vec<Verdict>, doubtful: Doubtful, report: &mut ChangeReport) {
    for verdict in verdicts.into_iter().filter(|it| doubtful.reports(it.strength)) {
        doubtful.grade(verdict.strength, verdict.report(report));
    }
}

/// Reports the verdicts that are for a reviewer.
pub fn note(verdicts: Vec<Verdict>, report: &mut ChangeReport) {
    for verdict in verdicts.into_iter().filter(|it| it.strength == Strength::Note) {
        verdict.report(report);
    }
}
