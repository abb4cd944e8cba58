//! What became of installing a Mind.

use std::fmt;
use std::path::PathBuf;

use lmp_mind::{MindDiff, Refusal, Release};
use lmp_trust::{DiskError, PublicKey};
use semver::Version;
use serde::Serialize;

use crate::policy::PolicyError;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Installed {
    #[serde(flatten)]
    pub release: Release,
    /// Relative to the project.
    pub folder: String,
    pub outcome: Outcome,
    pub dry_run: bool,
    pub signer: Option<PublicKey>,
    /// The policy did not trust the signer for this Mind before.
    pub signer_enrolled: bool,
    /// The commands that the Mind declares, which run only once the policy allows them.
    pub checks: Vec<String>,
    pub diff: Option<MindDiff>,
}

impl Installed {
    /// Whether the policy now has another digest, which an approver must sign.
    pub fn edited_policy(&self) -> bool {
        let same_pin = matches!(self.outcome, Outcome::Unchanged | Outcome::Restored);
        !self.dry_run && (self.signer_enrolled || !same_pin)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Added,
    Upgraded,
    Downgraded,
    /// Other content under the same version, or in place of a version that cannot be told.
    Replaced,
    /// The pinned package, in place of a damaged or no longer trusted copy.
    Restored,
    Unchanged,
}

#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    #[error("the Mind `{mind}` is refused: {refusal}")]
    Refused { mind: String, refusal: Refusal },
    #[error(
        "the Mind `{mind}` is signed by {}, which this project does not trust for it; if you know \
         whose key that is, accept it with --trust \"{signer}\"",
        signer.fingerprint()
    )]
    UnknownSigner { mind: String, signer: PublicKey },
    #[error("the Mind `{mind}` is not signed by {}, the key given with --trust", key.fingerprint())]
    OtherSigner { mind: String, key: PublicKey },
    #[error(
        "`{mind}` {offered} is older than the installed {installed}; pass --allow-downgrade if you mean it"
    )]
    Downgrade { mind: String, installed: Version, offered: Version },
    #[error(
        "the installed `{0}` is damaged, so this may be an older version; restore it from version \
         control, or pass --allow-downgrade"
    )]
    UnknownVersion(String),
    #[error("the policy lists no Mind `{name}`{hint}")]
    NotListed { name: String, hint: String },
    #[error("the policy would no longer be valid, so edit it first: {0}")]
    Conflict(PolicyError),
    #[error("{} is in the way, and is not a folder that lmp made; move it", .0.display())]
    Obstructed(PathBuf),
    #[error("{} is no part of the Mind, and would be lost; move it or delete it", .0.display())]
    ForeignFile(PathBuf),
    #[error("the policy revokes your publisher key; give another with --key")]
    OwnKeyRevoked,
    #[error(
        "the policy lists no Mind `{name}` (a package is given with --from, and added with `lmp \
         mind install`){hint}"
    )]
    NothingToUpgrade { name: String, hint: String },
    #[error("`{0}` is not bundled with lmp; give its new package with --from")]
    NotBundled(String),
    #[error("that package is the Mind `{0}`, not the one named")]
    OtherMind(String),
    #[error(transparent)]
    Policy(#[from] PolicyError),
    #[error(transparent)]
    Disk(#[from] DiskError),
}

impl InstallError {
    /// Whether the package is not trusted, rather than the request mistaken.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Refused { .. } | Self::UnknownSigner { .. } | Self::OtherSigner { .. })
    }
}

impl fmt::Display for Installed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { release: Release { name, version, .. }, folder, .. } = self;
        let (done, planned) = match self.outcome {
            Outcome::Added => ("Added", "Would add"),
            Outcome::Upgraded => ("Upgraded to", "Would upgrade to"),
            Outcome::Downgraded => ("Downgraded to", "Would downgrade to"),
            Outcome::Replaced => ("Replaced the content of", "Would replace the content of"),
            Outcome::Restored => ("Restored", "Would restore"),
            Outcome::Unchanged => ("Up to date:", "Up to date:"),
        };
        if let Some(diff) = &self.diff {
            writeln!(f, "{diff}")?;
        }
        writeln!(f, "{} {name} {version} in {folder}.", if self.dry_run { planned } else { done })?;
        if let Some(signer) = self.signer.filter(|_| self.signer_enrolled) {
            let verb = if self.dry_run { "would trust" } else { "now trusts" };
            writeln!(f, "The policy {verb} {} to publish {name}.", signer.fingerprint())?;
        }
        if self.outcome == Outcome::Added && !self.checks.is_empty() {
            writeln!(
                f,
                "Its checks run only if the policy's allow-checks names them: {}.",
                self.checks.join(", ")
            )?;
        }
        Ok(())
    }
}
