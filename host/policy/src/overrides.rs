//! The entries by which a policy changes a Mind's rules.

use std::collections::BTreeMap;
use std::fmt;

use lmp_mind::{Level, Options, Patterns, Rule, Severity, options_json};
use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct RuleOverride {
    pub severity: Option<Level>,
    /// They replace the Mind's key by key.
    pub options: Options,
}

impl fmt::Display for RuleOverride {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity =
            self.severity.map(|level| level.severity().map_or("off", Severity::name).to_owned());
        let options =
            (!self.options.is_empty()).then(|| format!("options {}", options_json(&self.options)));
        f.write_str(&severity.into_iter().chain(options).collect::<Vec<_>>().join(", "))
    }
}

/// By rule id or `family.*`, which sorts before the rules that it covers.
pub type RuleOverrides = BTreeMap<String, RuleOverride>;

/// Overrides for some paths.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Override {
    pub paths: Patterns,
    pub rules: RuleOverrides,
}

impl Override {
    pub fn affects(&self, rule: &Rule) -> bool {
        !rule.locked && self.rules.keys().any(|key| covers(key, &rule.id))
    }
}

/// A place where the policy names something of a Mind's.
#[derive(Clone, Debug)]
pub(crate) struct Mention {
    pub(crate) kind: Mentioned,
    pub(crate) name: String,
    pub(crate) offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mentioned {
    Override,
    BackedRule,
    Check,
}

pub(crate) fn covers(key: &str, id: &str) -> bool {
    key.strip_suffix('*').map_or(key == id, |family| id.starts_with(family))
}
