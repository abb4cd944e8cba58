//! GitHub's REST API, and Gitea's and Forgejo's, which follow it.

use std::collections::BTreeMap;

use lmp_evidence::Review;
use serde::Deserialize;
use serde_json::json;
use ureq::http::Method;

use crate::api::{Api, Comment, PullRequest, Time};
use crate::error::Error;
use crate::forge::Forge;
use crate::http::Http;
use crate::limits;

/// The account behind the token of a Gitea or Forgejo job.
const GITEA_ACTIONS_USER: i64 = -2;

pub struct Github {
    http: Http,
    forge: Forge,
    /// `repos/OWNER/NAME`
    repository: String,
}

impl Github {
    pub fn new(http: Http, forge: Forge, repository: &str) -> Self {
        Self { http, forge, repository: format!("repos/{repository}") }
    }

    /// When the pull request was last pointed at another branch, which changes what it would merge.
    fn retargeted_at(&self, number: u64) -> Result<Option<Time>, Error> {
        let (list, kind) = match self.forge {
            Forge::Gitea => ("timeline", "change_target_branch"),
            _ => ("events", "base_ref_changed"),
        };
        let events: Vec<Event> =
            self.http.list(&format!("{}/issues/{number}/{list}", self.repository))?;
        Ok(events.iter().filter(|event| event.event == kind).map(|event| event.created_at).max())
    }
}

impl Api for Github {
    fn pull_request(&self, number: u64) -> Result<PullRequest, Error> {
        let Pull { user, head, base } =
            self.http.get(&format!("{}/pulls/{number}", self.repository))?;
        Ok(PullRequest { number, author: user.login, head: head.sha, target: base.name })
    }

    fn merged_as(&self, commit: &str) -> Result<Option<u64>, Error> {
        let path = format!("{}/commits/{commit}/pull", self.repository);
        let pulls: Vec<Merged> = match self.forge {
            Forge::Gitea => match self.http.get(&path) {
                Err(Error::Status { status: 404, .. }) => Vec::new(),
                pull => vec![pull?],
            },
            _ => self.http.list(&format!("{path}s"))?,
        };
        let made_it = |pull: &&Merged| {
            pull.merged_at.is_some() && pull.merge_commit_sha.as_deref() == Some(commit)
        };
        Ok(pulls.iter().find(made_it).map(|pull| pull.number))
    }

    fn approvals(&self, pull: &PullRequest) -> Result<Vec<Review>, Error> {
        let mut reviews: Vec<Submitted> =
            self.http.list(&format!("{}/pulls/{}/reviews", self.repository, pull.number))?;
        // A mere comment leaves a reviewer's earlier word standing.
        let decisive = ["APPROVED", "CHANGES_REQUESTED", "REQUEST_CHANGES", "DISMISSED"];
        reviews.retain(|review| decisive.contains(&review.state.as_str()));
        reviews.sort_by_key(|review| (review.submitted_at, review.id));
        let mut last = BTreeMap::<&String, &Submitted>::new();
        for review in &reviews {
            last.extend(review.user.iter().map(|user| (&user.login, review)));
        }
        last.retain(|_, review| review.state == "APPROVED" && !review.dismissed);
        let retargeted_at = if last.is_empty() { None } else { self.retargeted_at(pull.number)? };
        let approval = |(reviewer, review): (&String, &Submitted)| Review {
            reviewer: reviewer.clone(),
            commit: (review.commit_id.clone())
                .filter(|_| !review.stale && review.submitted_at > retargeted_at),
            submitted_at: review.submitted_at.map(|time| time.0.to_string()),
            text: (review.body.iter().flat_map(|body| body.trim().chars()))
                .take(limits::REVIEW_CHARS)
                .collect(),
        };
        Ok(last.into_iter().map(approval).collect())
    }

    fn own_comments(&self, number: u64) -> Result<Vec<Comment>, Error> {
        let me = match self.http.get::<User>("user") {
            // A job's own token belongs to no user, and writes as a bot.
            Err(Error::Status { status: 401 | 403 | 404, .. }) => None,
            user => Some(user?.id),
        };
        let is_me = |user: &User| match me {
            Some(id) => user.id == id,
            None => user.kind == "Bot" || user.id == GITEA_ACTIONS_USER,
        };
        let comments: Vec<Written> =
            self.http.list(&format!("{}/issues/{number}/comments", self.repository))?;
        let own = comments.into_iter().filter(|comment| comment.user.as_ref().is_some_and(is_me));
        Ok(own.map(|Written { id, body, .. }| Comment { id, body }).collect())
    }

    fn write_comment(&self, number: u64, id: Option<u64>, body: &str) -> Result<(), Error> {
        let (method, path) = match id {
            Some(id) => (Method::PATCH, format!("{}/issues/comments/{id}", self.repository)),
            None => (Method::POST, format!("{}/issues/{number}/comments", self.repository)),
        };
        self.http.write(&method, &path, &json!({ "body": body }))
    }
}

#[derive(Deserialize)]
struct User {
    id: i64,
    login: String,
    #[serde(default, rename = "type")]
    kind: String,
}

#[derive(Deserialize)]
struct Pull {
    user: User,
    head: Head,
    base: Base,
}

#[derive(Deserialize)]
struct Head {
    sha: String,
}

#[derive(Deserialize)]
struct Base {
    #[serde(rename = "ref")]
    name: String,
}

#[derive(Deserialize)]
struct Merged {
    number: u64,
    merged_at: Option<String>,
    merge_commit_sha: Option<String>,
}

#[derive(Deserialize)]
struct Submitted {
    id: u64,
    /// None once the account is deleted.
    user: Option<User>,
    state: String,
    body: Option<String>,
    commit_id: Option<String>,
    submitted_at: Option<Time>,
    /// These two are Gitea's.
    #[serde(default)]
    dismissed: bool,
    #[serde(default)]
    stale: bool,
}

#[derive(Deserialize)]
struct Event {
    #[serde(alias = "type")]
    event: String,
    created_at: Time,
}

#[derive(Deserialize)]
struct Written {
    id: u64,
    user: Option<User>,
    #[serde(default)]
    body: String,
}
