//! What a CI job knew of its forge. A replay takes it from here, and so needs no network.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CiRecord {
    /// `github`, `gitlab` or `gitea`.
    pub forge: String,
    /// `OWNER/NAME`
    pub repository: String,
    /// The one that brings the change, if the forge named it.
    pub pull_request: Option<PullRequestRecord>,
    /// Why the forge could not be asked for it.
    pub error: Option<String>,
    /// The accounts whose review counts, by the base's policy.
    pub approvers: Vec<String>,
    /// Their review settles an edit of the policy too.
    pub policy_edits: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PullRequestRecord {
    pub number: u64,
    pub author: String,
    /// Its last commit. The run judged this, or the forge's merge of it.
    pub head: String,
    /// Each reviewer's approval that stands, whether or not it counts.
    pub reviews: Vec<Review>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    pub reviewer: String,
    /// What was reviewed; null if the change has moved since, or the forge cannot tell.
    pub commit: Option<String>,
    /// RFC 3339, in UTC.
    pub submitted_at: Option<String>,
    /// The start of what the reviewer wrote.
    pub text: String,
}

impl CiRecord {
    /// The `signer` of an approval that this review gives.
    pub fn signer(&self, review: &Review) -> String {
        format!("{}:{}", self.forge, review.reviewer)
    }

    pub fn reviews(&self) -> impl Iterator<Item = &Review> {
        self.pull_request.iter().flat_map(|pull| &pull.reviews)
    }
}
