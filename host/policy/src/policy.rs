//! A project's policy: which Minds judge it, whose keys count, and what it overrides.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use lmp_mind::toml_text::TomlText;
use lmp_mind::{Check, Files, Patterns, Refusal, Severity, TextError, VerifiedMind, verify};
use lmp_trust::{Digest, DiskError, PublicKey, Trust};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::overrides::{Mention, Override, RuleOverrides};
use crate::review::ReviewPolicy;

/// LMP's folder in a project.
pub const FOLDER: &str = ".lending-mind";
/// The policy's name in that folder.
pub const POLICY_FILE: &str = "config.toml";
/// The policy's path in a project.
pub const POLICY_PATH: &str = ".lending-mind/config.toml";
/// The folder of the policy's own rules in LMP's folder.
pub const RULES_FOLDER: &str = "rules";

/// The folder of approvals in LMP's folder.
pub const APPROVALS_FOLDER: &str = "approvals";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Enforced,
    /// Reports the true state, but exits 0 on `needs_revision`.
    Advisory,
    /// Advisory, shows pre-existing and suppressed findings too, and never runs commands.
    Audit,
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::Enforced, Self::Advisory, Self::Audit];

    pub fn name(self) -> &'static str {
        match self {
            Self::Enforced => "enforced",
            Self::Advisory => "advisory",
            Self::Audit => "audit",
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Mode {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mode = Self::ALL.into_iter().find(|mode| mode.name() == text);
        mode.ok_or("expected enforced, advisory or audit")
    }
}

#[derive(Debug, thiserror::Error)]
pub enum PolicyError {
    #[error(transparent)]
    Invalid(#[from] TextError),
    #[error(transparent)]
    Disk(#[from] DiskError),
    #[error("the key {} is revoked, and is never trusted again; use a new key", .0.fingerprint())]
    Revoked(PublicKey),
}

/// A Mind that a policy lists.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PinnedMind {
    pub name: String,
    /// Below `.lending-mind/`: `mind`, or `minds/NAME`.
    pub folder: String,
    pub digest: Digest,
}

impl PinnedMind {
    /// Verifies the vendored package, given everything in `.lending-mind/`.
    pub fn verify(&self, policy_folder: &Files, trust: &Trust) -> Result<VerifiedMind, Refusal> {
        self.verify_package(policy_folder.subfolder(&self.folder), trust)
    }

    /// Verifies the package's own files against this pin and name.
    pub fn verify_package(&self, files: Files, trust: &Trust) -> Result<VerifiedMind, Refusal> {
        let mind = verify(files, trust, Some(self.digest))?;
        if mind.name() != self.name {
            let why = format!(
                "it is the Mind `{}`, which the policy lists as `{}`",
                mind.name(),
                self.name
            );
            return Err(Refusal::Malformed(why));
        }
        Ok(mind)
    }
}

/// A valid policy. The default one is that of an empty file.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub(crate) meaning: Meaning,
    pub(crate) source: TomlText,
    pub(crate) mentions: Vec<Mention>,
}

impl Policy {
    /// Stands for the digest where there is no policy, as in an approval of its removal.
    pub const ABSENT: &str = "none";

    /// That of what the policy means. Comments, layout, line ends, the order of sets and
    /// defaults that are spelled out do not count.
    pub fn digest(&self) -> Digest {
        let json =
            serde_json::to_vec(&self.meaning).expect("every map of a policy has string keys");
        Digest::of(&json)
    }

    /// This policy with the files of its folder `rules`, which are as much part of it as its text.
    pub fn with_rule_files<'a>(mut self, files: impl Iterator<Item = (&'a str, &'a [u8])>) -> Self {
        let digest = |(path, bytes): (&str, &[u8])| {
            let text = lmp_mind::toml_text::decode(path, bytes);
            (
                path.to_owned(),
                lmp_trust::Digest::of(text.as_ref().map_or(bytes, String::as_bytes)).to_string(),
            )
        };
        self.meaning.rule_files = files.map(digest).collect();
        self
    }

    pub fn trust(&self) -> &Trust {
        &self.meaning.trust
    }

    /// If there are none, the bundled default applies.
    pub fn minds(&self) -> &[PinnedMind] {
        &self.meaning.minds
    }

    pub fn mind(&self, name: &str) -> Option<&PinnedMind> {
        self.minds().iter().find(|mind| mind.name == name)
    }

    pub fn mode(&self) -> Mode {
        self.meaning.mode
    }

    pub fn base(&self) -> Option<&str> {
        self.meaning.base.as_deref()
    }

    /// The protected branches, [`Self::base`] first.
    pub fn bases(&self) -> impl Iterator<Item = &str> {
        self.meaning.base.iter().chain(&self.meaning.more_bases).map(String::as_str)
    }

    pub fn exclude(&self) -> &Patterns {
        &self.meaning.exclude
    }

    /// The severity of `lmp.unread` for code in a language that no Mind reads; none if that is off.
    pub fn unread(&self) -> Option<Severity> {
        self.meaning.unread
    }

    pub fn review(&self) -> &ReviewPolicy {
        &self.meaning.review
    }

    pub fn min_lmp(&self) -> Option<&semver::Version> {
        self.meaning.min_lmp.as_ref()
    }

    /// The `[rules]` table, for every path.
    pub fn rules(&self) -> &RuleOverrides {
        &self.meaning.rules
    }

    /// The `[[overrides]]`, in the order in which they apply.
    pub fn overrides(&self) -> &[Override] {
        &self.meaning.overrides
    }

    /// The policy's own checks, sorted by name.
    pub fn checks(&self) -> &[Check] {
        &self.meaning.checks
    }

    /// Whether a Mind's check of this name may run.
    pub fn allows_check(&self, name: &str) -> bool {
        self.meaning.allow_checks.contains(name)
    }
}

/// What the digest covers. Approvals name digests, so this must serialize alike for ever: a field
/// added later has to be left out while it has its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Meaning {
    pub(crate) min_lmp: Option<semver::Version>,
    pub(crate) mode: Mode,
    pub(crate) base: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) more_bases: Vec<String>,
    pub(crate) exclude: Patterns,
    pub(crate) minds: Vec<PinnedMind>,
    pub(crate) trust: Trust,
    pub(crate) rules: RuleOverrides,
    pub(crate) overrides: Vec<Override>,
    pub(crate) checks: Vec<Check>,
    pub(crate) allow_checks: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) unread: Option<Severity>,
    /// The digest of each one's text.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) rule_files: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "ReviewPolicy::is_default")]
    pub(crate) review: ReviewPolicy,
}
