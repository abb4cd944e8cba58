//! The two findings that the host makes itself, being about its own input rather than about code.

use std::sync::Arc;

use lmp_evidence::Severity;
use lmp_sandbox::Finding;
use lmp_tree::{Span, Suppression};

use crate::locate::Reporter;
use crate::rules::{Bound, RuleSet};
use crate::view::Source;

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

pub fn syntax(source: &Source, span: Option<Span>, message: &str, hint: Option<&str>) -> Finding {
    let language = source.class.language.name();
    let cure = "Correct the syntax. If the file is not meant to parse, ask for it to be excluded in the policy.";
    Finding {
        span,
        message: format!("not valid {language}: {message}"),
        expected: Some(format!("a file that parses as {language}")),
        remediation: Some(hint.unwrap_or(cure).to_owned()),
        // Any edit of a broken file is unchecked code, so only the very same bytes are old.
        key: Some(source.sha256.clone()),
        ..Finding::default()
    }
}

/// What to say of a comment that suppresses nothing, unless its rule may speak in another run.
pub fn idle_comment(comment: &Suppression, all: &RuleSet, here: &[Arc<Bound>]) -> Option<Finding> {
    let rule = &comment.rule;
    let message = match &comment.problem {
        Some(problem) => format!("malformed lmp-allow, which suppresses nothing: {problem}"),
        None if !all.knows(rule) => {
            format!("lmp-allow names {rule}, which is not a rule of these Minds")
        }
        None if here.iter().any(|bound| bound.id() == rule && bound.variant.change) => return None,
        None => format!("unused lmp-allow: {rule} finds nothing here"),
    };
    Some(Finding {
        span: Some(comment.comment),
        message,
        expected: Some(
            "`lmp-allow RULE: reason`, on or above a statement with such a finding".into(),
        ),
        key: Some(format!("{rule}: {}", comment.reason)),
        ..Finding::default()
    })
}
