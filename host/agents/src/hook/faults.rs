//! What counts against a run.

use lmp_evidence::{Evidence, Finding, Problem, digest_of};

#[derive(Default)]
pub struct Faults<'a> {
    pub findings: Vec<&'a Finding>,
    pub errors: Vec<&'a Problem>,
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
        let findings = self.findings.iter().map(|it| (&it.path, &it.fingerprint, it.measure));
        digest_of(&(findings.collect::<Vec<_>>(), &self.errors))
    }
}
