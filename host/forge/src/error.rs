//! What can go wrong with a job or its forge. No variant holds the token.

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "this is not a job of GitHub Actions, GitLab CI, or Gitea or Forgejo Actions; elsewhere, run `lmp evaluate --base BRANCH --run-checks`"
    )]
    NoJob,
    #[error("{0} is not set, and the runner should set it; pass it on to this step")]
    Unset(&'static str),
    #[error("the event in GITHUB_EVENT_PATH cannot be used: {0}")]
    Event(String),
    #[error("{0} must be {1}")]
    Invalid(&'static str, &'static str),
    #[error("the job is for {wanted}, but {found} is checked out; check out the job's own commit")]
    OtherCommit { wanted: String, found: String },
    #[error("{0} is not set; give this step a token")]
    NoToken(&'static str),
    #[error("the pull request has moved on since this job began; its newest job decides")]
    Outdated,
    #[error("{path} could not be reached: {cause}; run the job again")]
    Unreachable { path: String, cause: String },
    #[error("{path} is rate-limited; run the job again later")]
    RateLimited { path: String },
    #[error("{path} answered {status} ({complaint}); {}", cure(*.status))]
    Status { path: String, status: u16, complaint: String },
    #[error("the reply of {path} is not what the API describes: {cause}")]
    Malformed { path: String, cause: String },
}

fn cure(status: u16) -> &'static str {
    match status {
        300..=399 => "check the address of the API, as no redirect is followed",
        401 => "renew the token",
        403 | 404 => "the token needs access to pull requests, and a fork's is read-only",
        _ => "run the job again",
    }
}
