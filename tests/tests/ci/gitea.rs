//! A pull request's whole life on a real Gitea. The test stands in for the runner.

use std::collections::HashMap;
use std::fs;
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;

use lmp_tests::{Project, Run, tool};
use serde_json::{Value, json};

use crate::job::{self, EXCEPTION};

struct Gitea<'a> {
    project: &'a Project,
    process: Child,
    address: String,
    tokens: HashMap<&'static str, String>,
}

impl<'a> Gitea<'a> {
    fn start(program: &Path, project: &'a Project) -> Self {
        let folder = project.outside("gitea");
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let settings = format!(
            "I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true\n\
             [server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nROOT_URL = http://127.0.0.1:{port}/\n\
             DISABLE_SSH = true\nOFFLINE_MODE = true\n\
             [database]\nDB_TYPE = sqlite3\nSQLITE_TIMEOUT = 60000\nSQLITE_JOURNAL_MODE = WAL\n\
             [security]\nINSTALL_LOCK = true\n\
             [indexer]\nISSUE_INDEXER_TYPE = db\n\
             [api]\nMAX_RESPONSE_ITEMS = 2\n\
             [cron.update_checker]\nENABLED = false\n[log]\nLEVEL = error\n"
        );
        fs::create_dir_all(folder.join("custom/conf")).unwrap();
        fs::write(folder.join("custom/conf/app.ini"), settings).unwrap();
        let gitea = |args: &[&str]| {
            let mut command = project.command(program);
            command.current_dir(&folder).env("GITEA_WORK_DIR", &folder).env("HOME", &folder);
            command.env("GITEA_CUSTOM", folder.join("custom")).args(args);
            command
        };
        Run::of(&mut gitea(&["migrate"])).exits(0);
        let tokens = ["sam", "ada", "eve", "bot"].map(|name| {
            let mut create = gitea(&["admin", "user", "create", "--access-token"]);
            create.args(["--username", name, "--email", &format!("{name}@example.invalid")]);
            create.args(["--random-password", "--must-change-password=false"]);
            let said = Run::of(&mut create).exits(0).stdout;
            let line = said.lines().find(|line| line.contains("Access token")).unwrap();
            (name, line.split(' ').next_back().unwrap().to_owned())
        });
        let process = gitea(&["web"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let address = format!("127.0.0.1:{port}");
        let gitea = Self { project, process, address, tokens: tokens.into() };
        until(|| gitea.try_call("sam", "GET", "user", &Value::Null).code == 0);
        gitea
    }

    fn try_call(&self, user: &str, method: &str, path: &str, body: &Value) -> Run {
        let mut curl = self.project.command("curl");
        curl.args(["--silent", "--fail-with-body", "--noproxy", "*", "--request", method]);
        curl.args(["--header", &format!("Authorization: token {}", self.tokens[user])]);
        if !body.is_null() {
            curl.args(["--header", "Content-Type: application/json", "--data", &body.to_string()]);
        }
        Run::of(curl.arg(format!("http://{}/api/v1/{path}", self.address)))
    }

    #[track_caller]
    fn call(&self, user: &str, method: &str, path: &str, body: Value) -> Value {
        let reply = self.try_call(user, method, &format!("repos/sam/app/{path}"), &body).exits(0);
        serde_json::from_str(&reply.stdout).unwrap_or_default()
    }

    /// Pushes the branch, and waits until Gitea has taken that in.
    fn push(&self, number: u64) {
        self.project.git(&["push", "--quiet", "origin", "HEAD"]);
        let (head, name) =
            (self.project.git(&["rev-parse", "HEAD"]), format!("refs/pull/{number}/head"));
        until(|| self.project.git(&["ls-remote", "origin", &name]).starts_with(&head));
    }

    /// Gitea takes in a push after it has answered it.
    fn await_branches(&self, names: &[&str]) {
        for name in names {
            let path = format!("repos/sam/app/branches/{name}");
            until(|| self.try_call("sam", "GET", &path, &Value::Null).code == 0);
        }
        until(|| self.try_call("sam", "GET", "repos/sam/app/pulls", &Value::Null).code == 0);
    }

    fn open(&self, branch: &str) -> u64 {
        self.project.git(&["push", "--quiet", "origin", "HEAD"]);
        self.await_branches(&["main", branch]);
        let pull = json!({ "head": branch, "base": "main", "title": "Work" });
        self.call("sam", "POST", "pulls", pull)["number"].as_u64().unwrap()
    }

    fn approve(&self, user: &str) -> Run {
        let review = json!({ "event": "APPROVED", "body": "Agreed" });
        self.try_call(user, "POST", "repos/sam/app/pulls/1/reviews", &review)
    }

    fn job(&self, event: &Value) -> Run {
        let mut job = job::actions(self.project, &format!("http://{}/api/v1", self.address), event);
        job.env("GITEA_ACTIONS", "true").env("GITEA_TOKEN", &self.tokens["bot"]);
        let run = Run::of(&mut job);
        assert!(!run.stderr.contains("warning"), "{run:?}");
        run
    }

    fn judge(&self, number: u64) -> Run {
        self.job(&job::pull_request(number, &self.project.git(&["rev-parse", "HEAD"])))
    }

    #[track_caller]
    fn only_comment(&self) -> String {
        let comments = self.call("sam", "GET", "issues/1/comments", Value::Null);
        let [comment] = &comments.as_array().unwrap()[..] else { panic!("{comments:#}") };
        comment["body"].as_str().unwrap().to_owned()
    }
}

impl Drop for Gitea<'_> {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[track_caller]
fn until(mut holds: impl FnMut() -> bool) {
    let pause = || std::thread::sleep(Duration::from_millis(250));
    assert!((0..480).inspect(|_| pause()).any(|_| holds()), "Gitea never got there");
}

#[test]
fn a_pull_request_is_stopped_approved_squashed_replayed_and_reverted() {
    let (Some(program), Some(_)) = (tool("gitea"), tool("curl")) else { return };
    let project = job::project("");
    let gitea = Gitea::start(&program, &project);
    gitea.try_call("sam", "POST", "user/repos", &json!({ "name": "app" })).exits(0);
    for user in ["ada", "eve", "bot"] {
        gitea.call(
            "sam",
            "PUT",
            &format!("collaborators/{user}"),
            json!({ "permission": "write" }),
        );
    }
    let remote = format!("http://sam:{}@{}/sam/app.git", gitea.tokens["sam"], gitea.address);
    project.git(&["remote", "add", "origin", &remote]);
    project.git(&["config", "http.proxy", ""]);
    project.git(&["push", "--quiet", "origin", "main"]);

    let lively = "@eve #1 ` :tada: [a](b) <b>c</b> `` @ada www.example.invalid";
    project.write("`@eve` #1.js", EXCEPTION.replace("the input is ours", lively)).commit("Run it");
    assert_eq!(gitea.open("work"), 1);
    gitea.judge(1).exits(1).says("1 awaiting approval");
    let comment = gitea.only_comment();
    assert!(comment.contains("## LMP: Needs revision") && comment.contains(lively), "{comment}");
    let markup = json!({ "Text": comment, "Mode": "comment", "Context": "/sam/app" });
    let page = gitea.try_call("sam", "POST", "markdown", &markup).exits(0).stdout;
    assert!(
        page.contains("&lt;b&gt;c") && !page.contains("<a ") && !page.contains("emoji"),
        "{page}"
    );

    assert_ne!(gitea.approve("sam").code, 0, "Gitea itself refuses the author");
    gitea.approve("eve").exits(0);
    gitea.approve("bot").exits(0);
    gitea.judge(1).exits(1).says("the review by eve does not count");
    gitea.approve("ada").exits(0);
    gitea.judge(1).exits(0).says("by gitea:ada");
    assert!(gitea.only_comment().contains("## LMP: Pass"));

    project.write("more.js", "export const two = 2;\n").commit("Add more");
    gitea.push(1);
    gitea.judge(1).exits(1).says("the review by ada does not count");
    let id = gitea.approve("ada").exits(0).json()["id"].clone();
    gitea.call(
        "sam",
        "POST",
        &format!("pulls/1/reviews/{id}/dismissals"),
        json!({ "message": "No" }),
    );
    gitea.judge(1).exits(1);
    gitea.approve("ada").exits(0);

    // Comments on code leave empty pages in the timeline, ahead of the change of target.
    let remarks = vec![json!({ "path": "more.js", "body": "Hm", "new_position": 1 }); 5];
    let review = json!({ "event": "COMMENT", "body": "Notes", "comments": remarks });
    gitea.call("sam", "POST", "pulls/1/reviews", review);
    project.git(&["push", "--quiet", "origin", "main:release"]);
    gitea.await_branches(&["release"]);
    for base in ["release", "main"] {
        gitea.call("sam", "PATCH", "pulls/1", json!({ "base": base }));
    }
    gitea.judge(1).exits(1).says("the review by ada does not count");
    // Gitea's times are in whole seconds, and a tie does not count.
    std::thread::sleep(Duration::from_secs(1));
    gitea.approve("ada").exits(0);
    gitea.judge(1).exits(0);
    let kept = project.beside("kept.json");
    project.lmp(&["evidence", "export", "--out", &kept]).exits(0);

    let squash = json!({ "Do": "squash" });
    until(|| gitea.try_call("sam", "POST", "repos/sam/app/pulls/1/merge", &squash).code == 0);
    let before = project.git(&["rev-parse", "main"]);
    project.switch("main");
    project.git(&["pull", "--quiet", "--ff-only", "origin", "main"]);
    gitea.job(&job::push(&before)).exits(0).says("by gitea:ada");

    project.branch("undo");
    project.git(&["revert", "--no-edit", "HEAD"]);
    gitea.judge(gitea.open("undo")).exits(0);

    drop(gitea);
    project.switch("main");
    project
        .lmp(&["evidence", "replay", &kept])
        .exits(0)
        .says("confirmed: pass")
        .says("its reviews");
}
