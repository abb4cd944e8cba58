//! A secret reaches no record, cache or log, wherever it came from.

use lmp_tests::team::POLICY;
use lmp_tests::{Project, Run, binary, findings};

use crate::{changed, committed, governed, token};

#[track_caller]
fn assert_nowhere_in_home(project: &Project, secret: &str) {
    Run::of(project.command("grep").args(["-rl", secret]).arg(project.home())).exits(1);
}

#[test]
fn a_token_in_the_policy_is_found_and_masked_as_it_comes_and_as_it_goes() {
    let check =
        format!("[checks.unit]\ncommand = ['true']\nenv = {{ GH_TOKEN = '{}' }}\n", token());
    let assert_masked = |project: &Project| {
        for format in ["text", "json", "agent", "sarif", "github", "html"] {
            let run = project.lmp(&["evaluate", "--changed-only", "--format", format]).exits(3);
            assert!(!run.stdout.contains(&token()[4..20]), "{run:?}");
        }
        assert_nowhere_in_home(project, &token()[4..20]);
    };
    let project = governed("", &[]);
    let found = &changed(project.write(POLICY, &check))["findings"][0];
    assert_eq!((&found["ruleId"], &found["path"]), (&"security.secret".into(), &POLICY.into()));
    assert_masked(&project);

    project.commit("An administrator's slip");
    assert_masked(project.write(POLICY, ""));
}

#[test]
fn a_token_in_a_rule_file_is_found_and_masked_in_that_rules_findings() {
    const RULES: &str = ".lending-mind/rules/team.yaml";
    let rule = format!(
        "rules:\n  - id: no-ping\n    message: Call the service with {} instead.\n    \
         severity: ERROR\n    languages: [javascript]\n    pattern: ping()\n",
        token()
    );
    let assert_masked = |project: &Project, exit| {
        for format in ["text", "json", "agent", "sarif", "github", "html"] {
            let run = project.lmp(&["evaluate", "--changed-only", "--format", format]).exits(exit);
            assert!(!run.stdout.contains(&token()[4..20]), "{run:?}");
        }
        assert_nowhere_in_home(project, &token()[4..20]);
    };
    let project = governed("", &[]);
    let found = &changed(project.write(RULES, rule))["findings"][0];
    assert_eq!((&found["ruleId"], &found["path"]), (&"security.secret".into(), &RULES.into()));
    assert_masked(&project, 3);

    project.commit("An administrator's slip");
    assert_masked(project.write("a.js", "ping();\n"), 1);
}

#[test]
fn a_file_that_quotes_another_files_secret_is_not_cached_and_does_not_stay_so() {
    let value = &token()[4..];
    let project = committed(&[]);
    project.write("log.js", format!("eval('{value}');\n")).evaluate(&[]);
    Run::of(project.command("grep").args(["-rl", value]).arg(project.home())).exits(0);

    project.write("settings.js", format!("export const token = '{}';\n", token()));
    for _ in 0..2 {
        assert_eq!(findings(&project.evaluate(&[]), "security.secret"), ["new settings.js:1"]);
        assert_nowhere_in_home(&project, value);
    }
}

#[test]
fn the_log_says_where_time_went_and_what_was_skipped_on_standard_error_alone() {
    let project = Project::empty();
    project.write("a.js", format!("eval('{}');\n", token())).write("##[error].png", b"\x89PNG\0");
    let run = project.lmp(&["evaluate", "--json", "--verbose"]).exits(1);
    assert_eq!(run.json()["state"], "needs_revision");
    for words in ["analyse", "time.busy", "binary file", "no file met its triggers", "has no base"]
    {
        assert!(run.stderr.contains(words), "no {words:?} in {}", run.stderr);
    }

    let logged =
        |level| Run::of(project.command(binary("lmp")).arg("evaluate").env("LMP_LOG", level));
    let log = logged("trace").exits(1).stderr;
    assert!(
        log.contains("a.js") && !log.contains(&token()[4..20]) && !log.contains("##["),
        "{log}"
    );
    assert_eq!(logged("").stderr, "");
    logged("loud").exits(2).says("LMP_LOG");
}
