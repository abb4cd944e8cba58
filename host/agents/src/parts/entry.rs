//! Which entries are LMP's, and how to update one without losing what people have added.
//!
//! An entry is LMP's as long as it starts what LMP's started. Any other key is anyone's to add or change.

use serde_json::{Map, Value};

use crate::launch::{ROOT_VARIABLE, unguarded};

/// The name of the server's entry in every host's settings.
pub const SERVER_NAME: &str = "lending-mind";

/// The program and the arguments of a server's entry, which some hosts keep in one list.
pub fn command_line(entry: &Value) -> Vec<&str> {
    let words = [&entry["command"], &entry["args"]].into_iter().flat_map(|value| match value {
        Value::Array(words) => words.as_slice(),
        word => std::slice::from_ref(word),
    });
    words.filter_map(Value::as_str).collect()
}

pub fn updated_server(found: &Value, ours: &Value, wanted: &Value) -> Option<Value> {
    fn root(entry: &Value) -> Option<&Value> {
        entry.as_object()?.values().find_map(|variables| variables.get(ROOT_VARIABLE))
    }
    let same_root = root(ours).is_none_or(|ours| root(found) == Some(ours));
    (same_root && command_line(found) == command_line(ours)).then(|| merge(found, ours, wanted))
}

/// Each of the three holds one entry for each event.
pub fn updated_hooks(found: &Value, ours: &Value, wanted: &Value) -> Option<Value> {
    let call =
        ours.as_object()?.values().find_map(|entry| handlers(entry).first()?["command"].as_str());
    let is_ours =
        |handler: &Value| handler["command"].as_str().map(unguarded) == call.map(unguarded);
    let mut updated = wanted.clone();
    for (event, found) in found.as_object()? {
        let (ours, at) = (&ours[event], handlers(found).iter().position(is_ours)?);
        let Some(wanted) = wanted.get(event) else {
            updated[event] = found.clone();
            continue;
        };
        let (old, new) = (&handlers(ours)[0], &handlers(wanted)[0]);
        let mut handler = merge(&handlers(found)[at], old, new);
        handler["command"] = new["command"].clone();
        // People add hooks of their own to LMP's group.
        if found["hooks"].is_array() {
            let mut group = found["hooks"].clone();
            group[at] = handler;
            handler = merge(found, ours, wanted);
            handler["hooks"] = group;
        }
        updated[event] = handler;
    }
    Some(updated)
}

/// An event's entry is a group of handlers, or one by itself.
fn handlers(entry: &Value) -> &[Value] {
    entry["hooks"].as_array().map_or(std::slice::from_ref(entry), Vec::as_slice)
}

/// A three-way merge: what is still as in `old` becomes as in `new`, and what a person set stays.
fn merge(found: &Value, old: &Value, new: &Value) -> Value {
    let Some(members) = found.as_object() else {
        return if found == old { new.clone() } else { found.clone() };
    };
    let mut merged: Map<_, _> = new.as_object().cloned().unwrap_or_default();
    for (key, value) in members.iter().filter(|(key, value)| old.get(key) != Some(value)) {
        merged.insert(key.clone(), merge(value, &old[key], &new[key]));
    }
    merged.into()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_server_keeps_added_keys_and_loses_only_lmps_own() {
        let ours =
            json!({ "command": "/bin/lmp", "args": ["mcp"], "env": { ROOT_VARIABLE: "/p" } });
        let wanted = json!({ "command": "lmp", "args": ["mcp"] });
        let mut found = ours.clone();
        (found["trust"], found["env"]["LMP_LOG"]) = (true.into(), "info".into());
        assert_eq!(
            updated_server(&found, &ours, &wanted),
            Some(
                json!({ "command": "lmp", "args": ["mcp"], "trust": true, "env": { "LMP_LOG": "info" } })
            )
        );
        found["env"][ROOT_VARIABLE] = "/another".into();
        assert_eq!(updated_server(&found, &ours, &wanted), None);
    }

    #[test]
    fn a_hook_keeps_its_neighbours_and_its_timeout() {
        let group = |handlers: Value| json!({ "Stop": { "hooks": handlers } });
        let ours = group(json!([{ "command": "/bin/lmp hook codex", "timeout": 300 }]));
        let wanted = group(json!([{ "command": "lmp hook codex", "timeout": 300 }]));
        let edited =
            |command| group(json!([{ "command": "say" }, { "command": command, "timeout": 9 }]));
        let update = |command| updated_hooks(&edited(command), &ours, &wanted);
        assert_eq!(update("/bin/lmp hook codex"), Some(edited("lmp hook codex")));
        assert_eq!(update("nice /bin/lmp hook codex"), None);
    }
}
