//! Making room in a pre-commit script beside whatever is there.
//!
//! A shell script takes LMP's lines as they are. Anything else is moved aside and called after them.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::parts::{Part, Scaffold};
use crate::site::Site;

pub const SHEBANG: &str = "#!/bin/sh\n";

const ASIDE: &str = "pre-commit.before-lmp";

/// The script that LMP's lines go into.
pub struct Room {
    pub text: String,
    /// What is there now has to be moved aside first.
    pub displaces: bool,
}

/// Whether Git would run it.
pub fn is_active(hook: &Path) -> bool {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let by_husky = hook.ends_with(".husky/pre-commit");
        fs::metadata(hook).is_ok_and(|file| by_husky || file.permissions().mode() & 0o111 != 0)
    }
    #[cfg(not(unix))]
    hook.exists()
}

/// Whether a hook was moved aside, and this script does not call it.
pub fn has_orphan(hook: &Path, text: &str) -> bool {
    hook.with_file_name(ASIDE).symlink_metadata().is_ok() && !text.contains(ASIDE)
}

/// Changes nothing.
pub fn find_room(site: &Site, hook: &Path, part: &dyn Part) -> Result<Room> {
    let aside = hook.with_file_name(ASIDE);
    let script = match hook.symlink_metadata() {
        Err(_) => Some(SHEBANG.to_owned()),
        Ok(file) if file.is_symlink() || !is_active(hook) => None,
        Ok(_) => site.read(hook).ok().flatten().filter(|text| is_shell(text)),
    };
    if let Some(text) = script {
        // A run that was killed after moving the hook aside has left it so.
        let is_bare = part.remove(&text, &Scaffold::new())? == SHEBANG;
        let text = if is_bare && has_orphan(hook, &text) { caller() } else { text };
        return Ok(Room { text, displaces: false });
    }
    // Reading proves that the folder is the project's, and not one that all the user's repositories share.
    ensure!(site.read(&aside)?.is_none() && !aside.is_symlink(), "{ASIDE} is in the way");
    ensure!(
        hook.is_symlink() || !site.is_tracked(hook)?,
        "it is tracked, and is not an executable shell script"
    );
    Ok(Room { text: caller(), displaces: true })
}

/// Moves the hook aside for `write`, and back if that fails.
pub fn displace(hook: &Path, write: impl FnOnce() -> Result<()>) -> Result<()> {
    let aside = hook.with_file_name(ASIDE);
    fs::rename(hook, &aside).context("it cannot be moved aside")?;
    write().inspect_err(|_| drop(fs::rename(&aside, hook)))
}

/// Whether a script does nothing but call the hook that was moved aside.
pub fn is_stand_in(text: &str) -> bool {
    text == caller()
}

pub fn restore(hook: &Path) -> Result<()> {
    fs::rename(hook.with_file_name(ASIDE), hook)
        .with_context(|| format!("{ASIDE} cannot be moved back"))
}

fn caller() -> String {
    format!(
        "{SHEBANG}earlier=\"$(dirname \"$0\")/{ASIDE}\"\nif [ -x \"$earlier\" ]; then exec \"$earlier\" \"$@\"; fi\n"
    )
}

fn is_shell(text: &str) -> bool {
    let Some(interpreter) = text.lines().next().and_then(|line| line.strip_prefix("#!")) else {
        // Git hands a text without `#!` to the shell.
        return !text.contains('\0');
    };
    interpreter
        .split([' ', '\t', '/'])
        .any(|word| matches!(word, "sh" | "bash" | "dash" | "ksh" | "zsh"))
}
