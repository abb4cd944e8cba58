//! Which project an event is about.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lmp_engine::{Workspace, resolve};

use super::event::{Event, Moment};
use super::store;
use crate::hosts::{Hooks, Host};
use crate::site::{STATE_FOLDER, Site};

/// The project that the work began in, wherever the agent has wandered, unless that is into another
/// worktree of the same repository.
pub fn site_of(host: Host, hooks: &Hooks, event: &Event, named: Option<&Path>) -> Result<Site> {
    let here = event.folder.clone().filter(|folder| folder.is_dir());
    let here = here.map_or_else(env::current_dir, Ok).context("the current folder is gone");
    let started_in = hooks.project_variable.and_then(env::var_os).map(PathBuf::from);
    let home = match (named, started_in) {
        (Some(folder), _) => Workspace::at(folder)?,
        (None, Some(folder)) => project_around(&folder, host, event)?,
        (None, None) => match &here {
            Ok(folder) => project_around(folder, host, event)?,
            Err(error) => anyhow::bail!("{error:#}"),
        },
    };
    Site::open(&here.ok().and_then(|folder| home.in_worktree_of(&folder)).unwrap_or(home))
}

/// The outermost that knows the session, as a policy below it may be the agent's own doing.
fn project_around(folder: &Path, host: Host, event: &Event) -> Result<Workspace> {
    let start = Workspace::at(folder)?;
    let began = start.ancestors().filter(|root| store::knows(root, host, &event.session)).last();
    if let Some(root) = began {
        return Ok(Workspace::at(root)?);
    }
    // Of a session that was never announced, all that is known is where hooks have run before.
    if event.moment != Some(Moment::Start)
        && let Some(top) = start.git().ok().flatten().map(|git| resolve(git.top()))
        && let checkout = start.ancestors().take_while(|root| root.starts_with(&top))
        && let Some(root) = checkout.filter(|root| store::has_checkpoint(root)).last()
    {
        return Ok(Workspace::at(root)?);
    }
    let nearest = Workspace::around(folder)?;
    // Local state marks a project too, so that deleting its policy does not hide it.
    Ok(match start.ancestors().find(|root| root.join(STATE_FOLDER).exists()) {
        Some(root) if !nearest.has_policy()? => Workspace::at(root)?,
        _ => nearest,
    })
}
