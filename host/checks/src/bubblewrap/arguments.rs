//! The command line of `bwrap`.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::setup::{ETC, Setup};
use crate::entry;
use crate::files::Files;
use crate::spec::{HOSTNAME, NOBODY, SCRATCH, Spec, WORKSPACE};

/// What programs need to start. The rest of `/etc` may hold credentials.
const SYSTEM: [&str; 10] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/ssl/certs",
];

pub(super) fn isolate(bwrap: &mut Command, spec: &Spec, files: &Files, setup: &Setup) {
    let nobody = NOBODY.to_string();
    bwrap.args(["--json-status-fd", "3", "--block-fd", "4", "--seccomp", "5"]);
    bwrap.args(["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]);
    bwrap.args(["--uid", &nobody, "--gid", &nobody, "--hostname", HOSTNAME]);
    bwrap.args(["--new-session", "--die-with-parent"]);
    for path in SYSTEM.into_iter().map(PathBuf::from).chain(java_settings()) {
        bwrap.arg("--ro-bind-try").args([&path, &path]);
    }
    for (name, _) in ETC {
        bwrap.arg("--ro-bind").arg(setup.file(name)).arg(format!("/etc/{name}"));
    }
    bwrap.args(["--proc", "/proc", "--dev", "/dev"]);
    let (room, scratch) = (spec.workspace_bytes(files), spec.limits.scratch_bytes());
    for (path, size) in [(WORKSPACE, room), (SCRATCH, scratch), ("/dev/shm", scratch)] {
        bwrap.args(["--size", &size.to_string(), "--tmpfs", path]);
    }
    for mount in &spec.mounts {
        bwrap.arg("--ro-bind").arg(setup.source(mount)).arg(&mount.target);
    }
    // Both are tmpfs mounts with no size.
    bwrap.args(["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", WORKSPACE]);
    bwrap.args(["--clearenv", "--setenv", "PATH", "/usr/local/bin:/usr/bin:/bin"]);
    for (name, value) in spec.environment() {
        bwrap.args(["--setenv", name, value]);
    }
    bwrap.arg("--").args(entry::command(spec, false));
}

/// Distributions keep part of each JDK in `/etc/java` or `/etc/java-VERSION`.
fn java_settings() -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir("/etc").into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().to_string_lossy().split('-').next() == Some("java"))
        .map(|entry| entry.path())
}
