//! Dead Simple Signing Envelopes, version 1.0.2, with Ed25519.
//!
//! A signature's `keyid` is the signer's whole public key. So anyone can check that an envelope is
//! intact and see who signed it; whether that key is trusted is a separate question.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use base64::engine::general_purpose::{
    STANDARD, STANDARD_PAD_INDIFFERENT, URL_SAFE_PAD_INDIFFERENT,
};
use base64::prelude::*;
use base64::write::EncoderWriter;
use serde::{Deserialize, Serialize};

use crate::keys::{PublicKey, SigningKey};
use crate::limits::SIGNATURES;

/// The payload type of an in-toto Statement.
pub const IN_TOTO: &str = "application/vnd.in-toto+json";

/// The `_type` of an in-toto Statement.
pub const STATEMENT: &str = "https://in-toto.io/Statement/v1";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Envelope {
    payload_type: String,
    payload: Vec<u8>,
    signatures: Vec<Signature>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DsseError {
    #[error("it is not a DSSE envelope: {0}")]
    Malformed(String),
    #[error("its bytes are not in the form that lmp wrote")]
    NotCanonical,
    #[error("its payload is of type {found:?}, not {expected:?}")]
    PayloadType { found: String, expected: String },
    #[error("a signature's `keyid` is not an Ed25519 public key")]
    UnknownKey,
    #[error("the signature by {} does not verify", .0.fingerprint())]
    BadSignature(PublicKey),
}

impl Envelope {
    /// An envelope that nobody has signed.
    pub fn unsigned(payload_type: &str, payload: Vec<u8>) -> Self {
        Self { payload_type: payload_type.to_owned(), payload, signatures: Vec::new() }
    }

    pub fn sign(payload_type: &str, payload: Vec<u8>, key: &SigningKey) -> Self {
        let mut envelope = Self::unsigned(payload_type, payload);
        envelope.add_signature(key);
        envelope
    }

    /// Signs beside the earlier signers. Signing twice with one key changes nothing.
    pub fn add_signature(&mut self, key: &SigningKey) {
        let signature = sign(&self.payload_type, &[&self.payload], key);
        self.signatures.retain(|other| other.key_id != signature.key_id);
        self.signatures.push(signature);
        self.signatures.sort();
    }

    /// Reads any envelope that the specification allows.
    pub fn parse(bytes: &[u8]) -> Result<Self, DsseError> {
        let wire: Wire =
            serde_json::from_slice(bytes).map_err(|e| DsseError::Malformed(e.to_string()))?;
        if wire.signatures.len() > SIGNATURES {
            return Err(DsseError::Malformed(format!("it has more than {SIGNATURES} signatures")));
        }
        let mut signatures = Vec::new();
        for WireSignature { keyid, sig } in wire.signatures {
            signatures.push(Signature { key_id: keyid, bytes: decode("sig", &sig)? });
        }
        signatures.sort();
        signatures.dedup();
        Ok(Self {
            payload: decode("payload", &wire.payload)?,
            payload_type: wire.payload_type,
            signatures,
        })
    }

    /// Reads only what [`Self::to_bytes`] writes, so that no byte can change unnoticed.
    pub fn parse_canonical(bytes: &[u8]) -> Result<Self, DsseError> {
        let envelope = Self::parse(bytes)?;
        if envelope.to_bytes() == bytes { Ok(envelope) } else { Err(DsseError::NotCanonical) }
    }

    /// The canonical form: one line of JSON with sorted keys and signatures, in padded base64.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        write_payload(&[&self.payload], &mut bytes)
            .and_then(|()| write_rest(&self.payload_type, &self.signatures, &mut bytes))
            .expect("memory takes every byte");
        bytes
    }

    pub fn payload_type(&self) -> &str {
        &self.payload_type
    }

    /// Nothing vouches for these bytes until [`Self::verify`] has returned a signer.
    pub fn payload(&self) -> &[u8] {
        &self.payload
    }

    pub fn expect_type(&self, expected: &str) -> Result<(), DsseError> {
        if self.payload_type == expected {
            return Ok(());
        }
        Err(DsseError::PayloadType {
            found: self.payload_type.clone(),
            expected: expected.to_owned(),
        })
    }

    /// The distinct signers, if every signature verifies. An unsigned envelope has none.
    pub fn verify(&self) -> Result<Vec<PublicKey>, DsseError> {
        let message = pae(&self.payload_type, &self.payload);
        let mut signers = Vec::new();
        for signature in &self.signatures {
            let key: PublicKey = signature.key_id.parse().map_err(|_| DsseError::UnknownKey)?;
            // A comment after the key would be text that no signature covers.
            if key.to_string() != signature.key_id {
                return Err(DsseError::UnknownKey);
            }
            if !key.verifies(&message, &signature.bytes) {
                return Err(DsseError::BadSignature(key));
            }
            signers.push(key);
        }
        signers.dedup();
        Ok(signers)
    }
}

/// Writes the canonical envelope of a payload in pieces, with that one signature, if any. A large
/// run's evidence is tens of megabytes, so it is signed while it is written.
pub fn write_signed(
    payload_type: &str,
    pieces: &[Vec<u8>],
    key: Option<&SigningKey>,
    out: &mut (dyn Write + Send),
) -> io::Result<()> {
    let pieces = Vec::from_iter(pieces.iter().map(Vec::as_slice));
    let mut out = BufWriter::with_capacity(1 << 18, out);
    let (signature, written) = rayon::join(
        || key.map(|key| sign(payload_type, &pieces, key)),
        || write_payload(&pieces, &mut out),
    );
    written?;
    write_rest(payload_type, signature.as_slice(), &mut out)?;
    out.flush()
}

fn write_payload(pieces: &[&[u8]], out: &mut dyn Write) -> io::Result<()> {
    out.write_all(br#"{"payload":""#)?;
    let mut encoder = EncoderWriter::new(out, &STANDARD);
    pieces.iter().try_for_each(|piece| encoder.write_all(piece))?;
    encoder.finish().map(drop)
}

fn write_rest(payload_type: &str, signatures: &[Signature], out: &mut dyn Write) -> io::Result<()> {
    let text = |text: &str| serde_json::Value::from(text).to_string();
    let signatures: Vec<_> = (signatures.iter())
        .map(|s| {
            format!(r#"{{"keyid":{},"sig":"{}"}}"#, text(&s.key_id), STANDARD.encode(&s.bytes))
        })
        .collect();
    let (kind, signatures) = (text(payload_type), signatures.join(","));
    let rest = format!("\",\"payloadType\":{kind},\"signatures\":[{signatures}]}}\n");
    out.write_all(rest.as_bytes())
}

fn sign(payload_type: &str, pieces: &[&[u8]], key: &SigningKey) -> Signature {
    let head = pae_head(payload_type, pieces.iter().map(|piece| piece.len()).sum());
    let bytes = key.sign(&[&[head.as_bytes()], pieces].concat()).to_vec();
    Signature { key_id: key.public_key().to_string(), bytes }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Signature {
    key_id: String,
    bytes: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Wire<'a> {
    /// Tens of megabytes in a large run's evidence, so not copied.
    #[serde(borrow)]
    payload: Cow<'a, str>,
    payload_type: String,
    signatures: Vec<WireSignature>,
}

#[derive(Serialize, Deserialize)]
struct WireSignature {
    #[serde(default)]
    keyid: String,
    sig: String,
}

/// The pre-authentication encoding, which binds a payload to its type.
fn pae(payload_type: &str, payload: &[u8]) -> Vec<u8> {
    [pae_head(payload_type, payload.len()).as_bytes(), payload].concat()
}

fn pae_head(payload_type: &str, payload_bytes: usize) -> String {
    format!("DSSEv1 {} {payload_type} {payload_bytes} ", payload_type.len())
}

fn decode(field: &str, text: &str) -> Result<Vec<u8>, DsseError> {
    STANDARD_PAD_INDIFFERENT
        .decode(text)
        .or_else(|_| URL_SAFE_PAD_INDIFFERENT.decode(text))
        .map_err(|_| DsseError::Malformed(format!("`{field}` is not base64")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_encoding_matches_the_specifications_vector() {
        let encoded = pae("http://example.com/HelloWorld", b"hello world");
        assert_eq!(encoded, b"DSSEv1 29 http://example.com/HelloWorld 11 hello world");
    }

    #[test]
    fn where_a_payload_is_cut_leaves_no_trace() {
        let (key, payload) = (SigningKey::generate().unwrap(), Vec::from_iter(0..=255).repeat(11));
        let whole = Envelope::sign("t", payload.clone(), &key).to_bytes();
        for size in [1, 2, 3, 4, 1000, 5000] {
            let (pieces, mut out) = (Vec::from_iter(payload.chunks(size).map(Vec::from)), vec![]);
            write_signed("t", &pieces, Some(&key), &mut out).unwrap();
            assert_eq!(out, whole, "{size}");
        }
    }

    #[test]
    fn the_order_of_signing_leaves_no_trace() {
        let [a, b] = [(); 2].map(|()| SigningKey::generate().unwrap());
        let signed = |first, rest: &[&SigningKey]| {
            let mut envelope = Envelope::sign("t", b"body".to_vec(), first);
            rest.iter().for_each(|key| envelope.add_signature(key));
            envelope.to_bytes()
        };
        assert_eq!(signed(&a, &[&b]), signed(&b, &[&a, &b]));
        assert_eq!(
            Envelope::parse_canonical(&signed(&a, &[&b])).unwrap().verify().unwrap().len(),
            2
        );
    }

    #[test]
    fn other_spellings_are_read_but_are_not_canonical() {
        let key = SigningKey::generate().unwrap();
        let bytes = Envelope::sign("t", vec![0xfb, 0xff], &key).to_bytes();
        let mut json: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
        json["payload"] = "-_8".into();
        json["extra"] = true.into();
        let respelled = serde_json::to_vec_pretty(&json).unwrap();

        assert_eq!(Envelope::parse(&respelled).unwrap().verify(), Ok(vec![key.public_key()]));
        assert_eq!(Envelope::parse_canonical(&respelled), Err(DsseError::NotCanonical));
    }

    #[test]
    fn a_signature_does_not_carry_over_to_another_type() {
        let key = SigningKey::generate().unwrap();
        let mut envelope = Envelope::sign("approval", b"body".to_vec(), &key);
        envelope.payload_type = "evidence".to_owned();
        assert_eq!(envelope.verify(), Err(DsseError::BadSignature(key.public_key())));
    }
}
