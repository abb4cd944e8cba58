//! The record of an LMP run: its format, its digest, and the signed copy that is kept.

mod artifact;
mod checks;
mod ci;
mod comparison;
mod digest;
mod outline;
mod pieces;
mod record;
mod store;
mod verdict;

pub use artifact::{Artifact, ArtifactError, Signer};
pub use checks::*;
pub use ci::{CiRecord, PullRequestRecord, Review};
pub use comparison::Comparison;
pub use digest::digest_of;
pub use lmp_mind::{Severity, SignatureStatus};
pub use lmp_policy::Mode;
pub use outline::Outline;
pub use pieces::Pieces;
pub use record::*;
pub use store::{ARTIFACTS_FOLDER, KEPT_BYTES, KEPT_RUNS, Slot, Store, list, write_new};

/// The version of the format that this release writes, and the newest that it reads.
pub const ARTIFACT_VERSION: u32 = 1;

/// The JSON Schema of [`Evidence`].
pub fn schema() -> serde_json::Value {
    schemars::schema_for!(Evidence).to_value()
}
