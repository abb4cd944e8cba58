//! `lmp init --agent`, `--uninstall` and `lmp doctor`.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use lmp_tests::mcp::StdioServer;
use lmp_tests::{Project, Run, binary};
use serde_json::{Value, json};

const ALL: &str = "claude-code,cursor,vscode,codex,gemini,claude-desktop";
const RECORD: &str = ".lmp_telemetry/host-integrations.json";

fn parsed(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn entry(folder: &Path) -> Value {
    parsed(&folder.join(".mcp.json"))["mcpServers"]["lending-mind"].take()
}

/// A program, with `lmp` and the system's own tools on its PATH but no agent host.
fn on_path(project: &Project, program: &str) -> Command {
    let bin = project.outside("bin");
    if fs::create_dir(&bin).is_ok() {
        symlink(binary("lmp"), bin.join("lmp")).unwrap();
    }
    let mut command = project.command(program);
    command.env("PATH", bin);
    command
}

/// Starts the server as a host would from this entry, and gives the root's hash.
fn served_path_hash(project: &Project, folder: &Path, entry: &Value) -> Value {
    let mut command = on_path(project, entry["command"].as_str().unwrap());
    command
        .args(entry["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap()))
        .current_dir(folder);
    command.envs(
        entry["env"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, value)| (name, value.as_str().unwrap())),
    );
    StdioServer::start(&mut command).initialized().call("lmp_get_context", json!({}))["workspace"]["pathHash"].take()
}

fn path_hash(project: &Project, folder: &Path) -> Value {
    project.evaluate(&["--workspace", folder.to_str().unwrap()])["workspace"]["pathHash"].take()
}

fn uncommitted(project: &Project) -> String {
    project.git(&["status", "--porcelain"])
}

#[test]
fn one_command_wires_every_host_and_keeps_local_paths_out_of_git() {
    let project = Project::repository();
    project
        .lmp(&["init", "--agent", ALL, "--install-hooks"])
        .exits(0)
        .says("claude_desktop_config.json");
    for (file, key) in [
        (".mcp.json", "mcpServers"),
        (".cursor/mcp.json", "mcpServers"),
        (".vscode/mcp.json", "servers"),
        (".gemini/settings.json", "mcpServers"),
    ] {
        let entry = &parsed(&project.path(file))[key]["lending-mind"];
        assert!(Path::new(entry["command"].as_str().unwrap()).is_absolute(), "{file}");
        assert_eq!(entry["env"]["LMP_WORKSPACE_ROOT"], json!(project.root()), "{file}");
    }
    assert!(
        project.read(".codex/config.toml").starts_with("[mcp_servers.lending-mind]\ncommand = \"/")
    );
    assert_eq!(
        served_path_hash(&project, Path::new("/"), &entry(project.root())),
        path_hash(&project, project.root())
    );
    assert_eq!(uncommitted(&project), "?? .lending-mind/\n?? AGENTS.md\n?? GEMINI.md");
    assert!(!project.read("AGENTS.md").contains("approve"));

    let record = parsed(&project.path(RECORD));
    assert_eq!(
        (&record["version"], record["integrations"].as_array().unwrap().len()),
        (&json!(1), 14)
    );
    let again = project.lmp(&["init", "--agent", ALL, "--install-hooks", "--json"]).exits(0).json();
    assert!(
        again["hosts"]["integrations"]
            .as_array()
            .unwrap()
            .iter()
            .all(|done| done["status"] == "unchanged")
    );
    Run::of(on_path(&project, "lmp").arg("doctor")).exits(0).says("10 tools");
}

#[test]
fn uninstall_leaves_only_the_policy() {
    let project = Project::repository();
    let excluded = project.read(".git/info/exclude");
    project.lmp(&["init", "--agent", ALL, "--install-hooks"]).exits(0);
    project.lmp(&["init", "--uninstall", "--agent", "cursor"]).exits(0);
    assert!(!project.path(".cursor").exists() && project.path(".mcp.json").exists());

    project.lmp(&["init", "--uninstall"]).exits(0);
    let mut left: Vec<_> =
        fs::read_dir(project.root()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    left.sort();
    assert_eq!(left, [".git", ".lending-mind", ".lmp_telemetry"]);
    assert!(!project.path(".git/hooks/pre-commit").exists());
    assert_eq!(project.read(".git/info/exclude"), excluded);
    project.lmp(&["init", "--uninstall"]).exits(0).says("Nothing to remove");
}

#[test]
fn what_was_in_a_file_stays_and_comes_back_byte_for_byte() {
    let files = [
        (
            ".mcp.json",
            "{\n    \"mcpServers\": {\n        \"other\": {\"command\": \"x\"}\n    }\n}",
        ),
        (
            ".vscode/mcp.json",
            "// Ours.\r\n{\r\n\t\"inputs\": [],\r\n\t\"servers\": {\r\n\t\t\"db\": {}, // keep\r\n\t},\r\n}\r\n",
        ),
        (".gemini/settings.json", "\u{feff}{\n  \"theme\": \"dark\"\n}\n"),
        (
            ".claude/settings.json",
            "{\n  \"hooks\": {\n    \"Stop\": [\n      { \"hooks\": [] }\n    ]\n  }\n}\n",
        ),
        (
            ".codex/config.toml",
            "# Ours.\nmodel = 'm'  # why\n\n[mcp_servers.db]\ncommand = \"db\"\n\n[tui]\nx = 1\n# The end.\n",
        ),
        ("AGENTS.md", "# Notes\r\n\r\nNo newline at the end"),
    ];
    let project = Project::repository();
    for (file, text) in files {
        project.write(file, text);
    }
    fs::set_permissions(project.path(".mcp.json"), fs::Permissions::from_mode(0o600)).unwrap();
    project.lmp(&["init", "--agent", ALL, "--install-hooks"]).exits(0);
    for (file, text) in files {
        let now = project.read(file);
        assert!(
            now.len() > text.len() && text.lines().all(|line| now.contains(line)),
            "{file}:\n{now}"
        );
        assert_eq!(
            now.contains("\r\n"),
            now.matches('\n').count() == now.matches("\r\n").count(),
            "{file}"
        );
    }
    assert_eq!(
        fs::metadata(project.path(".mcp.json")).unwrap().permissions().mode() & 0o777,
        0o600
    );

    project.lmp(&["init", "--uninstall"]).exits(0);
    for (file, text) in files {
        assert_eq!(project.read(file), text, "{file}");
    }
}

#[test]
fn a_conflict_or_a_broken_file_is_reported_and_left_alone() {
    let files = [
        (".mcp.json", r#"{"mcpServers": {"lending-mind": {"command": "mine"}}}"#),
        (".cursor/mcp.json", r#"{"mcpServers": {"#),
        (".vscode/mcp.json", r#"{"servers": []}"#),
        (".codex/config.toml", "[mcp_servers"),
        ("AGENTS.md", "<!-- lending-mind:begin -->\nNever closed.\n"),
    ];
    let project = Project::repository();
    for (file, text) in files {
        project.write(file, text);
    }
    let report = project.lmp(&["init", "--agent", ALL, "--json"]).exits(1).json();
    let statuses: Vec<_> = report["hosts"]["integrations"]
        .as_array()
        .unwrap()
        .iter()
        .map(|done| &done["status"])
        .collect();
    assert_eq!(
        json!(statuses),
        json!(["conflict", "skipped", "skipped", "skipped", "added", "skipped", "added", "added"])
    );
    assert_eq!(parsed(&project.path(RECORD))["integrations"][0]["status"], "conflict");

    project.lmp(&["init", "--uninstall"]).exits(0);
    for (file, text) in files {
        assert_eq!(project.read(file), text);
    }
}

#[test]
fn uninstall_keeps_what_was_added_or_edited_since() {
    let project = Project::repository();
    project.lmp(&["init", "--agent", "claude-code,cursor"]).exits(0);
    let mut settings = parsed(&project.path(".mcp.json"));
    settings["mcpServers"]["other"] = json!({ "command": "x" });
    project.write(".mcp.json", settings.to_string());
    let edited = project.read(".cursor/mcp.json").replace("\"mcp\"", "\"mcp\", \"--help\"");
    project.write(".cursor/mcp.json", &edited);

    project.lmp(&["init", "--uninstall"]).exits(1).says("edited after");
    assert_eq!(
        parsed(&project.path(".mcp.json")),
        json!({ "mcpServers": { "other": { "command": "x" } } })
    );
    assert_eq!(project.read(".cursor/mcp.json"), edited);
}

#[test]
fn nothing_is_written_through_a_link_that_leaves_the_project() {
    let project = Project::repository();
    let elsewhere = project.outside("elsewhere");
    fs::create_dir(&elsewhere).unwrap();
    symlink(&elsewhere, project.path(".cursor")).unwrap();
    symlink(elsewhere.join("new.json"), project.path(".mcp.json")).unwrap();
    project.write("CLAUDE.md", "Notes.\n");
    symlink("CLAUDE.md", project.path("AGENTS.md")).unwrap();
    project.git(&["config", "core.hooksPath", elsewhere.to_str().unwrap()]);

    project
        .lmp(&["init", "--agent", "claude-code,cursor", "--install-hooks"])
        .exits(1)
        .says("outside the project")
        .says("lmp hook git");
    assert_eq!(fs::read_dir(elsewhere).unwrap().count(), 0);
    assert!(
        project.path("AGENTS.md").is_symlink()
            && project.read("CLAUDE.md").contains("lending-mind:begin")
    );
}

#[test]
fn hosts_are_detected_in_the_project_and_on_the_path() {
    let project = Project::repository();
    Run::of(on_path(&project, "lmp").arg("init")).exits(0).says("No agent host was detected");
    project.write(".cursor/rules/a.mdc", "");
    symlink("/bin/sh", project.outside("bin/gemini")).unwrap();
    Run::of(on_path(&project, "lmp").arg("init")).exits(0);
    let wired = [".cursor/mcp.json", ".gemini/settings.json", ".mcp.json", ".codex"]
        .map(|file| project.path(file).exists());
    assert_eq!(wired, [true, true, false, false]);
}

#[test]
fn a_tracked_file_gets_the_portable_form_and_works_in_a_teammates_clone() {
    let project = Project::repository();
    project
        .write(".mcp.json", "{}\n")
        .write(".cursor/mcp.json", "{}\n")
        .write(".claude/settings.json", "{}\n");
    project.commit("Share settings");
    project.lmp(&["init", "--agent", "claude-code,cursor", "--install-hooks"]).exits(0);
    project.commit("Adopt LMP");
    assert_eq!(
        entry(project.root()),
        json!({ "type": "stdio", "command": "lmp", "args": ["mcp"] })
    );
    assert!(project.read(".cursor/mcp.json").contains("${workspaceFolder}"));
    for local in [project.root(), binary("lmp").parent().unwrap()] {
        Run::of(project.command("git").args(["grep", "-F", local.to_str().unwrap()])).exits(1);
    }

    let (clone, home) = (project.outside("clone"), project.outside("teammate"));
    project.git(&["clone", "--quiet", ".", clone.to_str().unwrap()]);
    let teammate = |args: &[&str]| {
        Run::of(on_path(&project, "lmp").args(args).current_dir(&clone).env("LMP_HOME", &home))
    };
    teammate(&["init", "--agent", "claude-code,codex", "--install-hooks"]).exits(0);
    assert_eq!(project.git(&["-C", clone.to_str().unwrap(), "status", "--porcelain"]), "");
    assert!(!home.join("keys/publisher").exists());
    assert!(clone.join(".git/hooks/pre-commit").exists());
    assert_eq!(served_path_hash(&project, &clone, &entry(&clone)), path_hash(&project, &clone));

    teammate(&["init", "--uninstall"]).exits(0);
    assert_eq!(project.git(&["-C", clone.to_str().unwrap(), "status", "--porcelain"]), "");
    assert!(!clone.join(".codex").exists());
}

#[test]
fn a_linked_worktree_gets_its_own_root_and_shares_the_git_hook() {
    let project = Project::repository();
    project.lmp(&["init", "--agent", "claude-code", "--install-hooks"]).exits(0);
    project.commit("Adopt LMP");
    let linked = project.outside("linked");
    project.git(&["worktree", "add", "--quiet", "-b", "side", linked.to_str().unwrap()]);
    let there = |program: &Path, args: &[&str]| {
        Run::of(project.command(program).args(args).current_dir(&linked))
    };

    there(&binary("lmp"), &["init", "--agent", "claude-code", "--install-hooks"]).exits(0);
    assert_eq!(entry(&linked)["env"]["LMP_WORKSPACE_ROOT"], json!(linked));
    assert_eq!(entry(project.root())["env"]["LMP_WORKSPACE_ROOT"], json!(project.root()));
    assert_eq!(there("git".as_ref(), &["status", "--porcelain"]).stdout, "");
    fs::write(linked.join("a.js"), "eval(code);\n").unwrap();
    there("git".as_ref(), &["add", "a.js"]).exits(0);
    there("git".as_ref(), &["commit", "-m", "Evaluate"]).exits(1).says("security.eval");

    there(&binary("lmp"), &["init", "--uninstall"]).exits(0);
    assert!(!linked.join(".mcp.json").exists() && project.path(".git/hooks/pre-commit").exists());
    assert_eq!(uncommitted(&project), "");
}

#[test]
fn a_second_run_follows_a_move_or_a_file_that_became_tracked() {
    let project = Project::repository();
    project.lmp(&["init", "--agent", "claude-code,cursor"]).exits(0);
    project.git(&["add", "--force", ".cursor/mcp.json"]);
    project.lmp(&["doctor"]).says("this machine's paths");

    let moved = project.outside("it's moved");
    fs::rename(project.root(), &moved).unwrap();
    let lmp = |args: &[&str]| Run::of(on_path(&project, "lmp").args(args).current_dir(&moved));
    lmp(&["doctor"]).exits(1).says("moved");
    lmp(&["init"]).exits(0).says("updated");
    assert_eq!(entry(&moved)["env"]["LMP_WORKSPACE_ROOT"], json!(moved));
    assert_eq!(
        parsed(&moved.join(".cursor/mcp.json"))["mcpServers"]["lending-mind"]["command"],
        "lmp"
    );
    lmp(&["doctor"]).exits(0);
}

#[test]
fn a_record_from_a_newer_lmp_is_refused() {
    let project = Project::repository();
    project.write(RECORD, r#"{"version": 2}"#);
    project.lmp(&["init", "--uninstall"]).exits(2).says("version 2");
}

#[test]
fn doctor_names_each_fault() {
    let project = Project::repository();
    project.lmp(&["doctor"]).says("lmp init");
    project.lmp(&["init", "--agent", "claude-code", "--install-hooks"]).exits(0);
    let key = project.outside("approver");
    project.lmp(&["key", "generate", "--role", "approver"]).exits(0);
    fs::copy(project.home().join("keys/approver.pub"), &key).unwrap();
    project.lmp(&["trust", "add", key.to_str().unwrap(), "--role", "approver"]).exits(0);
    project.commit("Adopt LMP");
    project.lmp(&["doctor"]).exits(0).says("no passphrase").says("only one approver");

    project
        .remove(".git/hooks/pre-commit")
        .write(".lending-mind/mind/guidance.md", "Anything goes.\n");
    let report = project.lmp(&["doctor", "--json"]).exits(1).json();
    let failed =
        report["checks"].as_array().unwrap().iter().filter(|check| check["status"] == "fail");
    assert_eq!(
        json!(failed.map(|check| &check["area"]).collect::<Vec<_>>()),
        json!(["mind", "hooks"])
    );
}
