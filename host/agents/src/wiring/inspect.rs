//! How the project is wired now, whoever wired it.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::item::{Item, Placed};
use super::manager::Manager;
use super::record::{Added, Record};
use super::script;
use crate::hosts::Host;
use crate::launch;
use crate::parts::command_line;
use crate::site::Site;

/// An item that is in its file, or that should be.
pub struct Wiring {
    pub item: Item,
    pub file: String,
    /// Why it cannot work.
    pub fault: Option<String>,
    /// It works, but `lmp init` would write it otherwise now.
    pub outdated: bool,
    /// It works here, but names this machine's paths in a tracked file.
    pub leaks_paths: bool,
    /// The program that it starts, if that is the running `lmp` or the one on `PATH`.
    pub safe_program: Option<String>,
}

pub fn inspect(site: &Site) -> Result<Vec<Wiring>> {
    let (record, own) = (Record::load(site)?, launch::own_program()?);
    let known = record.items();
    let wants_git_hook =
        known.iter().any(|item| matches!(item, Item::PreCommit | Item::Manager(_)));
    // Only what Git calls counts.
    let active =
        Manager::ALL.into_iter().find(|it| site.git().is_some_and(|git| it.is_active(git)));
    let git_hook = active.map_or(Item::PreCommit, Item::Manager);

    let hosts = Host::all().flat_map(|host| [Item::Server(host), Item::Hooks(host)]);
    let mut wirings = Vec::new();
    for item in hosts.chain([git_hook]) {
        let added = record.added(item);
        let program = added.map_or(&own, |added| &added.program);
        let Some(placed) = item.place_for(site, program)? else { continue };
        let expected = if item == git_hook { wants_git_hook } else { known.contains(&item) };
        let (text, found) = match read(site, &placed) {
            Ok((text, found)) => (text, found.ok_or("the entry is gone".to_owned())),
            Err(cause) => (String::new(), Err(format!("{cause:#}"))),
        };
        let by_hand = found.is_err() && item.is_done_by_hand(&text);
        let fault = match &found {
            Ok(found) => fault(item, &placed, &text, found, added).map(str::to_owned),
            Err(_) if by_hand => None,
            Err(cause) if expected => Some(cause.clone()),
            Err(_) => continue,
        };
        let update = |form: &Value| placed.part.updated(found.as_ref().ok()?, form, form);
        let (absolute, portable) = (update(&placed.absolute), update(&placed.portable));
        let is_running = absolute.is_some() && launch::is_running(program.as_ref());
        wirings.push(Wiring {
            item,
            file: site.name_of(&placed.path),
            fault,
            outdated: absolute.iter().chain(&portable).any(|now| Ok(now) != found.as_ref()),
            leaks_paths: !placed.local && absolute.is_some() && portable.is_none(),
            safe_program: portable.map(|_| "lmp".into()).or(is_running.then(|| program.clone())),
        });
    }
    Ok(wirings)
}

/// Whether the project has this host's own hook for an event.
pub fn has_hooks(site: &Site, host: Host, event: &str) -> bool {
    let placed = Item::Hooks(host).place(site).ok().flatten();
    let found = placed.and_then(|placed| read(site, &placed).ok()?.1);
    found.is_some_and(|entries| entries.get(event).is_some())
}

/// The file, and LMP's part of it.
fn read(site: &Site, placed: &Placed) -> Result<(String, Option<Value>)> {
    let text = site.read(&placed.path)?.unwrap_or_default();
    let found = placed.part.read(&text)?;
    Ok((text, found))
}

fn fault(
    item: Item,
    placed: &Placed,
    text: &str,
    found: &Value,
    added: Option<&Added>,
) -> Option<&'static str> {
    let began_as = |form: &Value| placed.part.updated(found, form, form).is_some();
    let written = added.filter(|added| began_as(&added.value));
    let program = command_line(found).first().copied().or(written.map(|added| &*added.program));
    let stop =
        if let Item::Hooks(host) = item { host.hooks().map(|it| it.events[2]) } else { None };
    if item.is_script() && !script::is_active(&placed.path) {
        Some("it is not executable, so Git skips it")
    } else if item.is_script() && script::has_orphan(&placed.path, text) {
        Some("your own hook, now pre-commit.before-lmp, is no longer called")
    } else if found.is_object() && stop.is_some_and(|stop| found.get(stop).is_none()) {
        Some("the hook for the end of a turn is gone")
    } else if began_as(&placed.portable) {
        which::which("lmp").is_err().then_some("it calls `lmp`, which is not on PATH")
    } else if program.map(Path::new).is_some_and(|path| path.is_absolute() && !path.exists()) {
        Some("the program that it names is gone")
    } else {
        (written.is_some() && !began_as(&placed.absolute))
            .then_some("it was written before the project moved, or by an older lmp")
    }
}
