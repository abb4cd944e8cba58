//! The flags that say which project a command is about.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lmp_engine::{MindChoice, Workspace};

#[derive(Debug, Clone, Default, clap::Args)]
pub struct WorkspaceArg {
    /// The project's folder [default: the nearest one upwards with a policy, else the current one]
    #[arg(long, global = true, value_name = "DIR")]
    pub workspace: Option<PathBuf>,
}

#[derive(Debug, Clone, Default, clap::Args)]
pub struct MindArg {
    /// A Mind's name or a package's folder [default: the policy's Minds, else baseline]
    #[arg(long, value_name = "NAME|PATH")]
    mind: Option<String>,
}

impl MindArg {
    pub fn choice(&self, root: &Path) -> Result<Option<MindChoice>> {
        let here = current_dir()?;
        Ok(self.mind.as_deref().map(|mind| MindChoice::parse(mind, &[&here, root])))
    }
}

impl WorkspaceArg {
    pub fn open(&self) -> Result<Workspace> {
        Ok(match &self.workspace {
            Some(folder) => Workspace::at(folder)?,
            None => Workspace::around(&current_dir()?)?,
        })
    }

    /// The workspace's absolute path, with links resolved.
    pub fn root(&self) -> Result<PathBuf> {
        Ok(self.open()?.root().to_owned())
    }
}

/// A `PATH` argument: from the current folder if that leads into the workspace, else from its root.
pub fn resolve_path(path: &Path, root: &Path) -> Result<PathBuf> {
    let (from_here, from_root) = (absolute(path)?, root.join(path));
    let inside = |path: &Path| lmp_engine::relative(path, root).is_ok();
    let use_root =
        inside(&from_root) && (!inside(&from_here) || (!from_here.exists() && from_root.exists()));
    Ok(if use_root { from_root } else { from_here })
}

pub fn absolute(path: &Path) -> Result<PathBuf> {
    Ok(current_dir()?.join(path))
}

pub fn current_dir() -> Result<PathBuf> {
    std::env::current_dir().context("the current folder is gone or unreadable; change to another")
}
