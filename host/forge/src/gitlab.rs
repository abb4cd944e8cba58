//! GitLab's REST API.

use lmp_evidence::Review;
use serde::Deserialize;
use serde_json::json;
use ureq::http::Method;

use crate::api::{Api, Comment, PullRequest, Time};
use crate::error::Error;
use crate::http::Http;

pub struct Gitlab {
    http: Http,
    /// `projects/GROUP%2FNAME`
    project: String,
}

impl Gitlab {
    pub fn new(http: Http, repository: &str) -> Self {
        Self { http, project: format!("projects/{}", repository.replace('/', "%2F")) }
    }

    fn path(&self, number: u64, rest: &str) -> String {
        format!("{}/merge_requests/{number}{rest}", self.project)
    }
}

impl Api for Gitlab {
    fn pull_request(&self, number: u64) -> Result<PullRequest, Error> {
        let MergeRequest { author, sha, target_branch } = self.http.get(&self.path(number, ""))?;
        Ok(PullRequest { number, author: author.username, head: sha, target: target_branch })
    }

    fn merged_as(&self, commit: &str) -> Result<Option<u64>, Error> {
        let path = format!("{}/repository/commits/{commit}/merge_requests", self.project);
        let requests: Vec<Merged> = self.http.list(&path)?;
        let made_it = |request: &&Merged| {
            let made = [&request.merge_commit_sha, &request.squash_commit_sha, &request.sha];
            request.state == "merged" && made.into_iter().flatten().any(|sha| sha == commit)
        };
        Ok(requests.iter().find(made_it).map(|request| request.iid))
    }

    /// An approval names no commit, and may outlive a push. But each push and each change of the
    /// target makes a version, so one that is later than the newest version is of that version.
    fn approvals(&self, pull: &PullRequest) -> Result<Vec<Review>, Error> {
        let Approvals { approved_by } = self.http.get(&self.path(pull.number, "/approvals"))?;
        if approved_by.is_empty() {
            return Ok(Vec::new());
        }
        let versions: Vec<Version> = self.http.list(&self.path(pull.number, "/versions"))?;
        let newest = versions.iter().max_by_key(|version| version.created_at);
        let review = |Approval { user, approved_at }| Review {
            reviewer: user.username,
            commit: (newest.filter(|version| approved_at > Some(version.created_at)))
                .and_then(|version| version.head_commit_sha.clone()),
            submitted_at: approved_at.map(|time| time.0.to_string()),
            text: String::new(),
        };
        Ok(approved_by.into_iter().map(review).collect())
    }

    fn own_comments(&self, number: u64) -> Result<Vec<Comment>, Error> {
        let me: User = self.http.get("user")?;
        let mut notes: Vec<Note> = self.http.list(&self.path(number, "/notes"))?;
        notes.retain(|note| note.author.id == me.id);
        notes.sort_by_key(|note| note.id);
        Ok(notes.into_iter().map(|Note { id, body, .. }| Comment { id, body }).collect())
    }

    fn write_comment(&self, number: u64, id: Option<u64>, body: &str) -> Result<(), Error> {
        let (method, path) = match id {
            Some(id) => (Method::PUT, self.path(number, &format!("/notes/{id}"))),
            None => (Method::POST, self.path(number, "/notes")),
        };
        self.http.write(&method, &path, &json!({ "body": body }))
    }
}

#[derive(Deserialize)]
struct User {
    id: u64,
    username: String,
}

#[derive(Deserialize)]
struct MergeRequest {
    author: User,
    sha: String,
    target_branch: String,
}

#[derive(Deserialize)]
struct Merged {
    iid: u64,
    state: String,
    sha: Option<String>,
    merge_commit_sha: Option<String>,
    squash_commit_sha: Option<String>,
}

#[derive(Deserialize)]
struct Approvals {
    approved_by: Vec<Approval>,
}

#[derive(Deserialize)]
struct Approval {
    user: User,
    /// Older releases of GitLab do not say.
    approved_at: Option<Time>,
}

#[derive(Deserialize)]
struct Version {
    head_commit_sha: Option<String>,
    created_at: Time,
}

#[derive(Deserialize)]
struct Note {
    id: u64,
    author: User,
    body: String,
}
