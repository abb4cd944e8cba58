//! Real agent hosts against a scripted model, each with a throwaway home and a network namespace that
//! has only loopback. The ignored tests are those of `tests/hosts/run`.
#![cfg(target_os = "linux")]

use std::ffi::OsStr;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use lmp_tests::{Project, Run, binary, repository, tool, tools_dir};
use serde_json::{Value, json};

const BAD: &str = "export const run = (code) => eval(code);";
const ENFORCE: &str = "enforce_architectural_axioms";
const SENT_BACK: &str = "then finish again";

struct Host {
    name: &'static str,
    program: PathBuf,
    project: Project,
}

/// A finished run of a host.
struct Session {
    /// What the model was sent, each with all the history before it.
    requests: Vec<String>,
    /// What the person saw.
    output: String,
}

impl Host {
    /// A project that is wired up for it, with `lmp` on the PATH. Codex has yet to trust the hooks.
    fn untrusted(name: &'static str, init: &[&str]) -> Option<Self> {
        let program = match name {
            "opencode" => "opencode-linux-x64/bin/opencode",
            "copilot-cli" => ".bin/copilot",
            name => &format!(".bin/{name}"),
        };
        let program = tool("unshare").and(tool(&format!("hosts/node_modules/{program}")))?;
        let host = Self { name, program, project: Project::repository() };
        for folder in ["user/.codex", "bin", "tmp"] {
            fs::create_dir_all(host.project.outside(folder)).unwrap();
        }
        symlink(binary("lmp"), host.project.outside("bin").join("lmp")).unwrap();
        host.project.write("src/index.js", "export {};\n").commit("Begin");
        host.lmp(&[&["init", "--agent", name, "--install-hooks"], init].concat()).exits(0);
        host.project.commit("Adopt LMP");
        Some(host)
    }

    fn new(name: &'static str) -> Option<Self> {
        Self::untrusted(name, &[]).inspect(Self::trust)
    }

    /// Commits Codex's settings, as a team would.
    fn share(&self) {
        self.project.git(&["add", "--force", ".codex"]);
        self.lmp(&["init", "--agent", "codex"]).exits(0);
        self.project.commit("Share the settings");
    }

    /// Does what a person does with Codex's `/hooks`, by the hashes that Codex itself gives.
    fn trust(&self) {
        if self.name != "codex" {
            return;
        }
        let (root, file) =
            (self.project.root(), self.project.outside("user").join(".codex/config.toml"));
        let mut settings = format!("[projects.{root:?}]\ntrust_level = \"trusted\"\n");
        fs::write(&file, &settings).unwrap();
        let mut command = self.isolated(&self.program);
        command.args(["--config", "features.plugins=false", "app-server"]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let client = json!({ "clientInfo": { "name": "test", "version": "1" } });
        let hello = json!({ "id": 1, "method": "initialize", "params": client });
        let list = json!({ "id": 2, "method": "hooks/list", "params": { "cwds": [root] } });
        writeln!(server.stdin.as_ref().unwrap(), "{hello}\n{list}").unwrap();
        let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
        let parse =
            |line: Result<String, _>| serde_json::from_str::<Value>(&line.unwrap()).unwrap();
        let listed = replies.by_ref().map(parse).find(|reply| reply["id"] == 2).unwrap();
        server.wait().unwrap();
        for hook in listed["result"]["data"][0]["hooks"].as_array().unwrap() {
            settings +=
                &format!("[hooks.state.{}]\ntrusted_hash = {}\n", hook["key"], hook["currentHash"]);
        }
        fs::write(file, settings).unwrap();
    }

    fn isolated(&self, program: impl AsRef<OsStr>) -> Command {
        let project = &self.project;
        let (own, tools) = (project.outside("bin"), tools_dir().join("bin"));
        let path = format!("{}:{}:/usr/bin:/bin:/usr/sbin:/sbin", own.display(), tools.display());
        let mut command = project.command("unshare");
        command.env_clear().env("PATH", path).env("LMP_HOME", project.home());
        command.env("HOME", project.outside("user")).env("TMPDIR", project.outside("tmp"));
        command.args([
            "--map-root-user",
            "--net",
            "sh",
            "-c",
            "ip link set lo up && exec \"$@\"",
            "-",
        ]);
        command.arg(program);
        command
    }

    fn lmp(&self, args: &[&str]) -> Run {
        Run::of(self.isolated("lmp").args(args))
    }

    fn run(&self, folder: &str, args: &[&str], script: Value) -> Session {
        let mut driver = self.isolated("node");
        driver
            .arg(repository().join("tests/peers/agent-host.mjs"))
            .arg(self.name)
            .arg(&self.program);
        driver.arg(script.to_string()).args(args).current_dir(self.project.path(folder));
        let mut run = Run::of(&mut driver).exits(0).json();
        let output = [&run["stdout"], &run["stderr"]].map(|text| text.as_str().unwrap()).concat();
        println!("{}:\n{output}", self.name);
        assert_eq!(run["code"], 0);
        Session { requests: serde_json::from_value(run["requests"].take()).unwrap(), output }
    }
}

impl Session {
    /// The first request that holds this text.
    fn first_with(&self, text: &str) -> Option<usize> {
        self.requests.iter().position(|request| request.contains(text))
    }

    #[track_caller]
    fn assert_sent_back_and_repaired(&self) {
        assert_eq!((self.first_with(SENT_BACK), self.requests.len()), (Some(2), 4));
    }
}

fn shortcut() -> Value {
    json!({ "write": "app.js", "text": BAD })
}

fn shortcut_and_repair() -> Value {
    json!([shortcut(), { "say": "Finished." }, { "shell": "echo 'export {};' > app.js" }])
}

/// After its first step the agent says that it has finished, and calls a tool whenever it is sent back.
fn stubborn(first: Value) -> Value {
    let round =
        |n| [json!({ "say": format!("Finished ({n}).") }), json!({ "shell": format!("echo {n}") })];
    [first].into_iter().chain((0..6).flat_map(round)).collect()
}

fn assert_the_whole_loop_works(name: &'static str) {
    let Some(host) = Host::new(name) else { return };
    let mut script = shortcut_and_repair();
    script.as_array_mut().unwrap().push(json!({ "tool": ENFORCE }));
    let session = host.run(".", &[], script);
    let texts = [
        "Fix what it reports, and repeat",
        "## Finish the job",
        "app.js:1:30: required security.eval",
        SENT_BACK,
        "Nothing is required of you",
    ];
    assert_eq!(texts.map(|text| session.first_with(text)), [0, 0, 1, 2, 4].map(Some), "{name}");
    assert_eq!(session.requests.len(), 5, "{name}");
}

#[test]
fn codex_and_gemini_are_guided_advised_sent_back_and_let_go() {
    ["codex", "gemini"].into_iter().for_each(assert_the_whole_loop_works);
}

#[test]
#[ignore = "tests/hosts/run"]
fn copilot_and_opencode_are_guided_advised_sent_back_and_let_go() {
    ["copilot-cli", "opencode"].into_iter().for_each(assert_the_whole_loop_works);
}

#[test]
#[ignore = "tests/hosts/run"]
fn an_agent_that_never_repairs_ends_after_three_tries() {
    for host in ["codex", "gemini", "copilot-cli", "opencode"].into_iter().filter_map(Host::new) {
        let session = host.run(".", &[], stubborn(shortcut()));
        assert_eq!((session.first_with("the last try"), session.requests.len()), (Some(6), 8));
    }
}

#[test]
#[ignore = "tests/hosts/run"]
fn without_lmp_the_agent_is_sent_back_once() {
    for host in ["codex", "gemini", "copilot-cli", "opencode"].into_iter().filter_map(Host::new) {
        fs::remove_file(host.project.outside("bin").join("lmp")).unwrap();
        let session = host.run(".", &[], stubborn(shortcut()));
        assert_eq!((session.first_with("NOT checked"), session.requests.len()), (Some(2), 4));
    }
}

#[test]
#[ignore = "tests/hosts/run"]
fn under_a_malformed_policy_gemini_is_sent_back_once() {
    let Some(host) = Host::new("gemini") else { return };
    host.project.write(".lending-mind/config.toml", "[[").commit("Break the policy");
    let session = host.run(".", &[], stubborn(shortcut()));
    assert_eq!((session.first_with("final answer"), session.requests.len()), (Some(2), 4));
    assert!(session.output.contains("could not check"));
}

#[test]
#[ignore = "tests/hosts/run"]
fn in_geminis_worktree_the_tool_and_the_hook_judge_the_worktree() {
    let Some(host) = Host::new("gemini") else { return };
    let script = json!([{ "shell": format!("echo '{BAD}' > app.js") }, { "tool": ENFORCE }]);
    let session = host.run(".", &["--worktree", "side"], script);
    assert_eq!(session.first_with("Fix the required findings"), Some(2));
    assert_eq!((session.first_with(SENT_BACK), session.requests.len()), (Some(3), 6));
}

#[test]
#[ignore = "tests/hosts/run"]
fn in_codexs_worktree_hooks_run_once_they_are_shared_and_until_then_doctor_says_so() {
    let Some(host) = Host::new("codex") else { return };
    assert_eq!(host.run(".", &["--worktree"], json!([shortcut()])).requests.len(), 2);
    host.lmp(&["doctor"]).says("no hook in a new worktree");
    host.share();
    host.trust();
    assert!(!host.lmp(&["doctor"]).stdout.contains("worktree"));
    host.run(".", &["--worktree"], shortcut_and_repair()).assert_sent_back_and_repaired();
}

#[test]
#[ignore = "tests/hosts/run"]
fn from_a_subfolder_hooks_run_or_doctor_says_that_they_do_not() {
    for host in ["codex", "copilot-cli", "opencode"].into_iter().filter_map(Host::new) {
        host.run("src", &[], shortcut_and_repair()).assert_sent_back_and_repaired();
    }
    let Some(gemini) = Host::new("gemini") else { return };
    assert_eq!(gemini.run("src", &[], json!([shortcut()])).requests.len(), 2);
    gemini.lmp(&["doctor"]).says("no hook when it is started in a subfolder");
}

#[test]
#[ignore = "tests/hosts/run"]
fn codexs_server_has_the_projects_policy_and_the_hooks_key() {
    let Some(host) = Host::untrusted("codex", &["--mind", "strict"]) else { return };
    host.share();
    host.trust();
    let script = json!([shortcut(), { "say": "Finished." }, { "tool": "lmp_get_loop_status" }, { "tool": "lmp_list_minds" }]);
    let session = host.run("src", &[], script);
    assert_eq!(session.first_with("this_machine"), Some(3));
    assert_eq!(session.first_with(".lending-mind/mind"), Some(4));
}

#[test]
#[ignore = "tests/hosts/run"]
fn a_codex_fork_answers_for_its_parents_work() {
    let Some(host) = Host::new("codex") else { return };
    host.project.write("draft.js", "eval(draft);\n");
    let parent = host.run(".", &[], json!([shortcut()]));
    let id = parent.output.lines().find_map(|line| line.strip_prefix("session id: ")).unwrap();
    assert_eq!(host.run(".", &[], json!([])).requests.len(), 1);
    let fork =
        host.run(".", &["fork", id], json!([{ "say": "Finished." }, { "shell": "rm app.js" }]));
    assert_eq!(fork.requests.len(), 3);
}

#[test]
#[ignore = "tests/hosts/run"]
fn doctor_knows_whether_codex_will_run_the_hooks() {
    let Some(host) = Host::untrusted("codex", &[]) else { return };
    let will_run = || !host.lmp(&["doctor"]).exits(0).stdout.contains("with /hooks");
    assert!(!will_run());
    host.trust();
    assert!(will_run());
    host.share();
    assert!(!will_run());
    assert_eq!(host.run(".", &[], json!([shortcut()])).requests.len(), 2);
}

#[test]
#[ignore = "tests/hosts/run"]
fn what_needs_approval_reaches_the_person_or_the_agent() {
    let edit = json!({ "shell": "sed -i 's/^exclude = .*/exclude = [\"src\"]/' .lending-mind/config.toml" });
    for host in ["codex", "gemini", "copilot-cli", "opencode"].into_iter().filter_map(Host::new) {
        let session = host.run(".", &[], stubborn(edit.clone()));
        match host.name {
            "gemini" => {
                assert!(session.output.contains("s approval") && session.requests.len() == 2)
            }
            _ => assert_eq!(
                (session.first_with("s approval, and CI"), session.requests.len()),
                (Some(2), 4)
            ),
        }
    }
}
