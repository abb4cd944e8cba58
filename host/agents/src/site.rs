//! The project as onboarding sees it: which files may be written, and what Git makes of them.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use lmp_engine::{Workspace, resolve};
use lmp_scope::Repository;
use lmp_trust::disk::{self, Lock, STAGING_PREFIX};

use crate::limits;

/// Local state, which ignores itself in Git.
pub const STATE_FOLDER: &str = ".lmp_telemetry";

pub struct Site {
    workspace: Workspace,
    git: Option<Repository>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    Program,
}

impl Site {
    pub fn open(workspace: &Workspace) -> Result<Self> {
        let git = lmp_scope::Workspace::open(workspace.root())?.git().cloned();
        Ok(Self { workspace: workspace.clone(), git })
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    pub fn root(&self) -> &Path {
        self.workspace.root()
    }

    pub fn git(&self) -> Option<&Repository> {
        self.git.as_ref()
    }

    /// Waits for the turn at the project's files, and at those that its worktrees share.
    pub fn lock(&self) -> Result<Vec<Lock>> {
        let shared = self.git().map(|git| resolve(git.common_dir()));
        let folders = [self.root()].into_iter().chain(shared.as_deref());
        Ok(folders.map(Lock::folder).collect::<Result<_, _>>()?)
    }

    /// A path from the top of the work tree, as Git spells it; `None` for one that Git cannot track.
    pub fn in_work_tree(&self, path: &Path) -> Option<String> {
        let git = self.git()?;
        let (path, own) = (resolve(path), resolve(git.common_dir()));
        let relative = path.strip_prefix(resolve(git.top())).ok()?;
        (!path.starts_with(own)).then(|| slashed(relative))
    }

    pub fn is_tracked(&self, path: &Path) -> Result<bool> {
        let Some(git) = self.git().filter(|_| self.in_work_tree(path).is_some()) else {
            return Ok(false);
        };
        Ok(match resolve(path).strip_prefix(self.root()) {
            Ok(relative) => git.is_tracked(&slashed(relative))?,
            // A hooks folder above a workspace that is only part of its repository.
            Err(_) => Self::open(&Workspace::at(git.top())?)?.is_tracked(path)?,
        })
    }

    /// The first of these files that the project has.
    pub fn first_of(&self, files: &[&'static str]) -> Option<&'static str> {
        files.iter().copied().find(|file| self.root().join(file).is_file())
    }

    /// A path for people to read.
    pub fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(self.root()).map_or_else(|_| path.display().to_string(), slashed)
    }

    /// The text of a file; `None` if there is none.
    pub fn read(&self, path: &Path) -> Result<Option<String>> {
        let path = self.confined(path)?;
        match fs::metadata(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => bail!("it cannot be read: {error}"),
            Ok(file) => ensure!(
                file.is_file() && file.len() <= limits::SETTINGS_BYTES,
                "it is not a text file"
            ),
        }
        Ok(Some(fs::read_to_string(path).context("it cannot be read")?))
    }

    /// Replaces a file in one step, keeping its permissions and any link to it. `kind` is for a new one.
    pub fn write(&self, path: &Path, text: &str, kind: Kind) -> Result<()> {
        write_atomically(&self.confined(path)?, text, kind).context("it cannot be written")
    }

    /// Clears away what a killed [`Self::write`] left beside a file. The caller holds the lock.
    pub fn sweep(&self, path: &Path) {
        if let Ok(real) = self.confined(path) {
            disk::sweep(disk::parent(&real), STAGING_PREFIX);
        }
    }

    /// The folder for local state, made if need be.
    pub fn state_folder(&self) -> Result<PathBuf> {
        let folder = self.root().join(STATE_FOLDER);
        let guard = folder.join(".gitignore");
        if !guard.exists() {
            self.write(&guard, "*\n", Kind::Text).context(STATE_FOLDER)?;
        }
        Ok(folder)
    }

    /// Where a path really leads, provided that it is the project's. A clone may hold links to anywhere.
    fn confined(&self, path: &Path) -> Result<PathBuf> {
        let real = resolve(path);
        ensure!(!real.ancestors().any(Path::is_symlink), "it is a link that leads nowhere");
        let repository = self.git().into_iter().flat_map(|git| [git.top(), git.common_dir()]);
        let inside = real.starts_with(self.root())
            || repository.map(resolve).any(|folder| real.starts_with(folder));
        ensure!(inside, "it is outside the project, at {}", real.display());
        Ok(real)
    }
}

/// Whether the disk is full, which is no fault of any one file.
pub fn is_out_of_room(error: &anyhow::Error) -> bool {
    use io::ErrorKind::{QuotaExceeded, StorageFull};
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| matches!(cause.kind(), StorageFull | QuotaExceeded))
}

fn slashed(relative: &Path) -> String {
    relative.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn write_atomically(path: &Path, text: &str, kind: Kind) -> io::Result<()> {
    let folder = disk::parent(path);
    fs::create_dir_all(folder)?;
    let builder = &mut tempfile::Builder::new();
    #[cfg(unix)]
    {
        let mode = if kind == Kind::Program { 0o777 } else { 0o666 };
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    }
    #[cfg(not(unix))]
    let _ = kind;
    let mut draft = builder.prefix(STAGING_PREFIX).tempfile_in(folder)?;
    if let Ok(existing) = fs::metadata(path) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.as_file_mut().write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}
