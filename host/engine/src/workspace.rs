//! The one answer to "which project is this folder in?".

use std::ops::Deref;
use std::path::{Component, Path, PathBuf};

use lmp_evidence::ARTIFACTS_FOLDER;
use lmp_policy::{FOLDER, POLICY_FILE, POLICY_PATH, RULES_FOLDER};
use lmp_scope::{EntryKind, Repository, ScopeError};
use lmp_trust::Home;

use crate::Error;

/// A project's folder: absolute, and free of links.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Workspace {
    root: PathBuf,
    /// It was found by its policy, which the change may have planted.
    searched: bool,
}

impl Workspace {
    /// The folder itself, on the caller's word.
    pub fn at(folder: &Path) -> Result<Self, Error> {
        let invalid = |cause: String| {
            let folder = folder.display();
            Error::Invalid(format!(
                "cannot use {folder} as the workspace: {cause}; name a project's folder"
            ))
        };
        let root = folder.canonicalize().map_err(|error| invalid(error.to_string()))?;
        if root.is_dir() { Ok(root.into()) } else { Err(invalid("it is not a folder".into())) }
    }

    /// The nearest folder upwards whose policy covers this one, else the folder itself.
    pub fn around(folder: &Path) -> Result<Self, Error> {
        Self::around_within(folder, Path::new(""))
    }

    /// [`Self::around`], looking no higher than `limit`, which is absolute and free of links.
    ///
    /// A repository that cannot be read plays no part here: the run reports it.
    pub fn around_within(folder: &Path, limit: &Path) -> Result<Self, Error> {
        let start = Self::at(folder)?.root;
        let upwards = || start.ancestors().take_while(|folder| folder.starts_with(limit));
        let root = match upwards().find(|folder| has_policy_on_disk(folder)) {
            Some(governed) => {
                let mut below = upwards().take_while(|folder| *folder != governed);
                below.find(|folder| is_separate_checkout(folder, governed)).or(Some(governed))
            }
            None => {
                let top = open_git(&start).ok().flatten().map(|git| git.top().to_owned());
                upwards()
                    .take_while(|folder| top.as_ref().is_some_and(|top| folder.starts_with(top)))
                    .find(|folder| has_committed_policy(folder).unwrap_or(false))
            }
        };
        Ok(Self { root: root.unwrap_or(&start).to_owned(), searched: true })
    }

    /// The same project in the worktree that holds `folder`, if that is another of its repository.
    pub fn in_worktree_of(&self, folder: &Path) -> Option<Self> {
        if folder == self.root {
            return None;
        }
        let (own, other) = (self.git().ok()??, open_git(folder).ok()??);
        let same = |one, other| resolve(one) == resolve(other);
        let is_sibling =
            same(own.common_dir(), other.common_dir()) && !same(own.top(), other.top());
        is_sibling.then(|| Self::at(&other.top().join(own.prefix())).ok())?
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The checkout that holds it, as it is now.
    pub fn git(&self) -> Result<Option<Repository>, Error> {
        Ok(open_git(&self.root)?)
    }

    /// On disk or in `HEAD`, so that the change that deletes a policy is still judged by it.
    pub fn has_policy(&self) -> Result<bool, Error> {
        Ok(has_policy_on_disk(&self.root) || has_committed_policy(&self.root)?)
    }

    /// A path that the caller names, as the workspace knows it. The root is the empty path.
    pub fn relative(&self, path: &Path) -> Result<String, Error> {
        relative(path, &self.root)
    }

    /// The digest that stands for its path in evidence.
    pub fn path_hash(&self) -> String {
        lmp_trust::Digest::of(self.root.as_os_str().as_encoded_bytes()).to_string()
    }

    /// Where its runs are to be found.
    pub fn runs_folder(&self, home: Option<&Home>) -> PathBuf {
        let spare = self.spare_runs_folder(home).filter(|folder| folder.exists());
        spare.unwrap_or_else(|| self.root.join(ARTIFACTS_FOLDER))
    }

    /// The folder of the user's that takes its runs, if it is read-only itself.
    pub(crate) fn spare_runs_folder(&self, home: Option<&Home>) -> Option<PathBuf> {
        use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
        let own = self.root.join(ARTIFACTS_FOLDER);
        let refusal =
            tempfile::tempfile_in(own.ancestors().find(|folder| folder.exists())?).err()?;
        let name = lmp_trust::sha256_hex(self.root.as_os_str().as_encoded_bytes());
        let spare = home?.state_dir().join("runs").join(&name[..32]);
        matches!(refusal.kind(), PermissionDenied | ReadOnlyFilesystem).then_some(spare)
    }

    pub(crate) fn was_searched(&self) -> bool {
        self.searched
    }
}

/// For a root that is known to be absolute and free of links.
impl From<PathBuf> for Workspace {
    fn from(root: PathBuf) -> Self {
        Self { root, searched: false }
    }
}

impl Deref for Workspace {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.root
    }
}

/// A path with the links resolved in as much of it as exists.
pub fn resolve(path: &Path) -> PathBuf {
    // A search by halves, as each look costs the path's length.
    let ancestors = Vec::from_iter(path.ancestors().filter(|known| !known.as_os_str().is_empty()));
    let missing = ancestors.partition_point(|known| !known.exists());
    let resolved = ancestors[missing..].iter().find_map(|known| {
        let rest = path.strip_prefix(known).ok()?.components();
        Some(known.canonicalize().ok()?.components().chain(rest).collect())
    });
    resolved.unwrap_or_else(|| path.to_owned())
}

pub fn relative(path: &Path, root: &Path) -> Result<String, Error> {
    let joined = root.join(path);
    // The last part may be a link, which then stands for itself, or may have been deleted.
    let real = match (resolve(&joined), joined.parent().zip(joined.file_name())) {
        (whole, Some((folder, name))) if whole != root => resolve(folder).join(name),
        (whole, _) => whole,
    };
    let parts = real.strip_prefix(root).ok().and_then(|inside| {
        let name = |part| if let Component::Normal(name) = part { name.to_str() } else { None };
        inside.components().map(name).collect::<Option<Vec<_>>>()
    });
    parts.map(|parts| parts.join("/")).ok_or_else(|| {
        let (path, root) = (path.display(), root.display());
        Error::Invalid(format!(
            "{path} is outside the workspace {root}; name its own with --workspace"
        ))
    })
}

fn open_git(folder: &Path) -> Result<Option<Repository>, ScopeError> {
    Ok(lmp_scope::Workspace::open(folder)?.git().cloned())
}

fn has_policy_on_disk(folder: &Path) -> bool {
    let places = [folder.join(POLICY_PATH), folder.join(FOLDER).join(RULES_FOLDER)];
    places.iter().any(|place| place.symlink_metadata().is_ok())
}

fn has_committed_policy(folder: &Path) -> Result<bool, ScopeError> {
    let Some(git) = open_git(folder)? else { return Ok(false) };
    let Some(head) = git.head()? else { return Ok(false) };
    Ok(git.commit(&head).policy_file(POLICY_FILE)?.is_some())
}

/// A submodule, or a clone or worktree inside another: a run of `outer` would pass over it.
/// Where `outer` tracks files below the folder, a `.git` put there hides nothing.
fn is_separate_checkout(folder: &Path, outer: &Path) -> bool {
    let tracks_nothing = || {
        let below = relative(folder, outer).ok()?;
        let tracked = open_git(outer).ok()??.index().entries_within(&below).ok()?;
        Some(tracked.iter().all(|entry| entry.kind != EntryKind::File))
    };
    folder.join(".git").exists()
        && open_git(folder).is_ok_and(|git| git.is_some_and(|git| git.prefix().is_empty()))
        && tracks_nothing() == Some(true)
}
