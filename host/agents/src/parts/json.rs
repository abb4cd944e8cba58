//! Entries in JSON settings, which may have comments and trailing commas.

use anyhow::{Context, Result, anyhow};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Map, Value};

use super::entry::{self, SERVER_NAME};
use super::part::{Part, Scaffold};

/// The `lending-mind` member of the object under this key.
pub struct ServerEntry(pub &'static str);

/// The elements that call `lmp hook HOST` in the lists under `hooks`, as an object by event.
pub struct HookEntries {
    pub host: &'static str,
    /// The file must say that it has version 1.
    pub versioned: bool,
}

impl Part for ServerEntry {
    fn read(&self, text: &str) -> Result<Option<Value>> {
        let servers = child(&Document::parse(text)?.top, self.0)?;
        Ok(servers.and_then(|servers| servers.get(SERVER_NAME)?.value()?.to_serde_value()))
    }

    fn write(&self, text: &str, value: &Value, scaffold: &mut Scaffold) -> Result<String> {
        let document = Document::parse(text)?;
        let servers = child_or_new(&document.top, self.0, scaffold)?;
        match servers.get(SERVER_NAME) {
            Some(entry) => entry.set_value(input(value)),
            None => drop(servers.append(SERVER_NAME, input(value))),
        }
        Ok(document.text())
    }

    fn remove(&self, text: &str, scaffold: &Scaffold) -> Result<String> {
        let document = Document::parse(text)?;
        if let Some(entry) =
            child(&document.top, self.0)?.and_then(|servers| servers.get(SERVER_NAME))
        {
            entry.remove();
        }
        prune(&document.top, self.0, scaffold);
        Ok(document.text())
    }

    fn updated(&self, found: &Value, ours: &Value, wanted: &Value) -> Option<Value> {
        entry::updated_server(found, ours, wanted)
    }
}

impl Part for HookEntries {
    fn read(&self, text: &str) -> Result<Option<Value>> {
        let document = Document::parse(text)?;
        let entries = self.find(&document)?.into_iter();
        let found: Map<_, _> =
            entries.filter_map(|(event, node)| Some((event, node.to_serde_value()?))).collect();
        Ok((!found.is_empty()).then_some(found.into()))
    }

    fn write(&self, text: &str, value: &Value, scaffold: &mut Scaffold) -> Result<String> {
        let document = Document::parse(text)?;
        let mut entries = value.as_object().cloned().unwrap_or_default();
        // In place, as a host may know its hooks by their position.
        for (event, node) in self.find(&document)? {
            match entries.remove(&event).zip(node.as_object()) {
                Some((entry, _)) if node.to_serde_value().as_ref() == Some(&entry) => {}
                Some((entry, old)) => drop(old.replace_with(input(&entry))),
                None => node.remove(),
            }
        }
        if self.versioned && document.top.get(VERSION).is_none() {
            document.top.append(VERSION, 1u32.into());
            scaffold.insert(VERSION.into());
        }
        let hooks = child_or_new(&document.top, HOOKS, scaffold)?;
        for (event, entry) in &entries {
            if hooks.get(event).is_none() {
                scaffold.insert(event.clone());
            }
            let list = hooks
                .array_value_or_create(event)
                .with_context(|| format!("`hooks.{event}` is not a list"))?;
            list.append(input(entry));
        }
        Ok(document.text())
    }

    fn remove(&self, text: &str, scaffold: &Scaffold) -> Result<String> {
        let document = Document::parse(text)?;
        for (event, node) in self.find(&document)? {
            node.remove();
            if let Some(hooks) = document.top.object_value(HOOKS) {
                prune(&hooks, &event, scaffold);
            }
        }
        prune(&document.top, HOOKS, scaffold);
        if scaffold.contains(VERSION)
            && document.top.get(HOOKS).is_none()
            && let Some(version) = document.top.get(VERSION)
        {
            version.remove();
        }
        Ok(document.text())
    }

    fn is_within(&self, found: &Value, ours: &Value) -> bool {
        found.as_object().into_iter().flatten().all(|(event, entry)| ours.get(event) == Some(entry))
    }

    fn updated(&self, found: &Value, ours: &Value, wanted: &Value) -> Option<Value> {
        entry::updated_hooks(found, ours, wanted)
    }
}

const HOOKS: &str = "hooks";
const VERSION: &str = "version";

impl HookEntries {
    fn find(&self, document: &Document) -> Result<Vec<(String, CstNode)>> {
        let call = format!(" hook {}", self.host);
        let calls_lmp = |node: &CstNode| {
            let entry = node.to_serde_value().unwrap_or_default().to_string();
            node.as_object().is_some() && entry.contains("lmp") && entry.contains(&call)
        };
        let mut found = Vec::new();
        for event in child(&document.top, HOOKS)?.iter().flat_map(CstObject::properties) {
            let name = event.decoded_name().unwrap_or_default();
            let entries = event.array_value().map(|list| list.elements()).unwrap_or_default();
            found.extend(entries.into_iter().filter(calls_lmp).map(|node| (name.clone(), node)));
        }
        Ok(found)
    }
}

struct Document {
    byte_order_mark: bool,
    /// Nodes hold their parents weakly, so this keeps the tree alive.
    root: CstRootNode,
    top: CstObject,
}

impl Document {
    fn parse(text: &str) -> Result<Self> {
        // Only what hosts accept: a file that they would refuse needs its owner's eye first.
        let options = ParseOptions {
            allow_comments: true,
            allow_trailing_commas: true,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let bare = text.strip_prefix('\u{feff}');
        let root = CstRootNode::parse(bare.unwrap_or(text), &options)
            .map_err(|cause| anyhow!("it is not JSON: {cause}"))?;
        let top = root.object_value_or_create().context("it does not hold a JSON object")?;
        Ok(Self { byte_order_mark: bare.is_some(), root, top })
    }

    fn text(&self) -> String {
        format!("{}{}", if self.byte_order_mark { "\u{feff}" } else { "" }, self.root)
    }
}

fn child(parent: &CstObject, key: &str) -> Result<Option<CstObject>> {
    let member = parent.get(key);
    member
        .map(|member| member.object_value().with_context(|| format!("`{key}` is not an object")))
        .transpose()
}

fn child_or_new(parent: &CstObject, key: &str, scaffold: &mut Scaffold) -> Result<CstObject> {
    Ok(child(parent, key)?.unwrap_or_else(|| {
        scaffold.insert(key.into());
        parent.object_value_or_set(key)
    }))
}

/// Removes a container that LMP made, unless it has come to hold anything, a comment included.
fn prune(parent: &CstObject, key: &str, scaffold: &Scaffold) {
    let bare =
        |node: CstNode| node.to_string().chars().all(|c| c.is_whitespace() || "{}[]".contains(c));
    if let Some(member) =
        parent.get(key).filter(|member| scaffold.contains(key) && member.value().is_some_and(bare))
    {
        member.remove();
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => {
            let mut members: Vec<_> =
                members.iter().map(|(key, value)| (key.clone(), input(value))).collect();
            // In the order in which people write them.
            members.sort_by_key(|(key, _)| (key != "matcher", key != "type", key != "command"));
            CstInputValue::Object(members)
        }
    }
}
