//! What an exact revert is spared.

use std::collections::HashSet;

use lmp_evidence::{Evidence, Severity};
use lmp_policy::FOLDER;

use crate::limits;
use crate::select::Revert;

/// Names it, and turns what undoing brings into advice, which the reviewer still sees. `secrets`
/// are the fingerprints of findings that no revert may bring back.
pub fn excuse(evidence: &mut Evidence, revert: &Revert, secrets: &HashSet<String>) {
    let named = revert.commits.iter().take(limits::NAMES_IN_NOTE);
    let named = Vec::from_iter(named.map(|commit| commit.to_string()[..12].to_owned())).join(", ");
    let more = if revert.commits.len() > limits::NAMES_IN_NOTE { " and more" } else { "" };
    let effect = match revert.undoes_code {
        true => "what undoing brings needs no approver, but for a secret or an edit of the policy",
        false => "it undoes no shipped code, so its findings count as usual",
    };
    evidence.notes.push(format!("this change is an exact revert of {named}{more}: {effect}"));
    for finding in evidence.findings.iter_mut().filter(|finding| finding.counts()) {
        if revert.undoes_code
            && !secrets.contains(&finding.fingerprint)
            && !finding.path.starts_with(FOLDER)
        {
            (finding.severity, finding.needs_approval) = (Severity::Advisory, false);
        }
    }
}
