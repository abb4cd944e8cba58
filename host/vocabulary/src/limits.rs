//! The limits on a rule that a Mind stores, or is held to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Compiling cannot be interrupted, so size is what bounds it. Most rules are under 100 KiB.
pub const MAX_COMPONENT_BYTES: usize = 4 << 20;

/// What a Mind may set for one rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct Limits {
    /// A multiple of the standard fuel, which grows with the input.
    pub fuel: u32,
    /// Linear memory, in mebibytes.
    #[serde(alias = "memory-mib")]
    pub memory_mib: u32,
    /// Findings in one file. A whole change may have ten times as many.
    pub findings: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { fuel: 1, memory_mib: 128, findings: 10_000 }
    }
}

impl Limits {
    /// The hard caps. A call never gets more, whatever it is asked to allow.
    pub const MAX: Self = Self { fuel: 16, memory_mib: 256, findings: 100_000 };

    /// Refuses values that a call would not honour.
    pub fn validate(&self) -> Result<(), LimitError> {
        [
            ("fuel", self.fuel, Self::MAX.fuel),
            ("memory-mib", self.memory_mib, Self::MAX.memory_mib),
            ("findings", self.findings, Self::MAX.findings),
        ]
        .into_iter()
        .find(|&(_, value, max)| !(1..=max).contains(&value))
        .map_or(Ok(()), |(name, value, max)| Err(LimitError { name, value, max }))
    }

    /// These limits, within the caps.
    pub fn capped(&self) -> Self {
        Self {
            fuel: self.fuel.clamp(1, Self::MAX.fuel),
            memory_mib: self.memory_mib.clamp(1, Self::MAX.memory_mib),
            findings: self.findings.clamp(1, Self::MAX.findings),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the limit `{name}` is {value}, and must be from 1 to {max}")]
pub struct LimitError {
    pub name: &'static str,
    pub value: u32,
    pub max: u32,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_past_the_caps_are_refused_by_name_and_never_honoured() {
        let greedy = Limits { memory_mib: 4096, ..Limits::default() };
        let message = greedy.validate().unwrap_err().to_string();
        assert!(message.contains("memory-mib") && message.contains("256"), "{message}");
        assert_eq!(greedy.capped().memory_mib, 256);
        assert!(Limits { fuel: 0, ..Limits::default() }.validate().is_err());
        assert!(Limits::MAX.validate().is_ok());
    }
}
