//! Which project a folder belongs to, and what goes on in it during a run.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use lmp_tests::team::POLICY;
use lmp_tests::{Project, Run, binary, findings};

use crate::{EVAL, committed, governed};

fn run_in(project: &Project, folder: &str) -> Run {
    let mut lmp = project.command(binary("lmp"));
    Run::of(lmp.current_dir(project.path(folder)).args(["evaluate", "--changed-only", "--json"]))
}

#[test]
fn a_run_inside_a_submodule_judges_the_submodule() {
    let (project, library) = (governed("", &[]), committed(&[("src/lib.js", "")]));
    let add = ["-c", "protocol.file.allow=always", "submodule", "add", "--quiet"];
    project.git(&[&add[..], &[&library.beside("project"), "lib"]].concat());
    project.commit("Add a library");
    project.write("lib/src/lib.js", "eval(s);\n");
    assert_eq!(findings(&run_in(&project, "lib/src").exits(1).json(), EVAL), ["new src/lib.js:1"]);
}

#[test]
fn neither_a_planted_repository_nor_a_deleted_policy_hides_the_project() {
    let project = governed("[rules]\n'hygiene.var' = 'required'\n", &[("src/a.js", "")]);
    project.write("src/a.js", "var x;\n").git(&["init", "--quiet", "src"]);
    run_in(&project, "src").exits(1).says("src/a.js");
    run_in(project.remove("src/.git").remove(POLICY), "src").exits(3).says("removes the policy");
}

#[test]
fn files_that_come_and_go_during_a_run_are_absent() {
    let (project, done) = (committed(&[("a.js", "")]), AtomicBool::new(false));
    let codes = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Relaxed) {
                (0..20).for_each(|n| _ = project.write(&format!("tmp/{n}.txt"), "scratch\n"));
                project.remove("tmp");
            }
        });
        let runs = Vec::from_iter((0..10).map(|_| project.lmp(&["evaluate", "--changed-only"])));
        done.store(true, Relaxed);
        runs
    });
    codes.into_iter().for_each(|run| _ = run.exits(0));
}

#[cfg(unix)]
#[test]
fn a_read_only_workspace_keeps_its_evidence_in_the_users_folder() {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;

    let project = Project::empty();
    project.write("a.js", "eval(s);\n");
    // Nothing is read-only to root, so then another user runs a copy that they can reach.
    let (lmp, home) = (project.outside("lmp"), project.outside("other-home"));
    std::fs::copy(binary("lmp"), &lmp).unwrap();
    std::fs::create_dir(&home).unwrap();
    let chmod = |mode, path: &str| Run::of(project.command("chmod").args([mode, path])).exits(0);
    for (mode, path) in [("a+rx", ".."), ("a+rwx", "../other-home"), ("a=rx", ".")] {
        chmod(mode, path);
    }
    let run = |args: &[&str]| {
        let mut command = project.command(&lmp);
        if project.root().metadata().unwrap().uid() == 0 {
            command.uid(65534).gid(65534);
        }
        Run::of(command.env("LMP_HOME", &home).args(args))
    };
    let (judged, shown) = (run(&["evaluate", "--json"]), run(&["evidence", "show"]));
    chmod("u+w", ".");

    let evidence = judged.exits(1).says("the workspace is read-only").json();
    let kept = project.path(evidence["artifactPath"].as_str().unwrap()).canonicalize().unwrap();
    assert!(kept.starts_with(&home), "{kept:?}");
    shown.exits(0).says("security.eval");
}

#[test]
fn triggers_only_save_work() {
    let demo = lmp_tests::repository().join("fixtures/demo/.");
    let project = Project::empty();
    Run::of(project.command("cp").arg("-R").arg(demo).arg(".")).exits(0);
    let (usual, thorough) = (project.evaluate(&[]), project.evaluate(&["--no-shortcuts"]));
    let calls = |evidence: &serde_json::Value| -> u64 {
        let rules = evidence["rules"].as_array().unwrap().iter();
        rules.map(|rule| rule["invocations"].as_u64().unwrap()).sum()
    };
    assert!(calls(&thorough) > calls(&usual));
    assert_eq!(thorough["findings"], usual["findings"]);
}
