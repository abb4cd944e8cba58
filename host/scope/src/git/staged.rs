//! The index, reduced to the workspace.

use std::borrow::Cow;

use gix::ObjectId;
use gix::index::entry::stat::Time;
use gix::index::entry::{Flags, Mode, Stat};
use gix::index::extension::Tree;

use super::Repository;
use crate::entry::Source;
use crate::path::{printable, starting_with};
use crate::snapshot::Selection;
use crate::{Entry, EntryKind, ScopeError, SkipReason, WorkspacePath};

pub(crate) struct Staged {
    /// Sorted by path, one for each.
    pub files: Vec<Tracked>,
    /// When the index was written. A file touched at that moment may have changed unnoticed.
    pub written: Time,
    /// Git's record of which folders' entries equal which trees, from the workspace down.
    trees: Option<Tree>,
}

pub(crate) struct Tracked {
    pub path: WorkspacePath,
    pub kind: EntryKind,
    pub executable: bool,
    pub state: State,
    pub id: ObjectId,
    pub stat: Stat,
}

/// "Assume unchanged" has no state of its own: such a file is examined like any other.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
    Staged,
    /// Staged, and not expected on disk.
    SkipWorktree,
    /// Named by `git add -N`, with no contents yet.
    IntentToAdd,
    Conflicted,
}

impl Repository {
    pub(crate) fn staged(&self) -> Result<&Staged, ScopeError> {
        if let Some(staged) = self.0.staged.get() {
            return Ok(staged);
        }
        let staged = self.read_index().map_err(|e| e.relative_to(self.top()))?;
        Ok(self.0.staged.get_or_init(|| staged))
    }

    fn read_index(&self) -> Result<Staged, ScopeError> {
        let damaged = |cause: String| ScopeError::git("read the index", cause);
        let options = gix::index::decode::Options { thread_limit: Some(1), ..Default::default() };
        // Git, too, leaves the checksum to `git fsck`; it would cost more than all the rest.
        let index =
            gix::index::File::at_or_default(&self.0.index_file, self.hash_kind(), true, options)
                .map_err(|error| damaged(format!("{error:#}")))?;

        let prefix = self.prefix();
        let mut files = Vec::<Tracked>::new();
        files.reserve(if prefix.is_empty() { index.entries().len() } else { 0 });
        for entry in index.entries() {
            let full = printable(entry.path(&index));
            if entry.mode.is_sparse() {
                files.extend(self.sparse_folder(&full, entry.id)?);
                continue;
            }
            let Some(path) = full.strip_prefix(prefix) else {
                continue;
            };
            let state = State::of(entry.flags);
            if state == State::Conflicted && files.last().is_some_and(|f| f.path.as_str() == path) {
                continue;
            }
            let utf8 = matches!(full, Cow::Borrowed(_)) || !path.contains('\u{fffd}');
            files.push(Tracked {
                path: WorkspacePath::exact(path)
                    .ok_or_else(|| damaged(format!("{path:?} is not a valid path")))?,
                kind: kind_of(entry.mode, utf8),
                executable: entry.mode == Mode::FILE_EXECUTABLE,
                state,
                id: entry.id,
                stat: entry.stat,
            });
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));

        let written = index.timestamp();
        Ok(Staged {
            files,
            written: Time { secs: written.unix_seconds() as u32, nsecs: written.nanoseconds() },
            trees: index.tree().and_then(|top| descend(top, prefix)).cloned(),
        })
    }

    /// A sparse index has one entry for a whole folder outside the checkout.
    fn sparse_folder(&self, folder: &str, tree: ObjectId) -> Result<Vec<Tracked>, ScopeError> {
        let entries = if let Some(inside) = folder.strip_prefix(self.prefix()) {
            self.list_tree(tree, inside)?
        } else if let Some(rest) = self.prefix().strip_prefix(folder)
            && let Some(root) = self.subtree(tree, rest)?
        {
            self.list_tree(root, "")?
        } else {
            Vec::new()
        };
        let files = entries.into_iter().filter_map(|entry| {
            Some(Tracked {
                id: entry.known_id()?,
                path: entry.path,
                kind: entry.kind,
                executable: entry.executable,
                state: State::SkipWorktree,
                stat: Stat::default(),
            })
        });
        Ok(files.collect())
    }
}

impl Staged {
    pub fn get(&self, path: &str) -> Option<&Tracked> {
        let found = (self.files).binary_search_by(|file| file.path.as_str().cmp(path));
        found.ok().map(|at| &self.files[at])
    }

    pub fn selected(&self, selection: Selection<'_>) -> impl Iterator<Item = &Tracked> {
        let similar = starting_with(&self.files, selection.top(), |file| &file.path);
        (similar.iter()).filter(move |file| selection.contains(&file.path))
    }

    pub fn list(&self, selection: Selection<'_>) -> Result<Vec<Entry>, ScopeError> {
        let entries = self.selected(selection).filter_map(|file| match file.state {
            State::Staged | State::SkipWorktree => Some(Ok(file.entry(Source::Object(file.id)))),
            State::IntentToAdd => None,
            State::Conflicted => Some(Err(ScopeError::Conflict { path: file.path.to_string() })),
        });
        entries.collect()
    }

    /// The files below `folder`, if they are known to be exactly those of `tree`.
    pub(super) fn files_of_tree(&self, folder: &str, tree: ObjectId) -> Option<&[Tracked]> {
        let known = descend(self.trees.as_ref()?, folder)?;
        let files = starting_with(&self.files, folder, |file| &file.path);
        let complete = known.num_entries? as usize == files.len();
        (complete && known.id == tree).then_some(files)
    }
}

impl Tracked {
    pub fn entry(&self, source: Source) -> Entry {
        Entry { path: self.path.clone(), kind: self.kind, executable: self.executable, source }
    }

    /// The staged contents, where there is exactly one version of them.
    pub fn contents(&self) -> Option<ObjectId> {
        matches!(self.state, State::Staged | State::SkipWorktree).then_some(self.id)
    }
}

impl State {
    fn of(flags: Flags) -> Self {
        if flags.intersects(Flags::STAGE_MASK) {
            Self::Conflicted
        } else if flags.contains(Flags::INTENT_TO_ADD) {
            Self::IntentToAdd
        } else if flags.contains(Flags::SKIP_WORKTREE) {
            Self::SkipWorktree
        } else {
            Self::Staged
        }
    }
}

pub(super) fn kind_of(mode: Mode, utf8_name: bool) -> EntryKind {
    match mode {
        Mode::SYMLINK => EntryKind::Skipped(SkipReason::Symlink),
        Mode::COMMIT => EntryKind::Skipped(SkipReason::Submodule),
        _ if utf8_name => EntryKind::File,
        _ => EntryKind::Skipped(SkipReason::NonUtf8Name),
    }
}

fn descend<'a>(top: &'a Tree, folder: &str) -> Option<&'a Tree> {
    folder.split_terminator('/').try_fold(top, |tree, name| {
        (tree.children.iter()).find(|child| child.name.as_slice() == name.as_bytes())
    })
}
