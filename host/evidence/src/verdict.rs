//! What follows from a record: its state, counts and exit code.

use std::fmt;

use lmp_mind::Severity;
use lmp_policy::Mode;

use crate::{
    Assurance, CheckStatus, Evidence, FileRecord, FileStatus, Finding, FindingStatus, Problem,
    ProblemKind, State, Summary,
};

impl Evidence {
    /// The exit code of `lmp evaluate`.
    pub fn exit_code(&self) -> u8 {
        match self.state {
            State::Pass => 0,
            State::NeedsRevision => u8::from(self.mode == Mode::Enforced),
            State::Blocked => 3,
            State::EvaluationError => 4,
        }
    }

    /// The run failed, but on nothing that an agent could mend by itself.
    pub fn awaits_only_approval(&self) -> bool {
        self.state != State::Pass
            && self.summary.needs_approval == self.summary.required + self.summary.errors
            && self.state_of_checks() == State::Pass
    }

    /// The share of the code in scope that rules had as trees, in whole percent and rounded down.
    /// None if there is no code in scope.
    pub fn percent_read(&self) -> Option<u64> {
        let sum = |bytes: fn(&FileRecord) -> u64| {
            self.scope.files.iter().map(|file| u128::from(bytes(file))).sum::<u128>()
        };
        let (code, unread) = (sum(|file| file.code_bytes), sum(|file| file.unread_bytes));
        (100 * code.saturating_sub(unread)).checked_div(code).map(|percent| percent as u64)
    }

    /// Derives the state, the counts and the digest from everything else.
    pub fn conclude(&mut self) {
        self.state = self.derived_state();
        self.summary = self.derived_summary();
        self.result_digest = self.derived_digest();
    }

    pub(crate) fn derived_state(&self) -> State {
        let errors = self.errors.iter().map(|problem| problem.kind.state());
        let revise = self.findings.iter().any(Finding::counts).then_some(State::NeedsRevision);
        errors.chain(revise).fold(self.state_of_checks(), State::max)
    }

    /// The most that its checks could support.
    pub(crate) fn supports_assurance(&self) -> bool {
        self.assurance == Assurance::Checked
            || (self.checks.iter().any(|check| check.required)
                && self.state_of_checks() == State::Pass)
    }

    pub(crate) fn derived_summary(&self) -> Summary {
        let files = |status| self.scope.files.iter().filter(|file| file.status == status).count();
        let findings = |status| self.findings.iter().filter(|f| f.status == status).count();
        let required = || self.findings.iter().filter(|finding| finding.counts());
        Summary {
            files_checked: files(FileStatus::Checked),
            files_skipped: files(FileStatus::Skipped),
            files_deleted: files(FileStatus::Deleted),
            files_excluded: self.summary.files_excluded,
            required: required().count(),
            advisory: findings(FindingStatus::New) - required().count(),
            preexisting: findings(FindingStatus::Preexisting),
            suppressed: findings(FindingStatus::Suppressed),
            approved: findings(FindingStatus::Approved),
            needs_approval: required().filter(|finding| finding.needs_approval).count()
                + self.errors.iter().filter(|problem| problem.needs_approval).count(),
            errors: self.errors.len(),
        }
    }

    fn state_of_checks(&self) -> State {
        let required = self.checks.iter().filter(|check| check.required);
        let states = required.map(|check| match check.status {
            CheckStatus::Passed => State::Pass,
            CheckStatus::Failed | CheckStatus::TimedOut => State::NeedsRevision,
            CheckStatus::Unavailable => State::Blocked,
        });
        states.max().unwrap_or(State::Pass)
    }
}

impl Finding {
    /// It makes the run fail.
    pub fn counts(&self) -> bool {
        self.status == FindingStatus::New && self.severity == Severity::Required
    }

    /// It is a note that asks a reviewer to look at this place.
    pub fn is_look_here(&self) -> bool {
        self.status == FindingStatus::New && !self.counts() && crate::is_review_rule(&self.rule_id)
    }
}

impl Problem {
    pub fn new(kind: ProblemKind, message: impl fmt::Display) -> Self {
        let needs_approval = kind == ProblemKind::Policy;
        Self {
            kind,
            message: message.to_string(),
            cure: None,
            path: None,
            rule_id: None,
            needs_approval,
        }
    }
}

impl ProblemKind {
    pub fn state(self) -> State {
        match self {
            Self::Mind | Self::Policy | Self::Sandbox => State::Blocked,
            Self::Rule
            | Self::Resources
            | Self::File
            | Self::Git
            | Self::Limit
            | Self::Evidence => State::EvaluationError,
        }
    }
}

impl State {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::NeedsRevision => "needs_revision",
            Self::EvaluationError => "evaluation_error",
            Self::Blocked => "blocked",
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
