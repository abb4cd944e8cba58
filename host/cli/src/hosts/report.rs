//! What onboarding tells the person.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::item::Item;

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub(super) integrations: Vec<Outcome>,
    /// What to add to Claude Desktop's settings, which are not the project's to write.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) claude_desktop: Option<Value>,
    pub(super) notes: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outcome {
    #[serde(flatten)]
    pub item: Item,
    pub file: String,
    pub status: Status,
    /// Why it was left alone, and what to do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Added,
    Updated,
    Unchanged,
    Removed,
    /// Someone else's entry stands where LMP's would.
    Conflict,
    /// The file cannot be parsed, read or written.
    Skipped,
}

impl Report {
    /// Whether something that was asked for was not done.
    pub fn has_conflicts(&self) -> bool {
        self.integrations
            .iter()
            .any(|outcome| matches!(outcome.status, Status::Conflict | Status::Skipped))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width =
            self.integrations.iter().map(|outcome| outcome.file.chars().count()).max().unwrap_or(0);
        for Outcome { item, file, status, reason } in &self.integrations {
            let status = format!("{status:?}").to_lowercase();
            writeln!(f, "{status:9}  {file:width$}  {item}")?;
            for line in reason.iter().flat_map(|reason| reason.lines()) {
                writeln!(f, "{:9}  {line}", "")?;
            }
        }
        if let Some(settings) = &self.claude_desktop {
            writeln!(
                f,
                "For Claude Desktop, add this to claude_desktop_config.json (Settings, Developer, Edit Config):"
            )?;
            writeln!(f, "{settings:#}")?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))
    }
}
