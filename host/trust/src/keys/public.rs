//! Ed25519 public keys, written as OpenSSH does.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use base64::prelude::*;
use ed25519_dalek::{Signature, VerifyingKey};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::error::KeyError;

/// The SSH wire encoding of an Ed25519 key, up to its 32 bytes.
const WIRE_PREFIX: &[u8] = b"\0\0\0\x0bssh-ed25519\0\0\0\x20";

/// A valid key that is not of small order. It displays as `ssh-ed25519 AAAA…`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct PublicKey([u8; 32]);

impl PublicKey {
    /// The form that `ssh-keygen -l` prints: `SHA256:…`.
    pub fn fingerprint(&self) -> String {
        format!("SHA256:{}", BASE64_STANDARD_NO_PAD.encode(Sha256::digest(self.wire())))
    }

    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    /// Strict verification, under which nobody can turn one valid signature into another.
    pub fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        match (VerifyingKey::from_bytes(&self.0), Signature::from_slice(signature)) {
            (Ok(key), Ok(signature)) => key.verify_strict(message, &signature).is_ok(),
            _ => false,
        }
    }

    pub(super) fn of(key: &ed25519_dalek::SigningKey) -> Self {
        Self(key.verifying_key().to_bytes())
    }

    pub(super) fn from_ssh(key: &ssh_key::PublicKey) -> Result<Self, KeyError> {
        let Some(ed25519) = key.key_data().ed25519() else {
            return Err(KeyError::Algorithm(key.algorithm().to_string()));
        };
        let bytes: &[u8; 32] = ed25519.as_ref();
        match VerifyingKey::from_bytes(bytes) {
            Ok(key) if !key.is_weak() => Ok(Self(*bytes)),
            _ => Err(KeyError::Weak),
        }
    }

    fn wire(&self) -> Vec<u8> {
        [WIRE_PREFIX, &self.0].concat()
    }
}

impl FromStr for PublicKey {
    type Err = KeyError;

    /// Reads the line of a `.pub` file. Its comment is dropped.
    fn from_str(text: &str) -> Result<Self, KeyError> {
        let mut words = text.split_whitespace();
        match (words.next(), words.next()) {
            (Some("ssh-ed25519"), Some(data)) => {
                let key = ssh_key::PublicKey::from_openssh(&format!("ssh-ed25519 {data}"));
                Self::from_ssh(&key.map_err(|_| KeyError::NotPublic)?)
            }
            (Some(kind), Some(_))
                if ["ssh-", "ecdsa-", "sk-"].iter().any(|p| kind.starts_with(p)) =>
            {
                Err(KeyError::Algorithm(kind.to_owned()))
            }
            _ => Err(KeyError::NotPublic),
        }
    }
}

impl TryFrom<String> for PublicKey {
    type Error = KeyError;

    fn try_from(text: String) -> Result<Self, KeyError> {
        text.parse()
    }
}

impl From<PublicKey> for String {
    fn from(key: PublicKey) -> Self {
        key.to_string()
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ssh-ed25519 {}", BASE64_STANDARD.encode(self.wire()))
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl schemars::JsonSchema for PublicKey {
    fn schema_name() -> Cow<'static, str> {
        "PublicKey".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "string", "pattern": "^ssh-ed25519 [A-Za-z0-9+/]{68}$" })
    }
}
