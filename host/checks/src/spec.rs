//! What to run, and how tightly to confine it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::files::Files;
use crate::limits::Limits;

/// Where the command finds its copy of the files.
pub const WORKSPACE: &str = "/src";
/// Its scratch space, which is also its home.
pub const SCRATCH: &str = "/tmp";

/// The user and group that commands run as.
pub(crate) const NOBODY: u32 = 65534;

/// The one name that resolves in a container with no network.
pub(crate) const HOSTNAME: &str = "localhost";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec {
    /// The program and its arguments, which are never expanded.
    pub command: Vec<String>,
    /// A container image that is already on this machine.
    pub image: Option<String>,
    /// `None` is Docker, else Podman, for a check with an image, and bubblewrap for one without.
    pub backend: Option<Backend>,
    /// Set on top of `PATH`, `HOME`, `TMPDIR` and `LANG`.
    pub env: BTreeMap<String, String>,
    pub mounts: Vec<Mount>,
    pub limits: Limits,
}

/// A folder of this machine that the command may read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mount {
    /// Absolute, and free of links.
    pub source: PathBuf,
    /// Where the command sees it: absolute, with `/`.
    pub target: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Docker,
    Podman,
    Bubblewrap,
}

impl Backend {
    pub fn name(self) -> &'static str {
        match self {
            Self::Docker => "docker",
            Self::Podman => "podman",
            Self::Bubblewrap => "bubblewrap",
        }
    }
}

impl Spec {
    pub(crate) fn validate(&self, files: &Files) -> Result<(), String> {
        if self.command.first().is_none_or(String::is_empty) {
            return Err("`command` names no program".into());
        }
        if let Some(image) = &self.image
            && !image.starts_with(|c: char| c.is_ascii_alphanumeric())
        {
            return Err(format!("{image:?} is not the name of an image"));
        }
        if let Some(name) = self.env.keys().find(|name| name.is_empty() || name.contains('=')) {
            return Err(format!("{name:?} is not the name of a variable"));
        }
        self.mounts.iter().try_for_each(|mount| mount.validate(files))?;
        self.limits.validate()
    }

    /// The variables that every back end sets. A later one replaces an earlier one.
    pub(crate) fn environment(&self) -> impl Iterator<Item = (&str, &str)> {
        [("HOME", SCRATCH), ("TMPDIR", SCRATCH), ("LANG", "C.UTF-8")]
            .into_iter()
            .chain(self.env.iter().map(|(name, value)| (name.as_str(), value.as_str())))
    }

    /// The room at [`WORKSPACE`]: the files, and as much again as the scratch space has.
    pub(crate) fn workspace_bytes(&self, files: &Files) -> u64 {
        files.footprint() + self.limits.scratch_bytes()
    }
}

impl Mount {
    fn validate(&self, files: &Files) -> Result<(), String> {
        let target = self.target.as_str();
        let plain = |path: &str| path.split('/').all(|part| !matches!(part, "" | "." | ".."));
        if !target.strip_prefix('/').is_some_and(plain)
            || [WORKSPACE, SCRATCH].contains(&target)
            || ["/proc", "/dev", "/sys"].iter().any(|own| is_within(target, own))
        {
            return Err(format!("a mount cannot take the place of {target}"));
        }
        let Some(inside) = below(target, WORKSPACE) else { return Ok(()) };
        match files.paths().find(|path| is_within(path, inside) || is_within(inside, path)) {
            Some(path) => Err(format!(
                "the mount {inside} would hide {path}, a file of the workspace; have Git ignore what is mounted"
            )),
            None => Ok(()),
        }
    }
}

/// What is left of `path` after `folder/`.
pub(crate) fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    path.strip_prefix(folder)?.strip_prefix('/')
}

pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    path == folder || below(path, folder).is_some()
}
