//! What hooks remember of a session between its events.

use std::collections::{BTreeSet, HashSet};

use lmp_evidence::{Evidence, Problem, digest_of};
use lmp_mind::Scope;
use serde::{Deserialize, Serialize};

use super::history::Mark;
use super::tries::Tries;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    version: u32,
    /// `None` when nothing is known of how the session began.
    pub start: Option<Mark>,
    /// Errors from before the session. Which findings are old is for the engine to say.
    inherited: HashSet<Inherited>,
    /// The digest of the policy that judged at the start.
    policy: Option<String>,
    pub tries: Tries,
    /// The advice and the notices that the agent has had.
    #[serde(default)]
    pub told: Heard,
    /// The sections of guidance that it has had.
    #[serde(default)]
    pub guided: Heard,
    /// Where the other sections apply; `None` until that is known.
    #[serde(default)]
    pub unguided: Option<Vec<Scope>>,
    /// It has been sent back with a notice in this turn, which happens only once.
    #[serde(default)]
    pub relaying: bool,
}

#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Inherited {
    key: String,
    path: Option<String>,
}

/// Digests of things that were said.
#[derive(Default, Serialize, Deserialize)]
pub struct Heard(BTreeSet<String>);

impl Session {
    pub fn new(start: Option<Mark>) -> Self {
        Self {
            version: VERSION,
            start,
            inherited: HashSet::new(),
            policy: None,
            tries: Tries::default(),
            told: Heard::default(),
            guided: Heard::default(),
            unguided: None,
            relaying: false,
        }
    }

    /// State that is damaged, or from a newer lmp, is as none: the agent then answers for more, never for less.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        serde_json::from_slice(bytes).ok().filter(|session: &Self| session.version <= VERSION)
    }

    /// Takes note of a run from before any work.
    pub fn inherit(&mut self, before: &Evidence) {
        self.inherited = before.errors.iter().map(Inherited::from).collect();
        self.policy = before.workspace.policy_digest.clone();
    }

    pub fn has_inherited(&self, problem: &Problem) -> bool {
        self.inherited.contains(&Inherited::from(problem))
    }

    /// Until a policy is committed, an edit of it takes effect unapproved. Only the session can tell.
    pub fn policy_was_swapped(&self, now: &Evidence) -> bool {
        let commit = self.start.as_ref().and_then(|start| start.commit.as_ref());
        let same_base = commit.is_none() || commit == now.workspace.base_tip.as_ref();
        same_base && self.policy.is_some() && self.policy != now.workspace.policy_digest
    }
}

impl Heard {
    pub fn has(&self, thing: &impl Serialize) -> bool {
        self.0.contains(&digest_of(thing))
    }

    /// Whether it is news.
    pub fn add(&mut self, thing: &impl Serialize) -> bool {
        self.0.insert(digest_of(thing))
    }
}

impl From<&Problem> for Inherited {
    fn from(problem: &Problem) -> Self {
        Self { key: digest_of(&problem.message), path: problem.path.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_of_the_first_release_keeps_its_start_and_its_count() {
        let stored =
            br#"{"version":1,"start":{"commit":"abc","branch":"main","logLength":2,"logEnd":null},
            "inherited":[{"key":"security.eval 1f","path":"a.js","measure":null}],"policy":null,
            "tries":{"count":2,"fewest":1,"abandoned":null}}"#;
        let mut session = Session::parse(stored).unwrap();
        assert_eq!(session.start.unwrap().commit.as_deref(), Some("abc"));
        assert_eq!(session.tries.next(1, String::new()), crate::hook::tries::Try::Last);
    }
}
