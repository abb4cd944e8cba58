//! The MCP server against the official clients and the conformance suite.

use lmp_tests::mcp::{HttpServer, adopted};
use lmp_tests::{Run, binary, repository, tool};

const TOKEN: &str = "a token for this test only";

/// Runs a peer over stdio and then over HTTP, and checks which revision it spoke.
fn walk(interpreter: &str, library: &str, script: &str, mode: &str, revision: &str) {
    let (Some(interpreter), Some(_)) = (tool(interpreter), tool(library)) else { return };
    for over_http in [false, true] {
        let project = adopted();
        let server = over_http.then(|| {
            HttpServer::start(HttpServer::command(&project).env("LMP_MCP_BEARER_TOKEN", TOKEN))
        });
        let target = server
            .as_ref()
            .map_or(binary("lmp-mcp").into_os_string(), |server| server.url().into());
        let mut peer = project.command(&interpreter);
        peer.arg(repository().join("tests/peers").join(script)).arg(mode).arg(target);
        Run::of(peer.env("LMP_MCP_BEARER_TOKEN", TOKEN)).exits(0).says(revision);
    }
}

fn typescript(mode: &str, revision: &str) {
    walk("node", "node_modules/@modelcontextprotocol/client", "mcp-client.mjs", mode, revision);
}

fn python(mode: &str, revision: &str) {
    walk("venv/bin/python", "venv/bin/mcp", "mcp_client.py", mode, revision);
}

#[test]
fn the_older_typescript_client_completes_the_loop() {
    typescript("v1", "v1");
}

#[test]
fn the_typescript_client_completes_the_loop_with_a_handshake() {
    typescript("handshake", "2025-11-25");
}

#[test]
fn the_typescript_client_completes_the_loop_by_discovery() {
    typescript("discover", "2026-07-28");
}

#[test]
fn the_python_client_completes_the_loop_with_a_handshake() {
    python("legacy", "2025-11-25");
}

#[test]
fn the_python_client_completes_the_loop_by_discovery() {
    python("auto", "2026-07-28");
}

/// The suite's other scenarios call tools that only its own example server has.
fn conform(package: &str, options: &[&str], scenarios: &[&str]) {
    let suite = tool(&format!("node_modules/{package}/dist/index.js"));
    let (Some(node), Some(suite)) = (tool("node"), suite) else { return };
    let project = adopted();
    let server = HttpServer::start(HttpServer::command(&project).arg("--no-auth"));
    for scenario in scenarios {
        let mut run = project.command(&node);
        run.arg(&suite).args(["server", "--url", &server.url(), "--scenario", scenario]);
        Run::of(run.args(options)).exits(0).says(" 0 failed, 0 warnings");
    }
}

#[test]
fn the_generic_conformance_scenarios_pass() {
    let scenarios = [
        "server-initialize",
        "ping",
        "tools-list",
        "resources-list",
        "prompts-list",
        "dns-rebinding-protection",
    ];
    conform("conformance-stable", &[], &scenarios);
}

#[test]
fn the_generic_conformance_scenarios_of_2026_pass() {
    let scenarios =
        ["tools-list", "caching", "http-header-validation", "sep-2164-resource-not-found"];
    conform("@modelcontextprotocol/conformance", &["--spec-version", "2026-07-28"], &scenarios);
}
