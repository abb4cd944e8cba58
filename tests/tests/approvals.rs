//! Where and until when an approval counts, and what its approver is shown.

use std::fs;

use base64::prelude::*;
use lmp_tests::team::{Key, VIOLATION, fingerprints};
use lmp_tests::{Project, Run, binary};
use lmp_trust::StoredKey;
use lmp_trust::dsse::Envelope;
use serde_json::{Value, json};

/// A project whose branch has an approved finding, and the approval's path.
fn approved() -> (Project, Key, String) {
    let (project, approver) = Project::adopted();
    project.write("src/run.js", VIOLATION);
    let file = approve(&project, &approver);
    project.commit("Work");
    (project, approver, file)
}

fn approve(project: &Project, approver: &Key) -> String {
    let finding = &fingerprints(&project.gate().exits(1).json(), "new")[0];
    project.approve(finding, approver).exits(0).says("It lapses unless");
    project.gate().exits(0).json()["approvals"][0]["file"].as_str().unwrap().to_owned()
}

/// Edits the payload of an envelope, and signs it as its signer would have.
fn reissue(project: &Project, file: &str, key: &str, edit: impl FnOnce(&mut Value)) {
    let envelope: Value = serde_json::from_str(&project.read(file)).unwrap();
    let payload = BASE64_STANDARD.decode(envelope["payload"].as_str().unwrap()).unwrap();
    let mut payload = serde_json::from_slice(&payload).unwrap();
    edit(&mut payload);
    let key = StoredKey::read(key.as_ref()).unwrap().unlock(None).unwrap();
    let kind = envelope["payloadType"].as_str().unwrap();
    project.write(file, Envelope::sign(kind, payload.to_string().into(), &key).to_bytes());
}

fn commit_at(project: &Project, date: &str) {
    let mut git = project.command("git");
    git.env("GIT_COMMITTER_DATE", date).args(["commit", "--allow-empty", "--message", "Dated"]);
    Run::of(&mut git).exits(0);
}

#[test]
fn an_approval_counts_in_no_other_project_with_the_same_policy() {
    let (project, _, file) = approved();
    let other = Project::repository();
    other.git(&["fetch", "--quiet", &project.beside("project"), "main:theirs"]);
    other.git(&["checkout", "theirs", "--", "."]);
    other.commit("Copy their policy");
    other.branch("work");
    other.write("src/run.js", VIOLATION).write(&file, project.read(&file)).commit("Work");
    other.gate().exits(1).says("signed for another project");

    other.git(&["merge", "--quiet", "--no-edit", "--allow-unrelated-histories", "theirs"]);
    other.gate().exits(1).says("signed for another project");
}

#[test]
fn an_approval_counts_in_no_other_folder_of_its_repository() {
    let (project, _, file) = approved();
    project.switch("main");
    fs::create_dir(project.path("copy")).unwrap();
    Run::of(project.command("cp").args(["-R", ".lending-mind", "copy"])).exits(0);
    project.commit("A second project");
    project.branch("second");
    let approval = project.git(&["show", &format!("work:{file}")]);
    project.write("copy/src/run.js", VIOLATION).write(&format!("copy/{file}"), approval);
    let mut gate = project.command(binary("lmp"));
    gate.args(["evaluate", "--workspace", "copy", "--base", "main", "--json"]);
    Run::of(&mut gate).exits(1).says("signed for another project");
}

#[test]
fn an_approval_outlasts_a_rebase_and_counts_in_a_shallow_clone() {
    let (project, approver) = Project::adopted();
    let advance = || {
        project.switch("main");
        project.commit("Meanwhile");
        project.git(&["rebase", "--quiet", "main", "work"]);
    };
    advance();
    advance();
    approve(project.write("src/run.js", VIOLATION), &approver);
    project.commit("Work");
    advance();
    project.gate().exits(0);

    let clone = Project::empty();
    let url = format!("file://{}", project.beside("project"));
    clone.git(&["clone", "--quiet", "--depth=2", "--no-single-branch", &url, "."]);
    assert_eq!(clone.git(&["rev-parse", "--is-shallow-repository"]), "true");
    clone.lmp(&["evaluate", "--base", "origin/main"]).exits(0);
}

#[test]
fn an_approval_lapses_by_the_clock_and_replays_by_the_record() {
    let (project, approver) = Project::adopted();
    project.switch("main");
    commit_at(&project, "2001-01-01T00:00:00Z");
    project.branch("old");
    let file = approve(project.write("src/run.js", VIOLATION), &approver);
    let run = project.gate().exits(0).json()["artifactPath"].as_str().unwrap().to_owned();

    reissue(&project, &file, &approver.file, |approval| {
        approval["validity"]["lapsesAt"] = json!("2001-01-31T00:00:00Z");
    });
    project.gate().exits(1).says("lapsed unmerged at 2001-01-31");

    let attester = project.beside("home/keys/attester");
    for (made, code) in [("2001-01-30T00:00:00.000Z", 0), ("2001-02-01T00:00:00.000Z", 1)] {
        reissue(&project, &run, &attester, |run| run["predicate"]["createdAt"] = json!(made));
        project.lmp(&["evidence", "replay", &run]).exits(code);
    }
    approve(&project, &approver);
}

#[test]
fn an_approval_lapses_once_the_base_has_moved_past_its_time() {
    let (project, approver, _) = approved();
    project.switch("main");
    commit_at(&project, "2099-01-01T00:00:00Z");
    project.switch("work");
    project.gate().exits(1).says("lapsed unmerged");
    approve(&project, &approver);
}

#[test]
fn an_approver_is_shown_what_an_upgrade_changes_for_the_project() {
    let project = Project::repository();
    let minds =
        ["team", "other"].map(|name| project.mind_package(name, "1.0.0", "[rules.'hygiene.var']"));
    project.lmp(&["init", "--mind", &minds[0], "--mind", &minds[1]]).exits(0);
    project.commit("Adopt LMP");
    project
        .lmp(&["mind", "upgrade", "--from", &project.mind_package("team", "2.0.0", "")])
        .exits(0);
    let shown = project.lmp(&["approve"]).exits(0).says("brought by: team, other -> other");
    assert!(!shown.stdout.contains("removed rule"), "{shown:?}");
}
