//! A private copy of the bytes that a check is to run on.

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;

/// A temporary folder that the sandbox's user can read whatever the umask, and other users cannot.
#[derive(Debug)]
pub struct Stage {
    root: PathBuf,
    _private: TempDir,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "cannot copy {path} into a temporary folder for the checks: {cause}; TMPDIR chooses where that is"
)]
pub struct StageError {
    path: String,
    cause: io::Error,
}

impl Stage {
    pub fn new() -> Result<Self, StageError> {
        Self::create().map_err(|cause| StageError { path: "the workspace".into(), cause })
    }

    /// Adds a file. `path` is relative, with `/`.
    pub fn write(&self, path: &str, bytes: &[u8], executable: bool) -> Result<(), StageError> {
        self.add(Path::new(path), bytes, executable)
            .map_err(|cause| StageError { path: path.into(), cause })
    }

    pub fn path(&self) -> &Path {
        &self.root
    }

    fn create() -> io::Result<Self> {
        let private = tempfile::Builder::new().prefix("lmp-check-").tempdir()?;
        set_mode(private.path(), 0o700)?;
        // Root hands bubblewrap to an unprivileged user, who has to get through this folder.
        #[cfg(target_os = "linux")]
        if rustix::process::geteuid().is_root() {
            std::os::unix::fs::chown(private.path(), None, Some(crate::NOBODY))?;
            set_mode(private.path(), 0o710)?;
        }
        let root = private.path().join("src");
        fs::create_dir(&root)?;
        set_mode(&root, 0o755)?;
        Ok(Self { root, _private: private })
    }

    fn add(&self, path: &Path, bytes: &[u8], executable: bool) -> io::Result<()> {
        if !path.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(io::Error::other("the path leaves the workspace"));
        }
        let mut folder = self.root.clone();
        for part in path.parent().into_iter().flatten() {
            folder.push(part);
            match fs::create_dir(&folder) {
                Ok(()) => set_mode(&folder, 0o755)?,
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error),
            }
        }
        // Where names ignore case, two files of the workspace could otherwise become one.
        let target = self.root.join(path);
        fs::File::create_new(&target)?.write_all(bytes)?;
        set_mode(&target, if executable { 0o755 } else { 0o644 })
    }
}

#[cfg(unix)]
fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    fs::set_permissions(path, fs::Permissions::from_mode(mode))
}

#[cfg(not(unix))]
fn set_mode(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_nested_files_until_it_is_dropped() {
        let stage = Stage::new().unwrap();
        stage.write("a/b/c.txt", b"c", false).unwrap();
        stage.write("a/d.txt", b"d", false).unwrap();
        let root = stage.path().to_owned();
        assert_eq!(fs::read(root.join("a/b/c.txt")).unwrap(), b"c");
        drop(stage);
        assert!(!root.exists());
    }

    #[test]
    fn refuses_a_path_that_leaves_it_or_is_taken() {
        let stage = Stage::new().unwrap();
        stage.write("taken", b"", false).unwrap();
        for path in ["../out", "a/../../out", "taken", ""] {
            assert!(stage.write(path, b"", false).is_err(), "{path}");
        }
    }
}
