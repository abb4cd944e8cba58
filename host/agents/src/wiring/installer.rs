//! Adds and removes items, never touching what LMP did not write.
//!
//! The record is saved before each file is, and each file is replaced in one step. So wherever a run
//! is killed, the next one knows what is LMP's and finishes the work.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use lmp_trust::disk::Lock;
use serde_json::Value;

use super::item::{Item, Placed};
use super::record::{Added, Record};
use super::report::{Outcome, Status};
use super::script::{self, Room};
use crate::launch;
use crate::site::{Kind, Site, is_out_of_room};

pub struct Installer<'a> {
    site: &'a Site,
    record: Record,
    _turn: Vec<Lock>,
}

impl<'a> Installer<'a> {
    pub fn new(site: &'a Site) -> Result<Self> {
        let turn = site.lock()?;
        Ok(Self { site, record: Record::load(site)?, _turn: turn })
    }

    /// What earlier runs were asked for.
    pub fn known(&self) -> Vec<Item> {
        self.record.items()
    }

    /// `None` where the item has no place.
    pub fn add(&mut self, item: Item) -> Result<Option<Outcome>> {
        item.place(self.site)?.map(|placed| self.add_placed(item, &placed)).transpose()
    }

    /// `None` where there was nothing of LMP's to remove.
    pub fn remove(&mut self, item: Item) -> Result<Option<Outcome>> {
        let mut outcome = None;
        if let (Some(added), Some(placed)) =
            (self.record.added(item).cloned(), item.place(self.site)?)
        {
            self.site.sweep(&placed.path);
            let status = self.take_out(item, &placed, &added).transpose();
            outcome =
                status.map(|status| self.outcome(item, &placed, status, EDITED)).transpose()?;
        }
        // What was left in place is still LMP's to remove on another day.
        if outcome.as_ref().is_none_or(|outcome| outcome.status == Status::Removed) {
            self.record.forget(item);
        }
        self.record.save(self.site)?;
        Ok(outcome)
    }

    /// Has Git ignore exactly those files in which LMP has written this machine's paths.
    pub fn update_exclusions(&mut self) -> Result<Option<Outcome>> {
        let mut patterns = Vec::new();
        for item in self.record.items() {
            if let (Some(added), Some(placed)) = (self.record.added(item), item.place(self.site)?)
                && placed.local
                && added.value != placed.portable
            {
                patterns
                    .extend(self.site.in_work_tree(&placed.path).map(|path| ignore_pattern(&path)));
            }
        }
        patterns.sort();
        patterns.dedup();
        match Item::Exclusions.place(self.site)? {
            Some(placed) if !patterns.is_empty() => self
                .add_placed(
                    Item::Exclusions,
                    &Placed { portable: patterns.concat().into(), ..placed },
                )
                .map(Some),
            _ => self.remove(Item::Exclusions),
        }
    }

    fn add_placed(&mut self, item: Item, placed: &Placed) -> Result<Outcome> {
        self.site.sweep(&placed.path);
        let before = self.record.clone();
        let status = self.put_in(item, placed);
        if status.is_err() {
            self.record = before;
        }
        let added = self.record.added(item).filter(|_| status.is_ok());
        let settled = added.map(|added| Added { replaces: None, ..added.clone() });
        let mut outcome = self.outcome(item, placed, status, TAKEN)?;
        if let (Item::PreCommit | Item::Manager(_), Some(reason)) = (item, &mut outcome.reason) {
            reason.push_str("\nOr have that hook run `lmp hook git`.");
        }
        self.record.note(outcome.clone(), settled);
        self.record.save(self.site)?;
        Ok(outcome)
    }

    fn put_in(&mut self, item: Item, placed: &Placed) -> Result<Status> {
        let (site, Placed { path, part, .. }) = (self.site, placed);
        let Room { text, displaces } = match item.is_script() {
            true => script::find_room(site, path, &**part)?,
            false => Room { text: site.read(path)?.unwrap_or_default(), displaces: false },
        };
        let found = part.read(&text)?;
        let earlier = self.record.added(item).filter(|_| found.is_some());
        let value = match &found {
            None if item.is_done_by_hand(&text) => return Ok(Status::Unchanged),
            None => placed.wanted().clone(),
            // The team's, though not yet committed.
            Some(found) if earlier.is_none() && placed.has(found, &placed.portable) => {
                return Ok(Status::Unchanged);
            }
            Some(found) => match updated(item, placed, found, earlier) {
                Some(value) if value == *found => return Ok(Status::Unchanged),
                Some(value) => value,
                None if item.may_be_reworded() => return Ok(Status::Unchanged),
                None => return Ok(Status::Conflict),
            },
        };
        let mut scaffold = earlier.map(|added| added.scaffold.clone()).unwrap_or_default();
        let replaces = earlier.map(|added| added.replaces.as_ref().unwrap_or(&added.value).clone());
        let mut edited = part.write(&text, &value, &mut scaffold)?;
        if text.is_empty() && !edited.ends_with('\n') {
            edited.push('\n');
        }

        let status = if found.is_some() { Status::Updated } else { Status::Added };
        let (value, program) = (placed.wanted().clone(), launch::own_program()?);
        let outcome = Outcome { item, file: site.name_of(path), status, reason: None };
        self.record.note(outcome, Some(Added { value, scaffold, program, replaces }));
        let missing = path.ancestors().take_while(|path| path.symlink_metadata().is_err());
        self.record.created.extend(missing.map(|path| site.name_of(path)));
        self.record.save(site)?;

        let kind = if item.is_script() { Kind::Program } else { Kind::Text };
        let write = || site.write(path, &edited, kind);
        if displaces { script::displace(path, write) } else { write() }.map(|()| status)
    }

    fn take_out(&mut self, item: Item, placed: &Placed, added: &Added) -> Result<Option<Status>> {
        let Placed { path, part, .. } = placed;
        let text = self.site.read(path)?.unwrap_or_default();
        let mut ours = added.replaces.iter().chain([&added.value]);
        match part.read(&text)? {
            None => return Ok(None),
            Some(found) if !ours.any(|ours| part.is_within(&found, ours)) => {
                return Ok(Some(Status::Conflict));
            }
            Some(_) => {}
        }
        let rest = part.remove(&text, &added.scaffold)?;
        let is_bare =
            rest == script::SHEBANG || rest.chars().all(|c| c.is_whitespace() || "{}".contains(c));
        if item.is_script() && script::is_stand_in(&rest) {
            script::restore(path)?;
        } else if is_bare && self.record.created.remove(&self.site.name_of(path)) {
            self.delete(path)?;
        } else {
            self.site.write(path, &rest, Kind::Text)?;
        }
        Ok(Some(Status::Removed))
    }

    /// Deletes a file that LMP made, and the folders that it made for it.
    fn delete(&mut self, file: &Path) -> Result<()> {
        fs::remove_file(file).context("it cannot be deleted")?;
        for folder in file.ancestors().skip(1) {
            let name = self.site.name_of(folder);
            // Removing a folder fails unless it is empty.
            if !self.record.created.contains(&name) || fs::remove_dir(folder).is_err() {
                break;
            }
            self.record.created.remove(&name);
        }
        Ok(())
    }

    fn outcome(
        &self,
        item: Item,
        placed: &Placed,
        status: Result<Status>,
        conflict: &str,
    ) -> Result<Outcome> {
        let file = self.site.name_of(&placed.path);
        let (status, reason) = match status {
            Ok(Status::Conflict) => (Status::Conflict, Some(conflict.to_owned())),
            Ok(status) => (status, None),
            Err(cause) if is_out_of_room(&cause) => return Err(cause.context(file)),
            Err(cause) => (
                Status::Skipped,
                Some(format!("Left alone, as {cause:#}. Mend that and run this again.")),
            ),
        };
        Ok(Outcome { item, file, status, reason })
    }
}

/// What was found, brought up to date; `None` if it is not LMP's.
fn updated(item: Item, placed: &Placed, found: &Value, earlier: Option<&Added>) -> Option<Value> {
    // Markers say whose a block is, and in Git's own files nobody else has a use for it.
    if item == Item::Exclusions {
        return Some(placed.wanted().clone());
    }
    let written = earlier.into_iter().flat_map(|added| added.replaces.iter().chain([&added.value]));
    let mut forms = written.chain([&placed.absolute, &placed.portable]);
    forms.find_map(|ours| placed.part.updated(found, ours, placed.wanted()))
}

const TAKEN: &str = "Left alone, as it has a different entry for LMP. To replace that, delete it and run this again.";
const EDITED: &str = "Left alone, as the entry was edited after LMP wrote it. Remove it by hand.";

/// A line of an ignore file that matches this one path.
fn ignore_pattern(path: &str) -> String {
    let mut pattern = String::from("/");
    for c in path.chars() {
        if "\\*?[".contains(c) {
            pattern.push('\\');
        }
        pattern.push(if c == '\n' { '?' } else { c });
    }
    pattern + "\n"
}
