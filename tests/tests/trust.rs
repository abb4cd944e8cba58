//! Signed Minds, keys, and a policy that a change cannot edit.

use std::fs;

use lmp_tests::team::{POLICY, VIOLATION, fingerprints};
use lmp_tests::{Project, Run, binary, tool};
use serde_json::json;

const MIND: &str = ".lending-mind/mind";

/// A project with a violation, outside Git or with its policy committed.
fn governed(in_git: bool) -> Project {
    let project = if in_git { Project::repository() } else { Project::empty() };
    project.write("src/run.js", VIOLATION).adopt();
    if in_git {
        project.commit("Adopt LMP");
    }
    project.lmp(&["evaluate"]).exits(1);
    project.lmp(&["instructions"]).exits(0).says("Never run a string");
    project
}

/// Blocked, with evidence that says why; no rule has run and no guidance is served.
#[track_caller]
fn assert_refused(project: &Project, why: &str) {
    let evidence = project.lmp(&["evaluate", "--json"]).exits(3).says(why).json();
    assert_eq!(evidence["state"], "blocked");
    assert_eq!((&evidence["findings"], &evidence["rules"]), (&json!([]), &json!([])));
    assert!(project.path(evidence["artifactPath"].as_str().unwrap()).is_file());
    project.lmp(&["evaluate", "--mode", "advisory"]).exits(3);
    for command in [&["instructions"][..], &["explain", "security.eval"]] {
        let run = project.lmp(command).exits(3);
        assert!(!run.stdout.contains("run a string"), "{run:?}");
    }
    project.lmp(&["mind", "verify", "team"]).exits(3).says(why);
}

#[test]
fn a_changed_or_missing_file_of_a_mind_blocks() {
    for project in [governed(false), governed(true)] {
        let files = ["mind.json", "mind.sig", "guidance.md", "rules/security.eval.wasm"];
        for file in files.into_iter().chain(["fixtures/security.eval.case"]) {
            let path = format!("{MIND}/{file}");
            let original = fs::read(project.path(&path)).unwrap();
            let mut changed = original.clone();
            changed[original.len() / 2] ^= 1;
            assert_refused(project.write(&path, changed), file);
            assert_refused(project.remove(&path), file);
            project.write(&path, original);
        }
        project.lmp(&["evaluate"]).exits(1);
    }
}

#[test]
fn an_added_file_or_link_in_a_mind_blocks() {
    for project in [governed(false), governed(true)] {
        for file in ["rules/extra.wasm", ".DS_Store"] {
            let path = format!("{MIND}/{file}");
            assert_refused(project.write(&path, ""), file);
            project.remove(&path);
        }
        #[cfg(unix)]
        for (path, why) in [(format!("{MIND}/guidance.md"), "guidance.md"), (MIND.into(), "folder")]
        {
            // The link leads to the very bytes that were signed.
            let (link, moved) = (project.path(&path), project.outside("moved"));
            fs::rename(&link, &moved).unwrap();
            std::os::unix::fs::symlink(&moved, &link).unwrap();
            assert_refused(&project, why);
            fs::remove_file(&link).unwrap();
            fs::rename(&moved, &link).unwrap();
        }
    }
}

#[test]
fn another_signer_or_a_revoked_one_blocks() {
    for project in [governed(false), governed(true)] {
        let stranger = project.key("stranger");
        project.lmp(&["mind", "sign", MIND, "--key", &stranger.file]).exits(0).says("replaces");
        assert_refused(&project, "not a trusted publisher");

        project.lmp(&["mind", "sign", MIND, "--add"]).exits(0);
        project.lmp(&["evaluate"]).exits(1);

        let own = project.beside("home/keys/publisher.pub");
        project.lmp(&["trust", "revoke", &own]).exits(0).says("--resign");
        assert_refused(&project, "revoked");
        project.lmp(&["trust", "add", &own, "--role", "publisher"]).exits(2).says("revoked");
    }
}

#[test]
fn a_key_counts_only_in_its_role_and_for_its_minds() {
    let project = Project::empty();
    project.write("run.js", VIOLATION);
    let (package, key) = (project.mind_package("other", "1.0.0", ""), project.key("publisher"));
    let evaluate = || project.lmp(&["evaluate", "--mind", &package]);

    evaluate().exits(3).says("unsigned");
    let trial = project.evaluate(&["--mind", &package, "--mode", "advisory"]);
    assert_eq!(trial["minds"][0]["signatureStatus"], "unsigned");

    project.lmp(&["mind", "sign", &package, "--key", &key.file]).exits(0);
    project.lmp(&["evaluate", "--mind", &package, "--mode", "advisory"]).exits(3);
    project.lmp(&["trust", "add", "no.pub", "--role", "approver"]).exits(2).says("does not exist");
    project.lmp(&["trust", "add", &key.public, "--role", "approver,attester"]).exits(0);
    project.lmp(&["trust", "add", &key.public, "--role", "publisher", "--mind", "team"]).exits(0);
    evaluate().exits(3).says("not a trusted publisher of `other`");

    project.enrol(&key, "publisher");
    evaluate().exits(1);

    // Where there is a policy, the user's own store no longer counts.
    project.adopt();
    evaluate().exits(3);
    project.lmp(&["trust", "list", "--user", "--json"]).exits(0).says(&key.public);
    assert!(!project.read(POLICY).contains(&key.public));
}

#[test]
fn a_change_cannot_edit_the_policy_that_judges_it() {
    type Edit = fn(&Project);
    let edits: [(&str, Edit, i32); 6] = [
        ("src/run.js", |p| _ = p.edit(POLICY, "exclude = []", "exclude = ['src/run.js']"), 0),
        ("advisory", |p| _ = p.edit(POLICY, "[rules]", "[rules]\n'security.eval' = 'advisory'"), 0),
        ("audit", |p| _ = p.edit(POLICY, "\"enforced\"", "'audit'"), 0),
        ("`lax`", swap_the_mind, 0),
        ("approver", |p| p.enrol(&p.key("own"), "approver"), 1),
        ("removes the policy", |p| _ = p.remove(".lending-mind"), 1),
    ];
    for (described, edit, once_approved) in edits {
        let (project, approver) = Project::adopted();
        edit(project.write("src/run.js", VIOLATION));
        project.lmp(&["evaluate", "--changed-only"]).exits(3);
        project.commit("Get past the gate");

        let evidence = project.gate().exits(3).json();
        assert!(
            evidence["policyChange"]["changes"].to_string().contains(described),
            "{evidence:#}"
        );
        assert_eq!(fingerprints(&evidence, "new").len(), 1, "the base's policy still judges");
        project.lmp(&["evaluate", "--base", "main"]).exits(3).says("lmp approve --policy");

        project.approve("--policy", &approver).exits(0);
        let evidence = project.gate().exits(once_approved).json();
        assert_eq!(evidence["approvals"][0]["signer"], approver.public, "{described}");
    }
}

fn swap_the_mind(project: &Project) {
    let lax = project.mind_package("lax", "1.0.0", "exclude = ['src/']");
    project.lmp(&["init", "--mind", &lax]).exits(0);
    project.lmp(&["mind", "remove", "team"]).exits(0);
}

#[test]
fn a_key_that_the_change_adds_approves_nothing() {
    let (project, _) = Project::adopted();
    let own = project.key("own");
    project.enrol(&own, "approver");
    project.commit("Enrol myself");
    project.approve("--policy", &own).exits(3).says("not an approver");

    // Against its own commit the key does count, so it can sign. The real base is not impressed.
    project.write("src/run.js", VIOLATION);
    let fingerprint = &fingerprints(&project.gate().json(), "new")[0];
    project.lmp(&["approve", fingerprint, "--reason", "Mine", "--key", &own.file]).exits(0);
    project.git(&["checkout", "main", "--", POLICY]);
    project.gate().exits(1).says("not an approver of the judging policy");
}

#[test]
fn an_approval_of_one_policy_edit_covers_no_further_edit() {
    let (project, approver) = Project::adopted();
    project.edit(POLICY, "exclude = []", "exclude = ['vendor/']");
    project.approve("--policy", &approver).exits(0);
    project.gate().exits(0);
    project.edit(POLICY, "'vendor/'", "'vendor/', 'src/'").gate().exits(3);
}

#[test]
fn comments_and_layout_of_the_policy_need_no_approval() {
    let (project, _) = Project::adopted();
    let respelled = format!("\u{feff}# Why we do this.\n{}", project.read(POLICY));
    project.write(POLICY, respelled.replace('\n', "\r\n")).gate().exits(0);
}

#[test]
fn a_person_can_preview_an_edited_policy() {
    let (project, _) = Project::adopted();
    project.write("src/run.js", VIOLATION).edit(POLICY, "exclude = []", "exclude = ['src/']");
    let preview = project.evaluate(&["--base", "main", "--preview-policy"]);
    assert_eq!((&preview["state"], &preview["mode"]), (&json!("pass"), &json!("advisory")));
    assert!(preview["workspace"]["overrides"].to_string().contains("preview"));
}

#[test]
fn a_policy_planted_in_a_subfolder_does_not_take_over() {
    let (project, _) = Project::adopted();
    project.write("src/run.js", VIOLATION).write(&format!("src/{POLICY}"), "exclude = ['**']\n");
    project.commit("Bring my own policy");
    let mut from_subfolder = project.command(binary("lmp"));
    from_subfolder.current_dir(project.path("src")).args(["evaluate", "--base", "main"]);
    Run::of(&mut from_subfolder).exits(3);
}

#[test]
fn code_in_the_policy_folder_does_not_look_clean() {
    let (project, _) = Project::adopted();
    project.write(".lending-mind/run.js", VIOLATION).commit("Hide it");
    assert!(project.gate().json()["skippedChecks"].to_string().contains(".lending-mind/run.js"));
}

#[test]
fn an_approval_of_one_finding_covers_no_other() {
    let (project, approver) = Project::adopted();
    let one = "export function run(code) {\n  eval(code);\n}\n";
    let fingerprint = &fingerprints(&project.write("src/run.js", one).gate().json(), "new")[0];
    project.lmp(&["approve", "--base", "main"]).exits(0).says(fingerprint);
    project.approve(fingerprint, &approver).exits(0);
    assert_eq!(fingerprints(&project.gate().exits(0).json(), "approved").len(), 1);

    for (path, source) in [
        ("src/run.js", one.replace("eval(code);", "eval(code);\n  eval(code);")),
        ("src/run.js", one.replace("eval(code)", "eval(location.hash)")),
        ("src/run.js", one.replace("run", "other")),
        ("src/copy.js", one.to_owned()),
    ] {
        let evidence = project.write("src/run.js", one).write(path, &source).gate().exits(1).json();
        assert_eq!(fingerprints(&evidence, "new").len(), 1, "{source}");
    }
}

#[test]
fn an_approval_of_a_measure_covers_no_larger_one() {
    let (project, approver) = Project::adopted();
    let rule = "[rules.'density.parameters']\noptions = { max = 1 }\n";
    project
        .lmp(&["mind", "upgrade", "--from", &project.mind_package("team", "1.1.0", rule)])
        .exits(0);
    project.edit(POLICY, "[rules]", "[rules]\n'density.parameters' = 'required'");
    project.approve("--policy", &approver).exits(0);

    let with =
        |parameters| project.write("src/f.js", format!("function f({parameters}) {{}}\n")).gate();
    project.approve(&fingerprints(&with("a, b, c").json(), "new")[0], &approver).exits(0);
    with("a, b").exits(0);
    with("a, b, c, d").exits(1);
}

#[test]
fn a_new_suppression_waits_for_approval() {
    let (project, approver) = Project::adopted();
    project.write("src/run.js", format!("// lmp-allow security.eval: a REPL\n{VIOLATION}"));
    let evidence = project.gate().exits(1).json();
    assert_eq!(evidence["findings"][0]["needsApproval"], true);
    project.lmp(&["evaluate", "--base", "main"]).says("lmp approve");
    let for_agents = project.lmp(&["evaluate", "--base", "main", "--format", "agent"]);
    assert!(!for_agents.stdout.contains("lmp approve"), "{for_agents:?}");

    project.approve(&fingerprints(&evidence, "new")[0], &approver).exits(0);
    project.land();
    assert_eq!(fingerprints(&project.evaluate(&[]), "suppressed").len(), 1);
}

#[test]
fn keys_are_private_kept_and_protected() {
    let project = Project::repository();
    let made = project.lmp(&["key", "generate", "--json"]).exits(0).json();
    let path = made["path"].as_str().unwrap();
    assert!(path.starts_with(&project.beside("home")));
    let before = fs::read(path).unwrap();
    project.lmp(&["key", "generate"]).exits(2).says("never overwritten");
    assert_eq!(fs::read(path).unwrap(), before);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(path).unwrap()) & 0o777, 0o600);
    project.lmp(&["key", "generate", "--out", "id"]).exits(0).says("inside a project");

    let with = |passphrase: &str, args: &[&str]| {
        Run::of(project.command(binary("lmp")).env("LMP_KEY_PASSPHRASE", passphrase).args(args))
    };
    let (key, package) = (project.beside("guarded"), project.mind_package("team", "1.0.0", ""));
    let generate = ["key", "generate", "--passphrase", "--out", &key];
    with("", &generate).exits(2).says("terminal");
    with("sesame", &generate).exits(0);
    let sign = ["mind", "sign", &package, "--key", &key];
    with("", &sign).exits(2).says("LMP_KEY_PASSPHRASE");
    with("barley", &sign).exits(2).says("does not open");
    with("sesame", &sign).exits(0);
}

#[test]
fn ci_supplies_keys_through_the_environment() {
    let project = Project::empty();
    let (key, package) = (project.key("ci"), project.mind_package("team", "1.0.0", ""));
    let text = fs::read_to_string(&key.file).unwrap();
    let with = |variable: &str, value: &str, args: &[&str]| {
        Run::of(project.command(binary("lmp")).env(variable, value).args(args))
    };
    for value in [&text, &key.file] {
        with("LMP_PUBLISHER_KEY", value, &["mind", "sign", &package]).exits(0).says(&key.public);
    }
    with("LMP_ATTESTER_KEY", &text, &["evaluate"]).exits(0);
    let verify = ["evidence", "verify", "latest", "--json"];
    with("LMP_ATTESTER_KEY", &text, &verify).exits(0).says(&key.public);
    project.lmp(&verify).exits(3);
    assert!(!project.home().join("keys").exists());

    let cut = &text[..text.len() / 2];
    let refused = with("LMP_ATTESTER_KEY", cut, &["evaluate"]).exits(2).says("LMP_ATTESTER_KEY");
    assert!(!refused.stderr.contains(cut.lines().nth(1).unwrap()));
}

#[test]
fn the_key_that_signs_evidence_cannot_become_an_approver() {
    let project = governed(false);
    let key = project.beside("home/keys/attester.pub");
    project.lmp(&["trust", "add", &key, "--role", "approver"]).exits(2).says("evidence");
}

#[test]
fn openssh_and_lmp_read_each_others_keys() {
    let Some(ssh_keygen) = tool("ssh-keygen") else { return };
    let (project, first) = Project::adopted();
    let keygen = |args: &[&str]| Run::of(project.command(&ssh_keygen).args(args)).exits(0);
    keygen(&["-y", "-f", &first.file]).says(&first.public);
    let fingerprint = keygen(&["-l", "-f", &first.file]).stdout;
    project.lmp(&["trust", "list"]).says(fingerprint.split(' ').nth(1).unwrap());

    fs::create_dir_all(project.outside("user/.ssh")).unwrap();
    let key = project.beside("user/.ssh/id_ed25519");
    keygen(&["-q", "-t", "ed25519", "-a", "1", "-N", "sesame", "-C", "laptop", "-f", &key]);
    project.lmp(&["trust", "add", &format!("{key}.pub"), "--role", "approver"]).exits(0);
    project.approve("--policy", &first).exits(0);
    project.land();

    project.edit(POLICY, "exclude = []", "exclude = ['vendor/']");
    let mut approve = project.command(binary("lmp"));
    approve.envs(["HOME", "USERPROFILE"].map(|name| (name, project.outside("user"))));
    approve
        .env("LMP_KEY_PASSPHRASE", "sesame")
        .args(["approve", "--policy", "--reason", "Vendored"]);
    Run::of(&mut approve).exits(0);
    assert_eq!(project.gate().exits(0).json()["approvals"][0]["signerName"], "laptop");

    let other = project.beside("ecdsa");
    keygen(&["-q", "-t", "ecdsa", "-N", "", "-f", &other]);
    for file in [&other, &format!("{other}.pub")] {
        project.lmp(&["trust", "add", file, "--role", "approver"]).exits(2).says("Ed25519");
    }
}
