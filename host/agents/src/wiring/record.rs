//! `.lmp_telemetry/host-integrations.json`: what onboarding did, so that just that can be undone.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::item::Item;
use super::manager::Manager;
use super::report::Outcome;
use crate::parts::Scaffold;
use crate::site::{Kind, STATE_FOLDER, Site};

const FILE: &str = "host-integrations.json";
const VERSION: u32 = 1;

/// Its paths are for reading and comparing. Which file an item lives in is never taken from here.
#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    pub integrations: Vec<Integration>,
    /// Files and folders that were not there before.
    pub created: BTreeSet<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Integration {
    #[serde(flatten)]
    pub outcome: Outcome,
    /// Absent where LMP wrote nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub added: Option<Added>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Added {
    pub value: Value,
    pub scaffold: Scaffold,
    /// The `lmp` that wrote it.
    pub program: String,
    /// While the write is under way: LMP's earlier value, which the file may still have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<Value>,
}

impl Record {
    pub fn load(site: &Site) -> Result<Self> {
        let unusable = || {
            format!(
                "cannot use {STATE_FOLDER}/{FILE}; mend it, or delete it and run `lmp init` again"
            )
        };
        let Some(text) =
            site.read(&site.root().join(STATE_FOLDER).join(FILE)).with_context(unusable)?
        else {
            return Ok(Self {
                version: VERSION,
                integrations: Vec::new(),
                created: BTreeSet::new(),
            });
        };
        let document: Value = serde_json::from_str(&text).with_context(unusable)?;
        let version = document["version"].as_u64().unwrap_or_default();
        ensure!(
            version <= VERSION.into(),
            "{STATE_FOLDER}/{FILE} has version {version}; upgrade lmp to use it"
        );
        let mut record: Self = serde_json::from_value(document).with_context(unusable)?;
        // The first release filed Husky's script under Git's own hook.
        for Integration { outcome, .. } in &mut record.integrations {
            if outcome.file.ends_with(".husky/pre-commit") {
                outcome.item = Item::Manager(Manager::Husky);
            }
        }
        Ok(record)
    }

    pub fn save(&self, site: &Site) -> Result<()> {
        let (path, text) = (site.state_folder()?.join(FILE), serde_json::to_string_pretty(self)?);
        site.sweep(&path);
        site.write(&path, &(text + "\n"), Kind::Text).with_context(|| site.name_of(&path))
    }

    pub fn items(&self) -> Vec<Item> {
        self.integrations.iter().map(|entry| entry.outcome.item).collect()
    }

    pub fn added(&self, item: Item) -> Option<&Added> {
        self.integrations.iter().find(|entry| entry.outcome.item == item)?.added.as_ref()
    }

    /// Without `added`, what was added earlier is still remembered.
    pub fn note(&mut self, outcome: Outcome, added: Option<Added>) {
        let added = added.or_else(|| self.added(outcome.item).cloned());
        let entry = Integration { outcome, added };
        match self.integrations.iter_mut().find(|known| known.outcome.item == entry.outcome.item) {
            Some(known) => *known = entry,
            None => self.integrations.push(entry),
        }
    }

    pub fn forget(&mut self, item: Item) {
        self.integrations.retain(|entry| entry.outcome.item != item);
    }
}
