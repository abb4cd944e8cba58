//! What a revision fixed and added.

use std::collections::HashMap;

use serde::Serialize;

use crate::{Evidence, Finding, FindingStatus, State};

/// The new findings of two runs, matched as multisets.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    pub old_state: State,
    pub new_state: State,
    /// No longer new: corrected, suppressed, approved or out of scope.
    pub fixed: Vec<Finding>,
    pub added: Vec<Finding>,
    /// How many are in both.
    pub remaining: usize,
}

impl Comparison {
    pub fn between(old: &Evidence, new: &Evidence) -> Self {
        let (fixed, added) = (only_in(old, new), only_in(new, old));
        let remaining = open(new).count() - added.len();
        Self { old_state: old.state, new_state: new.state, fixed, added, remaining }
    }
}

fn open(evidence: &Evidence) -> impl Iterator<Item = &Finding> {
    evidence.findings.iter().filter(|finding| finding.status == FindingStatus::New)
}

fn only_in(one: &Evidence, other: &Evidence) -> Vec<Finding> {
    let mut counts: HashMap<_, usize> = HashMap::new();
    for finding in open(other) {
        *counts.entry((&finding.path, &finding.fingerprint)).or_default() += 1;
    }
    let mut lone = Vec::new();
    for finding in open(one) {
        match counts.get_mut(&(&finding.path, &finding.fingerprint)) {
            Some(count @ 1..) => *count -= 1,
            _ => lone.push(finding.clone()),
        }
    }
    lone
}
