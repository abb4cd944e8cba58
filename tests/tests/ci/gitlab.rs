//! Against a stand-in for GitLab's REST API.

use std::sync::{Arc, Mutex};

use lmp_tests::Run;
use lmp_tests::server::{Request, Server};
use serde_json::{Value, json};

use crate::job::{self, EXCEPTION, TOKEN};

/// Merge request 7.
#[derive(Default)]
struct State {
    head: String,
    approvals: Vec<Value>,
    versions: Vec<Value>,
    notes: Vec<Value>,
    is_down: bool,
}

impl State {
    fn answer(&mut self, request: &Request) -> (u16, (Value, bool)) {
        assert_eq!(request.headers["authorization"], format!("Bearer {TOKEN}"));
        let (bot, author) = (json!({ "id": 9, "username": "bot" }), user("sam"));
        let body = || serde_json::from_slice::<Value>(&request.body).unwrap()["body"].clone();
        let path = request.path.trim_start_matches("/projects/team%2Fweb%2Fapp/merge_requests/7");
        let reply = match (request.method.as_str(), path) {
            _ if self.is_down => return (503, (json!({ "message": "Maintenance" }), false)),
            ("GET", "/versions") => return (200, job::page(&self.versions, &request.query)),
            ("GET", "/notes") => return (200, job::page(&self.notes, &request.query)),
            ("GET", "/user") => bot,
            ("GET", "") => json!({ "author": author, "sha": self.head, "target_branch": "main" }),
            ("GET", "/approvals") => json!({ "approved": true, "approved_by": self.approvals }),
            ("POST", "/notes") => {
                self.notes.push(json!({ "id": 50, "author": bot, "body": body() }));
                json!({})
            }
            ("PUT", "/notes/50") => {
                self.notes.last_mut().unwrap()["body"] = body();
                json!({})
            }
            _ => return (404, (json!({ "message": "404 Not found" }), false)),
        };
        (200, (reply, false))
    }
}

fn user(name: &str) -> Value {
    json!({ "id": 1, "username": name })
}

#[test]
fn an_approval_counts_only_if_it_is_later_than_the_newest_version() {
    let (project, state) = (job::project(""), Arc::<Mutex<State>>::default());
    let shared = state.clone();
    let server = Server::start(move |request, response| {
        let (status, (body, has_more)) = shared.lock().unwrap().answer(request);
        let next = if has_more { "X-Next-Page: 2" } else { "X-Next-Page: " };
        response.send(status, &[next], body.to_string())
    });
    let state = || state.lock().unwrap();
    let time = |minute: u32| format!("2026-03-01T12:{minute:02}:00.000+02:00");
    let push = |minute: u32| {
        let head = project.write("run.js", EXCEPTION).commit("Work");
        let version = json!({ "id": minute, "head_commit_sha": head, "created_at": time(minute) });
        state().versions.push(version);
        state().head = head;
    };
    let approve = |at: Option<u32>| {
        state().approvals = vec![json!({ "user": user("ada"), "approved_at": at.map(time) })];
    };
    let run = |kind: &str| {
        let (head, base) = (state().head.clone(), project.git(&["rev-parse", "main"]));
        Run::of(job::ci(&project).args(["--artifact-dir", "lmp-evidence"]).envs([
            ("GITLAB_CI", "true"),
            ("GITLAB_TOKEN", TOKEN),
            ("CI_API_V4_URL", &server.url),
            ("CI_COMMIT_SHA", &head),
            ("CI_MERGE_REQUEST_IID", "7"),
            ("CI_MERGE_REQUEST_EVENT_TYPE", kind),
            ("CI_MERGE_REQUEST_PROJECT_PATH", "team/web/app"),
            ("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", ""),
            ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main"),
            ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", &base),
        ]))
    };
    let note = |id| json!({ "id": id, "author": user("eve"), "body": "<!-- lmp / -->" });
    state().notes = Vec::from_iter((0..3).map(note));

    push(1);
    push(2);
    run("detached").exits(1);
    let quality: Value =
        serde_json::from_str(&project.read("lmp-evidence/code-quality.json")).unwrap();
    assert_eq!(quality[0]["location"], json!({ "path": "run.js", "lines": { "begin": 2 } }));
    approve(Some(3));
    run("detached").exits(0).says("by gitlab:ada");
    run("merge_train").exits(0);
    assert!(state().notes[3]["body"].as_str().unwrap().contains("## LMP: Pass"));

    push(4);
    run("detached").exits(1).says("not known to be of this commit");
    run("merge_train").exits(1);
    approve(None);
    run("detached").exits(1);
    approve(Some(5));
    state().is_down = true;
    run("detached").exits(1).says("answered 503 (Maintenance)").says("needs_revision");
    state().is_down = false;
    run("detached").exits(0);
    assert_eq!(state().notes.len(), 4);
}
