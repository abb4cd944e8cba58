//! A hook's answer, before it is put in a host's words.

use serde_json::{Value, json};

pub enum Reply {
    Proceed,
    /// The agent is given this beside whatever else it gets.
    Inform(String),
    /// The agent may finish, and the person is told this.
    Tell(String),
    /// The agent is to go on, with this.
    SendBack(String),
}

impl Reply {
    /// The form that Claude Code introduced and most hosts follow.
    pub fn in_common_form(&self, event: &str) -> Value {
        match self {
            Self::Proceed => json!({}),
            Self::Inform(text) => {
                json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } })
            }
            Self::Tell(text) => json!({ "systemMessage": text }),
            Self::SendBack(text) => json!({ "decision": "block", "reason": text }),
        }
    }
}
