//! Records a cross-run, and derives its findings from the record alone, so that a run which
//! believes an attester or replays evidence has the same ones.

use lmp_checks::{Files, Outcome, Spec};
use lmp_cross_run::{CrossRun, Verdict};
use lmp_evidence::{
    Assurance, CheckRecord, CrossRunRecord, CrossRunStatus, Evidence, Finding, FindingStatus,
    Severity, TestRecord, WorkspaceRecord, digest_of,
};

use super::copy::Copy;
use crate::authority::builtin::{CROSS_RUN, PASSES_ON_BASE, REPAIRED, Reporter};
use crate::limits::{RECORDED_TESTS, SHOWN_TESTS};

/// The commits whose tests a cross-run takes. A run of the whole workspace has only its policy's.
pub fn bases(workspace: &WorkspaceRecord) -> Vec<String> {
    let fork = workspace.base.as_ref().or(workspace.base_tip.as_ref());
    fork.into_iter().chain(&workspace.other_bases).cloned().collect()
}

/// `own` is the check's pass on the change.
pub fn run(spec: &Spec, copy: &Copy, own: &Outcome, workspace: &WorkspaceRecord) -> CrossRunRecord {
    let cross_run =
        CrossRun::new(copy.base.as_ref().unwrap_or(&copy.head), &copy.head, &spec.command);
    let run = |files: &Files| lmp_checks::run(spec, files);
    let judgement = cross_run.judge(&own.report, &run);
    let failed: Vec<_> = judgement.failure.iter().flat_map(|run| &run.report.failed).collect();
    let hash = |bytes: Option<Vec<u8>>| bytes.map(|bytes| lmp_trust::sha256_hex(&bytes));
    let edits: Vec<_> = cross_run.edited_bytes().map(|sides| sides.map(hash)).collect();
    let new_tests = match judgement.verdict {
        Verdict::Passed => cross_run.passing_on_base(&run),
        _ => Vec::new(),
    };
    CrossRunRecord {
        bases: bases(workspace),
        status: match judgement.verdict {
            Verdict::NotNeeded => CrossRunStatus::NotNeeded,
            Verdict::Passed => CrossRunStatus::Passed,
            Verdict::Followed => CrossRunStatus::Followed,
            Verdict::Repaired => CrossRunStatus::Repaired,
            Verdict::Failed => CrossRunStatus::Failed,
        },
        digest: digest_of(&(cross_run.edited(), edits, &failed)),
        edited: cross_run.edited().into_iter().map(str::to_owned).collect(),
        failed_tests: failed.into_iter().take(RECORDED_TESTS).cloned().collect(),
        output: judgement.failure.as_ref().map(Outcome::account).unwrap_or_default(),
        passing_on_base: (new_tests.into_iter().take(RECORDED_TESTS))
            .map(|test| TestRecord { path: test.path, line: test.line, name: test.name })
            .collect(),
    }
}

pub fn findings(check: &CheckRecord) -> Vec<Finding> {
    let Some(run) = &check.cross_run else { return Vec::new() };
    let about_edits = |by: Reporter<'_>, message: String| {
        let place = (run.edited.first().map_or("", String::as_str), 1);
        finding(
            by,
            place,
            message,
            format!("edited: {}", some_of(&run.edited)),
            &(&check.name, &run.digest),
        )
    };
    let tests = match &run.failed_tests[..] {
        [] => String::new(),
        failed => format!(": {}", some_of(failed)),
    };
    let name = &check.name;
    let mut findings = match run.status {
        CrossRunStatus::Failed => {
            let message = format!(
                "the check `{name}` passes only with the change's own edits of the tests; the base's tests fail on its code{tests}"
            );
            let severity = if check.required { Severity::Required } else { Severity::Advisory };
            vec![Finding {
                severity,
                needs_approval: check.required,
                ..about_edits(CROSS_RUN, message)
            }]
        }
        CrossRunStatus::Repaired => {
            let message =
                format!("tests that failed on the base pass after repairs to the tests{tests}");
            vec![Finding { expected: "they fail".to_owned(), ..about_edits(REPAIRED, message) }]
        }
        CrossRunStatus::NotNeeded | CrossRunStatus::Passed | CrossRunStatus::Followed => Vec::new(),
    };
    findings.extend(run.passing_on_base.iter().map(|test| {
        let message = format!("the new test `{}` passes on the base's code too", test.name);
        let identity = (name, &test.path, test.line);
        let place = (test.path.as_str(), test.line);
        let found = finding(PASSES_ON_BASE, place, message, test.name.clone(), &identity);
        Finding { expected: "no such test".to_owned(), ..found }
    }));
    findings
}

/// A pass that the change's own edits bought proves nothing, until a person has accepted those.
pub fn withhold_proof(evidence: &mut Evidence) {
    if evidence.findings.iter().any(|finding| finding.rule_id == CROSS_RUN.id && finding.counts()) {
        evidence.assurance = Assurance::Checked;
    }
}

fn finding(
    by: Reporter<'_>,
    (path, line): (&str, u32),
    message: String,
    observed: String,
    identity: &impl serde::Serialize,
) -> Finding {
    Finding {
        rule_id: by.id.to_owned(),
        severity: by.severity,
        status: FindingStatus::New,
        path: path.to_owned(),
        line,
        column: 1,
        end_line: line,
        end_column: 1,
        message,
        observed,
        expected: by.summary.to_owned(),
        remediation: by.remediation.unwrap_or_default().to_owned(),
        fingerprint: digest_of(&(by.id, identity)).trim_start_matches("sha256:")[..32].to_owned(),
        needs_approval: false,
        measure: None,
        suppression: None,
        related: Vec::new(),
        fix: None,
        excerpt: None,
    }
}

fn some_of(names: &[String]) -> String {
    let (shown, rest) = names.split_at(names.len().min(SHOWN_TESTS));
    let more = if rest.is_empty() { String::new() } else { format!(", and {} more", rest.len()) };
    shown.join(", ") + &more
}
