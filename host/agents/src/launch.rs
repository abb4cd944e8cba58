//! The commands by which hosts and Git start `lmp`.

use std::borrow::Cow;
use std::env;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

/// Tells the server which project it serves.
pub const ROOT_VARIABLE: &str = "LMP_WORKSPACE_ROOT";

/// How a command begins that says so when `lmp` is missing.
const GUARD: &str = r#"sh -c 'command -v "$0" >/dev/null && exec "$0" "$@"; "#;

/// It holds nothing that JSON or a shell would take for more than text.
pub const NOT_FOUND: &str = "lmp was not found, so this work is NOT checked. \
                             Tell the person to install lmp and run lmp init again.";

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

    /// The entry for the server that most hosts take. `variable` is the host's own for the project's
    /// folder; a host that has none starts its servers in the project.
    pub fn server(&self, variable: Option<&str>) -> Value {
        let mut entry = json!({ "command": self.program(), "args": ["mcp"] });
        if let Some(root) = self.root().or(variable) {
            entry["env"] = json!({ ROOT_VARIABLE: root });
        }
        entry
    }

    pub fn hook_words<'a>(&'a self, host: &'a str) -> Vec<&'a str> {
        let workspace = self.root().into_iter().flat_map(|root| ["--workspace", root]);
        [self.program(), "hook", host].into_iter().chain(workspace).collect()
    }

    pub fn hook(&self, host: &str) -> String {
        self.hook_words(host).into_iter().map(quoted).collect::<Vec<_>>().join(" ")
    }

    /// Hosts shrug at a command that is not found, and the agent would finish unchecked. So the agent is
    /// given `send_back`, but only once in a session: it may have no way to mend it, and some hosts loop
    /// for ever. No host's flag can be trusted with that count, so an empty folder keeps it.
    pub fn guarded_hook(&self, host: &str, send_back: &Value) -> String {
        let call = self.hook(host);
        if cfg!(windows) {
            return call;
        }
        let session =
            r#"grep -Eo "(session|conversation)_?[iI]d.: *.[-_[:alnum:]]+" | cksum | tr " " -"#;
        let once = format!(r#"mkdir "${{TMPDIR:-/tmp}}/lmp-missing-$({session})" 2>/dev/null"#);
        let reply = send_back.to_string().replace('"', "\\\"");
        // One simple command, which means the same in whichever shell the host uses, and takes its input whole.
        format!(r#"{GUARD}echo "{NOT_FOUND}" >&2; {once} && echo "{reply}"' {call}"#)
    }

    pub fn git_hook(&self, workspace: &str) -> String {
        format!("{} hook git --workspace {}", quoted(self.program()), quoted(workspace))
    }

    /// The lines for Git's hook. Git runs it at the top of whichever worktree commits, so `workspace` is relative.
    pub fn pre_commit(&self, workspace: &str) -> String {
        let (program, call) = (quoted(self.program()), self.git_hook(workspace));
        format!(
            "command -v {program} >/dev/null || {{ echo 'lmp was not found, so this commit cannot be checked. \
             Install lmp and run lmp init --install-hooks again.' >&2; exit 1; }}\n\
             {call} || exit\n"
        )
    }
}

/// A hook's command without the guard that any version of LMP put around it.
pub fn unguarded(command: &str) -> &str {
    let call = command.strip_prefix(GUARD).and_then(|rest| rest.split_once("' "));
    call.map_or(command, |(_, call)| call)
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
