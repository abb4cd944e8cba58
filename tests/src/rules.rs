//! Rules that tests compile.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

use crate::{Project, Run, binary, repository, tools_dir};

/// Where every test compiles its rules, so that the SDK's dependencies are compiled once.
pub fn rules_target_dir() -> PathBuf {
    tools_dir().with_file_name("rules")
}

/// Makes a command that builds a rule use [`rules_target_dir`], and the profile of the rule itself.
pub fn building_rules(command: &mut Command) -> &mut Command {
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().starts_with("CARGO_PROFILE_") {
            command.env_remove(name);
        }
    }
    command.env("CARGO_TARGET_DIR", rules_target_dir())
}

/// `tests/rules/hostile`, as `lmp rule build` makes it.
pub fn hostile_rule() -> &'static [u8] {
    static COMPONENT: OnceLock<Vec<u8>> = OnceLock::new();
    COMPONENT.get_or_init(|| {
        let project = Project::empty();
        let mut lmp = project.command(binary("lmp"));
        lmp.args(["rule", "build", "--out-dir", "."]).arg(repository().join("tests/rules/hostile"));
        Run::of(building_rules(&mut lmp)).exits(0);
        fs::read(project.path("test.hostile.wasm")).expect("it was built")
    })
}

/// The same, built for `wasm32-wasip2` by Cargo alone.
pub fn hostile_wasi_rule() -> &'static [u8] {
    static COMPONENT: OnceLock<Vec<u8>> = OnceLock::new();
    COMPONENT.get_or_init(|| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(repository().join("tests/rules/hostile"));
        cargo.args(["build", "--release", "--locked", "--target", "wasm32-wasip2"]);
        Run::of(building_rules(&mut cargo)).exits(0);
        fs::read(rules_target_dir().join("wasm32-wasip2/release/hostile.wasm"))
            .expect("it was built")
    })
}
