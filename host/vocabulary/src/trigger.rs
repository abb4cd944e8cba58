//! What wakes a rule.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// When to call `check-file`, and with which nodes. Every condition must hold; an empty list or a
/// zero sets none. With neither kinds nor classes, the trigger selects the root.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Trigger {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub languages: Vec<String>,
    /// Globs, one of which matches the path.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// Strings, one of which occurs in the text, ASCII case aside.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub text: Vec<String>,
    /// The node has one of these kinds or one of the `classes`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kinds: Vec<u16>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<u8>,
    /// The node has one of these names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
    #[serde(skip_serializing_if = "is_zero")]
    pub with_flags: u32,
    #[serde(skip_serializing_if = "is_zero")]
    pub without_flags: u32,
    #[serde(skip_serializing_if = "is_zero")]
    pub min_lines: u32,
    /// At least `min_inside` nodes below the node have one of these classes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub inside: Vec<u8>,
    #[serde(skip_serializing_if = "is_zero")]
    pub min_inside: u32,
}

impl Trigger {
    /// The same nodes, without the conditions that only save work.
    pub fn without_shortcuts(&self) -> Self {
        Self { text: Vec::new(), min_lines: 0, inside: Vec::new(), min_inside: 0, ..self.clone() }
    }
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}
