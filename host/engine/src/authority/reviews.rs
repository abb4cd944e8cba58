//! The approval that a review of the pull request gives.

use std::collections::BTreeSet;

use lmp_evidence::{ApprovalRecord, CiRecord, Finding, FindingStatus, PullRequestRecord, Review};
use lmp_policy::{Policy, ReviewPolicy};

#[derive(Default)]
pub struct Reviews {
    /// The job's record, with whom the policy lists.
    pub record: Option<CiRecord>,
    /// Of the first review that counts.
    approval: Option<ApprovalRecord>,
}

impl Reviews {
    /// `base` is the policy before any edit of the change. A review that does not count is noted.
    pub fn weigh(ci: Option<&CiRecord>, base: Option<&Policy>, notes: &mut Vec<String>) -> Self {
        let Some(ci) = ci else { return Self::default() };
        let listed = base.map(Policy::review).cloned().unwrap_or_default();
        let mut approval = None;
        if !listed.approvers.is_empty() {
            notes.extend(ci.error.iter().map(|why| format!("no review was read: {why}")));
            let pulls = ci.pull_request.iter();
            for (pull, review) in pulls.flat_map(|pull| pull.reviews.iter().map(move |r| (pull, r)))
            {
                match objection(review, pull, &listed) {
                    Some(why) => notes
                        .push(format!("the review by {} does not count: {why}", review.reviewer)),
                    None => approval = approval.or_else(|| Some(record(ci, pull, review))),
                }
            }
        }
        let (approvers, policy_edits) = (Vec::from_iter(listed.approvers), listed.policy_edits);
        Self { record: Some(CiRecord { approvers, policy_edits, ..ci.clone() }), approval }
    }

    pub fn allow_policy_edit(&self, used: &mut Vec<ApprovalRecord>) -> bool {
        let is_allowed = self.record.as_ref().is_some_and(|ci| ci.policy_edits);
        let approval = self.approval.as_ref().filter(|_| is_allowed);
        used.extend(approval.cloned());
        approval.is_some()
    }

    /// Settles only what awaits a person. A finding that can be corrected is not waved through by a
    /// routine review: its author must first ask, with an `lmp-allow` comment that the reviewer sees.
    pub fn apply(&self, findings: &mut [Finding], used: &mut Vec<ApprovalRecord>) {
        let Some(approval) = &self.approval else { return };
        let mut settled = BTreeSet::new();
        for finding in findings.iter_mut().filter(|f| f.counts() && f.needs_approval) {
            (finding.status, finding.needs_approval) = (FindingStatus::Approved, false);
            settled.insert((&finding.path, &finding.rule_id, &finding.fingerprint));
        }
        used.extend(settled.into_iter().map(|(path, rule, fingerprint)| ApprovalRecord {
            rule_id: Some(rule.clone()),
            path: Some(path.clone()),
            fingerprint: Some(fingerprint.clone()),
            ..approval.clone()
        }));
    }
}

fn objection(
    review: &Review,
    pull: &PullRequestRecord,
    listed: &ReviewPolicy,
) -> Option<&'static str> {
    if review.reviewer.eq_ignore_ascii_case(&pull.author) {
        Some("it is the author's own")
    } else if !listed.lists(&review.reviewer) {
        Some("the base's policy does not list that account")
    } else if review.commit.as_ref() != Some(&pull.head) {
        Some("it is not known to be of this commit against this base")
    } else {
        None
    }
}

fn record(ci: &CiRecord, pull: &PullRequestRecord, review: &Review) -> ApprovalRecord {
    let said = if review.text.is_empty() { String::new() } else { format!(": {}", review.text) };
    ApprovalRecord {
        file: String::new(),
        signer: ci.signer(review),
        signer_name: None,
        reason: format!("reviewed pull request {} at {:.12}{said}", pull.number, pull.head),
        rule_id: None,
        path: None,
        fingerprint: None,
    }
}
