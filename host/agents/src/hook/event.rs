//! What a host says on standard input.

use std::io::Read;
use std::path::PathBuf;

use serde_json::Value;

use crate::hosts::Host;
use crate::limits;

pub struct Event {
    /// `None` for one that LMP has nothing to say to.
    pub moment: Option<Moment>,
    pub session: String,
    /// Where the agent is working.
    pub folder: Option<PathBuf>,
    pub fields: Value,
}

/// In the order of a host's `events`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Start,
    /// A tool has run.
    Tool,
    /// The agent means to finish its turn.
    Stop,
}

/// What hosts call the argument that names a file.
const PATH_KEYS: [&str; 5] = ["file_path", "filePath", "path", "notebook_path", "files"];

/// The arguments that may hold a patch, and the lines of one that name a file.
const PATCH_KEYS: [&str; 4] = ["command", "input", "patch", "patchText"];
const PATCH_HEADERS: [&str; 3] = ["*** Add File: ", "*** Update File: ", "*** Move to: "];

/// Some hosts call the hook after every tool, and only its name tells what it did.
const WRITING_WORDS: [&str; 6] = ["write", "edit", "create", "replace", "insert", "patch"];

impl Event {
    /// What cannot be read counts as the end of a turn, which is the one event that must not be missed.
    pub fn read(input: impl Read) -> Self {
        let mut bytes = Vec::new();
        input.take(limits::EVENT_BYTES).read_to_end(&mut bytes).ok();
        let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes);
        let fields: Value = serde_json::from_slice(bytes).unwrap_or_default();

        let text = |names: &[&str]| names.iter().find_map(|name| fields[name].as_str());
        let moment = text(&["hook_event_name", "hookEventName"]).map_or(Some(Moment::Stop), moment);
        let interrupted = matches!(text(&["status"]), Some("aborted" | "error"));
        let session = text(&["conversation_id", "session_id", "sessionId"]).unwrap_or_default();
        let folder = text(&["cwd"]).or(fields["workspace_roots"][0].as_str()).map(PathBuf::from);
        Self {
            moment: moment.filter(|_| !interrupted),
            session: session.to_owned(),
            folder,
            fields,
        }
    }

    /// Why a session starts: `startup`, `resume`, `fork`, `compact` and so on.
    pub fn source(&self) -> &str {
        self.fields["source"].as_str().unwrap_or_default()
    }

    pub fn tool_wrote(&self) -> bool {
        let tool = self.fields["tool_name"].as_str().unwrap_or_default().to_lowercase();
        WRITING_WORDS.iter().any(|word| tool.contains(word))
    }

    /// The files that the tool was given, as it names them.
    pub fn tool_paths(&self) -> Vec<&str> {
        let (mut paths, mut pending) = (Vec::new(), vec![("input", &self.fields["tool_input"])]);
        while let Some((key, value)) = pending.pop() {
            match value {
                Value::Object(members) => {
                    pending.extend(members.iter().map(|(k, v)| (k.as_str(), v)))
                }
                Value::Array(items) => pending.extend(items.iter().map(|item| (key, item))),
                Value::String(path) if PATH_KEYS.contains(&key) => paths.push(path.as_str()),
                Value::String(patch) if PATCH_KEYS.contains(&key) => {
                    paths.extend(patch.lines().filter_map(|line| {
                        PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header))
                    }));
                }
                _ => {}
            }
        }
        paths
    }
}

fn moment(event: &str) -> Option<Moment> {
    let mut names = Host::all().filter_map(Host::hooks).map(|hooks| hooks.events);
    let at = names.find_map(|names| names.iter().position(|name| *name == event))?;
    Some([Moment::Start, Moment::Tool, Moment::Stop][at])
}
