use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use crate::entry::Source;
use crate::path::starting_with;
use crate::worktree::WorkingTree;
use crate::{
    ARTIFACTS_FOLDER, CommitId, Entry, EntryKind, POLICY_FOLDER, PolicyFile, PolicyIdentity,
    ReadError, Repository, ScopeError, WorkspacePath, limits, policy,
};

/// The workspace's files at one moment, without the policy's. In the folders where LMP keeps its
/// local state, only tracked files count.
///
/// Making one costs nothing: it is listed when first asked, and the listing is then kept.
#[derive(Debug, Clone)]
pub struct Snapshot(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    origin: Origin,
    entries: OnceLock<Vec<Entry>>,
    lookups: AtomicUsize,
}

#[derive(Debug)]
enum Origin {
    Memory(Vec<Entry>),
    WorkingTree(WorkingTree),
    Index(Repository),
    Commit(Repository, CommitId),
    /// Each entry is in memory, or belongs to one of the two others.
    Patched {
        entries: Vec<Entry>,
        commit: Snapshot,
        disk: Snapshot,
    },
}

/// What stood at a path in place of a commit's version.
pub enum Patch {
    Absent,
    Bytes(Vec<u8>),
    /// This entry of the working tree, which has not changed since.
    AsNow(Entry),
}

/// Which paths a listing covers.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Selection<'a> {
    /// What rules may see at or below a path; `""` is the whole workspace.
    Visible(&'a str),
    /// The policy folder or a path in it, ignored files included, without its evidence.
    Policy(&'a str),
}

impl Snapshot {
    /// No files: the base of a first commit, or of a whole-workspace run.
    pub fn empty() -> Self {
        Self::new(Origin::Memory(Vec::new()))
    }

    /// Files held in memory. A path that would leave the workspace is not part of it.
    pub fn from_files(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        let files: BTreeMap<_, _> = files
            .into_iter()
            .filter_map(|(path, bytes)| Some((WorkspacePath::new(&path).ok()?, bytes)))
            .collect();
        let entries = files.into_iter().map(|(path, bytes)| Entry {
            path,
            kind: EntryKind::File,
            executable: false,
            source: Source::Memory(bytes.into()),
        });
        Self::new(Origin::Memory(entries.collect()))
    }

    /// This commit's files with some replaced, as a working tree once had them. `disk` is that
    /// working tree now. Its policy folder is the commit's.
    pub fn patched(&self, disk: &Self, patches: Vec<(String, Patch)>) -> Result<Self, ScopeError> {
        let mut files: BTreeMap<_, _> =
            self.entries()?.iter().map(|entry| (entry.path.clone(), entry.clone())).collect();
        for (path, patch) in patches {
            let Ok(path) = WorkspacePath::new(&path) else { continue };
            match patch {
                Patch::Absent => files.remove(&path),
                Patch::AsNow(entry) => files.insert(path, entry),
                Patch::Bytes(bytes) => {
                    let executable = disk.get(path.as_str())?.is_some_and(|now| now.executable);
                    let (kind, source) = (EntryKind::File, Source::Memory(bytes.into()));
                    files.insert(path.clone(), Entry { path, kind, executable, source })
                }
            };
        }
        let entries = files.into_values().collect();
        Ok(Self::new(Origin::Patched { entries, commit: self.clone(), disk: disk.clone() }))
    }

    /// Reads Git's index if its listings need it. Threads that list at once would each read their own.
    pub fn prepare(&self) -> Result<(), ScopeError> {
        match (&self.0.origin, self.repository()) {
            (Origin::WorkingTree(_) | Origin::Index(_), Some(git)) => git.staged().map(drop),
            _ => Ok(()),
        }
    }

    /// Every entry, sorted by path.
    pub fn entries(&self) -> Result<&[Entry], ScopeError> {
        if let Some(entries) = self.0.entries.get() {
            return Ok(entries);
        }
        // Listed outside the cell's lock: a pool thread that waits for the listing's own jobs may
        // pick up another job that asks for this same listing.
        let entries = self.list(Selection::Visible(""))?;
        Ok(self.0.entries.get_or_init(|| entries))
    }

    /// The entry at `path` or those below it, sorted, without listing the rest if it can be helped.
    pub fn entries_within(&self, path: &str) -> Result<Vec<Entry>, ScopeError> {
        if path.is_empty() {
            return Ok(self.entries()?.to_vec());
        }
        if self.prefers_single_lookup() {
            return self.list(Selection::Visible(path));
        }
        let similar = starting_with(self.entries()?, path, |entry| &entry.path);
        let within = similar.iter().filter(|entry| entry.path.is_within(path));
        Ok(within.cloned().collect())
    }

    /// The entry at exactly `path`.
    pub fn get(&self, path: &str) -> Result<Option<Entry>, ScopeError> {
        let find = |entries: &[Entry]| {
            let found = entries.binary_search_by(|entry| entry.path.as_str().cmp(path));
            found.ok().map(|at| entries[at].clone())
        };
        Ok(if self.prefers_single_lookup() {
            find(&self.list(Selection::Visible(path))?)
        } else {
            find(self.entries()?)
        })
    }

    /// The bytes of one of this snapshot's entries. A working file gets Git's line-end conversion
    /// and no other filter. Never follows a link or waits on a pipe.
    pub fn read(&self, entry: &Entry, max_bytes: u64) -> Result<Vec<u8>, ReadError> {
        if let EntryKind::Skipped(reason) = entry.kind {
            return Err(ReadError::Skipped(reason));
        }
        match (&self.holder(entry).0.origin, &entry.source) {
            (Origin::WorkingTree(tree), _) => tree.read(entry, max_bytes),
            (Origin::Index(git) | Origin::Commit(git, _), Source::Object(id)) => {
                git.content(&entry.path, *id, max_bytes)
            }
            _ => self.read_raw(entry, max_bytes),
        }
    }

    /// The path that a symbolic link holds.
    pub fn read_link(&self, entry: &Entry) -> Result<Vec<u8>, ReadError> {
        match (&self.holder(entry).0.origin, &entry.source) {
            (Origin::WorkingTree(tree), Source::Fresh(_) | Source::Touched(_)) => {
                tree.read_link(entry)
            }
            _ => self.read_raw(entry, limits::MAX_LINK_BYTES),
        }
    }

    /// The regular file of this snapshot that a link leads to. None for any other entry.
    pub fn follow(&self, link: &Entry) -> Option<Entry> {
        let step = |link: &Entry| {
            let target = link.is_link().then(|| self.read_link(link).ok())??;
            let folder = link.path.as_str().strip_suffix(link.path.file_name())?;
            let path = WorkspacePath::resolve(folder, str::from_utf8(&target).ok()?)?;
            self.get(path.as_str()).ok()?
        };
        let mut chain = std::iter::successors(step(link), step).take(limits::MAX_LINK_DEPTH);
        chain.find(|entry| entry.kind == EntryKind::File)
    }

    /// All files under the policy folder but its `artifacts/`, by their paths relative to it,
    /// sorted and exactly as stored. Ignore rules do not apply. If the folder is itself a link or
    /// a file, it is the one irregular entry, with an empty path.
    pub fn policy_files(&self) -> Result<Vec<(String, PolicyFile)>, ScopeError> {
        policy::read_all(self, crate::POLICY_FOLDER).map_err(|error| self.with_origin(error))
    }

    /// Those of them in one of its folders, such as `rules`, without reading the rest.
    pub fn policy_files_in(&self, folder: &str) -> Result<Vec<(String, PolicyFile)>, ScopeError> {
        let folder = format!("{}/{folder}", crate::POLICY_FOLDER);
        policy::read_all(self, &folder).map_err(|error| self.with_origin(error))
    }

    /// One regular file of the policy folder, such as `config.toml`, without reading the rest.
    pub fn policy_file(&self, name: &str) -> Result<Option<Vec<u8>>, ScopeError> {
        policy::read_one(self, name).map_err(|error| self.with_origin(error))
    }

    /// What Git's records say of the policy folder. None if a file must be read to tell.
    pub fn policy_identity(&self) -> Result<Option<PolicyIdentity>, ScopeError> {
        policy::identity(self)
    }

    /// The id that Git has, or would have, for an entry's contents, if that can be told.
    pub fn object_id(&self, entry: &Entry) -> Option<String> {
        let hash = self.repository().map_or(gix::hash::Kind::Sha256, |git| git.hash_kind());
        self.identify(entry, hash).map(|id| id.to_string())
    }

    /// Whether the two are clones of one snapshot.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn of_working_tree(tree: WorkingTree) -> Self {
        Self::new(Origin::WorkingTree(tree))
    }

    pub(crate) fn of_index(git: Repository) -> Self {
        Self::new(Origin::Index(git))
    }

    pub(crate) fn of_commit(git: Repository, commit: CommitId) -> Self {
        Self::new(Origin::Commit(git, commit))
    }

    pub(crate) fn list(&self, selection: Selection<'_>) -> Result<Vec<Entry>, ScopeError> {
        let mut entries = match &self.0.origin {
            Origin::Patched { commit, .. } if matches!(selection, Selection::Policy(_)) => {
                commit.list(selection)?
            }
            Origin::Memory(all) | Origin::Patched { entries: all, .. } => {
                let selected = all.iter().filter(|entry| selection.contains(&entry.path));
                selected.cloned().collect()
            }
            Origin::WorkingTree(tree) => tree.list(selection)?,
            Origin::Index(git) => git.staged()?.list(selection)?,
            Origin::Commit(git, commit) => {
                git.list_commit(commit, selection).map_err(|error| self.with_origin(error))?
            }
        };
        if entries.len() > limits::MAX_FILES {
            return Err(ScopeError::TooManyFiles);
        }
        // Listings come in order but for odd entries, and a stable sort is linear on those.
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(entries)
    }

    /// The bytes as they are stored, with no conversion.
    pub(crate) fn read_raw(&self, entry: &Entry, max_bytes: u64) -> Result<Vec<u8>, ReadError> {
        match (&entry.source, &self.holder(entry).0.origin, self.repository()) {
            (Source::Memory(bytes), ..) => match bytes.len() as u64 {
                size if size > max_bytes => Err(ReadError::TooLarge(size)),
                _ => Ok(bytes.to_vec()),
            },
            (Source::Object(id) | Source::Sparse(id), _, Some(git)) => {
                git.blob(entry.path.as_str(), *id, max_bytes)
            }
            (Source::Fresh(_) | Source::Touched(_), Origin::WorkingTree(tree), _) => {
                tree.read_raw(entry, max_bytes)
            }
            _ => Err(std::io::Error::other("the entry belongs to another snapshot").into()),
        }
    }

    /// The object that Git would store for an entry, or `None` if that cannot be told.
    pub(crate) fn identify(&self, entry: &Entry, hash: gix::hash::Kind) -> Option<gix::ObjectId> {
        entry.known_id().or_else(|| match &self.holder(entry).0.origin {
            Origin::WorkingTree(tree) => tree.identify(entry, hash),
            _ => {
                let bytes = self.read_raw(entry, u64::MAX).ok()?;
                gix::objs::compute_hash(hash, gix::objs::Kind::Blob, &bytes).ok()
            }
        })
    }

    /// Fails if the entry's bytes should be in the repository and are not.
    pub(crate) fn require(&self, entry: &Entry) -> Result<(), ScopeError> {
        match (self.repository(), &entry.source, entry.kind) {
            (Some(git), Source::Object(id), EntryKind::File) => {
                git.require(entry.path.as_str(), *id).map_err(|error| self.with_origin(error))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn repository(&self) -> Option<&Repository> {
        match &self.0.origin {
            Origin::Memory(_) => None,
            Origin::WorkingTree(tree) => tree.git(),
            Origin::Patched { disk, .. } => disk.repository(),
            Origin::Index(git) | Origin::Commit(git, _) => Some(git),
        }
    }

    /// The snapshot that listed an entry in the first place.
    fn holder(&self, entry: &Entry) -> &Self {
        match (&self.0.origin, &entry.source) {
            (Origin::Patched { commit, .. }, Source::Object(_)) => commit,
            (
                Origin::Patched { disk, .. },
                Source::Sparse(_) | Source::Fresh(_) | Source::Touched(_),
            ) => disk,
            _ => self,
        }
    }

    fn new(origin: Origin) -> Self {
        Self(Arc::new(Inner { origin, entries: OnceLock::new(), lookups: AtomicUsize::new(0) }))
    }

    /// Names this snapshot's commit as the one to fetch from.
    fn with_origin(&self, mut error: ScopeError) -> ScopeError {
        if let (ScopeError::NotFetched { commit, .. }, Origin::Commit(_, id)) =
            (&mut error, &self.0.origin)
        {
            *commit = id.to_string();
        }
        error
    }

    fn prefers_single_lookup(&self) -> bool {
        self.0.entries.get().is_none()
            && self.0.lookups.fetch_add(1, Ordering::Relaxed) < limits::MAX_SINGLE_LOOKUPS
    }
}

impl Selection<'_> {
    /// The path at or below which everything selected lies.
    pub(crate) fn top(&self) -> &str {
        let (Self::Visible(path) | Self::Policy(path)) = self;
        path
    }

    pub(crate) fn contains(&self, path: &WorkspacePath) -> bool {
        path.is_within(self.top()) && !self.leaves_out(path.as_str())
    }

    /// Whether `path`, or anything that may be below it, is selected.
    pub(crate) fn reaches(&self, path: &str) -> bool {
        let top = self.top();
        (top.is_empty() || within(path, top) || within(top, path))
            && (path == POLICY_FOLDER || !self.leaves_out(path))
    }

    fn leaves_out(&self, path: &str) -> bool {
        match self {
            Self::Visible(_) => within(path, POLICY_FOLDER) && !within(path, ARTIFACTS_FOLDER),
            Self::Policy(_) => within(path, ARTIFACTS_FOLDER),
        }
    }
}

fn within(path: &str, folder: &str) -> bool {
    (path.strip_prefix(folder)).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
