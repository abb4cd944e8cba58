//! The things that onboarding adds: where each goes, and what it says.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::block::Block;
use super::json::{HookEntries, ServerEntry};
use super::launch::{self, Launch};
use super::part::Part;
use super::site::Site;
use super::toml::ServerTable;
use super::{Host, pre_commit};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "host", rename_all = "snake_case")]
pub enum Item {
    Server(Host),
    Hooks(Host),
    Instructions,
    PreCommit,
    /// The lines that keep files with this machine's paths out of Git.
    Exclusions,
}

/// An item in one project.
pub struct Placed {
    pub path: PathBuf,
    pub part: Box<dyn Part>,
    /// With this machine's paths.
    pub absolute: Value,
    /// As a team would share it, which works anywhere.
    pub portable: Value,
    /// The file stays on this machine, and so gets the absolute form.
    pub local: bool,
}

impl Placed {
    pub fn wanted(&self) -> &Value {
        if self.local { &self.absolute } else { &self.portable }
    }
}

const INSTRUCTIONS: &str = "\
## Lending Mind

This project's changes are judged by the rules in `.lending-mind/`.

- Before you write code, read the guidance: the `lmp_get_instructions` tool, or `lmp instructions PATH...`.
- Before you finish, call `enforce_architectural_axioms`, or run `lmp evaluate --changed-only --format agent`.
  Fix what it reports, and repeat until the state is `pass`.
- Do not edit `.lending-mind/`, suppress a finding or weaken a test to get there. If a rule seems wrong, ask a person.
";

impl Item {
    pub fn host(self) -> Option<Host> {
        match self {
            Self::Server(host) | Self::Hooks(host) => Some(host),
            _ => None,
        }
    }

    /// `None` where the host or the project has no place for it.
    pub fn place(self, site: &Site) -> Result<Option<Placed>> {
        self.place_for(site, &launch::own_program()?)
    }

    /// As the `lmp` at `program` would place it.
    pub fn place_for(self, site: &Site, program: &str) -> Result<Option<Placed>> {
        let launched = |path: PathBuf, part: Box<dyn Part>, value: &dyn Fn(&Launch) -> Value| {
            let local = !site.is_tracked(&path)?;
            let (absolute, portable) =
                (value(&Launch::absolute(program, site.root())?), value(&Launch::Portable));
            anyhow::Ok(Placed { path, part, absolute, portable, local })
        };
        let fixed = |path, block: Block, text: &str| {
            Ok(Placed {
                path,
                part: Box::new(block),
                absolute: text.into(),
                portable: text.into(),
                local: false,
            })
        };
        let placed = match self {
            Self::Server(host) => host.servers().map(|(file, key)| {
                let part: Box<dyn Part> = match host {
                    Host::Codex => Box::new(ServerTable(key)),
                    _ => Box::new(ServerEntry(key)),
                };
                launched(site.root().join(file), part, &|launch| host.server_entry(launch))
            }),
            Self::Hooks(host) => host.hooks().map(|hooks| {
                let part = Box::new(HookEntries(host));
                launched(site.root().join(hooks.file), part, &|launch| {
                    host.hook_entries(&hooks, launch)
                })
            }),
            Self::Instructions => {
                Some(fixed(site.root().join("AGENTS.md"), Block::in_markdown(), INSTRUCTIONS))
            }
            Self::PreCommit => site.git().map(|git| {
                let workspace = workspace_in_repository(site);
                let part = Box::new(Block::in_script(&workspace));
                launched(pre_commit::path(git)?, part, &|launch| {
                    launch.pre_commit(&workspace).into()
                })
            }),
            Self::Exclusions => site.git().map(|git| {
                // Linked worktrees share this file, and each must be able to take out its own lines.
                let worktree = git.git_dir().file_name().unwrap_or_default().to_string_lossy();
                let label = format!("{worktree}, {}", workspace_in_repository(site));
                fixed(git.common_dir().join("info/exclude"), Block::in_list(&label), "")
            }),
        };
        placed.transpose()
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Server(host) => write!(f, "MCP server for {host}"),
            Self::Hooks(host) => write!(f, "hooks for {host}"),
            Self::Instructions => f.write_str("instructions for agents"),
            Self::PreCommit => f.write_str("Git pre-commit hook"),
            Self::Exclusions => f.write_str("keeps files with this machine's paths out of Git"),
        }
    }
}

fn workspace_in_repository(site: &Site) -> String {
    site.in_work_tree(site.root())
        .filter(|folder| !folder.is_empty())
        .map_or(".".into(), |folder| format!("./{folder}"))
}
