//! The ways in which asking the engine can go wrong.

use std::fmt::Display;

use lmp_evidence::{Problem, ProblemKind};
use lmp_scope::ScopeError;

/// Why there is no result. The four states are results, not errors.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A bad argument, path or policy file.
    #[error("{0}")]
    Invalid(String),
    /// An agent asked for a verdict under a Mind or base that judges less than the policy does.
    #[error("{0}")]
    Weakens(String),
    /// A Mind or the repository cannot be trusted or reached. An evaluation puts such a problem in
    /// its evidence instead.
    #[error("{}", .0.message)]
    Refused(Box<Problem>),
    #[error("the run was cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn refused(kind: ProblemKind, message: impl Display) -> Self {
        Self::Refused(Box::new(Problem::new(kind, message)))
    }
}

impl From<ScopeError> for Error {
    fn from(error: ScopeError) -> Self {
        let kind = match error {
            ScopeError::NoWorkspace { .. } => return Self::Invalid(error.to_string()),
            ScopeError::Io { .. } => ProblemKind::File,
            ScopeError::TooManyFiles | ScopeError::TooDeep { .. } | ScopeError::PolicyTooLarge => {
                ProblemKind::Limit
            }
            _ => ProblemKind::Git,
        };
        Self::refused(kind, error)
    }
}
