//! Git as teams use it: reverts, stacked branches, squashes and release branches.

use lmp_tests::team::{Key, POLICY, VIOLATION, fingerprints};
use lmp_tests::{Project, files_in_scope};

use crate::{commit, committed, token};

const REVERT: &str = "this change is an exact revert of";

fn approve_finding(project: &Project, approver: &Key) {
    let fingerprint = &fingerprints(&project.gate().exits(1).json(), "new")[0];
    project.approve(fingerprint, approver).exits(0);
}

fn squash(project: &Project, branch: &str) {
    project.switch("main");
    project.git(&["merge", "--quiet", "--squash", branch]);
    project.commit("Squashed");
}

/// Reverts commits on a branch.
fn revert(project: &Project, branch: &str, commits: &str) {
    project.branch(branch);
    project.git(&["revert", "--no-edit", commits]);
}

#[test]
fn a_fix_is_reverted_with_its_test_though_its_file_has_changed_since() {
    let code = |rate, rest| format!("export const fee = (n) => n * {rate};\n\n\n\n{rest}\n");
    let project = committed(&[("fee.js", &code(2, "")), ("z.js", "")]);
    let test = "test('fee', () => { expect(fee(1)).toBe(3); });\n";
    let fix = commit(&project, &[("fee.js", &code(3, "")), ("fee.test.js", test)]);
    commit(&project, &[("fee.js", &code(3, "export const more = 1;"))]);
    revert(&project, "undo", &fix);
    project.gate().exits(0).says(&format!("{REVERT} {}", &fix[..12]));

    // One more edit, and it is a change like any other.
    project.write("z.js", "run();\n");
    assert!(!project.gate().stdout.contains(REVERT));
}

#[test]
fn several_commits_are_reverted_at_once_and_what_comes_back_is_advice() {
    let project = committed(&[("b.js", VIOLATION)]);
    commit(&project, &[("a.js", "export const table = {};\n")]);
    commit(&project, &[("b.js", "export const run = (name) => table[name]();\n")]);
    revert(&project, "undo", "HEAD~2..");
    let found = &project.gate().exits(0).says(REVERT).json()["findings"][0];
    assert_eq!([&found["ruleId"], &found["severity"]], ["security.eval", "advisory"]);
}

#[test]
fn a_revert_neither_takes_away_only_tests_nor_restores_a_secret() {
    let code = "pub fn fee(n: u32) -> u32 {\n    n * 2\n}\n";
    let tested =
        format!("{code}\n// Why.\n#[test]\nfn doubles() {{\n    assert_eq!(fee(2), 4);\n}}\n");
    let leaking = format!("pub const TOKEN: &str = \"{}\";\n", token());
    for (before, after) in [(code, tested.as_str()), (leaking.as_str(), code)] {
        let project = committed(&[("src/lib.rs", before)]);
        commit(&project, &[("src/lib.rs", after)]);
        revert(&project, "undo", "HEAD");
        project.gate().exits(1).says(REVERT);
    }
}

#[test]
fn an_approved_finding_is_reverted_and_landed_again() {
    let (project, approver) = Project::adopted();
    approve_finding(project.write("src/run.js", VIOLATION), &approver);
    project.land();
    revert(&project, "undo", "HEAD");
    project.land();
    // Landing ends with an empty commit.
    revert(&project, "again", "HEAD~");
    project.gate().exits(0);
}

#[test]
fn a_revert_restores_no_older_policy() {
    let (project, approver) = Project::adopted();
    project.write("src/more.js", "export const two = 2;\n");
    project
        .edit(POLICY, "exclude = []", "exclude = ['a/']")
        .approve("--policy", &approver)
        .exits(0);
    project.land();
    revert(&project, "undo", "HEAD");
    project.gate().exits(3).says("spent approval");
}

#[test]
fn a_squashed_parents_findings_are_not_the_stacked_branchs_own() {
    let (project, approver) = Project::adopted();
    project.write("src/a.js", "export const two = 2;\n").commit("First step");
    approve_finding(project.write("src/run.js", VIOLATION), &approver);
    project.commit("Second step");
    project.branch("stacked");
    project.write("src/own.js", "export const three = 3;\n").commit("Own work");
    squash(&project, "work");
    project.switch("stacked");
    assert_eq!(files_in_scope(&project.gate().exits(0).json()), ["checked src/own.js"]);

    // Once the base has undone the parent, merging this branch would bring it back.
    project.switch("main");
    project.remove("src/run.js").commit("Take it out");
    project.switch("stacked");
    project.gate().exits(1);
}

#[test]
fn a_parent_that_was_squashed_without_its_policy_edit_hides_none() {
    let (project, _) = Project::adopted();
    project.write("src/a.js", "export const two = 2;\n");
    project.edit(POLICY, "exclude = []", "exclude = ['src/']").commit("Two things");
    project.switch("main");
    project.write("src/a.js", "export const two = 2;\n").commit("One of them");
    project.switch("work");
    project.gate().exits(3);
}

#[test]
fn an_edit_of_a_policy_that_has_moved_is_to_be_rebased_and_not_signed() {
    let (project, approver) = Project::adopted();
    project
        .edit(POLICY, "exclude = []", "exclude = ['a/']")
        .approve("--policy", &approver)
        .exits(0);
    project.commit("One edit");
    project.switch("main");
    project.branch("other");
    project.enrol(&project.key("second"), "approver");
    project.approve("--policy", &approver).exits(0);
    project.land();

    project.switch("work");
    project.gate().exits(3).says("the base's policy moved").says("rebase, then approve again");
    project.approve("--policy", &approver).exits(3).says("rebase");
    project.git(&["rebase", "--quiet", "main"]);
    project.gate().exits(3).says("the base's policy moved");
    project.approve("--policy", &approver).exits(0);
    project.land();
}

#[test]
fn evidence_of_a_merge_commit_replays_on_the_branch_and_after_a_squash() {
    let (project, _) = Project::adopted();
    project.write("src/run.js", VIOLATION).commit("Work");
    project.switch("main");
    project.write("notes.md", "Meanwhile\n").commit("Other work");
    project.git(&["switch", "--quiet", "--detach"]);
    project.git(&["merge", "--quiet", "--no-edit", "work"]);
    let evidence = project.gate().exits(1).json();
    let replay = |args: &[&str]| {
        let record = ["evidence", "replay", evidence["artifactPath"].as_str().unwrap()];
        project.lmp(&[&record[..], args].concat())
    };
    replay(&["--rev", "work"]).exits(0);
    replay(&["--rev", "work", "--base", "main"]).exits(0);

    squash(&project, "work");
    replay(&["--rev", "main"]).exits(0).says("confirmed");
    replay(&["--rev", "main", "--base", "main"]).exits(0);
    project.write("src/run.js", "").commit("Fix it");
    replay(&["--rev", "main"]).exits(1);
}

#[test]
fn naming_the_policys_own_base_overrides_nothing() {
    let project = crate::governed("base = 'main'\n", &[]);
    let main = project.git(&["rev-parse", "main"]);
    project.branch("work");
    commit(&project, &[("a.js", "")]);
    for (base, count) in [("refs/heads/main", 0), (main.as_str(), 0), ("work", 1)] {
        let evidence = project.evaluate(&["--base", base]);
        assert_eq!(evidence["workspace"]["overrides"].as_array().unwrap().len(), count, "{base}");
    }
}

#[test]
fn the_nearest_protected_branch_is_the_base() {
    let project = crate::governed("base = ['main', 'release', 'origin/unfetched']\n", &[]);
    project.branch("release");
    commit(&project, &[("picked.js", VIOLATION)]);
    for (from, branch) in [("release", "hotfix"), ("main", "feature")] {
        project.switch(from);
        project.branch(branch);
        commit(&project, &[("own.js", "run();\n")]);
        assert_eq!(files_in_scope(&crate::changed(&project)), ["checked own.js"], "{branch}");
    }
    project.switch("hotfix");
    let mut server = lmp_tests::mcp::StdioServer::in_project(&project);
    for arguments in [serde_json::json!({}), serde_json::json!({ "base": "release" })] {
        assert_eq!(server.call("enforce_architectural_axioms", arguments)["state"], "pass");
    }
}

/// Two functions with one body, each with or without a line that runs its argument as code.
fn twins(first: bool, second: bool, last: &str) -> String {
    let function = |name: &str, runs: bool| {
        let line = if runs { "  eval(s);\n" } else { "" };
        format!("function {name}(s) {{\n  log(s);\n{line}  return s;\n}}\n\n")
    };
    [&function("trusted", first), &function("open", second), last, "\n"].concat()
}

#[test]
fn a_branch_cannot_revert_a_commit_of_its_own() {
    let project = committed(&[("a.js", "one();\n")]);
    project.branch("feature");
    commit(&project, &[("a.js", "two();\n"), ("z.js", VIOLATION)]);
    project.remove("z.js").commit("Take it out");
    commit(&project, &[("z.js", VIOLATION)]);
    project.switch("main");
    commit(&project, &[("a.js", "two();\n")]);
    project.switch("feature");
    assert!(!project.gate().exits(1).stdout.contains(REVERT));
}

#[test]
fn the_same_lines_in_another_function_are_neither_a_revert_nor_landed() {
    let project = committed(&[("a.js", &twins(true, false, "end();"))]);
    commit(&project, &[("a.js", &twins(false, false, "end();"))]);
    project.branch("feature");
    commit(&project, &[("a.js", &twins(false, true, "end();"))]);
    assert!(!project.gate().exits(1).stdout.contains(REVERT));

    project.switch("main");
    commit(&project, &[("a.js", &twins(true, false, "end();"))]);
    project.switch("feature");
    project.gate().exits(1);
}

#[test]
fn what_the_base_took_in_and_out_again_is_the_branchs_own() {
    let project = committed(&[("a.js", &twins(false, false, "end();"))]);
    project.branch("feature");
    project.write("a.js", twins(true, false, "end();")).commit("The branch's edit");
    project.switch("main");
    for (runs, last) in [(true, "end();"), (false, "end();"), (false, "finish();")] {
        commit(&project, &[("a.js", &twins(runs, false, last))]);
    }
    project.switch("feature");
    project.gate().exits(1);
}
