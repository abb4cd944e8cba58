use std::cmp::Ordering;

use rayon::prelude::*;

use crate::{Entry, ScopeError, Snapshot, WorkspacePath, renames};

/// One file on the two sides of a change. At least one side is present.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    /// Absent for an added file. Its path differs from the head's after a rename.
    pub base: Option<Entry>,
    /// Absent for a deleted file.
    pub head: Option<Entry>,
}

/// The files that differ between two snapshots, with renames paired, sorted by path.
///
/// A file that cannot be read counts as changed, so that whoever reads it next meets the error.
/// A base version that the clone lacks is an error: without it, a removed test would go unseen.
pub fn changes(base: &Snapshot, head: &Snapshot) -> Result<Vec<Change>, ScopeError> {
    // The head goes first: it reads the index, from which a commit's listing is mostly copied.
    let after = head.entries()?;
    let before = base.entries()?;
    let sides = Sides::new(base, head);
    let Alignment { deleted, added, doubtful } = align(before, after);

    let modified = doubtful
        .into_par_iter()
        .filter(|(old, new)| sides.differ(old, new))
        .map(|(old, new)| (Some(old), Some(new)));
    let mut pairs: Vec<_> = modified.collect();
    pairs.extend(renames::pair(&sides, &deleted, &added));
    for pair in &pairs {
        match pair {
            // Git fetches neither side of a file that only moved or changed its mode.
            (Some(old), Some(new)) if old.known_id() == new.known_id() => {}
            (Some(old), _) => base.require(old)?,
            (None, _) => {}
        }
    }
    let mut changes: Vec<_> = pairs
        .into_iter()
        .map(|(old, new)| Change { base: old.cloned(), head: new.cloned() })
        .collect();
    changes.sort_by(|a, b| a.path().cmp(&b.path()));
    Ok(changes)
}

/// Whether there is any change. It needs none of the base's contents.
pub fn differ(base: &Snapshot, head: &Snapshot) -> Result<bool, ScopeError> {
    let after = head.entries()?;
    let Alignment { deleted, added, doubtful } = align(base.entries()?, after);
    let sides = Sides::new(base, head);
    Ok(!deleted.is_empty()
        || !added.is_empty()
        || doubtful.into_par_iter().any(|(old, new)| sides.differ(old, new)))
}

impl Change {
    fn path(&self) -> Option<&WorkspacePath> {
        let entry = self.head.as_ref().or(self.base.as_ref());
        entry.map(|entry| &entry.path)
    }
}

pub(crate) struct Sides<'a> {
    pub base: &'a Snapshot,
    pub head: &'a Snapshot,
    pub hash: gix::hash::Kind,
}

impl<'a> Sides<'a> {
    fn new(base: &'a Snapshot, head: &'a Snapshot) -> Self {
        let git = base.repository().or(head.repository());
        let hash = git.map_or(gix::hash::Kind::Sha256, |git| git.hash_kind());
        Self { base, head, hash }
    }

    fn differ(&self, old: &Entry, new: &Entry) -> bool {
        if old.kind != new.kind || old.executable != new.executable {
            return true;
        }
        let old = self.base.identify(old, self.hash);
        old.is_none() || old != self.head.identify(new, self.hash)
    }
}

#[derive(Default)]
struct Alignment<'a> {
    deleted: Vec<&'a Entry>,
    added: Vec<&'a Entry>,
    /// On both sides, and not known to be equal.
    doubtful: Vec<(&'a Entry, &'a Entry)>,
}

fn align<'a>(mut before: &'a [Entry], mut after: &'a [Entry]) -> Alignment<'a> {
    let mut result = Alignment::default();
    while let ([old, older @ ..], [new, newer @ ..]) = (before, after) {
        let order = if old.path.is_shared_with(&new.path) {
            Ordering::Equal
        } else {
            old.path.cmp(&new.path)
        };
        match order {
            Ordering::Less => {
                result.deleted.push(old);
                before = older;
            }
            Ordering::Greater => {
                result.added.push(new);
                after = newer;
            }
            Ordering::Equal => {
                let alike = old.kind == new.kind && old.executable == new.executable;
                if !(alike && old.known_id().is_some() && old.known_id() == new.known_id()) {
                    result.doubtful.push((old, new));
                }
                (before, after) = (older, newer);
            }
        }
    }
    result.deleted.extend(before);
    result.added.extend(after);
    result
}
