//! What `lmp init` does for agent hosts and Git, and how that is undone.

use anyhow::Result;
use lmp_engine::Workspace;
use serde_json::json;

use crate::hook;
use crate::hosts::{Host, Server};
use crate::launch::{self, Launch};
use crate::parts::SERVER_NAME;
use crate::site::Site;
use crate::wiring::{Installer, Item, Manager, Pasted, Report};

/// Wires up these hosts or, with none, those that are detected.
pub fn install(workspace: &Workspace, named: &[Host], with_hooks: bool) -> Result<Report> {
    let site = &Site::open(workspace)?;
    let mut installer = Installer::new(site)?;
    let known = installer.known();
    let chosen = |host: &Host| match named {
        [] => is_used(site, *host) || known.contains(&Item::Server(*host)),
        named => named.contains(host),
    };
    let hosts: Vec<_> = Host::all().filter(chosen).collect();
    // Hooks from an earlier run are kept up to date with the rest.
    let is_hooked = |host: Host| with_hooks || known.contains(&Item::Hooks(host.hook_owner()));
    let owners = Host::all()
        .filter(|owner| is_hooked(*owner) && hosts.iter().any(|host| host.hook_owner() == *owner));
    let mut items = Vec::from_iter(hosts.iter().copied().map(Item::Server));
    items.extend((!hosts.is_empty()).then_some(Item::Instructions));
    items.extend(hosts.iter().copied().map(Item::HostInstructions));
    items.extend(owners.map(Item::Hooks));

    let mut report = Report::default();
    for item in items {
        report.integrations.extend(installer.add(item)?);
    }
    if with_hooks || known.iter().any(|item| matches!(item, Item::PreCommit | Item::Manager(_))) {
        for manager in Manager::ALL {
            report.integrations.extend(installer.add(Item::Manager(manager))?);
        }
        // Until a manager takes over, Git's own hook has to do.
        let managed = site.git().is_some_and(|git| Manager::ALL.iter().any(|it| it.is_active(git)));
        report.integrations.extend(match managed {
            true => installer.remove(Item::PreCommit)?,
            false => installer.add(Item::PreCommit)?,
        });
    }
    report.integrations.extend(installer.update_exclusions()?);
    if with_hooks {
        hook::mark_installation(site)?;
    }

    for host in &hosts {
        if let Server::Pasted { field, place } = host.server {
            let launch = Launch::absolute(&launch::own_program()?, site.root())?;
            let settings = json!({ "mcpServers": { SERVER_NAME: (host.server_entry)(&launch) } });
            report.pasted.push(Pasted { field, place, settings });
        }
        if is_hooked(*host) {
            report.notes.extend(hook_notes(site, *host));
        }
    }
    if hosts.is_empty() {
        report.notes.push(NO_HOST.into());
    }
    if site.git().is_none() && (with_hooks || !hosts.is_empty()) {
        report.notes.push(NO_GIT.into());
    }
    Ok(report)
}

/// Takes out what was added for these hosts or, with none, all of it.
pub fn uninstall(workspace: &Workspace, named: &[Host]) -> Result<Report> {
    let site = &Site::open(workspace)?;
    let mut installer = Installer::new(site)?;
    let known = installer.known();
    let stays = |host: Host| known.contains(&Item::Server(host)) && !named.contains(&host);
    let goes = |item: &Item| match *item {
        Item::Exclusions => false,
        _ if named.is_empty() => true,
        Item::Server(host) | Item::HostInstructions(host) => named.contains(&host),
        Item::Hooks(owner) => {
            let users = || Host::all().filter(|host| host.hook_owner() == owner);
            users().any(|host| named.contains(&host)) && !users().any(stays)
        }
        _ => false,
    };
    let mut report = Report::default();
    for item in known.iter().copied().rev().filter(goes) {
        report.integrations.extend(installer.remove(item)?);
    }
    if report.integrations.is_empty() {
        report.notes.push(NOTHING_TO_REMOVE.into());
    }
    report.integrations.extend(installer.update_exclusions()?);
    Ok(report)
}

const NO_HOST: &str = "No agent host was detected. Name one with `lmp init --agent HOST`.";
const NO_GIT: &str = "This is not a Git repository. After `git init`, run this again, to keep files with \
    this machine's paths out of Git and to add the pre-commit hook.";
const NOTHING_TO_REMOVE: &str = "Nothing to remove: `lmp init` has added nothing in this checkout.";

fn is_used(site: &Site, host: Host) -> bool {
    host.marks.iter().any(|file| site.root().join(file).exists())
        || host.programs.iter().any(|program| which::which(program).is_ok())
}

/// Where this host will not check an agent's work, though hooks were asked for.
fn hook_notes(site: &Site, host: Host) -> Vec<String> {
    let Some(hooks) = host.hook_owner().hooks() else {
        return vec![format!(
            "{host} has no hook that can send an agent back: only commits are checked."
        )];
    };
    let obstacle =
        (hooks.obstacle)(site).map(|why| format!("The hooks for {host} will not run: {why}."));
    obstacle.into_iter().chain((host.gap)(site).map(|gap| format!("{gap}."))).collect()
}
