//! The files as they stood when an agent's work began.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A commit and what was uncommitted on top of it. As a base, it makes new only what the agent did.
///
/// It quotes source, so it is for its owner's eyes alone. The secrets that rules find are cut out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Start {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    /// None before the first commit, and outside Git.
    pub(crate) commit: Option<String>,
    pub(crate) deleted: Vec<String>,
    pub(crate) files: BTreeMap<String, SavedFile>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedFile {
    /// Git's name for its contents, which shows whether it has been edited since.
    pub id: Option<String>,
    /// None if it is not text, or there was no room for it.
    pub text: Option<Vec<Piece>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Piece {
    Text(String),
    Secret { sha256: String, length: u16 },
}

const VERSION: u32 = 1;

impl Start {
    pub(crate) fn at(commit: Option<String>) -> Self {
        Self { version: VERSION, commit, deleted: Vec::new(), files: BTreeMap::new() }
    }

    pub(crate) fn is_a_commit(&self) -> bool {
        self.deleted.is_empty() && self.files.is_empty()
    }
}

fn known_version<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        version @ ..=VERSION => Ok(version),
        _ => Err(serde::de::Error::custom("a later lmp recorded this start; upgrade lmp")),
    }
}
