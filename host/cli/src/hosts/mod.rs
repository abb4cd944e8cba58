//! Wires LMP into agent hosts and Git, and takes it out again.

mod block;
mod host;
mod inspect;
mod installer;
mod item;
mod json;
mod launch;
mod part;
mod pre_commit;
mod record;
mod report;
mod site;
mod toml;

use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;
use serde_json::json;

pub use host::Host;
pub use inspect::{Wiring, has_hooks, inspect};
pub use item::Item;
pub use report::Report;
pub use site::{STATE_FOLDER, Site, resolved};

use installer::Installer;
use launch::Launch;
use record::Record;
use report::Status;

#[derive(Debug, clap::Args)]
#[group(id = "hosts")]
pub struct Args {
    /// The agent hosts to wire up [default: those detected in the project or on PATH]
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    agent: Vec<Host>,
    /// Add a Git pre-commit hook, and hooks that send an agent back to its findings
    #[arg(long)]
    install_hooks: bool,
    /// Remove what `init` added to hosts and Git (with --agent, to those hosts only). The policy stays
    #[arg(long, conflicts_with = "install_hooks")]
    pub uninstall: bool,
}

pub fn apply(root: &Path, args: &Args) -> Result<Report> {
    let site = Site::open(root)?;
    let mut installer = Installer { site: &site, record: Record::load(&site)? };
    let mut report = if args.uninstall {
        uninstall(&mut installer, args)?
    } else {
        install(&mut installer, args)?
    };
    report.integrations.extend(installer.update_exclusions()?);
    Ok(report)
}

fn install(installer: &mut Installer, args: &Args) -> Result<Report> {
    let site = installer.site;
    let known = installer.record.items();
    let chosen = |host: &Host| match args.agent.is_empty() {
        true => host.is_used_in(site.root()) || known.contains(&Item::Server(*host)),
        false => args.agent.contains(host),
    };
    let hosts: Vec<_> = Host::value_variants().iter().copied().filter(chosen).collect();
    // Hooks from an earlier run are kept up to date with the rest.
    let hooked = |item: &Item| args.install_hooks || known.contains(item);
    let items = (hosts.iter().copied().map(Item::Server))
        .chain((!hosts.is_empty()).then_some(Item::Instructions))
        .chain(hosts.iter().copied().map(Item::Hooks).filter(hooked))
        .chain(Some(Item::PreCommit).filter(hooked));

    let mut report = Report::default();
    for item in items {
        report.integrations.extend(installer.add(item)?);
    }
    if args.install_hooks {
        crate::hook::mark_installation(site)?;
    }
    if hosts.contains(&Host::ClaudeDesktop) {
        let entry = Host::ClaudeDesktop
            .server_entry(&Launch::absolute(&launch::own_program()?, site.root())?);
        report.claude_desktop = Some(json!({ "mcpServers": { host::SERVER_NAME: entry } }));
    }
    let added = |item| {
        report.integrations.iter().any(|done| done.item == item && done.status == Status::Added)
    };
    let notes = [
        (hosts.is_empty(), "No agent host was detected. Name one with `lmp init --agent HOST`."),
        (
            site.git().is_none() && (args.install_hooks || !hosts.is_empty()),
            "This is not a Git repository. After `git init`, run this again, to keep files with this machine's \
             paths out of Git and to add the pre-commit hook.",
        ),
        (
            added(Item::Hooks(Host::Codex)),
            "Codex skips new hooks until you trust them with /hooks.",
        ),
    ];
    report.notes = notes
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, note)| note.to_owned())
        .collect();
    Ok(report)
}

fn uninstall(installer: &mut Installer, args: &Args) -> Result<Report> {
    let mut report = Report::default();
    for item in installer.record.items().into_iter().rev() {
        let named = item.host().is_some_and(|host| args.agent.contains(&host));
        if item != Item::Exclusions && (named || args.agent.is_empty()) {
            report.integrations.extend(installer.remove(item)?);
        }
    }
    if report.integrations.is_empty() {
        report
            .notes
            .push("Nothing to remove: `lmp init` has added nothing in this checkout.".into());
    }
    Ok(report)
}
