//! Runs a declared command in a locked-down sandbox: gate 2.
//!
//! The command gets its own copy of some files at `/src`, which is thrown away, and scratch space
//! at `/tmp`. It has no network, no capabilities and none of the caller's environment. When no
//! sandbox can be had, the command does not run at all.
//!
//! This crate is internal to LMP. It knows nothing of policies or evidence, and masks nothing in
//! the output.

#[cfg(target_os = "linux")]
mod bubblewrap;
mod container;
mod diagnosis;
mod entry;
mod files;
mod limits;
mod outcome;
mod process;
mod report;
mod spec;

pub use files::{File, FileKind, Files};
pub use limits::Limits;
pub use outcome::{Outcome, Status, Unavailable};
pub use report::{Counts, Report};
pub use spec::{Backend, Mount, SCRATCH, Spec, WORKSPACE};

/// Runs `spec` on a copy of `files`, and returns once every process that it started is gone.
pub fn run(spec: &Spec, files: &Files) -> Outcome {
    let finished = attempt(spec, files);
    finished.and_then(|finished| diagnosis::judge(spec, finished)).unwrap_or_else(Outcome::from)
}

fn attempt(spec: &Spec, files: &Files) -> Result<outcome::Finished, Unavailable> {
    spec.validate(files).map_err(Unavailable::BadSpec)?;
    match (spec.backend, &spec.image) {
        (Some(Backend::Bubblewrap), _) | (None, None) => bubblewrap::run(spec, files),
        (Some(engine), Some(image)) => container::run(&[engine], image, spec, files),
        (None, Some(image)) => {
            container::run(&[Backend::Docker, Backend::Podman], image, spec, files)
        }
        (Some(engine), None) => {
            Err(Unavailable::BadSpec(format!("{} needs an `image`", engine.name())))
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod bubblewrap {
    use crate::outcome::{Finished, Unavailable};
    use crate::{Files, Spec};

    pub(crate) fn run(_: &Spec, _: &Files) -> Result<Finished, Unavailable> {
        Err(Unavailable::NotInstalled {
            program: "bubblewrap",
            cure: "it runs only on Linux, so give the check an `image` for Docker or Podman",
        })
    }
}
