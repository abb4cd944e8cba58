//! Making room in Git's pre-commit hook beside whatever is there.
//!
//! A shell script takes LMP's lines as they are. Anything else is moved aside and called after them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lmp_scope::Repository;

use super::site::{Site, resolved};

pub const SHEBANG: &str = "#!/bin/sh\n";

const ASIDE: &str = "pre-commit.before-lmp";

pub fn path(git: &Repository) -> Result<PathBuf> {
    let folder = resolved(&git.hooks_dir()?);
    // Husky regenerates its `_` folder, whose hooks call the team's own one level up.
    let teams = folder.parent().filter(|_| folder.ends_with(".husky/_"));
    Ok(teams.unwrap_or(&folder).join("pre-commit"))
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

/// Leaves a shell script that Git will run at `hook`.
pub fn make_room(site: &Site, hook: &Path) -> Result<()> {
    if hook.symlink_metadata().is_err() {
        return write_script(site, hook, SHEBANG);
    }
    if !hook.is_symlink()
        && is_active(hook)
        && site.read(hook).ok().flatten().is_some_and(|text| is_shell(&text))
    {
        return Ok(());
    }
    let aside = hook.with_file_name(ASIDE);
    // Reading proves that the folder is the project's, and not one that all the user's repositories share.
    ensure!(site.read(&aside)?.is_none() && !aside.is_symlink(), "{ASIDE} is in the way");
    ensure!(
        hook.is_symlink() || !site.is_tracked(hook)?,
        "it is tracked, and is not an executable shell script"
    );
    fs::rename(hook, &aside).context("it cannot be moved aside")?;
    write_script(site, hook, &caller()).inspect_err(|_| drop(fs::rename(&aside, hook)))
}

/// Puts back a hook that was moved aside, once its stand-in does nothing but call it.
pub fn restore(site: &Site, hook: &Path) -> Result<()> {
    if site.read(hook)? == Some(caller()) {
        fs::rename(hook.with_file_name(ASIDE), hook)
            .with_context(|| format!("{ASIDE} cannot be moved back"))?;
    }
    Ok(())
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

fn write_script(site: &Site, hook: &Path, text: &str) -> Result<()> {
    site.write(hook, text)?;
    #[cfg(unix)]
    fs::set_permissions(hook, std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .context("it cannot be made executable")?;
    Ok(())
}
