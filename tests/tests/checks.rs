//! Gate 2 through the command line. `host/checks` tests the confinement itself.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use lmp_tests::{Project, Run, binary, tool};
use serde_json::{Value, json};

const UNIT: &str = "[checks.unit]\ncommand = [\"python3\", \"-m\", \"unittest\"]\n";
const CORRECT: &str = "def total(prices):\n    return sum(prices)\n";
const WRONG: &str = "def total(prices):\n    return max(prices)\n";
const TEST: &str = "import unittest\nfrom price import total\n\nclass Total(unittest.TestCase):\n    \
                    def test_sum(self):\n        self.assertEqual(total([1, 2]), 3)\n";

/// A committed project with a passing test suite, whose policy ends with `checks`.
fn project(checks: &str) -> Option<Project> {
    tool("bwrap")?;
    tool("/usr/bin/python3")?;
    let project = Project::repository();
    project.lmp(&["init"]).exits(0);
    project.write("price.py", CORRECT).write("test_price.py", TEST);
    edit_policy(&project, |policy| format!("{policy}\n{checks}"));
    project.commit("Start");
    Some(project)
}

fn edit_policy(project: &Project, edit: impl FnOnce(String) -> String) {
    project.write(".lending-mind/config.toml", edit(project.read(".lending-mind/config.toml")));
}

#[track_caller]
fn assert_verdict(evidence: &Value, state: &str, assurance: &str) {
    assert!(evidence["state"] == state && evidence["assurance"] == assurance, "{evidence:#}");
}

#[track_caller]
fn assert_skipped(evidence: &Value, check: &str) {
    let skips = evidence["skippedChecks"].as_array().unwrap();
    assert!(skips.iter().any(|skip| skip["check"] == check), "{evidence:#}");
    assert_eq!(evidence["checks"], json!([]));
    assert_eq!(evidence["assurance"], "checked");
}

#[test]
fn a_test_suite_passes_then_fails() {
    let Some(project) = project(UNIT) else { return };
    let evidence = project.evaluate(&["--run-checks"]);
    assert_verdict(&evidence, "pass", "proven");
    assert_eq!(evidence["checks"][0]["backend"], "bubblewrap");
    assert!(evidence["checks"][0]["unenforced"][0].as_str().unwrap().starts_with("memory"));

    project.write("price.py", WRONG);
    assert_verdict(
        &project.evaluate(&["--run-checks", "--changed-only"]),
        "needs_revision",
        "checked",
    );
    for format in ["text", "agent", "github", "html"] {
        project
            .lmp(&["evaluate", "--run-checks", "--format", format])
            .exits(1)
            .says("unit failed")
            .says("2 != 3");
    }
    assert_eq!(project.git(&["status", "--short"]), " M price.py");
}

#[test]
fn nothing_runs_unasked_or_in_an_audit() {
    let Some(project) = project(UNIT) else { return };
    project.write("price.py", WRONG);
    assert_skipped(&project.evaluate(&[]), "unit");
    assert_skipped(&project.evaluate(&["--run-checks", "--mode", "audit"]), "unit");
    project.lmp(&["evaluate"]).exits(0).says("skipped: check unit");
}

#[test]
fn a_check_sees_the_bytes_that_the_rules_saw() {
    let Some(project) =
        project("[checks.list]\ncommand = [\"sh\", \"-c\", \"ls -A; cat price.py\"]\n")
    else {
        return;
    };
    project.write("price.py", WRONG).git(&["add", "price.py"]);
    project.write("price.py", CORRECT).write(".gitignore", "ignored\n").write("ignored", "");
    let output = |scope| project.evaluate(&["--run-checks", scope])["checks"][0]["output"].clone();
    assert_eq!(output("--staged-only"), format!("price.py\ntest_price.py\n{WRONG}"));
    assert_eq!(output("--changed-only"), format!(".gitignore\nprice.py\ntest_price.py\n{CORRECT}"));
}

#[test]
fn a_change_cannot_bring_its_own_check() {
    let Some(project) = project(UNIT) else { return };
    project.write("price.py", WRONG);
    edit_policy(&project, |policy| policy.replace(UNIT, "[checks.unit]\ncommand = [\"true\"]\n"));
    let evidence = project.evaluate(&["--run-checks", "--changed-only"]);
    assert_verdict(&evidence, "blocked", "checked");
    assert_skipped(&evidence, "unit");
}

#[test]
fn a_check_that_is_not_required_neither_fails_nor_proves() {
    for program in ["true", "false", "no-such-program"] {
        let Some(project) =
            project(&format!("[checks.extra]\ncommand = [\"{program}\"]\nrequired = false\n"))
        else {
            return;
        };
        let evidence = project.evaluate(&["--run-checks"]);
        assert_verdict(&evidence, "pass", "checked");
        assert_eq!(evidence["checks"][0]["name"], "extra");
    }
}

#[test]
fn a_check_that_hangs_or_eats_memory_needs_revision() {
    let checks = r#"
[checks.hang]
command = ["sleep", "30"]
limits = { timeout-seconds = 1 }

[checks.eat]
command = ["python3", "-c", "import time; held = b'x' * (200 << 20); time.sleep(15)"]
"#;
    let Some(project) = project(checks) else { return };
    project
        .lmp(&["evaluate", "--run-checks"])
        .exits(1)
        .says("hang timed out")
        .says("memory limit of 128 MiB");
}

#[test]
fn a_minds_command_runs_only_if_the_policy_names_it() {
    let Some(project) = project("") else { return };
    let (source, package) = (project.outside("team"), project.outside("team-pkg"));
    fs::create_dir(&source).unwrap();
    let manifest = format!(
        "name = \"team\"\nversion = \"1.0.0\"\npublisher = \"Tests\"\nextends = [\"baseline\"]\n{UNIT}"
    );
    fs::write(source.join("mind.toml"), manifest).unwrap();
    let (source, package) = (source.to_str().unwrap(), package.to_str().unwrap());
    project.lmp(&["mind", "build", source, "--out", package]).exits(0);
    project.remove(".lending-mind").lmp(&["init", "--mind", package]).exits(0);
    project.commit("Use the team's Mind");
    assert_skipped(&project.evaluate(&["--run-checks"]), "unit");

    edit_policy(&project, |policy| format!("allow-checks = [\"unit\"]\n{policy}"));
    project.commit("Allow its check");
    assert_verdict(&project.evaluate(&["--run-checks"]), "pass", "proven");
}

#[test]
fn an_attester_vouches_for_the_same_check_on_the_same_bytes() {
    let Some(project) = project(UNIT) else { return };
    let key = |name: &str| {
        let path = project.outside(name).to_str().unwrap().to_owned();
        project.lmp(&["key", "generate", "--out", &path]).exits(0);
        path
    };
    let (trusted, stranger) = (key("ci"), key("stranger"));
    project.lmp(&["trust", "add", &format!("{trusted}.pub"), "--role", "attester"]).exits(0);
    project.commit("Trust CI");
    let attest = |key: &str| {
        let mut lmp = project.command(binary("lmp"));
        let evidence =
            Run::of(lmp.args(["evaluate", "--run-checks", "--json"]).env("LMP_ATTESTER_KEY", key))
                .json();
        evidence["artifactPath"].as_str().unwrap().to_owned()
    };
    let relying_on = |file: &str| project.evaluate(&["--attestation", file]);

    let passed = attest(&trusted);
    let evidence = relying_on(&passed);
    assert_verdict(&evidence, "pass", "proven");
    assert!(evidence["checks"][0]["attestedBy"].is_string());
    assert_skipped(&relying_on(&attest(&stranger)), "unit");

    // A file outside the change's scope is among the bytes too.
    project.write("price.py", WRONG).commit("Break it");
    assert_skipped(&project.evaluate(&["--changed-only", "--attestation", &passed]), "unit");
    assert_skipped(&relying_on(&attest(&trusted)), "unit");

    project.write("price.py", CORRECT).commit("Mend it");
    assert_verdict(&relying_on(&passed), "pass", "proven");
    edit_policy(&project, |policy| policy.replace("\"unittest\"", "\"unittest\", \"-v\""));
    project.commit("Change the check");
    assert_skipped(&relying_on(&passed), "unit");
    project.lmp(&["evaluate", "--attestation", "missing.json"]).exits(2).says("missing.json");
}

#[test]
fn a_secret_that_a_check_prints_is_masked() {
    let Some(project) = project("[checks.show]\ncommand = [\"cat\", \"token.py\"]\n") else {
        return;
    };
    let token = ["ghp", "q7Lw2Zr9XkT4vB1nM8cYd5Hs3Fj6Ga0PeUiO"].join("_");
    project.write("token.py", format!("TOKEN = \"{token}\"\n"));
    let evidence = project.evaluate(&["--run-checks"]);
    assert!(evidence["checks"][0]["output"].as_str().unwrap().contains("TOKEN = "));
    assert!(!evidence.to_string().contains(&token[8..]));
}

/// Runs the checks with nothing on `PATH` but, if given, a script that stands in for `docker`.
/// Also returns the arguments of each call to it.
fn with_docker(project: &Project, script: Option<&str>) -> (Run, String) {
    let (folder, log) = (tempfile::tempdir().unwrap(), project.outside("docker.log"));
    fs::write(&log, "").unwrap();
    if let Some(script) = script {
        // Written by a child, as a file that another thread's fork holds open cannot be run.
        let docker = folder.path().join("docker");
        let script =
            format!("#!/bin/sh\necho \"$*\" >> '{}'\ncase $1 in\n{script}\nesac\n", log.display());
        Run::of(
            project
                .command("sh")
                .args(["-c", "printf %s \"$1\" > \"$0\""])
                .arg(&docker)
                .arg(script),
        )
        .exits(0);
        fs::set_permissions(docker, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let run = Run::of(
        project
            .command(binary("lmp"))
            .args(["evaluate", "--run-checks"])
            .env("PATH", folder.path()),
    );
    (run, fs::read_to_string(log).unwrap())
}

const IN_IMAGE: &str = "[checks.unit]\ncommand = [\"/bin/true\"]\nimage = \"tests:1\"\n";

#[test]
fn a_missing_sandbox_engine_or_image_blocks_and_nothing_is_pulled() {
    let (Some(native), Some(contained)) = (project(UNIT), project(IN_IMAGE)) else { return };
    with_docker(&native, None).0.exits(3).says("install the bubblewrap package");
    with_docker(&contained, None).0.exits(3).says("docker is not installed");
    // The real client exits with 127 here, as if the command had failed.
    with_docker(&contained, Some("*) echo 'no daemon' >&2; exit 127;;"))
        .0
        .exits(3)
        .says("no daemon");

    let (run, calls) = with_docker(&contained, Some("image) exit 1;;"));
    run.exits(3).says("docker pull tests:1");
    assert!(
        !calls
            .lines()
            .any(|call| ["pull", "run", "create"].iter().any(|verb| call.starts_with(verb))),
        "{calls}"
    );
}

#[test]
fn a_container_is_locked_down_judged_by_its_state_and_removed() {
    let Some(project) = project(IN_IMAGE) else { return };
    let ending = |state: &str| {
        let script = format!(
            r#"info) echo '{{"MemoryLimit":true,"SwapLimit":true,"PidsLimit":true,"CpuCfsQuota":false}}';;
               image) echo sha256:1d;;
               create) echo c1;;
               container) echo '{state}';;"#
        );
        let (run, calls) = with_docker(&project, Some(&script));
        assert!(calls.ends_with("rm --force --volumes c1\n"), "{calls}");
        (run, calls)
    };
    let (run, calls) = ending(r#"{"Status":"exited","ExitCode":0}"#);
    run.exits(0).says("pass (proven)").says("not fully enforced: cpus");
    let flags = "--pull=never --read-only --network=none --cap-drop=ALL --security-opt=no-new-privileges \
                 --user=65534:65534 ,dst=/src,readonly --memory=134217728 --memory-swap=134217728 --pids-limit=64";
    for flag in flags.split_whitespace().chain(["sha256:1d /bin/true"]) {
        assert!(calls.contains(flag), "{flag} in {calls}");
    }
    ending(r#"{"Status":"exited","ExitCode":125}"#).0.exits(1).says("exit code 125");
    ending(r#"{"Status":"exited","ExitCode":137,"OOMKilled":true}"#)
        .0
        .exits(1)
        .says("memory limit");
    ending(r#"{"Status":"created","ExitCode":0}"#).0.exits(3);
    ending("").0.exits(3);
}
