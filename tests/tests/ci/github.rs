//! Against a stand-in for GitHub's REST API.

use std::fs;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};

use lmp_tests::server::{Request, Server};
use lmp_tests::team::{POLICY, VIOLATION};
use lmp_tests::{Project, Run, tool};
use serde_json::{Value, json};

use crate::job::{self, EXCEPTION, TOKEN};

pub struct Github {
    pub project: Project,
    server: Server,
    state: Arc<Mutex<State>>,
}

/// Pull request 7.
#[derive(Default)]
struct State {
    author: &'static str,
    head: String,
    merged_as: Option<String>,
    reviews: Vec<Value>,
    events: Vec<Value>,
    comments: Vec<Value>,
    /// The answer to a request whose method, path and query hold the first text.
    fault: Option<(&'static str, u16, &'static [&'static str], String)>,
}

impl State {
    fn answer(&mut self, request: &Request) -> (u16, &'static [&'static str], String) {
        let Request { method, path, query, .. } = request;
        if let Some((pattern, status, headers, body)) = &self.fault
            && format!("{method} {path}?{query}").contains(pattern)
        {
            return (*status, headers, body.clone());
        }
        assert_eq!(request.headers["authorization"], format!("Bearer {TOKEN}"));
        let list = |items: &[Value]| {
            let (page, has_more) = job::page(items, query);
            (200, if has_more { &["Link: </next>; rel=\"next\""][..] } else { &[] }, page)
        };
        let body = || serde_json::from_slice::<Value>(&request.body).unwrap()["body"].clone();
        let path = Vec::from_iter(path.trim_start_matches("/repos/sam/app").split('/').skip(1));
        let (status, headers, body) = match (method.as_str(), &path[..]) {
            ("GET", ["pulls", "7"]) => {
                let (author, head) = (user(self.author), json!({ "sha": self.head }));
                (200, &[][..], json!({ "user": author, "head": head, "base": { "ref": "main" } }))
            }
            ("GET", ["pulls", "7", "reviews"]) => list(&self.reviews),
            ("GET", ["issues", "7", "events"]) => list(&self.events),
            ("GET", ["issues", "7", "comments"]) => list(&self.comments),
            ("GET", ["commits", _, "pulls"]) => list(&[
                json!({ "id": 1, "number": 7, "merged_at": time(50), "merge_commit_sha": self.merged_as }),
            ]),
            ("POST", ["issues", "7", "comments"]) => {
                let bot = json!({ "id": 2, "login": "github-actions[bot]", "type": "Bot" });
                self.comments
                    .push(json!({ "id": self.comments.len(), "user": bot, "body": body() }));
                (201, &[][..], json!({}))
            }
            ("PATCH", ["issues", "comments", id]) => {
                self.comments[id.parse::<usize>().unwrap()]["body"] = body();
                (200, &[][..], json!({}))
            }
            _ => (403, &[][..], json!({ "message": "Resource not accessible by integration" })),
        };
        (status, headers, body.to_string())
    }
}

fn user(login: &str) -> Value {
    json!({ "id": 1, "login": login, "type": "User" })
}

fn time(minute: usize) -> String {
    format!("2026-03-01T10:{minute:02}:00Z")
}

impl Github {
    /// With one commit, which awaits approval.
    pub fn open(policy: &str) -> Self {
        let state = Arc::new(Mutex::new(State { author: "sam", ..State::default() }));
        let shared = state.clone();
        let server = Server::start(move |request, response| {
            let (status, headers, body) = shared.lock().unwrap().answer(request);
            response.send(status, headers, body)
        });
        let github = Self { project: job::project(policy), server, state };
        github.push("run.js", EXCEPTION);
        github
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn push(&self, path: &str, text: &str) {
        self.state().head = self.project.write(path, text).commit("Work");
    }

    pub fn review(&self, login: &str, verdict: &str, text: &str) {
        let mut state = self.state();
        let id = state.reviews.len();
        let review = json!({
            "id": id, "user": user(login), "state": verdict, "body": text,
            "commit_id": state.head, "submitted_at": time(id),
        });
        state.reviews.push(review);
    }

    fn on(&self, event: &Value) -> Command {
        job::actions(&self.project, &self.server.url, event)
    }

    pub fn job(&self) -> Command {
        let head = self.state().head.clone();
        self.on(&job::pull_request(7, &head))
    }

    fn run(&self) -> Run {
        Run::of(&mut self.job())
    }

    fn comment(&self) -> String {
        self.state().comments.last().unwrap()["body"].as_str().unwrap().to_owned()
    }
}

#[test]
fn only_the_last_word_of_a_listed_reviewer_on_this_commit_counts() {
    let github = Github::open("");
    github.run().exits(1).says("::error file=run.js");
    github.state().author = "Lin";
    github.review("lin", "APPROVED", "");
    github.review("eve", "APPROVED", "");
    github.review("ada", "COMMENTED", "");
    github.run().exits(1).says("the author's own").says("does not list that account");

    github.review("ADA", "APPROVED", "Checked the callers");
    github.review("ADA", "COMMENTED", "");
    let run = github.run().exits(0).says("by github:ADA").says("Checked the callers");
    assert!(!run.stdout.contains("overridden"), "{run:?}");
    for withdrawal in ["CHANGES_REQUESTED", "DISMISSED"] {
        github.review("ADA", "APPROVED", "");
        github.review("ADA", withdrawal, "");
        github.run().exits(1);
    }

    github.review("ADA", "APPROVED", "");
    github.push("more.js", "export const two = 2;\n");
    github.run().exits(1).says("not known to be of this commit");
    github.review("ADA", "APPROVED", "");
    github.run().exits(0);
    github.state().events =
        vec![json!({ "id": 1, "event": "base_ref_changed", "created_at": time(40) })];
    github.run().exits(1).says("against this base");
}

#[test]
fn a_review_settles_neither_a_bare_finding_nor_an_edit_of_the_policy_unless_it_says_so() {
    for (setting, exit) in [("", 3), ("policy-edits = true", 0)] {
        let github = Github::open(setting);
        let policy = github.project.read(POLICY).replace(&format!("]\n{setting}\n"), "]\n\n");
        let opened = policy.replace("\"@lin\"]", "\"eve\"]\npolicy-edits = true");
        github.push(POLICY, &opened);
        github.review("eve", "APPROVED", "");
        github.run().exits(3).says("adds the reviewer \"eve\"");
        github.review("ada", "APPROVED", "");
        github.run().exits(exit);

        github.push("bare.js", VIOLATION);
        github.review("ada", "APPROVED", "");
        github.run().exits(exit.max(1)).says("::error file=bare.js");
    }
}

#[test]
fn one_comment_is_kept_up_to_date_and_nobody_elses_is_touched() {
    let github = Github::open("");
    let planted = |id| json!({ "id": id, "user": user("eve"), "body": "<!-- lmp / -->\n\nPass" });
    github.state().comments = Vec::from_iter((0..5).map(planted));
    github.run().exits(1);
    for part in ["Needs revision", "### Awaiting approval", "the input is ours", "`ada, lin`"] {
        assert!(github.comment().contains(part), "{}", github.comment());
    }
    let mut earlier = github.job();
    github.review("ada", "APPROVED", "");
    github.run().exits(0);
    assert!(github.comment().contains("## LMP: Pass"));

    github.state().head = "f".repeat(40);
    Run::of(&mut earlier).exits(1).says("has moved on");
    assert!(github.comment().contains("## LMP: Pass"));

    github.push(POLICY, "mode = ");
    github.run().exits(2);
    assert!(github.comment().contains("No verdict"));
    let comments = github.state().comments.clone();
    assert!(comments.len() == 6 && comments[..5] == Vec::from_iter((0..5).map(planted)));
}

#[test]
fn trouble_with_the_forge_is_no_pass_hides_no_verdict_and_shows_no_token() {
    let github = Github::open("");
    for login in ["ada", "eve", "max"] {
        github.review(login, "APPROVED", &format!("I saw {TOKEN}"));
    }
    let check = |job: &mut Command, exit, cause: &str| {
        let kept = tempfile::tempdir().unwrap();
        job.arg("--verbose").arg("--artifact-dir").arg(kept.path());
        let run = Run::of(job).exits(exit).says(cause).says("1 file checked");
        let files = fs::read_dir(kept.path()).unwrap();
        let mut texts =
            Vec::from_iter(files.map(|f| fs::read_to_string(f.unwrap().path()).unwrap()));
        assert_eq!(texts.len(), 5);
        texts.extend([run.stdout, run.stderr]);
        assert!(texts.iter().all(|text| !text.contains(TOKEN)));
    };
    check(&mut github.job(), 0, "I saw [token]");
    check(github.job().env("GITHUB_TOKEN", ""), 1, "GITHUB_TOKEN is not set");

    let echo = json!({ "message": format!("{TOKEN} is no good") }).to_string();
    let second_page = "reviews?per_page=100&limit=50&page=2";
    for (fault, exit, cause) in [
        (("GET", 401, &[][..], echo), 1, "[token] is no good"),
        (("GET", 403, &["X-RateLimit-Remaining: 0"], String::new()), 1, "rate-limited"),
        (("GET", 429, &["Retry-After: 3600"], String::new()), 1, "rate-limited"),
        (("GET", 301, &["Location: /moved"], String::new()), 1, "no redirect is followed"),
        (("GET", 200, &["Transfer-Encoding: chunked"], "x".into()), 1, "could not be reached"),
        (("reviews", 200, &[], String::new()), 1, "not what the API describes"),
        (("reviews", 200, &[], "[]".into()), 1, "1 awaiting approval"),
        (("reviews", 200, &["Link: </>; rel=\"next\""], "[]".into()), 1, "more than 100 pages"),
        ((second_page, 502, &[], "<html>".into()), 1, "answered 502"),
        (("events", 404, &[], String::new()), 1, "answered 404"),
        (("PATCH", 403, &[], String::new()), 0, "no comment was written"),
    ] {
        github.state().fault = Some(fault);
        check(&mut github.job(), exit, cause);
    }
    assert!(github.server.requests().iter().all(|request| request.path != "/moved"));
}

#[test]
fn the_base_is_found_for_a_merge_commit_a_queue_and_each_kind_of_push() {
    let github = Github::open("");
    let (project, run) = (&github.project, |event: &Value| Run::of(&mut github.on(event)));
    let base = project.git(&["rev-parse", "main"]);
    let first = project.git(&["rev-parse", "HEAD"]);
    github.push("more.js", "export const two = 2;\n");
    let mut on_branch = github.on(&job::push(&first));
    Run::of(on_branch.env("GITHUB_REF", "refs/heads/work")).exits(1).says("run.js");

    project.switch("main");
    github.run().exits(2).says("check out the job's own commit");
    project.git(&["merge", "--quiet", "--no-ff", "--no-edit", "work"]);
    let name = format!("refs/heads/gh-readonly-queue/main/pr-7-{base}");
    let queue = json!({ "merge_group": { "head_ref": name, "base_sha": base } });
    github.state().merged_as = Some(project.git(&["rev-parse", "HEAD"]));
    // What a step of the job leaves in the checkout is not the change's.
    project.write("built.js", VIOLATION);
    for exit in [1, 0] {
        github.run().exits(exit);
        run(&queue).exits(exit);
        run(&job::push(&base)).exits(exit);
        github.review("ada", "APPROVED", "");
    }
    github.state().merged_as = Some(first);
    run(&job::push(&base)).exits(1);
    let whole = Run::of(github.on(&job::push(&"0".repeat(40))).arg("--json")).json();
    assert_eq!(whole["scope"]["kind"], "workspace");
    run(&json!({ "pull_request": {} })).exits(2).says("it has no /pull_request/number");
    Run::of(&mut job::ci(project)).exits(2).says("lmp evaluate --base");
}

#[test]
fn the_policys_checks_run_and_see_no_token() {
    if tool("bwrap").is_none() {
        return;
    }
    let github = Github::open("[checks.unit]\ncommand = [\"sh\", \"-c\", \"env; exit 1\"]");
    github.review("ada", "APPROVED", "");
    let summary = github.project.outside("summary.md");
    let run = Run::of(github.job().env("GITHUB_STEP_SUMMARY", &summary).arg("--json")).exits(1);
    let output = run.json()["checks"][0]["output"].to_string();
    assert!(output.contains("PATH=") && !output.contains(TOKEN), "{output}");
    assert!(github.comment().contains("unit failed with exit code 1"));
    assert!(github.comment().ends_with(fs::read_to_string(summary).unwrap().trim_end()));
}

#[test]
fn a_team_is_no_approver() {
    let project = job::project("");
    project.edit(POLICY, "@lin", "@org/team");
    project.lmp(&["evaluate"]).exits(2).says("list a team's members one by one");
}
