//! Rules in Semgrep's syntax: tried at once, in a policy, in a Mind, and their fixes.

use std::fs;

use lmp_tests::{Project, findings, repository};

const RULES: &str = ".lending-mind/rules/logging.yaml";
const USE_LOGGER: &str = "\
rules:
  - id: use-logger
    message: Send $LEVEL lines through the logger.
    severity: ERROR
    languages: [javascript]
    paths: { exclude: [scripts/] }
    pattern: console.$LEVEL($...ARGS)
    fix: logger.$LEVEL($...ARGS)
";

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn the_samples_have_the_findings_that_they_mark() {
    let folder = repository().join("fixtures/patterns");
    Project::empty().lmp(&["rule", "test", folder.to_str().unwrap()]).exits(0).says("15 passed");
}

#[test]
fn a_sample_fails_for_a_missing_finding_and_for_an_unmarked_one() {
    let project = Project::empty();
    project
        .write("log.yaml", USE_LOGGER)
        .write("log.js", "// ruleid: use-logger\nf();\nconsole.log(1);\n");
    project
        .lmp(&["rule", "test", "log.yaml"])
        .exits(1)
        .says("log.js:2: no finding starts here")
        .says("log.js:3: no `ruleid:` expects");
}

#[test]
fn rules_run_with_no_policy_and_no_repository_however_their_file_was_saved() {
    let project = Project::empty();
    project.write("a.js", "console.warn(1);\n").write("scripts/b.js", "console.warn(2);\n");
    let crlf = USE_LOGGER.replace('\n', "\r\n");
    for bytes in [USE_LOGGER.into(), format!("\u{feff}{crlf}").into_bytes(), utf16(&crlf)] {
        project.write("log.yaml", bytes);
        let evidence = project.lmp(&["rule", "run", "log.yaml", "--json"]).exits(1).json();
        assert_eq!(findings(&evidence, "use-logger").len(), 1, "{evidence:#}");
        assert_eq!(evidence["findings"][0]["message"], "Send warn lines through the logger.");
        assert!(!evidence["notes"].to_string().contains("newer Mind"), "{evidence:#}");
    }
    assert!(!project.path(".lending-mind").exists());
}

#[test]
fn a_projects_own_rules_have_a_name_that_no_mind_can_take() {
    let project = Project::empty();
    let evidence = project.write(RULES, USE_LOGGER).write("a.js", "f();\n").evaluate(&[]);
    let minds = evidence["minds"].as_array().unwrap();
    let local = minds.iter().find(|mind| mind["signatureStatus"] == "local").unwrap();
    let name = local["id"].as_str().unwrap();
    project.lmp(&["mind", "new", "taken", "--name", name]).exits(2).says("not a valid name");
}

#[test]
fn what_is_not_understood_is_refused_by_name_and_line() {
    let project = Project::empty();
    for (from, to, words) in [
        ("    fix:", "    fix-regex:", "log.yaml:8:1: `use-logger`: `fix-regex` is not supported"),
        (
            "console.$LEVEL($...ARGS)",
            "console.log(1 +)",
            "log.yaml:7:1: `use-logger`: the pattern `console.log(1 +)` does not parse",
        ),
        ("[javascript]", "[cobol]", "log.yaml:5:1: `use-logger`: patterns in `cobol`"),
        ("ERROR", "LOUD", "log.yaml:4:1: `use-logger` has the severity \"LOUD\""),
        ("exclude:", "except:", "log.yaml:6:1: `except` is not supported"),
        ("pattern: console.$LEVEL($...ARGS)", "pattern-regex: (", "is no regular expression"),
    ] {
        project.write("log.yaml", USE_LOGGER.replacen(from, to, 1));
        project.lmp(&["rule", "run", "log.yaml"]).exits(2).says(words);
    }
}

#[test]
fn a_regex_that_explodes_is_stopped_and_named() {
    let project = Project::empty();
    let rule = USE_LOGGER.replace("pattern: console.$LEVEL($...ARGS)", "pattern-regex: (a|aa)+b");
    project.write("log.yaml", rule).write("a.js", "a".repeat(80));
    project.lmp(&["rule", "run", "log.yaml"]).exits(4).says("use-logger ran out of fuel");
}

#[test]
fn a_policys_rules_judge_what_a_change_adds_and_no_change_can_drop_them() {
    let (project, key) = Project::adopted();
    project.switch("main");
    project
        .write(RULES, USE_LOGGER)
        .write("old.js", "console.log(1);\n")
        .commit("Add a convention");
    project.branch("feature");
    project.write("old.js", "console.log(1);\nconsole.info(2);\n");
    let evidence = project.gate().exits(1).json();
    assert_eq!(lmp_tests::team::fingerprints(&evidence, "new").len(), 1, "{evidence:#}");
    project.lmp(&["instructions", "old.js"]).exits(0).says("through the logger");
    assert!(!project.lmp(&["instructions", "scripts/a.js"]).stdout.contains("through the logger"));
    project.lmp(&["explain", "use-logger"]).exits(0).says("console.$LEVEL");

    project.write(RULES, USE_LOGGER.replace("ERROR", "INFO"));
    project.gate().exits(3).says("makes the rule `use-logger` advisory");
    project.approve("--policy", &key).exits(0);
    project.gate().exits(0);
    project.remove(RULES);
    project.gate().exits(3);
}

#[test]
fn a_policy_sets_up_a_bundled_rule_that_no_mind_has() {
    let project = Project::repository();
    let policy = "[rules.'architecture.banned-import']\nseverity = 'required'\n\
                  options.imports = [{ module = 'lodash', instead = 'lodash-es', drop-in = true }]\n";
    project
        .write(".lending-mind/config.toml", policy)
        .write("a.js", "import lodash from 'lodash';\n");
    project.lmp(&["evaluate"]).exits(1).says("`lodash` is banned");
    project.lmp(&["fix"]).exits(0).says("Fixed 1 finding.");
    assert_eq!(project.read("a.js"), "import lodash from 'lodash-es';\n");
}

#[test]
fn the_same_file_goes_into_a_mind() {
    let project = Project::empty();
    project
        .write("team/log.yaml", USE_LOGGER)
        .write("team/guidance.md", "Log well.\n")
        .write("a.js", "console.log(1);\n");
    project.write(
        "team/mind.toml",
        "name = 'team'\nversion = '1.0.0'\npublisher = 'Us'\npatterns = ['log.yaml']\n",
    );
    let package = project.outside("package");
    let package = package.to_str().unwrap();
    project.lmp(&["mind", "build", "team", "--out", package]).exits(0);
    let evidence = project.evaluate(&["--mind", package, "--mode", "advisory"]);
    assert_eq!(findings(&evidence, "use-logger").len(), 1, "{evidence:#}");
}

#[test]
fn fixes_keep_a_files_encoding_and_line_ends_and_a_dry_run_writes_nothing() {
    let project = Project::repository();
    let text = "// é\r\nconsole.log(\"ü\",\r\n  2);\r\n";
    project.write(RULES, USE_LOGGER).write("wide.js", utf16(text)).write("plain.js", text);
    project
        .lmp(&["fix", "--dry-run"])
        .exits(0)
        .says("+logger.log(\"ü\",")
        .says("Would fix 2 findings.");
    assert_eq!(project.read("plain.js"), text);

    let sarif = project.lmp(&["evaluate", "--format", "sarif", "plain.js"]).json();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let fix = &results.iter().find(|result| result["ruleId"] == "use-logger").unwrap()["fixes"][0];
    assert_eq!(
        fix["artifactChanges"][0]["replacements"][0]["insertedContent"]["text"],
        "logger.log(\"ü\",\n  2)"
    );

    project.lmp(&["fix"]).exits(0);
    let fixed = text.replace("console", "logger");
    assert_eq!(project.read("plain.js"), fixed);
    assert_eq!(fs::read(project.path("wide.js")).unwrap(), utf16(&fixed));
}

#[test]
fn a_fix_that_would_break_the_file_or_quote_a_secret_is_not_applied() {
    let project = Project::repository();
    let secret =
        format!("console.log(\"{}{}\");\n", "ghp_", "R8x2Lq7Vn4Tz9Kw3Yb6Hd1Mf5Js0Pc8Ga2Ue");
    project.write(RULES, USE_LOGGER).write("a.js", &secret);
    assert!(!project.lmp(&["evaluate", "--json"]).stdout.contains("R8x2Lq7Vn4Tz9Kw3"));
    project.lmp(&["fix"]).says("Fixed 0 findings.");

    project
        .write(RULES, USE_LOGGER.replace("fix: logger.", "fix: logger.."))
        .write("a.js", "console.log(1);\n");
    project.lmp(&["fix"]).exits(1).says("a.js is left as it was: it would no longer parse");
    assert_eq!(project.read("a.js"), "console.log(1);\n");
}

#[test]
fn a_dry_run_masks_a_secret_beside_the_fix() {
    let project = Project::repository();
    let token = ["ghp_", "R8x2Lq7Vn4Tz9Kw3Yb6Hd1Mf5Js0Pc8Ga2Ue"].concat();
    project.write(RULES, USE_LOGGER).write("a.js", format!("use(\"{token}\"); console.log(1);\n"));
    let run = project.lmp(&["fix", "--dry-run"]).exits(0).says("logger.log(1)");
    assert!(!run.stdout.contains(&token[4..20]), "{}", run.stdout);
}

#[test]
fn neither_a_trial_nor_a_diff_shows_a_secret_whichever_file_gives_it_away() {
    let project = Project::repository();
    let value = "R8x2Lq7Vn4Tz9Kw3Yb6Hd1Mf5Js0Pc8Ga2Ue";
    project.write(RULES, USE_LOGGER).write("notes.txt", format!("ghp_{value}\n"));
    project.write("a.js", format!("use('{value}'); console.log(1);\n"));
    project.write("b.js", format!("eval(code);\nconsole.log('{value}');\n"));
    let trial = ["rule", "run", RULES];
    for args in [
        trial.to_vec(),
        [&trial[..], &["--format", "sarif"]].concat(),
        [&trial[..], &["--fix", "--dry-run"]].concat(),
        vec!["fix", "--dry-run"],
    ] {
        let run = project.lmp(&args).says("a.js");
        assert!(![&run.stdout, &run.stderr].iter().any(|it| it.contains(&value[..12])), "{run:?}");
    }

    // The search for secrets reports nothing, and checks nothing for the rules that are tried.
    let evidence = project.lmp(&["rule", "run", RULES, "--json"]).exits(1).json();
    assert_eq!(findings(&evidence, "use-logger"), ["new a.js:1", "new b.js:2"]);
    assert_eq!(evidence["findings"].as_array().unwrap().len(), 2);
    assert!(lmp_tests::files_in_scope(&evidence).contains(&"skipped notes.txt".to_owned()));
    project.lmp(&["rule", "run", RULES, "notes.txt"]).exits(0);
}

#[cfg(unix)]
#[test]
fn a_fix_never_replaces_a_link() {
    let project = Project::repository();
    project.write(RULES, USE_LOGGER).write("real.txt", "console.log(1);\n");
    std::os::unix::fs::symlink("real.txt", project.path("a.js")).unwrap();
    project.lmp(&["fix"]).exits(1).says("it is a link");
    assert!(project.path("a.js").is_symlink());
}

#[test]
fn a_rule_file_that_the_base_cannot_read_can_be_removed_with_approval() {
    let (project, key) = Project::adopted();
    project.switch("main");
    project.write(RULES, "name: mine\n").commit("Add notes");
    project.branch("mend");
    project.gate().exits(2).says("logging.yaml:1");
    project.remove(RULES);
    project.gate().exits(3);
    project.approve("--policy", &key).exits(0);
    project.gate().exits(0);
}

#[test]
fn rules_with_no_other_policy_apply_from_a_subfolder() {
    let project = Project::repository();
    project.write(RULES, USE_LOGGER).write("src/a.js", "console.log(1);\n");
    let mut lmp = project.command(lmp_tests::binary("lmp"));
    lmp_tests::Run::of(lmp.arg("evaluate").current_dir(project.path("src")))
        .exits(1)
        .says("use-logger");
}
