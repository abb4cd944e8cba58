//! The protocol over standard input and output, as someone would pipe it by hand.

use lmp_tests::mcp::{StdioServer, adopted, initialize, request, tool_call};
use lmp_tests::{Project, Run, binary, slow_to_judge};
use serde_json::{Value, json};

/// Every reply to this input, which ends without a newline.
fn pipe(project: &Project, lines: &[String]) -> Vec<Value> {
    let mut server = StdioServer::start(&mut project.command(binary("lmp-mcp")));
    server.send(lines.join("\n"));
    server.finish()
}

fn reply_to(id: impl Into<Value>, replies: &[Value]) -> &Value {
    let id = id.into();
    replies
        .iter()
        .find(|reply| reply["id"] == id)
        .unwrap_or_else(|| panic!("no {id} in {replies:#?}"))
}

fn modern(revision: &str) -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": revision,
        "io.modelcontextprotocol/clientCapabilities": {},
    })
}

#[test]
fn a_minimal_initialize_gets_its_revision_or_the_nearest() {
    let project = Project::empty();
    for (asked, given) in [
        ("2024-11-05", "2024-11-05"),
        ("2025-03-26", "2025-03-26"),
        ("2025-06-18", "2025-06-18"),
        ("2025-11-25", "2025-11-25"),
        ("2026-07-28", "2025-11-25"),
        ("2999-01-01", "2025-11-25"),
    ] {
        let mut server = StdioServer::start(&mut project.command(binary("lmp-mcp")));
        server.send(format!("{}\n", initialize(asked)));
        let result = &server.receive().unwrap()["result"];
        assert_eq!(result["protocolVersion"], given);
        assert_eq!(result["serverInfo"]["name"], "lending-mind-mcp");
        assert!((100..1000).contains(&result["instructions"].as_str().unwrap().len()));
        assert_eq!(server.ask("ping", json!({}))["result"], json!({}), "{asked}");
    }
}

#[test]
fn the_2026_revision_needs_no_handshake() {
    let project = Project::empty();
    let mut server = StdioServer::start(&mut project.command(binary("lmp-mcp")));
    let meta = modern("2026-07-28");
    let found = server.ask("server/discover", json!({ "_meta": meta }));
    let versions = found["result"]["supportedVersions"].as_array().unwrap();
    assert!(versions.contains(&json!("2024-11-05")) && versions.contains(&json!("2026-07-28")));

    assert_eq!(server.ask("initialize", json!({ "_meta": meta }))["error"]["code"], -32601);
    let listed = server.ask("tools/call", json!({ "_meta": meta, "name": "lmp_list_minds" }));
    assert_eq!(listed["result"]["resultType"], "complete");
    assert_eq!(
        server.ask("tools/list", json!({ "_meta": modern("2999-01-01") }))["error"]["code"],
        -32022
    );
}

#[test]
fn before_initialize_tools_are_listed_but_not_called() {
    let lines = [request(1, "tools/list", json!({})), tool_call(2, "lmp_list_minds", json!({}))];
    let replies = pipe(&Project::empty(), &lines.map(|line| line.to_string()));
    assert_eq!(reply_to(1, &replies)["result"]["tools"].as_array().unwrap().len(), 10);
    assert!(
        reply_to(2, &replies)["error"]["message"].as_str().unwrap().contains("send `initialize`")
    );
}

#[test]
fn every_mistake_gets_its_code_and_the_server_carries_on() {
    let mut server = StdioServer::in_project(&Project::empty());
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let long = request(1, "ping", json!({ "padding": "x".repeat(2 << 20) })).to_string();
    for (line, id, code) in [
        (b"not json".as_slice(), json!(null), -32700),
        (b"\xff\xfe", json!(null), -32700),
        (deep.as_bytes(), json!(null), -32700),
        (long.as_bytes(), json!(null), -32600),
        (b"42", json!(null), -32600),
        (b"[]", json!(null), -32600),
        (br#"{"id":1,"method":"ping"}"#, json!(1), -32600),
        (br#"{"jsonrpc":"2.0","id":"x"}"#, json!("x"), -32600),
        (br#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, json!(null), -32600),
        (br#"{"jsonrpc":"2.0","id":1,"method":"ping","params":7}"#, json!(1), -32600),
        (br#"{"jsonrpc":"2.0","id":1,"method":"no/such"}"#, json!(1), -32601),
        (br#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}"#, json!(1), -32602),
        (br#"{"jsonrpc":"2.0","id":1,"method":"resources/read"}"#, json!(1), -32602),
        (br#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{}}"#, json!(1), -32602),
        (
            br#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"approve"}}"#,
            json!(1),
            -32602,
        ),
    ] {
        server.send([line, b"\n"].concat());
        let reply = server.receive().unwrap();
        assert_eq!(
            (reply.get("id"), &reply["error"]["code"]),
            (Some(&id), &json!(code)),
            "{reply}"
        );
    }
    server.send("{\"jsonrpc\":\"2.0\",\"method\":\"no/such\"}\n{\"jsonrpc\":\"2.0\",\"id\":9,\"result\":{}}\n\r\n");
    assert_eq!(server.ask("ping", json!(null))["result"], json!({}));
    assert!(server.finish().is_empty());
}

#[test]
fn an_id_in_flight_cannot_be_used_again() {
    let call = tool_call("same", "lmp_evaluate_workspace", json!({})).to_string();
    let replies = pipe(
        &adopted(),
        &[initialize("2025-06-18").to_string(), call.clone(), call, String::new()],
    );
    let same: Vec<_> = replies.iter().filter(|reply| reply["id"] == "same").collect();
    assert_eq!(same.len(), 2);
    assert_eq!(same[0]["error"]["code"], -32600);
    assert_eq!(same[1]["result"]["structuredContent"]["state"], "pass");
}

#[test]
fn every_reply_is_written_before_the_exit() {
    let project = adopted();
    project.write("a.js", "eval(code);\n");
    let calls = (1..=20).map(|id| tool_call(id, "enforce_architectural_axioms", json!({})));
    let pings = (21..=2000).map(|id| request(id, "ping", json!({})));
    let lines: Vec<_> = [initialize("2024-11-05")]
        .into_iter()
        .chain(calls)
        .chain(pings)
        .map(|line| line.to_string())
        .collect();
    let replies = pipe(&project, &lines);
    assert_eq!(replies.len(), lines.len());
    for id in 1..=20 {
        assert_eq!(
            reply_to(id, &replies)["result"]["structuredContent"]["state"],
            "needs_revision"
        );
    }
}

#[test]
fn a_batch_is_served_in_the_revision_that_has_them() {
    let batch = json!([request(1, "ping", json!({})), tool_call(2, "lmp_list_minds", json!({}))]);
    let replies =
        pipe(&Project::empty(), &[initialize("2025-03-26").to_string(), batch.to_string()]);
    let answers = replies.iter().find_map(Value::as_array).unwrap();
    assert!(answers.len() == 2 && answers.iter().all(|answer| answer["result"].is_object()));
}

#[test]
fn a_run_reports_progress_and_can_be_cancelled() {
    let project = slow_to_judge();
    let mut call = tool_call(1, "lmp_evaluate_workspace", json!({}));
    call["params"]["_meta"] = json!({ "progressToken": "run" });
    let mut server = StdioServer::in_project(&project);
    server.send(format!("{call}\n"));
    let progress = server.receive().unwrap();
    assert_eq!(progress["method"], "notifications/progress");
    assert_eq!(progress["params"]["progressToken"], "run");

    let cancel = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } });
    server.send(format!("{cancel}\n{}\n", request(2, "ping", json!({}))));
    let answered: Vec<_> =
        server.finish().into_iter().filter_map(|message| message.get("id").cloned()).collect();
    assert_eq!(answered, [2]);
}

#[test]
fn progress_rises_to_the_number_of_files() {
    let project = Project::empty();
    project.write("a.js", "export {};\n").write("b.js", "export {};\n");
    let mut call = tool_call(1, "lmp_evaluate_workspace", json!({}));
    call["params"]["_meta"] = json!({ "progressToken": 7 });
    let replies = pipe(&project, &[initialize("2025-11-25").to_string(), call.to_string()]);
    let steps: Vec<_> =
        replies.iter().filter_map(|message| message["params"]["progress"].as_f64()).collect();
    assert!(steps.is_sorted_by(|a, b| a < b) && steps.last() == Some(&2.0), "{steps:?}");
    assert_eq!(replies.last().unwrap()["id"], 1);
}

#[test]
fn it_runs_with_an_empty_environment() {
    let project = Project::empty();
    project.write("a.py", "eval(input())\n");
    let mut server =
        StdioServer::start(project.command(binary("lmp-mcp")).env_clear()).initialized();
    let result = server.call("lmp_evaluate_workspace", json!({}));
    assert_eq!(result["state"], "needs_revision");
    let status =
        server.call("lmp_get_loop_status", json!({ "artifactPath": result["artifactPath"] }));
    assert_eq!(status["signature"], "unsigned");
}

#[test]
fn the_handshake_compiles_nothing() {
    let project = Project::empty();
    let home = project.outside("fresh-home");
    let mut command = project.command(binary("lmp"));
    let mut server = StdioServer::start(command.arg("mcp").env("LMP_HOME", &home)).initialized();
    server.ask("tools/list", json!({}));
    assert!(server.finish().is_empty());
    assert!(!home.exists());
}

#[test]
fn a_missing_root_stops_the_server_with_the_reason() {
    let project = Project::empty();
    let run =
        Run::of(project.command(binary("lmp-mcp")).env("LMP_WORKSPACE_ROOT", "no/such/folder"));
    assert_eq!(run.exits(2).says("no/such/folder").stdout, "");
}
