//! Why an author's request was not carried out.

use lmp_mind::{Refusal, TextError};
use lmp_policy::PolicyError;
use lmp_trust::DiskError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request is mistaken.
    #[error("{0}")]
    Invalid(String),
    /// The author's rule or Mind was tried, and falls short.
    #[error("{0}")]
    Failed(String),
    #[error("the Mind is refused: {0}")]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Source(#[from] TextError),
    #[error(transparent)]
    Policy(#[from] PolicyError),
    #[error(transparent)]
    Disk(#[from] DiskError),
}
