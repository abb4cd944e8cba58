//! What `--changed-only`, `--staged-only` and `--base` compare.

use lmp_tests::{Project, Run, files_in_scope, findings};

use crate::{EVAL, NOTHING, changed, commit, committed};

#[test]
fn staged_unstaged_and_untracked_files_are_in_scope_and_ignored_ones_are_not() {
    let old =
        ["gone.js", "staged.js", "unstaged.js", "untouched.js"].map(|path| (path, "eval(old);\n"));
    let project = committed(&old);
    project.write(".git/info/exclude", "ignored.js\nunstaged.js\n").remove("gone.js");
    for path in ["staged.js", "unstaged.js", ".hidden/untracked.js", "ignored.js"] {
        project.write(path, "eval(fresh);\n");
    }
    project.git(&["add", "staged.js"]);
    let expected = [
        "checked .hidden/untracked.js",
        "deleted gone.js",
        "checked staged.js",
        "checked unstaged.js",
    ];
    assert_eq!(files_in_scope(&changed(&project)), expected);
    assert_eq!(files_in_scope(&project.evaluate(&["--staged-only"])), ["checked staged.js"]);
    assert_eq!(project.evaluate(&["ignored.js"])["skippedChecks"][0]["path"], "ignored.js");
}

#[test]
fn staged_only_judges_the_bytes_in_the_index() {
    for (staged, on_disk) in [("eval(s);", "safe(s);"), ("safe(s);", "eval(s);")] {
        let project = committed(&[("a.js", "")]);
        project.write("a.js", staged).git(&["add", "a.js"]);
        project.write("a.js", on_disk);
        let code = |text: &str| i32::from(text.contains("eval"));
        project.lmp(&["evaluate", "--staged-only"]).exits(code(staged));
        project.lmp(&["evaluate", "--changed-only"]).exits(code(on_disk));
    }
}

#[test]
fn with_no_commit_the_base_is_the_empty_tree() {
    let project = Project::repository();
    project.write("a.js", "eval(s);").git(&["add", "a.js"]);
    for scope in [&["--changed-only"][..], &["--staged-only"], &["--base", "HEAD"]] {
        assert_eq!(findings(&project.evaluate(scope), EVAL), ["new a.js:1"]);
    }
}

#[test]
fn an_empty_scope_passes_and_says_so() {
    let project = committed(&[("a.js", "eval(s);")]);
    let run = project.lmp(&["evaluate", "--changed-only"]).exits(0);
    assert!(run.stdout.to_lowercase().contains("nothing was checked"), "{run:?}");
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn outside_git_the_scope_widens_and_says_so() {
    let project = Project::empty();
    project.write("a.js", "eval(s);");
    let evidence = changed(&project);
    assert_eq!(findings(&evidence, EVAL), ["new a.js:1"]);
    assert_eq!(evidence["scope"]["kind"], "workspace");
    assert!(evidence["scope"]["reason"].as_str().unwrap().contains("Git"));
}

/// `topic` is checked out. Since the fork `main` has fixed one `eval` and added another.
fn forked() -> (Project, String) {
    let project = Project::repository();
    let fork = commit(&project, &[("fixed.js", "eval(old);\n"), ("shared.js", "start();\n")]);
    commit(
        &project,
        &[
            ("fixed.js", "safe();\n"),
            ("theirs.js", "eval(theirs);\n"),
            ("shared.js", "eval(main);\n"),
        ],
    );
    project.git(&["switch", "--quiet", "--create", "topic", &fork]);
    (project, fork)
}

#[test]
fn the_merge_base_is_used_and_a_branchs_own_commits_stay_in_scope() {
    let (project, fork) = forked();
    commit(&project, &[("mine.js", "eval(mine);\n")]);
    let evidence = project.evaluate(&["--base", "main"]);
    assert_eq!(files_in_scope(&evidence), ["checked mine.js"]);
    assert_eq!(findings(&evidence, EVAL), ["new mine.js:1"]);
    assert_eq!(evidence["workspace"]["base"], fork);

    project.git(&["merge", "--quiet", "--no-edit", "main"]);
    project.git(&["switch", "--quiet", "--detach"]);
    assert_eq!(findings(&project.evaluate(&["--base", "main"]), EVAL), ["new mine.js:1"]);
}

#[test]
fn during_a_merge_new_means_absent_from_both_parents() {
    let (project, _) = forked();
    commit(&project, &[("shared.js", "eval(topic);\n")]);
    Run::of(project.command("git").args(["merge", "main"])).exits(1);
    project.lmp(&["evaluate", "--staged-only"]).exits(4).says("shared.js").says("git add");

    let resolve = |text: &str| {
        project.write("shared.js", text).git(&["add", "shared.js"]);
        let found = findings(&project.evaluate(&["--staged-only"]), EVAL).into_iter();
        found.filter(|found| found.starts_with("new")).collect::<Vec<_>>()
    };
    assert_eq!(resolve("eval(topic);\neval(main);\n"), NOTHING);
    assert_eq!(resolve("eval(topic);\neval(smuggled);\neval(main);\n"), ["new shared.js:2"]);
}

#[test]
fn a_base_that_cannot_be_used_is_an_error_that_says_what_to_do() {
    let (project, _) = forked();
    let run = project
        .lmp(&["evaluate", "--json", "--base", "mian"])
        .exits(4)
        .says("mian")
        .says("spelling");
    assert_eq!(run.json()["state"], "evaluation_error");
    project.git(&["switch", "--quiet", "--orphan", "unrelated"]);
    commit(&project, &[("a.js", "")]);
    project
        .lmp(&["evaluate", "--base", "main", "--mode", "advisory"])
        .exits(4)
        .says("share no history");
}

#[test]
fn a_shallow_or_partial_clone_names_the_fetch_that_helps() {
    let (origin, _) = forked();
    commit(&origin, &[("fixed.js", "eval(old);\neval(mine);\n")]);
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", origin.root().display());
    let ways = [
        ["--depth=1", "--single-branch"],
        ["--depth=1", "--no-single-branch"],
        ["--filter=blob:none", "--no-single-branch"],
    ];
    for [part, branches] in ways {
        let clone = Project::empty();
        clone.git(&["clone", "--quiet", part, branches, &url, "."]);
        let evidence = clone.lmp(&["evaluate", "--json", "--base", "origin/main"]).exits(4).json();
        let message = evidence["errors"][0]["message"].as_str().unwrap();
        let cure = message.split('`').find_map(|quoted| quoted.strip_prefix("git "));
        clone.git(&cure.unwrap().split(' ').collect::<Vec<_>>());
        let found = findings(&clone.evaluate(&["--base", "origin/main"]), EVAL);
        assert_eq!(found, ["new fixed.js:2", "preexisting fixed.js:1"], "{part}");
    }
}
