//! Opens a project's policy for the commands that edit it.

use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use lmp_policy::{Editor, FOLDER, PolicyFile};
use lmp_trust::{Home, Trust};

use crate::output;

/// What follows any edit of a project's policy.
pub const NEEDS_APPROVAL: &str = "Where the base has a policy already, this edit needs approval: lmp approve --policy --reason TEXT";

/// The keys that count in a project with this policy, or with none.
pub fn trust_in_force(policy: Option<&PolicyFile>) -> Result<Trust> {
    Ok(lmp_policy::trust_in_force(policy, Home::locate().as_ref())?)
}

pub fn edit(root: &Path) -> Result<Editor> {
    Editor::project(root)?
        .with_context(|| format!("{} has no policy; `lmp init` writes one", root.display()))
}

/// A new policy's base is the remote's default branch, if there is one.
pub fn edit_or_start(root: &Path) -> Result<Editor> {
    Editor::project_or_new(root, || -> Result<_> {
        let workspace = lmp_scope::Workspace::open(root)?;
        Ok(workspace.git().map(|repository| repository.default_branch()).transpose()?.flatten())
    })
}

/// The guards inside LMP's folder cannot answer a rule that ignores the folder itself, such as `.*`.
/// Says whether the project's `.gitignore` had to change.
pub fn unignore(root: &Path, editor: &Editor) -> Result<bool> {
    let is_ignored = || {
        let mut git = Command::new("git");
        git.current_dir(root).args(["check-ignore", "--quiet", "--no-index", FOLDER]);
        // Without Git, or outside a repository, nothing is ignored.
        git.stdin(Stdio::null()).stderr(Stdio::null()).status().is_ok_and(|status| status.success())
    };
    if !is_ignored() {
        return Ok(false);
    }
    let path = root.join(".gitignore");
    let mut bytes = match std::fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        bytes => bytes.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let rule = format!("!/{FOLDER}/");
    let is_new = !String::from_utf8_lossy(&bytes).lines().any(|line| line == rule);
    if is_new {
        let line_end = if bytes.contains(&b'\r') { "\r\n" } else { "\n" };
        let gap = if bytes.last().is_none_or(|byte| *byte == b'\n') { "" } else { line_end };
        bytes.extend(format!("{gap}{rule}{line_end}").bytes());
        editor.turn().write(&path, &bytes)?;
    }
    if is_ignored() {
        output::log(format_args!(
            "warning: Git ignores {FOLDER}; `git check-ignore -v {FOLDER}` names the rule"
        ));
    }
    Ok(is_new)
}
