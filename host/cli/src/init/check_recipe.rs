//! The check that `lmp init` offers: the one for the test runner that a project's files point to.

use std::fmt;
use std::path::Path;

use serde::Serialize;

#[derive(Clone, Copy, Serialize)]
pub struct Recipe {
    runner: &'static str,
    /// The table to add to the policy.
    toml: &'static str,
    /// Files of the project's root, each with text that it must have. One is enough.
    #[serde(skip)]
    signs: &'static [(&'static str, &'static str)],
}

/// The first that fits is offered. A `package.json` is often there only for a project's tools.
const RECIPES: [Recipe; 6] = [
    Recipe {
        runner: "cargo test",
        toml: include_str!("../../templates/checks/cargo-test.toml"),
        signs: &[("Cargo.toml", "")],
    },
    Recipe {
        runner: "go test",
        toml: include_str!("../../templates/checks/go-test.toml"),
        signs: &[("go.mod", "")],
    },
    Recipe {
        runner: "pytest",
        toml: include_str!("../../templates/checks/pytest.toml"),
        signs: &[
            ("pytest.ini", ""),
            ("conftest.py", ""),
            ("tests/conftest.py", ""),
            ("pyproject.toml", "pytest"),
            ("setup.cfg", "pytest"),
            ("tox.ini", "pytest"),
            ("requirements.txt", "pytest"),
            ("requirements-dev.txt", "pytest"),
        ],
    },
    Recipe {
        runner: "Vitest",
        toml: include_str!("../../templates/checks/vitest.toml"),
        signs: &[("package.json", "\"vitest\"")],
    },
    Recipe {
        runner: "Jest",
        toml: include_str!("../../templates/checks/jest.toml"),
        signs: &[("package.json", "\"jest\"")],
    },
    Recipe {
        runner: "node --test",
        toml: include_str!("../../templates/checks/node-test.toml"),
        signs: &[("package.json", " --test")],
    },
];

impl Recipe {
    pub fn for_project(root: &Path) -> Option<Self> {
        let shows = |&(file, text): &(&str, &str)| {
            let path = root.join(file);
            path.is_file()
                && std::fs::read(path)
                    .is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text))
        };
        RECIPES.into_iter().find(|recipe| recipe.signs.iter().any(shows))
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { runner, toml, .. } = self;
        write!(
            f,
            "\nTo have `lmp evaluate --run-checks` run {runner}, also with the base's tests, add to the policy:\n\n{toml}"
        )
    }
}
