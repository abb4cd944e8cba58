//! Which files decide whether the code passes, and which are the code.

use std::collections::BTreeSet;

use lmp_checks::Files;

use crate::words::{file_name, has_part};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It may have tests inline.
    Code,
    /// Tests, their helpers and their data.
    Test,
    /// It tells the runner what to run, and how.
    Settings,
    /// Part of it does, and the rest belongs to the code.
    Manifest,
}

const DATA_FOLDERS: [&str; 8] = [
    "__snapshots__",
    "snapshots",
    "fixtures",
    "golden",
    "goldens",
    "cassettes",
    "test_data",
    "test-data",
];
const DATA_ENDINGS: [&str; 5] = [".snap", ".golden", ".ambr", ".expected", ".feature"];

/// By the start of a file's name.
const HELPERS: [&str; 8] = [
    "jest.setup.",
    "vitest.setup.",
    "setupTests.",
    "setup-tests.",
    "test-setup.",
    "test.setup.",
    "sitecustomize.py",
    "usercustomize.py",
];
const SETTINGS: [&str; 23] = [
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    ".pytest.toml",
    "tox.ini",
    "noxfile.py",
    ".coveragerc",
    "jest.config.",
    "vitest.config.",
    "vitest.workspace.",
    "vite.config.",
    "playwright.config.",
    "cypress.config.",
    "karma.conf.",
    "ava.config.",
    "node.config.json",
    ".mocharc",
    ".nycrc",
    ".c8rc",
    "nextest.toml",
    "junit-platform.properties",
    "phpunit.xml",
    ".rspec",
];
const MANIFESTS: [&str; 4] = ["package.json", "pyproject.toml", "setup.cfg", "Cargo.toml"];

pub struct Roles {
    /// The arguments of the check's command, split as a shell would.
    pub command: Vec<String>,
    /// The paths whose files differ between the sides.
    pub changed: BTreeSet<String>,
    /// Files, and folders ending in `/`, that a `#[cfg(test)] mod` declares.
    test_modules: Vec<String>,
}

impl Roles {
    pub fn new(base: &Files, head: &Files, command: &[String]) -> Self {
        let differs = |path: &&str| base.get(path) != head.get(path);
        let changed: BTreeSet<_> =
            base.paths().chain(head.paths()).filter(differs).map(str::to_owned).collect();
        let rust = changed.iter().filter(|path| path.ends_with(".rs"));
        let parents: BTreeSet<_> = rust.flat_map(|path| lmp_tree::rust_parents(path)).collect();
        let mut test_modules = Vec::new();
        for parent in &parents {
            for file in [base, head].into_iter().filter_map(|side| side.get(parent)) {
                let text = String::from_utf8_lossy(&file.bytes);
                test_modules.extend(lmp_tree::test_modules(parent, &text));
            }
        }
        let words = command.iter().flat_map(|word| word.split([' ', '\n', ';', '=', '"', '\'']));
        let command = words.map(|word| word.trim_start_matches("./").to_owned()).collect();
        Self { command, changed, test_modules }
    }

    pub fn of(&self, path: &str) -> Role {
        let name = file_name(path);
        let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        let is_declared =
            |module: &String| path == module || (module.ends_with('/') && path.starts_with(module));
        if starts(&SETTINGS) || self.drives_the_tests(path) {
            Role::Settings
        } else if lmp_tree::is_test_path(path)
            || starts(&HELPERS)
            || DATA_ENDINGS.iter().any(|ending| name.ends_with(ending))
            || path.split('/').rev().skip(1).any(|folder| DATA_FOLDERS.contains(&folder))
            || self.test_modules.iter().any(is_declared)
            || (self.names(path) && has_part(name, &["test", "tests", "setup", "check", "spec"]))
        {
            Role::Test
        } else if MANIFESTS.contains(&name) {
            Role::Manifest
        } else {
            Role::Code
        }
    }

    fn drives_the_tests(&self, path: &str) -> bool {
        match file_name(path) {
            "Makefile" | "makefile" | "GNUmakefile" => self.names("make"),
            "justfile" | "Justfile" => self.names("just"),
            name => (name.ends_with(".sh") || !name.contains('.')) && self.names(path),
        }
    }

    fn names(&self, word: &str) -> bool {
        self.command.iter().any(|given| given == word)
    }
}
