//! What a host says on standard input.

use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;

use serde_json::Value;

use super::limits;
use crate::hosts::Host;

pub struct Event {
    pub moment: Moment,
    pub session: String,
    /// Where the agent is working.
    pub folder: Option<PathBuf>,
    /// A hook has already sent the agent back in this turn.
    pub sent_back: bool,
    /// The host, where its fields give it away.
    pub sender: Option<Host>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Start,
    /// The agent means to finish its turn.
    Stop,
    Other,
}

impl Event {
    /// What cannot be read counts as the end of a turn, which is the one event that must not be missed.
    pub fn from_stdin() -> Self {
        let (stdin, mut bytes) = (io::stdin(), Vec::new());
        if !stdin.is_terminal() {
            stdin.take(limits::EVENT_BYTES).read_to_end(&mut bytes).ok();
        }
        let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes);
        Self::new(&serde_json::from_slice(bytes).unwrap_or_default())
    }

    fn new(fields: &Value) -> Self {
        let text = |names: &[&str]| names.iter().find_map(|name| fields[name].as_str());
        let interrupted = matches!(text(&["status"]), Some("aborted" | "error"));
        let moment = match text(&["hook_event_name", "hookEventName"]) {
            Some("SessionStart" | "sessionStart") => Moment::Start,
            Some("Stop" | "stop" | "AfterAgent") | None if !interrupted => Moment::Stop,
            _ => Moment::Other,
        };
        let senders = [("cursor_version", Host::Cursor), ("hookEventName", Host::Vscode)];
        Self {
            moment,
            session: text(&["conversation_id", "session_id", "sessionId"])
                .unwrap_or_default()
                .to_owned(),
            folder: text(&["cwd"]).or(fields["workspace_roots"][0].as_str()).map(PathBuf::from),
            sent_back: fields["stop_hook_active"] == true
                || fields["loop_count"].as_u64() > Some(0),
            sender: senders.into_iter().find_map(|(field, host)| fields.get(field).map(|_| host)),
        }
    }
}
