//! The commands by which hosts and Git start `lmp`.

use std::borrow::Cow;
use std::env;
use std::path::Path;

use anyhow::{Context, Result};

use super::Host;

pub enum Launch {
    /// For a file that stays on this machine. A host started from a desktop has no useful `PATH`.
    Absolute { program: String, root: String },
    /// For a file that the team shares.
    Portable,
}

/// The path by which to name the running `lmp`.
pub fn own_program() -> Result<String> {
    // A package manager's link outlives the versioned folder that it points into.
    match which::which("lmp") {
        Ok(link) if link.is_absolute() && is_running(&link) => spelled(&link),
        _ => spelled(&env::current_exe().context("cannot tell where this lmp is")?),
    }
}

pub fn is_running(program: &Path) -> bool {
    let running = env::current_exe().and_then(|path| path.canonicalize());
    running.is_ok_and(|running| program.canonicalize().is_ok_and(|real| real == running))
}

impl Launch {
    pub fn absolute(program: &str, root: &Path) -> Result<Self> {
        Ok(Self::Absolute { program: program.to_owned(), root: spelled(root)? })
    }

    pub fn program(&self) -> &str {
        match self {
            Self::Absolute { program, .. } => program,
            Self::Portable => "lmp",
        }
    }

    pub fn root(&self) -> Option<&str> {
        match self {
            Self::Absolute { root, .. } => Some(root),
            Self::Portable => None,
        }
    }

    pub fn start_hook(&self, host: Host) -> String {
        let workspace = self.root().map(|root| format!(" --workspace {}", quoted(root)));
        format!("{} hook {host}{}", quoted(self.program()), workspace.unwrap_or_default())
    }

    /// Hosts shrug at a command that is not found, and the agent would finish unchecked. So the agent is
    /// sent back to say so, but only once: it may have no way to mend it, and some hosts loop for ever.
    pub fn stop_hook(&self, host: Host) -> String {
        let call = self.start_hook(host);
        if cfg!(windows) {
            return call;
        }
        let complaint = "lmp was not found, so this work is NOT checked. \
                         Tell the person to install lmp and run lmp init again.";
        let send_back = match host {
            Host::Cursor => format!(
                r#"grep -q "loop_count.: *[1-9]" && exit 2; echo "{{\"followup_message\":\"{complaint}\"}}""#
            ),
            _ => r#"grep -q "stop_hook_active.: *true" && exit 1; exit 2"#.to_owned(),
        };
        // One simple command, which means the same in whichever shell the host uses, and takes its input whole.
        format!(
            r#"sh -c 'command -v "$0" >/dev/null && exec "$0" "$@"; echo "{complaint}" >&2; {send_back}' {call}"#
        )
    }

    /// The lines for Git's hook. Git runs it at the top of whichever worktree commits, so `workspace` is relative.
    pub fn pre_commit(&self, workspace: &str) -> String {
        let (program, workspace) = (quoted(self.program()), quoted(workspace));
        format!(
            "command -v {program} >/dev/null || {{ echo 'lmp was not found, so this commit cannot be checked. \
             Install lmp and run lmp init --install-hooks again.' >&2; exit 1; }}\n\
             {program} hook git --workspace {workspace} || exit\n"
        )
    }
}

/// A path as settings files hold it. Windows takes `/` too, and shells leave that alone.
fn spelled(path: &Path) -> Result<String> {
    let text = path.to_str().with_context(|| {
        format!("{} is not UTF-8, so no settings file can name it", path.display())
    })?;
    Ok(if cfg!(windows) {
        text.trim_start_matches(r"\\?\").replace('\\', "/")
    } else {
        text.to_owned()
    })
}

fn quoted(word: &str) -> Cow<'_, str> {
    if word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-:+".contains(c)) {
        word.into()
    } else if cfg!(windows) {
        format!("\"{word}\"").into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''")).into()
    }
}
