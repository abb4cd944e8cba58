//! What in a change awaits a person's approval.

use std::collections::BTreeMap;

use lmp_evidence::{Evidence, Finding};
use lmp_policy::{Subject, Validity};
use lmp_trust::Trust;
use serde::Serialize;

use crate::select::{Branch, Pins, Sides};
use crate::{Engine, Error, Request};

/// One thing that an approver could sign.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pending {
    pub subject: Subject,
    /// Nothing but an approval, or undoing it, settles this. Other findings can be corrected.
    pub needs_approval: bool,
    /// What the policy edit does, or where each occurrence is and what it says.
    pub details: Vec<String>,
}

impl Pending {
    /// The policy edit first, then the required findings, equal ones together.
    pub fn in_run(evidence: &Evidence) -> Vec<Self> {
        let edit = evidence.policy_change.iter().filter(|edit| !edit.approved).map(|edit| Self {
            subject: Subject::Policy { from: edit.from.clone(), to: edit.to.clone() },
            needs_approval: true,
            details: edit.changes.clone(),
        });
        let mut equals: BTreeMap<_, Vec<&Finding>> = BTreeMap::new();
        for finding in evidence.findings.iter().filter(|finding| finding.counts()) {
            equals
                .entry((&finding.path, &finding.rule_id, &finding.fingerprint))
                .or_default()
                .push(finding);
        }
        let findings = equals.into_iter().map(|((path, rule, fingerprint), mut equals)| {
            // Accepting a commented finding must not carry the bare one along.
            let needs_approval = equals.iter().any(|finding| finding.needs_approval);
            equals.retain(|finding| finding.needs_approval == needs_approval);
            Self {
                subject: Subject::Finding {
                    rule: rule.clone(),
                    fingerprint: fingerprint.clone(),
                    path: path.clone(),
                    count: equals.len() as u32,
                    measure: equals.iter().filter_map(|finding| finding.measure).max(),
                },
                needs_approval,
                details: equals.into_iter().map(describe).collect(),
            }
        });
        edit.chain(findings).collect()
    }
}

impl Engine {
    /// The project and the time to which an approval of this request's change is bound.
    pub fn validity(&self, request: &Request) -> Result<Validity, Error> {
        let branch = self.workers.install(|| Sides::select(request, &Pins::default()))?.branch;
        Ok(branch.as_ref().map(Branch::validity).transpose()?.unwrap_or_default())
    }

    /// The keys that count for this request before any edit of its own: those of the base's policy
    /// or, where there is no policy, the user's.
    pub fn trust(&self, request: &Request) -> Result<Trust, Error> {
        self.workers.install(|| {
            let authority = self.authority(&Sides::select(request, &Pins::default())?, request)?;
            Ok(authority.approvals.trust.unwrap_or(authority.trust))
        })
    }
}

fn describe(finding: &Finding) -> String {
    let Finding { path, line, message, observed, .. } = finding;
    let comment = finding
        .suppression
        .as_ref()
        .map(|reason| format!(" (lmp-allow: {reason})"))
        .unwrap_or_default();
    format!("{path}:{line}: {message}: {observed}{comment}")
}
