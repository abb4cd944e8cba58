//! Mind packages, policies, keys and trust.
//!
//! A [`VerifiedMind`] comes only from [`verify`], from the binary itself ([`bundled`]) or from the
//! user's explicit word ([`accept_unsigned`]), and holds the very bytes that were checked. This
//! crate knows nothing of Git or of a run: the engine decides which [`Policy`] judges, and which
//! [`Approval`]s are spent.

pub mod bundled;
pub mod cases;
pub mod dsse;
pub mod keys;
pub mod limits;

mod approval;
mod build;
mod check;
mod compare;
mod diff;
mod digest;
mod disk;
mod files;
mod guards;
mod home;
mod install;
mod manifest;
mod names;
mod package;
mod patterns;
mod policy;
mod refusal;
#[cfg(test)]
mod tampering_tests;
mod toml_text;
mod trust;
mod verified;

pub use approval::{Approval, ApprovalError, Subject};
pub use build::{Components, SOURCE_FILE, build};
pub use check::{Backend, Check, CheckLimits};
pub use diff::{Area, Detail, Difference, MindDiff, Release, Verb};
pub use digest::{digest, sha256_hex};
pub use disk::{DiskError, write_atomically};
pub use files::Files;
pub use guards::write_guards;
pub use home::Home;
pub use install::{
    InstallError, InstallOptions, Installed, Outcome, install, is_replaceable, preview_install,
    remove,
};
pub use keys::{KeyError, PublicKey, SigningKey, StoredKey, evidence_key};
pub use manifest::{
    GUIDANCE_FILE, MANIFEST_FILE, Manifest, Options, Preference, Review, Rule, SIGNATURE_FILE,
    Section, Severity, Source, SourceKind, options_json,
};
pub use names::{check_name, check_rule_id, did_you_mean};
pub use package::Package;
pub use patterns::{Patterns, Scope};
pub use policy::{
    APPROVALS_FOLDER, FOLDER, Level, Mode, Override, POLICY_FILE, POLICY_PATH, PinnedMind, Policy,
    PolicyError, PolicyFile, RuleOverride, RuleOverrides, Setting, describe_changes,
};
pub use refusal::{Refusal, SignatureStatus};
pub use semver::Version;
pub use toml_text::TextError;
pub use trust::{ANY_MIND, RevokedKey, Role, Trust, TrustedKey};
pub use verified::{Guidance, VerifiedMind, accept_unsigned, verify};

/// The version of this `lmp`.
pub fn version() -> Version {
    env!("CARGO_PKG_VERSION").parse().expect("Cargo has checked it")
}
