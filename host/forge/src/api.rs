//! What LMP asks of any forge.

use jiff::Timestamp;
use lmp_evidence::Review;
use serde::Deserialize;

use crate::error::Error;

pub trait Api {
    fn pull_request(&self, number: u64) -> Result<PullRequest, Error>;

    /// The pull request whose merge made this commit.
    fn merged_as(&self, commit: &str) -> Result<Option<u64>, Error>;

    /// Each reviewer's approval, unless it was dismissed or withdrawn.
    fn approvals(&self, pull: &PullRequest) -> Result<Vec<Review>, Error>;

    /// The comments that this token's account wrote, oldest first.
    fn own_comments(&self, number: u64) -> Result<Vec<Comment>, Error>;

    /// Replaces a comment, or adds one.
    fn write_comment(&self, number: u64, id: Option<u64>, body: &str) -> Result<(), Error>;
}

/// As it is now, which may be later than the job.
pub struct PullRequest {
    pub number: u64,
    pub author: String,
    pub head: String,
    /// The branch that it is to be merged into.
    pub target: String,
}

pub struct Comment {
    pub id: u64,
    pub body: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Time(pub Timestamp);

impl TryFrom<String> for Time {
    type Error = jiff::Error;

    fn try_from(text: String) -> Result<Self, jiff::Error> {
        text.parse().map(Self)
    }
}
