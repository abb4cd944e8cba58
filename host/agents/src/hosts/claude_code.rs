//! Claude Code.

use std::env;

use super::description::{
    COMMON_HOOKS, Description, Hooks, PLAIN, Server, switched_off, typed_server,
};

const SETTINGS: &str = ".claude/settings.json";

pub static HOST: Description = Description {
    name: "claude-code",
    marks: &[".claude", ".mcp.json", "CLAUDE.md"],
    programs: &["claude"],
    server: Server::InProject { files: &[".mcp.json"], key: "mcpServers" },
    server_entry: |launch| typed_server(launch, None),
    instructions: |site| site.first_of(&["CLAUDE.md", ".claude/CLAUDE.md"]),
    hooks: Some(Hooks {
        file: SETTINGS,
        file_tools: Some("Read|Edit|MultiEdit|Write|NotebookEdit"),
        project_variable: Some("CLAUDE_PROJECT_DIR"),
        // `claude -p` and the SDKs have nobody watching.
        shows_notices: || !env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|by| by.starts_with("sdk")),
        run_by_others: true,
        obstacle: |site| {
            switched_off(site, &[".claude/settings.local.json", SETTINGS], "/disableAllHooks", true)
        },
        ..COMMON_HOOKS
    }),
    ..PLAIN
};
