//! Edits of a policy, a trust store or a Mind: beside one another, killed, and on a full disk.
//!
//! strace injects the kill or the error at each system call that writes, so the programs under test
//! are the ones that ship.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use lmp_tests::team::{VIOLATION, fingerprints};
use lmp_tests::{Project, Run, binary, tool};

/// Each with the names that it has on any processor. strace counts every call by itself.
const RENAMES: [&str; 3] = ["?rename", "?renameat", "?renameat2"];
const OTHER_STEPS: [&str; 6] = ["?mkdir", "?mkdirat", "write", "fsync", "?unlink", "unlinkat"];

/// Folders that hold nothing of a policy, a trust store or a Mind.
const UNRELATED: [&str; 5] = [".git", ".lmp_telemetry", "artifacts", "cache", "state"];

type Contents = BTreeMap<PathBuf, Vec<u8>>;

/// The files of the project and of the user's store.
fn contents(project: &Project) -> Contents {
    let (mut files, mut pending) =
        (Contents::new(), vec![project.root().to_owned(), project.home()]);
    while let Some(folder) = pending.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if !path.is_dir() {
                files.insert(path.clone(), fs::read(path).unwrap());
            } else if !UNRELATED.iter().any(|name| path.ends_with(name)) {
                pending.push(path);
            }
        }
    }
    files
}

fn restore(project: &Project, files: &Contents) {
    for folder in [".lending-mind", "pkg"] {
        let _ = fs::remove_dir_all(project.path(folder));
    }
    contents(project).keys().for_each(|path| fs::remove_file(path).unwrap());
    for (path, bytes) in files {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
}

/// Runs a command with a fault at the first of these calls, then from the same start with it at the
/// second, and so on until it makes no more. `check` is given each run that met the fault.
fn at_each_step(
    project: &Project,
    command: &[&str],
    calls: &[&str],
    fault: &str,
    check: impl Fn(Run),
) {
    let Some(strace) = tool("strace") else { return };
    let (start, log, mut faults) = (contents(project), project.outside("strace.log"), 0);
    for call in calls {
        for step in 1.. {
            let mut traced = project.command(&strace);
            traced.arg("-o").arg(&log).arg(format!("--trace={call}"));
            traced.arg(format!("--inject={call}:{fault}:when={step}"));
            let run = Run::of(traced.arg(binary("lmp")).args(command));
            let log = fs::read_to_string(&log).unwrap_or_else(|_| panic!("{run:?}"));
            if !log.contains("INJECTED") && !log.contains("killed by") {
                run.exits(0);
                restore(project, &start);
                break;
            }
            println!("{command:?} with {fault} at {call} {step}");
            faults += 1;
            check(run);
            restore(project, &start);
        }
    }
    assert!(faults > 0, "{command:?} met no fault");
}

/// Wherever it is killed, the same command then leaves exactly what it leaves undisturbed.
fn assert_a_rerun_finishes(project: &Project, command: &[&str]) {
    let start = contents(project);
    project.lmp(command).exits(0);
    let finished = contents(project);
    assert!(finished != start, "{command:?} has nothing to do");
    restore(project, &start);

    at_each_step(project, command, &[&RENAMES[..], &OTHER_STEPS].concat(), "signal=KILL", |_| {
        let rerun = project.lmp(command);
        // A removal that had already landed has nothing left to remove.
        assert!(rerun.code == 0 || rerun.stderr.contains("lists no Mind"), "{rerun:?}");
        let left = contents(project);
        assert!(left == finished, "{rerun:?}\n{:#?}", left.keys());
    });
}

fn adopted() -> Project {
    let project = Project::empty();
    project.adopt();
    project
}

fn signed(project: &Project, name: &str, version: &str) -> String {
    let package = project.mind_package(name, version, "");
    project.lmp(&["mind", "sign", &package]).exits(0);
    package
}

fn own_key(project: &Project) -> String {
    project.beside("home/keys/publisher.pub")
}

#[test]
fn a_killed_edit_of_the_keys_is_finished_by_the_same_command() {
    let project = adopted();
    project.lmp(&["init", "--mind", &project.mind_package("second", "1.0.0", "")]).exits(0);
    let (new, own) = (project.key("new"), own_key(&project));
    assert_a_rerun_finishes(&project, &["trust", "add", &new.public, "--role", "attester"]);
    assert_a_rerun_finishes(&project, &["trust", "revoke", &new.public, "--user"]);

    let resign = ["trust", "revoke", &own, "--resign", "--key", &new.file];
    assert_a_rerun_finishes(&project, &resign);
    at_each_step(&project, &resign, &RENAMES, "signal=KILL", |_| {
        for mind in ["team", "second"] {
            project.lmp(&["mind", "verify", mind]).exits(0);
        }
    });
}

#[test]
fn a_killed_edit_of_the_minds_is_finished_by_the_same_command() {
    let project = adopted();
    let (newer, second) = (signed(&project, "team", "1.1.0"), signed(&project, "second", "1.0.0"));
    let unsigned = project.mind_package("team", "1.2.0", "");
    for package in [&newer, &unsigned] {
        assert_a_rerun_finishes(&project, &["mind", "upgrade", "--from", package]);
    }
    assert_a_rerun_finishes(&project, &["mind", "install", &second, "--trust", &own_key(&project)]);
    assert_a_rerun_finishes(&project, &["mind", "remove", "team"]);
}

#[test]
fn a_killed_adoption_is_finished_by_the_same_command() {
    let project = Project::repository();
    project.write(".gitignore", ".*\n");
    let package = signed(&project, "team", "1.0.0");
    assert_a_rerun_finishes(&project, &["init", "--mind", &package]);
    assert_a_rerun_finishes(
        &project,
        &["mind", "install", &package, "--trust", &own_key(&project)],
    );
}

#[test]
fn a_killed_build_or_signing_is_finished_by_the_same_command() {
    let project = Project::empty();
    fs::rename(signed(&project, "team", "1.0.0"), project.path("pkg")).unwrap();
    assert_a_rerun_finishes(&project, &["mind", "sign", "pkg", "--key", &project.key("new").file]);

    // With no rule to compile, for each of its many runs.
    project.write("source/mind.toml", "name = 'team'\nversion = '2'\npublisher = 'Tests'\n");
    assert_a_rerun_finishes(&project, &["mind", "build", "source", "--out", "pkg"]);
}

#[test]
fn a_full_disk_is_exit_4_and_changes_nothing() {
    let (project, approver) = Project::adopted();
    let evidence = project.write("src/run.js", VIOLATION).gate().exits(1).json();
    let finding = &fingerprints(&evidence, "new")[0];
    let (newer, key) = (signed(&project, "team", "1.1.0"), project.key("new"));
    let second = project.mind_package("second", "1.0.0", "");
    let run = project.beside("run.json");
    project.lmp(&["evidence", "export", "--out", &run]).exits(0);
    let start = contents(&project);
    let calls = [&RENAMES[..], &["fsync"]].concat();
    for command in [
        &["trust", "add", &key.public, "--role", "attester"][..],
        &["trust", "revoke", &key.public, "--user"],
        &["approve", finding, "--reason", "Agreed", "--key", &approver.file],
        &["init", "--mind", &second],
        &["mind", "upgrade", "--from", &newer],
        &["mind", "remove", "team"],
        &["mind", "export", &newer, "--out", "team.car"],
    ] {
        at_each_step(&project, command, &calls, "error=ENOSPC", |run| {
            let said = run.exits(4).stderr;
            assert_eq!(said.matches("No space left").count(), 1, "{said}");
            // It goes on to wire up agent hosts, once the Mind is in place.
            let is_past_the_policy =
                command[0] == "init" && project.lmp(&["mind", "verify", "second"]).code == 0;
            assert!(is_past_the_policy || contents(&project) == start, "{said}");
        });
    }
    let export = ["evidence", "export", &run, "--out", "kept.json"];
    at_each_step(&project, &export, &["fsync"], "error=ENOSPC", |run| drop(run.exits(4)));
}

#[test]
fn edits_at_once_all_land() {
    let project = adopted();
    let (leaving, own) = (project.key("leaving"), own_key(&project));
    project.enrol(&leaving, "attester");
    let keys = ["a", "b", "c", "d"].map(|name| project.key(name));
    let minds = ["second", "third"].map(|name| signed(&project, name, "1.0.0"));

    let mut commands = vec![vec!["trust", "revoke", &leaving.public]];
    for key in &keys {
        commands.push(vec!["trust", "add", &key.public, "--role", "attester"]);
        commands.push(vec!["trust", "add", &key.public, "--role", "attester", "--user"]);
    }
    commands.extend(minds.iter().map(|mind| vec!["mind", "install", mind, "--trust", &own]));
    let start = |arguments: &Vec<&str>| {
        let mut command = project.command(binary("lmp"));
        command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for child in commands.iter().map(start).collect::<Vec<_>>() {
        Run::from(child.wait_with_output().unwrap()).exits(0);
    }

    let list = |more: &[&str]| project.lmp(&[&["trust", "list", "--json"], more].concat()).json();
    assert_eq!(list(&[])["revoked"][0]["key"], leaving.public);
    for listed in [list(&[]), list(&["--user"])] {
        assert!(
            keys.iter().all(|key| listed["keys"].to_string().contains(&key.public)),
            "{listed}"
        );
    }
    for mind in ["team", "second", "third"] {
        project.lmp(&["mind", "verify", mind]).exits(0);
    }
}
