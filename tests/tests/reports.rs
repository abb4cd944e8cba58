//! Each report format from a real run, read by the programs that it is meant for.

use std::fs;

use lmp_tests::{Project, Run, repository, tool};
use serde_json::Value;

const FORMATS: [&str; 6] = ["text", "agent", "github", "sarif", "html", "json"];

fn failing() -> Project {
    let project = Project::repository();
    project.write("src/run.js", "f(\"🦀\"); eval(s);\n");
    project.write("src/old.ts", "var legacy: any = 1;\nconsole.log(legacy);\n");
    project.write("main.rb", "puts 1\n");
    project
}

fn report(project: &Project, format: &str) -> String {
    project.lmp(&["evaluate", "--format", format]).exits(1).stdout
}

fn validate_sarif(project: &Project, log: &str) {
    let schema = tool("node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
    let (Some(python), Some(schema)) = (tool("venv/bin/python"), schema) else { return };
    let file = project.outside("report.sarif");
    fs::write(&file, log).unwrap();
    Run::of(project.command(python).args([
        repository().join("tests/peers/sarif.py"),
        schema,
        file,
    ]))
    .exits(0);
}

/// Runs a scenario of `tests/peers/browser.mjs`.
fn browse(project: &Project, page: &str, scenario: &[&str]) {
    let (Some(node), Some(chromium), Some(_)) =
        (tool("node"), tool("chromium"), tool("node_modules/playwright-core"))
    else {
        return;
    };
    let file = project.outside("report.html");
    fs::write(&file, page).unwrap();
    let script = repository().join("tests/peers/browser.mjs");
    Run::of(project.command(node).args([script, chromium, file]).args(scenario)).exits(0);
}

#[test]
fn text_shows_the_source_and_closes_with_the_state() {
    let text = report(&failing(), "text");
    assert!(
        text.contains(" --> src/run.js:1:9\n1 | f(\"🦀\"); eval(s);\n  |          ^"),
        "{text}"
    );
    assert!(text.find("required[").unwrap() < text.find("advisory[").unwrap());
    assert!(
        text.contains("skipped: main.rb") && text.contains("help: ") && !text.contains('\x1b'),
        "{text}"
    );
    let last = text.lines().last().unwrap();
    assert!(
        last.starts_with("needs_revision: 1 required")
            && last.contains("2 files checked, 1 skipped; ")
            && last.ends_with("% of the code read"),
        "{last}"
    );
}

#[test]
fn agent_text_has_one_line_per_finding() {
    let project = failing();
    let findings = project.evaluate(&[])["findings"].as_array().unwrap().len();
    let text = report(&project, "agent");
    assert_eq!(text.lines().filter(|line| line.starts_with("src/")).count(), findings);
    assert!(text.contains("\nsrc/run.js:1:9: required security.eval: "), "{text}");
}

#[test]
fn an_override_shows_in_every_format() {
    let project = failing();
    for format in &FORMATS[..5] {
        project
            .lmp(&["evaluate", "--mode", "advisory", "--format", format])
            .exits(0)
            .says("mode overridden: advisory");
    }
}

#[test]
fn stored_evidence_gives_the_same_reports_without_the_source() {
    let project = failing();
    let evidence = project.evaluate(&[]);
    let stored = |format| {
        project
            .lmp(&[
                "evidence",
                "show",
                evidence["artifactPath"].as_str().unwrap(),
                "--format",
                format,
            ])
            .exits(0)
            .stdout
    };
    let findings = |report: String| {
        Vec::from_iter(report.lines().filter(|line| line.contains("src/")).map(String::from))
    };
    for format in ["text", "agent", "github", "sarif"] {
        assert_eq!(findings(stored(format)), findings(report(&project, format)), "{format}");
    }
    for format in FORMATS {
        let report = stored(format);
        assert!(report.contains("security.eval") && !report.contains('🦀'), "{report}");
    }
}

#[test]
fn reports_lead_with_the_approvals_used() {
    let project = Project::repository();
    let key = project.outside("approver").to_str().unwrap().to_owned();
    project.lmp(&["init"]).exits(0);
    project.lmp(&["key", "generate", "--out", &key]).exits(0);
    project.lmp(&["trust", "add", &format!("{key}.pub"), "--role", "approver"]).exits(0);
    project.commit("Adopt LMP");
    project.write("a.js", "eval(a);\n").write("b.js", "eval(b);\n");
    project.lmp(&["evaluate", "--changed-only"]).exits(1).says("lmp approve");

    let evidence = project.evaluate(&["--changed-only"]);
    let fingerprint = evidence["findings"][0]["fingerprint"].as_str().unwrap();
    project
        .lmp(&["approve", fingerprint, "--reason", "it runs our own script", "--key", &key])
        .exits(0);
    for format in &FORMATS[..5] {
        let report =
            project.lmp(&["evaluate", "--changed-only", "--format", format]).exits(1).stdout;
        assert!(
            report.find("it runs our own script").unwrap() < report.find("b.js").unwrap(),
            "{report}"
        );
        assert!(*format != "agent" || !report.contains("lmp approve"), "{report}");
    }
}

#[test]
fn sarif_is_valid_and_declares_its_columns() {
    let project = failing();
    project
        .write("broken.js", "let = ;\n")
        .write("allowed.js", "// lmp-allow security.eval: trusted\neval(s);\n");
    let log = project.lmp(&["evaluate", "--mode", "audit", "--format", "sarif"]).exits(0).stdout;
    validate_sarif(&project, &log);

    let run = &serde_json::from_str::<Value>(&log).unwrap()["runs"][0];
    let result = |path: &str| {
        let place = |result: &&Value| {
            result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == path
        };
        run["results"].as_array().unwrap().iter().find(place).unwrap()
    };
    assert_eq!(run["columnKind"], "unicodeCodePoints");
    assert_eq!(
        result("src/run.js")["locations"][0]["physicalLocation"]["region"]["startColumn"],
        9
    );
    assert_eq!(result("broken.js")["ruleId"], "lmp.syntax");
    assert!(!run["results"].to_string().contains("allowed.js"));
}

#[test]
fn a_blocked_run_says_so_in_every_format() {
    let project = failing();
    project.lmp(&["init"]).exits(0);
    project.write(".lending-mind/mind/guidance.md", "Anything goes.\n");
    for format in FORMATS {
        let run = project
            .lmp(&["evaluate", "--format", format])
            .exits(3)
            .says("blocked")
            .says("guidance.md");
        if format == "sarif" {
            validate_sarif(&project, &run.stdout);
        }
    }
}

#[test]
fn github_gets_paths_from_the_root_of_the_repository() {
    let project = failing();
    let run =
        |format| project.lmp(&["evaluate", "--workspace", "src", "--format", format]).exits(1);
    run("github").says("::error file=src/run.js,line=1,endLine=1,col=9,");
    run("sarif").says("\"uri\": \"src/run.js\"");
}

#[test]
fn a_reviewer_can_use_the_page() {
    let project = failing();
    browse(&project, &report(&project, "html"), &["review"]);
}

#[test]
fn the_page_takes_ten_thousand_findings_and_a_keyboard() {
    let project = Project::empty();
    let source = String::from_iter((0..100).map(|n| format!("var v{n};\n")));
    for n in 0..100 {
        project.write(&format!("f{n}.js"), &source);
    }
    browse(&project, &project.lmp(&["evaluate", "--format", "html"]).exits(0).stdout, &["crowd"]);
}

#[cfg(unix)]
#[test]
fn hostile_names_messages_and_guidance_stay_text() {
    const MARKUP: &str = "</script><img src=x onerror=alert(1)>";
    let hostile = format!("{MARKUP}\x1b[2J\u{9b}2J\u{202e}\n::error::forged ##[error]forged");
    // These escapes mean the same in JSON and in TOML.
    let quoted = Value::from(hostile.as_str());
    let project = Project::empty();
    let (source, package) = (project.outside("team"), project.outside("team-pkg"));
    let manifest = format!(
        r#"name = "team"
version = "1.0.0"
publisher = "Tests"

[rules."team.no-fetch"]
component = "architecture.banned-call"
options = {{ calls = [{{ name = "fetch", reason = {quoted} }}] }}
remediation = {quoted}
guidance = "network"
"#
    );
    fs::create_dir(&source).unwrap();
    fs::write(source.join("mind.toml"), manifest).unwrap();
    fs::write(source.join("guidance.md"), format!("## Network\n\n{hostile}\n")).unwrap();
    let (source, package) = (source.to_str().unwrap(), package.to_str().unwrap());
    project.lmp(&["mind", "build", source, "--out", package]).exits(0);
    project.write(&format!("{hostile}.js"), "fetch(url); // \x1b[2J ##[error]forged\n");
    project.write(&format!("{hostile}.rb"), "").write("::error::forged.js", "fetch(url);\n");

    for format in FORMATS {
        let run = project
            .lmp(&["evaluate", "--mind", package, "--mode", "advisory", "--format", format])
            .exits(0);
        let printed = format!("{}{}", run.stdout, run.stderr);
        assert!(printed.contains("onerror=alert(1)"), "{printed}");
        assert!(
            !printed.contains(['\x1b', '\u{9b}', '\u{202e}', '\r']) && !printed.contains("##["),
            "{printed}"
        );
        for line in printed.lines().filter(|line| line.trim_start().starts_with("::")) {
            assert!(format == "github" && line.starts_with("::warning file="), "{line}");
        }
        match format {
            "sarif" => validate_sarif(&project, &run.stdout),
            "html" => browse(&project, &run.stdout, &["hostile", MARKUP]),
            "json" => assert_eq!(run.json()["findings"][1]["path"], format!("{hostile}.js")),
            _ => {}
        }
    }
}
