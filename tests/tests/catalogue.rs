//! The bundled rules and Minds, and the reference that is generated from them.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;

use lmp_mind::cases::{self, Case};
use lmp_tests::{Project, repository};
use lmp_vocabulary::{Language, classify_with};
use serde_json::Value;

const MINDS: [&str; 8] = [
    "baseline",
    "rust-defensive",
    "typescript-minimal",
    "python-service",
    "go-service",
    "java-service",
    "dotnet-service",
    "strict",
];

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
        let examples = lmp_mind::examples(&cases(&id));
        assert!(examples.contains("**breaks**") && examples.contains("**keeps**"), "{id}");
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
    assert!(evidence["skippedChecks"].to_string().contains("tools/healthcheck/main.rb"));
}

fn reference() -> String {
    let manifests =
        MINDS.map(|mind| serde_json::from_str::<Value>(&bundled(mind, "mind.json")).unwrap());
    let mut page = format!(
        "# Rules\n\n\
         <!-- Generated from each rule's README.md and cases by tests/tests/catalogue.rs, with LMP_UPDATE_DOCS=1. -->\n\n\
         The table shows each rule's severity in the [bundled Minds](bundled-minds.md), which may narrow it to\n\
         some languages or set its options. A [Mind of your own](minds.md) can use any of them. `lmp explain RULE`\n\
         prints a rule as your project has it. The `review.*` notes come from\n\
         [some of these rules under other options](bundled-minds.md).\n\n\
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
    page += &language_table();
    for (id, docs) in rules() {
        let (docs, examples) = (docs.replace("\n## ", "\n### "), lmp_mind::examples(&cases(&id)));
        write!(page, "\n## {id}\n\n{docs}\n### Examples\n\n{examples}").unwrap();
    }
    page
}

fn language_table() -> String {
    let rows: Vec<_> = rules().into_iter().map(|(id, _)| (languages(&id), id)).collect();
    let all: BTreeSet<_> = rows.iter().flat_map(|(languages, _)| languages).copied().collect();
    let mut table = format!(
        "\n## Languages\n\n\
         A mark says that one of the rule's cases has a finding in a file of that language. `javascript`\n\
         includes TypeScript, and `text` is any file that rules read without a tree.\n\n\
         | Rule | {} |\n|---|{}\n",
        Vec::from_iter(all.iter().copied()).join(" | "),
        ":-:|".repeat(all.len()),
    );
    for (languages, id) in &rows {
        let marks = all.iter().map(|language| if languages.contains(language) { "✓" } else { "" });
        let marks = marks.collect::<Vec<_>>().join(" | ");
        writeln!(table, "| [`{id}`](#{}) | {marks} |", id.replace('.', "")).unwrap();
    }
    table
}

/// The languages in which the rule is shown to find something.
fn languages(id: &str) -> BTreeSet<&'static str> {
    let cases = cases(id);
    let files = cases.iter().flat_map(|case| {
        case.files.iter().filter(|file| case.expected.iter().any(|found| found.path == file.path))
    });
    let languages = files.map(|file| classify_with(&file.path, file.text.as_bytes()).language);
    // One tree serves both, so most rules have cases in only one of them.
    let merged =
        |language| if language == Language::TypeScript { Language::JavaScript } else { language };
    languages.map(|language| merged(language).name()).collect()
}

/// Those of `basic.case`, which are written to be read, come first.
fn cases(id: &str) -> Vec<Case> {
    let folder = repository().join("rules").join(id.replacen('.', "-", 1)).join("cases");
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "case"));
    paths.sort_by_key(|path| (!path.ends_with("basic.case"), path.clone()));
    paths
        .iter()
        .flat_map(|path| cases::parse(&fs::read_to_string(path).unwrap()).unwrap())
        .collect()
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
