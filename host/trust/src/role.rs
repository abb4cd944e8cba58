//! What a key is for.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Signs named Minds.
    Publisher,
    /// Signs approvals.
    Approver,
    /// Signs evidence.
    Attester,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Publisher, Self::Approver, Self::Attester];

    pub fn name(self) -> &'static str {
        match self {
            Self::Publisher => "publisher",
            Self::Approver => "approver",
            Self::Attester => "attester",
        }
    }

    /// The environment variable through which CI supplies a key for this role.
    pub fn variable(self) -> &'static str {
        match self {
            Self::Publisher => "LMP_PUBLISHER_KEY",
            Self::Approver => "LMP_APPROVER_KEY",
            Self::Attester => "LMP_ATTESTER_KEY",
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Role {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let role = Self::ALL.into_iter().find(|role| role.name() == text);
        role.ok_or("expected publisher, approver or attester")
    }
}
