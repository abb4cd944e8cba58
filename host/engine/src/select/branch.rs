//! The base branch, as an approval is bound to it.

use jiff::Timestamp;
use lmp_policy::{Base, Validity};
use lmp_scope::{CommitId, Repository, ScopeError};

pub struct Branch {
    pub git: Repository,
    pub tip: CommitId,
    pub fork: Option<CommitId>,
    /// The time of the run, or of the one that is replayed.
    pub clock: Timestamp,
}

impl Branch {
    /// What an approval that is signed now is bound to. The fork point is quick to find, and is in a
    /// shallow clone; the first commit outlasts a rebase, and is in every other branch.
    pub fn validity(&self) -> Result<Validity, ScopeError> {
        let first = self.git.first_commit(&self.tip)?;
        let commits = self.fork.iter().filter(|fork| **fork != first).chain([&first]);
        Ok(Validity::on(self, commits.map(CommitId::to_string).collect()))
    }
}

impl Base for Branch {
    /// Not the change's history, into which its author can merge any other project's.
    fn has(&self, commit: &str) -> bool {
        let commit = self.git.resolve(commit);
        commit.and_then(|commit| self.git.is_ancestor(&commit, &self.tip)).unwrap_or(false)
    }

    fn is_shallow(&self) -> bool {
        self.git.is_shallow()
    }

    fn folder(&self) -> &str {
        self.git.prefix()
    }

    /// No earlier than the tip, so that neither a clock set back nor a record that claims an earlier
    /// time revives what has lapsed.
    fn now(&self) -> Timestamp {
        let tip = self.git.commit_time(&self.tip).ok();
        let tip = tip.and_then(|second| Timestamp::from_second(second).ok());
        tip.map_or(self.clock, |tip| tip.max(self.clock))
    }
}
