use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::worktree::WorkingTree;
use crate::{Repository, ScopeError, Snapshot};

/// The folder that a run judges: a repository's top, a folder inside one, or a plain folder.
///
/// It reads the index and attributes once, so open it anew for each run.
#[derive(Debug, Clone)]
pub struct Workspace {
    root: PathBuf,
    git: Option<Repository>,
}

impl Workspace {
    /// A repository that exists but cannot be read is an error, never a plain folder.
    pub fn open(root: impl AsRef<Path>) -> Result<Self, ScopeError> {
        let root = root.as_ref();
        let root = real_folder(root)
            .map_err(|cause| ScopeError::NoWorkspace { path: root.to_owned(), cause })?;
        let mut git = Repository::discover(&root)?;
        // A project unpacked in an ignored folder is no part of the repository around it. Judged
        // as one, it would have no files and pass.
        if WorkingTree::new(root.clone(), git.clone()).is_foreign_to_repository()? {
            git = None;
        }
        Ok(Self { root, git })
    }

    /// The root, absolute and free of links.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn git(&self) -> Option<&Repository> {
        self.git.as_ref()
    }

    /// The files on disk: all that are tracked, and the untracked ones that are not ignored.
    pub fn working_tree(&self) -> Result<Snapshot, ScopeError> {
        fs::read_dir(&self.root).map_err(|cause| ScopeError::io("", cause))?;
        let tree = WorkingTree::new(self.root.clone(), self.git.clone());
        Ok(Snapshot::of_working_tree(tree))
    }
}

fn real_folder(path: &Path) -> io::Result<PathBuf> {
    let real = canonical(path)?;
    if real.is_dir() { Ok(real) } else { Err(io::ErrorKind::NotADirectory.into()) }
}

/// Resolves links. Windows answers with a `\\?\` path, in which `/` would not separate names.
pub(crate) fn canonical(path: &Path) -> io::Result<PathBuf> {
    let real = fs::canonicalize(path)?;
    Ok(match real.to_str().and_then(|s| s.strip_prefix(r"\\?\")) {
        Some(rest) => match rest.strip_prefix(r"UNC\") {
            Some(share) => format!(r"\\{share}").into(),
            None => rest.into(),
        },
        None => real,
    })
}
