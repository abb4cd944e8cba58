//! The two sides of a change.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Before the change, or after it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Base,
    Head,
}
