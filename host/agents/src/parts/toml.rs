//! The server's table in TOML settings.

use anyhow::{Context, Result, anyhow};
use serde_json::Value;
use toml_edit::{DocumentMut, InlineTable, Item, Table};

use super::entry::{self, SERVER_NAME};
use super::part::{Part, Scaffold};

/// The `lending-mind` table of the table under this key.
pub struct ServerTable(pub &'static str);

impl Part for ServerTable {
    fn read(&self, text: &str) -> Result<Option<Value>> {
        let settings: ::toml::Table =
            ::toml::from_str(text).map_err(|cause| not_toml(cause.message()))?;
        let entry = settings.get(self.0).and_then(|servers| servers.get(SERVER_NAME));
        Ok(entry.map(serde_json::to_value).transpose()?)
    }

    fn write(&self, text: &str, value: &Value, scaffold: &mut Scaffold) -> Result<String> {
        edit(text, |document| {
            let servers = document.entry(self.0).or_insert_with(|| {
                scaffold.insert(self.0.into());
                let mut headless = Table::new();
                headless.set_implicit(true);
                headless.into()
            });
            let mut entry = inline(value);
            if let Some(table) = entry.as_inline_table_mut() {
                table.sort_values_by(|a, _, b, _| (a != "command").cmp(&(b != "command")));
            }
            let mut entry = Item::Value(entry);
            if servers.is_table() {
                entry = entry.into_table().map_or_else(|item| item, Item::Table);
            }
            let servers = servers
                .as_table_like_mut()
                .with_context(|| format!("`{}` is not a table", self.0))?;
            servers.insert(SERVER_NAME, entry);
            Ok(())
        })
    }

    fn remove(&self, text: &str, scaffold: &Scaffold) -> Result<String> {
        edit(text, |document| {
            let Some(servers) = document.get_mut(self.0).and_then(Item::as_table_like_mut) else {
                return Ok(());
            };
            let entry = servers.remove(SERVER_NAME);
            if servers.is_empty() && scaffold.contains(self.0) {
                document.remove(self.0);
            }
            // The parser gives a table the comments above it, but LMP wrote none.
            let above =
                entry.as_ref().and_then(|entry| entry.as_table()?.decor().prefix()?.as_str());
            if let Some(comments) = above.filter(|text| text.contains('#')) {
                let trailing = format!(
                    "{}\n{}",
                    comments.trim_end(),
                    document.trailing().as_str().unwrap_or_default()
                );
                document.set_trailing(trailing);
            }
            Ok(())
        })
    }

    fn updated(&self, found: &Value, ours: &Value, wanted: &Value) -> Option<Value> {
        entry::updated_server(found, ours, wanted)
    }
}

fn edit(text: &str, change: impl FnOnce(&mut DocumentMut) -> Result<()>) -> Result<String> {
    let mut document = text.parse::<DocumentMut>().map_err(|cause| not_toml(cause.message()))?;
    change(&mut document)?;
    let edited = document.to_string();
    // The editor writes LF whatever it read.
    Ok(if text.contains("\r\n") {
        edited.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        edited
    })
}

fn not_toml(cause: &str) -> anyhow::Error {
    anyhow!("it is not TOML: {cause}")
}

fn inline(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(items) => items.iter().map(inline).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, value)| (key, inline(value))).collect::<InlineTable>().into()
        }
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => whole.into(),
            None => number.as_f64().unwrap_or_default().into(),
        },
        other => other.as_str().unwrap_or_default().into(),
    }
}
