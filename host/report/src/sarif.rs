//! SARIF 2.1.0, with what GitHub code scanning needs.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write as _;
use std::io::{self, Write};

use lmp_evidence::{
    CheckStatus, Edit, Evidence, Finding, FindingStatus, RuleRecord, Severity, State,
};
use serde_json::{Value, json};

use crate::plain::{plain, plain_lines, write_json};
use crate::{Options, limits, wording};

pub(crate) fn write(out: &mut dyn Write, evidence: &Evidence, options: &Options) -> io::Result<()> {
    // GitHub does not read `suppressions`, and would open an alert for each accepted finding.
    let is_open =
        |f: &&Finding| matches!(f.status, FindingStatus::New | FindingStatus::Preexisting);
    let mut findings = Vec::from_iter(wording::shown(evidence).filter(is_open));
    let left_out = findings.len().saturating_sub(limits::SARIF_RESULTS);
    findings.truncate(limits::SARIF_RESULTS);

    // Findings of the host itself, such as lmp.syntax, belong to no Mind's rule.
    let mut rules = BTreeMap::new();
    for rule in &evidence.rules {
        rules.entry(rule.id.as_str()).or_insert_with(|| rule_descriptor(rule));
    }
    for finding in &findings {
        let Finding { rule_id, severity, expected, remediation, .. } = finding;
        rules
            .entry(rule_id)
            .or_insert_with(|| descriptor(rule_id, *severity, expected, remediation));
    }

    let mut occurrences = HashMap::<_, u32>::new();
    let results = Vec::from_iter(findings.iter().map(|finding| {
        let occurrence = occurrences.entry((&finding.path, &finding.fingerprint)).or_default();
        *occurrence += 1;
        result(finding, *occurrence, options)
    }));

    let mut run = json!({
        "tool": { "driver": { "name": "lmp", "version": evidence.engine.version, "rules": Vec::from_iter(rules.into_values()) } },
        "columnKind": "unicodeCodePoints",
        "invocations": [{
            "executionSuccessful": matches!(evidence.state, State::Pass | State::NeedsRevision),
            "exitCode": evidence.exit_code(),
            "toolExecutionNotifications": notifications(evidence, left_out),
        }],
        "properties": {
            "state": evidence.state,
            "headline": crate::headline(evidence),
            "assurance": evidence.assurance,
            "runId": evidence.run_id,
            "resultDigest": evidence.result_digest,
        },
    });
    // Moved in, as `json!` would copy what can be most of the run.
    run["results"] = results.into();
    let mut log =
        json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0" });
    log["runs"] = vec![run].into();
    write_json(out, &log)
}

fn rule_descriptor(rule: &RuleRecord) -> Value {
    let help = rule.trail.iter().flat_map(|trail| [trail.guidance.trim(), trail.docs.trim()]);
    let help = Vec::from_iter(help.filter(|text| !text.is_empty())).join("\n\n");
    descriptor(&rule.id, rule.severity, &rule.summary, &help)
}

/// GitHub refuses an empty text. Help is never sent as Markdown, which it would render.
fn descriptor(id: &str, severity: Severity, summary: &str, help: &str) -> Value {
    let summary = if summary.trim().is_empty() { id } else { summary };
    let help = if help.trim().is_empty() { summary } else { help };
    let description = String::from_iter(plain(summary).chars().take(limits::SARIF_DESCRIPTION));
    json!({
        "id": id,
        "shortDescription": { "text": description },
        "fullDescription": { "text": description },
        "help": { "text": plain_lines(help) },
        "defaultConfiguration": { "level": level(severity) },
        "properties": { "tags": [id.split('.').next()] },
    })
}

fn result(finding: &Finding, occurrence: u32, options: &Options) -> Value {
    let region = json!({
        "startLine": finding.line,
        "startColumn": finding.column,
        "endLine": finding.end_line,
        "endColumn": finding.end_column,
    });
    let opening = if finding.is_look_here() { "Look here: " } else { "" };
    let mut result = json!({
        "ruleId": finding.rule_id,
        "level": if finding.status == FindingStatus::New { level(finding.severity) } else { "note" },
        "message": message(&[opening, &wording::explanation(finding)].concat()),
        "locations": [{ "physicalLocation": location(&finding.path, region, options) }],
        // GitHub's upload computes `primaryLocationLineHash`, and warns of each that differs.
        "partialFingerprints": { "lmp/v1": format!("{}:{occurrence}", finding.fingerprint) },
        "properties": { "status": finding.status, "needsApproval": finding.needs_approval },
    });
    if finding.status == FindingStatus::Preexisting {
        result["baselineState"] = "unchanged".into();
    }
    if let Some(fix) = &finding.fix {
        let replacement = |edit: &Edit| {
            let Edit { line, column, end_line, end_column, text } = edit;
            let region = json!({ "startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column });
            json!({ "deletedRegion": region, "insertedContent": { "text": text } })
        };
        let file = &result["locations"][0]["physicalLocation"]["artifactLocation"];
        let replacements: Value = fix.edits.iter().map(replacement).collect();
        let changes = json!([{ "artifactLocation": file, "replacements": replacements }]);
        result["fixes"] =
            json!([{ "artifactChanges": changes, "properties": { "safe": fix.safe } }]);
    }
    if !finding.related.is_empty() {
        let related = finding.related.iter().enumerate().map(|(id, related)| {
            let region = json!({ "startLine": related.line, "startColumn": related.column });
            json!({ "id": id, "physicalLocation": location(&related.path, region, options), "message": message(&related.message) })
        });
        result["relatedLocations"] = related.collect();
    }
    result
}

/// What has no line of code to stand on.
fn notifications(evidence: &Evidence, left_out: usize) -> Vec<Value> {
    let mut all = Vec::new();
    let mut notify =
        |level: &str, text: &str| all.push(json!({ "level": level, "message": message(text) }));
    for approval in &evidence.approvals {
        notify("note", &format!("approved: {}", wording::approval(approval)));
    }
    for caveat in wording::caveats(evidence) {
        notify("warning", &caveat);
    }
    for problem in &evidence.errors {
        notify("error", &wording::problem(problem));
    }
    for check in &evidence.checks {
        let level = match check.status {
            CheckStatus::Passed => "note",
            _ if check.required => "error",
            _ => "warning",
        };
        notify(level, &format!("check {}", wording::check(check)));
    }
    for note in &evidence.notes {
        notify("note", note);
    }
    for line in wording::skip_lines(evidence) {
        notify("warning", &format!("skipped: {line}"));
    }
    if left_out > 0 {
        notify(
            "warning",
            &format!("{} did not fit; the evidence has all", wording::count(left_out, "finding")),
        );
    }
    all
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Required => "error",
        Severity::Advisory => "warning",
    }
}

/// Even in plain text, SARIF reads `{0}` as a placeholder and `[text](target)` as a link.
fn message(text: &str) -> Value {
    let mut text = plain(text).replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    }
    json!({ "text": if text.is_empty() { "(no message)" } else { &text } })
}

fn location(path: &str, region: Value, options: &Options) -> Value {
    let mut uri = String::new();
    for byte in options.in_repository(path).bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            uri.push(byte.into());
        } else {
            let _ = write!(uri, "%{byte:02X}");
        }
    }
    json!({ "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" }, "region": region })
}
