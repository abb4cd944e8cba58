//! What to do about a run: for a person, and for an agent.

use std::collections::{BTreeMap, BTreeSet};

use lmp_evidence::{Evidence, Finding, FindingStatus, ScopeKind, Setting, State};

use crate::limits;
use crate::wording::{self, count, number};

/// The new findings of a long report by rule, the required and the commonest first. Empty for a
/// short one, which can be taken in whole.
pub fn by_rule(evidence: &Evidence) -> Vec<String> {
    let line = |(rule, findings): (&str, Vec<&Finding>)| {
        let files = BTreeSet::from_iter(findings.iter().map(|finding| &finding.path)).len();
        let (amount, label) = (number(findings.len()), wording::label(findings[0]));
        format!("{amount} {label} {rule}, in {}", count(files, "file"))
    };
    groups(evidence).into_iter().map(line).collect()
}

/// Where to begin with a long report.
pub fn first_step(evidence: &Evidence) -> Option<String> {
    let groups = groups(evidence);
    let (rule, findings) = groups.first()?;
    let Finding { path, line, .. } = findings[0];
    let these = format!("{} of {rule}, from {path}:{line}", count(findings.len(), "finding"));
    Some(if !evidence.errors.is_empty() {
        "Settle the errors: until then the findings may be incomplete.".to_owned()
    } else if findings[0].counts() {
        format!("Start with the {these}. Only required findings fail the run.")
    } else {
        format!("No finding is required. To improve the code, start with the {these}.")
    })
}

/// For an agent, which can make a finding go away without mending anything.
pub fn duty(evidence: &Evidence) -> Option<&'static str> {
    let is_task = |finding: &Finding| finding.counts() || finding.is_look_here();
    evidence.findings.iter().any(is_task).then_some(
        "Mend the code, not the tests or the checks. If you cannot, say so plainly in your answer.",
    )
}

/// For a person only: how to get past a run that did not pass.
pub fn ways_forward(evidence: &Evidence) -> Vec<String> {
    let first = evidence.findings.iter().find(|finding| finding.counts());
    let Some(first) = first.filter(|_| evidence.state != State::Pass) else { return Vec::new() };
    let keep = match (evidence.scope.kind, &evidence.workspace.policy_digest) {
        (ScopeKind::Workspace, _) => "To keep the code as it is, put a comment `lmp-allow RULE: reason` above it. \
             `--changed-only` judges only what a change adds."
            .into(),
        (_, Some(_)) => format!(
            "To keep the code as it is, have an approver run {} and commit the approval.",
            approval_command(evidence)
        ),
        (_, None) => "Exceptions need an approver: `lmp init` makes a policy, and `lmp trust add` enrols one.".into(),
    };
    vec![format!("`lmp explain {}` gives a rule's reasons.", first.rule_id), keep]
}

/// It names the findings, so that it works with no terminal to choose them on.
pub fn approval_command(evidence: &Evidence) -> String {
    let base = evidence.workspace.overrides.iter().find(|change| change.setting == Setting::Base);
    let mut flags = base.map(|base| format!(" --base {}", base.value)).unwrap_or_default();
    let required = evidence.findings.iter().filter(|finding| finding.counts());
    // A cross-run makes findings and settles others, so the approver must see the same one.
    if evidence.checks.iter().any(|check| check.cross_run.is_some()) {
        flags += " --run-checks";
    }
    let places = BTreeSet::from_iter(required.map(|f| (f.fingerprint.as_str(), &f.path)));
    let fingerprints = BTreeSet::from_iter(places.iter().map(|(fingerprint, _)| *fingerprint));
    if places.len() == fingerprints.len() && places.len() <= limits::FINGERPRINTS_IN_ADVICE {
        let fingerprints = Vec::from_iter(fingerprints).join(" ");
        format!("`lmp approve{flags} --reason TEXT {fingerprints}`")
    } else {
        format!(
            "`lmp approve{flags} --reason TEXT FINGERPRINT...`, with those that `lmp approve{flags}` lists,"
        )
    }
}

fn groups(evidence: &Evidence) -> Vec<(&str, Vec<&Finding>)> {
    let new = || evidence.findings.iter().filter(|finding| finding.status == FindingStatus::New);
    if new().count() <= limits::SHORT_REPORT {
        return Vec::new();
    }
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for finding in new() {
        groups.entry((finding.counts(), finding.rule_id.as_str())).or_default().push(finding);
    }
    let mut groups = Vec::from_iter(groups.into_iter().map(|((_, rule), all)| (rule, all)));
    groups.sort_by_key(|(_, all)| {
        std::cmp::Reverse((all[0].counts(), all[0].is_look_here(), all.len()))
    });
    groups
}
