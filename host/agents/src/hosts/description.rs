//! What there is to know about a host. Each starts from [`PLAIN`], and says what differs.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::launch::Launch;
use crate::limits;
use crate::reply::Reply;
use crate::site::Site;

pub struct Description {
    pub(crate) name: &'static str,
    /// Files and folders that show that a project uses it.
    pub(crate) marks: &'static [&'static str],
    /// Programs that show that the machine has it.
    pub(crate) programs: &'static [&'static str],
    pub(crate) server: Server,
    pub(crate) server_entry: fn(&Launch) -> Value,
    /// The file that it reads in this project, if that is not `AGENTS.md`.
    pub(crate) instructions: fn(&Site) -> Option<&'static str>,
    pub(crate) hooks: Option<Hooks>,
    /// The host whose file of hooks it reads, having none of its own.
    pub(crate) shares_hooks_of: Option<&'static str>,
    /// Where it runs no hook, though they are installed.
    pub(crate) gap: fn(&Site) -> Option<&'static str>,
}

pub enum Server {
    /// Under a key of the first of these files that exists, or else of the last.
    InProject { files: &'static [&'static str], key: &'static str },
    /// In the user's own settings. `field` is its name in `lmp init --json`.
    Pasted { field: &'static str, place: &'static str },
}

pub struct Hooks {
    pub file: &'static str,
    pub form: Form,
    /// Its names for the start of a session, the end of a tool's call, and the end of a turn.
    pub events: [&'static str; 3],
    /// The tools that read or write one file; `None` if it takes no matcher.
    pub file_tools: Option<&'static str>,
    /// Names the folder that it was started in.
    pub project_variable: Option<&'static str>,
    /// Puts a reply to the event of this name in its words.
    pub word: fn(&Reply, &str) -> Value,
    /// Whether the person sees a [`Reply::Tell`]. If not, the agent is asked to pass it on.
    pub shows_notices: fn() -> bool,
    /// Other hosts run these hooks as well as their own.
    pub run_by_others: bool,
    /// Knows its events, for a host that runs another's hooks.
    pub sent: fn(&Value) -> bool,
    /// The session that this start event's one was forked from.
    pub parent: fn(&Value) -> Option<String>,
    /// What keeps it from running the installed hooks at all, and what to do.
    pub obstacle: fn(&Site) -> Option<String>,
}

pub enum Form {
    /// Lists in JSON, by event. `entry` makes an element from a command, and whether it is for the end of a turn.
    Lists { entry: fn(&str, bool) -> Value, versioned: bool },
    /// A JavaScript module, made from the words of the command.
    Plugin(fn(&[&str]) -> String),
}

pub const PLAIN: Description = Description {
    name: "",
    marks: &[],
    programs: &[],
    server: Server::Pasted { field: "", place: "" },
    server_entry: |launch| launch.server(None),
    instructions: |_| None,
    hooks: None,
    shares_hooks_of: None,
    gap: |_| None,
};

/// Hooks in the form that Claude Code introduced.
pub const COMMON_HOOKS: Hooks = Hooks {
    file: "",
    form: Form::Lists {
        entry: |command, _| group(command, limits::HOOK_SECONDS),
        versioned: false,
    },
    events: ["SessionStart", "PostToolUse", "Stop"],
    file_tools: None,
    project_variable: None,
    word: Reply::in_common_form,
    shows_notices: || false,
    run_by_others: false,
    sent: |_| false,
    parent: |_| None,
    obstacle: |_| None,
};

pub fn group(command: &str, timeout: u32) -> Value {
    json!({ "hooks": [{ "type": "command", "command": command, "timeout": timeout }] })
}

/// The usual entry, for a host that wants to be told the transport.
pub fn typed_server(launch: &Launch, variable: Option<&str>) -> Value {
    let mut entry = launch.server(variable);
    entry["type"] = "stdio".into();
    entry
}

/// Says so if settings switch hooks off. Of the project's `files` and then the user's copy of the last,
/// the first that has the setting decides.
pub fn switched_off(site: &Site, files: &[&str], pointer: &str, off: bool) -> Option<String> {
    let users = std::env::home_dir().zip(files.last()).map(|(home, file)| home.join(file));
    let mut paths = files.iter().map(|file| site.root().join(file)).chain(users);
    let (value, path) = paths.find_map(|path| Some((setting(&path, pointer)?, path)))?;
    let (key, file) = (pointer[1..].replace('/', "."), site.name_of(&path));
    (value == off).then(|| format!("`{key}` in {file} switches them off; remove that"))
}

fn setting(file: &Path, pointer: &str) -> Option<bool> {
    let text = fs::read_to_string(Some(file).filter(|file| file.is_file())?).ok()?;
    let root = jsonc_parser::cst::CstRootNode::parse(&text, &Default::default()).ok()?;
    root.value()?.to_serde_value()?.pointer(pointer)?.as_bool()
}
