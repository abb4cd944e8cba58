//! Cursor.

use serde_json::{Value, json};

use super::description::{COMMON_HOOKS, Description, Form, Hooks, PLAIN, Server, typed_server};
use crate::limits;
use crate::reply::Reply;

pub static HOST: Description = Description {
    name: "cursor",
    marks: &[".cursor", ".cursorrules"],
    programs: &["cursor", "cursor-agent"],
    server: Server::InProject { files: &[".cursor/mcp.json"], key: "mcpServers" },
    server_entry: |launch| typed_server(launch, Some("${workspaceFolder}")),
    hooks: Some(Hooks {
        file: ".cursor/hooks.json",
        form: Form::Lists { entry, versioned: true },
        events: ["sessionStart", "postToolUse", "stop"],
        file_tools: Some("Read|Write"),
        project_variable: Some("CURSOR_PROJECT_DIR"),
        word,
        sent: |event| event.get("cursor_version").is_some(),
        ..COMMON_HOOKS
    }),
    ..PLAIN
};

fn entry(command: &str, ends_turn: bool) -> Value {
    let mut entry = json!({ "command": command, "timeout": limits::HOOK_SECONDS });
    if ends_turn {
        // By default Cursor ends the loop after five rounds, progress or not. LMP keeps its own count.
        (entry["failClosed"], entry["loop_limit"]) = (true.into(), Value::Null);
    }
    entry
}

fn word(reply: &Reply, _event: &str) -> Value {
    match reply {
        // No field is for the person, who finds standard error in the hooks log.
        Reply::Proceed | Reply::Tell(_) => json!({}),
        Reply::Inform(text) => json!({ "additional_context": text }),
        Reply::SendBack(text) => json!({ "followup_message": text }),
    }
}
