//! What each agent host reads, and in which shape.

use std::fmt;
use std::path::Path;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::launch::Launch;

/// The name of the server's entry in every host's settings.
pub const SERVER_NAME: &str = "lending-mind";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Host {
    ClaudeCode,
    Cursor,
    Vscode,
    Codex,
    Gemini,
    ClaudeDesktop,
}

/// Where a host keeps its hooks, and its names for the start of a session and the end of a turn.
pub struct Hooks {
    pub file: &'static str,
    pub start: &'static str,
    pub stop: &'static str,
}

/// Long enough for a first run that compiles every rule on a busy machine.
const HOOK_SECONDS: u32 = 300;

impl Host {
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Cursor => "cursor",
            Self::Vscode => "vscode",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::ClaudeDesktop => "claude-desktop",
        }
    }

    /// Whether the project has this host's files, or the machine its program.
    pub fn is_used_in(self, root: &Path) -> bool {
        let (files, programs): (&[&str], &[&str]) = match self {
            Self::ClaudeCode => (&[".claude", ".mcp.json", "CLAUDE.md"], &["claude"]),
            Self::Cursor => (&[".cursor", ".cursorrules"], &["cursor", "cursor-agent"]),
            Self::Vscode => (&[".vscode", ".github/copilot-instructions.md"], &["code"]),
            Self::Codex => (&[".codex"], &["codex"]),
            Self::Gemini => (&[".gemini", "GEMINI.md"], &["gemini"]),
            Self::ClaudeDesktop => (&[], &[]),
        };
        files.iter().any(|file| root.join(file).exists())
            || programs.iter().any(|program| which::which(program).is_ok())
    }

    /// The project file that lists servers, and the key that they are under.
    pub fn servers(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::ClaudeCode => Some((".mcp.json", "mcpServers")),
            Self::Cursor => Some((".cursor/mcp.json", "mcpServers")),
            Self::Vscode => Some((".vscode/mcp.json", "servers")),
            Self::Codex => Some((".codex/config.toml", "mcp_servers")),
            Self::Gemini => Some((".gemini/settings.json", "mcpServers")),
            Self::ClaudeDesktop => None,
        }
    }

    pub fn hooks(self) -> Option<Hooks> {
        let (file, start, stop) = match self {
            Self::ClaudeCode => (".claude/settings.json", "SessionStart", "Stop"),
            Self::Cursor => (".cursor/hooks.json", "sessionStart", "stop"),
            Self::Vscode => (".github/hooks/lending-mind.json", "SessionStart", "Stop"),
            Self::Codex => (".codex/hooks.json", "SessionStart", "Stop"),
            Self::Gemini => (".gemini/settings.json", "SessionStart", "AfterAgent"),
            Self::ClaudeDesktop => return None,
        };
        Some(Hooks { file, start, stop })
    }

    pub fn server_entry(self, launch: &Launch) -> Value {
        let mut entry = json!({ "command": launch.program(), "args": ["mcp"] });
        if matches!(self, Self::ClaudeCode | Self::Cursor | Self::Vscode) {
            entry["type"] = "stdio".into();
        }
        // The other hosts start a project's servers in the project's folder, which is the default root.
        let variable = matches!(self, Self::Cursor | Self::Vscode).then_some("${workspaceFolder}");
        if let Some(root) = launch.root().or(variable) {
            entry["env"] = json!({ "LMP_WORKSPACE_ROOT": root });
        }
        entry
    }

    /// For each event, what goes in its list.
    pub fn hook_entries(self, hooks: &Hooks, launch: &Launch) -> Value {
        let entry = |command: String| match self {
            Self::Cursor => {
                json!({ "command": command, "timeout": HOOK_SECONDS, "failClosed": true })
            }
            Self::Vscode => {
                json!({ "type": "command", "command": command, "timeout": HOOK_SECONDS })
            }
            Self::Gemini => {
                json!({ "hooks": [{ "type": "command", "command": command, "timeout": HOOK_SECONDS * 1000 }] })
            }
            _ => {
                json!({ "hooks": [{ "type": "command", "command": command, "timeout": HOOK_SECONDS }] })
            }
        };
        json!({ hooks.start: entry(launch.start_hook(self)), hooks.stop: entry(launch.stop_hook(self)) })
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
