//! One parallel pass over the folders, which finds untracked files and examines tracked ones.
//!
//! Each folder is listed once, each tracked file costs one `stat` relative to its open folder, and
//! no file is opened but `.gitignore`. Links are never entered.

use std::borrow::Cow;
use std::fs::{self, DirEntry, FileType};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use gix::index::entry::stat::Time;
use rayon::prelude::*;

use super::disk::{is_executable, is_untouched, read_pattern_file};
use super::ignores::Ignores;
use crate::entry::Source;
use crate::error::is_gone;
use crate::git::{Tracked, is_repository};
use crate::path::{printable, starting_with};
use crate::snapshot::Selection;
use crate::{
    ARTIFACTS_FOLDER, Entry, EntryKind, Repository, ScopeError, SkipReason, TELEMETRY_FOLDER,
    WorkspacePath, limits,
};

/// Entries of one folder that are worth handing to another thread.
const BATCH: usize = 256;

pub(super) fn list(
    root: &Path,
    git: Option<&Repository>,
    selection: Selection<'_>,
) -> Result<Vec<Entry>, ScopeError> {
    let staged = git.map(Repository::staged).transpose()?;
    let uses_ignores = matches!(selection, Selection::Visible(_));
    let ignores = match git {
        Some(git) if uses_ignores => Ignores::above(git)?,
        _ => Ignores::none(),
    };
    let walk = Walk {
        root,
        git,
        selection,
        uses_ignores,
        written: staged.map(|staged| staged.written).unwrap_or_default(),
        seen: AtomicUsize::new(0),
    };
    let top = Folder {
        on_disk: root.to_owned(),
        path: String::new(),
        utf8: true,
        ignored: false,
        depth: 0,
        tracked: staged.map_or(&[], |staged| &staged.files),
    };
    let items = walk.folder(&top, &ignores)?;
    let mut entries = Vec::with_capacity(walk.seen.into_inner());
    flatten(items, &mut entries);
    Ok(entries)
}

struct Walk<'a> {
    root: &'a Path,
    git: Option<&'a Repository>,
    selection: Selection<'a>,
    uses_ignores: bool,
    written: Time,
    seen: AtomicUsize,
}

struct Folder<'a> {
    on_disk: PathBuf,
    /// Empty, or ending in `/`.
    path: String,
    utf8: bool,
    ignored: bool,
    depth: usize,
    /// The tracked files at any depth below it.
    tracked: &'a [Tracked],
}

struct Child {
    /// A folder's ends in `/`, which makes children sort as their paths do.
    name: String,
    utf8: bool,
    file_type: FileType,
    handle: DirEntry,
}

enum Item<'a> {
    Entry(Entry),
    Unlisted(Box<Folder<'a>>),
    Listed(Vec<Item<'a>>),
}

impl<'a> Walk<'a> {
    fn folder(&self, folder: &Folder<'a>, outer: &Ignores) -> Result<Vec<Item<'a>>, ScopeError> {
        if folder.depth > limits::MAX_DEPTH {
            let path = folder.path.clone();
            return Err(ScopeError::TooDeep { path });
        }
        let untracked = folder.depth > 0 && folder.tracked.is_empty();
        let mut children = match self.children(folder) {
            Ok(children) => children,
            Err(error) if folder.depth > 0 && is_gone(&error) => return Ok(Vec::new()),
            Err(error) if untracked && error.kind() == io::ErrorKind::PermissionDenied => {
                return Ok(self.skipped(folder, SkipReason::UnreadableFolder));
            }
            Err(cause) => return Err(ScopeError::io(&folder.path, cause)),
        };
        let has = |name| children.iter().any(|child| child.bare_name() == name);
        if untracked && self.git.is_some() && has(".git") && is_repository(&folder.on_disk) {
            return Ok(self.skipped(folder, SkipReason::NestedRepository));
        }
        let ignores = self.ignores_in(folder, has(".gitignore"), outer)?;

        children.retain(|child| child.bare_name() != ".git");
        children.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        let examine = |batch: &[Child]| self.examine_all(folder, batch, &ignores);
        let mut items = if children.len() <= BATCH {
            examine(&children)?
        } else {
            let batches: Result<Vec<_>, _> = children.par_chunks(BATCH).map(examine).collect();
            batches?.into_iter().flatten().collect()
        };
        // This closes the folder, so that depth does not use up file descriptors.
        drop(children);
        if self.seen.fetch_add(items.len(), Ordering::Relaxed) > 2 * limits::MAX_FILES {
            return Err(ScopeError::TooManyFiles);
        }

        let descend = |item: &mut Item<'a>| {
            if let Item::Unlisted(inner) = item {
                *item = Item::Listed(self.folder(inner, &ignores)?);
            }
            Ok(())
        };
        let mut inner: Vec<_> =
            (items.iter_mut()).filter(|item| matches!(item, Item::Unlisted(_))).collect();
        match inner.as_mut_slice() {
            [] => {}
            [only] => descend(only)?,
            // Gathered in order, so that the same failure is reported every time.
            many => (many.par_iter_mut().map(|item| descend(item)))
                .collect::<Vec<Result<(), ScopeError>>>()
                .into_iter()
                .collect::<Result<(), _>>()?,
        }
        Ok(items)
    }

    fn children(&self, folder: &Folder<'_>) -> io::Result<Vec<Child>> {
        let precompose = self.git.is_some_and(|git| git.settings().precompose_unicode);
        let mut children = Vec::new();
        for handle in fs::read_dir(&folder.on_disk)? {
            let handle = handle?;
            let file_type = match handle.file_type() {
                Err(error) if is_gone(&error) => continue,
                other => other?,
            };
            let (mut name, utf8) = match handle.file_name().into_string() {
                Ok(name) if precompose => {
                    (gix::utils::str::precompose(name.into()).into_owned(), true)
                }
                Ok(name) => (name, true),
                Err(name) => (printable(name.as_encoded_bytes()).into_owned(), false),
            };
            if file_type.is_dir() {
                name.push('/');
            }
            children.push(Child { name, utf8: utf8 && folder.utf8, file_type, handle });
        }
        Ok(children)
    }

    fn ignores_in<'i>(
        &self,
        folder: &Folder<'_>,
        has_file: bool,
        outer: &'i Ignores,
    ) -> Result<Cow<'i, Ignores>, ScopeError> {
        if folder.ignored {
            return Ok(Cow::Owned(Ignores::hiding_all()));
        }
        let sparse = self.git.is_some_and(|git| git.settings().sparse);
        let mut ignores = Cow::Borrowed(outer);
        if self.uses_ignores && (has_file || sparse) {
            let base = self.path_from_top(&folder.path);
            let file = format!("{base}.gitignore");
            let bytes = match self.git {
                Some(git) => git.pattern_file(&file)?,
                None => read_pattern_file(self.root, &file)?,
            };
            if let Some(bytes) = bytes {
                ignores.to_mut().add(&base, &bytes);
            }
        }
        Ok(ignores)
    }

    fn examine_all(
        &self,
        folder: &Folder<'a>,
        children: &[Child],
        ignores: &Ignores,
    ) -> Result<Vec<Item<'a>>, ScopeError> {
        let mut items = Vec::with_capacity(children.len());
        let mut path = folder.path.clone();
        for child in children {
            path.truncate(folder.path.len());
            path.push_str(child.bare_name());
            if self.selection.reaches(&path) {
                items.extend(self.examine(folder, child, &path, ignores)?);
            }
        }
        Ok(items)
    }

    fn examine(
        &self,
        folder: &Folder<'a>,
        child: &Child,
        path: &str,
        ignores: &Ignores,
    ) -> Result<Option<Item<'a>>, ScopeError> {
        let (name, shared) = (child.bare_name(), folder.path.len());
        let found =
            (folder.tracked).binary_search_by(|file| file.path.as_str()[shared..].cmp(name));
        let tracked = found.ok().map(|at| &folder.tracked[at]);
        let is_ignored = || {
            [TELEMETRY_FOLDER, ARTIFACTS_FOLDER].contains(&path)
                || ignores.hides(&self.path_from_top(path), child.file_type.is_dir())
        };

        let entry = match tracked {
            Some(file) if !child.file_type.is_dir() => match child.handle.metadata() {
                Ok(metadata) => self.tracked_entry(file, child, &metadata),
                Err(error) if is_gone(&error) => return Ok(None),
                Err(cause) => return Err(ScopeError::io(path, cause)),
            },
            Some(file) if file.kind == EntryKind::Skipped(SkipReason::Submodule) => {
                file.entry(Source::Touched(file.contents()))
            }
            _ if child.file_type.is_dir() => {
                let path = format!("{path}/");
                let tracked = starting_with(folder.tracked, &path, |file| &file.path);
                let ignored = is_ignored();
                let inner = || Folder {
                    on_disk: child.handle.path(),
                    path,
                    utf8: child.utf8,
                    ignored,
                    depth: folder.depth + 1,
                    tracked,
                };
                let wanted = !ignored || !tracked.is_empty();
                return Ok(wanted.then(|| Item::Unlisted(Box::new(inner()))));
            }
            _ if is_ignored() => return Ok(None),
            _ => self.untracked_entry(path, child),
        };
        Ok(self.selection.contains(&entry.path).then_some(Item::Entry(entry)))
    }

    fn tracked_entry(&self, file: &Tracked, child: &Child, metadata: &fs::Metadata) -> Entry {
        let settings = self.git.map(Repository::settings);
        let stands_for_link = file.kind == EntryKind::Skipped(SkipReason::Symlink)
            && child.file_type.is_file()
            && settings.is_some_and(|settings| !settings.symlinks);
        let kind = if stands_for_link { file.kind } else { child.kind() };
        let executable = match settings.is_some_and(|settings| settings.executable_bit) {
            true => is_executable(metadata),
            false => file.executable,
        };
        Entry {
            path: file.path.clone(),
            kind,
            executable: executable && child.file_type.is_file() && !stands_for_link,
            source: match file.contents() {
                Some(id)
                    if kind == file.kind && is_untouched(&file.stat, metadata, self.written) =>
                {
                    Source::Fresh(id)
                }
                staged => Source::Touched(staged),
            },
        }
    }

    fn untracked_entry(&self, path: &str, child: &Child) -> Entry {
        // It matters when a file that left the index is compared with a commit that has it.
        let executable = self.git.is_some_and(|git| git.settings().executable_bit)
            && child.file_type.is_file()
            && child.handle.metadata().is_ok_and(|meta| is_executable(&meta));
        Entry {
            path: WorkspacePath::listed(path),
            kind: child.kind(),
            executable,
            source: Source::Touched(None),
        }
    }

    /// The one entry that stands for a folder which is not entered.
    fn skipped(&self, folder: &Folder<'_>, reason: SkipReason) -> Vec<Item<'a>> {
        let entry = Entry {
            path: WorkspacePath::listed(folder.path.trim_end_matches('/')),
            kind: EntryKind::Skipped(reason),
            executable: false,
            source: Source::Touched(None),
        };
        let selected = self.selection.contains(&entry.path);
        Vec::from_iter(selected.then_some(Item::Entry(entry)))
    }

    fn path_from_top<'p>(&self, path: &'p str) -> Cow<'p, str> {
        match self.git.map_or("", Repository::prefix) {
            "" => Cow::Borrowed(path),
            prefix => Cow::Owned(format!("{prefix}{path}")),
        }
    }
}

impl Child {
    fn bare_name(&self) -> &str {
        self.name.strip_suffix('/').unwrap_or(&self.name)
    }

    fn kind(&self) -> EntryKind {
        if self.file_type.is_symlink() {
            EntryKind::Skipped(SkipReason::Symlink)
        } else if !self.file_type.is_file() {
            EntryKind::Skipped(SkipReason::Special)
        } else if !self.utf8 {
            EntryKind::Skipped(SkipReason::NonUtf8Name)
        } else {
            EntryKind::File
        }
    }
}

fn flatten(items: Vec<Item<'_>>, entries: &mut Vec<Entry>) {
    for item in items {
        match item {
            Item::Entry(entry) => entries.push(entry),
            Item::Listed(inner) => flatten(inner, entries),
            Item::Unlisted(_) => {}
        }
    }
}
