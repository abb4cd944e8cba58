//! Exit codes, and how an error becomes one.

use std::process::ExitCode;

use lmp_evidence::State;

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
        crate::output::log(format_args!("error: {error:#}"));
        if let Some(lmp_engine::Error::Refused(problem)) = error.downcast_ref() {
            problem.cure.iter().for_each(|cure| crate::output::log(format_args!("help: {cure}")));
            return if problem.kind.state() == State::Blocked {
                Self::BLOCKED
            } else {
                Self::ERROR
            };
        }
        error.downcast_ref::<Coded>().map_or(Self::USAGE, |coded| coded.exit)
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        exit.0.into()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{cause:#}")]
struct Coded {
    exit: Exit,
    cause: anyhow::Error,
}
