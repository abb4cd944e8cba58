//! A project's policy, its edits, and approvals.
//!
//! This crate knows nothing of Git or of a run: the engine decides which [`Policy`] judges, and
//! which [`Approval`]s are spent.

mod approval;
mod changes;
mod editor;
mod effective;
mod file;
mod guards;
mod install;
mod installed;
mod keys;
mod overrides;
mod policy;
mod read;
mod review;
mod settings;
#[cfg(test)]
mod tests;
mod upgrade;
mod validity;

pub use approval::{Approval, ApprovalError, Subject};
pub use changes::describe_changes;
pub use editor::{Editor, Turn};
pub use effective::{InForce, effective_diff};
pub use file::{PolicyFile, user_trust};
pub use install::{InstallOptions, is_replaceable};
pub use installed::{InstallError, Installed, Outcome};
pub use keys::{Grant, KeyEditError, Revocation, find_key, trust_in_force};
pub use overrides::{Override, RuleOverride, RuleOverrides};
pub use policy::{
    APPROVALS_FOLDER, FOLDER, Mode, POLICY_FILE, POLICY_PATH, PinnedMind, Policy, PolicyError,
    RULES_FOLDER,
};
pub use review::ReviewPolicy;
pub use settings::Setting;
pub use validity::{Base, Validity};
