//! Git's pre-commit hook.

use super::*;

#[test]
fn the_git_hook_judges_what_is_being_committed() {
    let project = hooked();
    project.write("app.js", GOOD);
    commit(&project).exits(0);
    project.write("app.js", BAD).write("other.js", GOOD);
    Run::of(project.command("git").args(["commit", "--all", "--message", "Work"]))
        .exits(1)
        .says("app.js:1:30");
    project.git(&["add", "other.js"]);
    Run::of(project.command("git").args(["commit", "--message", "Only the other"])).exits(0);
}

#[test]
fn the_git_hook_runs_beside_any_other_and_leaves_it_as_it_was() {
    const HOOK: &str = ".git/hooks/pre-commit";
    for text in [
        "#!/bin/sh\necho theirs ran >&2\nexit 0\n",
        "#!/usr/bin/env -S awk -f\nBEGIN { print \"theirs ran\" }\n",
    ] {
        let project = Project::repository();
        script(&project, HOOK, text);
        project.lmp(&["init", "--agent", "claude-desktop", "--install-hooks"]).exits(0);
        commit(&project).exits(0).says("theirs ran");
        project.write("app.js", BAD);
        commit(&project).exits(1).says("security.eval");

        project.lmp(&["init", "--uninstall"]).exits(0);
        assert_eq!(project.read(HOOK), text);
        commit(&project).exits(0).says("theirs ran");
    }
}

#[test]
fn a_teams_tracked_hook_gets_the_portable_form() {
    let project = Project::repository();
    script(&project, ".husky/_/pre-commit", "#!/bin/sh\nexec sh -e .husky/pre-commit\n");
    project
        .write(".husky/_/.gitignore", "*\n")
        .write(".husky/pre-commit", "echo theirs ran\n")
        .commit("Use Husky");
    project.git(&["config", "core.hooksPath", ".husky/_"]);
    project.lmp(&["init", "--agent", "claude-desktop", "--install-hooks"]).exits(0);
    assert!(project.read(".husky/pre-commit").contains("\nlmp hook git --workspace . || exit\n"));
    assert!(!project.read(".husky/_/pre-commit").contains("lmp"));
}

#[test]
fn a_project_in_a_folder_of_its_repository_is_judged_on_commit() {
    let project = Project::repository();
    project.write("service/README.md", "A service.\n");
    project
        .lmp(&["init", "--workspace", "service", "--agent", "cursor", "--install-hooks"])
        .exits(0);
    project.write("elsewhere.js", BAD);
    commit(&project).exits(0);
    assert!(!project.git(&["ls-files"]).contains(".cursor"));
    project.write("service/app.js", BAD);
    commit(&project).exits(1).says("security.eval");
}
