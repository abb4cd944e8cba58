//! A person's signed consent to one finding or one change of policy.

use std::path::Path;

use lmp_mind::TextError;
use lmp_trust::dsse::{DsseError, Envelope};
use lmp_trust::{KeyError, PublicKey, Role, SigningKey, Trust, TrustedKey, sha256_hex};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::editor::Turn;
use crate::policy::{APPROVALS_FOLDER, FOLDER, PolicyError};
use crate::validity::Validity;

const PAYLOAD_TYPE: &str = "application/vnd.lmp.approval+json";
/// 2 adds the validity, which an earlier `lmp` must not pass over.
const FORMAT: u32 = 2;

/// What is approved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase", deny_unknown_fields)]
pub enum Subject {
    /// Up to `count` new findings with this identity, of at most this measure.
    Finding {
        rule: String,
        fingerprint: String,
        path: String,
        count: u32,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        measure: Option<u32>,
    },
    /// One step between two policy digests, in this direction only.
    Policy { from: String, to: String },
}

/// An approval whose signatures verify. Whether its signer may approve is a policy's to say.
#[derive(Clone, Debug)]
pub struct Approval {
    payload: Payload,
    envelope: Envelope,
    signers: Vec<PublicKey>,
    id: String,
}

#[derive(Debug, thiserror::Error)]
pub enum ApprovalError {
    #[error(transparent)]
    Envelope(#[from] DsseError),
    #[error("it has no signature")]
    Unsigned,
    #[error("it is in format {0}, and this lmp reads up to format {FORMAT}; upgrade lmp")]
    NewerFormat(u64),
    #[error("its payload is not an approval: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("an approval needs a reason")]
    NoReason,
    #[error(transparent)]
    Key(#[from] KeyError),
}

impl Approval {
    pub fn sign(
        subject: Subject,
        validity: Validity,
        reason: &str,
        key: &SigningKey,
    ) -> Result<Self, ApprovalError> {
        if reason.trim().is_empty() {
            return Err(ApprovalError::NoReason);
        }
        let mut nonce = [0; 16];
        getrandom::fill(&mut nonce).map_err(|error| KeyError::Generate(error.to_string()))?;
        let payload = Payload {
            format: FORMAT,
            subject,
            validity: Some(validity),
            reason: reason.trim().to_owned(),
            created_at: format!("{:.0}", jiff::Timestamp::now()),
            nonce: hex::encode(nonce),
        };
        Self::open(Envelope::sign(PAYLOAD_TYPE, serde_json::to_vec(&payload)?, key))
    }

    /// Reads an approval's file, even one that a formatter has laid out anew.
    pub fn parse(bytes: &[u8]) -> Result<Self, ApprovalError> {
        Self::open(Envelope::parse(bytes)?)
    }

    /// The hash of the signed payload, in hex. Renaming or respelling the file, or signing it
    /// again, does not change it: this, and not the file, is what gets spent.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Writes it into the project at `root`, and returns its path there.
    pub fn save(&self, root: &Path) -> Result<String, PolicyError> {
        let turn = Turn::in_project(root)?;
        let folder = format!("{FOLDER}/{APPROVALS_FOLDER}");
        if root.join(&folder).is_symlink() {
            return Err(
                TextError::in_file(&folder, "it is a symbolic link; remove the link").into()
            );
        }
        let file = format!("{folder}/{}.json", self.id);
        turn.write(&root.join(&file), &self.to_bytes())?;
        Ok(file)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.envelope.to_bytes()
    }

    pub fn subject(&self) -> &Subject {
        &self.payload.subject
    }

    /// None in format 1, which counts wherever its approver does.
    pub fn validity(&self) -> Option<&Validity> {
        self.payload.validity.as_ref()
    }

    pub fn reason(&self) -> &str {
        &self.payload.reason
    }

    /// The signer's own word, in RFC 3339.
    pub fn created_at(&self) -> &str {
        &self.payload.created_at
    }

    /// At least one.
    pub fn signers(&self) -> &[PublicKey] {
        &self.signers
    }

    /// The signer whom `trust` accepts as an approver.
    pub fn approver<'a>(&self, trust: &'a Trust) -> Option<&'a TrustedKey> {
        trust.with_role(Role::Approver).find(|entry| self.signers.contains(&entry.key))
    }

    fn open(envelope: Envelope) -> Result<Self, ApprovalError> {
        envelope.expect_type(PAYLOAD_TYPE)?;
        let signers = envelope.verify()?;
        if signers.is_empty() {
            return Err(ApprovalError::Unsigned);
        }
        let json: serde_json::Value = serde_json::from_slice(envelope.payload())?;
        if let Some(format) = json["format"].as_u64().filter(|format| *format > FORMAT.into()) {
            return Err(ApprovalError::NewerFormat(format));
        }
        let mut id = sha256_hex(envelope.payload());
        // 128 bits, which leaves the path short enough for Windows.
        id.truncate(32);
        Ok(Self { payload: serde_json::from_value(json)?, envelope, signers, id })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Payload {
    format: u32,
    subject: Subject,
    #[serde(default)]
    validity: Option<Validity>,
    reason: String,
    created_at: String,
    /// Makes a second approval of the same thing a new one, though the first is spent.
    nonce: String,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn step() -> Subject {
        Subject::Policy { from: "a".to_owned(), to: "b".to_owned() }
    }

    #[test]
    fn its_identity_survives_respelling_but_not_approving_again() {
        let key = SigningKey::generate().unwrap();
        let approval = Approval::sign(step(), Validity::default(), "why", &key).unwrap();
        let json: serde_json::Value = serde_json::from_slice(&approval.to_bytes()).unwrap();
        let respelled = Approval::parse(&serde_json::to_vec_pretty(&json).unwrap()).unwrap();

        assert_eq!((respelled.id(), respelled.subject()), (approval.id(), &step()));
        assert_ne!(
            Approval::sign(step(), Validity::default(), "why", &key).unwrap().id(),
            approval.id()
        );
    }

    #[test]
    fn a_publisher_is_no_approver() {
        let key = SigningKey::generate().unwrap();
        let approval = Approval::sign(step(), Validity::default(), "why", &key).unwrap();
        let mut trust = Trust::default();
        let mut entry = TrustedKey::publisher(key.public_key(), "*");
        trust.grant(entry.clone());
        assert!(approval.approver(&trust).is_none());

        entry.roles = [Role::Approver].into();
        trust.grant(entry);
        assert!(approval.approver(&trust).is_some());
    }

    #[test]
    fn it_needs_a_signature() {
        let approval =
            Approval::sign(step(), Validity::default(), "why", &SigningKey::generate().unwrap())
                .unwrap();
        let stripped = Envelope::unsigned(PAYLOAD_TYPE, approval.envelope.payload().to_vec());
        assert!(matches!(Approval::parse(&stripped.to_bytes()), Err(ApprovalError::Unsigned)));
    }
}
