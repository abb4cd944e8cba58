//! What counts as a change to a file, and which bytes are read.

use std::fs::File;
use std::time::{Duration, SystemTime};

use lmp_scope::{ReadError, ScopeError, SkipReason};

use crate::repo::{NOTHING, Repo, head_of, read};

#[test]
fn the_index_and_the_disk_are_judged_apart() {
    let repo = Repo::with(&[("a.js", "clean"), ("b.js", "clean")]);
    repo.write("a.js", "staged");
    repo.git(&["add", "a.js"]);
    repo.write("a.js", "clean");
    repo.write("b.js", "on disk");
    assert_eq!(repo.staged(), ["M a.js"]);
    assert_eq!(repo.changed(), ["M b.js"]);
    assert_eq!(read(&repo.repository().index(), "a.js").unwrap(), "staged");
}

#[test]
fn ignore_rules_hide_only_untracked_files() {
    let repo = Repo::with(&[("dist/kept.js", "a")]);
    repo.write(".git/info/exclude", "dist/\n");
    repo.write("dist/kept.js", "edited");
    repo.write("dist/built.js", "b");
    repo.write("dist/planned.js", "c");
    repo.git(&["add", "-f", "-N", "dist/planned.js"]);
    assert_eq!(repo.changed(), ["M dist/kept.js", "A dist/planned.js"]);
    assert_eq!(repo.staged(), NOTHING);
}

#[test]
fn index_flags_hide_neither_an_edit_nor_a_deletion() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let repo = Repo::with(&[("a.js", "a"), ("b.js", "b"), ("c.js", "c")]);
        repo.git(&["update-index", flag, "a.js", "b.js", "c.js"]);
        repo.write("a.js", "x");
        repo.remove("b.js");
        assert_eq!(repo.git(&["status", "--short"]), "");
        assert_eq!(repo.changed(), ["M a.js", "D b.js"], "{flag}");
    }
}

#[test]
#[cfg(unix)]
fn a_restored_modification_time_hides_nothing() {
    let repo = Repo::new();
    let backdated = |text| {
        repo.write("a.js", text);
        let file = File::options().write(true).open(repo.dir.join("a.js"));
        let past = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
        file.unwrap().set_modified(past).unwrap();
    };
    backdated("good");
    repo.commit(&[]);
    repo.git(&["config", "core.trustCtime", "false"]);
    backdated("evil");
    assert_eq!(repo.git(&["status", "--short"]), "");
    assert_eq!(repo.changed(), ["M a.js"]);
}

#[test]
fn an_edit_in_the_instant_of_staging_is_seen() {
    let repo = Repo::with(&[("a.js", "0")]);
    for round in 1..10 {
        repo.write("a.js", "0");
        repo.git(&["update-index", "a.js"]);
        repo.write("a.js", round.to_string());
        assert_eq!(repo.changed(), ["M a.js"]);
    }
}

#[test]
fn line_ends_are_converted_as_git_would() {
    for (attributes, auto) in
        [("* eol=crlf", "false"), ("* text=auto eol=crlf", "false"), ("", "true")]
    {
        let repo =
            Repo::with(&[("a.js", "1\n2\n"), ("d/b.js", "1\n"), (".gitattributes", attributes)]);
        repo.git(&["config", "core.autocrlf", auto]);
        repo.write("a.js", "1\r\nedited\r\n");
        repo.write("d/b.js", "1\r\n");
        assert_eq!(repo.changed(), ["M a.js"]);
        assert_eq!(repo.read("a.js").unwrap(), "1\nedited\n");

        repo.write("d/.gitattributes", "b.js binary");
        assert_eq!(repo.read("d/b.js").unwrap(), "1\r\n");
    }
}

#[test]
fn a_file_committed_with_crlf_keeps_it() {
    let repo = Repo::with(&[("a.js", "1\r\n")]);
    repo.git(&["config", "core.autocrlf", "true"]);
    repo.write("a.js", "1\r\n");
    assert_eq!(repo.changed(), NOTHING);
}

#[test]
fn filters_never_run_and_hide_only_what_they_replaced() {
    let hash = "0".repeat(64);
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{hash}\nsize 9\n");
    let repo = Repo::with(&[("big.json", &pointer), ("code.js", "a"), ("secret.js", "\0CIPHER")]);
    repo.write(".gitattributes", "*.json filter=tool\n*.js filter=tool\n");
    for key in ["filter.tool.clean", "filter.tool.smudge", "core.fsmonitor"] {
        repo.git(&["config", key, "touch ran"]);
    }
    for path in ["big.json", "code.js", "secret.js"] {
        repo.write(path, "real text");
    }

    assert_eq!(repo.changed(), ["A .gitattributes", "M big.json", "M code.js", "M secret.js"]);
    for snapshot in [repo.working_tree(), head_of(&repo.repository())] {
        for path in ["big.json", "secret.js"] {
            let skipped = read(&snapshot, path);
            assert!(matches!(skipped, Err(ReadError::Skipped(SkipReason::Filtered))), "{path}");
        }
        assert!(read(&snapshot, "code.js").is_ok());
    }
    assert!(!repo.dir.join("ran").exists());
}

#[test]
fn a_conflict_is_a_changed_file_on_disk_and_an_error_in_the_index() {
    let repo = Repo::with(&[("a.js", "base\n")]);
    repo.git(&["switch", "-q", "-c", "topic"]);
    repo.commit(&[("a.js", "theirs\n")]);
    repo.git(&["switch", "-q", "main"]);
    repo.commit(&[("a.js", "ours\n")]);
    repo.try_git(&["merge", "topic"]);
    let git = repo.repository();
    assert_eq!(repo.changed(), ["M a.js"]);
    assert!(matches!(git.index().entries(), Err(ScopeError::Conflict { .. })));
    assert_eq!(git.merge_heads().unwrap(), [git.resolve("topic").unwrap()]);
}

#[test]
fn renames_are_followed_staged_or_not() {
    let body = "export function total(items) { return items.reduce(add, 0); }\n";
    let repo = Repo::with(&[("a.js", body), ("b.js", "const b = 1;")]);
    repo.git(&["mv", "b.js", "c.js"]);
    repo.remove("a.js");
    repo.write("lib/sum.js", format!("{body}// moved\n"));
    assert_eq!(repo.changed(), ["R b.js c.js", "R a.js lib/sum.js"]);
}

#[test]
fn size_is_checked_before_reading() {
    let repo = Repo::with(&[("a.js", "12345")]);
    for snapshot in [repo.working_tree(), repo.repository().index()] {
        let entry = snapshot.get("a.js").unwrap().unwrap();
        assert!(matches!(snapshot.read(&entry, 4), Err(ReadError::TooLarge(5))));
        assert_eq!(snapshot.read(&entry, 5).unwrap(), b"12345");
    }
}

#[test]
fn endless_nesting_is_refused() {
    let folder = Repo::plain_folder();
    folder.write(&("d/".repeat(lmp_scope::limits::MAX_DEPTH + 1) + "a.js"), "");
    assert!(matches!(folder.working_tree().entries(), Err(ScopeError::TooDeep { .. })));
    let deepest = "d/".repeat(lmp_scope::limits::MAX_DEPTH) + "a.js";
    assert_eq!(folder.inside("d").files(), [deepest]);
}

#[cfg(unix)]
mod unix {
    use std::fs;
    use std::os::unix::fs::symlink;
    use std::process::Command;

    use super::*;

    #[test]
    fn links_and_pipes_are_listed_and_never_opened() {
        let repo = Repo::with(&[("src/a.js", "a"), ("b.js", "b"), ("c.js", "c")]);
        let outside = repo.sibling("outside");
        outside.write("a.js", "private");
        let tree = repo.working_tree();
        let listed = ["b.js", "c.js"].map(|path| tree.get(path).unwrap().unwrap());

        fs::remove_dir_all(repo.dir.join("src")).unwrap();
        symlink(&outside.dir, repo.dir.join("src")).unwrap();
        repo.remove("b.js");
        repo.remove("c.js");
        symlink(outside.dir.join("a.js"), repo.dir.join("c.js")).unwrap();
        let mut pipes = Command::new("mkfifo");
        pipes.current_dir(&repo.dir).args(["b.js", ".gitignore"]);
        assert!(pipes.status().unwrap().success());

        let expected = [
            "A .gitignore (Special)",
            "M b.js (Special)",
            "M c.js (Symlink)",
            "A src (Symlink)",
            "D src/a.js",
        ];
        assert_eq!(repo.changed(), expected);
        assert!(listed.iter().all(|replaced| tree.read(replaced, 99).is_err()));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_name_that_is_not_utf8_is_listed() {
        use std::os::unix::ffi::OsStrExt;
        let repo = Repo::new();
        let file = repo.dir.join(std::ffi::OsStr::from_bytes(b"caf\xe9.js"));
        fs::write(&file, "a").unwrap();
        repo.commit(&[]);
        assert_eq!(repo.files(), ["caf\u{fffd}e9.js (NonUtf8Name)"]);
        fs::write(&file, "edited").unwrap();
        assert_eq!(repo.changed(), ["M caf\u{fffd}e9.js (NonUtf8Name)"]);
    }
}
