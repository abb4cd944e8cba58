//! The protocol over HTTP, on loopback.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use lmp_tests::mcp::{HttpReply, HttpServer, adopted, initialize, request, tool_call};
use lmp_tests::{Project, Run, slow_to_judge, tool};
use serde_json::{Value, json};

const AUTHORIZED: &str = "Authorization: Bearer open-sesame";
const ORIGIN: &str = "Origin: https://app.example";

fn open(project: &Project) -> HttpServer {
    HttpServer::start(HttpServer::command(project).arg("--no-auth"))
}

fn guarded(project: &Project) -> HttpServer {
    let settings = [
        ("LMP_MCP_BEARER_TOKEN", "open-sesame"),
        ("LMP_MCP_ALLOWED_ORIGINS", "https://app.example"),
    ];
    HttpServer::start(HttpServer::command(project).envs(settings))
}

fn has_reply(stream: &TcpStream) -> bool {
    stream.set_nonblocking(true).unwrap();
    let is_readable = stream.peek(&mut [0]).is_ok();
    stream.set_nonblocking(false).unwrap();
    is_readable
}

fn ping() -> Value {
    request(1, "ping", json!({}))
}

#[test]
fn plain_curl_gets_json() {
    let Some(curl) = tool("curl") else { return };
    let project = adopted();
    project.write("a.js", "eval(code);\n");
    let server = guarded(&project);
    let post = |body: Value| {
        let mut command = project.command(&curl);
        command.args([
            "--silent",
            "--noproxy",
            "*",
            "-H",
            "Content-Type: application/json",
            "-H",
            AUTHORIZED,
            "-H",
            ORIGIN,
        ]);
        Run::of(command.args(["--data", &body.to_string(), &server.url()])).exits(0).json()
    };
    assert_eq!(post(initialize("2024-11-05"))["result"]["protocolVersion"], "2024-11-05");
    let mut call = tool_call(1, "enforce_architectural_axioms", json!({}));
    call["params"]["_meta"] = json!({ "progressToken": 1 });
    assert_eq!(post(call)["result"]["structuredContent"]["state"], "needs_revision");
}

#[test]
fn it_refuses_to_start_without_a_root() {
    let project = Project::empty();
    Run::of(HttpServer::command(&project).env_remove("LMP_WORKSPACE_ROOT"))
        .exits(2)
        .says("LMP_WORKSPACE_ROOT");
}

#[test]
fn it_refuses_to_listen_beyond_loopback_without_both_a_token_and_origins() {
    let project = Project::empty();
    // The port is one that this test already holds: were the guard to fail, so would the bind.
    let held = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = held.local_addr().unwrap().port().to_string();
    for setting in [
        None,
        Some(("LMP_MCP_BEARER_TOKEN", "t")),
        Some(("LMP_MCP_ALLOWED_ORIGINS", "https://app.example")),
    ] {
        let run = Run::of(
            HttpServer::command(&project)
                .args(["--bind", "0.0.0.0", "--port", &port])
                .envs(setting),
        );
        run.exits(2).says("LMP_MCP_BEARER_TOKEN").says("LMP_MCP_ALLOWED_ORIGINS");
    }
    let open = ["--bind", "0.0.0.0", "--port", &port, "--no-auth"];
    Run::of(HttpServer::command(&project).args(open)).exits(2).says("loopback only");
}

#[cfg(unix)]
#[test]
fn given_no_token_it_makes_one_for_its_owner_alone_and_keeps_it() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    let project = Project::empty();
    let file = project.home().join("state/mcp-token");
    let mut first = HttpServer::start(&mut HttpServer::command(&project));
    assert!(first.next_log_line().contains(file.to_str().unwrap()));
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    let header = format!("Authorization: Bearer {}", fs::read_to_string(&file).unwrap());
    let second = HttpServer::start(&mut HttpServer::command(&project));
    for server in [&first, &second] {
        assert_eq!(server.post(&[], ping()).status, 401);
        assert_eq!(server.post(&[&header], ping()).status, 200);
    }

    // A server that got past its refusal would fail on the port that is taken.
    let port = first.address.rsplit(':').next().unwrap();
    let refused =
        |command: &mut std::process::Command| Run::of(command.args(["--port", port])).exits(2);
    refused(HttpServer::command(&project).arg("--no-auth").env("LMP_MCP_BEARER_TOKEN", "t"))
        .says("contradicts");
    refused(HttpServer::command(&project).env_remove("LMP_HOME").env_remove("HOME"))
        .says("LMP_HOME");
    fs::set_permissions(&file, fs::Permissions::from_mode(0o644)).unwrap();
    refused(&mut HttpServer::command(&project)).says("others can read it");
}

#[test]
fn a_port_in_use_is_named() {
    let project = Project::empty();
    let first = open(&project);
    let port = first.address.rsplit(':').next().unwrap();
    Run::of(HttpServer::command(&project).args(["--port", port])).exits(2).says(&first.address);
}

#[test]
fn the_token_and_the_origin_are_checked() {
    let project = Project::empty();
    let server = guarded(&project);
    for (headers, status) in [
        (&[AUTHORIZED, ORIGIN][..], 200),
        (&[AUTHORIZED], 200),
        (&[ORIGIN], 401),
        (&["Authorization: Bearer open-sesam", ORIGIN], 401),
        (&[AUTHORIZED, "Origin: https://other.example"], 403),
        (&[AUTHORIZED, "Origin: https://app.example:8443"], 403),
    ] {
        assert_eq!(server.post(headers, ping()).status, status, "{headers:?}");
    }
    assert_eq!(server.post(&[], ping()).header("www-authenticate"), Some("bearer"));
}

#[test]
fn only_a_listed_page_may_read_replies() {
    let project = Project::empty();
    let asking = [ORIGIN, "Access-Control-Request-Headers: authorization"];
    let guarded = guarded(&project);
    let leave = HttpReply::read(guarded.begin("OPTIONS /mcp", &asking, ""));
    assert_eq!(
        (leave.status, leave.header("access-control-allow-origin")),
        (204, Some("https://app.example"))
    );

    let server = open(&project);
    assert_eq!(server.post(&[ORIGIN], ping()).status, 403);
    let local = server.post(&["Origin: http://localhost:3000"], ping());
    assert_eq!((local.status, local.header("access-control-allow-origin")), (200, None));
}

#[test]
fn a_proxy_may_pass_on_its_own_host_once_there_is_a_token() {
    let project = Project::empty();
    let forwarded =
        ["Host: lmp.example", "X-Forwarded-For: 127.0.0.1", "X-Forwarded-Proto: https", AUTHORIZED];
    assert_eq!(guarded(&project).post(&forwarded, ping()).status, 200);
    assert_eq!(open(&project).post(&forwarded, ping()).status, 403);
}

#[test]
fn each_kind_of_message_gets_its_status() {
    let project = Project::empty();
    let server = open(&project);
    let notified =
        server.post(&[], json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
    assert_eq!((notified.status, notified.body.as_str()), (202, ""));
    for (body, status, code) in [
        ("{".to_owned(), 400, -32700),
        (json!({ "id": 1 }).to_string(), 400, -32600),
        (request(1, "no/such", json!({})).to_string(), 200, -32601),
        (tool_call(1, "no_such", json!({})).to_string(), 200, -32602),
    ] {
        let reply = server.post(&[], &body);
        assert_eq!(
            (reply.status, &reply.json()["error"]["code"]),
            (status, &json!(code)),
            "{body}"
        );
    }
    assert_eq!(server.post(&["Content-Type: text/plain"], ping()).status, 415);
    assert_eq!(server.post(&["MCP-Protocol-Version: 1999-01-01"], ping()).status, 400);
    for (target, status) in
        [("GET /mcp", 405), ("DELETE /mcp", 405), ("GET /sse", 404), ("POST /", 404)]
    {
        assert_eq!(
            HttpReply::read(server.begin(target, &["Accept: text/event-stream"], "")).status,
            status
        );
    }

    let batch = json!([ping(), request(2, "tools/list", json!({}))]);
    assert_eq!(server.post(&[], &batch).json().as_array().unwrap().len(), 2);
    assert_eq!(server.post(&["MCP-Protocol-Version: 2025-06-18"], &batch).status, 400);
}

#[test]
fn an_oversized_body_is_refused_however_it_is_sent() {
    let project = Project::empty();
    let server = open(&project);
    let body = " ".repeat(2 << 20);
    assert_eq!(server.post(&[], &body).status, 413);
    assert_eq!(
        server.post(&["Content-Length: 99999999999", "Expect: 100-continue"], "").status,
        413
    );

    let mut chunked = server.connect();
    let head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nConnection: close";
    write!(
        chunked,
        "{head}\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n{body}\r\n0\r\n\r\n",
        body.len()
    )
    .unwrap();
    assert_eq!(HttpReply::read(chunked).status, 413);
    assert_eq!(server.post(&[], ping()).status, 200);
}

#[test]
fn slow_clients_hold_up_nobody_and_are_dropped() {
    let project = Project::empty();
    let server = open(&project);
    let mut stalled: Vec<_> = (0..40).map(|_| server.connect()).collect();
    stalled[0].write_all(b"POST /mcp HTTP/1.1\r\nHost: local").unwrap();
    let unfinished = server.begin("POST /mcp", &["Content-Length: 100"], "{");

    assert_eq!(server.post(&[], ping()).status, 200);
    assert_eq!(HttpReply::read(unfinished).status, 408);
    for mut stream in stalled {
        assert_eq!(stream.read(&mut [0]).unwrap(), 0);
    }
}

#[test]
fn clients_that_use_the_same_id_each_get_their_own_reply() {
    let project = Project::empty();
    for client in 0..16 {
        project.write(&format!("{client}/a.js"), "eval(code);\n".repeat(client));
    }
    let server = &open(&project);
    thread::scope(|scope| {
        for client in 0..16 {
            scope.spawn(move || {
                let call = tool_call(1, "lmp_evaluate_workspace", json!({ "workspace": client.to_string() }));
                assert_eq!(server.post(&[], call).json()["result"]["structuredContent"]["summary"]["required"], client);
            });
        }
    });
}

#[test]
fn within_a_session_a_request_is_cancelled_by_its_id() {
    let project = slow_to_judge();
    let server = open(&project);
    let greeting = server.post(&[], initialize("2025-11-25"));
    let session = format!("Mcp-Session-Id: {}", greeting.header("mcp-session-id").unwrap());
    let call = tool_call(1, "lmp_evaluate_workspace", json!({})).to_string();
    let running = server.begin("POST /mcp", &[&session], &call);
    let waiting = thread::spawn(move || HttpReply::read(running));

    // A cancellation may overtake its request, and is then ignored.
    let cancel = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } });
    while !waiting.is_finished() {
        assert_eq!(server.post(&[&session], &cancel).status, 202);
    }
    assert_eq!(waiting.join().unwrap().json()["error"]["code"], -32800);
}

#[test]
fn too_many_requests_are_turned_away_and_hanging_up_frees_their_places() {
    let project = slow_to_judge();
    let server = open(&project);
    let call = tool_call(1, "lmp_evaluate_workspace", json!({})).to_string();
    let mut waiting: Vec<_> = (0..180).map(|_| server.begin("POST /mcp", &[], &call)).collect();
    // Requests are not admitted in the order of their sending.
    let answered = (0..waiting.len()).cycle().find(|&index| has_reply(&waiting[index])).unwrap();
    let turned_away = HttpReply::read(waiting.swap_remove(answered));
    assert_eq!((turned_away.status, turned_away.header("retry-after")), (503, Some("1")));

    drop(waiting);
    // This one queues behind all the others.
    while server.post(&[], tool_call(1, "lmp_get_context", json!({}))).status == 503 {}
    assert!(!project.path(".lending-mind/artifacts").exists(), "an abandoned call ran on");
}

#[cfg(unix)]
#[test]
fn a_signal_stops_it_cleanly() {
    let project = Project::empty();
    let mut server = open(&project);
    let process = server.process();
    Run::of(project.command("sh").args(["-c", &format!("kill {}", process.id())])).exits(0);
    assert_eq!(process.wait().unwrap().code(), Some(0));
}
