//! GitHub Copilot in VS Code. Its hooks also serve Copilot's command line.

use serde_json::{Value, json};

use super::description::{COMMON_HOOKS, Description, Form, Hooks, PLAIN, Server, typed_server};
use crate::limits;
use crate::reply::Reply;

pub static HOST: Description = Description {
    name: "vscode",
    marks: &[".vscode", ".github/copilot-instructions.md"],
    programs: &["code"],
    server: Server::InProject { files: &[".vscode/mcp.json"], key: "servers" },
    server_entry: |launch| typed_server(launch, Some("${workspaceFolder}")),
    hooks: Some(Hooks {
        file: ".github/hooks/lending-mind.json",
        form: Form::Lists { entry, versioned: false },
        word,
        // Their events are Claude Code's but for these fields.
        sent: |event| event.get("timestamp").is_some() && event.get("permission_mode").is_none(),
        ..COMMON_HOOKS
    }),
    ..PLAIN
};

fn entry(command: &str, _ends_turn: bool) -> Value {
    json!({ "type": "command", "command": command, "timeout": limits::HOOK_SECONDS })
}

/// VS Code looks in `hookSpecificOutput`, and the command line at the top level.
fn word(reply: &Reply, event: &str) -> Value {
    let mut fields = match reply {
        Reply::Inform(text) => json!({ "additionalContext": text }),
        Reply::SendBack(_) => reply.in_common_form(event),
        Reply::Proceed | Reply::Tell(_) => return reply.in_common_form(event),
    };
    fields["hookSpecificOutput"] = fields.clone();
    fields["hookSpecificOutput"]["hookEventName"] = event.into();
    fields
}
