//! What the person must hear, and loops that must end whatever a host's flags say.

use std::os::unix::fs::symlink;

use lmp_tests::binary;

use super::*;

/// What the agent is sent back with at each of three ends of a turn.
fn send_backs(project: &Project, (file, _, end): Host) -> [Option<String>; 3] {
    [(); 3].map(|()| {
        let run = fire(project, file, end, json!({ "stop_hook_active": false, "loop_count": 0 }));
        let reply: Value = serde_json::from_str(&run.stdout).unwrap_or_default();
        assert_ne!(run.code, 2, "that code would send the agent back too");
        reply["reason"].as_str().or(reply["followup_message"].as_str()).map(str::to_owned)
    })
}

#[track_caller]
fn assert_sent_back_once(project: &Project, host: Host, with: &str) {
    let [first, later @ ..] = send_backs(project, host);
    assert!(first.as_ref().is_some_and(|text| text.contains(with)), "{host:?}: {first:?}");
    assert_eq!(later, [None, None], "{host:?}");
}

#[test]
fn where_no_notice_is_shown_the_agent_passes_it_on_once() {
    let project = hooked();
    project.write("app.js", format!("// lmp-allow security.eval: the input is our own\n{BAD}"));
    for host in [CODEX, CURSOR, VSCODE] {
        assert_sent_back_once(&project, host, "needs a person's approval");
    }
    assert_eq!(send_backs(&project, GEMINI), [None, None, None]);

    let mut headless = project.command("sh");
    headless.env("CLAUDE_CODE_ENTRYPOINT", "sdk-cli");
    let reply = fire_in(headless, &project, CLAUDE.0, CLAUDE.2, json!({})).json();
    assert!(reply["reason"].as_str().unwrap().contains("final answer"), "{reply}");
}

#[test]
fn a_second_matter_in_one_turn_waits_for_the_next() {
    let project = hooked();
    let is_sent_back = || fire(&project, CODEX.0, CODEX.2, json!({})).json()["decision"] == "block";
    let allowed = format!("// lmp-allow security.eval: the input is our own\n{BAD}");
    project.write("one.js", &allowed);
    assert!(is_sent_back());
    project.write("two.js", &allowed);
    assert_eq!([(); 3].map(|()| is_sent_back()), [false, true, false]);
}

#[test]
fn a_policy_that_cannot_be_read_is_no_loop() {
    let project = hooked();
    project.write(".lending-mind/config.toml", "[[").commit("Break the policy");
    project.remove(".lmp_telemetry");
    assert_sent_back_once(&project, GEMINI, "could not check");
    let reply = fire(&project, GEMINI.0, GEMINI.2, json!({})).json();
    assert!(reply["systemMessage"].as_str().unwrap().contains("config.toml"), "{reply}");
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

    assert_sent_back_once(&project, CLAUDE, "NOT checked");
    fire(&project, CLAUDE.0, CLAUDE.2, json!({})).exits(1).says("NOT checked");
    let another = || fire(&project, CURSOR.0, CURSOR.2, json!({ "conversation_id": "two" }));
    assert!(another().exits(0).json()["followup_message"].is_string());
    assert_eq!(another().exits(1).stdout, "");
    commit(&project).exits(1).says("lmp was not found");
}
