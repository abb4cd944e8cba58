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
mod examples;
mod files;
mod manifest;
mod names;
mod options;
mod package;
mod patterns;
mod refusal;
mod staging;
mod verified;

pub use check::{Backend, Check, CheckLimits, CheckTable};
pub use compare::differing;
pub use diff::{Area, Detail, Difference, MindDiff, Release, Verb};
pub use examples::examples;
pub use files::Files;
pub use manifest::{
    FORMAT, GUIDANCE_FILE, Level, MANIFEST_FILE, Manifest, Preference, Review, Rule,
    SIGNATURE_FILE, Section, Severity, Source, SourceKind, is_package_file,
};
pub use names::{check_name, check_pattern_id, check_rule_id, did_you_mean};
pub use options::{Options, options_json};
pub use package::Package;
pub use patterns::{Patterns, Scope, glob};
pub use refusal::{Refusal, SignatureStatus};
pub use semver::Version;
pub use staging::{STAGED_FOLDER_PREFIX, Staged};
pub use toml_text::{TextError, version};
pub use verified::{Guidance, VerifiedMind, accept_unsigned, verify};
