//! A Mind's package: reading, verifying and comparing it.
//!
//! A [`VerifiedMind`] comes only from [`verify`], from the binary itself or from the user's
//! explicit word ([`accept_unsigned`]), and holds the very bytes that were checked.

pub mod cases;
pub mod limits;
pub mod toml_text;

mod check;
mod compare;
mod diff;
mod files;
mod manifest;
mod names;
mod package;
mod patterns;
mod refusal;
mod verified;

pub use check::{Backend, Check, CheckLimits, CheckTable};
pub use compare::differing;
pub use diff::{Area, Detail, Difference, MindDiff, Release, Verb};
pub use files::Files;
pub use manifest::{
    FORMAT, GUIDANCE_FILE, Level, MANIFEST_FILE, Manifest, Options, Preference, Review, Rule,
    SIGNATURE_FILE, Section, Severity, Source, SourceKind, is_package_file, options_json,
};
pub use names::{check_name, check_rule_id, did_you_mean};
pub use package::Package;
pub use patterns::{Patterns, Scope, glob};
pub use refusal::{Refusal, SignatureStatus};
pub use semver::Version;
pub use toml_text::TextError;
pub use verified::{Guidance, VerifiedMind, accept_unsigned, verify};

/// The version of this `lmp`.
pub fn version() -> Version {
    env!("CARGO_PKG_VERSION").parse().expect("Cargo has checked it")
}
