use std::fmt;
use std::sync::Arc;

use gix::ObjectId;

use crate::WorkspacePath;

/// One path in a [`Snapshot`](crate::Snapshot).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub path: WorkspacePath,
    pub kind: EntryKind,
    pub(crate) executable: bool,
    pub(crate) source: Source,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    File,
    /// Listed, so that it does not look clean, but never read.
    Skipped(SkipReason),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SkipReason {
    Symlink,
    Submodule,
    NestedRepository,
    /// A named pipe, socket or device.
    Special,
    NonUtf8Name,
    /// A folder that holds no tracked file and may not be listed.
    UnreadableFolder,
    /// Git stores a pointer or ciphertext in its place. Known only once the file is read.
    Filtered,
    /// Outside a sparse checkout, in a partial clone. Known only once the file is read.
    NotFetched,
}

impl SkipReason {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Symlink => "symbolic link to no file of the workspace",
            Self::Submodule => "Git submodule",
            Self::NestedRepository => "nested Git repository",
            Self::Special => "not a regular file",
            Self::NonUtf8Name => "name is not UTF-8",
            Self::UnreadableFolder => "untracked folder that cannot be listed",
            Self::Filtered => "stored through a Git filter such as LFS",
            Self::NotFetched => "outside the sparse checkout and not fetched",
        }
    }
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Where an entry's bytes are.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Source {
    Object(ObjectId),
    /// Part of the working tree, but left out by a sparse checkout.
    Sparse(ObjectId),
    /// On disk, and untouched since it was staged as this object.
    Fresh(ObjectId),
    /// On disk, and possibly different from the staged object, if there is one.
    Touched(Option<ObjectId>),
    Memory(Arc<[u8]>),
}

impl Entry {
    /// Whether Git records the file as executable, or would. Always `false` outside Git.
    pub fn is_executable(&self) -> bool {
        self.executable
    }

    pub fn is_link(&self) -> bool {
        self.kind == EntryKind::Skipped(SkipReason::Symlink)
    }

    /// The Git object with these contents, where that is known without reading them.
    pub(crate) fn known_id(&self) -> Option<ObjectId> {
        match self.source {
            Source::Object(id) | Source::Sparse(id) | Source::Fresh(id) => Some(id),
            Source::Touched(_) | Source::Memory(_) => None,
        }
    }
}
