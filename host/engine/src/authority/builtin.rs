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

pub const GENERATED: Reporter<'static> = Reporter {
    id: "lmp.generated",
    severity: Severity::Required,
    summary: "A person agrees before existing code is marked as generated, since most findings in it are then excused.",
    remediation: Some(
        "Remove the mark. If a tool now writes this code, ask a person to approve it.",
    ),
};

pub const CROSS_RUN: Reporter<'static> = Reporter {
    id: "lmp.cross-run",
    severity: Severity::Required,
    summary: "The base's tests pass on the change's code.",
    remediation: Some(
        "Restore the tests and correct the code. If what they expect is meant to change, say so plainly, and ask a person to approve it with `lmp approve --run-checks`.",
    ),
};

pub const REPAIRED: Reporter<'static> = Reporter {
    id: "review.test-repaired",
    severity: Severity::Advisory,
    summary: "A repair of a failing test corrects the test's own fault, and hides none of the code's.",
    remediation: Some("Say why the test was at fault, and not the code."),
};

pub const PASSES_ON_BASE: Reporter<'static> = Reporter {
    id: "review.test-passes-on-base",
    severity: Severity::Advisory,
    summary: "A test that comes with a change fails without it.",
    remediation: Some(
        "If it is to show that the change works, make it fail on the old code. A test that guards old behaviour is fine as it is.",
    ),
};

/// Those that a policy can set, and those that follow from a check's `cross-run`.
pub const OF_FILES: [Reporter<'static>; 4] = [SYNTAX, SUPPRESSION, UNREAD, GENERATED];
pub const OF_CHECKS: [Reporter<'static>; 3] = [CROSS_RUN, REPAIRED, PASSES_ON_BASE];
