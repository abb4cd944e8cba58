//! The hooks of agent hosts and of Git, run through the very commands that `lmp init` installs.
#![cfg(unix)]

mod advice;
mod commits;
mod managers;
mod notices;
mod turns;

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use lmp_tests::{Project, Run};
use serde_json::{Value, json};

const BAD: &str = "export const run = (code) => eval(code);\n";
const WORSE: &str = "export const make = (body) => new Function(body);\n";
const GOOD: &str = "export const run = (code) => JSON.parse(code);\n";

/// A host's file of hooks, and its names for the two events.
type Host = (&'static str, &'static str, &'static str);

const CLAUDE: Host = (".claude/settings.json", "SessionStart", "Stop");
const CODEX: Host = (".codex/hooks.json", "SessionStart", "Stop");
const CURSOR: Host = (".cursor/hooks.json", "sessionStart", "stop");
const GEMINI: Host = (".gemini/settings.json", "SessionStart", "AfterAgent");
const VSCODE: Host = (".github/hooks/lending-mind.json", "SessionStart", "Stop");

fn hooked() -> Project {
    let project = Project::repository();
    project.write("README.md", "A project.\n").commit("Begin");
    project
        .lmp(&["init", "--agent", "claude-code,cursor,vscode,codex,gemini", "--install-hooks"])
        .exits(0);
    project.commit("Adopt LMP");
    project
}

fn fire(project: &Project, file: &str, event: &str, fields: Value) -> Run {
    fire_in(project.command("sh"), project, file, event, fields)
}

fn fire_in(mut shell: Command, project: &Project, file: &str, event: &str, fields: Value) -> Run {
    let settings: Value = serde_json::from_str(&project.read(file)).unwrap();
    let entry = &settings["hooks"][event][0];
    let command = entry["command"].as_str().or(entry["hooks"][0]["command"].as_str()).unwrap();
    let mut input = json!({ "session_id": "one", "hook_event_name": event, "cwd": project.root() });
    input.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());

    shell.env("TMPDIR", project.home()).env_remove("CLAUDE_PROJECT_DIR");
    if !shell.get_envs().any(|(name, _)| name == "CLAUDE_CODE_ENTRYPOINT") {
        shell.env("CLAUDE_CODE_ENTRYPOINT", "cli");
    }
    shell.args(["-c", command]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut hook = shell.spawn().unwrap();
    // A command that is not found reads nothing.
    hook.stdin.take().unwrap().write_all(input.to_string().as_bytes()).ok();
    hook.wait_with_output().unwrap().into()
}

fn start(project: &Project) {
    let reply = fire(project, CLAUDE.0, CLAUDE.1, json!({})).exits(0).json();
    assert_eq!((reply.get("systemMessage"), reply.get("decision")), (None, None));
}

fn stop(project: &Project) -> Value {
    fire(project, CLAUDE.0, CLAUDE.2, json!({})).exits(0).json()
}

/// The files in which the agent is told to fix something.
#[track_caller]
fn sent_back_to(project: &Project) -> Vec<String> {
    let reply = stop(project);
    assert_eq!(reply["decision"], "block", "{reply}");
    let lines =
        reply["reason"].as_str().unwrap().lines().filter(|line| line.contains(" security.eval"));
    lines.map(|line| line.split(':').next().unwrap().to_owned()).collect()
}

/// A remote, to which someone else then pushes a violation in `theirs.js`.
fn upstream_moves_on(project: &Project) {
    let (remote, other) = (project.outside("remote.git"), project.outside("other"));
    let (remote, other_name) = (remote.to_str().unwrap(), other.to_str().unwrap());
    project.git(&["clone", "--quiet", "--bare", ".", remote]);
    project.git(&["remote", "add", "origin", remote]);
    project.git(&["clone", "--quiet", "--branch", "main", remote, other_name]);
    fs::write(other.join("theirs.js"), WORSE).unwrap();
    for args in
        [&["add", "theirs.js"][..], &["commit", "--quiet", "-m", "Theirs"], &["push", "--quiet"]]
    {
        project.git(&[&["-C", other_name], args].concat());
    }
}

fn script(project: &Project, file: &str, text: &str) {
    project.write(file, text);
    fs::set_permissions(project.path(file), fs::Permissions::from_mode(0o755)).unwrap();
}

fn commit(project: &Project) -> Run {
    project.git(&["add", "--all"]);
    Run::of(project.command("git").args(["commit", "--message", "Work"]))
}

/// A program that finds `lmp`, and the tests' own tools, on its PATH.
fn with_lmp_on_path(project: &Project, program: impl AsRef<std::ffi::OsStr>) -> Command {
    let own = [lmp_tests::binary("lmp").with_file_name(""), lmp_tests::tools_dir().join("bin")];
    let inherited = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths(own.into_iter().chain(std::env::split_paths(&inherited)));
    let mut command = project.command(program);
    command.env("PATH", path.unwrap());
    command
}
