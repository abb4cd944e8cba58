//! The little of a run that tells whether an agent's revisions are helping.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use lmp_mind::Severity;
use serde::Deserialize;

use crate::artifact::{ArtifactError, read_part};
use crate::record::{Evidence, FindingStatus, ScopeKind, State, Summary};

/// It takes a few bytes for each finding, where [`Evidence`] takes a kilobyte.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Outline {
    pub state: State,
    pub scope_kind: ScopeKind,
    pub summary: Summary,
    /// How many new required findings have each identity.
    required: HashMap<u64, usize>,
}

impl Outline {
    pub fn of(evidence: &Evidence) -> Self {
        let required = evidence.findings.iter().filter(|finding| finding.counts());
        Self {
            state: evidence.state,
            scope_kind: evidence.scope.kind,
            summary: evidence.summary.clone(),
            required: count(required.map(|finding| identity(&finding.path, &finding.fingerprint))),
        }
    }

    /// Reads a stored run without verifying it: good for advice, and never for a verdict.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ArtifactError> {
        let Stored { state, scope, summary, findings } = read_part(path.as_ref())?;
        let required = count(findings.into_iter().filter_map(|finding| finding.0));
        Ok(Self { state, scope_kind: scope.kind, summary, required })
    }

    /// How many required findings this run has fixed and added since an earlier one.
    pub fn fixed_and_added(&self, earlier: &Self) -> (usize, usize) {
        (earlier.beyond(self), self.beyond(earlier))
    }

    fn beyond(&self, other: &Self) -> usize {
        let theirs = |identity| other.required.get(identity).copied().unwrap_or_default();
        self.required.iter().map(|(identity, own)| own.saturating_sub(theirs(identity))).sum()
    }
}

#[derive(Deserialize)]
struct Stored {
    state: State,
    scope: StoredScope,
    summary: Summary,
    findings: Vec<Required>,
}

#[derive(Deserialize)]
struct StoredScope {
    kind: ScopeKind,
}

#[derive(Deserialize)]
struct StoredFinding {
    severity: Severity,
    status: FindingStatus,
    path: String,
    fingerprint: String,
}

/// A finding's identity, if it is new and required.
#[derive(Deserialize)]
#[serde(from = "StoredFinding")]
struct Required(Option<u64>);

impl From<StoredFinding> for Required {
    fn from(StoredFinding { severity, status, path, fingerprint }: StoredFinding) -> Self {
        let counts = (severity, status) == (Severity::Required, FindingStatus::New);
        Self(counts.then(|| identity(&path, &fingerprint)))
    }
}

fn identity(path: &str, fingerprint: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    (path, fingerprint).hash(&mut hasher);
    hasher.finish()
}

fn count(identities: impl Iterator<Item = u64>) -> HashMap<u64, usize> {
    let mut counts = HashMap::new();
    identities.for_each(|identity| *counts.entry(identity).or_default() += 1);
    counts
}

#[cfg(test)]
mod tests {
    use lmp_trust::dsse::{Envelope, IN_TOTO};

    use super::*;
    use crate::Artifact;

    #[test]
    fn a_stored_run_gives_the_outline_of_its_evidence() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/stored/1/signed.json");
        let mut evidence = Artifact::read(path).unwrap().evidence;
        let passed = Outline::read(path).unwrap();
        assert_eq!(passed, Outline::of(&evidence));

        let mut finding = evidence.findings[0].clone();
        (finding.severity, finding.status) = (Severity::Required, FindingStatus::New);
        evidence.findings = vec![finding.clone(), finding];
        let folder = tempfile::tempdir().unwrap();
        let envelope = Envelope::unsigned(IN_TOTO, Artifact::payload(&evidence).concat());
        std::fs::write(folder.path().join("run"), envelope.to_bytes()).unwrap();
        let twice = Outline::read(folder.path().join("run")).unwrap();
        assert_eq!(twice.fixed_and_added(&passed), (0, 2));

        evidence.findings[1].path += ".moved";
        assert_eq!(Outline::of(&evidence).fixed_and_added(&twice), (1, 1));
    }
}
