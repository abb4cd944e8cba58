//! Lists the files of a commit.

use std::borrow::Cow;

use gix::ObjectId;
use gix::index::entry::Mode;
use gix::objs::{Kind, TreeRefIter};

use super::staged::{Staged, kind_of};
use super::{CommitId, Repository};
use crate::entry::Source;
use crate::path::printable;
use crate::snapshot::Selection;
use crate::{Entry, ScopeError, WorkspacePath, limits};

impl Repository {
    pub(crate) fn list_commit(
        &self,
        commit: &CommitId,
        selection: Selection<'_>,
    ) -> Result<Vec<Entry>, ScopeError> {
        let top = self.with(|repo| {
            let tree = repo.find_commit(commit.0).and_then(|found| found.tree_id());
            let tree = tree.map_err(|error| ScopeError::git(format!("read {commit}"), error))?;
            Ok(tree.detach())
        })?;
        // The index only spares us reading trees, so a commit is listed even if it is damaged.
        let staged = match selection {
            Selection::Visible("") => self.staged().ok(),
            _ => self.0.staged.get(),
        };
        let mut lister = Lister::new(self, Some(selection), staged);
        if let Some(root) = self.subtree(top, self.prefix())? {
            lister.folder(root, "", true, 0)?;
        }
        Ok(lister.entries)
    }

    /// Every file of a tree, as if it were at `folder`, which is empty or ends in `/`.
    pub(super) fn list_tree(&self, tree: ObjectId, folder: &str) -> Result<Vec<Entry>, ScopeError> {
        let mut lister = Lister::new(self, None, None);
        lister.folder(tree, folder, true, 0)?;
        Ok(lister.entries)
    }

    pub(super) fn subtree(
        &self,
        mut id: ObjectId,
        path: &str,
    ) -> Result<Option<ObjectId>, ScopeError> {
        for name in path.split_terminator('/') {
            let tree = self.object(path, id, Kind::Tree)?;
            let children = TreeRefIter::from_bytes(&tree, self.hash_kind()).entries();
            let children = children.map_err(|e| ScopeError::git(format!("read tree {id}"), e))?;
            let mut folders = children.iter().filter(|child| child.mode.is_tree());
            match folders.find(|child| printable(child.filename) == name) {
                Some(child) => id = child.oid.to_owned(),
                None => return Ok(None),
            }
        }
        Ok(Some(id))
    }
}

struct Lister<'a> {
    git: &'a Repository,
    selection: Option<Selection<'a>>,
    staged: Option<&'a Staged>,
    entries: Vec<Entry>,
    visited: usize,
}

impl<'a> Lister<'a> {
    fn new(
        git: &'a Repository,
        selection: Option<Selection<'a>>,
        staged: Option<&'a Staged>,
    ) -> Self {
        Self { git, selection, staged, entries: Vec::new(), visited: 0 }
    }

    fn folder(
        &mut self,
        id: ObjectId,
        folder: &str,
        utf8: bool,
        depth: usize,
    ) -> Result<(), ScopeError> {
        if depth > limits::MAX_DEPTH {
            let path = folder.to_owned();
            return Err(ScopeError::TooDeep { path });
        }
        let selection = self.selection;
        let selected = |path: &WorkspacePath| selection.is_none_or(|s| s.contains(path));
        if let Some(same) = self.staged.and_then(|staged| staged.files_of_tree(folder, id)) {
            let files = same.iter().filter(|file| selected(&file.path));
            self.entries.reserve(same.len());
            (self.entries).extend(files.map(|file| file.entry(Source::Object(file.id))));
            return Ok(());
        }

        let damaged = |cause: String| ScopeError::git(format!("read tree {id}"), cause);
        let tree = self.git.object(folder, id, Kind::Tree)?;
        let mut path = folder.to_owned();
        for child in TreeRefIter::from_bytes(&tree, self.git.hash_kind()) {
            let child = child.map_err(|error| damaged(error.to_string()))?;
            // Folders count too: trees of empty trees can be as endless as trees of files.
            self.visited += 1;
            if self.visited > 2 * limits::MAX_FILES {
                return Err(ScopeError::TooManyFiles);
            }
            let name = printable(child.filename);
            let utf8 = utf8 && matches!(name, Cow::Borrowed(_));
            path.truncate(folder.len());
            path.push_str(&name);
            if !selection.is_none_or(|selection| selection.reaches(&path)) {
                continue;
            }
            if child.mode.is_tree() {
                path.push('/');
                self.folder(child.oid.to_owned(), &path, utf8, depth + 1)?;
                continue;
            }
            let path = WorkspacePath::exact(&path)
                .ok_or_else(|| damaged(format!("{path:?} is not a valid path")))?;
            let mode = Mode::from(child.mode);
            if selected(&path) {
                self.entries.push(Entry {
                    path,
                    kind: kind_of(mode, utf8),
                    executable: mode == Mode::FILE_EXECUTABLE,
                    source: Source::Object(child.oid.to_owned()),
                });
            }
        }
        Ok(())
    }
}
