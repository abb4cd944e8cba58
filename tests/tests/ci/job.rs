//! A project that lists reviewers, and a job on it.

use std::fs;
use std::process::Command;

use lmp_tests::team::POLICY;
use lmp_tests::{Project, binary};
use serde_json::{Value, json};

pub const TOKEN: &str = "the-token-of-this-job";

/// A finding that its author asks to keep.
pub const EXCEPTION: &str = "// lmp-allow security.eval: the input is ours\neval(code);\n";

/// `ada` and `lin` may approve. `more` continues the policy's `[review]`. It is on the branch `work`.
pub fn project(more: &str) -> Project {
    let project = Project::repository();
    project.adopt();
    let review = format!("\n[review]\napprovers = [\"Ada\", \"@lin\"]\n{more}\n");
    project.write(POLICY, project.read(POLICY) + &review).commit("Adopt LMP");
    project.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    project.branch("work");
    project
}

/// `lmp ci`, blind to the job that may be running these tests.
pub fn ci(project: &Project) -> Command {
    let mut command = project.command(binary("lmp"));
    for (name, _) in std::env::vars_os() {
        let theirs = ["CI_", "GITHUB_", "GITLAB_", "GITEA_", "FORGEJO_"];
        if theirs.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command.arg("ci");
    command
}

/// A job of GitHub Actions on the commit that is checked out.
pub fn actions(project: &Project, api: &str, event: &Value) -> Command {
    let file = project.outside("event.json");
    fs::write(&file, event.to_string()).unwrap();
    let mut command = ci(project);
    command.env("GITHUB_EVENT_PATH", file).envs([
        ("GITHUB_ACTIONS", "true"),
        ("GITHUB_API_URL", api),
        ("GITHUB_REPOSITORY", "sam/app"),
        ("GITHUB_REF", "refs/heads/main"),
        ("GITHUB_SHA", &project.git(&["rev-parse", "HEAD"])),
        ("GITHUB_TOKEN", TOKEN),
    ]);
    command
}

pub fn pull_request(number: u64, head: &str) -> Value {
    json!({ "pull_request": { "number": number, "head": { "sha": head }, "base": { "ref": "main" } } })
}

pub fn push(before: &str) -> Value {
    json!({ "before": before, "repository": { "default_branch": "main" } })
}

/// Two items a page, whatever was asked for, and whether more follow.
pub fn page(items: &[Value], query: &str) -> (Value, bool) {
    let number = query.split('&').find_map(|pair| pair.strip_prefix("page="));
    let start = 2 * (number.map_or(1, |number| number.parse::<usize>().unwrap()) - 1);
    (items.iter().skip(start).take(2).cloned().collect(), items.len() > start + 2)
}
