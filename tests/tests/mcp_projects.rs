//! The MCP server as hosts really start and call it.

use std::fs;

use lmp_tests::mcp::{StdioServer, adopted};
use lmp_tests::{Project, binary};
use serde_json::json;

const ENFORCE: &str = "enforce_architectural_axioms";
const STATUS: &str = "lmp_get_loop_status";
const BAD: &str = "export const run = (code) => eval(code);\n";

#[test]
fn a_flag_or_a_list_may_come_as_a_string() {
    let project = adopted();
    let mut server = StdioServer::in_project(&project);
    for (flag, scope) in [("true", "changed"), ("False", "workspace")] {
        assert_eq!(server.call(ENFORCE, json!({ "changedOnly": flag }))["scope"]["kind"], scope);
    }
    let mut digest =
        |paths| server.call("lmp_get_instructions", json!({ "paths": paths }))["digest"].take();
    let [quoted, plain, all] = [json!("[\"a.rs\"]"), json!(["a.rs"]), json!([])].map(&mut digest);
    assert!(quoted == plain && quoted != all);
}

#[test]
fn started_in_a_subfolder_it_serves_the_project() {
    let project = Project::repository();
    project.lmp(&["init", "--agent", "claude-desktop", "--mind", "strict"]).exits(0);
    project.write("src/a.js", "export {};\n").commit("Adopt LMP");
    project.write("app.js", BAD);
    let mut command = project.command(binary("lmp-mcp"));
    let mut server = StdioServer::start(command.current_dir(project.path("src"))).initialized();
    assert_eq!(server.call("lmp_list_minds", json!({}))["minds"][0]["id"], "strict");
    assert_eq!(server.call(ENFORCE, json!({}))["findings"][0]["path"], "app.js");
}

#[test]
fn started_in_a_worktree_with_the_main_checkouts_entry_it_serves_the_worktree() {
    let project = adopted();
    let linked = project.outside("linked");
    project.git(&["worktree", "add", "--quiet", "-b", "side", linked.to_str().unwrap()]);
    fs::write(linked.join("app.js"), BAD).unwrap();
    for (root, folder) in [(project.root(), linked.as_path()), (&linked, project.root())] {
        let mut command = project.command(binary("lmp-mcp"));
        command.env("LMP_WORKSPACE_ROOT", root).current_dir(folder);
        let verdict = StdioServer::start(&mut command).initialized().call(ENFORCE, json!({}));
        assert_eq!(verdict["state"], "needs_revision", "{root:?}");
    }
}

#[test]
fn the_policys_own_rules_are_in_its_digest_and_their_review_notes_in_results() {
    let project = adopted();
    let mut server = StdioServer::in_project(&project);
    let before = server.call("lmp_get_context", json!({}))["workspace"]["policyDigest"].take();
    let rule = "rules:\n  - id: review.sleep\n    message: It waits.\n    severity: WARNING\n    \
                languages: [javascript]\n    pattern: sleep(...)\n";
    project.write(".lending-mind/rules/sleep.yaml", rule).commit("Add a rule");
    let after = server.call("lmp_get_context", json!({}))["workspace"]["policyDigest"].take();
    assert_ne!(after, before);
    assert_eq!(after, project.evaluate(&[])["workspace"]["policyDigest"]);

    project.write("app.js", "sleep(5);\n");
    let result = server.result(ENFORCE, json!({}));
    let (data, text) =
        (&result["structuredContent"], result["content"][0]["text"].as_str().unwrap());
    assert_eq!((&data["state"], &data["findings"][0]["lookHere"]), (&json!("pass"), &json!(true)));
    assert!(text.contains("look here review.sleep"), "{text}");
}

#[test]
fn the_latest_run_is_the_last_one_made_whatever_the_clock_said() {
    let project = adopted();
    let mut server = StdioServer::in_project(&project);
    let passed = project.path(server.call(ENFORCE, json!({}))["artifactPath"].as_str().unwrap());
    let name = passed.file_name().unwrap().to_str().unwrap();
    fs::rename(&passed, passed.with_file_name(format!("2999{}", &name[4..]))).unwrap();
    project.write("app.js", BAD);
    server.call(ENFORCE, json!({}));
    assert_eq!(server.call(STATUS, json!({}))["state"], "needs_revision");
}

#[cfg(target_os = "linux")]
#[test]
fn the_runs_of_a_read_only_workspace_can_be_read_back() {
    let project = adopted();
    project.write("app.js", BAD).write(".lending-mind/artifacts/.gitignore", "*\n");
    let Some(mut command) = project.read_only(binary("lmp-mcp")) else { return };
    let mut server = StdioServer::start(&mut command).initialized();
    server.call(ENFORCE, json!({}));
    let run = server.call(ENFORCE, json!({}));
    assert_eq!(run["state"], "needs_revision");
    assert!(run["notes"].to_string().contains("read-only"), "{run}");
    let status = server.call(STATUS, json!({}));
    assert_eq!((&status["attempt"], &status["artifactPath"]), (&json!(2), &run["artifactPath"]));
    let page = server.call("lmp_get_artifact", json!({ "artifactPath": run["artifactPath"] }));
    assert_eq!(page["findings"], run["findings"]);
    let uri = format!("lmp://artifacts/{}", run["runId"].as_str().unwrap());
    assert!(server.ask("resources/read", json!({ "uri": uri }))["result"].is_object());

    let key = project.home().join("keys/attester.pub");
    assert!(
        server
            .refusal("lmp_get_artifact", json!({ "artifactPath": key }))
            .contains("outside the root")
    );
}
