//! A package's integrity: its files are the ones its manifest lists, and its signatures verify.

use lmp_trust::dsse::{self, DsseError, Envelope};
use lmp_trust::{Digest, PublicKey, SigningKey, sha256_hex};
use serde_json::{Value, json};

use crate::files::Files;
use crate::manifest::{FORMAT, GUIDANCE_FILE, MANIFEST_FILE, Manifest, SIGNATURE_FILE, Section};
use crate::refusal::Refusal;

const PREDICATE_TYPE: &str = "urn:lmp:mind:v1";

/// An intact package, which may be unsigned or a stranger's. It can be reviewed, signed or
/// published; to run it, [`verify`](crate::verify) it.
#[derive(Clone, Debug)]
pub struct Package {
    files: Files,
    manifest: Manifest,
    digest: Digest,
    envelope: Option<Envelope>,
    signers: Vec<PublicKey>,
}

impl Package {
    pub fn open(files: Files) -> Result<Self, Refusal> {
        if let Some((path, what)) = files.irregular().next() {
            return Err(Refusal::Irregular { path: path.to_owned(), what: what.to_owned() });
        }
        let Some(manifest_bytes) = files.get(MANIFEST_FILE) else {
            return Err(Refusal::NotAPackage { has_source: files.get("mind.toml").is_some() });
        };
        let digest = Digest::of(manifest_bytes);
        let (envelope, signers) = match files.get(SIGNATURE_FILE) {
            Some(bytes) => {
                let (envelope, signers) = open_signature(bytes, manifest_bytes, &digest.hex())?;
                (Some(envelope), signers)
            }
            None => (None, Vec::new()),
        };
        let manifest = parse_manifest(manifest_bytes)?;
        check_files(&files, &manifest)?;
        let package = Self { files, manifest, digest, envelope, signers };
        match package.manifest.guidance.iter().find(|section| package.text(section).is_none()) {
            Some(section) => {
                Err(Refusal::Malformed(format!("{:?} is no text of {GUIDANCE_FILE}", section.id)))
            }
            None => Ok(package),
        }
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// That of `mind.json`.
    pub fn digest(&self) -> Digest {
        self.digest
    }

    pub fn files(&self) -> &Files {
        &self.files
    }

    /// Everyone whose signature it carries. None if it is unsigned.
    pub fn signers(&self) -> &[PublicKey] {
        &self.signers
    }

    /// Signs in place of any earlier signers.
    pub fn sign(&mut self, key: &SigningKey) {
        self.envelope = None;
        self.signers.clear();
        self.add_signature(key);
    }

    /// Signs beside the earlier signers.
    pub fn add_signature(&mut self, key: &SigningKey) {
        let statement = statement(&self.digest.hex());
        let envelope =
            self.envelope.get_or_insert_with(|| Envelope::unsigned(dsse::IN_TOTO, statement));
        envelope.add_signature(key);
        self.files.insert(SIGNATURE_FILE, envelope.to_bytes());
        if !self.signers.contains(&key.public_key()) {
            self.signers.push(key.public_key());
        }
    }

    /// Files that are part of the binary need no hashing: a test checks them instead.
    pub(crate) fn embedded(files: Files, manifest: Manifest, digest: Digest) -> Self {
        Self { files, manifest, digest, envelope: None, signers: Vec::new() }
    }

    pub fn text(&self, section: &Section) -> Option<&str> {
        str::from_utf8(self.files.get(GUIDANCE_FILE)?.get(section.start..section.end)?).ok()
    }
}

/// The one payload that signs the manifest with this hash.
fn statement(sha256: &str) -> Vec<u8> {
    let subject = json!([{ "digest": { "sha256": sha256 }, "name": MANIFEST_FILE }]);
    format!(
        r#"{{"_type":"{}","predicateType":"{PREDICATE_TYPE}","subject":{subject}}}"#,
        dsse::STATEMENT
    )
    .into_bytes()
}

fn open_signature(
    bytes: &[u8],
    manifest: &[u8],
    sha256: &str,
) -> Result<(Envelope, Vec<PublicKey>), Refusal> {
    let envelope = Envelope::parse_canonical(bytes).map_err(|error| match error {
        DsseError::NotCanonical if bytes.ends_with(b"\r\n") => {
            Refusal::Altered { path: SIGNATURE_FILE.to_owned(), line_ends: true }
        }
        error => Refusal::Signature(error),
    })?;
    envelope.expect_type(dsse::IN_TOTO).map_err(Refusal::Signature)?;
    let signers = envelope.verify().map_err(Refusal::Signature)?;
    if signers.is_empty() {
        return Err(Refusal::Signature(DsseError::Malformed("it has no signature".to_owned())));
    }
    if envelope.payload() != statement(sha256) {
        let line_ends = envelope.payload() == statement(&sha256_without_cr(manifest));
        return Err(Refusal::Altered { path: MANIFEST_FILE.to_owned(), line_ends });
    }
    Ok((envelope, signers))
}

fn parse_manifest(bytes: &[u8]) -> Result<Manifest, Refusal> {
    let parsed = serde_json::from_slice::<Manifest>(bytes);
    let format = match &parsed {
        Ok(manifest) => Some(manifest.format.into()),
        Err(_) => {
            serde_json::from_slice::<Value>(bytes).ok().and_then(|json| json["format"].as_u64())
        }
    };
    if let Some(format) = format.filter(|format| !(1..=FORMAT.into()).contains(format)) {
        return Err(Refusal::NewerFormat(format));
    }
    let manifest = parsed.map_err(|error| Refusal::Malformed(error.to_string()))?;
    manifest.validate().map_err(Refusal::Malformed)?;
    Ok(manifest)
}

fn check_files(files: &Files, manifest: &Manifest) -> Result<(), Refusal> {
    for (path, sha256) in &manifest.files {
        let bytes = files.get(path).ok_or_else(|| Refusal::Missing { path: path.clone() })?;
        if files.sha256(path).as_ref() != Some(sha256) {
            return Err(Refusal::Altered {
                path: path.clone(),
                line_ends: sha256_without_cr(bytes) == *sha256,
            });
        }
    }
    let is_listed =
        |path| matches!(path, MANIFEST_FILE | SIGNATURE_FILE) || manifest.files.contains_key(path);
    match files.iter().find(|(path, _)| !is_listed(*path)) {
        Some((path, _)) => Err(Refusal::Unlisted { path: path.to_owned() }),
        None => Ok(()),
    }
}

/// Tells Git's line-end conversion, the commonest accident, from other damage.
fn sha256_without_cr(bytes: &[u8]) -> String {
    sha256_hex(&bytes.iter().copied().filter(|byte| *byte != b'\r').collect::<Vec<_>>())
}
