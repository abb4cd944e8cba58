//! `lmp history`: what a policy would have stopped.

use lmp_tests::Project;
use lmp_tests::team::POLICY;
use serde_json::json;

use crate::{commit, committed, token};

/// After its first commit: one that is stopped, one with advice, and a merge that is clean.
fn project() -> (Project, String) {
    let project = committed(&[("old.js", "eval(old);\n")]);
    let stopped = commit(&project, &[("src/run.js", "eval(s);\n")]);
    commit(&project, &[("a.ts", "export let x: any;\n")]);
    project.branch("side");
    commit(&project, &[("b.js", "eval(draft);\n")]);
    commit(&project, &[("b.js", "run();\n")]);
    project.switch("main");
    project.git(&["merge", "--quiet", "--no-ff", "--no-edit", "side"]);
    (project, stopped)
}

#[test]
fn each_commit_is_judged_against_its_first_parent_and_nothing_is_written() {
    let (project, stopped) = project();
    project.write("dirty.js", "eval(uncommitted);\n");
    let history = project.lmp(&["history", "--last", "10", "--json"]).exits(0).json();
    let summary = json!({ "commits": 3, "stopped": 1, "errors": 0, "advised": 1, "lookHere": 0 });
    assert_eq!(history["summary"], summary);
    assert_eq!(
        history["rules"][0],
        json!({ "ruleId": "security.eval", "stopped": 1, "advised": 0 })
    );
    assert_eq!(history["commits"][2]["commit"], stopped);
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]), "?? dirty.js");

    let text = project.lmp(&["history"]).exits(0).says(&stopped[..12]).says("src/run.js:1");
    text.says("1 (33.3%) stopped");
    project.lmp(&["history", "--last", "2"]).says("2 commits: 0 (0.0%) stopped");
    project.lmp(&["history", "--last", "1", "--from", &stopped]).says("1 (100.0%) stopped");
}

#[test]
fn a_proposed_mind_or_policy_can_be_tried() {
    let (project, _) = project();
    project.lmp(&["history", "--mind", "strict"]).says("types.explicit-any a.ts:1");
    project.write(POLICY, "exclude = ['src/']\n").lmp(&["history"]).says("0 (0.0%) stopped");
}

#[test]
fn a_secret_in_history_is_masked() {
    let project = committed(&[]);
    project.write("a.js", format!("eval('{}');\n", token())).commit(&format!("Use {}", token()));
    let run = project.lmp(&["history", "--json"]).says("security.secret");
    assert!(!run.stdout.contains(&token()[4..20]), "{run:?}");
}

#[test]
fn with_no_history_it_says_what_to_do() {
    Project::empty().lmp(&["history"]).exits(2).says("not in a Git repository");
    Project::repository().lmp(&["history"]).exits(2).says("no commit yet");
    project().0.lmp(&["history", "--last", "0"]).exits(2);
    project().0.lmp(&["history", "--from", "mian"]).exits(4).says("spelling");
}
