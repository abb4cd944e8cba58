//! The findings that the host makes itself.

use std::sync::Arc;

use lmp_sandbox::Finding;
use lmp_tree::{Language, Span, Suppression, Tree};

use super::locate::Locator;
use super::located::Located;
use crate::authority::builtin::Reporter;
use crate::authority::{Bound, RuleSet};
use crate::select::Source;

pub fn syntax(source: &Source, span: Option<Span>, message: &str, hint: Option<&str>) -> Finding {
    let language = source.class.language.name();
    let fix = "Correct the syntax. If the file is not meant to parse, ask for the policy to lower lmp.syntax for its path.";
    Finding {
        span,
        message: format!("not valid {language}: {message}"),
        expected: Some(format!("a file that parses as {language}")),
        remediation: Some(hint.unwrap_or(fix).to_owned()),
        // Any edit of a broken file is unchecked code, so only the very same bytes are old.
        key: Some(source.sha256.clone()),
        ..Finding::default()
    }
}

/// What to say of a comment that suppresses nothing, unless its rule may speak in another run.
pub fn unused_comment(
    comment: &Suppression,
    all: &RuleSet,
    here: &[Arc<Bound>],
) -> Option<Finding> {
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

/// A file that was not read. It is known by its SHA-256, since any edit of it is unchecked too.
pub fn unread(by: Reporter<'_>, path: &str, sha256: &str, message: String, fix: &str) -> Located {
    let found = Finding {
        message,
        expected: Some("a file that LMP can read".into()),
        remediation: Some(fix.to_owned()),
        key: Some(sha256.to_owned()),
        ..Finding::default()
    };
    of_whole_file(by, path, &found)
}

/// The file at `path` makes `marked` count as generated, and with it all that `key` names.
pub fn generated(by: Reporter<'_>, path: &str, marked: &str, key: &str) -> Located {
    let found = Finding {
        message: format!("This change marks existing code as generated: {marked}"),
        key: Some(key.to_owned()),
        ..Finding::default()
    };
    Located { needs_approval: true, ..of_whole_file(by, path, &found) }
}

fn of_whole_file(by: Reporter<'_>, path: &str, found: &Finding) -> Located {
    let nothing = Tree::text_only(path, Language::Text, String::new(), false);
    Locator::new(&nothing, &[], &[], false).locate(by, found)
}
