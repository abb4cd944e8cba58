//! A project's policy, its edits, and approvals.
//!
//! This crate knows nothing of Git or of a run: the engine decides which [`Policy`] judges, and
//! which [`Approval`]s are spent.

mod approval;
mod guards;
mod install;
mod policy;

pub use approval::{Approval, ApprovalError, Subject};
pub use guards::write_guards;
pub use install::{
    InstallError, InstallOptions, Installed, Outcome, install, is_replaceable, preview_install,
    remove,
};
pub use policy::{
    APPROVALS_FOLDER, FOLDER, Mode, Override, POLICY_FILE, POLICY_PATH, PinnedMind, Policy,
    PolicyError, PolicyFile, RuleOverride, RuleOverrides, Setting, describe_changes, user_trust,
};
