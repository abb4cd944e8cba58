//! opencode. It runs no command as a hook, so a plugin of LMP's passes its events on.

use serde_json::{Value, json};

use super::description::{COMMON_HOOKS, Description, Form, Hooks, PLAIN, Server};
use crate::launch::{Launch, NOT_FOUND, ROOT_VARIABLE};

pub static HOST: Description = Description {
    name: "opencode",
    marks: &[".opencode", "opencode.json", "opencode.jsonc"],
    programs: &["opencode"],
    server: Server::InProject { files: &["opencode.jsonc", "opencode.json"], key: "mcp" },
    server_entry,
    hooks: Some(Hooks {
        file: ".opencode/plugins/lending-mind.js",
        form: Form::Plugin(plugin),
        ..COMMON_HOOKS
    }),
    ..PLAIN
};

fn server_entry(launch: &Launch) -> Value {
    let mut entry = json!({ "type": "local", "command": [launch.program(), "mcp"] });
    if let Some(root) = launch.root() {
        entry["environment"] = json!({ ROOT_VARIABLE: root });
    }
    entry
}

fn plugin(command: &[&str]) -> String {
    include_str!("opencode.mjs").replacen("NOT_FOUND_TEXT", NOT_FOUND, 1).replacen(
        r#"["lmp", "hook", "opencode"]"#,
        &json!(command).to_string(),
        1,
    )
}
