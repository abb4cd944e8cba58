//! The approvals that a change brings, and what they cover.

use std::collections::BTreeSet;

use lmp_evidence::{ApprovalRecord, Finding, FindingStatus};
use lmp_policy::{Approval, FOLDER, Subject};
use lmp_trust::Trust;

use super::folder::Folder;
use crate::select::Branch;

/// Signed by an approver, and not yet spent.
#[derive(Default)]
pub struct Approvals {
    live: Vec<(Subject, ApprovalRecord)>,
    pub used: Vec<ApprovalRecord>,
    /// Whose approvals count; none where there is no policy.
    pub trust: Option<Trust>,
}

impl Approvals {
    /// Those of `head` that none of the `earlier` folders has. One that does not count is noted.
    pub fn brought(
        head: &Folder,
        earlier: &[&Folder],
        trust: &Trust,
        branch: Option<&Branch>,
        notes: &mut Vec<String>,
    ) -> Self {
        let is_old =
            |path, bytes| earlier.iter().any(|folder| folder.files.get(path) == Some(bytes));
        let mut files =
            head.approval_files().filter(|(path, bytes)| !is_old(path, bytes)).peekable();
        let mut approvals = Self { trust: Some(trust.clone()), ..Self::default() };
        if files.peek().is_none() {
            return approvals;
        }
        let mut spent: BTreeSet<_> =
            earlier.iter().flat_map(|folder| folder.approval_ids()).collect();
        for (path, bytes) in files {
            let file = format!("{FOLDER}/{path}");
            let mut ignore = |why: String| notes.push(format!("{file} does not count: {why}"));
            match Approval::parse(bytes) {
                Err(error) => ignore(error.to_string()),
                Ok(approval) if !spent.insert(approval.id().to_owned()) => {
                    ignore("it has been used before".into())
                }
                Ok(approval) => match approval.approver(trust) {
                    None => ignore("its signer is not an approver of the judging policy".into()),
                    Some(_)
                        if let Some(why) =
                            approval.validity().and_then(|validity| validity.objection(branch)) =>
                    {
                        ignore(why)
                    }
                    Some(approver) => {
                        let record = ApprovalRecord {
                            file,
                            signer: approver.key.to_string(),
                            signer_name: approver.name.clone(),
                            reason: approval.reason().to_owned(),
                            rule_id: None,
                            path: None,
                            fingerprint: None,
                        };
                        approvals.live.push((approval.subject().clone(), record));
                    }
                },
            }
        }
        approvals
    }

    pub fn allow_step(&mut self, from: &str, to: &str) -> bool {
        let step = Subject::Policy { from: from.to_owned(), to: to.to_owned() };
        let found = self.live.iter().find(|(subject, _)| *subject == step);
        self.used.extend(found.map(|(_, record)| record.clone()));
        found.is_some()
    }

    /// An edit of the policy was approved, but when the base had another policy than `from`.
    pub fn has_stale_step(&self, from: &str) -> bool {
        self.live.iter().any(
            |(subject, _)| matches!(subject, Subject::Policy { from: signed, .. } if signed != from),
        )
    }

    /// Marks as approved as many new findings as each approval names, and no more.
    pub fn apply(&mut self, findings: &mut [Finding]) {
        // Small allowances first, so that a large one is left for a large finding.
        self.live.sort_by_key(|(subject, _)| match subject {
            Subject::Finding { measure, .. } => *measure,
            Subject::Policy { .. } => None,
        });
        for (subject, record) in &self.live {
            let Subject::Finding { rule, fingerprint, path, count, measure } = subject else {
                continue;
            };
            let named = findings.iter_mut().filter(|f| {
                f.status == FindingStatus::New
                    && (&f.fingerprint, &f.rule_id, &f.path) == (fingerprint, rule, path)
                    && f.measure <= *measure
            });
            let mut named: Vec<_> = named.collect();
            // Of equal findings, the one under a comment is the one that the approver was shown as pending.
            named.sort_by_key(|finding| !finding.needs_approval);
            named.truncate(*count as usize);
            for finding in &mut named {
                (finding.status, finding.needs_approval) = (FindingStatus::Approved, false);
            }
            if !named.is_empty() {
                let (rule_id, path, fingerprint) =
                    (Some(rule.clone()), Some(path.clone()), Some(fingerprint.clone()));
                self.used.push(ApprovalRecord { rule_id, path, fingerprint, ..record.clone() });
            }
        }
    }
}

/// The approvals that every start has and `head` lacks. They are the record of what is spent:
/// remove one in one change, and it could be used again in the next.
pub fn removed(head: &Folder, starts: &[&Folder]) -> Vec<String> {
    let Some(fork) = starts.first() else { return Vec::new() };
    if fork.approval_files().all(|(path, bytes)| head.files.get(path) == Some(bytes)) {
        return Vec::new();
    }
    let (kept, earlier) = (head.approval_ids(), starts.iter().map(|start| start.approval_ids()));
    let shared = earlier.reduce(|one, other| &one & &other).unwrap_or_default();
    shared.difference(&kept).cloned().collect()
}

/// The ids of the approvals of findings that came with some commits, and so may leave with them.
/// That of a policy edit may not: it could be used to make the edit again.
pub fn of_findings_added(before: &Folder, after: &Folder) -> BTreeSet<String> {
    let approvals = after.approval_files().filter_map(|(_, bytes)| Approval::parse(bytes).ok());
    let of_findings = approvals.filter(|it| matches!(it.subject(), Subject::Finding { .. }));
    &of_findings.map(|it| it.id().to_owned()).collect::<BTreeSet<_>>() - &before.approval_ids()
}
