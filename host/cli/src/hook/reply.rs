//! A hook's answer, in each host's words.

use serde_json::{Value, json};

use crate::hosts::Host;

pub enum Reply {
    Proceed,
    /// The agent may finish, and the person is told this.
    Tell(String),
    /// The agent is to go on, with this.
    SendBack(String),
}

impl Reply {
    pub fn for_host(&self, host: Host) -> Value {
        match (self, host) {
            (Self::Proceed, _) => json!({}),
            // Cursor's stop hook has no field for the person, who finds standard error in its hooks log.
            (Self::Tell(_), Host::Cursor) => json!({}),
            (Self::Tell(text), _) => json!({ "systemMessage": text }),
            (Self::SendBack(text), Host::Cursor) => json!({ "followup_message": text }),
            // Copilot's command line reads the same file of hooks as VS Code, but looks at the top level.
            (Self::SendBack(text), Host::Vscode) => json!({
                "decision": "block",
                "reason": text,
                "hookSpecificOutput": { "hookEventName": "Stop", "decision": "block", "reason": text },
            }),
            (Self::SendBack(text), _) => json!({ "decision": "block", "reason": text }),
        }
    }
}
