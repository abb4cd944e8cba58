//! How the project is wired now, whoever wired it.

use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;
use serde_json::Value;

use super::item::{Item, Placed};
use super::record::{Added, Record};
use super::site::Site;
use super::{Host, launch, pre_commit};

/// An item that is in its file, or that should be.
pub struct Wiring {
    pub item: Item,
    pub file: String,
    /// The entry, or what is wrong with it.
    pub entry: Result<Value, String>,
    /// It starts the running `lmp`, or the one on `PATH`, and nothing else.
    pub safe_to_start: bool,
    /// It works here, but names this machine's paths in a tracked file.
    pub leaks_paths: bool,
}

pub fn inspect(site: &Site) -> Result<Vec<Wiring>> {
    let (record, own) = (Record::load(site)?, launch::own_program()?);
    let hosts =
        Host::value_variants().iter().flat_map(|&host| [Item::Server(host), Item::Hooks(host)]);
    let mut wirings = Vec::new();
    for item in hosts.chain([Item::PreCommit]) {
        let added = record.added(item);
        let program = added.map_or(&own, |added| &added.program);
        let Some(placed) = item.place_for(site, program)? else { continue };
        let expected = record.items().contains(&item);
        let entry = match found(site, &placed) {
            Ok(Some(found)) => {
                fault(item, &placed, &found, added).map_or(Ok(found), |fault| Err(fault.to_owned()))
            }
            Ok(None) if expected => Err("the entry is gone".into()),
            Err(cause) if expected => Err(format!("{cause:#}")),
            _ => continue,
        };
        let is = |form: &Value| entry.as_ref() == Ok(form);
        let safe_to_start =
            is(&placed.portable) || (is(&placed.absolute) && launch::is_running(program.as_ref()));
        let leaks_paths = !placed.local && is(&placed.absolute);
        wirings.push(Wiring {
            item,
            file: site.name_of(&placed.path),
            entry,
            safe_to_start,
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
    added: Option<&Added>,
) -> Option<&'static str> {
    let written = added.filter(|added| added.value == *found);
    let program = found["command"].as_str().or(written.map(|added| added.program.as_str()));
    if item == Item::PreCommit && !pre_commit::is_active(&placed.path) {
        Some("it is not executable, so Git skips it")
    } else if matches!(item, Item::Hooks(host) if host.hooks().is_some_and(|hooks| found.get(hooks.stop).is_none()))
    {
        Some("the hook for the end of a turn is gone")
    } else if *found == placed.portable {
        which::which("lmp").is_err().then_some("it calls `lmp`, which is not on PATH")
    } else if program
        .map(Path::new)
        .is_some_and(|program| program.is_absolute() && !program.exists())
    {
        Some("the program that it names is gone")
    } else {
        (written.is_some() && *found != placed.absolute)
            .then_some("it was written before the project moved, or by an older lmp")
    }
}
