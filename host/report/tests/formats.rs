//! One run with a little of everything, in each format.

use clap::ValueEnum;
use lmp_evidence::{Evidence, Excerpt, Finding, Mode, Problem, ProblemKind, Severity};
use lmp_report::{Format, Options, plain_line};
use serde_json::Value;

const RUN: &str = include_str!("run.json");

fn run() -> Evidence {
    let mut evidence: Evidence = serde_json::from_str(RUN).unwrap();
    evidence.findings[0].excerpt =
        Some(Excerpt {
            text: "\tf(\"🦀\"); eval(s);".into(), highlight: 12..19, sensitive: false
        });
    evidence.conclude();
    evidence
}

fn render_with(evidence: &Evidence, format: Format, options: &Options) -> String {
    let mut out = Vec::new();
    lmp_report::write(&mut out, evidence, format, options).unwrap();
    String::from_utf8(out).unwrap()
}

fn render(evidence: &Evidence, format: Format) -> String {
    render_with(evidence, format, &Options::default())
}

#[test]
fn line_formats() {
    insta::assert_snapshot!("text", render(&run(), Format::Text));
    insta::assert_snapshot!("agent", render(&run(), Format::Agent));
    insta::assert_snapshot!("github", render(&run(), Format::Github));
}

#[test]
fn a_comment_keeps_users_text_in_code_and_fits_every_forge() {
    let mut evidence = run();
    let finding = &mut evidence.findings[0];
    finding.rule_id = "a.fix".into();
    finding.path = "`` @all `.js".into();
    finding.message = "x\n/merge\n```\n@all".into();
    finding.observed = "🦀".repeat(5000);
    let finding = finding.clone();
    for (rule, severity, needs_approval) in [
        ("a.fix", Severity::Required, false),
        ("a.ask", Severity::Required, true),
        ("a.hint", Severity::Advisory, false),
        ("review.a", Severity::Advisory, false),
    ] {
        let like = Finding { rule_id: rule.into(), severity, needs_approval, ..finding.clone() };
        evidence.findings.extend(vec![like; 500]);
    }
    evidence.notes = vec!["/close @all ".repeat(900); 99];
    evidence.errors = vec![Problem::new(ProblemKind::File, "@all".repeat(900)); 99];
    evidence.conclude();

    let comment = render(&evidence, Format::Markdown);
    assert!(comment.len() < 65_000, "{}", comment.len());
    for part in ["a.fix", "a.ask", "a.hint", "review.a", "more, in the job's log", "/close"] {
        assert!(comment.contains(part), "{part}");
    }
    for line in comment.lines().filter(|line| !line.starts_with("    ")) {
        let ours = line.replace("``` `` @all `.js:12 ```", "");
        assert!(!ours.contains('@') && !ours.starts_with('/'), "{line}");
    }
}

#[test]
fn code_quality_tells_twins_apart_and_shows_an_error() {
    let mut evidence = run();
    evidence.findings.insert(0, evidence.findings[0].clone());
    evidence.errors.push(Problem::new(ProblemKind::Mind, "tampered"));
    let options = Options { workspace_folder: "app".into(), ..Options::default() };
    let report = render_with(&evidence, Format::Gitlab, &options);
    let entries: Vec<Value> = serde_json::from_str(&report).unwrap();
    assert_eq!(entries[0]["severity"], "blocker");
    let evals = Vec::from_iter(entries.iter().filter(|it| it["check_name"] == "security.eval"));
    assert_eq!(evals[0]["location"]["path"], "app/src/a b.js");
    assert_ne!(evals[0]["fingerprint"], evals[1]["fingerprint"]);
}

#[test]
fn a_dashboard_counts_ten_thousand_runs_and_lists_a_few() {
    let (mut dashboard, mut evidence) = (lmp_report::Dashboard::new(), run());
    for index in 0..10_000 {
        evidence.run_id = index.to_string();
        evidence.approvals[0].reason = index.to_string();
        evidence.created_at = format!("2026-{:02}-{:02}T00:00:00Z", 1 + index % 12, 1 + index % 28);
        dashboard.add(&evidence.run_id, "app", &evidence, Some("it is unsigned"));
    }
    let sums = serde_json::to_value(&dashboard).unwrap();
    for list in ["exceptions", "untrusted"] {
        assert_eq!(sums[list]["total"], 10_000);
        assert_eq!(sums[list]["listed"].as_array().unwrap().len(), 200);
    }
    let mut page = Vec::new();
    lmp_report::write_dashboard(&mut page, &dashboard).unwrap();
    assert!(String::from_utf8(page).unwrap().contains("And 9,800 more."));
}

#[test]
fn colour_is_only_added() {
    let colored = render_with(&run(), Format::Text, &Options { color: true, ..Options::default() });
    let mut parts = colored.split('\x1b');
    let start = parts.next().unwrap().to_owned();
    let stripped = parts.fold(start, |text, part| text + part.split_once('m').unwrap().1);
    assert_ne!(stripped, colored);
    assert_eq!(stripped, render(&run(), Format::Text));
}

#[test]
fn many_advisories_take_a_line_each_after_the_required_findings() {
    let mut evidence = run();
    evidence.findings.splice(1..2, vec![evidence.findings[1].clone(); 50]);
    let text = render(&evidence, Format::Text);
    assert_eq!(text.matches("src/b.js:3:1").count(), 50);
    assert_eq!(text.matches("expected: at most 4").count(), 1);
    assert!(text.find("required[").unwrap() < text.find("advisory[").unwrap());
}

#[test]
fn a_long_report_ends_with_counts_by_rule_and_where_to_begin() {
    let mut evidence = run();
    evidence.findings.splice(1..2, vec![evidence.findings[1].clone(); 50]);
    for format in [Format::Text, Format::Agent, Format::Github] {
        let report = render(&evidence, format);
        let ending = &report[report.rfind("src/b.js:3:1").unwrap()..];
        let expected = "by rule: 1 required security.eval, in 1 file\n\
                        by rule: 50 advisory density.nesting, in 1 file\n\
                        first: Start with the 1 finding of security.eval, from src/a b.js:12.";
        assert!(ending.contains(expected), "{report}");
        assert!(!render(&run(), format).contains("by rule"));
    }
}

#[test]
fn a_reviewers_note_comes_first_with_its_before_and_after() {
    let mut evidence = run();
    let note = &mut evidence.findings[1];
    note.rule_id = "review.expected-value".into();
    (note.expected, note.observed) = ("toBe(30)".into(), "toBe(31)".into());
    for format in [Format::Text, Format::Agent, Format::Github, Format::Sarif, Format::Html] {
        let report = render(&evidence, format).to_lowercase();
        let note = &report[report.find("look here").unwrap()..];
        let words = ["before", "tobe(30)", "after", "tobe(31)", "eval runs a string as code"];
        assert!(words.map(|word| note.find(word).unwrap()).is_sorted(), "{report}");
    }
    assert!(render(&evidence, Format::Agent).contains("say plainly that you cannot"));
}

#[test]
fn the_headline_never_rounds_up_how_much_was_read() {
    let mut evidence = run();
    assert!(!lmp_report::headline(&evidence).contains('%'));
    let files = &mut evidence.scope.files;
    (files[0].code_bytes, files[1].code_bytes, files[1].unread_bytes) = (9_000, 1_000, 1);
    assert!(lmp_report::headline(&evidence).contains("; 99% of the changed code read"));
}

#[test]
fn only_an_audit_lists_old_findings() {
    let mut evidence = run();
    for format in [Format::Text, Format::Agent, Format::Github, Format::Sarif] {
        evidence.mode = Mode::Enforced;
        assert!(!render(&evidence, format).contains("an old eval"));
        evidence.mode = Mode::Audit;
        assert!(render(&evidence, format).contains("an old eval"));
    }
}

#[test]
fn a_person_is_told_how_to_approve_and_an_agent_only_to_ask() {
    let mut evidence = run();
    let cure = Some("run `lmp approve --policy`".into());
    evidence
        .errors
        .push(Problem { cure, ..Problem::new(ProblemKind::Policy, "the change edits the policy") });
    evidence.conclude();
    for format in [Format::Text, Format::Github, Format::Html] {
        let report = render(&evidence, format);
        assert!(
            report.contains("lmp approve --policy")
                && report.contains("lmp approve --base release")
        );
    }
    let agent = render(&evidence, Format::Agent);
    assert!(
        agent.contains("policy. Ask a person")
            && !agent.contains("lmp approve")
            && !agent.contains("lmp-allow")
    );
}

#[test]
fn a_run_that_checked_nothing_never_looks_clean() {
    let mut evidence = run();
    (evidence.findings, evidence.scope.files, evidence.checks) = Default::default();
    evidence.conclude();
    for format in [Format::Text, Format::Agent, Format::Github, Format::Sarif, Format::Html] {
        assert!(render(&evidence, format).contains("nothing was checked"), "{format:?}");
    }
    evidence.errors.push(Problem::new(ProblemKind::Mind, "tampered"));
    evidence.conclude();
    assert!(!lmp_report::headline(&evidence).contains("findings"));
    let log: Value = serde_json::from_str(&render(&evidence, Format::Sarif)).unwrap();
    assert_eq!(log["runs"][0]["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn github_gets_paths_from_the_root_of_the_repository() {
    let options = Options { workspace_folder: "apps/a,b".into(), ..Options::default() };
    assert!(
        render_with(&run(), Format::Github, &options)
            .contains("::error file=apps/a%2Cb/src/a b.js,")
    );
    assert!(render_with(&run(), Format::Sarif, &options).contains("\"apps/a%2Cb/src/a%20b.js\""));
}

#[test]
fn sarif_tells_twins_apart_and_escapes_its_own_syntax() {
    let mut evidence = run();
    evidence.findings[1].message = "{0} [here](1)".into();
    evidence.findings.insert(1, evidence.findings[1].clone());
    let log: Value = serde_json::from_str(&render(&evidence, Format::Sarif)).unwrap();
    let results = &log["runs"][0]["results"];
    assert_eq!(results[1]["message"]["text"], r"{{0}} \[here\](1). Expected: at most 4.");
    assert_eq!(results[2]["partialFingerprints"]["lmp/v1"], "f2:2");
}

/// Stored evidence can come from anyone, so every string in it is made hostile in turn.
#[test]
fn no_field_can_act_in_any_format() {
    const HOSTILE: &str =
        "::warning::a </script><img src=x> \"\x1b[2J\u{9b}\u{202e}\r\n::warning::b ##[error]c";
    let mut document = serde_json::to_value(run()).unwrap();
    document["mode"] = "audit".into();
    document["repeatOf"] = "run-0".into();
    document["errors"] = serde_json::json!([{ "kind": "rule", "message": "m", "path": "p", "ruleId": "r", "cure": "c", "needsApproval": true }]);
    document["policyChange"] =
        serde_json::json!({ "from": "a", "to": "b", "changes": ["c"], "approved": false });
    let advisory = document["findings"][1].clone();
    document["findings"].as_array_mut().unwrap().extend(vec![advisory; 9]);

    let mut tried = 0;
    for pointer in strings(&document, "") {
        let mut changed = document.clone();
        *changed.pointer_mut(&pointer).unwrap() = HOSTILE.into();
        // Enums refuse it.
        let Ok(mut evidence) = serde_json::from_value::<Evidence>(changed) else {
            continue;
        };
        evidence.findings[0].excerpt =
            Some(Excerpt { text: HOSTILE.into(), highlight: 13..22, sensitive: false });
        tried += 1;
        for &format in Format::value_variants() {
            let report = render(&evidence, format);
            for line in report.split('\n') {
                let ours = ["::error file=", "::error title=", "::warning file=", "::notice "];
                let annotation =
                    format == Format::Github && ours.iter().any(|start| line.starts_with(start));
                let line = if annotation { &line[2..] } else { line };
                assert_eq!(plain_line(line), line, "{pointer} in {format:?}");
            }
            if format == Format::Html {
                assert!(
                    report.matches("</script>").count() == 2 && !report.contains("<img"),
                    "{pointer}"
                );
            }
        }
    }
    assert!(tried > 100, "{tried}");
}

/// The JSON pointer of every string.
fn strings(value: &Value, at: &str) -> Vec<String> {
    match value {
        Value::String(_) => vec![at.into()],
        Value::Array(items) => items
            .iter()
            .enumerate()
            .flat_map(|(index, item)| strings(item, &format!("{at}/{index}")))
            .collect(),
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(name, field)| strings(field, &format!("{at}/{name}")))
            .collect(),
        _ => Vec::new(),
    }
}
