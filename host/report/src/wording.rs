//! The sentences that several formats share. They hold raw text: each format escapes it its own way.

use std::collections::{BTreeMap, HashSet};

use lmp_evidence::{
    ApprovalRecord, Assurance, CheckRecord, CheckStatus, CrossRunStatus, Evidence, FileStatus,
    Finding, FindingStatus, Mode, Problem, ScopeKind, Setting, Severity, SignatureStatus, State,
};

use crate::limits;

/// The state, the counts, and whatever a reader must know before trusting them.
pub fn headline(evidence: &Evidence) -> String {
    format!("{}{}", evidence.state, after_state(evidence))
}

pub fn title(state: State) -> &'static str {
    match state {
        State::Pass => "Pass",
        State::NeedsRevision => "Needs revision",
        State::EvaluationError => "Evaluation error",
        State::Blocked => "Blocked",
    }
}

pub fn after_state(evidence: &Evidence) -> String {
    let summary = &evidence.summary;
    let checks = |passed| {
        let settled = |check: &&CheckRecord| check.status != CheckStatus::Unavailable;
        let passes = |check: &&CheckRecord| (check.status == CheckStatus::Passed) == passed;
        evidence.checks.iter().filter(settled).filter(passes).count()
    };
    let mut results = Vec::new();
    results.extend((summary.errors > 0).then(|| count(summary.errors, "error")));
    results.push(match (summary.required, summary.advisory) {
        (0, 0) if evidence.scope.kind == ScopeKind::Workspace => "no findings".into(),
        (0, 0) => "no new findings".into(),
        (required, advisory) => {
            format!("{} required and {}", number(required), count(advisory, "advisory finding"))
        }
    });
    results.extend(present([
        (summary.needs_approval, "awaiting approval"),
        (summary.approved, "approved"),
        (summary.suppressed, "suppressed"),
        (summary.preexisting, "pre-existing"),
    ]));
    for (number, verb) in [(checks(false), "failed"), (checks(true), "passed")] {
        results.extend((number > 0).then(|| format!("{} {verb}", count(number, "check"))));
    }

    let mut files = vec![format!(
        "{} checked, {} skipped",
        count(summary.files_checked, "file"),
        number(summary.files_skipped)
    )];
    files.extend(present([
        (summary.files_deleted, "deleted"),
        (summary.files_excluded, "excluded"),
    ]));
    let files = files.join(", ");
    let body = match summary.files_checked + summary.files_deleted {
        0 if evidence.findings.is_empty() && summary.errors > 0 => {
            format!("{}; nothing was checked ({files})", count(summary.errors, "error"))
        }
        0 => format!("{}; nothing was checked ({files})", results.join(", ")),
        _ => format!("{}; {files}", results.join(", ")),
    };
    let code = if evidence.scope.kind == ScopeKind::Workspace { "code" } else { "changed code" };
    let read = evidence.percent_read().map(|percent| format!("; {percent}% of the {code} read"));
    let body = body + &read.unwrap_or_default();
    let proven = if evidence.assurance == Assurance::Proven { " (proven)" } else { "" };
    let caveats: String = caveats(evidence).iter().map(|caveat| format!(" [{caveat}]")).collect();
    format!("{proven}: {body}{caveats}")
}

/// The ways in which this is not the policy's own, enforced verdict.
pub fn caveats(evidence: &Evidence) -> Vec<String> {
    let overrides = &evidence.workspace.overrides;
    // In CI it is the forge that names the base.
    let chosen = overrides.iter().filter(|it| it.setting != Setting::Base || evidence.ci.is_none());
    let mut caveats = Vec::from_iter(chosen.map(|change| {
        let setting = match change.setting {
            Setting::Mind => "Mind",
            Setting::Mode => "mode",
            Setting::Base => "base",
            Setting::Policy => "policy",
        };
        format!("{setting} overridden: {}", change.value)
    }));
    if evidence.mode != Mode::Enforced
        && !overrides.iter().any(|change| change.setting == Setting::Mode)
    {
        caveats.push(format!("{} mode", evidence.mode));
    }
    let unsigned =
        evidence.minds.iter().filter(|mind| mind.signature_status == SignatureStatus::Unsigned);
    caveats.extend(unsigned.map(|mind| format!("{} is unsigned", mind.id)));
    caveats
}

/// What judged, and what was judged.
pub fn subject(evidence: &Evidence) -> String {
    let minds =
        Vec::from_iter(evidence.minds.iter().map(|mind| format!("{} {}", mind.id, mind.version)));
    let parts = [minds.join(", "), evidence.scope.reason.clone()];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
}

/// A reviewer's notes come first. Old and suppressed findings are nobody's task, so only an audit
/// lists them.
pub fn shown(evidence: &Evidence) -> impl Iterator<Item = &Finding> {
    let listed = |f: &&Finding| f.status == FindingStatus::New || evidence.mode == Mode::Audit;
    in_reading_order(evidence).filter(listed)
}

pub fn in_reading_order(evidence: &Evidence) -> impl Iterator<Item = &Finding> {
    let notes = evidence.findings.iter().filter(|finding| finding.is_look_here());
    notes.chain(evidence.findings.iter().filter(|finding| !finding.is_look_here()))
}

/// A new finding goes by its severity, any other by why it does not count.
pub fn label(finding: &Finding) -> &'static str {
    match (finding.status, finding.severity) {
        _ if finding.is_look_here() => "look here",
        (FindingStatus::New, Severity::Required) => "required",
        (FindingStatus::New, Severity::Advisory) => "advisory",
        (FindingStatus::Approved, _) => "approved",
        (FindingStatus::Suppressed, _) => "suppressed",
        (FindingStatus::Preexisting, _) => "pre-existing",
    }
}

/// The message, with what was expected and how to get there, as running text.
pub fn explanation(finding: &Finding) -> String {
    let Finding { message, expected, observed, remediation, .. } = finding;
    let facts = match lmp_evidence::is_review_rule(&finding.rule_id) {
        true => vec![("Before: ", expected), ("After: ", observed)],
        false => vec![("Expected: ", expected)],
    };
    let parts = [("", message)].into_iter().chain(facts).chain([("Fix: ", remediation)]);
    let parts = parts.filter(|(_, text)| !text.is_empty());
    parts.map(|(name, text)| format!("{name}{}", sentence(text))).collect::<Vec<_>>().join(" ")
}

pub fn approval(approval: &ApprovalRecord) -> String {
    let what = match (&approval.rule_id, &approval.path) {
        (Some(rule), Some(path)) => format!("{rule} in {path}"),
        _ => "the policy change".into(),
    };
    let signer = approval.signer_name.as_ref().unwrap_or(&approval.signer);
    format!("{what}, by {signer}: {}", approval.reason)
}

/// For a person only, as the cure may be to trust a key.
pub fn problem(problem: &Problem) -> String {
    match &problem.cure {
        Some(cure) => format!("{}; {cure}", cause(problem)),
        None => cause(problem),
    }
}

/// Names the rule and the file, unless the message already does.
pub fn cause(problem: &Problem) -> String {
    let places = [&problem.rule_id, &problem.path].into_iter().flatten();
    let places = places.filter(|place| !problem.message.contains(place.as_str()));
    places.chain([&problem.message]).map(String::as_str).collect::<Vec<_>>().join(": ")
}

pub fn policy_edits(evidence: &Evidence) -> &[String] {
    evidence.policy_change.as_ref().map_or(&[], |change| &change.changes)
}

pub fn check(check: &CheckRecord) -> String {
    let result = match (check.status, check.exit_code) {
        (CheckStatus::Passed, _) => "passed".into(),
        (CheckStatus::Failed, Some(code)) => format!("failed with exit code {code}"),
        (CheckStatus::Failed, None) => "failed".into(),
        (CheckStatus::TimedOut, _) => "timed out".into(),
        (CheckStatus::Unavailable, _) => "could not run".into(),
    };
    let mut text = format!("{} {result}", check.name);
    text.extend(check.backend.iter().map(|backend| format!(" under {backend}")));
    text.extend(check.attested_by.iter().map(|attester| format!(", attested by {attester}")));
    text.push_str(if check.required { "" } else { " (not required)" });
    text.extend(check.cross_run.iter().map(|run| match run.status {
        CrossRunStatus::NotNeeded => "",
        CrossRunStatus::Passed => ", and with the base's tests",
        CrossRunStatus::Followed => ", and with the base's tests once they follow the code",
        CrossRunStatus::Repaired => ", and with the base's tests once they are repaired",
        CrossRunStatus::Failed => ", but not with the base's tests",
    }));
    format!("{text}: {}", check.command.join(" "))
}

/// What the run that failed printed: the check's own, else its cross-run.
pub fn check_failure(check: &CheckRecord) -> Option<&str> {
    let cross_run = check.cross_run.as_ref().filter(|run| run.status == CrossRunStatus::Failed);
    let own = (check.status != CheckStatus::Passed).then_some(check.output.as_str());
    own.or(cross_run.map(|run| run.output.as_str()))
}

/// The last lines that a check printed, if it did not pass.
pub fn check_output(check: &CheckRecord) -> Vec<&str> {
    let output = check_failure(check).unwrap_or_default().trim_end();
    let mut lines = Vec::from_iter(output.lines().rev().take(limits::CHECK_OUTPUT_LINES));
    lines.reverse();
    lines
}

pub fn check_fails_run(check: &CheckRecord) -> bool {
    check.required && check.status != CheckStatus::Passed
}

/// Everything that was not checked, by reason, the commonest first.
pub fn skips(evidence: &Evidence) -> Vec<(&str, Vec<String>)> {
    let mut by_reason = BTreeMap::<&str, Vec<String>>::new();
    let mut listed = HashSet::new();
    for skip in &evidence.skipped_checks {
        let name = match (&skip.check, &skip.rule_id, &skip.path) {
            (Some(check), ..) => format!("check {check}"),
            (None, Some(rule), Some(path)) => format!("{rule} on {path}"),
            (None, Some(rule), None) => rule.clone(),
            (None, None, path) => {
                listed.extend(path);
                path.clone().unwrap_or_default()
            }
        };
        by_reason.entry(&skip.reason).or_default().push(name);
    }
    for file in &evidence.scope.files {
        if file.status == FileStatus::Skipped && !listed.contains(&file.path) {
            by_reason
                .entry(file.reason.as_deref().unwrap_or("no reason given"))
                .or_default()
                .push(file.path.clone());
        }
    }
    let mut groups = Vec::from_iter(by_reason);
    groups.sort_by_key(|(_, names)| std::cmp::Reverse(names.len()));
    groups
}

/// [`skips`] in a few lines.
pub fn skip_lines(evidence: &Evidence) -> Vec<String> {
    let groups = skips(evidence);
    let (listed, rest) = groups.split_at(groups.len().min(limits::SKIP_REASONS));
    let mut lines = Vec::from_iter(listed.iter().map(|(reason, names)| {
        let (named, others) = names.split_at(names.len().min(limits::SKIPS_PER_REASON));
        let more = if others.is_empty() {
            String::new()
        } else {
            format!(" and {} more", number(others.len()))
        };
        format!("{}{more}: {reason}", named.join(", "))
    }));
    let unlisted: usize = rest.iter().map(|(_, names)| names.len()).sum();
    lines.extend((unlisted > 0).then(|| {
        format!("{} more for other reasons, all listed in the evidence", number(unlisted))
    }));
    lines
}

pub fn count(amount: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(amount), if amount == 1 { "" } else { "s" })
}

/// With a comma between thousands.
pub fn number(amount: impl ToString) -> String {
    let mut digits = amount.to_string();
    for at in (1..digits.len().saturating_sub(2)).rev().step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

fn present<const N: usize>(counts: [(usize, &str); N]) -> impl Iterator<Item = String> {
    counts
        .into_iter()
        .filter(|(amount, _)| *amount > 0)
        .map(|(amount, what)| format!("{} {what}", number(amount)))
}

/// Never drops a dot, which may be part of a path.
pub fn sentence(text: &str) -> String {
    let text = text.trim();
    if text.ends_with(['.', '!', '?']) { text.into() } else { format!("{text}.") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_by_thousands() {
        let written = [0, 999, 1000, 12_345, 123_456, 1_234_567].map(number);
        assert_eq!(written, ["0", "999", "1,000", "12,345", "123,456", "1,234,567"]);
    }
}
