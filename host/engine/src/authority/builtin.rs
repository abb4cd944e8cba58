//! The host's own rules, which are about its input rather than about code.

use lmp_evidence::Severity;

/// Who reports a finding, and what the Mind and the policy say about them.
#[derive(Clone, Copy)]
pub struct Reporter<'a> {
    pub id: &'a str,
    pub severity: Severity,
    pub summary: &'a str,
    pub remediation: Option<&'a str>,
}

pub const SYNTAX: Reporter<'static> = Reporter {
    id: "lmp.syntax",
    severity: Severity::Required,
    summary: "A file in a supported language parses, since no rule can check one that does not.",
    remediation: None,
};

pub const SUPPRESSION: Reporter<'static> = Reporter {
    id: "lmp.suppression",
    severity: Severity::Advisory,
    summary: "An `lmp-allow RULE: reason` comment is well formed and suppresses a finding.",
    remediation: Some("Correct the comment, or remove it."),
};

pub const UNREAD: Reporter<'static> = Reporter {
    id: "lmp.unread",
    severity: Severity::Required,
    summary: "Code, tests and the files that a required rule names can be read, since what was not read must not pass for clean.",
    remediation: None,
};

pub const ALL: [Reporter<'static>; 3] = [SYNTAX, SUPPRESSION, UNREAD];
