//! The real lefthook, Husky and pre-commit, which take over Git's hooks before or after `init`.

use lmp_tests::tool;

use super::*;

fn assert_commits_are_judged(program: &str, install: &[&str], file: &str, settings: &str) {
    let Some(program) = tool(program) else { return };
    for is_first in [true, false] {
        let project = Project::repository();
        project.write(file, settings).commit("Use a hook manager");
        let run = |program: &std::ffi::OsStr, args: &[&str]| {
            let mut command = with_lmp_on_path(&project, program);
            Run::of(command.args(args).env("HOME", project.outside("user")))
        };
        let named = |program: &str, args: &[&str]| run(program.as_ref(), args);
        let commit = |source: &str| {
            project.write("app.js", source).git(&["add", "--all"]);
            named("git", &["commit", "--message", "Work"])
        };
        if is_first {
            run(program.as_ref(), install).exits(0);
        }
        named("lmp", &["init", "--agent", "claude-desktop", "--install-hooks"]).exits(0).says(file);
        commit(BAD).exits(1).says("security.eval");
        run(program.as_ref(), install).exits(0);
        commit(BAD).exits(1).says("security.eval");
        named("lmp", &["doctor"]).exits(0).says("Git hook, through");
        commit(GOOD).exits(0).says("theirs ran");

        named("lmp", &["init", "--uninstall"]).exits(0);
        assert_eq!(project.read(file), settings);
    }
}

#[test]
fn lefthook_runs_lmp() {
    let settings =
        "pre-commit:\n    commands:\n        theirs:\n            run: echo theirs ran\n";
    assert_commits_are_judged(
        "hosts/node_modules/.bin/lefthook",
        &["install"],
        "lefthook.yml",
        settings,
    );
}

#[test]
fn husky_runs_lmp() {
    assert_commits_are_judged(
        "hosts/node_modules/.bin/husky",
        &[],
        ".husky/pre-commit",
        "echo theirs ran\n",
    );
}

#[test]
fn the_pre_commit_framework_runs_lmp() {
    let settings = "repos:\n-   repo: local\n    hooks:\n    \
                    -   {id: theirs, name: theirs ran, entry: 'true', language: system}\n";
    assert_commits_are_judged("pre-commit", &["install"], ".pre-commit-config.yaml", settings);
}

#[test]
fn a_manager_that_arrives_later_is_noticed() {
    let Some(husky) = tool("hosts/node_modules/.bin/husky") else { return };
    let project = hooked();
    Run::of(&mut with_lmp_on_path(&project, husky)).exits(0);
    let lmp = |command| Run::of(with_lmp_on_path(&project, "lmp").arg(command));
    lmp("doctor").exits(1).says("through Husky");
    lmp("init").exits(0);
    lmp("doctor").exits(0);
}

#[test]
fn a_registration_by_hand_is_not_doubled() {
    let project = Project::repository();
    let recipe =
        fs::read_to_string(lmp_tests::repository().join("docs/recipes/pre-commit.yml")).unwrap();
    project.write(".pre-commit-config.yaml", &recipe);
    project.lmp(&["init", "--agent", "claude-desktop", "--install-hooks"]).exits(0);
    assert_eq!(project.read(".pre-commit-config.yaml"), recipe);
}
