//! LMP's part of a file that is someone else's.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;

/// Finds, writes and removes that part, as text to text, leaving all else as it was.
pub trait Part {
    /// What is there now. An error means that the file must be left alone.
    fn read(&self, text: &str) -> Result<Option<Value>>;

    /// Adds the part or replaces it, and notes what had to be made to hold it.
    fn write(&self, text: &str, value: &Value, scaffold: &mut Scaffold) -> Result<String>;

    /// Takes the part out, and with it whatever of the scaffold nothing else has come to use.
    fn remove(&self, text: &str, scaffold: &Scaffold) -> Result<String>;

    /// Whether all that was `found` is as LMP would write it in `ours`.
    fn is_within(&self, found: &Value, ours: &Value) -> bool {
        found == ours
    }

    /// What was `found` brought up to `wanted`, if it began as `ours`. What people have added stays.
    fn updated(&self, found: &Value, ours: &Value, wanted: &Value) -> Option<Value> {
        (found == ours).then(|| wanted.clone())
    }
}

/// Names of containers and separators, meaningful only to the [`Part`] that made them.
pub type Scaffold = BTreeSet<String>;
