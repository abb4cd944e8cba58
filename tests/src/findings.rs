//! Short forms of what evidence says, for tests to compare whole.

use serde_json::Value;

/// One rule's findings as `STATUS PATH:LINE`, sorted.
#[track_caller]
pub fn findings(evidence: &Value, rule: &str) -> Vec<String> {
    assert_eq!(evidence["errors"], Value::Array(Vec::new()));
    let of_rule = each(&evidence["findings"]).filter(|found| found["ruleId"] == rule);
    let line = |found: &Value| {
        format!("{} {}:{}", text(found, "status"), text(found, "path"), found["line"])
    };
    let mut lines: Vec<_> = of_rule.map(line).collect();
    lines.sort();
    lines
}

/// The files in scope as `STATUS PATH`.
#[track_caller]
pub fn files_in_scope(evidence: &Value) -> Vec<String> {
    let line = |file: &Value| format!("{} {}", text(file, "status"), text(file, "path"));
    each(&evidence["scope"]["files"]).map(line).collect()
}

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().expect("a list").iter()
}

fn text<'a>(record: &'a Value, field: &str) -> &'a str {
    record[field].as_str().expect("a string")
}
