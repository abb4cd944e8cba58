//! Whether two stretches of history do the same thing, judged by content alone.
//!
//! History that cannot be read, as in a partial clone, proves nothing, and is no error.

use std::collections::BTreeSet;
use std::ops::Range;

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

/// Lines of a file before an edit, and those that stand for them after it.
type Stretch = (Range<usize>, Range<usize>);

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
                && self.hunks(path).is_some_and(|hunks| other.hunks(path) == Some(hunks))
                && self.is_placed_as(other, path) == Some(true))
    }

    /// Whether `later` has changed a line that this edit wrote, or one next to it.
    pub fn is_touched_by(self, later: &Snapshot, path: &str) -> Option<bool> {
        let made = self.stretches(path, false)?;
        let since = Edit { before: self.after, after: later }.stretches(path, false)?;
        let meet = |a: &Range<usize>, b: &Range<usize>| a.start <= b.end && b.start <= a.end;
        Some(made.iter().any(|(_, wrote)| since.iter().any(|(changed, _)| meet(wrote, changed))))
    }

    /// The same lines in another function are another edit.
    fn is_placed_as(self, other: Self, path: &str) -> Option<bool> {
        let common = Edit { before: self.before, after: other.before }.stretches(path, true)?;
        let corresponds = |ours: usize, theirs: usize| {
            common.iter().any(|(old, new)| {
                (old.start..=old.end).contains(&ours) && new.start + ours - old.start == theirs
            })
        };
        let (ours, theirs) = (self.stretches(path, false)?, other.stretches(path, false)?);
        Some(ours.iter().zip(&theirs).all(|(a, b)| corresponds(a.0.start, b.0.start)))
    }

    /// Those that the edit keeps, or those that it changes.
    fn stretches(self, path: &str, kept: bool) -> Option<Vec<Stretch>> {
        let (before, after) = (read(self.before, path)?, read(self.after, path)?);
        Some(stretches(&lines(&before), &lines(&after), kept))
    }

    fn hunks(self, path: &str) -> Option<Vec<Hunk>> {
        let (before, after) = (read(self.before, path)?, read(self.after, path)?);
        let (old, new) = (lines(&before), lines(&after));
        let hunks = stretches(&old, &new, false).into_iter().map(|(removed, added)| {
            [(&old, removed), (&new, added)].map(|(lines, range)| {
                let around = range.start.saturating_sub(1)..lines.len().min(range.end + 1);
                lines.get(around).unwrap_or_default().concat()
            })
        });
        Some(hunks.collect())
    }
}

fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n').collect()
}

fn stretches(old: &[&[u8]], new: &[&[u8]], kept: bool) -> Vec<Stretch> {
    let steps = similar::capture_diff_slices(Algorithm::Myers, old, new);
    let steps = steps.iter().map(|step| step.as_tag_tuple());
    steps.filter(|step| (step.0 == DiffTag::Equal) == kept).map(|step| (step.1, step.2)).collect()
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
