//! What rules are given and what they return. Each type mirrors the one in `rule.wit`.

use lmp_tree::Span;
use lmp_vocabulary::{Side, Trigger};
use serde::{Deserialize, Serialize};

/// What a rule says about itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    pub id: String,
    /// Markdown. The first paragraph is the summary.
    pub docs: String,
    /// A JSON Schema for the options.
    pub options_schema: String,
}

/// When a rule wants to be called, given its options.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub triggers: Vec<Trigger>,
    /// The rule wants `check-change` called.
    pub change: bool,
    /// The rule has nothing to say without a base.
    pub needs_base: bool,
    /// Globs of the files that `check-change` asks to reach.
    pub context: Vec<String>,
}

/// Something that a rule found. Its text is the rule's, and so untrusted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// What the finding is about.
    pub node: Option<u32>,
    /// What to show, if not all of `node`. With neither, the finding is about the whole file.
    pub span: Option<Span>,
    pub message: String,
    pub observed: Option<String>,
    pub expected: Option<String>,
    pub remediation: Option<String>,
    pub related: Vec<Related>,
    /// Identifies the finding within its file, in place of the node.
    pub key: Option<String>,
    /// A size. A finding that has one is new only when it rose.
    pub measure: Option<u32>,
    pub marks: Marks,
    pub fix: Option<Fix>,
}

/// Edits that would mend a finding: each a span and its new text, in order and apart.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fix {
    pub edits: Vec<(Span, String)>,
    pub safe: bool,
}

/// Another place that explains a finding. The sandbox can validate its span only when it is in
/// the file of a `check-file` call, which is when `path` is `None`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Related {
    pub path: Option<String>,
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Marks {
    /// The span holds a secret.
    pub sensitive: bool,
    /// Only a person can settle the finding.
    pub needs_approval: bool,
    /// The finding is advisory whatever the rule's severity.
    pub uncertain: bool,
}

/// The result of `check-file`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileOutput {
    pub findings: Vec<Finding>,
    /// Bytes that only the same rule reads, in `check-change`.
    pub facts: Option<Vec<u8>>,
}

/// A finding from `check-change`. Its path, node and spans are not validated.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangeFinding {
    pub side: Side,
    pub path: String,
    pub finding: Finding,
}

/// One side of a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub path: String,
    pub language: String,
    pub test: bool,
    /// False if the file has no text, or should have a tree and has none.
    pub analysed: bool,
    pub facts: Option<Vec<u8>>,
}

/// What stands at a path, whether or not it is text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stat {
    pub kind: &'static str,
    pub size: u64,
    pub sha256: String,
}

/// A file that was added (no base), deleted (no head), edited or renamed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChangedFile {
    pub base: Option<Version>,
    pub head: Option<Version>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    /// False when a whole workspace is judged: every file then stands as added.
    pub has_base: bool,
    pub files: Vec<ChangedFile>,
}
