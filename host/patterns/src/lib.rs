//! Sets up rules from files in Semgrep's syntax.
//!
//! A pattern rule is data for one bundled component, [`MATCHER`], which reads it and runs under fuel
//! like any rule. This crate reads only what a Mind says of any rule: its id, severity and scope.

mod file;
mod local;

pub use file::{MATCHER, PatternRule, is_rule_file, read};
pub use local::LocalMind;
