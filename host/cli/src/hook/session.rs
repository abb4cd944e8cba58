//! What hooks remember between events, in `.lmp_telemetry/sessions/`.

use std::fs;

use anyhow::Result;
use lmp_evidence::{Evidence, Finding, Problem, digest_of};
use serde::{Deserialize, Serialize};

use super::history::Mark;
use super::limits;
use crate::hosts::{Host, STATE_FOLDER, Site};

const VERSION: u32 = 1;

/// Stands in for the start of a session whose host announced none: the last time that all was well.
const CHECKPOINT: &str = "checkpoint.json";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    version: u32,
    /// `None` when nothing is known of how the session began.
    pub start: Option<Mark>,
    /// Uncommitted findings and errors from before the session.
    inherited: Vec<Inherited>,
    /// The digest of the policy that judged at the start.
    policy: Option<String>,
    pub tries: Tries,
}

#[derive(Serialize, Deserialize)]
struct Inherited {
    key: String,
    path: Option<String>,
    measure: Option<u32>,
}

/// The loop in which an agent is sent back.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tries {
    /// Since the last progress.
    count: u32,
    fewest: usize,
    /// A digest of the findings over which the loop was ended.
    abandoned: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Try {
    Again,
    Last,
    GiveUp,
}

/// Findings and errors that count against a run.
#[derive(Default)]
pub struct Faults<'a> {
    pub findings: Vec<&'a Finding>,
    pub errors: Vec<&'a Problem>,
}

/// Notes where the repository stands, unless hooks already know of an earlier point.
pub fn mark_installation(site: &Site) -> Result<()> {
    match Session::load(site, CHECKPOINT) {
        Some(_) => Ok(()),
        None => Session::checkpoint(site),
    }
}

impl Session {
    pub fn file(host: Host, id: &str) -> String {
        format!("sessions/{host}-{}.json", &lmp_trust::sha256_hex(id.as_bytes())[..16])
    }

    pub fn new(start: Option<Mark>, before: Option<&Evidence>) -> Self {
        let Faults { findings, errors } = before.map(Faults::of).unwrap_or_default();
        let inherited = findings
            .into_iter()
            .map(Inherited::from)
            .chain(errors.into_iter().map(Inherited::from));
        let policy = before.and_then(|evidence| evidence.workspace.policy_digest.clone());
        Self {
            version: VERSION,
            start,
            inherited: inherited.collect(),
            policy,
            tries: Tries::default(),
        }
    }

    pub fn unannounced(site: &Site) -> Self {
        Self::load(site, CHECKPOINT).unwrap_or_else(|| Self::new(None, None))
    }

    pub fn checkpoint(site: &Site) -> Result<()> {
        Self::new(Some(Mark::now(site.git())?), None).save(site, CHECKPOINT)
    }

    /// State that is damaged, or from a newer lmp, is as none: the agent then answers for more, never for less.
    pub fn load(site: &Site, file: &str) -> Option<Self> {
        let text = site.read(&site.root().join(STATE_FOLDER).join(file)).ok()??;
        serde_json::from_str(&text).ok().filter(|session: &Self| session.version == VERSION)
    }

    pub fn save(&self, site: &Site, file: &str) -> Result<()> {
        site.write_state(file, &serde_json::to_string(self)?)
    }

    /// Call it after a [`Self::save`], which proves that the folder is inside the project.
    pub fn forget_old(site: &Site) {
        let folder = site.root().join(STATE_FOLDER).join("sessions");
        let is_plain = crate::hosts::resolved(&folder) == folder;
        for entry in fs::read_dir(folder).into_iter().flatten().flatten().filter(|_| is_plain) {
            let age = entry
                .metadata()
                .and_then(|file| file.modified())
                .ok()
                .and_then(|time| time.elapsed().ok());
            if age > Some(limits::SESSION_AGE) {
                fs::remove_file(entry.path()).ok();
            }
        }
    }

    /// Until a policy is committed, an edit of it takes effect unapproved. Only the session can tell.
    pub fn policy_was_swapped(&self, now: &Evidence) -> bool {
        let commit = self.start.as_ref().and_then(|start| start.commit.as_ref());
        let same_base = commit.is_none() || commit == now.workspace.base_tip.as_ref();
        same_base && self.policy.is_some() && self.policy != now.workspace.policy_digest
    }

    /// Splits off the faults that were there before the session. Each of those excuses one fault.
    pub fn split_inherited<'a>(&self, faults: Faults<'a>) -> (Faults<'a>, Faults<'a>) {
        let mut unused: Vec<_> = self.inherited.iter().collect();
        let mut excuse = |fault: Inherited, same_path: bool| {
            let matches = |old: &&Inherited| {
                old.key == fault.key
                    && old.measure >= fault.measure
                    && (!same_path || old.path == fault.path)
            };
            unused.iter().position(matches).map(|index| unused.remove(index)).is_some()
        };
        let (mut own, mut old) = (faults, Faults::default());
        // In place first, and only then in a file that may have been renamed.
        for same_path in [true, false] {
            old.findings.extend(
                own.findings.extract_if(.., |finding| excuse((*finding).into(), same_path)),
            );
        }
        old.errors.extend(own.errors.extract_if(.., |problem| excuse((*problem).into(), true)));
        (own, old)
    }
}

impl Tries {
    /// Progress is having fewer faults than ever in this loop. Trading one for another is none.
    pub fn next(&mut self, faults: usize, digest: String) -> Try {
        match &self.abandoned {
            Some(abandoned) if *abandoned == digest => return Try::GiveUp,
            Some(_) => *self = Self::default(),
            None => {}
        }
        if self.count == 0 || faults < self.fewest {
            (self.count, self.fewest) = (0, faults);
        }
        self.count += 1;
        match self.count {
            ..limits::TRIES => Try::Again,
            limits::TRIES => Try::Last,
            _ => {
                self.abandoned = Some(digest);
                Try::GiveUp
            }
        }
    }
}

impl<'a> Faults<'a> {
    pub fn of(evidence: &'a Evidence) -> Self {
        let findings = evidence.findings.iter().filter(|finding| finding.counts()).collect();
        Self { findings, errors: evidence.errors.iter().collect() }
    }

    pub fn len(&self) -> usize {
        self.findings.len() + self.errors.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Takes out what only a person can settle.
    pub fn take_needing_approval(&mut self) -> Self {
        Self {
            findings: self.findings.extract_if(.., |finding| finding.needs_approval).collect(),
            errors: self.errors.extract_if(.., |problem| problem.needs_approval).collect(),
        }
    }

    pub fn digest(&self) -> String {
        let findings = self.findings.iter().copied().map(Inherited::from);
        digest_of(
            &findings.chain(self.errors.iter().copied().map(Inherited::from)).collect::<Vec<_>>(),
        )
    }
}

impl From<&Finding> for Inherited {
    fn from(finding: &Finding) -> Self {
        let key = format!("{} {}", finding.rule_id, finding.fingerprint);
        Self { key, path: Some(finding.path.clone()), measure: finding.measure }
    }
}

impl From<&Problem> for Inherited {
    fn from(problem: &Problem) -> Self {
        Self { key: digest_of(&problem.message), path: problem.path.clone(), measure: None }
    }
}

#[cfg(test)]
mod tests {
    use super::Try::{Again, GiveUp, Last};
    use super::*;

    fn run(rounds: &[(usize, &str)]) -> Vec<Try> {
        let mut tries = Tries::default();
        rounds.iter().map(|&(faults, digest)| tries.next(faults, digest.into())).collect()
    }

    #[test]
    fn trading_one_finding_for_another_is_no_progress() {
        assert_eq!(run(&[(1, "a"), (1, "b"), (2, "c"), (1, "d")]), [Again, Again, Last, GiveUp]);
    }

    #[test]
    fn fewer_findings_earn_three_more_tries() {
        let rounds = [(3, "a"), (3, "a"), (3, "a"), (2, "b"), (2, "b"), (2, "b"), (2, "b")];
        assert_eq!(run(&rounds), [Again, Again, Last, Again, Again, Last, GiveUp]);
    }

    #[test]
    fn an_abandoned_loop_starts_again_only_over_other_findings() {
        let rounds = [(1, "a"), (1, "a"), (1, "a"), (1, "a"), (1, "a"), (2, "b")];
        assert_eq!(run(&rounds)[3..], [GiveUp, GiveUp, Again]);
    }
}
