//! What users stored with a release opens whole in this one.

use lmp_tests::team::fingerprints;
use lmp_tests::{Project, Run, repository};
use serde_json::Value;

fn stored(path: &str) -> String {
    repository().join("fixtures/stored/1").join(path).display().to_string()
}

fn copy(project: &Project, folder: &str) {
    Run::of(project.command("cp").args(["-R", &stored(&format!("{folder}/.")), "."])).exits(0);
}

/// The stored project on `main`, and its change on a branch.
fn project() -> Project {
    let project = Project::repository();
    copy(&project, "base");
    project.commit("Adopt LMP");
    project.branch("work");
    copy(&project, "change");
    project.commit("Change");
    project
}

fn json(path: &str) -> Value {
    serde_json::from_slice(&std::fs::read(stored(path)).unwrap()).unwrap()
}

#[test]
fn a_policy_its_mind_and_its_approvals_still_hold() {
    let (evidence, recorded) = (project().gate().exits(0).json(), json("printed.json"));
    assert_eq!(evidence["policyChange"]["approved"], true);
    assert_eq!(fingerprints(&evidence, "approved").len(), 1);
    for field in ["minds", "approvals"] {
        assert_eq!(evidence[field], recorded[field]);
    }
    assert_eq!(evidence["workspace"]["policyDigest"], recorded["workspace"]["policyDigest"]);
}

#[test]
fn a_mind_passes_its_fixtures_and_its_source_builds() {
    let project = project();
    project.lmp(&["mind", "test", ".lending-mind/mind"]).exits(0).says("2 passed");
    project.lmp(&["mind", "test", &stored("source")]).exits(0).says("2 passed");
}

#[test]
fn evidence_verifies_and_loses_no_field() {
    fn is_within(old: &Value, new: &Value) -> bool {
        match (old, new) {
            (Value::Object(old), Value::Object(new)) => {
                old.iter().all(|(key, old)| new.get(key).is_some_and(|new| is_within(old, new)))
            }
            (Value::Array(old), Value::Array(new)) => {
                old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_within(old, new))
            }
            _ => old == new,
        }
    }
    let (project, signed) = (project(), stored("signed.json"));
    project.lmp(&["evidence", "verify", &signed, "--require-trusted"]).exits(0);
    project.lmp(&["evidence", "verify", &stored("printed.json"), "--any-signer"]).exits(0);
    let shown = project.lmp(&["evidence", "show", &signed, "--format", "json"]).exits(0).json();
    assert!(is_within(&json("printed.json"), &shown), "{shown:#}");
}

#[test]
fn a_trust_store_and_a_registry_index_still_name_the_package() {
    let project = Project::empty();
    let package = stored("base/.lending-mind/mind");
    project.lmp(&["mind", "verify", &package]).exits(3);
    std::fs::copy(stored("trust.toml"), project.home().join("trust.toml")).unwrap();
    project.lmp(&["mind", "verify", &package]).exits(0);

    let index = json("registry.json");
    project
        .lmp(&["mind", "cid", &package])
        .exits(0)
        .says(index["minds"][0]["cid"].as_str().unwrap());
    let install = ["mind", "install", "team@2.0.0", "--registry", &stored("registry.json")];
    project.lmp(&install).exits(2).says("1.0.0");
}
