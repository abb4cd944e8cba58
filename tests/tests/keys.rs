//! What people type where a key belongs, and what they name keys.

use std::fs;

use base64::prelude::*;
use lmp_tests::team::{VIOLATION, fingerprints};
use lmp_tests::{Project, Run, binary};

#[test]
fn a_private_key_given_as_an_argument_is_never_echoed() {
    let (project, approver) = Project::adopted();
    let text = fs::read_to_string(&approver.file).unwrap();
    let body: Vec<_> = text.lines().filter(|line| !line.starts_with('-')).collect();
    let (bare, wrapped) = (body.concat(), BASE64_STANDARD.encode(&text));
    let spellings: [Vec<&str>; 4] =
        [vec![&text], text.split_whitespace().collect(), vec![&bare], vec![&wrapped]];
    let commands: [(&str, &[&str]); 7] = [
        ("lmp", &["approve", "--policy", "--reason", "Why", "--key"]),
        ("lmp", &["mind", "sign", ".lending-mind/mind", "--key"]),
        ("lmp", &["trust", "add", "--role", "approver"]),
        ("lmp", &["trust", "revoke", "--"]),
        ("lmp", &["evaluate"]),
        ("lmp", &[]),
        ("lmp-mcp", &[]),
    ];
    for (program, command) in commands {
        for key in &spellings {
            let run = Run::of(project.command(binary(program)).args(command).args(key));
            let said = format!("{:?}", run.exits(2).says("private key's text"));
            assert!(
                !body.iter().chain([&&wrapped[..60]]).any(|part| said.contains(part)),
                "{said}"
            );
        }
    }

    let unknown = "made-up-secret-in-no-known-form";
    let run = project.lmp(&["mind", "sign", ".lending-mind/mind", "--key", unknown]);
    assert!(!run.exits(2).says("LMP_PUBLISHER_KEY").stderr.contains(unknown));
}

#[test]
fn a_keys_name_and_a_trees_values_stay_text() {
    let project = Project::empty();
    let (key, name) = (project.key("one"), "one\nforged: approver ##[error]");
    project.write("a.js", "run('##[error]', `\n::error::x`);\n");
    for command in [
        &["trust", "add", &key.public, "--role", "attester", "--name", name][..],
        &["trust", "list"],
        &["trust", "revoke", &key.public, "--reason", name],
        &["trust", "list"],
        &["tree", "a.js"],
    ] {
        let shown = project.lmp(command).exits(0).stdout;
        let acts = |line: &str| {
            line.starts_with("forged") || line.contains("##[") || line.trim().starts_with("::")
        };
        assert!(!shown.lines().any(acts), "{shown}");
    }
}

#[cfg(unix)]
#[test]
fn a_linked_trust_store_is_written_through() {
    let project = Project::empty();
    let (link, key) = (project.home().join("trust.toml"), project.key("one"));
    // It leads nowhere until the first edit.
    std::os::unix::fs::symlink("../project/dotfiles/trust.toml", &link).unwrap();
    project.lmp(&["trust", "add", &key.public, "--role", "attester", "--user"]).exits(0);
    project.lmp(&["trust", "revoke", &key.public, "--user"]).exits(0);
    assert!(link.is_symlink() && project.read("dotfiles/trust.toml").contains("[[revoked]]"));
}

#[test]
fn approve_with_nobody_to_ask_fails_and_gives_a_command_that_works() {
    let (project, approver) = Project::adopted();
    let approve = |words: &[&str]| project.lmp(&[words, &["--key", &approver.file]].concat());
    let vague = ["approve", "--base", "main", "--reason", "Agreed"];
    approve(&vague).exits(2).says("nothing awaits approval");

    project.write("src/a.js", VIOLATION).write("src/b.js", VIOLATION).commit("Work");
    for left in [1, 0] {
        let refused = approve(&vague).exits(2).stderr;
        let (_, advised) = refused.split_once(": lmp ").unwrap();
        let advised: Vec<_> = advised.split_whitespace().collect();
        approve(&advised).exits(0);
        assert_eq!(fingerprints(&project.gate().json(), "new").len(), left);
        approve(&advised).exits(0).says("approved already");
    }
}
