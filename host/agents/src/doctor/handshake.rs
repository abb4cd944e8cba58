//! Starts an MCP server as a host would, and talks to it.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};

use crate::launch::ROOT_VARIABLE;
use crate::limits;

/// Says what answered, which must be the server of this name.
pub fn greet(root: &Path, program: &Path, name: &str) -> Result<String> {
    let mut command = Command::new(program);
    command.arg("mcp").env_remove("LMP_MCP_TRANSPORT").env(ROOT_VARIABLE, root).current_dir(root);
    let mut server = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .context("it does not start")?;

    let client = json!({ "name": "lmp doctor", "version": env!("CARGO_PKG_VERSION") });
    let hello =
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
    let messages = [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/list" }),
    ];
    let (mut input, mut output) =
        server.stdin.take().zip(server.stdout.take()).context("it has no streams")?;
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let sent = messages.iter().try_for_each(|message| writeln!(input, "{message}"));
        drop(input);
        let mut text = String::new();
        sender.send(sent.and_then(|()| output.read_to_string(&mut text)).map(|_| text))
    });
    let answer = receiver.recv_timeout(limits::HANDSHAKE_TIME);
    server.kill().and_then(|()| server.wait())?;
    let text = answer
        .map_err(|_| anyhow!("it does not answer"))?
        .context("it stops before the handshake")?;

    let replies = text
        .lines()
        .map(serde_json::from_str)
        .collect::<Result<Vec<Value>, _>>()
        .context("it writes more than JSON-RPC")?;
    let result =
        |id: u32| replies.iter().find(|reply| reply["id"] == id).map(|reply| &reply["result"]);
    let (greeting, tools) = result(1)
        .zip(result(2).and_then(|list| list["tools"].as_array()))
        .context("it does not complete the handshake")?;
    let server = &greeting["serverInfo"];
    ensure!(server["name"] == name, "another server answers: {server}");
    let version = server["version"].as_str().unwrap_or_default();
    Ok(format!("{name} {version} answers with {} tools", tools.len()))
}
