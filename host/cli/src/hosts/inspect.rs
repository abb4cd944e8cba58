//! How the project is wired now, whoever wired it.

use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;
use serde_json::Value;

use super::item::{Item, Placed};
use super::record::Record;
use super::site::Site;
use super::{Host, pre_commit};

/// An item that is in its file, or that should be.
pub struct Wiring {
    pub item: Item,
    pub file: String,
    /// The entry, or what is wrong with it.
    pub entry: Result<Value, String>,
    /// It is just as this `lmp` would write it, for this machine or for a team.
    pub written_by_lmp: bool,
    /// It works here, but names this machine's paths in a tracked file.
    pub leaks_paths: bool,
}

pub fn inspect(site: &Site) -> Result<Vec<Wiring>> {
    let record = Record::load(site)?;
    let hosts =
        Host::value_variants().iter().flat_map(|&host| [Item::Server(host), Item::Hooks(host)]);
    let mut wirings = Vec::new();
    for item in hosts.chain([Item::PreCommit]) {
        let Some(placed) = item.place(site)? else { continue };
        let added = record.added(item).map(|added| &added.value);
        let expected = record.items().contains(&item);
        let entry = match found(site, &placed) {
            Ok(Some(found)) => {
                fault(item, &placed, &found, added).map_or(Ok(found), |fault| Err(fault.to_owned()))
            }
            Ok(None) if expected => Err("the entry is gone".into()),
            Err(cause) if expected => Err(format!("{cause:#}")),
            _ => continue,
        };
        let leaks_paths = !placed.local
            && entry.as_ref().is_ok_and(|found| Some(found) == added && *found != placed.portable);
        let written_by_lmp = entry
            .as_ref()
            .is_ok_and(|found| *found == placed.absolute || *found == placed.portable);
        wirings.push(Wiring {
            item,
            file: site.name_of(&placed.path),
            entry,
            written_by_lmp,
            leaks_paths,
        });
    }
    Ok(wirings)
}

pub fn has_hooks(site: &Site, host: Host) -> bool {
    let placed = Item::Hooks(host).place(site).ok().flatten();
    placed.is_some_and(|placed| matches!(found(site, &placed), Ok(Some(_))))
}

fn found(site: &Site, placed: &Placed) -> Result<Option<Value>> {
    placed.part.read(&site.read(&placed.path)?.unwrap_or_default())
}

fn fault(
    item: Item,
    placed: &Placed,
    found: &Value,
    added: Option<&Value>,
) -> Option<&'static str> {
    if item == Item::PreCommit && !pre_commit::is_active(&placed.path) {
        Some("it is not executable, so Git skips it")
    } else if matches!(item, Item::Hooks(host) if host.hooks().is_some_and(|hooks| found.get(hooks.stop).is_none()))
    {
        Some("the hook for the end of a turn is gone")
    } else if *found == placed.portable {
        which::which("lmp").is_err().then_some("it calls `lmp`, which is not on PATH")
    } else if found["command"]
        .as_str()
        .map(Path::new)
        .is_some_and(|program| program.is_absolute() && !program.exists())
    {
        Some("the program that it names is gone")
    } else {
        let stale = placed.local && *found != placed.absolute && Some(found) == added;
        stale.then_some("it was written for another lmp, or before the project moved")
    }
}
