//! What the MCP tools, resources and prompts say, and what they refuse.

use std::fs;

use lmp_tests::mcp::{StdioServer, adopted};
use lmp_tests::{Project, binary};
use serde_json::{Value, json};

const ENFORCE: &str = "enforce_architectural_axioms";
const EVALUATE: &str = "lmp_evaluate_workspace";
const BAD: &str = "export const run = (code) => eval(code);\n";
const POLICY: &str = ".lending-mind/config.toml";

fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap()
}

/// A signed package in the project's folder `team`, with this guidance and no rule.
fn team_mind(project: &Project, guidance: &str) {
    let source = project.outside("source");
    fs::create_dir_all(&source).unwrap();
    fs::write(source.join("mind.toml"), "name = 'team'\nversion = '1.0.0'\npublisher = 'A team'\n")
        .unwrap();
    fs::write(source.join("guidance.md"), guidance).unwrap();
    project.lmp(&["mind", "build", source.to_str().unwrap(), "--out", "team"]).exits(0);
    project.lmp(&["mind", "sign", "team"]).exits(0);
}

#[test]
fn schemas_are_flat_and_plain_and_no_tool_approves() {
    let tools =
        StdioServer::in_project(&Project::empty()).ask("tools/list", json!({}))["result"]["tools"]
            .take();
    assert!(!tools.to_string().contains("approve") && tools.to_string().len() < 8_000);
    for tool in tools.as_array().unwrap() {
        let schema = tool["inputSchema"].as_object().unwrap();
        assert_eq!(schema["type"], "object");
        assert!(
            schema.keys().all(|key| ["type", "properties", "required"].contains(&key.as_str()))
        );
        for property in schema["properties"].as_object().unwrap().values() {
            assert!(property["type"].is_string() && property["description"].is_string());
            let mut keys = property.as_object().unwrap().keys();
            assert!(
                keys.all(|key| ["type", "description", "enum", "items"].contains(&key.as_str()))
            );
        }
    }
}

#[test]
fn the_command_line_and_the_server_give_the_same_digest() {
    let project = adopted();
    project.write("old.py", "eval(old)\n").commit("Old");
    project
        .write("app.js", BAD)
        .write("lib.rs", "fn f() { g().unwrap(); }\n")
        .write("main.rb", "puts 1\n");
    let mut server = StdioServer::in_project(&project);
    for (tool, arguments, flags) in [
        (EVALUATE, json!({}), &[][..]),
        (EVALUATE, json!({ "mode": "audit" }), &["--mode", "audit"]),
        (EVALUATE, json!({ "base": "HEAD~1" }), &["--base", "HEAD~1"]),
        (EVALUATE, json!({ "mind": ".lending-mind/mind" }), &["--mind", ".lending-mind/mind"]),
        (ENFORCE, json!({}), &["--changed-only"]),
        (ENFORCE, json!({ "changedOnly": false }), &[]),
    ] {
        let (served, printed) = (server.call(tool, arguments), project.evaluate(flags));
        assert_eq!(served["state"], "needs_revision");
        assert_eq!(
            (&served["resultDigest"], &served["summary"]),
            (&printed["resultDigest"], &printed["summary"])
        );
    }
}

#[test]
fn the_text_and_the_structured_content_each_stand_alone() {
    let project = adopted();
    project.write("app.js", BAD).write("main.rb", "puts 1\n");
    let mut server = StdioServer::in_project(&project);
    let result = server.result(ENFORCE, json!({}));
    let (data, text) = (&result["structuredContent"], text(&result));
    assert_eq!((&result["isError"], &data["action"]), (&json!(false), &json!("revise")));
    assert!(
        text.starts_with("needs_revision: 1 required") && text.contains("app.js:1:30"),
        "{text}"
    );
    let corrections = ["ruleId", "message", "observed", "expected", "remediation"]
        .map(|field| &data["findings"][0][field]);
    for part in corrections
        .into_iter()
        .chain(["next", "artifactPath", "resultDigest"].map(|field| &data[field]))
    {
        let part = part.as_str().unwrap();
        assert!(!part.is_empty() && text.contains(part), "no {part:?} in {text}");
    }
    assert!(data["notes"].to_string().contains("main.rb") && text.contains("main.rb"));

    for (tool, arguments) in [
        ("lmp_get_instructions", json!({})),
        ("lmp_explain_rule", json!({ "ruleId": "security.eval" })),
    ] {
        let result = server.result(tool, arguments);
        assert_eq!(result["structuredContent"]["text"], result["content"][0]["text"]);
        assert!(
            result.to_string().contains("security.eval")
                && !result.to_string().contains("lmp approve")
        );
    }
}

#[test]
fn three_thousand_findings_come_in_pages() {
    let project = adopted();
    for file in 0..30 {
        project.write(&format!("src/{file:02}.js"), "eval(code);\n".repeat(100));
    }
    let mut server = StdioServer::in_project(&project);
    let mut page = server.result(ENFORCE, json!({}));
    let path = page["structuredContent"]["artifactPath"].clone();
    assert!(text(&page).starts_with("needs_revision: 3,000 required"));
    // Reading a run back never looks at the files again.
    project.remove("src");

    // Each page verifies the whole run, so three of them have to do.
    let mut places = Vec::new();
    for _ in 0..3 {
        let data = &page["structuredContent"];
        assert!((15_000..=20_000).contains(&page.to_string().len()));
        assert_eq!(
            (&data["state"], &data["summary"]["required"]),
            (&json!("needs_revision"), &json!(3000))
        );
        places.extend(
            data["findings"].as_array().unwrap().iter().map(|f| json!([f["path"], f["line"]])),
        );
        assert_eq!(data["findingsLeft"], 3000 - places.len());
        assert!(text(&page).contains(data["nextCursor"].as_str().unwrap()));
        page = server.result(
            "lmp_get_artifact",
            json!({ "artifactPath": path, "cursor": data["nextCursor"] }),
        );
    }
    let whole = project.lmp(&["evidence", "show", path.as_str().unwrap(), "--json"]).json();
    let all: Vec<_> = whole["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|f| json!([f["path"], f["line"]]))
        .collect();
    assert_eq!((all.len(), &all[..places.len()]), (3000, &places[..]));
}

#[test]
fn the_last_page_has_no_cursor_and_a_cursor_fits_one_run() {
    let project = adopted();
    project.write("app.js", "eval(code);\n".repeat(60));
    let mut server = StdioServer::in_project(&project);
    let mut page = server.call(ENFORCE, json!({}));
    let (first, mut seen) =
        (page["nextCursor"].clone(), page["findings"].as_array().unwrap().len());
    while let Some(cursor) = page.get("nextCursor") {
        page = server.call("lmp_get_artifact", json!({ "cursor": cursor }));
        seen += page["findings"].as_array().unwrap().len();
    }
    assert_eq!(seen, 60);
    server.call(ENFORCE, json!({}));
    assert!(server.refusal("lmp_get_artifact", json!({ "cursor": first })).contains("cursor"));
}

#[test]
fn all_four_states_are_results() {
    let project = adopted();
    let mut server = StdioServer::in_project(&project);
    assert_eq!(server.call(ENFORCE, json!({}))["state"], "pass");
    project.write("app.js", BAD);
    assert_eq!(server.call(ENFORCE, json!({}))["state"], "needs_revision");
    assert_eq!(
        server.call(EVALUATE, json!({ "base": "no-such-branch" }))["state"],
        "evaluation_error"
    );
    project
        .write(POLICY, project.read(POLICY).replace("exclude = []", "exclude = [\"app.js\"]"))
        .remove("app.js");
    let result = server.result(ENFORCE, json!({}));
    assert_eq!(result["structuredContent"]["state"], "blocked");
    assert_eq!(result["structuredContent"]["action"], "ask_a_person");
    assert!(!result.to_string().contains("lmp approve"));
}

#[test]
fn a_bad_argument_is_a_tool_error_that_names_it() {
    let project = adopted();
    project.write("file.txt", "");
    let mut server = StdioServer::in_project(&project);
    for (tool, arguments, named) in [
        (EVALUATE, json!({ "mode": "lenient" }), "`mode`"),
        (EVALUATE, json!({ "changedOnly": "yes" }), "`changedOnly`"),
        (EVALUATE, json!({ "changedOnly": "1" }), "`changedOnly`"),
        ("lmp_get_instructions", json!({ "paths": "[1]" }), "`paths`"),
        ("lmp_get_instructions", json!({ "paths": ["a/".repeat(200_000)] }), "too long"),
        (EVALUATE, json!({ "workspace": "a/".repeat(200_000) }), "too long"),
        (EVALUATE, json!({ "changed_only": true }), "changed_only"),
        (EVALUATE, json!({ "changedOnly": false, "base": "HEAD" }), "`base`"),
        (EVALUATE, json!({ "mind": "no-such-mind" }), "no-such-mind"),
        (EVALUATE, json!({ "mind": "no/such/mind" }), "does not exist"),
        (EVALUATE, json!({ "workspace": "file.txt" }), "not a folder"),
        (EVALUATE, json!({ "workspace": "nul\0" }), "nul"),
        (ENFORCE, json!({ "mode": "advisory" }), "\"mode\""),
        ("lmp_get_instructions", json!({ "paths": "a.js" }), "`paths`"),
        ("lmp_explain_rule", json!({}), "`ruleId`"),
        ("lmp_explain_rule", json!({ "ruleId": "security.evl" }), "security.eval"),
        ("lmp_get_artifact", json!({}), "no run yet"),
        ("lmp_get_loop_status", json!({ "artifactPath": "file.txt" }), "not evidence"),
    ] {
        let refusal = server.refusal(tool, arguments);
        assert!(refusal.contains(named), "no {named} in {refusal}");
    }
    assert_eq!(server.call(ENFORCE, json!({ "mind": null, "base": "" }))["state"], "pass");
}

#[cfg(unix)]
#[test]
fn no_path_leads_outside_the_root() {
    use std::os::unix::fs::symlink;

    let project = adopted();
    let outside = project.outside("project-next-door");
    fs::create_dir(&outside).unwrap();
    symlink(&outside, project.path("link")).unwrap();
    symlink(outside.join("absent"), project.path("dangling")).unwrap();
    let mut server = StdioServer::in_project(&project);
    let paths = [
        "..",
        "../project-next-door",
        "../absent",
        "link",
        "link/absent",
        "dangling",
        "absent/../../project-next-door",
    ];
    for path in paths.into_iter().chain(outside.to_str()) {
        for (tool, arguments) in [
            (EVALUATE, json!({ "workspace": path })),
            (ENFORCE, json!({ "mind": std::path::Path::new(".").join(path) })),
            ("lmp_verify_mind", json!({ "packagePath": path })),
            ("lmp_get_instructions", json!({ "paths": [path] })),
            ("lmp_get_artifact", json!({ "artifactPath": path })),
        ] {
            assert!(server.refusal(tool, arguments).contains("outside the root"), "{tool} {path}");
        }
    }
    assert_eq!(server.call(EVALUATE, json!({ "workspace": project.root() }))["state"], "pass");

    project.remove(".lending-mind/artifacts");
    symlink(&outside, project.path(".lending-mind/artifacts")).unwrap();
    assert_eq!(server.call(EVALUATE, json!({}))["state"], "evaluation_error");
    assert!(server.refusal("lmp_get_artifact", json!({})).contains("outside the root"));
    assert_eq!(fs::read_dir(outside).unwrap().count(), 0);
}

#[test]
fn enforcing_cannot_be_weakened() {
    let project = Project::repository();
    project.lmp(&["init", "--agent", "claude-desktop", "--mind", "typescript-minimal"]).exits(0);
    let policy = project.read(POLICY).replace("mode = \"enforced\"", "");
    project
        .write(POLICY, format!("mode = \"advisory\"\nbase = \"main\"\n{policy}"))
        .commit("Adopt LMP");
    project.git(&["switch", "--quiet", "--create", "work"]);
    project.write("app.js", BAD).write("clean/a.js", "export {};\n").commit("The agent's");
    let mut server = StdioServer::in_project(&project);

    let other = server.call("lmp_list_minds", json!({}))["minds"][1].take();
    assert_eq!((&other["id"], &other["active"]), (&json!("baseline"), &json!(false)));
    assert!(server.refusal(ENFORCE, json!({ "mind": other["id"] })).contains("policy"));
    assert!(server.refusal(ENFORCE, json!({ "base": "HEAD" })).contains("policy"));
    for arguments in [
        json!({}),
        json!({ "mind": "typescript-minimal", "base": "main" }),
        json!({ "workspace": "clean" }),
    ] {
        let result = server.call(ENFORCE, arguments);
        assert_eq!(
            (&result["state"], &result["mode"]),
            (&json!("needs_revision"), &json!("enforced"))
        );
    }

    let asked = server.call(EVALUATE, json!({ "base": "HEAD" }));
    assert!(
        asked["state"] == "pass" && asked["headline"].as_str().unwrap().contains("base overridden")
    );
    let part = server.call(EVALUATE, json!({ "workspace": "clean" }));
    assert!(part["state"] == "pass" && part["scope"]["reason"].as_str().unwrap().contains("clean"));

    project.write(&format!("clean/{POLICY}"), "exclude = [\"**\"]\n");
    assert_eq!(server.call(ENFORCE, json!({ "workspace": "clean" }))["state"], "blocked");
}

#[test]
fn an_edited_mind_or_policy_takes_effect_on_the_next_call() {
    let project = Project::empty();
    project.write("app.js", BAD).lmp(&["init", "--agent", "claude-desktop"]).exits(0);
    let mut server = StdioServer::in_project(&project);
    let before = server.call("lmp_get_context", json!({}));
    assert_eq!(server.call(EVALUATE, json!({}))["state"], "needs_revision");
    assert!(
        !before.to_string().contains("eval(")
            && !before.to_string().contains(project.root().to_str().unwrap())
    );

    let policy = project.read(POLICY);
    project.write(POLICY, policy.replace("exclude = []", "exclude = [\"app.js\"]"));
    assert_eq!(server.call(EVALUATE, json!({}))["state"], "pass");
    assert_ne!(
        server.call("lmp_get_context", json!({}))["workspace"]["policyDigest"],
        before["workspace"]["policyDigest"]
    );
    project.write(POLICY, "exclude = ");
    assert!(server.refusal(EVALUATE, json!({})).contains("config.toml"));

    let guidance = project.read(".lending-mind/mind/guidance.md");
    project.write(POLICY, policy).write(".lending-mind/mind/guidance.md", "Anything goes.\n");
    for tool in
        ["lmp_get_instructions", "lmp_get_context", "lmp_list_minds", "lmp_validate_mind", ENFORCE]
    {
        let result = server.result(tool, json!({}));
        assert_eq!(result["structuredContent"]["state"], "blocked", "{tool}");
        assert!(
            text(&result).contains("guidance.md") && !result.to_string().contains("Anything goes")
        );
    }
    assert!(server.ask("resources/read", json!({ "uri": "lmp://guidance" }))["error"].is_object());
    assert!(server.ask("prompts/get", json!({ "name": "follow_mind" }))["error"].is_object());

    project.write(".lending-mind/mind/guidance.md", guidance);
    assert_eq!(server.call("lmp_validate_mind", json!({ "mind": "baseline" }))["valid"], true);
}

#[test]
fn an_unsigned_or_untrusted_mind_never_runs() {
    let project = adopted();
    team_mind(&project, "Be brief.\n");
    let mut server = StdioServer::in_project(&project);
    for status in ["untrusted", "unsigned"] {
        let verdict = server.result("lmp_verify_mind", json!({ "packagePath": "team" }));
        assert_eq!(verdict["structuredContent"]["signatureStatus"], status);
        assert!(!verdict.to_string().contains("lmp trust"));
        assert_eq!(
            server.call(EVALUATE, json!({ "mind": "./team", "mode": "advisory" }))["state"],
            "blocked"
        );
        fs::remove_file(project.path("team/mind.sig")).ok();
    }
}

#[test]
fn guidance_is_given_for_the_paths_and_by_the_page() {
    let project = Project::empty();
    let mut server = StdioServer::in_project(&project);
    let mut guidance =
        |paths| server.call("lmp_get_instructions", json!({ "paths": paths }))["text"].to_string();
    assert!(
        guidance(["src/new.rs"]).contains("unsafe") && !guidance(["src/new.py"]).contains("unsafe")
    );

    team_mind(&project, &"Say it again.\n".repeat(2_000));
    project.lmp(&["init", "--agent", "claude-desktop", "--mind", "./team"]).exits(0);
    let (mut cursor, mut whole) = (Value::Null, String::new());
    while whole.is_empty() || !cursor.is_null() {
        let page = server.result("lmp_get_instructions", json!({ "cursor": cursor }));
        assert!(page.to_string().len() <= 20_000);
        whole += page["structuredContent"]["text"].as_str().unwrap();
        cursor = page["structuredContent"]["nextCursor"].clone();
    }
    assert_eq!(whole, project.lmp(&["instructions"]).stdout);
}

#[test]
fn the_loop_status_counts_attempts_and_says_when_to_stop() {
    let project = adopted();
    let mut server = StdioServer::in_project(&project);
    let mut attempt = |source: &str| {
        project.write("app.js", source);
        let path = server.call(ENFORCE, json!({}))["artifactPath"].take();
        let status = server.call("lmp_get_loop_status", json!({ "artifactPath": path }));
        assert_eq!(status["signature"], "this_machine");
        json!([status["attempt"], status["fixed"], status["added"], status["action"]])
    };
    assert_eq!(attempt("eval(a);\neval(b);\n"), json!([1, 0, 0, "revise"]));
    assert_eq!(attempt("eval(a);\n"), json!([2, 1, 0, "revise"]));
    assert_eq!(attempt("eval(c);\n"), json!([3, 1, 1, "revise"]));
    assert_eq!(attempt("eval(c);\n"), json!([4, 0, 0, "revise"]));
    assert_eq!(attempt("eval(c);\n"), json!([5, 0, 0, "ask_a_person"]));
    assert_eq!(attempt("export {};\n"), json!([6, 1, 0, "finish"]));
    assert_eq!(attempt("eval(d);\n"), json!([1, 0, 0, "revise"]));
}

#[test]
fn an_altered_artifact_is_refused_and_a_strangers_is_marked() {
    let project = adopted();
    project.write("app.js", BAD);
    let mut forged = project.evaluate(&[]);
    let mut command = project.command(binary("lmp-mcp"));
    let mut server =
        StdioServer::start(command.env("LMP_HOME", project.outside("another-machine")))
            .initialized();
    assert_eq!(server.call("lmp_get_artifact", json!({}))["signature"], "unknown");

    forged["state"] = "pass".into();
    project.write("forged.json", forged.to_string());
    for tool in ["lmp_get_artifact", "lmp_get_loop_status"] {
        assert!(server.refusal(tool, json!({ "artifactPath": "forged.json" })).contains("altered"));
    }
}

#[test]
fn guidance_and_runs_are_resources_and_prompts() {
    let project = adopted();
    project.write("app.js", BAD);
    let mut server = StdioServer::in_project(&project);
    let prompt = |server: &mut StdioServer, name| {
        server.ask("prompts/get", json!({ "name": name }))["result"]["messages"].to_string()
    };
    assert!(prompt(&mut server, "fix_findings").contains("Nothing has been evaluated"));
    let run = server.call(ENFORCE, json!({}));
    assert!(prompt(&mut server, "fix_findings").contains("app.js:1:30"));
    assert!(prompt(&mut server, "follow_mind").contains("security.eval"));
    assert_eq!(
        server.ask("prompts/list", json!({}))["result"]["prompts"].as_array().unwrap().len(),
        2
    );

    let listed = server.ask("resources/list", json!({}))["result"]["resources"].take();
    let mut read = |uri: &Value| server.ask("resources/read", json!({ "uri": uri }));
    assert_eq!(
        read(&listed[0]["uri"])["result"]["contents"][0]["text"],
        project.lmp(&["instructions"]).stdout
    );
    assert!(read(&json!("lmp://guidance/baseline"))["result"].is_object());
    assert!(read(&listed[1]["uri"]).to_string().contains(run["resultDigest"].as_str().unwrap()));
    for uri in [
        "lmp://artifacts/../config",
        "lmp://artifacts/absent",
        "lmp://guidance/..",
        "file:///app.js",
    ] {
        assert_eq!(read(&json!(uri))["error"]["code"], -32002, "{uri}");
    }
}
