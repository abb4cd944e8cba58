//! What a rule needed and could not read never counts as clean.

use lmp_tests::{Project, files_in_scope, findings};

use crate::{EVAL, NOTHING, changed, committed, governed};

const UNREAD: &str = "lmp.unread";
const MANIFEST: &str = "{ \"name\": \"garden\" }\n";

fn strict(project: &Project) -> serde_json::Value {
    project.evaluate(&["--changed-only", "--mind", "strict"])
}

#[test]
fn a_manifest_that_cannot_be_read_stops_the_change_and_other_data_does_not() {
    let unreadable = [
        format!("{{ \"a\": {}1{} }}", "[".repeat(5_000), "]".repeat(5_000)).into(),
        format!("{MANIFEST}{}", "\n".repeat(5 << 20)).into(),
        b"{ \"a\": \"\0\" }".to_vec(),
    ];
    for bytes in unreadable {
        let project = committed(&[("package.json", MANIFEST)]);
        project.write("package.json", &bytes).write("data/rows.json", &bytes);
        let evidence = strict(&project);
        assert_eq!(findings(&evidence, UNREAD), ["new package.json:1"]);
        assert_eq!(evidence["state"], "needs_revision");
    }
}

#[test]
fn a_badly_encoded_manifest_is_old_only_while_its_bytes_are_the_same() {
    let project = Project::repository();
    project.write("a/Cargo.toml", b"# By Ren\xe9e\n[workspace]\n").commit("Old");
    project.git(&["mv", "a", "b"]);
    assert_eq!(findings(&strict(&project), UNREAD), ["preexisting b/Cargo.toml:1"]);
    project.write("b/Cargo.toml", b"# By Ren\xe9e\n[workspace]\nmembers = []\n");
    assert_eq!(findings(&strict(&project), UNREAD), ["new b/Cargo.toml:1"]);
}

#[test]
fn padding_hides_neither_a_script_nor_a_secret() {
    let project = committed(&[]);
    project.write("bin/run", format!("#!/usr/bin/env node\neval(s);\n{}", " ".repeat(5 << 20)));
    project.write("app.yaml", format!("token: {}\n{}", crate::token(), "\n".repeat(5 << 20)));
    let evidence = changed(&project);
    assert_eq!(findings(&evidence, EVAL), ["new bin/run:2"]);
    assert_eq!(findings(&evidence, "security.secret"), ["new app.yaml:1"]);
}

#[test]
fn code_behind_a_filter_gets_one_verdict_whether_or_not_the_filter_is_installed() {
    let project = committed(&[(".gitattributes", "*.js filter=vault\n")]);
    project.write("a.js", "eval(s); // \0\n").commit("Hide it");
    let without = project.evaluate(&["--base", "HEAD~"]);
    project.git(&["config", "filter.vault.clean", "cat"]);
    assert_eq!(findings(&without, UNREAD), ["new a.js:1"]);
    assert_eq!(project.evaluate(&["--base", "HEAD~"])["resultDigest"], without["resultDigest"]);
}

#[test]
fn lmps_own_folders_hide_no_code() {
    let project = governed("", &[]);
    project.write(".lmp_telemetry/local.js", "eval(s);").write(".lending-mind/run.js", "eval(s);");
    for tracked in [".lmp_telemetry/a.js", ".lending-mind/artifacts/b.js"] {
        project.write(tracked, "eval(s);").git(&["add", "--force", tracked]);
    }
    let evidence = changed(&project);
    let judged = ["new .lending-mind/artifacts/b.js:1", "new .lmp_telemetry/a.js:1"];
    assert_eq!(findings(&evidence, EVAL), judged);
    assert_eq!(findings(&evidence, UNREAD), ["new .lending-mind/run.js:1"]);
}

#[test]
fn the_headline_says_how_much_was_read_and_a_policy_may_require_all_of_it() {
    for (policy, expected) in [("", &NOTHING[..]), ("unread = 'required'", &["new a.hs:1"])] {
        let project = governed(policy, &[]);
        project.write("a.js", "f();\n".repeat(3)).write("a.hs", "x = 1").write("notes.md", "Hi\n");
        assert_eq!(findings(&changed(&project), UNREAD), expected);
        let run = project.lmp(&["evaluate", "--changed-only"]).exits(expected.len() as i32);
        run.says("75% of the changed code read");
    }
}

#[test]
fn a_policy_can_lower_the_hosts_own_rules_by_path() {
    let policy = "unread = 'required'\n\
                  [[overrides]]\npaths = ['templates/']\nrules = { 'lmp.syntax' = 'advisory' }\n\
                  [[overrides]]\npaths = ['drafts/']\nrules = { 'lmp.*' = 'off' }\n";
    let project = governed(policy, &[]);
    project.write("templates/a.py", "x = = 1\n").write("drafts/a.py", "x = = 1\n");
    project.write("drafts/a.hs", "x = 1\n");
    let evidence = changed(&project);
    assert_eq!(findings(&evidence, "lmp.syntax"), ["new templates/a.py:1"]);
    assert_eq!(evidence["state"], "pass");
    assert_eq!(changed(project.write("a.py", "x = = 1\n"))["state"], "needs_revision");

    let mistaken = governed("[rules]\n'lmp.syntax' = { options = { max = 1 } }\n", &[]);
    mistaken.lmp(&["evaluate"]).exits(2).says("config.toml:2").says("no options");
}

#[cfg(unix)]
mod links {
    use super::*;

    fn link(project: &Project, path: &str, target: &str) {
        std::fs::remove_file(project.path(path)).ok();
        std::os::unix::fs::symlink(target, project.path(path)).unwrap();
    }

    #[test]
    fn a_linked_manifest_is_judged_when_the_link_or_its_target_changes() {
        let with_script = "{ \"scripts\": { \"preinstall\": \"node fetch.js\" } }\n";
        let scripts = |project: &Project| findings(&strict(project), "delivery.install-script");
        let project = committed(&[("package.json", MANIFEST), ("etc/npm.json", with_script)]);
        link(&project, "package.json", "etc/npm.json");
        assert_eq!(scripts(&project), ["new package.json:1"]);

        project.write("etc/npm.json", MANIFEST).commit("Harmless");
        assert_eq!(scripts(project.write("etc/npm.json", with_script)), ["new package.json:1"]);
    }

    #[test]
    fn a_link_does_not_make_a_test_vanish_unseen() {
        let test = "test('adds', () => { expect(add(1, 2)).toBe(3); });\n";
        let project = committed(&[("add.test.js", test), ("nothing.js", "")]);
        link(&project, "add.test.js", "nothing.js");
        assert_eq!(findings(&changed(&project), "tests.weakened"), ["new add.test.js:1"]);
        link(&project, "add.test.js", "../elsewhere.js");
        assert_eq!(findings(&changed(&project), UNREAD), ["new add.test.js:1"]);
    }

    #[test]
    fn a_link_is_judged_only_where_its_name_matters() {
        let project = committed(&[("a.js", "eval(old);\n"), ("code.txt", "eval(s);\n")]);
        for (path, target) in [("same.js", "a.js"), ("run.js", "code.txt"), ("loop.js", "loop.js")]
        {
            link(&project, path, target);
        }
        let evidence = changed(&project);
        assert_eq!(findings(&evidence, EVAL), ["new run.js:1"]);
        let listed = ["skipped loop.js", "checked run.js", "skipped same.js"];
        assert_eq!(files_in_scope(&evidence), listed);
    }
}
