//! The same change gives the same result however the repository was checked out.

use lmp_tests::{Project, Run, binary, files_in_scope, findings};

use crate::{EVAL, NOTHING, changed, commit, committed};

const OLD: &str = "eval(old);\n";
const EDITED: &str = "eval(old);\neval(fresh);\n";
const ONE_NEW: [&str; 2] = ["new a.js:2", "preexisting a.js:1"];

#[test]
fn every_storage_format_gives_the_same_result() {
    let mut digests = Vec::new();
    for format in ["--object-format=sha1", "--object-format=sha256", "--ref-format=reftable"] {
        let project = Project::empty();
        // Reftable came with Git 2.45.
        if Run::of(project.command("git").args(["init", format])).code != 0 {
            assert!(format.contains("reftable"));
            continue;
        }
        commit(&project, &[("a.js", OLD)]);
        commit(&project, &[("a.js", EDITED)]);
        project.git(&["gc", "--quiet"]);
        let evidence = project.evaluate(&["--base", "HEAD~1"]);
        assert_eq!(findings(&evidence, EVAL), ONE_NEW, "{format}");
        digests.push(evidence["resultDigest"].clone());
    }
    assert!(digests.iter().all(|digest| *digest == digests[0]));
}

#[test]
fn a_subfolder_and_a_linked_worktree_are_workspaces() {
    let project = committed(&[("app/a.js", OLD), ("b.js", "")]);
    project.git(&["worktree", "add", "--quiet", "../linked"]);
    for top in [".", "../linked"] {
        project.write(&format!("{top}/app/a.js"), EDITED).write(&format!("{top}/b.js"), OLD);
        let evidence = project.evaluate(&["--changed-only", "--workspace", &format!("{top}/app")]);
        assert_eq!(findings(&evidence, EVAL), ONE_NEW);
    }
}

#[test]
fn a_broken_repository_is_an_error_in_every_scope() {
    for (file, text) in
        [(".git/HEAD", "nonsense"), (".git/refs/heads/main", ""), (".git/index", "DIRC")]
    {
        let project = committed(&[("a.js", "")]);
        project.write(file, text);
        for scope in ["--changed-only", "--staged-only", "--no-cache"] {
            let run = project.lmp(&["evaluate", "--json", scope]).exits(4).says("Git");
            assert!(!run.stdout.contains(project.root().to_str().unwrap()), "{run:?}");
        }
    }
}

#[test]
fn converted_line_ends_change_nothing() {
    let digest = |attributes: &str, auto: &str, ending: &str| {
        let project = committed(&[("a.js", OLD), ("b.js", OLD), (".gitattributes", attributes)]);
        project.git(&["config", "core.autocrlf", auto]);
        project
            .write("a.js", EDITED.replace('\n', ending))
            .write("b.js", OLD.replace('\n', ending));
        let evidence = changed(&project);
        assert_eq!(files_in_scope(&evidence), ["checked a.js"]);
        assert_eq!(findings(&evidence, EVAL), ONE_NEW);
        evidence["resultDigest"].clone()
    };
    let plain = digest("", "false", "\n");
    assert_eq!(digest("*.js eol=crlf", "false", "\r\n"), plain);
    assert_eq!(digest("", "true", "\r\n"), plain);
}

#[test]
fn files_outside_a_sparse_checkout_are_not_deletions() {
    let test = "test('adds', () => { expect(add(1, 1)).toBe(2); });\n";
    for index in ["--sparse-index", "--no-sparse-index"] {
        let project = committed(&[("a.js", OLD), ("away/add.test.js", test), ("away/b.js", OLD)]);
        project.git(&["sparse-checkout", "set", index, "here"]);
        project.write("a.js", EDITED).git(&["add", "a.js"]);
        for scope in ["--changed-only", "--staged-only"] {
            assert_eq!(files_in_scope(&project.evaluate(&[scope])), ["checked a.js"]);
        }
        assert!(findings(&project.evaluate(&[]), EVAL).contains(&"new away/b.js:1".into()));
    }
}

#[test]
fn attributes_and_index_flags_hide_nothing_and_start_nothing() {
    let project = committed(&[("a.js", OLD)]);
    project.git(&["update-index", "--assume-unchanged", "a.js"]);
    project.write(".git/info/attributes", "*.js filter=lfs binary linguist-generated\n");
    for key in ["filter.lfs.clean", "filter.lfs.process", "core.fsmonitor"] {
        project.git(&["config", key, "touch ran"]);
    }
    project.write("a.js", EDITED);
    assert_eq!(findings(&changed(&project), EVAL), ONE_NEW);
    assert!(!project.path("ran").exists());

    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{:064}\nsize 9\n", 0);
    let evidence = changed(project.write("a.js", OLD).write("big.json", pointer));
    assert_eq!(files_in_scope(&evidence), ["skipped big.json"]);
    assert_eq!(evidence["state"], "pass");
}

#[test]
fn git_is_not_needed_and_another_repositorys_variables_are_ignored() {
    let other = committed(&[("other.js", "")]);
    let project = committed(&[("a.js", OLD)]);
    project.write("a.js", EDITED).git(&["add", "a.js"]);
    let mut command = project.command(binary("lmp"));
    command.args(["evaluate", "--staged-only", "--json"]).env("PATH", "");
    command.env("GIT_DIR", other.path(".git")).env("GIT_INDEX_FILE", other.path(".git/index"));
    assert_eq!(findings(&Run::of(&mut command).json(), EVAL), ONE_NEW);
    command.env("GIT_WORK_TREE", other.root());
    assert_eq!(findings(&Run::of(&mut command).json(), EVAL), ONE_NEW);
}

#[cfg(unix)]
mod unix {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_hook_judges_the_index_that_git_is_about_to_commit() {
        let project = committed(&[("app/a.js", ""), ("app/b.js", "")]);
        let script = format!(
            "#!/bin/sh\ncd app && exec '{}' evaluate --staged-only\n",
            binary("lmp").display()
        );
        project.write(".git/hooks/pre-commit", script);
        fs::set_permissions(
            project.path(".git/hooks/pre-commit"),
            fs::Permissions::from_mode(0o755),
        )
        .unwrap();
        project.git(&["worktree", "add", "--quiet", "../linked"]);
        project.git(&["worktree", "add", "--quiet", "../detached"]);
        let git_dir = format!("--git-dir={}", project.path(".git/worktrees/detached").display());
        project.remove("../detached/.git");

        let places: [(&str, &[&str]); 4] = [
            (".", &[]),
            (".", &["--git-dir=.git"]),
            ("../linked", &[]),
            ("../detached", &[&git_dir, "--work-tree=."]),
        ];
        for (round, (top, flags)) in places.into_iter().enumerate() {
            let git = |args: &[&str]| {
                Run::of(project.command("git").args(["-C", top]).args(flags).args(args))
            };
            project
                .write(&format!("{top}/app/a.js"), "eval(s);")
                .write(&format!("{top}/app/b.js"), format!("f({round});"));
            git(&["commit", "-m", "all", "--all"]).exits(1).says(EVAL);
            git(&["commit", "-m", "one", "app/a.js"]).exits(1).says(EVAL);
            git(&["add", "app/a.js"]).exits(0);
            git(&["commit", "-m", "staged"]).exits(1).says(EVAL);
            git(&["commit", "-m", "other", "app/b.js"]).exits(0);
            git(&["reset", "--quiet"]).exits(0);
        }
    }

    #[test]
    fn submodules_links_and_pipes_are_listed_skips() {
        let library = committed(&[("lib.js", OLD)]);
        let project = committed(&[("a.js", "")]);
        let from = library.root().to_str().unwrap();
        project.git(&[
            "-c",
            "protocol.file.allow=always",
            "submodule",
            "add",
            "--quiet",
            from,
            "lib",
        ]);
        symlink(library.path("lib.js"), project.path("link.js")).unwrap();
        symlink(library.root(), project.path("linked")).unwrap();
        Run::of(project.command("mkfifo").arg("pipe.js")).exits(0);

        for evidence in [changed(&project), project.evaluate(&[])] {
            assert_eq!(findings(&evidence, EVAL), NOTHING);
            let files = files_in_scope(&evidence);
            for path in ["lib", "link.js", "linked", "pipe.js"] {
                assert!(files.contains(&format!("skipped {path}")), "{files:?}");
            }
        }
    }
}
