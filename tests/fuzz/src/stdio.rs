//! The filter between standard input and the MCP server.

use lmp_server::{Action, Filter};
use serde_json::{Value, json};

use crate::{Input, Target, signed};

pub fn target() -> Target {
    let request = |id: Value, method: &str, params: Value| json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
    let call =
        |id: Value| request(id, "tools/call", json!({"name": "lmp_list_minds", "arguments": {}}));
    let cancel =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 2}});
    let sessions = ["2024-11-05", "2025-03-26", "2025-11-25"].map(|revision| {
        let lines = [
            request(json!(1), "initialize", json!({"protocolVersion": revision})),
            json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
            call(json!(2)),
            call(json!("a")),
            cancel.clone(),
            json!([call(json!(2)), request(json!(3), "ping", json!({})), cancel, 1]),
            request(
                json!(4),
                "tools/list",
                json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}}),
            ),
            json!({"jsonrpc": "2.0", "id": 5, "result": {}}),
        ];
        Input {
            name: "session".into(),
            bytes: lines.map(|line| line.to_string()).join("\n").into(),
        }
    });
    Target { seeds: sessions.into(), words: signed::JSON, check: Box::new(check) }
}

fn check(input: &Input) -> bool {
    let whole = serve([&input.bytes[..]]);
    assert_eq!(whole, serve(input.bytes.chunks(1 + input.bytes.len() % 61)));
    whole.iter().filter(|message| message.get("error").is_some()).count() < 3
}

/// Everything forwarded or written, with each request answered once the input has ended.
fn serve<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> Vec<Value> {
    let mut filter = Filter::default();
    let mut actions: Vec<Action> =
        pieces.into_iter().flat_map(|piece| filter.read(piece)).collect();
    actions.extend(filter.finish());
    let mut messages = Vec::new();
    for action in actions {
        match action {
            Action::Write(reply) => {
                assert!(reply.is_array() || reply["jsonrpc"] == "2.0");
                messages.push(reply);
            }
            Action::Forward(message) => {
                let message = serde_json::to_value(message).expect("a message is JSON");
                let reply =
                    message.get("id").map(|id| json!({"jsonrpc": "2.0", "id": id, "result": {}}));
                messages.push(message);
                messages.extend(reply.and_then(|reply| filter.reply(reply)));
            }
        }
    }
    assert_eq!(filter.unanswered(), 0);
    messages
}
