//! What became of a command.

use crate::process::Output;
use crate::report::Report;
use crate::spec::Backend;

#[derive(Clone, Debug)]
pub struct Outcome {
    pub status: Status,
    /// Present when the command ended by itself. A signal is 128 plus its number.
    pub exit_code: Option<i32>,
    /// Standard output and error together: the start and the end, if there was too much.
    pub output: String,
    /// How much was cut from the middle of `output`.
    pub omitted_bytes: u64,
    /// Why it failed, where that is for lmp to say: a limit that it met, or that no test ran.
    pub reason: Option<String>,
    /// What its test runner said.
    pub report: Report,
    /// The back end that ran the command.
    pub backend: Option<Backend>,
    /// What the image's name stood for.
    pub image_id: Option<String>,
    /// Each limit that this back end cannot enforce here, as `limit: why`.
    pub unenforced: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Passed,
    /// The command exited with a code other than 0, or its runner said that no test ran.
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
        "the sandbox could not start the command ({0}); the program must be in the workspace, in the check's `mounts`, in the image or, under bubblewrap, in /usr; checks run as user 65534, who cannot read what an image keeps in /root"
    )]
    NoCommand(String),
    #[error(
        "the sandbox could not start the command ({0}); checks run as user 65534, who must be allowed to read and run the program: move it out of /root, or make it executable"
    )]
    Forbidden(String),
    #[error("{backend} could not set up the sandbox: {detail}")]
    Setup { backend: &'static str, detail: String },
}

impl Outcome {
    /// What the command printed and what lmp has to add, or why it did not run.
    pub fn account(&self) -> String {
        match (&self.status, &self.reason) {
            (Status::Unavailable(cause), _) => cause.to_string(),
            (_, Some(reason)) => format!("{}\n{reason}", self.output.trim_end()),
            (_, None) => self.output.clone(),
        }
    }
}

impl From<Unavailable> for Outcome {
    fn from(cause: Unavailable) -> Self {
        Self {
            status: Status::Unavailable(cause),
            exit_code: None,
            output: String::new(),
            omitted_bytes: 0,
            reason: None,
            report: Report::default(),
            backend: None,
            image_id: None,
            unenforced: Vec::new(),
        }
    }
}

/// What a back end saw, before anyone has read the output.
pub(crate) struct Finished {
    pub ending: Ending,
    pub output: Output,
    pub backend: Backend,
    pub image_id: Option<String>,
    pub unenforced: Vec<String>,
}

#[derive(Clone, Copy)]
pub(crate) enum Ending {
    Exited(i32),
    OutOfMemory,
    TimedOut,
}
