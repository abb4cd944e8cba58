//! What Docker and Podman are asked to do, and what is made of their answers. A script stands in.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use lmp_tests::{Project, Run, binary};

const IN_IMAGE: &str = "[checks.unit]\ncommand = [\"/bin/true\"]\nimage = \"tests:1\"\n";
const DOCKER: &str =
    r#"{"MemoryLimit":true,"SwapLimit":true,"PidsLimit":true,"CpuCfsQuota":false}"#;
const PODMAN: &str = r#"{"host":{"cgroupControllers":["memory","pids","cpu"],"cpus":1}}"#;
const PASSED: &str = r#"{"Status":"exited","ExitCode":0}"#;

fn project(check: &str) -> Project {
    let project = Project::repository();
    project.lmp(&["init"]).exits(0);
    let policy = project.read(".lending-mind/config.toml");
    project.write(".lending-mind/config.toml", format!("{policy}\n{check}"));
    project.write("tests/sum.txt", "3\n").commit("Start");
    project
}

/// `lmp`, with nothing on `PATH` but, if given, the arms of a `case` that stands in for `docker`.
fn lmp(project: &Project, arms: Option<&str>) -> Command {
    let (folder, log) = (project.outside("bin"), project.outside("docker.log"));
    fs::create_dir_all(&folder).unwrap();
    fs::write(&log, "").unwrap();
    if let Some(arms) = arms {
        // Written by a child, as a file that another thread's fork holds open cannot be run.
        let docker = folder.join("docker");
        let script = format!(
            "#!/bin/sh\nPATH=/usr/bin:/bin\nlog='{}'\necho \"$*\" >> \"$log\"\ncase $1 in\n{arms}\nesac\n",
            log.display()
        );
        let write = ["-c", "printf %s \"$1\" > \"$0\""];
        Run::of(project.command("sh").args(write).arg(&docker).arg(script)).exits(0);
        fs::set_permissions(docker, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut lmp = project.command(binary("lmp"));
    lmp.args(["evaluate", "--run-checks"]).env("PATH", folder);
    lmp
}

fn calls(project: &Project) -> String {
    fs::read_to_string(project.outside("docker.log")).unwrap()
}

/// An engine with an image that has volumes. `start` is what starting the container does.
fn engine(info: &str, start: &str, state: &str) -> String {
    format!(
        r#"info) echo '{info}';;
           image) case $4 in
             *Config*) echo '{{"Volumes":{{"/data":{{}},"/src/tests/":{{}},"/src/web/node_modules":{{}}}}}}';;
             *) echo sha256:1d;;
           esac;;
           create) echo "proxy: ${{HTTPS_PROXY-unset}}" >> "$log"; echo c1;;
           start) {start};;
           container) echo '{state}';;"#
    )
}

#[track_caller]
fn assert_sent(calls: &str, flags: &str) {
    for flag in flags.split_whitespace() {
        assert!(calls.contains(&format!(" {flag} ")), "{flag} in {calls}");
    }
}

#[test]
fn a_missing_sandbox_engine_or_image_blocks_and_nothing_is_pulled() {
    let (native, contained) = (project("[checks.unit]\ncommand = [\"true\"]\n"), project(IN_IMAGE));
    Run::of(&mut lmp(&native, None)).exits(3).says("install the bubblewrap package");
    Run::of(&mut lmp(&contained, None)).exits(3).says("docker is not installed");
    // The real client exits with 127 here, as if the command had failed.
    let no_daemon = "*) echo 'no daemon' >&2; exit 127;;";
    Run::of(&mut lmp(&contained, Some(no_daemon))).exits(3).says("no daemon");

    Run::of(&mut lmp(&contained, Some("image) exit 1;;"))).exits(3).says("docker pull tests:1");
    let starts = |call: &str| ["pull", "run", "create"].iter().any(|verb| call.starts_with(verb));
    assert!(!calls(&contained).lines().any(starts), "{}", calls(&contained));
}

#[test]
fn a_container_is_locked_down_and_gets_the_files_on_its_input() {
    let project = project(IN_IMAGE);
    let arms = engine(DOCKER, "tar -tf - >> \"$log\"", PASSED);
    let run = Run::of(lmp(&project, Some(&arms)).env("HTTPS_PROXY", "http://me:pw@proxy.invalid"));
    run.exits(0).says("pass (proven)").says("not fully enforced: cpus");
    let calls = calls(&project);
    assert_sent(
        &calls,
        "--pull=never --interactive --read-only --network=none --cap-drop=ALL --hostname=localhost \
         --security-opt=no-new-privileges --user=65534:65534 --memory=4294967296 \
         --memory-swap=4294967296 --pids-limit=1024 --env=HTTPS_PROXY --env=all_proxy",
    );
    for folder in ["/src", "/data", "/src/tests", "/src/web", "/src/web/node_modules"] {
        let bounded = format!("--tmpfs={folder}:rw,exec,nosuid,nodev,uid=65534,mode=755,size=");
        assert!(calls.contains(&bounded), "{bounded} in {calls}");
    }
    for part in ["proxy: unset", "sleep 605 && kill", " sh /bin/true\n", "\ntests/sum.txt\n"] {
        assert!(calls.contains(part), "{part} in {calls}");
    }
    // Nothing depends on what the engine can see of this machine, or on how that is labelled.
    assert!(!calls.contains("type=bind") && !calls.contains("label=disable"), "{calls}");
}

#[test]
fn podman_gets_its_own_flags_and_mounts_are_read_only() {
    let project = project(&format!("{IN_IMAGE}mounts = [\"web/node_modules\"]\n"));
    fs::create_dir_all(project.path("web/node_modules")).unwrap();
    Run::of(&mut lmp(&project, Some(&engine(PODMAN, ":", PASSED)))).exits(0);
    let (calls, source) = (calls(&project), project.path("web/node_modules"));
    assert_sent(
        &calls,
        "--http-proxy=false --read-only-tmpfs=false --cpus=1 --security-opt=label=disable \
         --tmpfs=/dev/shm:rw,nosuid,nodev,mode=1777,size=2147483648",
    );
    let mount =
        format!("type=bind,\"src={}\",\"dst=/src/web/node_modules\",readonly", source.display());
    assert!(calls.contains(&mount) && !calls.contains("--tmpfs=/src/web/node_modules"), "{calls}");
    assert!(calls.contains("--tmpfs=/src:rw,exec,nosuid,nodev,mode=1777,notmpcopyup"), "{calls}");
}

#[test]
fn a_container_is_judged_by_its_state_and_removed() {
    let project = project(IN_IMAGE);
    let ending = |start: &str, state: &str| {
        let run = Run::of(&mut lmp(&project, Some(&engine(DOCKER, start, state))));
        assert!(calls(&project).ends_with("rm --force --volumes c1\n"), "{}", calls(&project));
        run
    };
    let exited = |code: i32| format!(r#"{{"Status":"exited","ExitCode":{code}}}"#);
    ending(":", &exited(125)).exits(1).says("exit code 125");
    ending(":", r#"{"Status":"exited","ExitCode":137,"OOMKilled":true}"#)
        .exits(1)
        .says("memory limit");
    ending("echo 'sh: exec: cargo: Permission denied'", &exited(126))
        .exits(3)
        .says("run as user 65534");
    ending("echo '[FATAL tini (7)] exec /bin/sh failed'", &exited(127))
        .exits(3)
        .says("needs /bin/sh and tar");
    ending(":", r#"{"Status":"created","ExitCode":0}"#).exits(3);
    ending(":", "").exits(3);
}

#[test]
fn a_container_is_removed_when_lmp_and_its_client_are_interrupted_or_killed() {
    let project = project(IN_IMAGE);
    let await_call = |call: &str| {
        let made = (0..3000).any(|_| {
            std::thread::sleep(Duration::from_millis(20));
            calls(&project).contains(call)
        });
        assert!(made, "{call} in {}", calls(&project));
    };
    for signal in ["-TERM", "-KILL"] {
        let mut command = lmp(&project, Some(&engine(DOCKER, "exec sleep 60", PASSED)));
        let mut lmp = command.process_group(0).stdout(Stdio::null()).spawn().unwrap();
        await_call("start --attach");
        // To the whole group, as a terminal or a CI runner sends it.
        let group = format!("kill {signal} -{}", lmp.id());
        Run::of(project.command("sh").args(["-c", &group])).exits(0);
        lmp.wait().unwrap();
        await_call("rm --force --volumes c1");
    }
}
