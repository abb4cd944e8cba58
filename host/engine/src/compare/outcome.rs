//! All that the rules made of a change.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use lmp_evidence::{ContextRead, FileRecord, Finding, Problem, ProblemKind, Severity, Skip};
use lmp_sandbox::Failure;
use rayon::slice::ParallelSliceMut;

use crate::analyse::Secrets;
use crate::authority::Bound;

#[derive(Default)]
pub struct Outcome {
    pub files: Vec<FileRecord>,
    pub excluded: usize,
    /// The sides differ, if only in files that are out of scope.
    pub changed: bool,
    pub findings: Vec<Finding>,
    pub reads: BTreeSet<ContextRead>,
    pub skips: Vec<Skip>,
    pub errors: Vec<Problem>,
    /// By rule id: calls and fuel.
    pub usage: BTreeMap<String, (u64, u64)>,
    pub secrets: Secrets,
    /// The fingerprints of the findings that are secrets.
    pub sensitive: HashSet<String>,
}

impl Outcome {
    pub(super) fn spend(&mut self, rule: &Bound, fuel: u64) {
        match self.usage.get_mut(rule.id()) {
            Some((calls, total)) => (*calls, *total) = (*calls + 1, *total + fuel),
            None => drop(self.usage.insert(rule.id().to_owned(), (1, fuel))),
        }
    }

    /// A required rule that fails is an error; any other is a skip.
    pub(super) fn fail(&mut self, rule: &Bound, path: Option<&str>, failure: &Failure) {
        let (rule_id, path) = (Some(rule.id().to_owned()), path.map(str::to_owned));
        let reason = format!("the rule {} {failure}", rule.id());
        if rule.severity == Some(Severity::Required) {
            let kind =
                if failure.is_deterministic() { ProblemKind::Rule } else { ProblemKind::Resources };
            self.errors.push(Problem { rule_id, path, ..Problem::new(kind, reason) });
        } else {
            self.skips.push(Skip { rule_id, path, check: None, reason });
        }
    }
}

/// Into the order that evidence has them in.
pub fn sort(findings: &mut [Finding]) {
    fn key(f: &Finding) -> impl Ord {
        let severity = std::cmp::Reverse(f.severity);
        (f.status, severity, &f.path, [f.line, f.column, f.end_line, f.end_column], &f.rule_id)
    }
    // Findings are large, so their numbers are sorted, and each is then moved once.
    let mut order = Vec::from_iter(0..findings.len());
    order.par_sort_by_key(|&at| key(&findings[at]));
    for start in 0..order.len() {
        let mut at = start;
        while order[at] != start {
            let from = std::mem::replace(&mut order[at], at);
            findings.swap(at, from);
            at = from;
        }
        order[at] = at;
    }
}
