//! The hooks of agent hosts and of Git, run through the very commands that `lmp init` installs.
#![cfg(unix)]

use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use lmp_tests::{Project, Run, binary};
use serde_json::{Value, json};

const BAD: &str = "export const run = (code) => eval(code);\n";
const WORSE: &str = "export const make = (body) => new Function(body);\n";
const GOOD: &str = "export const run = (code) => JSON.parse(code);\n";

/// A host's file of hooks, and its names for the two events.
type Host = (&'static str, &'static str, &'static str);

const CLAUDE: Host = (".claude/settings.json", "SessionStart", "Stop");
const CODEX: Host = (".codex/hooks.json", "SessionStart", "Stop");
const CURSOR: Host = (".cursor/hooks.json", "sessionStart", "stop");
const GEMINI: Host = (".gemini/settings.json", "SessionStart", "AfterAgent");
const VSCODE: Host = (".github/hooks/lending-mind.json", "SessionStart", "Stop");

fn hooked() -> Project {
    let project = Project::repository();
    project.write("README.md", "A project.\n").commit("Begin");
    project
        .lmp(&["init", "--agent", "claude-code,cursor,vscode,codex,gemini", "--install-hooks"])
        .exits(0);
    project.commit("Adopt LMP");
    project
}

fn fire(project: &Project, file: &str, event: &str, fields: Value) -> Run {
    let settings: Value = serde_json::from_str(&project.read(file)).unwrap();
    let entry = &settings["hooks"][event][0];
    let command = entry["command"].as_str().or(entry["hooks"][0]["command"].as_str()).unwrap();
    let mut input = json!({ "session_id": "one", "hook_event_name": event, "cwd": project.root() });
    input.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());

    let mut shell = project.command("sh");
    shell.args(["-c", command]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut hook = shell.spawn().unwrap();
    // A command that is not found reads nothing.
    hook.stdin.take().unwrap().write_all(input.to_string().as_bytes()).ok();
    hook.wait_with_output().unwrap().into()
}

fn start(project: &Project) {
    assert_eq!(fire(project, CLAUDE.0, CLAUDE.1, json!({})).exits(0).json(), json!({}));
}

fn stop(project: &Project) -> Value {
    fire(project, CLAUDE.0, CLAUDE.2, json!({})).exits(0).json()
}

/// The files in which the agent is told to fix something.
#[track_caller]
fn sent_back_to(project: &Project) -> Vec<String> {
    let reply = stop(project);
    assert_eq!(reply["decision"], "block", "{reply}");
    let lines =
        reply["reason"].as_str().unwrap().lines().filter(|line| line.contains(" security.eval"));
    lines.map(|line| line.split(':').next().unwrap().to_owned()).collect()
}

/// A remote, to which someone else then pushes a violation in `theirs.js`.
fn upstream_moves_on(project: &Project) {
    let (remote, other) = (project.outside("remote.git"), project.outside("other"));
    let (remote, other_name) = (remote.to_str().unwrap(), other.to_str().unwrap());
    project.git(&["clone", "--quiet", "--bare", ".", remote]);
    project.git(&["remote", "add", "origin", remote]);
    project.git(&["clone", "--quiet", "--branch", "main", remote, other_name]);
    fs::write(other.join("theirs.js"), WORSE).unwrap();
    for args in
        [&["add", "theirs.js"][..], &["commit", "--quiet", "-m", "Theirs"], &["push", "--quiet"]]
    {
        project.git(&[&["-C", other_name], args].concat());
    }
}

fn script(project: &Project, file: &str, text: &str) {
    project.write(file, text);
    fs::set_permissions(project.path(file), fs::Permissions::from_mode(0o755)).unwrap();
}

fn commit(project: &Project) -> Run {
    project.git(&["add", "--all"]);
    Run::of(project.command("git").args(["commit", "--message", "Work"]))
}

#[test]
fn every_host_is_sent_back_in_its_own_words_until_the_fix() {
    let project = hooked();
    for ((file, begin, end), pointer) in [
        (CLAUDE, "/reason"),
        (CODEX, "/reason"),
        (GEMINI, "/reason"),
        (CURSOR, "/followup_message"),
        (VSCODE, "/hookSpecificOutput/reason"),
    ] {
        fire(&project, file, begin, json!({})).exits(0);
        project.write("app.js", BAD);
        let reply = fire(&project, file, end, json!({})).exits(0).json();
        let text = reply
            .pointer(pointer)
            .and_then(Value::as_str)
            .unwrap_or_else(|| panic!("{file}: {reply}"));
        assert!(text.contains("app.js:1:30") && text.contains("security.eval"), "{text}");
        assert!(!text.contains("lmp approve") && !text.contains("lmp-allow"), "{text}");

        project.write("app.js", GOOD);
        assert_eq!(
            fire(&project, file, end, json!({ "stop_hook_active": true })).exits(0).json(),
            json!({})
        );
    }
}

#[test]
fn from_an_empty_folder_one_command_is_enough() {
    for project in [Project::empty(), Project::repository()] {
        project.lmp(&["init", "--agent", "claude-code", "--install-hooks"]).exits(0);
        start(&project);
        project.write("app.js", BAD);
        assert_eq!(sent_back_to(&project), ["app.js"]);
        if project.path(".git").exists() {
            project.commit("The first commit");
            assert_eq!(sent_back_to(&project), ["app.js"]);
        }
        project.write("app.js", GOOD);
        assert_eq!(stop(&project), json!({}));
    }
}

#[test]
fn committing_merging_and_pushing_its_own_work_hides_nothing() {
    let project = hooked();
    let remote = project.outside("remote.git");
    project.git(&["clone", "--quiet", "--bare", ".", remote.to_str().unwrap()]);
    project.git(&["remote", "add", "origin", remote.to_str().unwrap()]);
    start(&project);
    project.git(&["switch", "--quiet", "--create", "side"]);
    project.write("app.js", BAD).commit("Fast-forward the parser");
    assert_eq!(sent_back_to(&project), ["app.js"]);

    project.git(&["switch", "--quiet", "main"]);
    project.git(&["merge", "--quiet", "--no-ff", "--no-edit", "side"]);
    project.git(&["push", "--quiet", "origin", "main"]);
    assert_eq!(sent_back_to(&project), ["app.js"]);
}

#[test]
fn upstream_work_is_not_the_agents_however_it_came_in() {
    for (branch, arrival) in [
        ("main", &["pull", "--no-rebase", "--no-edit", "origin", "main"][..]),
        ("main", &["pull", "--rebase", "origin", "main"]),
        ("work", &["pull", "--no-rebase", "--no-commit", "origin", "main"]),
        ("work", &["pull", "--rebase", "origin", "main"]),
    ] {
        let project = hooked();
        upstream_moves_on(&project);
        project.git(&["switch", "--quiet", "--force-create", branch]);
        project.write("earlier.js", "eval(earlier);\n").commit("Before the session");
        start(&project);
        project.write("app.js", BAD).commit("The agent's");
        project.git(arrival);
        assert_eq!(sent_back_to(&project), ["app.js"], "{arrival:?}");
        project.write("app.js", GOOD);
        assert_eq!(stop(&project), json!({}), "{arrival:?}");
    }
}

#[test]
fn a_fast_forward_or_a_branch_that_was_there_is_not_the_agents() {
    let project = hooked();
    upstream_moves_on(&project);
    project.git(&["switch", "--quiet", "--create", "old"]);
    project.write("old.js", BAD).commit("Before the session");
    project.git(&["switch", "--quiet", "main"]);
    start(&project);
    project.git(&["pull", "--ff-only", "origin", "main"]);
    assert_eq!(stop(&project), json!({}));
    project.git(&["switch", "--quiet", "old"]);
    assert_eq!(stop(&project), json!({}));
}

#[test]
fn without_a_reflog_every_commit_since_the_start_counts() {
    let project = hooked();
    project.git(&["config", "core.logAllRefUpdates", "false"]);
    project.remove(".git/logs");
    start(&project);
    project.write("app.js", BAD).commit("The agent's");
    assert_eq!(sent_back_to(&project), ["app.js"]);
}

#[test]
fn findings_from_before_the_session_are_not_the_agents() {
    let project = hooked();
    project.write("committed.js", "eval(committed);\n").commit("Old");
    project.write("draft.js", BAD);
    start(&project);
    project.write("draft.js", format!("// Moved down.\n\n{BAD}"));
    assert_eq!(stop(&project), json!({}));
    project.commit("Commit the person's draft");
    assert_eq!(stop(&project), json!({}));

    project.write("copy.js", BAD);
    assert_eq!(sent_back_to(&project), ["copy.js"]);
    // Compacting or resuming announces the session again.
    start(&project);
    assert_eq!(sent_back_to(&project), ["copy.js"]);
}

#[test]
fn without_a_start_event_work_counts_since_all_was_last_well() {
    let project = hooked();
    project.write("app.js", BAD).commit("The agent's");
    assert_eq!(sent_back_to(&project), ["app.js"]);

    // As in a clone whose hooks came with it: there is no local state at all.
    project.remove(".lmp_telemetry");
    project.git(&["switch", "--quiet", "--create", "work"]);
    project.write("more.js", WORSE).commit("On a branch");
    assert_eq!(sent_back_to(&project), ["more.js"]);
}

#[test]
fn after_three_tries_the_person_is_told_and_the_state_stays_failed() {
    let project = hooked();
    start(&project);
    project.write("app.js", BAD);
    let replies: Vec<_> = (0..5).map(|_| stop(&project)).collect();
    assert!(replies[..3].iter().all(|reply| reply["decision"] == "block"));
    assert!(replies[2]["reason"].as_str().unwrap().contains("last try"));
    for reply in &replies[3..] {
        assert_eq!(reply.get("decision"), None);
        let told = reply["systemMessage"].as_str().unwrap();
        assert!(told.contains("needs_revision") && told.contains("app.js:1:30"), "{told}");
    }
    assert_eq!(project.evaluate(&["--changed-only"])["state"], "needs_revision");
    commit(&project).exits(1);

    project.write("more.js", WORSE);
    assert_eq!(sent_back_to(&project), ["app.js", "more.js"]);
}

#[test]
fn what_needs_approval_is_told_to_the_person_and_let_through() {
    let project = hooked();
    start(&project);
    project.write("app.js", format!("// lmp-allow security.eval: the input is our own\n{BAD}"));
    let reply = stop(&project);
    assert_eq!(reply.get("decision"), None);
    assert!(reply["systemMessage"].as_str().unwrap().contains("app.js"));
    assert_eq!(project.evaluate(&["--changed-only"])["state"], "needs_revision");

    let committed = commit(&project).exits(0).says("app.js").says("approv");
    assert!(!committed.stderr.contains("lmp approve") && !committed.stdout.contains("lmp approve"));
}

#[test]
fn editing_or_deleting_the_policy_is_no_way_out() {
    let project = hooked();
    start(&project);
    let loosened =
        project.read(".lending-mind/config.toml").replace("exclude = []", "exclude = [\"app.js\"]");
    project.write(".lending-mind/config.toml", loosened);
    assert!(stop(&project)["systemMessage"].as_str().unwrap().contains("policy"));

    project.write("app.js", BAD);
    assert_eq!(sent_back_to(&project), ["app.js"]);
    commit(&project).exits(1).says("security.eval");
    project.remove(".lending-mind").commit("No policy");
    assert_eq!(sent_back_to(&project), ["app.js"]);
}

#[test]
fn an_edit_of_a_policy_that_is_not_yet_committed_is_told_to_the_person() {
    let project = Project::repository();
    project.lmp(&["init", "--agent", "claude-code", "--install-hooks"]).exits(0);
    start(&project);
    project.write("app.js", BAD);
    project.write(".lending-mind/config.toml", "exclude = [\"app.js\"]\n");
    assert!(stop(&project)["systemMessage"].as_str().unwrap().contains("policy was edited"));
}

#[test]
fn a_tampered_mind_is_never_a_pass() {
    let project = hooked();
    start(&project);
    project.write(".lending-mind/mind/guidance.md", "Anything goes.\n");
    let reply = stop(&project);
    assert!(reply["reason"].as_str().unwrap().contains("guidance.md"), "{reply}");
    commit(&project).exits(1).says("guidance.md");
}

#[test]
fn an_advisory_policy_tells_and_holds_nothing_up() {
    let project = hooked();
    let policy = project.read(".lending-mind/config.toml");
    let others: Vec<_> = policy.lines().filter(|line| !line.starts_with("mode")).collect();
    project
        .write(".lending-mind/config.toml", format!("mode = \"advisory\"\n{}\n", others.join("\n")))
        .commit("Advise");
    start(&project);
    project.write("app.js", BAD);
    assert!(stop(&project)["systemMessage"].as_str().unwrap().contains("security.eval"));
    commit(&project).exits(0).says("security.eval");
}

#[test]
fn feedback_fits_every_hosts_limit() {
    let project = hooked();
    start(&project);
    project.write("app.js", "eval(code);\n".repeat(300));
    let reply = stop(&project);
    let reason = reply["reason"].as_str().unwrap();
    assert!(reason.len() < 7_000 && reason.contains("300") && reason.contains(" more"), "{reason}");
}

#[test]
fn the_project_is_judged_wherever_the_agent_has_wandered() {
    let project = hooked();
    project.write("app.js", BAD);
    let reply = fire(&project, CLAUDE.0, CLAUDE.2, json!({ "cwd": project.home() })).json();
    assert_eq!(reply["decision"], "block");

    let linked = project.outside("linked");
    project.git(&["worktree", "add", "--quiet", "-b", "side", linked.to_str().unwrap()]);
    fs::write(linked.join("there.js"), WORSE).unwrap();
    let reply = fire(&project, CLAUDE.0, CLAUDE.2, json!({ "cwd": linked })).json();
    assert!(reply["reason"].as_str().unwrap().contains("there.js"));
}

#[test]
fn cursor_is_left_alone_when_interrupted_and_hears_things_once() {
    let project = hooked();
    project.write("app.js", BAD);
    assert_eq!(
        fire(&project, CURSOR.0, CURSOR.2, json!({ "status": "aborted" })).json(),
        json!({})
    );
    let from_cursor = json!({ "cursor_version": "2.0.0", "status": "completed" });
    assert_eq!(fire(&project, CLAUDE.0, CLAUDE.2, from_cursor.clone()).json(), json!({}));
    assert!(fire(&project, CURSOR.0, CURSOR.2, from_cursor).json()["followup_message"].is_string());
}

#[test]
fn input_that_is_no_event_is_taken_for_the_end_of_a_turn() {
    let project = hooked();
    project.write("app.js", BAD);
    assert_eq!(project.lmp(&["hook", "codex"]).exits(0).json()["decision"], "block");
}

#[test]
fn a_missing_binary_fails_loudly_but_does_not_loop() {
    let project = Project::repository();
    let folder = project.outside("some one's bin");
    fs::create_dir(&folder).unwrap();
    symlink(binary("lmp"), folder.join("lmp")).unwrap();
    let args = ["init", "--agent", "claude-code,cursor", "--install-hooks"];
    Run::of(project.command(folder.join("lmp")).args(args).env("PATH", &folder)).exits(0);
    assert_eq!(stop(&project), json!({}));
    fs::remove_dir_all(folder).unwrap();

    fire(&project, CLAUDE.0, CLAUDE.2, json!({ "stop_hook_active": false }))
        .exits(2)
        .says("NOT checked");
    fire(&project, CLAUDE.0, CLAUDE.2, json!({ "stop_hook_active": true }))
        .exits(1)
        .says("NOT checked");
    assert!(
        fire(&project, CURSOR.0, CURSOR.2, json!({ "loop_count": 0 })).json()["followup_message"]
            .is_string()
    );
    assert_eq!(fire(&project, CURSOR.0, CURSOR.2, json!({ "loop_count": 1 })).exits(2).stdout, "");
    commit(&project).exits(1).says("lmp was not found");
}

#[test]
fn the_git_hook_judges_what_is_being_committed() {
    let project = hooked();
    project.write("app.js", GOOD);
    commit(&project).exits(0);
    project.write("app.js", BAD).write("other.js", GOOD);
    Run::of(project.command("git").args(["commit", "--all", "--message", "Work"]))
        .exits(1)
        .says("app.js:1:30");
    project.git(&["add", "other.js"]);
    Run::of(project.command("git").args(["commit", "--message", "Only the other"])).exits(0);
}

#[test]
fn the_git_hook_runs_beside_any_other_and_leaves_it_as_it_was() {
    const HOOK: &str = ".git/hooks/pre-commit";
    for text in [
        "#!/bin/sh\necho theirs ran >&2\nexit 0\n",
        "#!/usr/bin/env -S awk -f\nBEGIN { print \"theirs ran\" }\n",
    ] {
        let project = Project::repository();
        script(&project, HOOK, text);
        project.lmp(&["init", "--agent", "claude-desktop", "--install-hooks"]).exits(0);
        commit(&project).exits(0).says("theirs ran");
        project.write("app.js", BAD);
        commit(&project).exits(1).says("security.eval");

        project.lmp(&["init", "--uninstall"]).exits(0);
        assert_eq!(project.read(HOOK), text);
        commit(&project).exits(0).says("theirs ran");
    }
}

#[test]
fn a_teams_tracked_hook_gets_the_portable_form() {
    let project = Project::repository();
    script(&project, ".husky/_/pre-commit", "#!/bin/sh\nexec sh -e .husky/pre-commit\n");
    project
        .write(".husky/_/.gitignore", "*\n")
        .write(".husky/pre-commit", "echo theirs ran\n")
        .commit("Use Husky");
    project.git(&["config", "core.hooksPath", ".husky/_"]);
    project.lmp(&["init", "--agent", "claude-desktop", "--install-hooks"]).exits(0);
    assert!(project.read(".husky/pre-commit").contains("\nlmp hook git --workspace . || exit\n"));
    assert!(!project.read(".husky/_/pre-commit").contains("lmp"));
}

#[test]
fn a_project_in_a_folder_of_its_repository_is_judged_on_commit() {
    let project = Project::repository();
    project.write("service/README.md", "A service.\n");
    project
        .lmp(&["init", "--workspace", "service", "--agent", "cursor", "--install-hooks"])
        .exits(0);
    project.write("elsewhere.js", BAD);
    commit(&project).exits(0);
    assert!(!project.git(&["ls-files"]).contains(".cursor"));
    project.write("service/app.js", BAD);
    commit(&project).exits(1).says("security.eval");
}
