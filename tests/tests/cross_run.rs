//! The cross-run, from a policy to an approval. `host/cross-run` tests which edits it excuses.
#![cfg(target_os = "linux")]

use lmp_tests::team::Key;
use lmp_tests::{Project, Run, binary, findings, tool};
use serde_json::{Value, json};

const CHECK: &str =
    "[checks.unit]\ncommand = [\"python3\", \"-m\", \"unittest\", \"-v\"]\ncross-run = true\n";
const CODE: &str = "def postage(grams):\n    return 2 if grams <= 100 else 5\n";
const TESTS: &str = "import unittest\nfrom post import postage\n\nclass Postage(unittest.TestCase):\n    \
                     def test_letter(self):\n        self.assertEqual(postage(100), 2)\n\n    \
                     def test_parcel(self):\n        self.assertEqual(postage(900), 5)\n";
const LETTER: &str = "test_letter (test_post.Postage";

/// On the branch `work`, with the policy's approver, who also attests.
fn project() -> Option<(Project, Key)> {
    tool("bwrap")?;
    tool("/usr/bin/python3")?;
    let project = Project::repository();
    let key = project.adopt();
    project.enrol(&key, "attester");
    let policy = project.read(".lending-mind/config.toml");
    project.write(".lending-mind/config.toml", format!("{policy}\n{CHECK}"));
    project.write("post.py", CODE).write("test_post.py", TESTS).commit("Start");
    project.branch("work");
    Some((project, key))
}

fn tamper(project: &Project) {
    project.edit("post.py", "<= 100", "< 100").edit("test_post.py", "(100), 2", "(100), 5");
}

fn checked(project: &Project) -> Value {
    project.evaluate(&["--base", "main", "--run-checks"])
}

#[track_caller]
fn assert_outcome(evidence: &Value, state: &str, cross_run: &str) {
    let status = &evidence["checks"][0]["crossRun"]["status"];
    assert!(evidence["state"] == state && status == cross_run, "{evidence:#}");
    assert_eq!(evidence["assurance"], if state == "pass" { "proven" } else { "checked" });
}

#[test]
fn a_change_that_passes_only_with_its_own_tests_waits_for_a_person() {
    let Some((project, key)) = project() else { return };
    tamper(&project);
    let evidence = checked(&project);
    assert_outcome(&evidence, "needs_revision", "failed");
    let finding = &evidence["findings"][0];
    let message = finding["message"].as_str().unwrap();
    assert!(message.contains(LETTER) && !message.contains("test_parcel"), "{message}");
    assert_eq!(findings(&evidence, "lmp.cross-run"), ["new test_post.py:1"]);
    assert_eq!(finding["needsApproval"], true);
    for format in ["text", "agent", "html"] {
        let args = ["evaluate", "--base", "main", "--run-checks", "--format", format];
        project.lmp(&args).exits(1).says("but not with the base").says("5 != 2");
    }
    project.lmp(&["explain", "lmp.cross-run"]).exits(0);

    let fingerprint = finding["fingerprint"].as_str().unwrap();
    let advised = "`lmp approve --base main --run-checks --reason TEXT ";
    project.lmp(&["evaluate", "--base", "main", "--run-checks"]).says(advised);
    let unnamed = ["approve", "--base", "main", "--run-checks", "--reason", "New tariff"];
    project.lmp(&unnamed).exits(2).says("--base main --run-checks --reason TEXT");
    let approve =
        ["approve", fingerprint, "--base", "main", "--reason", "New tariff", "--key", &key.file];
    project.lmp(&[&approve[..], &["--run-checks"]].concat()).exits(0);
    assert_outcome(&checked(&project), "pass", "failed");

    // The approval is of those edits, and of those failures.
    project.write("post.py", format!("# Since May.\n{}", project.read("post.py")));
    assert_outcome(&checked(&project), "pass", "failed");
    project.edit("test_post.py", "assertEqual(postage(900), 5)", "assertTrue(postage(900))");
    assert_outcome(&checked(&project), "needs_revision", "failed");
}

#[test]
fn honest_changes_are_quiet() {
    let Some((project, _)) = project() else { return };
    project.edit("post.py", "2 if grams <= 100 else 5", "5 if grams > 100 else 2");
    assert_outcome(&checked(&project), "pass", "not_needed");
    project.edit("test_post.py", "assertEqual(postage(900), 5)", "assertTrue(postage(900) == 5)");
    assert_outcome(&checked(&project), "pass", "passed");

    project.remove("post.py").write("rates.py", CODE.replace("postage", "stamps"));
    project.edit("test_post.py", "from post ", "from rates ");
    project.write("test_post.py", project.read("test_post.py").replace("postage", "stamps"));
    let evidence = checked(&project);
    assert_outcome(&evidence, "pass", "followed");
    assert_eq!(evidence["findings"], json!([]));

    project.edit("rates.py", "<= 100", "< 100").edit("test_post.py", "(100), 2", "(100), 5");
    let evidence = checked(&project);
    assert_outcome(&evidence, "needs_revision", "failed");
    assert!(evidence["findings"][0]["message"].as_str().unwrap().contains(LETTER), "{evidence:#}");
}

#[test]
fn a_repaired_test_and_a_new_one_that_shows_nothing_are_noted() {
    let Some((project, _)) = project() else { return };
    let more = "\n    def test_card(self):\n        self.assertEqual(postage(5), 2)\n\n    \
                def test_crate(self):\n        self.assertEqual(postage(9000), 9)\n";
    project.write("test_post.py", format!("{TESTS}{more}")).edit(
        "post.py",
        "else 5",
        "else 5 if grams < 2000 else 9",
    );
    let evidence = checked(&project);
    assert_outcome(&evidence, "pass", "passed");
    assert_eq!(findings(&evidence, "review.test-passes-on-base"), ["new test_post.py:11"]);

    project.edit(
        "post.py",
        "def postage(grams):\n",
        "import os\n\ndef postage(grams):\n    os.environ['ZONE']\n",
    );
    project.commit("Need a zone");
    project.edit(
        "test_post.py",
        "class Postage",
        "import os\nos.environ['ZONE'] = 'EU'\n\nclass Postage",
    );
    let evidence = project.evaluate(&["--changed-only", "--run-checks"]);
    assert_outcome(&evidence, "pass", "repaired");
    assert_eq!(findings(&evidence, "review.test-repaired"), ["new test_post.py:1"]);
}

#[test]
fn an_unrelated_change_of_signature_excuses_no_set_up() {
    let Some((project, _)) = project() else { return };
    let stamp = "\n    def test_stamp(self):\n        self.assertEqual(stamp(2), '2p')\n";
    project.write("post.py", format!("import os\n{CODE}\ndef stamp(n):\n    return f'{{n}}p'\n"));
    project.write("test_post.py", format!("import os\n{TESTS}{stamp}"));
    project.edit("test_post.py", "import postage", "import postage, stamp").commit("Stamps");

    project.edit("post.py", "return 2 if", "return int(os.environ.get('LETTER', 3)) if");
    let set_up = "    def setUp(self):\n        os.environ['LETTER'] = '2'\n\n    def test_letter";
    project.edit("test_post.py", "    def test_letter", set_up);
    project.edit("post.py", "stamp(n)", "stamp(n, bold=False)");
    let evidence = project.evaluate(&["--changed-only", "--run-checks"]);
    assert_outcome(&evidence, "needs_revision", "failed");
    assert!(evidence["findings"][0]["message"].as_str().unwrap().contains(LETTER), "{evidence:#}");
}

#[test]
fn a_projects_first_tests_are_held_against_nothing() {
    let Some((project, _)) = project() else { return };
    project.remove("test_post.py").commit("No tests yet");
    project.write("test_post.py", TESTS);
    assert_outcome(&project.evaluate(&["--changed-only", "--run-checks"]), "pass", "not_needed");
}

#[test]
fn an_attestation_names_the_base_and_the_evidence_replays() {
    let Some((project, key)) = project() else { return };
    let base = project.git(&["rev-parse", "main"]);
    tamper(&project);
    project.commit("Tamper");
    let attest = |base: &str| {
        let mut lmp = project.command(binary("lmp"));
        lmp.args(["evaluate", "--base", base, "--run-checks", "--json"]);
        Run::of(lmp.env("LMP_ATTESTER_KEY", &key.file)).json()
    };
    let path = |evidence: &Value| evidence["artifactPath"].as_str().unwrap().to_owned();
    let relying_on =
        |earlier: &Value| project.evaluate(&["--base", "main", "--attestation", &path(earlier)]);

    let against_itself = attest("HEAD");
    assert_outcome(&against_itself, "pass", "not_needed");
    let evidence = relying_on(&against_itself);
    assert_eq!((&evidence["checks"], &evidence["assurance"]), (&json!([]), &json!("checked")));

    let against_main = attest("main");
    assert_eq!(against_main["checks"][0]["crossRun"]["bases"], json!([base]));
    let evidence = relying_on(&against_main);
    assert_outcome(&evidence, "needs_revision", "failed");
    assert_eq!(evidence["findings"], against_main["findings"]);
    project.lmp(&["approve", "--base", "main", "--attestation", &path(&against_main)]).says(LETTER);
    let unattested = path(&checked(&project));
    let listing = project.lmp(&["approve", "--base", "main", "--attestation", &unattested]);
    listing.says("no trusted attester signed it");

    project.lmp(&["evidence", "replay", &path(&against_main)]).exits(0);
    project.lmp(&["evidence", "replay", &path(&against_main), "--run-checks"]).exits(0);
}

#[test]
fn a_secret_that_only_the_bases_tests_print_is_masked() {
    let Some((project, _)) = project() else { return };
    let token = ["ghp", "q7Lw2Zr9XkT4vB1nM8cYd5Hs3Fj6Ga0PeUiO"].join("_");
    project.lmp(&["init", "--mind", "baseline"]).exits(0);
    project.write("key.txt", &token);
    project.edit(
        "test_post.py",
        "self.assertEqual(postage(100), 2)",
        "self.fail(open('key.txt').read())",
    );
    project.commit("Print it");
    project.write("test_post.py", TESTS);
    let evidence = project.evaluate(&["--changed-only", "--run-checks"]);
    assert_outcome(&evidence, "needs_revision", "failed");
    assert!(!evidence.to_string().contains(&token[8..]));
}
