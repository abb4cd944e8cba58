//! Only what a change introduces counts: which files are in scope, and which findings are new.

mod checkouts;
mod history;
mod leaks;
mod matching;
mod references;
mod scopes;
mod semantics;
mod suppressions;
mod teamwork;
mod unread;
mod workspaces;

use lmp_tests::{Project, findings};
use serde_json::Value;

const EVAL: &str = "security.eval";
const NOTHING: [&str; 0] = [];

type Files<'a> = &'a [(&'a str, &'a str)];

fn committed(files: Files<'_>) -> Project {
    let project = Project::repository();
    commit(&project, files);
    project
}

/// A repository whose policy is this text, under the bundled `baseline`.
fn governed(policy: &str, files: Files<'_>) -> Project {
    committed(&[files, &[(lmp_tests::team::POLICY, policy)]].concat())
}

fn commit(project: &Project, files: Files<'_>) -> String {
    for (path, text) in files {
        project.write(path, text);
    }
    project.commit("step")
}

/// Of an issuer's form, and made up.
fn token() -> String {
    ["ghp", "Zq8LmX3vT7bN1cR5wY9kD2hF6jP0sG4aU8eV"].join("_")
}

fn changed(project: &Project) -> Value {
    project.evaluate(&["--changed-only"])
}

/// The evidence for replacing one set of files by another.
fn edit(before: Files<'_>, after: Files<'_>) -> Value {
    let project = committed(before);
    for (path, _) in before {
        project.remove(path);
    }
    for (path, text) in after {
        project.write(path, text);
    }
    changed(&project)
}

/// What `security.eval` says of an edit to `a.js`.
#[track_caller]
fn evals(before: &str, after: &str) -> Vec<String> {
    findings(&edit(&[("a.js", before)], &[("a.js", after)]), EVAL)
}
