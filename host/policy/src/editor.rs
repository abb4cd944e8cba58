//! Makes edits of one project, or of one trust store, take turns.
//!
//! No journal is kept. Each edit stages its bytes in the policy's folder and then renames them, in
//! an order after any part of which the same command finishes the work. The next turn clears away
//! what a killed one had staged.

use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use lmp_mind::TextError;
use lmp_trust::disk::{self, Lock, STAGING_PREFIX};
use lmp_trust::{DiskError, Home};

use crate::file::{PolicyFile, link_target};
use crate::guards::write_guards;
use crate::policy::{FOLDER, POLICY_PATH, PolicyError};

/// The sole right to write in a folder, for as long as it is kept.
#[derive(Debug)]
pub struct Turn {
    staging: PathBuf,
    _lock: Lock,
}

impl Turn {
    /// In a project's `.lending-mind/`, which need not exist.
    pub fn in_project(root: &Path) -> Result<Self, PolicyError> {
        let turn = Self { _lock: Lock::folder(root)?, staging: root.join(FOLDER) };
        // A link came with the repository, and could lead anywhere. A run refuses it too.
        if turn.staging.is_symlink() || root.join(POLICY_PATH).is_symlink() {
            let message = "it is a symbolic link, or lies behind one; make it a regular file";
            return Err(TextError::in_file(POLICY_PATH, message).into());
        }
        disk::sweep(&turn.staging, STAGING_PREFIX);
        Ok(turn)
    }

    /// In the package at this real path. A vendored one shares its project's turn.
    pub fn in_package(package: &Path) -> Result<Self, PolicyError> {
        let policy_folder = package.ancestors().find(|above| above.ends_with(FOLDER));
        let turn = match policy_folder {
            Some(folder) => Self::in_project(disk::parent(folder))?,
            None => Self { _lock: Lock::folder(disk::parent(package))?, staging: package.into() },
        };
        disk::sweep(package, STAGING_PREFIX);
        Ok(turn)
    }

    /// Replaces a file whole. A kill leaves nothing that the next turn does not clear away.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), DiskError> {
        disk::write_staged_in(&self.staging, path, bytes)
    }
}

/// A policy or a trust store that was read during a [`Turn`], so that no edit of it can be lost.
#[derive(Debug)]
pub struct Editor {
    pub(crate) file: PolicyFile,
    turn: Turn,
}

impl Editor {
    /// The policy of the project at `root`, if it has one.
    pub fn project(root: &Path) -> Result<Option<Self>, PolicyError> {
        let turn = Turn::in_project(root)?;
        Ok(PolicyFile::open(root)?.map(|file| Self { file, turn }))
    }

    /// That policy, else a new one with this base, which is written with its first edit.
    pub fn project_or_new<E: From<PolicyError>>(
        root: &Path,
        base: impl FnOnce() -> Result<Option<String>, E>,
    ) -> Result<Self, E> {
        let turn = Turn::in_project(root)?;
        let file = match PolicyFile::open(root)? {
            Some(file) => file,
            None => PolicyFile::new(root, base()?.as_deref())?,
        };
        Ok(Self { file, turn })
    }

    /// The user's trust store.
    pub fn user_store(home: &Home) -> Result<Self, PolicyError> {
        let staging = disk::parent(&link_target(&home.trust_path())).to_owned();
        fs::create_dir_all(&staging).map_err(DiskError::of("create", &staging))?;
        let turn = Turn { _lock: Lock::folder(&staging)?, staging };
        disk::sweep(&turn.staging, STAGING_PREFIX);
        Ok(Self { file: PolicyFile::open_trust_store(home)?, turn })
    }

    pub fn turn(&self) -> &Turn {
        &self.turn
    }

    /// Writes the guards that the policy's folder lacks, and returns their names.
    pub fn write_guards(&self) -> Result<Vec<&'static str>, DiskError> {
        write_guards(self.folder())
    }
}

impl Deref for Editor {
    type Target = PolicyFile;

    fn deref(&self) -> &PolicyFile {
        &self.file
    }
}
