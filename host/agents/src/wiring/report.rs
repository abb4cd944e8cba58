//! What onboarding tells the person.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::item::Item;

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub(crate) integrations: Vec<Outcome>,
    #[serde(flatten, serialize_with = "by_field")]
    pub(crate) pasted: Vec<Pasted>,
    pub(crate) notes: Vec<String>,
}

/// What to add to settings that are not the project's to write.
#[derive(Debug)]
pub struct Pasted {
    pub field: &'static str,
    pub place: &'static str,
    pub settings: Value,
}

fn by_field<S: Serializer>(pasted: &[Pasted], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pasted.iter().map(|one| (one.field, &one.settings)))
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
        for Pasted { place, settings, .. } in &self.pasted {
            writeln!(f, "Add this to {place}:\n{settings:#}")?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))
    }
}
