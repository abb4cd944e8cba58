//! The things that onboarding adds: where each goes, and what it says.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use lmp_engine::resolve;
use lmp_scope::Repository;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::manager::Manager;
use crate::hosts::{Form, Hooks, Host, Server};
use crate::launch::{self, Launch, NOT_FOUND};
use crate::parts::{Block, HookEntries, Part, ServerEntry, ServerTable};
use crate::reply::Reply;
use crate::site::Site;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "host", rename_all = "snake_case")]
pub enum Item {
    Server(Host),
    Hooks(Host),
    /// In `AGENTS.md`.
    Instructions,
    /// In the file that a host reads in place of that.
    HostInstructions(Host),
    PreCommit,
    #[serde(rename = "hook_manager")]
    Manager(Manager),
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
    fn shared(path: PathBuf, part: Box<dyn Part>, text: &str) -> Self {
        Self { path, part, absolute: text.into(), portable: text.into(), local: false }
    }

    pub fn wanted(&self) -> &Value {
        if self.local { &self.absolute } else { &self.portable }
    }

    /// Whether what was found is this form, but for what people have added.
    pub fn has(&self, found: &Value, form: &Value) -> bool {
        self.part.updated(found, form, form).as_ref() == Some(found)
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
    /// Whether Git runs its file as a program.
    pub fn is_script(self) -> bool {
        matches!(self, Self::PreCommit | Self::Manager(Manager::Husky))
    }

    /// Whether a team may put it in words of their own.
    pub fn may_be_reworded(self) -> bool {
        matches!(self, Self::Instructions | Self::HostInstructions(_) | Self::Manager(_))
    }

    /// Whether a file's owners have done in their own way what this item would do.
    pub fn is_done_by_hand(self, text: &str) -> bool {
        let mut lines = text.lines().map(|line| line.trim().trim_end_matches(['"', '\'']));
        match self {
            Self::Manager(_) => {
                lines.any(|line| !line.starts_with('#') && line.ends_with("lmp hook git"))
            }
            Self::HostInstructions(_) => {
                lines.any(|line| matches!(line, "@AGENTS.md" | "@./AGENTS.md"))
            }
            _ => false,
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
        let instructions = |file: &str| {
            let block = Box::new(Block::in_markdown());
            anyhow::Ok(Placed::shared(site.root().join(file), block, INSTRUCTIONS))
        };
        let placed = match self {
            Self::Server(host) => match host.server {
                Server::InProject { files, key } => {
                    site.first_of(files).or(files.last().copied()).map(|file| {
                        let part: Box<dyn Part> = match file.ends_with(".toml") {
                            true => Box::new(ServerTable(key)),
                            false => Box::new(ServerEntry(key)),
                        };
                        launched(site.root().join(file), part, &host.server_entry)
                    })
                }
                Server::Pasted { .. } => None,
            },
            Self::Hooks(host) => host.hooks().map(|hooks| {
                let part: Box<dyn Part> = match hooks.form {
                    Form::Lists { versioned, .. } => {
                        Box::new(HookEntries { host: host.name(), versioned })
                    }
                    Form::Plugin(_) => Box::new(Block::in_javascript()),
                };
                let value = |launch: &Launch| hook_entries(host.name(), hooks, launch);
                launched(site.root().join(hooks.file), part, &value)
            }),
            Self::Instructions => Some(instructions("AGENTS.md")),
            Self::HostInstructions(host) => (host.instructions)(site).map(instructions),
            Self::PreCommit => site.git().map(|git| {
                let workspace = workspace_in_repository(site);
                let part = Box::new(Block::in_script(&workspace));
                launched(git_hook(git)?, part, &|launch| launch.pre_commit(&workspace).into())
            }),
            Self::Manager(manager) => site.git().and_then(|git| manager.file(git)).map(|path| {
                let (part, text) = manager.entry(&workspace_in_repository(site));
                Ok(Placed::shared(path, part, &text))
            }),
            Self::Exclusions => site.git().map(|git| {
                // Linked worktrees share this file, and each must be able to take out its own lines.
                let worktree = git.git_dir().file_name().unwrap_or_default().to_string_lossy();
                let label = format!("{worktree}, {}", workspace_in_repository(site));
                let block = Box::new(Block::in_list(&label));
                Ok(Placed::shared(git.common_dir().join("info/exclude"), block, ""))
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
            Self::HostInstructions(host) => write!(f, "instructions for {host}"),
            Self::PreCommit => f.write_str("Git pre-commit hook"),
            Self::Manager(manager) => write!(f, "Git hook, through {manager}"),
            Self::Exclusions => f.write_str("keeps files with this machine's paths out of Git"),
        }
    }
}

fn hook_entries(host: &str, hooks: &Hooks, launch: &Launch) -> Value {
    let entry = match hooks.form {
        Form::Lists { entry, .. } => entry,
        Form::Plugin(module) => return module(&launch.hook_words(host)).into(),
    };
    let [start, tool, stop] = hooks.events;
    let missing = (hooks.word)(&Reply::SendBack(NOT_FOUND.into()), stop);
    let mut entries = json!({
        start: entry(&launch.hook(host), false),
        tool: entry(&launch.hook(host), false),
        stop: entry(&launch.guarded_hook(host, &missing), true),
    });
    if let Some(tools) = hooks.file_tools {
        entries[tool]["matcher"] = tools.into();
    }
    entries
}

/// Git's own hook. Where Husky has sent Git to its folder, this one is dormant.
fn git_hook(git: &Repository) -> Result<PathBuf> {
    let by_husky = Manager::Husky.is_active(git);
    let folder = if by_husky { git.common_dir().join("hooks") } else { git.hooks_dir()? };
    Ok(resolve(&folder).join("pre-commit"))
}

fn workspace_in_repository(site: &Site) -> String {
    site.in_work_tree(site.root())
        .filter(|folder| !folder.is_empty())
        .map_or(".".into(), |folder| format!("./{folder}"))
}
