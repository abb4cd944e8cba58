//! A team's life under a policy: people come and go, Minds move on, and branches grow old.

use lmp_tests::team::{POLICY, VIOLATION, fingerprints};
use lmp_tests::{Project, Run, binary};

const NO_VAR: &str = "[rules.'hygiene.var']\n";

#[test]
fn a_teammates_fresh_clone_evaluates_with_no_set_up() {
    let origin = Project::repository();
    origin.write(".gitignore", "*.wasm\n*.json\n*.sig\n*.case\nfixtures/\nrules\n.*\n");
    origin.write(".gitattributes", "* text eol=crlf ident\n").write("src/run.js", VIOLATION);
    origin.lmp(&["init"]).exits(0);
    origin.git(&["add", "--force", ".gitignore", ".gitattributes"]);
    origin.commit("Adopt LMP");

    let clone = Project::empty();
    clone.git(&[
        "clone",
        "--quiet",
        "--config",
        "core.autocrlf=true",
        &origin.beside("project"),
        ".",
    ]);
    let (theirs, ours) = (clone.evaluate(&[]), origin.evaluate(&[]));
    assert_eq!(theirs["minds"][0]["signatureStatus"], "verified", "{theirs:#}");
    assert_eq!(theirs["state"], "needs_revision");
    assert_eq!(theirs["resultDigest"], ours["resultDigest"]);

    clone.lmp(&["init"]).exits(0);
    assert_eq!(clone.git(&["status", "--porcelain"]), "");
    assert!(!clone.home().join("keys/publisher").exists());
}

#[test]
fn a_second_approver_is_enrolled_and_approves_a_colleagues_branch() {
    let (project, first) = Project::adopted();
    project.write("src/repl.js", VIOLATION).commit("Add a REPL");
    let fingerprint = &fingerprints(&project.gate().exits(1).json(), "new")[0];
    let second = project.key("second");
    project.approve(fingerprint, &second).exits(3).says("not an approver");

    project.switch("main");
    project.branch("enrol");
    project.enrol(&second, "approver");
    project.approve("--policy", &second).exits(3);
    project.approve("--policy", &first).exits(0);
    project.land();

    // The branch is older than the enrolment, and does not merge it.
    project.switch("work");
    project.approve(fingerprint, &second).exits(0);
    assert_eq!(project.land()["approvals"][0]["signer"], second.public);
}

#[test]
fn the_first_approver_leaves_and_nobody_is_locked_out() {
    let (project, first) = Project::adopted();
    let second = project.key("second");
    project.enrol(&second, "approver");
    project.approve("--policy", &first).exits(0);
    project.land();

    project.branch("parting");
    project.write("src/parting.js", VIOLATION);
    let fingerprint = &fingerprints(&project.gate().json(), "new")[0];
    project.approve(fingerprint, &first).exits(0);
    project.commit("A parting gift");
    project.gate().exits(0);

    // Whoever ran `init` also holds the only key that signs the Mind.
    project.switch("main");
    project.branch("leave");
    let (old_publisher, new_publisher) =
        (project.beside("home/keys/publisher.pub"), project.key("new"));
    project.lmp(&["trust", "revoke", &first.public, "--reason", "Left"]).exits(0);
    let refused = project.lmp(&["trust", "revoke", &old_publisher, "--resign"]).exits(2);
    refused.says("its own place").says("--key");
    project
        .lmp(&["trust", "revoke", &old_publisher, "--resign", "--key", &new_publisher.file])
        .exits(0);
    project.approve("--policy", &second).exits(0);
    project.land();
    assert_eq!(project.evaluate(&[])["minds"][0]["signer"], new_publisher.public);

    // An open branch still holds the old policy and the old signature, and is judged all the same.
    project.switch("parting");
    project.gate().exits(1).says("not an approver of the judging policy");
    project.approve(fingerprint, &first).exits(3);
    project.approve(fingerprint, &second).exits(0);
    project.land();
}

#[test]
fn a_mind_is_upgraded_while_an_older_branch_is_open() {
    let (project, approver) = Project::adopted();
    project.write("src/old.js", "var count = 0;\n").commit("Count");
    let before = project.gate().exits(0).json();

    project.switch("main");
    project.branch("upgrade");
    let newer = project.mind_package("team", "2.0.0", NO_VAR);
    project.lmp(&["mind", "upgrade", "--from", &newer]).exits(0).says("added rule hygiene.var");
    project.gate().exits(3).says("hygiene.var");
    project.approve("--policy", &approver).exits(0);
    project.land();

    project.switch("work");
    let after = project.gate().exits(0).json();
    assert_eq!(
        (before["minds"][0]["version"].as_str(), after["minds"][0]["version"].as_str()),
        (Some("1.0.0"), Some("2.0.0"))
    );
    assert_eq!(after["findings"][0]["ruleId"], "hygiene.var");

    project.git(&["merge", "--quiet", "--no-edit", "main"]);
    assert_eq!(project.land()["minds"], after["minds"]);
}

#[test]
fn a_branch_forked_before_adoption_is_still_judged() {
    let project = Project::repository();
    project.write("src/legacy.js", VIOLATION).commit("Before LMP");
    project.git(&["branch", "old"]);
    project.branch("adopt");
    project.adopt();
    project.gate().exits(0).says("the base has no policy yet");
    project.land();

    project.switch("old");
    assert!(!project.path(POLICY).exists());
    project.write("src/new.js", "export const two = 2;\n").commit("Harmless");
    assert_eq!(project.gate().exits(0).json()["minds"][0]["id"], "team");
    project.write("src/new.js", VIOLATION).commit("Not so");
    assert_eq!(fingerprints(&project.gate().exits(1).json(), "new").len(), 1);

    // Nor may it bring a policy of its own.
    project.write(POLICY, "exclude = ['**']\n").gate().exits(3);
}

#[test]
fn an_old_approval_permits_no_rollback() {
    let (project, approver) = Project::adopted();
    let (strict, lax) = ("exclude = []", "exclude = ['src/']");
    project.edit(POLICY, strict, lax).approve("--policy", &approver).exits(0);
    let spent = project.land()["approvals"][0]["file"].as_str().unwrap().to_owned();
    let bytes = project.read(&spent);

    project.branch("tighten");
    project.edit(POLICY, lax, strict).gate().exits(3);
    project.approve("--policy", &approver).exits(0);
    project.land();

    // The very step that was approved once.
    project.branch("loosen");
    project.edit(POLICY, strict, lax).gate().exits(3);
    let copy = ".lending-mind/approvals/copy.json";
    project.write(copy, bytes.replace(',', ",\n")).gate().exits(3).says("used before");

    // Nor can its record be removed first, for use in a later change.
    project.edit(POLICY, lax, strict).remove(copy).gate().exits(0);
    project.remove(&spent).gate().exits(3).says("spent approval");
}

#[test]
fn an_older_mind_does_not_come_back_unnoticed() {
    let (project, approver) = Project::adopted();
    let newer = project.mind_package("team", "2.0.0", NO_VAR);
    project.lmp(&["mind", "upgrade", "--from", &newer]).exits(0);
    project.approve("--policy", &approver).exits(0);
    project.land();

    // Its signature is as good as ever.
    project.branch("back");
    project.git(&["restore", "--source", "main~", "--", ".lending-mind/mind"]);
    project.gate().exits(3).says("the policy pins");
    project.git(&["restore", "--source", "main~", "--", POLICY]);
    project.gate().exits(3).says("removed rule hygiene.var");
}

#[test]
fn an_accepted_finding_does_not_come_back_on_its_old_approval() {
    let (project, approver) = Project::adopted();
    project.write("src/run.js", VIOLATION);
    project.approve(&fingerprints(&project.gate().json(), "new")[0], &approver).exits(0);
    project.land();
    project.branch("fix");
    project.remove("src/run.js").land();
    project.branch("again");
    // By itself, it would be an exact revert of the fix.
    project.write("src/more.js", "export const two = 2;\n");
    project.write("src/run.js", VIOLATION).gate().exits(1);
}

#[test]
fn a_change_can_repair_a_mind_that_was_committed_damaged() {
    let (project, _) = Project::adopted();
    project.switch("main");
    project.remove(".lending-mind/mind/guidance.md").commit("An administrator's slip");
    project.branch("repair");
    project.gate().exits(3).says("guidance.md is missing");
    project.lmp(&["init"]).exits(3);
    project
        .lmp(&["mind", "upgrade", "--from", &project.beside("team-1.0.0")])
        .exits(0)
        .says("Restored");
    project.land();
}

#[test]
fn a_team_with_no_approver_is_told_how_to_go_on() {
    let project = Project::repository();
    project.lmp(&["init", "--mind", &project.mind_package("team", "1.0.0", "")]).exits(0);
    project.commit("Adopt LMP");
    project.edit(POLICY, "exclude = []", "exclude = ['vendor/']");
    project.lmp(&["evaluate", "--changed-only"]).exits(3).says("administrator");
    let mut approve = project.command(binary("lmp"));
    approve.env("HOME", project.home()).args(["approve", "--policy", "--reason", "Please"]);
    Run::of(&mut approve).exits(3).says("no approver");
}
