//! Finds the folders that a check's `mounts` name on this machine.

use std::path::{Path, PathBuf};

use lmp_checks::{Mount, SCRATCH, WORKSPACE};

/// The error names the mount as the policy does, as it ends up in evidence.
pub fn resolve(declared: &[String], workspace: &Path) -> Result<Vec<Mount>, String> {
    let mut mounts = Vec::new();
    for name in declared {
        let (path, targets) = if let Some(rest) = name.strip_prefix("~/") {
            let home =
                std::env::home_dir().ok_or(format!("the mount {name} needs a home folder"))?;
            let path = home.join(rest);
            // Some tools look in the home folder, and others remember where they were installed.
            let installed = path.to_str().filter(|path| path.starts_with('/')).map(str::to_owned);
            (path, [Some(format!("{SCRATCH}/{rest}")), installed])
        } else if name.starts_with('/') {
            (PathBuf::from(name), [Some(name.clone()), None])
        } else {
            (workspace.join(name), [Some(format!("{WORKSPACE}/{name}")), None])
        };
        let source = folder(&path, workspace).map_err(|why| format!("the mount {name} {why}"))?;
        let targets = targets.into_iter().flatten();
        mounts.extend(targets.map(|target| Mount { source: source.clone(), target }));
    }
    // A folder before those inside it.
    mounts.sort_by(|a, b| a.target.cmp(&b.target));
    mounts.dedup();
    Ok(mounts)
}

fn folder(path: &Path, workspace: &Path) -> Result<PathBuf, String> {
    let real = path.canonicalize().ok().filter(|real| real.is_dir());
    let real = real.ok_or("is not a folder on this machine; install what belongs there first")?;
    // A change can commit a link, and so would choose what is mounted.
    let is_in_workspace = |link: &Path| {
        let holder = link.parent().and_then(|holder| holder.canonicalize().ok());
        holder.is_some_and(|holder| holder.starts_with(workspace))
    };
    if path.ancestors().any(|part| part.is_symlink() && is_in_workspace(part)) {
        return Err(
            "lies behind a symbolic link in the workspace; mount the folder that it leads to"
                .into(),
        );
    }
    if workspace.starts_with(&real) {
        return Err("holds the workspace, with its `.git` and ignored files; name a folder beside or inside it".into());
    }
    Ok(real)
}
