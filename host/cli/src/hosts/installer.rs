//! Adds and removes items, never touching what LMP did not write.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::item::{Item, Placed};
use super::record::{Added, Record};
use super::report::{Outcome, Status};
use super::site::Site;
use super::{launch, pre_commit};

pub struct Installer<'a> {
    pub site: &'a Site,
    pub record: Record,
}

impl Installer<'_> {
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
            let status = self.take_out(item, &placed, &added).transpose();
            outcome = status.map(|status| self.outcome(item, &placed, status, EDITED));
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
        let (status, added) = match self.put_in(item, placed) {
            Ok((status, added)) => (Ok(status), added),
            Err(cause) => (Err(cause), None),
        };
        let mut outcome = self.outcome(item, placed, status, TAKEN);
        if let (Item::PreCommit, Some(reason)) = (item, &mut outcome.reason) {
            reason.push_str("\nOr have that hook run `lmp hook git`.");
        }
        self.record.note(outcome.clone(), added);
        // After every item, so that an interruption leaves nothing unrecorded.
        self.record.save(self.site)?;
        Ok(outcome)
    }

    fn put_in(&mut self, item: Item, placed: &Placed) -> Result<(Status, Option<Added>)> {
        let Placed { path, part, portable, .. } = placed;
        let wanted = placed.wanted();
        let missing: Vec<_> =
            path.ancestors().take_while(|path| path.symlink_metadata().is_err()).collect();
        if item == Item::PreCommit {
            pre_commit::make_room(self.site, path)?;
        }
        let text = self.site.read(path)?;
        let text = text.as_deref().unwrap_or_default();
        let earlier = self.record.added(item);
        let is_ours = |found: &Value| {
            let ours = [Some(&placed.absolute), Some(portable), earlier.map(|added| &added.value)];
            // Markers say whose a block is, and in Git's own files nobody else has a use for it.
            item == Item::Exclusions
                || ours.into_iter().flatten().any(|ours| part.is_within(found, ours))
        };
        let status = match part.read(text)? {
            None => Status::Added,
            Some(found) if found == *wanted || (found == *portable && earlier.is_none()) => {
                return Ok((Status::Unchanged, None));
            }
            Some(found) if is_ours(&found) => Status::Updated,
            // A team may reword its instructions.
            Some(_) if item == Item::Instructions => return Ok((Status::Unchanged, None)),
            Some(_) => return Ok((Status::Conflict, None)),
        };
        let earlier = earlier.filter(|_| status == Status::Updated);
        let mut scaffold = earlier.map(|added| added.scaffold.clone()).unwrap_or_default();
        let mut edited = part.write(text, wanted, &mut scaffold)?;
        if text.is_empty() && !edited.ends_with('\n') {
            edited.push('\n');
        }
        self.site.write(path, &edited)?;
        self.record.created.extend(missing.into_iter().map(|path| self.site.name_of(path)));
        Ok((
            status,
            Some(Added { value: wanted.clone(), scaffold, program: launch::own_program()? }),
        ))
    }

    fn take_out(&mut self, item: Item, placed: &Placed, added: &Added) -> Result<Option<Status>> {
        let Placed { path, part, .. } = placed;
        let text = self.site.read(path)?.unwrap_or_default();
        match part.read(&text)? {
            None => return Ok(None),
            Some(found) if !part.is_within(&found, &added.value) => {
                return Ok(Some(Status::Conflict));
            }
            Some(_) => {}
        }
        let rest = part.remove(&text, &added.scaffold)?;
        self.site.write(path, &rest)?;
        if item == Item::PreCommit {
            pre_commit::restore(self.site, path)?;
        }
        if rest == pre_commit::SHEBANG
            || rest.chars().all(|c| c.is_whitespace() || "{}".contains(c))
        {
            self.delete_if_created(path)?;
        }
        Ok(Some(Status::Removed))
    }

    fn delete_if_created(&mut self, file: &Path) -> Result<()> {
        if !self.record.created.remove(&self.site.name_of(file)) {
            return Ok(());
        }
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
    ) -> Outcome {
        let (status, reason) = match status {
            Ok(Status::Conflict) => (Status::Conflict, Some(conflict.to_owned())),
            Ok(status) => (status, None),
            Err(cause) => (
                Status::Skipped,
                Some(format!("Left alone, as {cause:#}. Mend that and run this again.")),
            ),
        };
        Outcome { item, file: self.site.name_of(&placed.path), status, reason }
    }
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
