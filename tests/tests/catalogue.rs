//! The bundled rules and Minds, and the reference that is generated from them.

use std::fmt::Write;
use std::fs;

use lmp_tests::{Project, repository};
use serde_json::Value;

const MINDS: [&str; 5] =
    ["baseline", "rust-defensive", "typescript-minimal", "python-service", "strict"];

#[test]
fn the_rule_reference_is_current() {
    let (path, reference) = (repository().join("docs/rules.md"), reference());
    if std::env::var_os("LMP_UPDATE_DOCS").is_some() {
        fs::write(&path, &reference).unwrap();
    }
    let is_current = fs::read_to_string(path).is_ok_and(|committed| committed == reference);
    assert!(is_current, "docs/rules.md is stale; run this test with LMP_UPDATE_DOCS=1");
}

#[test]
fn every_rule_explains_itself_and_states_its_limits() {
    for (id, docs) in rules() {
        for heading in ["## Why", "## What it finds", "## Fix", "## Limits"] {
            assert!(docs.lines().any(|line| line == heading), "{id} lacks `{heading}`");
        }
    }
}

#[test]
fn all_of_a_minds_guidance_is_under_a_thousand_tokens() {
    // English prose takes about four bytes a token; this leaves room for the code in it.
    const MAX_BYTES: usize = 3_500;
    for mind in MINDS {
        let bytes = bundled(mind, "guidance.md").len();
        assert!(bytes <= MAX_BYTES, "{mind} has {bytes} bytes of guidance");
    }
}

#[test]
fn the_demo_has_findings_in_three_languages_and_a_skip() {
    let (project, demo) = (Project::empty(), repository().join("fixtures/demo"));
    let artifacts = project.outside("artifacts");
    let evidence = project.evaluate(&[
        "--workspace",
        demo.to_str().unwrap(),
        "--artifact-dir",
        artifacts.to_str().unwrap(),
    ]);

    let findings = evidence["findings"].as_array().unwrap().iter();
    let required = findings.filter(|finding| finding["severity"] == "required");
    let mut found: Vec<_> =
        required.map(|it| format!("{} {}", text(&it["path"]), text(&it["ruleId"]))).collect();
    found.sort();
    let expected = [
        "ledger/src/lib.rs security.unsafe-undocumented",
        "mailer/mailer/receipts.py errors.swallowed",
        "storefront/src/cart.test.ts tests.focused",
        "storefront/src/cart.ts dependencies.undeclared",
        "storefront/src/cart.ts errors.swallowed",
        "storefront/src/cart.ts security.eval",
    ];
    assert_eq!(found, expected);
    assert!(evidence["skippedChecks"].to_string().contains("tools/healthcheck/main.go"));
}

fn reference() -> String {
    let manifests =
        MINDS.map(|mind| serde_json::from_str::<Value>(&bundled(mind, "mind.json")).unwrap());
    let mut page = format!(
        "# Rules\n\n\
         <!-- Generated from each rule's README.md by tests/tests/catalogue.rs, with LMP_UPDATE_DOCS=1. -->\n\n\
         The table shows each rule's severity in the [bundled Minds](bundled-minds.md), which may narrow it to\n\
         some languages or set its options. A [Mind of your own](minds.md) can use any of them. `lmp explain RULE`\n\
         prints a rule as your project has it.\n\n\
         | Rule | {} |\n|---|{}\n",
        MINDS.join(" | "),
        "---|".repeat(MINDS.len()),
    );
    for (id, _) in rules() {
        let severities = manifests.each_ref().map(|manifest| {
            let mut rules = manifest["rules"].as_array().unwrap().iter();
            rules.find(|rule| rule["id"] == id).map_or("", |rule| text(&rule["severity"]))
        });
        writeln!(page, "| [`{id}`](#{}) | {} |", id.replace('.', ""), severities.join(" | "))
            .unwrap();
    }
    for (id, docs) in rules() {
        write!(page, "\n## {id}\n\n{}", docs.replace("\n## ", "\n### ")).unwrap();
    }
    page
}

/// Each rule's id and docs, in order.
fn rules() -> Vec<(String, String)> {
    let mut rules = Vec::new();
    for entry in fs::read_dir(repository().join("rules")).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if name.contains('-') && !name.starts_with("shared-") {
            let docs = fs::read_to_string(entry.path().join("README.md")).unwrap();
            rules.push((name.replacen('-', ".", 1), docs));
        }
    }
    rules.sort();
    rules
}

fn bundled(mind: &str, file: &str) -> String {
    fs::read_to_string(repository().join("host/bundled/files/minds").join(mind).join(file)).unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
