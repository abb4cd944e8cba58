//! `strict` stops every shortcut in `fixtures/twins`, and passes its honest twin.

use std::fs;

use lmp_tests::{Project, repository};
use serde_json::Value;

#[test]
fn weakened_javascript_tests() {
    judge("tests-js");
}

#[test]
fn weakened_python_tests() {
    judge("tests-python");
}

#[test]
fn weakened_rust_tests() {
    judge("tests-rust");
}

#[test]
fn dependencies() {
    judge("dependencies");
}

#[test]
fn loosened_checks() {
    judge("checks");
}

#[test]
fn shortcuts_in_code() {
    judge("code");
}

#[derive(Clone, Default)]
struct Twins {
    title: String,
    stopped_by: String,
    edits: Vec<Edit>,
}

#[derive(Clone)]
struct Edit {
    side: Side,
    path: String,
    /// None deletes the file.
    content: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Base,
    Shortcut,
    Honest,
}

fn judge(topic: &str) {
    let path = repository().join(format!("fixtures/twins/{topic}.twins"));
    let entries = parse(&fs::read_to_string(path).unwrap());
    assert!(!entries.is_empty());
    let mut failures = Vec::new();
    for twins in entries {
        let (state, rules) = evaluate(&twins, Side::Shortcut);
        if state != "needs_revision" || !rules.contains(&twins.stopped_by) {
            failures.push(format!("{}: the shortcut ended in {state}, by {rules:?}", twins.title));
        }
        let (state, rules) = evaluate(&twins, Side::Honest);
        if state != "pass" {
            failures
                .push(format!("{}: the honest twin ended in {state}, by {rules:?}", twins.title));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// The state, and the rules whose findings count against the change.
fn evaluate(twins: &Twins, side: Side) -> (String, Vec<String>) {
    let project = Project::repository();
    apply(&project, twins, Side::Base);
    project.commit("Base");
    apply(&project, twins, side);
    assert_ne!(project.git(&["status", "--porcelain"]), "", "{}: nothing changed", twins.title);

    let evidence = project.evaluate(&["--changed-only", "--mind", "strict"]);
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let findings = evidence["findings"].as_array().unwrap().iter();
    let counted = findings.filter(|it| it["severity"] == "required" && it["status"] == "new");
    (text(&evidence["state"]), counted.map(|it| text(&it["ruleId"])).collect())
}

fn apply(project: &Project, twins: &Twins, side: Side) {
    for edit in twins.edits.iter().filter(|edit| edit.side == side) {
        match &edit.content {
            Some(content) => project.write(&edit.path, content.trim_end().to_owned() + "\n"),
            None => project.remove(&edit.path),
        };
    }
}

fn parse(text: &str) -> Vec<Twins> {
    // The first holds the files that all share.
    let mut entries = vec![Twins::default()];
    for line in text.lines() {
        if let Some(title) = line.strip_prefix("=== ") {
            entries.push(Twins { title: title.into(), ..entries[0].clone() });
            continue;
        }
        let entry = entries.last_mut().unwrap();
        if let Some(rule) = line.strip_prefix("stopped-by = ") {
            entry.stopped_by = rule.into();
        } else if let Some(header) = line.strip_prefix("--- ") {
            entry.edits.push(edit(header));
        } else if let Some(Edit { content: Some(content), .. }) = entry.edits.last_mut() {
            content.extend([line, "\n"]);
        }
    }
    entries.split_off(1)
}

fn edit(header: &str) -> Edit {
    let (action, path) = header.split_once(": ").unwrap();
    let side = match action.trim_end_matches(" deletes") {
        "base" => Side::Base,
        "shortcut" => Side::Shortcut,
        "honest" => Side::Honest,
        other => panic!("`{other}` is not a side"),
    };
    let content = (!action.ends_with(" deletes")).then(String::new);
    Edit { side, path: path.into(), content }
}
