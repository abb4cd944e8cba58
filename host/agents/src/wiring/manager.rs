//! The tools that take over Git's hooks. They overwrite or bypass LMP's, so it registers with them.

use std::fmt;
use std::fs;
use std::path::PathBuf;

use lmp_engine::resolve;
use lmp_scope::Repository;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::launch::Launch;
use crate::parts::{Block, Part, YamlBlock};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Manager {
    Lefthook,
    Husky,
    PreCommit,
}

impl Manager {
    pub const ALL: [Self; 3] = [Self::Lefthook, Self::Husky, Self::PreCommit];

    /// The file to register in, if the repository uses this manager.
    pub fn file(self, git: &Repository) -> Option<PathBuf> {
        let top = resolve(git.top());
        let existing = |name: String| Some(top.join(name)).filter(|path| path.exists());
        match self {
            Self::Lefthook => {
                ["lefthook", ".lefthook", ".config/lefthook"].iter().find_map(|stem| {
                    let first = |types: &[&str]| {
                        types.iter().find_map(|end| existing(format!("{stem}.{end}")))
                    };
                    // It merges a local file in any format with the main one.
                    let local = || top.join(format!("{stem}-local.yml"));
                    first(&["yml", "yaml"])
                        .or_else(|| first(&["toml", "json", "jsonc"]).map(|_| local()))
                })
            }
            Self::Husky => existing(".husky".into()).map(|folder| folder.join("pre-commit")),
            Self::PreCommit => existing(".pre-commit-config.yaml".into()),
        }
    }

    /// Whether Git calls it on a commit.
    pub fn is_active(self, git: &Repository) -> bool {
        let Some(hooks) = self.file(git).and(git.hooks_dir().ok()) else { return false };
        let hook = Some(hooks.join("pre-commit")).filter(|hook| hook.is_file());
        let script = hook.and_then(|hook| fs::read_to_string(hook).ok()).unwrap_or_default();
        match self {
            Self::Lefthook => script.contains("lefthook run"),
            Self::Husky => hooks.ends_with(".husky/_") || hooks.ends_with(".husky"),
            Self::PreCommit => script.contains("hook-impl"),
        }
    }

    /// Its part and what that says. The file is the team's, so it names no path of this machine.
    pub fn entry(self, workspace: &str) -> (Box<dyn Part>, String) {
        let in_yaml = |keys| Box::new(YamlBlock { block: Block::in_list(workspace), keys });
        let call = json!(Launch::Portable.git_hook(workspace));
        let name = match workspace.strip_prefix("./") {
            Some(folder) => format!("lmp-{}", folder.replace(|c: char| !c.is_alphanumeric(), "-")),
            None => "lmp".to_owned(),
        };
        match self {
            Self::Lefthook => (in_yaml(LEFTHOOK_KEYS), format!("{name}:\n  run: {call}\n")),
            Self::Husky => {
                (Box::new(Block::in_script(workspace)), Launch::Portable.pre_commit(workspace))
            }
            Self::PreCommit => {
                let fields: [&str; 7] = [
                    &format!("name: {name}"),
                    &format!("entry: {call}"),
                    "language: system",
                    "pass_filenames: false",
                    "always_run: true",
                    "verbose: true",
                    "stages: [pre-commit]",
                ];
                let fields = fields.join("\n      ");
                let entry = format!("- repo: local\n  hooks:\n    - id: {name}\n      {fields}\n");
                (in_yaml(&["repos"]), entry)
            }
        }
    }
}

const LEFTHOOK_KEYS: &[&str] = &["pre-commit", "commands"];

impl fmt::Display for Manager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Lefthook => "lefthook",
            Self::Husky => "Husky",
            Self::PreCommit => "the pre-commit framework",
        })
    }
}
