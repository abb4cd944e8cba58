//! `lmp init` beside what people and hosts do to its files: added keys, other names, kills and a full disk.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use lmp_tests::{Project, Run, binary, tool};
use serde_json::{Value, json};

const BLOCK: &str = "<!-- lending-mind:begin -->";

fn parsed(project: &Project, file: &str) -> Value {
    serde_json::from_str(&project.read(file)).unwrap()
}

#[test]
fn keys_that_people_add_are_kept_through_an_update() {
    const SETTINGS: &str = ".gemini/settings.json";
    let project = Project::repository();
    project.lmp(&["init", "--agent", "gemini,codex", "--install-hooks"]).exits(0);
    let mut settings = parsed(&project, SETTINGS);
    settings["mcpServers"]["lending-mind"]["trust"] = true.into();
    settings["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"] = 9.into();
    project.write(SETTINGS, settings.to_string());
    project.write(
        ".codex/config.toml",
        project.read(".codex/config.toml") + "tool_timeout_sec = 90\n",
    );
    let again = project.lmp(&["init", "--agent", "gemini,codex"]).exits(0);
    assert!(!again.stdout.contains("updated"), "{again:?}");
    assert_eq!(project.lmp(&["doctor"]).exits(0).stdout.matches("10 tools").count(), 2);

    project.git(&["add", "--force", ".gemini", ".codex"]);
    project.lmp(&["init", "--agent", "gemini,codex"]).exits(0).says("updated");
    let settings = parsed(&project, SETTINGS);
    let shared = json!({ "command": "lmp", "args": ["mcp"], "trust": true });
    assert_eq!(settings["mcpServers"]["lending-mind"], shared);
    assert_eq!(settings["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"], 9);
    assert!(project.read(".codex/config.toml").contains("tool_timeout_sec = 90"));
    assert!(!project.read(SETTINGS).contains("--workspace"));
}

#[test]
fn hooks_that_an_earlier_release_shared_are_brought_up_to_date() {
    let guard = r#"sh -c 'command -v "$0" >/dev/null && exec "$0" "$@"; exit 2' lmp hook cursor"#;
    let hooks = json!({ "sessionStart": [{ "command": "lmp hook cursor" }], "stop": [{ "command": guard }] });
    let project = Project::repository();
    project
        .write(".cursor/hooks.json", json!({ "version": 1, "hooks": hooks }).to_string())
        .commit("Share");
    project.lmp(&["init", "--agent", "cursor", "--install-hooks"]).exits(0).says("updated");
    let hooks = &parsed(&project, ".cursor/hooks.json")["hooks"];
    assert_eq!(hooks["postToolUse"][0]["command"], "lmp hook cursor");
    assert_eq!(hooks["stop"].as_array().unwrap().len(), 1);
    assert_eq!(hooks["stop"][0].get("loop_limit"), Some(&Value::Null));
}

#[test]
fn instructions_go_into_the_file_that_each_host_reads() {
    let project = Project::repository();
    project
        .write("CLAUDE.md", "Notes.\n")
        .write(".rules", "Rules.\n")
        .write("GEMINI.md", "@./AGENTS.md\n");
    project.lmp(&["init", "--agent", "claude-code,zed,gemini"]).exits(0);
    let has_block = ["AGENTS.md", "CLAUDE.md", ".rules", "GEMINI.md"]
        .map(|file| project.read(file).contains(BLOCK));
    assert_eq!(has_block, [true, true, true, false]);
    project.lmp(&["init", "--uninstall", "--agent", "claude-code"]).exits(0);
    assert_eq!(project.read("CLAUDE.md"), "Notes.\n");
}

#[test]
fn opencode_copilot_zed_and_cline_are_wired_in_their_own_shapes() {
    let project = Project::repository();
    project.write("opencode.jsonc", "{}\n");
    let hosts = "opencode,copilot-cli,zed,cline,vscode";
    let report =
        project.lmp(&["init", "--agent", hosts, "--install-hooks", "--json"]).exits(0).json();
    assert_eq!(parsed(&project, "opencode.jsonc")["mcp"]["lending-mind"]["command"][1], "mcp");
    for entry in [
        &parsed(&project, ".github/mcp.json")["mcpServers"],
        &parsed(&project, ".zed/settings.json")["context_servers"],
        &report["hosts"]["cline"]["mcpServers"],
    ] {
        assert_eq!(entry["lending-mind"]["env"]["LMP_WORKSPACE_ROOT"], json!(project.root()));
    }
    assert!(report["hosts"]["notes"].to_string().contains("zed has no hook"), "{report}");
    assert_eq!(project.lmp(&["doctor"]).exits(0).stdout.matches("10 tools").count(), 4);

    // VS Code and Copilot's command line share one file of hooks.
    for (host, is_left) in [("vscode", true), ("copilot-cli", false)] {
        project.lmp(&["init", "--uninstall", "--agent", host]).exits(0);
        assert_eq!(project.path(".github/hooks").exists(), is_left);
    }
    project.lmp(&["init", "--uninstall"]).exits(0);
    assert!(!project.path(".opencode").exists() && !project.path(".zed").exists());
}

#[test]
fn doctor_says_when_a_host_will_not_run_its_hooks() {
    let project = Project::repository();
    let lmp = |args: &[&str]| {
        Run::of(
            project.command(binary("lmp")).args(args).env("CODEX_HOME", project.outside("codex")),
        )
    };
    let init = ["init", "--agent", "claude-code,codex,gemini", "--install-hooks"];
    lmp(&init).exits(0).says("subfolder").says("--worktree");
    lmp(&init).exits(0).says("trust them with /hooks");
    project.write(".claude/settings.local.json", r#"{ "disableAllHooks": true }"#);
    lmp(&["doctor"]).says("trust them with /hooks").says("disableAllHooks").says("subfolder");
}

#[test]
fn doctor_says_what_an_upgrade_would_bring() {
    let project = Project::repository();
    let stored = lmp_tests::repository().join("fixtures/stored/1/base/.");
    Run::of(project.command("cp").arg("-R").arg(stored).arg(".")).exits(0);
    project.write("main.go", "package main\n").commit("Adopt LMP");
    project.lmp(&["doctor"]).says("would read 1 more file here (go)").says("lmp mind upgrade");
}

/// Runs `init --install-hooks` on fresh copies of a project, with a fault at each call in turn, and
/// then once more undisturbed. The hook that was there must still run, and must come back whole.
fn assert_a_rerun_finishes(calls: &[&str], fault: &str, check: impl Fn(Run)) {
    const INIT: [&str; 4] = ["init", "--agent", "cursor", "--install-hooks"];
    const HOOK: &str = ".git/hooks/pre-commit";
    const THEIRS: &str = "#!/usr/bin/env -S awk -f\nBEGIN { print \"theirs ran\" }\n";
    let Some(strace) = tool("strace") else { return };
    let project = Project::repository();
    project.lmp(&["init", "--agent", "claude-desktop"]).exits(0);
    project.write(HOOK, THEIRS).remove(".lmp_telemetry").commit("Adopt LMP");
    fs::set_permissions(project.path(HOOK), fs::Permissions::from_mode(0o755)).unwrap();
    let shell = |script: &str| Run::of(project.command("sh").args(["-c", script])).exits(0).stdout;
    let files =
        || shell("find . -type f ! -path './.git/objects/*' ! -name index | sort | xargs cksum");
    shell("cp -a . ../start");
    project.lmp(&INIT).exits(0);
    let without_record = |files: String| {
        Vec::from_iter(files.lines().filter(|line| !line.contains("host-integ")).map(str::to_owned))
    };
    let (finished, mut faults) = (without_record(files()), 0);

    for call in calls {
        for step in 1.. {
            shell("find . -mindepth 1 -delete && cp -a ../start/. .");
            let mut traced = project.command(&strace);
            traced.args(["-o", "../strace.log", &format!("--trace={call}")]);
            traced.arg(format!("--inject={call}:{fault}:when={step}"));
            let run = Run::of(traced.arg(binary("lmp")).args(INIT));
            let log = project.read("../strace.log");
            if !log.contains("INJECTED") && !log.contains("killed by") {
                break;
            }
            println!("{fault} at {call} {step}");
            faults += 1;
            check(run);
            project.lmp(&INIT).exits(0);
            assert_eq!(without_record(files()), finished);
            project.lmp(&["init", "--uninstall"]).exits(0);
            assert_eq!(project.read(HOOK), THEIRS);
            assert!(!project.path(".cursor").exists());
        }
    }
    assert!(faults > 5, "it met only {faults} faults");
    project.lmp(&INIT).exits(0);
    Run::of(project.command("git").args(["commit", "--allow-empty", "-m", "Work"]))
        .exits(0)
        .says("theirs ran");
}

#[cfg(target_os = "linux")]
#[test]
fn wherever_init_is_killed_the_same_command_finishes_the_work() {
    let calls = ["?rename", "?renameat", "?renameat2", "?mkdir", "?mkdirat", "fsync"];
    assert_a_rerun_finishes(&calls, "signal=KILL", drop);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_in_init_is_exit_4() {
    assert_a_rerun_finishes(&["fsync"], "error=ENOSPC", |run| drop(run.exits(4).says("No space")));
}
