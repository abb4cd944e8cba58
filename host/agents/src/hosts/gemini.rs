//! Gemini CLI.

use super::description::{
    COMMON_HOOKS, Description, Form, Hooks, PLAIN, Server, group, switched_off,
};
use crate::limits;

const SETTINGS: &str = ".gemini/settings.json";

pub static HOST: Description = Description {
    name: "gemini",
    marks: &[".gemini", "GEMINI.md"],
    programs: &["gemini"],
    server: Server::InProject { files: &[SETTINGS], key: "mcpServers" },
    instructions: |_| Some("GEMINI.md"),
    hooks: Some(Hooks {
        file: SETTINGS,
        form: Form::Lists {
            entry: |command, _| group(command, limits::HOOK_SECONDS * 1000),
            versioned: false,
        },
        events: ["SessionStart", "AfterTool", "AfterAgent"],
        file_tools: Some("read_file|write_file|replace"),
        project_variable: Some("GEMINI_PROJECT_DIR"),
        shows_notices: || true,
        obstacle: |site| switched_off(site, &[SETTINGS], "/hooksConfig/enabled", false),
        ..COMMON_HOOKS
    }),
    gap: |_| Some("Gemini runs no hook when it is started in a subfolder, or with --skip-trust"),
    ..PLAIN
};
