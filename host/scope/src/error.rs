use std::io;
use std::path::{Path, PathBuf};

use crate::{SkipReason, limits};

/// Why a workspace, its history or its list of files could not be had.
#[derive(Debug, thiserror::Error)]
pub enum ScopeError {
    #[error("the workspace {} is not a folder that can be opened: {cause}", path.display())]
    NoWorkspace { path: PathBuf, cause: io::Error },

    #[error("cannot read {path}: {cause}; make it readable and run again")]
    Io { path: String, cause: io::Error },

    #[error("cannot open the Git repository at {location}: {cause}; see what `git status` says")]
    Open { location: String, cause: String },

    #[error(
        "the Git repository at {location} belongs neither to you nor to the workspace's owner; \
         if you trust it, add its folder with `git config --global --add safe.directory`"
    )]
    OtherOwner { location: String },

    #[error("Git could not {action}: {cause}; check the repository with `git fsck`")]
    Git { action: String, cause: String },

    #[error("`{revision}` names no commit in this repository; {cure}")]
    UnknownRevision { revision: String, cure: String },

    #[error("`{revision}` could mean {}; give the full name", candidates.join(" or "))]
    AmbiguousRevision { revision: String, candidates: Vec<String> },

    #[error(
        "this shallow clone lacks the history that joins {one} and {other}; \
         run `git fetch --unshallow` (in GitHub Actions, check out with `fetch-depth: 0`)"
    )]
    ShallowHistory { one: String, other: String },

    #[error("{one} and {other} share no history; choose a base that this branch forked from")]
    UnrelatedHistory { one: String, other: String },

    #[error(
        "this partial clone lacks a version of {path}, and LMP never fetches; run \
         `git diff --stat {commit}`, which fetches what differs, or clone without --filter"
    )]
    NotFetched { path: String, commit: String },

    #[error("{path} has an unresolved merge conflict; resolve it and `git add` it")]
    Conflict { path: String },

    #[error(
        "the workspace has more than {} files; ignore some, or judge a subfolder with --workspace",
        limits::MAX_FILES
    )]
    TooManyFiles,

    #[error("{path} is nested more than {} folders deep; ignore or remove it", limits::MAX_DEPTH)]
    TooDeep { path: String },

    #[error(
        "{} holds more than {} files or {} MiB; remove what is not policy, a Mind or an approval",
        crate::POLICY_FOLDER,
        limits::MAX_POLICY_FILES,
        limits::MAX_POLICY_BYTES >> 20
    )]
    PolicyTooLarge,
}

/// Why one entry's bytes could not be had.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("it has {0} bytes, which is over the limit")]
    TooLarge(u64),

    /// Not a failure: the entry is to be listed as skipped, for this reason.
    #[error("{0}")]
    Skipped(SkipReason),

    #[error("{0}")]
    Io(#[from] io::Error),

    #[error(transparent)]
    Git(#[from] ScopeError),
}

impl ScopeError {
    /// `path` is relative to the workspace, as errors end up in evidence.
    pub(crate) fn io(path: &str, cause: io::Error) -> Self {
        let path = if path.is_empty() { "." } else { path };
        Self::Io { path: path.to_owned(), cause }
    }

    pub(crate) fn git(action: impl Into<String>, cause: impl std::fmt::Display) -> Self {
        Self::Git { action: action.into(), cause: format!("{cause:#}") }
    }

    /// Writes the paths that gix put into a message as seen from `top`.
    pub(crate) fn relative_to(mut self, top: &Path) -> Self {
        if let (Self::Git { cause, .. } | Self::Open { cause, .. }, Some(_)) =
            (&mut self, top.parent())
        {
            *cause = cause.replace(&*top.to_string_lossy(), ".");
        }
        self
    }
}

impl ReadError {
    /// The file was listed and has since been removed, as editors' and build tools' files are.
    pub fn is_gone(&self) -> bool {
        matches!(self, Self::Io(cause) if is_gone(cause))
    }

    /// For a file without which the listing itself would be wrong.
    pub(crate) fn needed(self, path: &str) -> ScopeError {
        match self {
            Self::Git(error) => error,
            Self::Io(cause) => ScopeError::io(path, cause),
            other => ScopeError::io(path, io::Error::other(other.to_string())),
        }
    }
}

pub(crate) fn is_gone(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}
