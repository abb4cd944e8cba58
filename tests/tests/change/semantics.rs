//! Results change only when `SEMANTICS` or the Mind does.

use lmp_tests::{Project, Run, files_in_scope, repository};

/// The engine's semantics, and what they give for the stored project: for its change, and whole.
/// If a digest changes, so has the meaning of some input. Raise `SEMANTICS`, then pin all three anew.
const PINNED: (u64, [&str; 2]) = (
    2,
    [
        "sha256:b537d6807e7e41fea12b2e5c216c75c457500db0ff3a8916a3b15939c91eadbe",
        "sha256:2f32df4114cb939440ce6536c888aed885a45f24062c164dec8af15287d8c15e",
    ],
);

fn stored(path: &str) -> String {
    repository().join("fixtures/stored/1").join(path).display().to_string()
}

/// The stored project on `main`, and its change on a branch.
fn project() -> Project {
    let project = Project::repository();
    let lay = |folder| Run::of(project.command("cp").args(["-R", &stored(folder), "."])).exits(0);
    lay("base/.");
    project.commit("Adopt LMP");
    project.branch("work");
    lay("change/.");
    project.commit("Change");
    project
}

#[test]
fn the_same_semantics_give_the_same_digests() {
    let project = project();
    let runs = [project.gate().json(), project.evaluate(&[])];
    let digests = runs.each_ref().map(|run| run["resultDigest"].as_str().unwrap());
    assert_eq!((runs[0]["engine"]["semantics"].as_u64().unwrap(), digests), PINNED);
}

#[test]
fn a_mind_reads_only_the_languages_that_it_was_built_for_and_an_upgrade_is_offered() {
    let project = project();
    let evidence = project.gate().exits(0).json();
    assert!(files_in_scope(&evidence).contains(&"skipped main.go".to_owned()));
    for command in [&["evaluate", "--base", "main"][..], &["doctor"]] {
        project.lmp(command).says("would read 1 more file here (go)").says("lmp mind upgrade");
    }

    let newer = project.mind_package("team", "2.0.0", "");
    project.lmp(&["mind", "diff", ".lending-mind/mind", &newer]).says("languages: ");
    let upgraded = project.evaluate(&["--mind", &newer, "--mode", "advisory", "main.go"]);
    assert_eq!(upgraded["scope"]["files"][0]["analysis"], "tree");
    assert!(!upgraded["notes"].to_string().contains("upgrade"), "{upgraded:#}");
}

#[test]
fn a_bundled_rule_that_has_since_been_rebuilt_is_named() {
    let project = Project::empty();
    let bundled = std::fs::read(repository().join("host/bundled/files/rules/security.eval.wasm"));
    // The same code with a custom section, which makes it another build.
    project.write("../eval.wasm", [&bundled.unwrap()[..], b"\0\x02\x01x"].concat());
    let more = format!("component = {:?}\n", project.beside("eval.wasm"));
    let report = |version| {
        let package = project.mind_package("baseline", version, &more);
        project.lmp(&["evaluate", "--mind", &package, "--mode", "advisory"]).exits(0)
    };
    report("0.1.0").says("newer versions of rules in `baseline` (security.eval)");
    assert!(!report("99.0.0").stdout.contains("newer versions"));
}
