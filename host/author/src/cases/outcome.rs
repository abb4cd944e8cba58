//! How a rule did on its cases.

use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RuleOutcome {
    pub rule_id: String,
    pub cases: Vec<CaseOutcome>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CaseOutcome {
    /// The case file, as the caller named it.
    pub file: String,
    pub line: u32,
    pub title: String,
    /// Empty if the case passed.
    pub faults: Vec<Fault>,
    pub fuel: u64,
    pub log: Vec<String>,
}

/// One way in which a case failed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fault {
    pub kind: FaultKind,
    /// In the case file.
    pub line: u32,
    pub message: String,
    /// The line of source in question, then a marker line for it.
    pub excerpt: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    /// A finding that no marker expects: a false alarm.
    Noisy,
    /// A marker that no finding answers.
    Missing,
    /// A trigger's shortcuts change what the rule finds.
    Narrowed,
    /// The case or the rule could not be run.
    Error,
}

impl RuleOutcome {
    pub fn failed(&self) -> usize {
        self.cases.iter().filter(|case| !case.faults.is_empty()).count()
    }
}

impl Fault {
    pub(super) fn error(line: u32, message: String) -> Self {
        Self { kind: FaultKind::Error, line, message, excerpt: Vec::new() }
    }
}
