//! Rules that tests compile, and projects that run them.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

use serde_json::{Value, json};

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

/// A project whose Mind runs `component` on JavaScript once for each of `options`, as `test.ACT`.
pub fn adopt(
    component: &[u8],
    severity: &str,
    options: impl IntoIterator<Item = Value>,
) -> Project {
    let mut manifest = "name = 'hostile'\nversion = '1.0.0'\npublisher = 'Tests'\n".to_owned();
    for options in options {
        let act = options["act"].as_str().unwrap();
        let pairs =
            options.as_object().unwrap().iter().map(|(key, value)| format!("{key} = {value}"));
        let options = pairs.collect::<Vec<_>>().join(", ");
        write!(
            manifest,
            "[rules.'test.{act}']\ncomponent = 'hostile.wasm'\nseverity = '{severity}'\n\
             languages = ['javascript']\nremediation = 'None.'\nfixtures = ['any.case']\n\
             options = {{ {options} }}\n"
        )
        .unwrap();
        if act == "flood-facts" {
            // On the standard fuel it would not get as far as the cap on output.
            manifest += "limits = { fuel = 4 }\n";
        }
    }
    let project = Project::empty();
    project.write("../source/mind.toml", manifest).write("../source/hostile.wasm", component);
    project.write("../source/guidance.md", "## Behave\n\nPlease.\n");
    project.write("../source/any.case", "=== bad\n--- a.js\n!!! a.js\n=== good\n--- a.js\n");
    project.lmp(&["mind", "build", "../source", "--out", "../package"]).exits(0);
    project.lmp(&["mind", "sign", "../package"]).exits(0);
    project.lmp(&["init", "--mind", "../package"]).exits(0);
    project
}

/// A project whose evaluation outlasts a test that does not wait for it: a rule burns all of its
/// fuel on each of thousands of files.
pub fn slow_to_judge() -> Project {
    let project = adopt(hostile_rule(), "advisory", [json!({ "act": "loop" })]);
    for file in 0..4000 {
        project.write(&format!("{file}.js"), format!("{file};\n"));
    }
    project
}
