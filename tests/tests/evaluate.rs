//! `lmp evaluate`, `instructions` and `explain` on whole workspaces.

use lmp_tests::{Project, Run, binary, files_in_scope, findings, repository};
use serde_json::{Value, json};

const EVAL: &str = "export const run = (s) => eval(s);\n";

fn with_policy(policy: &str) -> Project {
    let project = Project::empty();
    project.write(".lending-mind/config.toml", policy);
    project
}

fn copy_of_demo() -> Project {
    let project = Project::empty();
    let demo = repository().join("fixtures/demo/.");
    Run::of(project.command("cp").arg("-R").arg(demo).arg(project.root())).exits(0);
    project
}

#[test]
fn modes_change_the_exit_code_but_not_the_state() {
    let project = Project::empty();
    project.write("a.js", EVAL);
    for (mode, code) in [("enforced", 1), ("advisory", 0), ("audit", 0)] {
        let evidence = project.lmp(&["evaluate", "--json", "--mode", mode]).exits(code).json();
        assert_eq!(
            (&evidence["state"], &evidence["mode"]),
            (&json!("needs_revision"), &json!(mode))
        );
        assert_eq!(evidence["workspace"]["overrides"].as_array().unwrap().is_empty(), code == 1);
    }
}

#[test]
fn an_advisory_finding_passes() {
    let project = Project::empty();
    project.write("a.ts", "export let x: any;\n");
    let evidence = project.lmp(&["evaluate", "--json"]).exits(0).json();
    assert_eq!(findings(&evidence, "types.explicit-any"), ["new a.ts:1"]);
    assert_eq!(evidence["minds"][0]["signatureStatus"], "builtin");
}

#[test]
fn the_digest_depends_on_neither_threads_nor_folder_nor_cache() {
    let (one, other) = (copy_of_demo(), copy_of_demo());
    let first = one.evaluate(&["--jobs", "1", "--no-cache"]);
    assert_eq!(first["state"], "needs_revision");
    for again in [one.evaluate(&["--jobs", "8"]), one.evaluate(&[]), other.evaluate(&[])] {
        assert_eq!(again["resultDigest"], first["resultDigest"]);
        assert_eq!(again["rules"], first["rules"]);
    }
    other.write("new.js", "export {};\n");
    assert_ne!(other.evaluate(&[])["resultDigest"], first["resultDigest"]);
}

#[test]
fn evidence_fits_its_published_schema_and_names_no_absolute_path() {
    let project = copy_of_demo();
    let run = project.lmp(&["evaluate", "--json"]).exits(1);
    assert!(!run.stdout.contains(project.root().to_str().unwrap()));
    assert!(project.path(run.json()["artifactPath"].as_str().unwrap()).is_file());

    let schema = repository().join("docs/evidence.schema.json");
    let published: Value = serde_json::from_slice(&std::fs::read(&schema).unwrap()).unwrap();
    let current = project.lmp(&["evidence", "schema"]).exits(0).json();
    assert_eq!(published, current, "run `lmp evidence schema > docs/evidence.schema.json`");
    let Some(python) = lmp_tests::tool("venv/bin/python") else { return };
    std::fs::write(project.outside("run.json"), &run.stdout).unwrap();
    let script = "import json, sys, jsonschema; jsonschema.validate(*(json.load(open(p)) for p in sys.argv[1:]))";
    Run::of(
        project.command(python).args(["-c", script]).arg(project.outside("run.json")).arg(schema),
    )
    .exits(0);
}

#[test]
fn every_file_is_checked_or_skipped_with_a_reason() {
    let project = Project::empty();
    project.write("main.rb", "puts 1\n").write("a.py", "x = 1\n").write("notes.md", "Hi\n");
    project.write("logo.png", b"\x89PNG\0\0\xff").write("chart.yaml", "a: {{ b }}: [\n");
    let evidence = project.lmp(&["evaluate", "--json"]).exits(0).json();
    let listed = [
        "checked a.py",
        "skipped chart.yaml",
        "skipped logo.png",
        "skipped main.rb",
        "checked notes.md",
    ];
    assert_eq!(files_in_scope(&evidence), listed);
    assert_eq!(
        evidence["skippedChecks"][2],
        json!({"path": "main.rb", "reason": "unsupported language: ruby"})
    );
}

#[test]
fn a_syntax_error_names_its_place() {
    let project = Project::empty();
    project.write("src/a.ts", "const a = 1;\nconst = 2;\n").write("package.json", "{\"a\": }\n");
    let evidence = project.evaluate(&[]);
    assert_eq!(findings(&evidence, "lmp.syntax"), ["new package.json:1", "new src/a.ts:2"]);
    project.lmp(&["evaluate"]).exits(1).says("src/a.ts:2:7").says("not valid typescript");
}

#[test]
fn bad_input_is_no_evaluation() {
    let project = Project::empty();
    project.lmp(&["evaluate", "nowhere.js"]).exits(2).says("nowhere.js does not exist");
    project.lmp(&["evaluate", ".."]).exits(2).says("outside the workspace");
    project.lmp(&["evaluate", "--workspace", "gone"]).exits(2).says("gone");
    project.lmp(&["evaluate", "--mind", "basline"]).exits(2).says("baseline");
    project.write(".lending-mind/config.toml", "mode = \"enforced\"\nexclud = []\n");
    project.lmp(&["evaluate"]).exits(2).says("config.toml:2");
    project.write(
        ".lending-mind/config.toml",
        "[rules]\n\"density.complexity\" = { options = { mx = 1 } }\n",
    );
    project.lmp(&["evaluate"]).exits(2).says("config.toml:2").says("mx");
}

#[test]
fn ignore_rules_and_excludes_narrow_the_scope_and_say_so() {
    let project = with_policy("exclude = [\"vendor/\"]\n");
    project.write(".gitignore", "dist/\n").write("dist/a.js", EVAL).write("vendor/b.js", EVAL);
    let evidence = project.lmp(&["evaluate", "--json"]).exits(0).json();
    assert_eq!(files_in_scope(&evidence), ["checked .gitignore"]);
    assert_eq!(evidence["summary"]["filesExcluded"], 1);
    assert_eq!(files_in_scope(&project.evaluate(&["dist/a.js"])), ["skipped dist/a.js"]);
}

#[test]
fn a_run_from_a_subfolder_finds_the_policy_above() {
    let project = with_policy("");
    project.write("src/a.js", EVAL).write("b.js", EVAL);
    let mut lmp = project.command(binary("lmp"));
    let run = Run::of(lmp.current_dir(project.path("src")).args(["evaluate", "--json", "a.js"]));
    assert_eq!(findings(&run.json(), "security.eval"), ["new src/a.js:1"]);
}

#[test]
fn the_policy_sets_severity_and_options_by_path() {
    let project = with_policy(
        r#"
        rules = { "density.parameters" = { severity = "required", options = { max = 1 } } }
        [[overrides]]
        paths = ["wide/"]
        rules = { "density.parameters" = { options = { max = 2 } }, "security.eval" = "off" }
        "#,
    );
    let code = "export function f(a, b) { return eval(a + b); }\n";
    project.write("a.js", code).write("wide/a.js", code);
    let evidence = project.evaluate(&[]);
    assert_eq!(findings(&evidence, "density.parameters"), ["new a.js:1"]);
    assert_eq!(findings(&evidence, "security.eval"), ["new a.js:1"]);
    assert_eq!(evidence["summary"]["required"], 2);
}

#[test]
fn a_secret_is_masked_in_every_format_and_in_other_findings() {
    let project = Project::empty();
    let tail = "Zq8LmX3vT7bN1cR5wY9kD2hF6jP0sG4aU8eV";
    project.write("a.js", format!("eval(login(\"ghp_{tail}\"));\n"));
    assert_eq!(findings(&project.evaluate(&[]), "security.secret"), ["new a.js:1"]);
    for format in ["text", "json", "agent", "sarif", "github", "html"] {
        let fresh = project.lmp(&["evaluate", "--format", format]).exits(1).says("security.eval");
        let stored = project.lmp(&["evidence", "show", "--format", format]).exits(0);
        assert!(!(fresh.stdout + &stored.stdout).contains(&tail[..12]), "{format}");
    }
    Run::of(project.command("grep").args(["-r", &tail[..12]]).arg(project.home())).exits(1);
}

#[test]
fn text_has_excerpts_and_no_colour_in_a_pipe() {
    let project = Project::empty();
    project.write("a.ts", "export let x: any;\n").write("z.js", EVAL);
    let text = project.lmp(&["evaluate"]).exits(1).says(EVAL.trim_end()).stdout;
    assert!(text.find("security.eval").unwrap() < text.find("types.explicit-any").unwrap());
    assert!(text.trim_end().lines().last().unwrap().contains("needs_revision"), "{text}");
    assert!(!text.contains('\x1b'));
}

#[test]
fn instructions_follow_the_files_and_explain_keeps_the_layers_apart() {
    let project = Project::empty();
    let all = project.lmp(&["instructions"]).exits(0).says("security.unsafe-undocumented").stdout;
    let python = project.lmp(&["instructions", "new.py"]).exits(0).says("security.eval").stdout;
    assert!(python.len() < all.len() && !python.contains("security.unsafe-undocumented"));

    let rule = project.lmp(&["explain", "security.eval", "--json"]).exits(0).json();
    assert!(rule["sources"][0]["interpretation"].is_string() && rule["guidance"] != rule["docs"]);
    project.lmp(&["explain", "security.eval"]).says("SOURCE").says("GUIDANCE").says("RULE");
    project.lmp(&["explain", "security.evil"]).exits(2).says("security.eval");
    project.lmp(&["explain", "architecture.boundary"]).exits(2).says("docs/rules.md");
}
