//! OpenAI's Codex CLI.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use lmp_trust::Digest;
use serde_json::{Value, json};

use super::description::{COMMON_HOOKS, Description, Hooks, PLAIN, Server};
use crate::launch::Launch;
use crate::limits;
use crate::site::Site;

const SETTINGS: &str = ".codex/config.toml";
const HOOKS: &str = ".codex/hooks.json";

pub static HOST: Description = Description {
    name: "codex",
    marks: &[".codex"],
    programs: &["codex"],
    server: Server::InProject { files: &[SETTINGS], key: "mcp_servers" },
    server_entry,
    hooks: Some(Hooks {
        file: HOOKS,
        file_tools: Some("apply_patch"),
        parent,
        obstacle,
        ..COMMON_HOOKS
    }),
    gap,
    ..PLAIN
};

fn server_entry(launch: &Launch) -> Value {
    let mut entry = launch.server(None);
    // Hooks get these, and a server only on request. Both must find the same keys and caches.
    entry["env_vars"] = json!(["LMP_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"]);
    entry
}

/// Only the first line of the transcript names it.
fn parent(event: &Value) -> Option<String> {
    let path = event["transcript_path"].as_str().filter(|path| Path::new(path).is_file())?;
    let transcript = BufReader::new(File::open(path).ok()?.take(limits::EVENT_BYTES));
    let first: Value = serde_json::from_str(&transcript.lines().next()?.ok()?).ok()?;
    first["payload"]["forked_from_id"].as_str().map(str::to_owned)
}

fn gap(site: &Site) -> Option<&'static str> {
    let is_tracked = |file| site.is_tracked(&site.root().join(file)).unwrap_or(false);
    (site.git().is_some() && !is_tracked(SETTINGS) && !is_tracked(HOOKS)).then_some(
        "Codex runs no hook in a new worktree (--worktree) until a file of .codex is committed",
    )
}

/// Codex skips, without a word, each hook whose hash the user's settings do not list.
fn obstacle(site: &Site) -> Option<String> {
    // In a linked worktree it runs the main checkout's hooks.
    let main = site
        .git()
        .filter(|git| git.git_dir() != git.common_dir())
        .and_then(|git| Some(lmp_engine::resolve(git.common_dir()).parent()?.join(git.prefix())));
    let file = main.as_deref().unwrap_or(site.root()).join(HOOKS);
    let read = |path: &Path| fs::read_to_string(Some(path).filter(|path| path.is_file())?).ok();
    let hooks: Option<Value> = read(&file).and_then(|text| serde_json::from_str(&text).ok());
    let hashes = hashes(&file, &hooks.unwrap_or_default());
    if hashes.is_empty() {
        let file = file.display();
        return Some(format!("Codex reads {file}, and finds none of LMP's; run `lmp init` there"));
    }

    let home = std::env::var_os("CODEX_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(std::env::home_dir()?.join(".codex")));
    let text = home.and_then(|home| read(&home.join("config.toml"))).unwrap_or_default();
    let settings = json!(toml::from_str::<toml::Table>(&text).unwrap_or_default());
    let runs = |(key, hash): &(String, String)| {
        let state = &settings["hooks"]["state"][key];
        state["trusted_hash"] == **hash && state["enabled"] != false
    };
    if settings["features"]["hooks"] == false {
        return Some("`features.hooks` in Codex's settings switches them off; remove that".into());
    }
    let untrusted = "Codex skips new and changed hooks; start it here, and trust them with /hooks";
    (!hashes.iter().all(runs)).then(|| untrusted.to_owned())
}

/// The key and the hash by which Codex knows each of LMP's hooks.
fn hashes(file: &Path, settings: &Value) -> Vec<(String, String)> {
    fn elements(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
        list.as_array().into_iter().flatten().enumerate()
    }
    let mut hashes = Vec::new();
    let names = ["session_start", "post_tool_use", "stop"];
    for (event, name) in COMMON_HOOKS.events.into_iter().zip(names) {
        for (outer, group) in elements(&settings["hooks"][event]) {
            for (inner, hook) in elements(&group["hooks"]) {
                if !hook["command"].as_str().is_some_and(|call| call.contains(" hook codex")) {
                    continue;
                }
                let mut hook = hook.clone();
                hook["async"] = (hook["async"] == true).into();
                let mut identity = json!({ "event_name": name, "hooks": [hook] });
                if let Some(matcher) = group.get("matcher") {
                    identity["matcher"] = matcher.clone();
                }
                identity.sort_all_objects();
                let hash = Digest::of(identity.to_string().as_bytes()).to_string();
                hashes.push((format!("{}:{name}:{outer}:{inner}", file.display()), hash));
            }
        }
    }
    hashes
}
