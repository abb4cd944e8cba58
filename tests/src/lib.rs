//! What the end-to-end tests share: the binaries, outside tools, and scratch projects.

mod findings;
pub mod mcp;
pub mod team;
mod project;
mod rules;
mod tools;

pub use findings::{files_in_scope, findings};
pub use project::{Project, Run};
pub use rules::{building_rules, hostile_rule, hostile_wasi_rule, rules_target_dir};
pub use tools::{binary, repository, tool, tools_dir};
