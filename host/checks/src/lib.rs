//! Runs a declared command in a locked-down sandbox: gate 2.
//!
//! The command sees one folder, read-only, at `/src`, and has scratch space at `/tmp`. It has no
//! network, no capabilities and none of the caller's environment. When no sandbox can be had, the
//! command does not run at all.
//!
//! This crate knows nothing of policies or evidence, and masks nothing in the output.

#[cfg(target_os = "linux")]
mod bubblewrap;
mod container;
mod limits;
mod process;
mod stage;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

pub use limits::Limits;
pub use stage::{Stage, StageError};

/// Runs `spec` on `folder` and returns once every process that it started is gone.
///
/// The command may run as another user, who must be able to read `folder`: a [`Stage`] sees to that.
pub fn run(spec: &Spec, folder: &Path) -> Outcome {
    let started = Instant::now();
    let mut outcome = attempt(spec, folder).unwrap_or_else(|cause| Outcome {
        status: Status::Unavailable(cause),
        exit_code: None,
        output: String::new(),
        omitted_bytes: 0,
        backend: None,
        image_id: None,
        unenforced: Vec::new(),
        duration: Duration::ZERO,
    });
    outcome.duration = started.elapsed();
    outcome
}

/// What to run, and how tightly to confine it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Spec {
    /// The program and its arguments. No shell reads them.
    pub command: Vec<String>,
    /// A container image that is already on this machine.
    pub image: Option<String>,
    /// `None` is Docker, else Podman, for a check with an image, and bubblewrap for one without.
    pub backend: Option<Backend>,
    /// Set on top of `PATH`, `HOME`, `TMPDIR` and `LANG`.
    pub env: BTreeMap<String, String>,
    pub limits: Limits,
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

#[derive(Clone, Debug)]
pub struct Outcome {
    pub status: Status,
    /// Present when the command ended by itself. A signal is 128 plus its number.
    pub exit_code: Option<i32>,
    /// Standard output and error together: the start and the end, if there was too much.
    pub output: String,
    /// How much was cut from the middle of `output`.
    pub omitted_bytes: u64,
    /// The back end that ran the command.
    pub backend: Option<Backend>,
    /// What the image's name stood for.
    pub image_id: Option<String>,
    /// Each limit that this back end cannot enforce here, as `limit: why`.
    pub unenforced: Vec<String>,
    pub duration: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Passed,
    /// The command exited with a code other than 0.
    Failed,
    /// Stopped at its memory limit. A failure, like `TimedOut`.
    OutOfMemory,
    TimedOut,
    /// The command did not run.
    Unavailable(Unavailable),
}

/// Why a command did not run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unavailable {
    #[error("the check cannot be run as it is declared: {0}")]
    BadSpec(String),
    #[error("{program} is not installed or not on PATH; {cure}")]
    NotInstalled { program: &'static str, cure: &'static str },
    #[error(
        "no {engine} engine answers ({detail}); start it, or name another backend in the check"
    )]
    NoEngine { engine: &'static str, detail: String },
    #[error(
        "the image {image} is not on this machine, and lmp never pulls one; run `{engine} pull {image}` first"
    )]
    NoImage { engine: &'static str, image: String },
    #[error(
        "the sandbox could not start the command ({0}); the program must be in the workspace, in the image or, under bubblewrap, in /usr"
    )]
    NoCommand(String),
    #[error("{backend} could not set up the sandbox: {detail}")]
    Setup { backend: &'static str, detail: String },
}

fn attempt(spec: &Spec, folder: &Path) -> Result<Outcome, Unavailable> {
    spec.validate().map_err(Unavailable::BadSpec)?;
    let folder = std::path::absolute(folder)
        .ok()
        .filter(|folder| folder.is_dir())
        .ok_or_else(|| Unavailable::BadSpec(format!("{} is not a folder", folder.display())))?;
    match (spec.backend, &spec.image) {
        (Some(Backend::Bubblewrap), _) | (None, None) => bubblewrap::run(spec, &folder),
        (Some(engine), Some(image)) => container::run(&[engine], image, spec, &folder),
        (None, Some(image)) => {
            container::run(&[Backend::Docker, Backend::Podman], image, spec, &folder)
        }
        (Some(engine), None) => {
            Err(Unavailable::BadSpec(format!("{} needs an `image`", engine.name())))
        }
    }
}

impl Spec {
    fn validate(&self) -> Result<(), String> {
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
        self.limits.validate()
    }

    /// The variables that every back end sets. A later one replaces an earlier one.
    fn environment(&self) -> impl Iterator<Item = (&str, &str)> {
        [("HOME", SCRATCH), ("TMPDIR", SCRATCH), ("LANG", "C.UTF-8")]
            .into_iter()
            .chain(self.env.iter().map(|(name, value)| (name.as_str(), value.as_str())))
    }
}

/// Where the command sees the folder, and where it may write.
const WORKSPACE: &str = "/src";
const SCRATCH: &str = "/tmp";

/// The user and group that commands run as.
const NOBODY: u32 = 65534;

#[cfg(not(target_os = "linux"))]
mod bubblewrap {
    use crate::{Outcome, Spec, Unavailable};

    pub(crate) fn run(_: &Spec, _: &std::path::Path) -> Result<Outcome, Unavailable> {
        Err(Unavailable::NotInstalled {
            program: "bubblewrap",
            cure: "it runs only on Linux, so give the check an `image` for Docker or Podman",
        })
    }
}
