//! Whether two stretches of history do the same thing, judged by content alone.
//!
//! History that cannot be read, as in a partial clone, proves nothing, and is no error.

use std::collections::BTreeSet;

use lmp_scope::{CommitId, EntryKind, Repository, Snapshot};
use similar::{Algorithm, DiffTag};

use crate::limits;

/// What turns one snapshot's files into another's.
#[derive(Clone, Copy)]
pub struct Edit<'a> {
    pub before: &'a Snapshot,
    pub after: &'a Snapshot,
}

/// The lines that one part of an edit takes out and puts in, each with a line on either side.
type Hunk = [Vec<u8>; 2];

impl Edit<'_> {
    /// Under both names, for a file that it renames.
    pub fn paths(self) -> Option<BTreeSet<String>> {
        let changes = lmp_scope::changes(self.before, self.after).ok()?;
        let entries = changes.into_iter().flat_map(|it| it.base.into_iter().chain(it.head));
        Some(entries.map(|entry| entry.path.to_string()).collect())
    }

    pub fn is_same_as(self, other: Self) -> bool {
        self.paths().is_some_and(|paths| {
            other.paths().as_ref() == Some(&paths)
                && paths.iter().all(|path| self.is_same_in(other, path))
        })
    }

    /// The two make the same change to a file, though the rest of it may differ between them.
    pub fn is_same_in(self, other: Self, path: &str) -> bool {
        let versions = |edit: Self| [edit.before, edit.after].map(|side| version(side, path));
        let (ours, theirs) = (versions(self), versions(other));
        let modes = |versions: &[Option<Version>; 2]| {
            versions
                .each_ref()
                .map(|it| it.as_ref().map(|(kind, executable, _)| (*kind, *executable)))
        };
        ours == theirs
            || (modes(&ours) == modes(&theirs)
                && self.hunks(path).is_some_and(|hunks| other.hunks(path) == Some(hunks)))
    }

    fn hunks(self, path: &str) -> Option<Vec<Hunk>> {
        let (before, after) = (read(self.before, path)?, read(self.after, path)?);
        let [old, new] = [&before, &after]
            .map(|bytes| Vec::from_iter(bytes.split_inclusive(|&byte| byte == b'\n')));
        let steps = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
        let changed =
            steps.iter().map(|step| step.as_tag_tuple()).filter(|it| it.0 != DiffTag::Equal);
        let hunks = changed.map(|(_, removed, added)| {
            [(&old, removed), (&new, added)].map(|(lines, range)| {
                let around = range.start.saturating_sub(1)..lines.len().min(range.end + 1);
                lines.get(around).unwrap_or_default().concat()
            })
        });
        Some(hunks.collect())
    }
}

/// A commit and its first parents, newest first.
pub struct Line {
    pub commits: Vec<CommitId>,
    pub snapshots: Vec<Snapshot>,
}

impl Line {
    /// It ends at `oldest`, or where history or the search does.
    pub fn down_from(git: &Repository, newest: &CommitId, oldest: Option<&CommitId>) -> Self {
        let parent = |commit: &CommitId| match Some(commit) == oldest {
            true => None,
            false => git.parents(commit).ok()?.into_iter().next(),
        };
        let commits = std::iter::successors(Some(newest.clone()), parent);
        let commits = Vec::from_iter(commits.take(limits::SEARCHED_COMMITS + 1));
        Self { snapshots: commits.iter().map(|commit| git.commit(commit)).collect(), commits }
    }

    /// The places of the newest commits that change a file.
    pub fn touching(&self, path: &str) -> Vec<usize> {
        let versions = Vec::from_iter(self.snapshots.iter().map(|side| version(side, path)));
        let places = (1..versions.len()).filter(|&at| versions[at - 1] != versions[at]);
        places.map(|at| at - 1).take(limits::SEARCHED_VERSIONS).collect()
    }
}

pub type Version = (EntryKind, bool, Option<String>);

pub fn version(side: &Snapshot, path: &str) -> Option<Version> {
    let entry = side.get(path).ok()??;
    Some((entry.kind, entry.is_executable(), side.object_id(&entry)))
}

/// Equal edits change a file's size alike, which rules out nearly all others without a diff.
pub fn size(side: &Snapshot, path: &str) -> i64 {
    read(side, path).map_or(0, |bytes| bytes.len() as i64)
}

pub fn read(side: &Snapshot, path: &str) -> Option<Vec<u8>> {
    side.read(&side.get(path).ok()??, limits::DIFFED_BYTES).ok()
}
