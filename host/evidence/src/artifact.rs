//! The stored form of a run: an in-toto Statement in a DSSE envelope.

use std::io;
use std::path::{Path, PathBuf};

use lmp_trust::dsse::{self, DsseError, Envelope};
use lmp_trust::{PublicKey, Role, Trust};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{ARTIFACT_VERSION, Evidence, Pieces};

const PREDICATE_TYPE: &str = "urn:lmp:evidence";

/// Several times what the largest run writes.
const MAX_BYTES: u64 = 512 << 20;

/// Evidence that is intact: its signatures verify, and its digest, state and counts follow from
/// its content. Whether a signer is trusted, or told the truth, is another matter.
#[derive(Debug, Clone)]
pub struct Artifact {
    pub evidence: Evidence,
    /// None if it is unsigned.
    pub signers: Vec<PublicKey>,
}

/// Whose signature a record carries, from the one that counts for most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Signer {
    Attester,
    ThisMachine,
    Revoked,
    Unknown,
}

#[derive(Debug, thiserror::Error)]
pub enum ArtifactError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("it is not evidence: {0}; use the file that a run's `artifactPath` names")]
    Malformed(String),
    #[error("it is in format {0}, and this lmp reads format {ARTIFACT_VERSION}; upgrade lmp")]
    NewerFormat(u64),
    #[error("it has a value that this lmp does not know ({0}); upgrade lmp")]
    UnknownValue(serde_json::Error),
    #[error("it has been altered: {0}")]
    Signature(DsseError),
    #[error("it has been altered: its {0} does not follow from its content")]
    Inconsistent(&'static str),
}

impl ArtifactError {
    /// The record could not be examined here, so nothing says that it was altered.
    pub fn is_inconclusive(&self) -> bool {
        matches!(self, Self::Unreadable { .. } | Self::NewerFormat(_) | Self::UnknownValue(_))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Statement<P> {
    #[serde(rename = "_type")]
    kind: String,
    subject: Value,
    predicate_type: String,
    predicate: P,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Versioned {
    artifact_version: u64,
}

impl Artifact {
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ArtifactError> {
        Self::parse(read_file(path.as_ref())?)
    }

    /// Reads an envelope, or the bare document that `--json` prints, which nobody has signed.
    pub fn parse(bytes: impl AsRef<[u8]>) -> Result<Self, ArtifactError> {
        let artifact = match Envelope::parse(bytes.as_ref()) {
            Ok(envelope) => {
                // A large run's would be tens of megabytes beside the findings that are built next.
                drop(bytes);
                Self::open(&envelope)?
            }
            Err(error) => {
                // A shell may have saved it with a byte order mark, or as UTF-16.
                let text = lmp_vocabulary::decode_text(bytes.as_ref()).map_err(malformed)?;
                serde_json::from_str::<Versioned>(&text).map_err(|_| malformed(error))?.check()?;
                let evidence = serde_json::from_str(&text).map_err(misread)?;
                Self { evidence, signers: Vec::new() }
            }
        };
        let evidence = &artifact.evidence;
        let derivations = [
            ("resultDigest", evidence.result_digest == evidence.derived_digest()),
            ("state", evidence.state == evidence.derived_state()),
            ("assurance", evidence.supports_assurance()),
            ("summary", evidence.summary == evidence.derived_summary()),
        ];
        match derivations.iter().find(|(_, holds)| !holds) {
            Some((field, _)) => Err(ArtifactError::Inconsistent(field)),
            None => Ok(artifact),
        }
    }

    /// The signer that counts for most, given the policy's keys and this machine's own.
    pub fn signer(&self, trust: &Trust, own: &[PublicKey]) -> Option<(Signer, PublicKey)> {
        let standing = |key: &PublicKey| match key {
            _ if trust.allows(key, Role::Attester, None) => Signer::Attester,
            _ if trust.is_revoked(key) => Signer::Revoked,
            _ if own.contains(key) => Signer::ThisMachine,
            _ => Signer::Unknown,
        };
        self.signers.iter().map(|key| (standing(key), *key)).min()
    }

    /// What to sign and store, in pieces.
    pub(crate) fn payload(evidence: &Evidence) -> Vec<Vec<u8>> {
        let statement = Statement {
            kind: dsse::STATEMENT.to_owned(),
            subject: subject(evidence),
            predicate_type: PREDICATE_TYPE.to_owned(),
            predicate: evidence,
        };
        let mut payload = Pieces::default();
        serde_json::to_writer(&mut payload, &statement).expect("evidence has a JSON form");
        payload.into_vec()
    }

    fn open(envelope: &Envelope) -> Result<Self, ArtifactError> {
        let signers = envelope.verify().map_err(ArtifactError::Signature)?;
        envelope.expect_type(dsse::IN_TOTO).map_err(malformed)?;
        let payload = envelope.payload();
        serde_json::from_slice::<Statement<Versioned>>(payload)
            .map_err(malformed)?
            .predicate
            .check()?;
        let statement: Statement<Evidence> = serde_json::from_slice(payload).map_err(misread)?;
        if statement.kind != dsse::STATEMENT || statement.predicate_type != PREDICATE_TYPE {
            return Err(ArtifactError::Malformed("it is a statement of another kind".into()));
        }
        if statement.subject != subject(&statement.predicate) {
            return Err(ArtifactError::Inconsistent("subject"));
        }
        Ok(Self { evidence: statement.predicate, signers })
    }
}

impl Versioned {
    fn check(&self) -> Result<(), ArtifactError> {
        match self.artifact_version {
            version if version > ARTIFACT_VERSION.into() => {
                Err(ArtifactError::NewerFormat(version))
            }
            _ => Ok(()),
        }
    }
}

/// Those fields of a stored run that `T` has. The rest is passed over, and nothing is verified.
pub(crate) fn read_part<T: DeserializeOwned>(path: &Path) -> Result<T, ArtifactError> {
    let envelope = Envelope::parse(&read_file(path)?).map_err(malformed)?;
    Ok(serde_json::from_slice::<Statement<T>>(envelope.payload()).map_err(misread)?.predicate)
}

fn read_file(path: &Path) -> Result<Vec<u8>, ArtifactError> {
    lmp_trust::disk::read(path, MAX_BYTES)
        .map_err(|error| ArtifactError::Unreadable { path: error.path, cause: error.cause })
}

fn malformed(error: impl std::error::Error) -> ArtifactError {
    ArtifactError::Malformed(error.to_string())
}

/// Lists of values grow within a format. Serde tells that kind of error by its words alone.
fn misread(error: serde_json::Error) -> ArtifactError {
    match error.to_string().starts_with("unknown variant") {
        true => ArtifactError::UnknownValue(error),
        false => malformed(error),
    }
}

fn subject(evidence: &Evidence) -> Value {
    json!([{ "name": "result", "digest": { "sha256": evidence.result_digest.trim_start_matches("sha256:") } }])
}
