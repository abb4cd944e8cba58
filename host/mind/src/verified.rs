//! Minds that may run and give guidance.

use std::sync::Arc;

use lmp_trust::{Digest, PublicKey, Role, Trust};
use lmp_vocabulary::Language;

use crate::cases;
use crate::examples::examples;
use crate::files::Files;
use crate::manifest::{GUIDANCE_FILE, MANIFEST_FILE, Manifest, Rule, Section};
use crate::package::Package;
use crate::refusal::{Refusal, SignatureStatus};

/// Accepts an intact package that a trusted publisher of its name has signed and, given a `pin`,
/// that has that digest.
pub fn verify(files: Files, trust: &Trust, pin: Option<Digest>) -> Result<VerifiedMind, Refusal> {
    Package::open(files)?.verify(trust, pin)
}

/// Accepts an intact package on the user's own word, and marks it `unsigned` whoever signed it.
pub fn accept_unsigned(files: Files) -> Result<VerifiedMind, Refusal> {
    Ok(VerifiedMind::new(Package::open(files)?, SignatureStatus::Unsigned, None))
}

impl Package {
    /// See [`verify`].
    pub fn verify(self, trust: &Trust, pin: Option<Digest>) -> Result<VerifiedMind, Refusal> {
        if let Some(pinned) = pin.filter(|pinned| *pinned != self.digest()) {
            return Err(Refusal::NotPinned { pinned, found: self.digest() });
        }
        let signer = self.trusted_signer(trust)?;
        Ok(VerifiedMind::new(self, SignatureStatus::Verified, Some(signer)))
    }

    /// One trusted signer is enough: a revoked one beside it is how keys rotate.
    pub fn trusted_signer(&self, trust: &Trust) -> Result<PublicKey, Refusal> {
        let (mind, signers) = (&self.manifest().name, self.signers());
        if let Some(signer) =
            signers.iter().find(|key| trust.allows(key, Role::Publisher, mind.as_str()))
        {
            Ok(*signer)
        } else if let Some(signer) = signers.iter().find(|key| trust.is_revoked(key)) {
            Err(Refusal::Revoked { mind: mind.clone(), signer: *signer })
        } else if signers.is_empty() {
            Err(Refusal::Unsigned)
        } else {
            Err(Refusal::Untrusted { mind: mind.clone(), signers: signers.to_vec() })
        }
    }
}

/// A Mind that passed verification, holding the very bytes that did. Cheap to clone.
#[derive(Clone, Debug)]
pub struct VerifiedMind {
    package: Arc<Package>,
    status: SignatureStatus,
    signer: Option<PublicKey>,
}

/// A guidance section with its text.
#[derive(Clone, Copy, Debug)]
pub struct Guidance<'a> {
    pub section: &'a Section,
    /// Markdown, without the section's heading.
    pub text: &'a str,
}

impl VerifiedMind {
    pub fn manifest(&self) -> &Manifest {
        self.package.manifest()
    }

    pub fn name(&self) -> &str {
        &self.manifest().name
    }

    /// That of `mind.json`.
    pub fn digest(&self) -> Digest {
        self.package.digest()
    }

    /// That of `guidance.md`.
    pub fn instructions_digest(&self) -> Digest {
        Digest::of(self.file(GUIDANCE_FILE))
    }

    pub fn signature_status(&self) -> SignatureStatus {
        self.status
    }

    /// The trusted publisher that signed it.
    pub fn signer(&self) -> Option<PublicKey> {
        self.signer
    }

    pub fn package(&self) -> &Package {
        &self.package
    }

    /// A file that the manifest names. Any other path is empty.
    pub fn file(&self, path: &str) -> &[u8] {
        self.package.files().get(path).unwrap_or_default()
    }

    /// The bare SHA-256 of a file that the manifest names.
    pub fn sha256(&self, path: &str) -> &str {
        self.manifest().files.get(path).map_or("", String::as_str)
    }

    /// A rule's component and its bare SHA-256, as the sandbox loads it.
    pub fn component(&self, rule: &Rule) -> (&[u8], &str) {
        (self.file(&rule.component), self.sha256(&rule.component))
    }

    /// Code that breaks a rule and code that keeps it, from its fixtures. Empty if it has none.
    pub fn examples(&self, rule: &Rule) -> String {
        let read = |path: &String| cases::parse(&String::from_utf8_lossy(self.file(path))).ok();
        examples(&rule.fixtures.iter().filter_map(read).flatten().collect::<Vec<_>>())
    }

    /// The sections that bear on any of these files. With no files, all of them.
    pub fn guidance(&self, files: &[(&str, Language)]) -> Vec<Guidance<'_>> {
        let bears = |section: &&Section| {
            files.is_empty()
                || files.iter().any(|(path, language)| section.scope.contains(path, *language))
        };
        self.manifest()
            .guidance
            .iter()
            .filter(bears)
            .map(|section| self.with_text(section))
            .collect()
    }

    pub fn section(&self, id: &str) -> Option<Guidance<'_>> {
        self.manifest().section(id).map(|section| self.with_text(section))
    }

    /// A Mind that is part of the binary, which vouches for it. For `lmp-bundled` alone.
    pub fn embedded(files: Files, manifest: Manifest) -> Self {
        Self::unpackaged(files, manifest, SignatureStatus::Builtin)
    }

    /// A Mind of embedded components and a policy's own rules. For `lmp-patterns` alone.
    pub fn local(files: Files, manifest: Manifest) -> Self {
        Self::unpackaged(files, manifest, SignatureStatus::Local)
    }

    fn unpackaged(files: Files, manifest: Manifest, status: SignatureStatus) -> Self {
        let digest = Digest::of(files.get(MANIFEST_FILE).unwrap_or_default());
        Self::new(Package::embedded(files, manifest, digest), status, None)
    }

    fn new(package: Package, status: SignatureStatus, signer: Option<PublicKey>) -> Self {
        Self { package: Arc::new(package), status, signer }
    }

    fn with_text<'a>(&'a self, section: &'a Section) -> Guidance<'a> {
        Guidance { section, text: self.package.text(section).unwrap_or_default() }
    }
}
