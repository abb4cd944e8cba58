//! Replaces a package's folder, whole or not at all.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use lmp_trust::{DiskError, disk};
use tempfile::TempDir;

use crate::files::Files;
use crate::manifest::{MANIFEST_FILE, Manifest, SIGNATURE_FILE, is_package_file};

/// Tells a staged folder from the files that other commands stage beside it.
pub const STAGED_FOLDER_PREFIX: &str = ".lmp-staging-folder-";

/// A folder's next content, all on disk, so that only renames remain. Once swapped in, it keeps
/// the former content until it is dropped.
pub struct Staged {
    folder: PathBuf,
    staging: TempDir,
}

impl Files {
    /// Writes the regular files below `within`, ready to replace `folder`. With no files, the swap
    /// removes the folder.
    pub fn stage(&self, folder: &Path, within: &Path) -> Result<Staged, DiskError> {
        let stage = || {
            fs::create_dir_all(within)?;
            let staging =
                tempfile::Builder::new().prefix(STAGED_FOLDER_PREFIX).tempdir_in(within)?;
            let staged = Staged { folder: folder.to_owned(), staging };
            for (path, bytes) in self.iter() {
                if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
                    return Err(io::Error::other(format!("{path:?} would leave the folder")));
                }
                let target = staged.next().join(path);
                fs::create_dir_all(disk::parent(&target))?;
                fs::write(target, bytes)?;
            }
            fs::create_dir_all(disk::parent(folder))?;
            Ok(staged)
        };
        stage().map_err(DiskError::of("write", folder))
    }

    /// Something here that no build put here, and that replacing the folder by `coming` would lose.
    pub fn foreign_file(&self, coming: &Self) -> Option<&str> {
        let manifest = self.get(MANIFEST_FILE).map(serde_json::from_slice::<Manifest>);
        let is_built = |path: &str| match &manifest {
            Some(Ok(manifest)) => {
                matches!(path, MANIFEST_FILE | SIGNATURE_FILE) || manifest.files.contains_key(path)
            }
            // In a damaged package, only its name tells.
            _ => is_package_file(path),
        };
        let is_litter =
            |path: &str| path.ends_with(".DS_Store") || path.starts_with(disk::STAGING_PREFIX);
        let regular = self.iter().map(|(path, _)| path);
        let mut paths = regular.chain(self.irregular().map(|(path, _)| path));
        paths.find(|path| !is_built(path) && !is_litter(path) && coming.get(path).is_none())
    }
}

impl Staged {
    /// Puts the staged content in the folder's place. On failure the folder is as it was.
    pub fn swap(&self) -> Result<(), DiskError> {
        let swap = || {
            rename_if_present(&self.folder, &self.former())?;
            rename_if_present(&self.next(), &self.folder).inspect_err(|_| self.restore())
        };
        swap().map_err(DiskError::of("write", &self.folder))
    }

    /// Takes back a swap, as far as the disk allows: the error that led here is the one to report.
    pub fn undo(&self) {
        let _ = fs::rename(&self.folder, self.next());
        self.restore();
    }

    fn restore(&self) {
        let _ = fs::rename(self.former(), &self.folder);
    }

    fn next(&self) -> PathBuf {
        self.staging.path().join("next")
    }

    fn former(&self) -> PathBuf {
        self.staging.path().join("former")
    }
}

fn rename_if_present(from: &Path, to: &Path) -> io::Result<()> {
    if from.try_exists()? { fs::rename(from, to) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one(path: &str) -> Files {
        [(path, b"text".to_vec())].into_iter().collect()
    }

    #[test]
    fn a_failed_or_undone_write_leaves_the_folder_as_it_was() {
        let temp = tempfile::tempdir().unwrap();
        let stage = |files: Files| files.stage(&temp.path().join("pkg"), temp.path());
        stage(one("a/b")).unwrap().swap().unwrap();

        assert!(stage(one("../escape")).is_err());
        for files in [one("c"), Files::default()] {
            let staged = stage(files.clone()).unwrap();
            staged.swap().unwrap();
            assert_eq!(Files::read_dir(temp.path()).unwrap().subfolder("pkg"), files);
            staged.undo();
        }
        assert_eq!(Files::read_dir(temp.path()).unwrap(), one("pkg/a/b"));
    }
}
