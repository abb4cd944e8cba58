//! What the end-to-end tests share: the binaries, outside tools, and scratch projects.

mod findings;
pub mod mcp;
mod project;
mod rules;
pub mod server;
pub mod team;
mod tools;

pub use findings::{files_in_scope, findings};
pub use project::{Project, Run};
pub use rules::{
    adopt, building_rules, hostile_rule, hostile_wasi_rule, rules_target_dir, slow_to_judge,
};
pub use tools::{binary, repository, tool, tools_dir};
