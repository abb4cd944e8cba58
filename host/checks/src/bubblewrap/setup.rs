//! A temporary folder with the few files that bubblewrap needs while it builds a sandbox.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, chown};
use std::path::{Path, PathBuf};

use rustix::process::{geteuid, getuid};
use tempfile::TempDir;

use super::seccomp;
use crate::spec::{Mount, NOBODY};

/// So that the command's own servers can be reached by name, and its user has one.
pub(super) const ETC: [(&str, &str); 3] = [
    ("hosts", "127.0.0.1 localhost\n::1 localhost\n"),
    ("passwd", "nobody:x:65534:65534::/tmp:/bin/sh\n"),
    ("group", "nogroup:x:65534:\n"),
];

pub(super) struct Setup {
    folder: TempDir,
    relays: Vec<(PathBuf, PathBuf)>,
}

impl Setup {
    pub fn new(mounts: &[Mount]) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("lmp-check-").tempdir()?;
        let mut setup = Self { folder, relays: Vec::new() };
        // Root hands bubblewrap to an unprivileged user, who has to get through this folder.
        if is_root() {
            chown(setup.folder.path(), None, Some(NOBODY))?;
        }
        let mode = if is_root() { 0o710 } else { 0o700 };
        fs::set_permissions(setup.folder.path(), Permissions::from_mode(mode))?;
        setup.write("filter", &seccomp::filter()?)?;
        for (name, text) in ETC {
            setup.write(name, text.as_bytes())?;
        }
        for (number, mount) in mounts.iter().enumerate() {
            if is_root() && is_behind_private_folder(&mount.source) {
                let relay = setup.file(&format!("relay-{number}"));
                fs::create_dir(&relay)?;
                setup.relays.push((mount.source.clone(), relay));
            }
        }
        Ok(setup)
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn filter(&self) -> PathBuf {
        self.file("filter")
    }

    /// Each mount that the unprivileged user cannot get to, such as a toolchain in `/root`, with an
    /// empty folder on which root is to mount it first.
    pub fn relays(&self) -> &[(PathBuf, PathBuf)] {
        &self.relays
    }

    /// Where bubblewrap finds a mount.
    pub fn source<'a>(&'a self, mount: &'a Mount) -> &'a Path {
        let relayed = self.relays.iter().find(|(hidden, _)| *hidden == mount.source);
        relayed.map_or(&mount.source, |(_, relay)| relay)
    }

    fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        fs::write(self.file(name), bytes)?;
        fs::set_permissions(self.file(name), Permissions::from_mode(0o644))
    }
}

pub(super) fn is_root() -> bool {
    geteuid().is_root() || getuid().is_root()
}

fn is_behind_private_folder(path: &Path) -> bool {
    let is_private =
        |folder: &Path| folder.metadata().is_ok_and(|folder| folder.permissions().mode() & 1 == 0);
    path.ancestors().skip(1).any(is_private)
}
