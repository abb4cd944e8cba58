//! `lmp:rule/context`: the other files that `check-change` may reach.

use std::time::{Duration, Instant};

use wasmtime::Result;
use wasmtime::component::LinkerInstance;

use super::{Store, charge};
use crate::call::{Reach, State, Subject};
use crate::limits::{self, budget, price};
use crate::{Failure, Side, wire};

/// The arguments of `search`.
type Search = (wire::Side, String, Vec<String>);

pub fn define(mut context: LinkerInstance<'_, State>) -> Result<()> {
    context.func_wrap("list", |mut store, (side, glob): (wire::Side, String)| {
        let (side, started) = (Side::from(side), Instant::now());
        charge(&mut store, price::LIST, bounded("glob", &glob)?)?;
        let reach = reach(&mut store)?;
        let paths = reach.context.list(side, &glob).map_err(Failure::Context)?;
        hand_over(&mut store, side, &paths, started)?;
        Ok((paths,))
    })?;
    context.func_wrap("search", |mut store, (side, glob, needles): Search| {
        let (side, started) = (Side::from(side), Instant::now());
        charge(&mut store, price::LIST, bounded("search", &(needles.join(" ") + &glob))?)?;
        let reach = reach(&mut store)?;
        reach.searches += 1;
        if reach.searches > limits::SEARCHES {
            let excess = format!("searched more than {} times", limits::SEARCHES);
            return Err(Failure::Misuse(excess).into());
        }
        let paths = reach.context.search(side, &glob, &needles).map_err(Failure::Context)?;
        grant(&mut store, 0, started)?;
        hand_over(&mut store, side, &paths, Instant::now())?;
        Ok((paths,))
    })?;
    context.func_wrap("read", |mut store, (side, path): (wire::Side, String)| {
        let (side, started) = (Side::from(side), Instant::now());
        charge(&mut store, price::READ, bounded("path", &path)?)?;
        let reach = reach(&mut store)?;
        let text = reach.context.read(side, &path).map_err(Failure::Context)?;
        if let Some(text) = &text {
            if reach.read.insert((side, path)) {
                grant(
                    &mut store,
                    budget::PER_FILE + text.len() as u64 * budget::PER_BYTE,
                    started,
                )?;
            }
            charge(&mut store, 0, text.len())?;
        }
        Ok((text,))
    })?;
    context.func_wrap("facts", |mut store, (side, path): (wire::Side, String)| {
        charge(&mut store, price::READ, bounded("path", &path)?)?;
        let version = facts(&mut store, (side.into(), path))?;
        charge(&mut store, 0, version.as_ref().map_or(0, fact_bytes))?;
        Ok((version,))
    })?;
    context.func_wrap("stat", |mut store, (side, path): (wire::Side, String)| {
        charge(&mut store, price::READ, bounded("path", &path)?)?;
        Ok((stat(&mut store, (side.into(), path))?,))
    })
}

/// Settles the fuel for a list of paths.
fn hand_over(store: &mut Store<'_>, side: Side, paths: &[String], started: Instant) -> Result<()> {
    let listed = &mut reach(store)?.listed;
    let new = paths.iter().filter(|&path| listed.insert((side, path.clone()))).count();
    if new > 0 {
        grant(store, new as u64 * budget::PER_FILE, started)?;
    }
    charge(store, paths.len() as u64 * price::CALL, paths.iter().map(String::len).sum())
}

/// Hashes a file at most once, as asking costs far less than answering.
fn stat(store: &mut Store<'_>, file: (Side, String)) -> Result<Option<wire::Entry>> {
    let (reach, started) = (reach(store)?, Instant::now());
    if let Some(known) = reach.stats.get(&file) {
        return Ok(Some(known.clone()));
    }
    let Some(stat) = reach.context.stat(file.0, &file.1).map_err(Failure::Context)? else {
        return Ok(None);
    };
    let entry = wire::Entry::from(stat);
    reach.stats.insert(file, entry.clone());
    grant(store, price::READ, started)?;
    Ok(Some(entry))
}

/// Runs `check-file` at most once for a file, as asking costs far less than answering.
fn facts(store: &mut Store<'_>, file: (Side, String)) -> Result<Option<wire::Version>> {
    let reach = reach(store)?;
    if let Some(known) = reach.facts.get(&file) {
        return Ok(Some(known.clone()));
    }
    let started = Instant::now();
    let Some(version) = reach.context.facts(file.0, &file.1).map_err(Failure::Context)? else {
        return Ok(None);
    };
    let version = wire::Version::from(&version);
    reach.facts.insert(file, version.clone());
    grant(store, budget::PER_FILE + fact_bytes(&version) as u64 * budget::PER_FACT_BYTE, started)?;
    Ok(Some(version))
}

fn fact_bytes(version: &wire::Version) -> usize {
    version.facts.as_ref().map_or(0, Vec::len)
}

fn reach<'a>(store: &'a mut Store<'_>) -> Result<&'a mut Reach, Failure> {
    match &mut store.data_mut().subject {
        Subject::Change(reach) => Ok(reach),
        _ => Err(Failure::Misuse("asked for another file outside `check-change`".into())),
    }
}

/// The length of a name that will be copied into the evidence.
fn bounded(what: &str, name: &str) -> Result<usize, Failure> {
    match name.len() {
        length @ ..=limits::PATH_BYTES => Ok(length),
        length => Err(Failure::Misuse(format!("asked for a {what} of {length} bytes"))),
    }
}

/// New input earns fuel and the time to spend it. The time taken to fetch it is not the rule's.
fn grant(store: &mut Store<'_>, standard_fuel: u64, fetch_started: Instant) -> Result<()> {
    let state = store.data_mut();
    let fuel = standard_fuel * u64::from(state.limits.fuel);
    state.fuel += fuel;
    state.extra_time +=
        fetch_started.elapsed() + Duration::from_nanos(fuel * limits::NANOS_PER_FUEL);
    store.set_fuel(store.get_fuel()? + fuel)
}
