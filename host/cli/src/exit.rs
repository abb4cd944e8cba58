//! Exit codes, and how an error becomes one.

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use lmp_evidence::State;
use lmp_policy::InstallError;

pub const HELP: &str = "Exit codes: 0 pass, 1 needs revision, 2 no evaluation (bad flags, path or \
                        policy), 3 blocked, 4 evaluation error.";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Exit(pub u8);

impl Exit {
    pub const PASS: Self = Self(0);
    /// Something was examined and found wanting.
    pub const FAILED: Self = Self(1);
    /// Nothing was done: bad flags or input. Every plain error ends so.
    pub const USAGE: Self = Self(2);
    /// Something is not trusted.
    pub const BLOCKED: Self = Self(3);
    /// The work could not be completed.
    pub const ERROR: Self = Self(4);

    /// Makes an error end the process with this code.
    pub fn because(self, cause: impl Into<anyhow::Error>) -> anyhow::Error {
        Coded { exit: self, cause: cause.into() }.into()
    }

    pub fn report(error: &anyhow::Error) -> Self {
        crate::output::log(format_args!("error: {}", describe(error)));
        if let Some(lmp_engine::Error::Refused(problem)) = error.downcast_ref() {
            problem.cure.iter().for_each(|cure| crate::output::log(format_args!("help: {cure}")));
            return if problem.kind.state() == State::Blocked {
                Self::BLOCKED
            } else {
                Self::ERROR
            };
        }
        if let Some(coded) = error.downcast_ref::<Coded>() {
            return coded.exit;
        }
        match error.downcast_ref() {
            Some(lmp_author::Error::Failed(_)) => Self::FAILED,
            Some(lmp_author::Error::Refused(_)) => Self::BLOCKED,
            _ if error.downcast_ref().is_some_and(InstallError::is_refusal) => Self::BLOCKED,
            _ if error.chain().filter_map(|cause| cause.downcast_ref()).any(is_out_of_room) => {
                Self::ERROR
            }
            _ => Self::USAGE,
        }
    }
}

/// The system's word, not one of our own limits on input.
fn is_out_of_room(error: &io::Error) -> bool {
    match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => true,
        kind => kind == ErrorKind::FileTooLarge && error.raw_os_error().is_some(),
    }
}

/// An error and its causes, without those that it quotes already.
fn describe(error: &anyhow::Error) -> String {
    let causes = error.chain().skip(1).map(ToString::to_string);
    causes.fold(error.to_string(), |text, cause| {
        if text.ends_with(&cause) { text } else { format!("{text}: {cause}") }
    })
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        exit.0.into()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{}", describe(.cause))]
struct Coded {
    exit: Exit,
    cause: anyhow::Error,
}
