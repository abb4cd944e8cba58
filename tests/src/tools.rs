//! Where the programs under test and their peers are.

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

/// The root of the checkout.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests lie in the checkout")
}

/// `lmp` or `lmp-mcp`, from `LMP_BIN_DIR`; without it they are built beside the running test.
pub fn binary(name: &str) -> PathBuf {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    let folder = FOLDER.get_or_init(|| env::var_os("LMP_BIN_DIR").map_or_else(build, Into::into));
    folder.join(format!("{name}{}", env::consts::EXE_SUFFIX))
}

/// Where `tests/tools` installs the peers.
pub fn tools_dir() -> PathBuf {
    env::var_os("LMP_TEST_TOOLS")
        .map_or_else(|| profile_dir().with_file_name("test-tools"), Into::into)
}

/// An outside program, or a path below [`tools_dir`] such as `venv/bin/python`. If it is missing
/// the test fails under CI; elsewhere the caller gets `None` to skip with, and the user is told.
pub fn tool(name: &str) -> Option<PathBuf> {
    let installed = ["bin", "venv/bin", "node_modules/.bin", ""].map(|dir| tools_dir().join(dir));
    let path = env::var_os("PATH").unwrap_or_default();
    let mut candidates =
        installed.into_iter().chain(env::split_paths(&path)).map(|dir| dir.join(name));
    let found = candidates.find(|file| file.is_file() || (name.contains('/') && file.exists()));
    if found.is_none() {
        assert!(env::var_os("CI").is_none(), "{name} is missing; tests/tools installs it");
        // Straight to the stream, as the test runner hides what `eprintln!` prints.
        let _ = writeln!(std::io::stderr(), "SKIPPED: {name} is missing; tests/tools installs it");
    }
    found
}

fn profile_dir() -> PathBuf {
    let test = env::current_exe().expect("a test has a path");
    test.ancestors().nth(2).expect("tests run from a target folder").to_owned()
}

fn build() -> PathBuf {
    let folder = profile_dir();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(repository()).args(["build", "--quiet", "--workspace", "--bins"]);
    cargo.args(folder.ends_with("release").then_some("--release"));
    assert!(cargo.status().expect("cargo starts").success(), "the binaries do not build");
    folder
}
