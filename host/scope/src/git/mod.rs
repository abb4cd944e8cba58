//! The repository around a workspace. No gix type leaves this crate.

mod discover;
mod filters;
mod history;
mod objects;
mod references;
mod reftable;
mod staged;
mod trees;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use gix::ObjectId;
use gix::glob::pattern::Case;

pub(crate) use self::discover::{checked_out_commit, is_repository};
pub(crate) use self::filters::parse as parse_attributes;
pub(crate) use self::staged::{Staged, State, Tracked};
use crate::{ScopeError, Snapshot, limits};

/// A Git repository, seen from a workspace at or below its top. It is only ever read.
#[derive(Clone)]
pub struct Repository(Arc<Inner>);

/// The id of a commit, shown as full hex.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CommitId(ObjectId);

struct Inner {
    shared: gix::ThreadSafeRepository,
    /// Handles not in use. Each keeps its open packs and cache of delta bases for the next reader.
    idle: Mutex<Vec<gix::Repository>>,
    top: PathBuf,
    /// From the top to the workspace: empty, or ending in `/`.
    prefix: String,
    git_dir: PathBuf,
    common_dir: PathBuf,
    index_file: PathBuf,
    settings: Settings,
    reftable: Option<reftable::References>,
    staged: OnceLock<Staged>,
    attributes: Mutex<Option<filters::Attributes>>,
}

/// The configuration that decides what counts as a change.
#[derive(Debug)]
pub(crate) struct Settings {
    pub hash: gix::hash::Kind,
    pub case: Case,
    pub executable_bit: bool,
    pub symlinks: bool,
    pub precompose_unicode: bool,
    pub sparse: bool,
    pub partial: bool,
    pub auto_crlf: bool,
    /// Some filter has a command here, so a working file may differ from what Git stores.
    pub runs_filters: bool,
}

impl Repository {
    /// The staged files: what `git commit` would record now.
    pub fn index(&self) -> Snapshot {
        Snapshot::of_index(self.clone())
    }

    /// The workspace's files in a commit.
    pub fn commit(&self, commit: &CommitId) -> Snapshot {
        Snapshot::of_commit(self.clone(), commit.clone())
    }

    /// The top of the checkout, where Git runs hooks.
    pub fn top(&self) -> &Path {
        &self.0.top
    }

    /// The path from the top to the workspace: empty, or ending in `/`.
    pub fn prefix(&self) -> &str {
        &self.0.prefix
    }

    /// This checkout's own Git folder.
    pub fn git_dir(&self) -> &Path {
        &self.0.git_dir
    }

    /// The Git folder that linked worktrees share.
    pub fn common_dir(&self) -> &Path {
        &self.0.common_dir
    }

    /// Where Git looks for hooks, following `core.hooksPath`.
    pub fn hooks_dir(&self) -> Result<PathBuf, ScopeError> {
        let configured = self.configured_path("core.hooksPath")?;
        Ok(configured.unwrap_or_else(|| self.common_dir().join("hooks")))
    }

    /// Whether the index has a file at this workspace-relative path.
    pub fn is_tracked(&self, path: &str) -> Result<bool, ScopeError> {
        Ok(self.staged()?.get(path).is_some())
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.0.settings
    }

    pub(crate) fn hash_kind(&self) -> gix::hash::Kind {
        self.0.settings.hash
    }

    /// The ignore files outside the checkout, weakest first.
    pub(crate) fn global_ignore_files(&self) -> Result<Vec<PathBuf>, ScopeError> {
        let user = self.user_file("core.excludesFile", "ignore")?;
        let own = self.common_dir().join("info/exclude");
        Ok(user.into_iter().chain([own]).collect())
    }

    fn user_file(&self, key: &str, default_name: &str) -> Result<Option<PathBuf>, ScopeError> {
        let default = || gix::path::env::xdg_config(default_name, &mut gix::path::env::var);
        Ok(self.configured_path(key)?.or_else(default))
    }

    fn configured_path(&self, key: &str) -> Result<Option<PathBuf>, ScopeError> {
        let path = self.with(|repo| {
            let path = repo.config_snapshot().trusted_path(key);
            path.map_err(|error| ScopeError::git(format!("understand {key}"), error))
        })?;
        Ok(path.map(|path| self.top().join(path)))
    }

    /// Lends a gix handle, which only one thread may use at a time.
    fn with<T>(
        &self,
        work: impl FnOnce(&gix::Repository) -> Result<T, ScopeError>,
    ) -> Result<T, ScopeError> {
        let idle = || self.0.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let handle = idle().pop();
        let handle = handle.unwrap_or_else(|| {
            type Cache = gix::odb::pack::cache::lru::StaticLinkedList<64>;
            let mut handle = self.0.shared.to_thread_local();
            (handle.objects).set_pack_cache(|| Box::new(Cache::new(limits::PACK_CACHE_BYTES)));
            handle
        });
        let result = work(&handle);
        idle().push(handle);
        result.map_err(|error| error.relative_to(self.top()))
    }
}

impl fmt::Debug for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Repository").field(&self.0.git_dir).finish()
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
