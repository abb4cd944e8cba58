//! What a runner's variables say of its job.

use serde_json::Value;

use crate::error::Error;
use crate::forge::Forge;

pub struct Environment {
    pub forge: Forge,
    /// `OWNER/NAME`
    pub repository: String,
    /// The commit that the runner checks out.
    pub commit: String,
    pub event: Event,
}

pub enum Event {
    PullRequest {
        number: u64,
        head: String,
        target: String,
    },
    /// A pull request on top of `base`, which holds those that are ahead of it in the queue.
    MergeQueue {
        number: Option<u64>,
        base: String,
    },
    /// Commits arrived on the default branch.
    Push {
        before: String,
        branch: String,
    },
    /// Any job on another branch or a tag. It is judged against the default branch and not against
    /// its last push, or a second push would clear the findings of the first.
    Branch {
        default: String,
    },
    /// The default branch with no change, as on a schedule.
    Whole,
}

impl Environment {
    pub fn read() -> Result<Self, Error> {
        let is_on = |name| variable(name).is_ok_and(|value| value == "true");
        if is_on("GITLAB_CI") {
            gitlab()
        } else if is_on("GITEA_ACTIONS") || is_on("FORGEJO_ACTIONS") {
            actions(Forge::Gitea)
        } else if is_on("GITHUB_ACTIONS") {
            actions(Forge::Github)
        } else {
            Err(Error::NoJob)
        }
    }
}

/// One that is empty is not set: that is how a fork's job gets a secret.
pub fn variable(name: &'static str) -> Result<String, Error> {
    let value = std::env::var(name).unwrap_or_default().trim().to_owned();
    if value.is_empty() { Err(Error::Unset(name)) } else { Ok(value) }
}

/// Goes by the payload's shape, as the forges name their events differently.
fn actions(forge: Forge) -> Result<Environment, Error> {
    let bytes = std::fs::read(variable("GITHUB_EVENT_PATH")?)
        .map_err(|cause| Error::Event(cause.to_string()))?;
    let payload: Value =
        serde_json::from_slice(&bytes).map_err(|cause| Error::Event(cause.to_string()))?;
    let lacks = |pointer: &str| Error::Event(format!("it has no {pointer}"));
    let text = |pointer: &str| {
        let text = payload.pointer(pointer).and_then(Value::as_str);
        text.filter(|text| !text.is_empty()).map(str::to_owned).ok_or_else(|| lacks(pointer))
    };
    let event = if let Some(pull) = payload["pull_request"].as_object() {
        let number = pull.get("number").and_then(Value::as_u64);
        Event::PullRequest {
            number: number.ok_or_else(|| lacks("/pull_request/number"))?,
            head: text("/pull_request/head/sha")?,
            target: text("/pull_request/base/ref")?,
        }
    } else if payload["merge_group"].is_object() {
        let number = queued_number(&text("/merge_group/head_ref")?);
        Event::MergeQueue { number, base: text("/merge_group/base_sha")? }
    } else if payload["schedule"].is_string() {
        Event::Whole
    } else {
        let branch = variable("GITHUB_REF")?.strip_prefix("refs/heads/").map(str::to_owned);
        on_branch(branch, text("/repository/default_branch")?, text("/before").ok())
    };
    let (repository, commit) = (variable("GITHUB_REPOSITORY")?, variable("GITHUB_SHA")?);
    Ok(Environment { forge, repository, commit, event })
}

fn gitlab() -> Result<Environment, Error> {
    let commit = variable("CI_COMMIT_SHA")?;
    let Ok(number) = variable("CI_MERGE_REQUEST_IID") else {
        let (branch, before) = (variable("CI_COMMIT_BRANCH"), variable("CI_COMMIT_BEFORE_SHA"));
        let event = on_branch(branch.ok(), variable("CI_DEFAULT_BRANCH")?, before.ok());
        let repository = variable("CI_PROJECT_PATH")?;
        return Ok(Environment { forge: Forge::Gitlab, repository, commit, event });
    };
    let number = number.parse().map_err(|_| Error::Invalid("CI_MERGE_REQUEST_IID", "a number"))?;
    let event = if variable("CI_MERGE_REQUEST_EVENT_TYPE").is_ok_and(|kind| kind == "merge_train") {
        let base = variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")?;
        Event::MergeQueue { number: Some(number), base }
    } else {
        // It is set only where the job's own commit is a merge.
        let head = variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA").unwrap_or(commit.clone());
        let target = variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")?;
        Event::PullRequest { number, head, target }
    };
    let repository = variable("CI_MERGE_REQUEST_PROJECT_PATH")?;
    Ok(Environment { forge: Forge::Gitlab, repository, commit, event })
}

fn on_branch(branch: Option<String>, default: String, before: Option<String>) -> Event {
    // All zeros stand for no commit.
    match before.filter(|id| id.bytes().any(|digit| digit != b'0')) {
        _ if branch.as_ref() != Some(&default) => Event::Branch { default },
        Some(before) => Event::Push { before, branch: default },
        None => Event::Whole,
    }
}

/// From `refs/heads/gh-readonly-queue/BRANCH/pr-NUMBER-COMMIT`.
fn queued_number(reference: &str) -> Option<u64> {
    reference.rsplit('/').next()?.strip_prefix("pr-")?.split('-').next()?.parse().ok()
}
