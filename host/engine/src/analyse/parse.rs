//! Reads a file as far as it can be read, and says how far that was.

use std::sync::Arc;

use lmp_tree::{Language, Limit, ParseError, Role, Tree};

use super::analysis::Reading;
use super::builtin;
use crate::limits;
use crate::select::Source;

/// A file made ready for rules.
pub struct Parsed {
    /// Only a root, unless `reading` is [`Reading::Tree`].
    pub tree: Arc<Tree>,
    pub reading: Reading,
    pub syntax: Option<lmp_sandbox::Finding>,
}

pub fn parse(source: &Source) -> Parsed {
    let Source { path, class, test, .. } = source;
    let flat = |text: String, reading, syntax| Parsed {
        tree: Arc::new(Tree::text_only(path, class.language, text, *test)),
        reading,
        syntax,
    };
    let has_grammar = matches!(class.role, Role::Source | Role::Data | Role::Lockfile);
    let text = match lmp_tree::decode(&source.bytes, class.language) {
        Ok(text) if class.role == Role::Data && source.bytes.len() as u64 > limits::DATA_BYTES => {
            let reason = format!("larger than {} MiB", limits::DATA_BYTES >> 20);
            return flat(text, Reading::Unreadable(reason), None);
        }
        Ok(text) if has_grammar => text,
        Ok(text) => return flat(text, Reading::Text, None),
        // What its own language refuses may still be plain text, and hold a secret.
        Err(error) => {
            return match (class.role, lmp_tree::decode(&source.bytes, Language::Text)) {
                (Role::Source, text) => {
                    let found = builtin::syntax(source, None, &error.to_string(), None);
                    flat(text.unwrap_or_default(), Reading::Broken, Some(found))
                }
                (_, Ok(text)) => flat(text, Reading::Unreadable(error.to_string()), None),
                (_, Err(_)) => flat(String::new(), Reading::Binary, None),
            };
        }
    };
    let failure = match lmp_tree::parse(path, *class, text, *test) {
        Ok(tree) => return Parsed { reading: reading_of(&tree), tree: tree.into(), syntax: None },
        Err(failure) => failure,
    };
    let reason = failure.error.to_string();
    match &failure.error {
        ParseError::Syntax { span, message, hint } if must_parse(source, &failure.text) => {
            let span = Some(*span).filter(|span| failure.text.get(span.range()).is_some());
            let found = builtin::syntax(source, span, message, hint.as_deref());
            flat(failure.text, Reading::Broken, Some(found))
        }
        ParseError::Limit(limit)
            if class.role == Role::Source && !is_oversized_data(source, limit) =>
        {
            flat(failure.text, Reading::Refused(reason), None)
        }
        ParseError::Limit(_) => flat(failure.text, Reading::Unreadable(reason), None),
        _ => flat(failure.text, Reading::Unparsed(reason), None),
    }
}

/// Dumps, reports and notebooks with their output grow as data does.
fn is_oversized_data(source: &Source, limit: &Limit) -> bool {
    source.class.may_be_data()
        && match limit {
            Limit::Size | Limit::Tokens(_) | Limit::Steps => true,
            // A skip must not depend on the machine.
            Limit::Runaway | Limit::Runaways | Limit::ParserFailed(_) => false,
            _ => source.bytes.len() as u64 > limits::DATA_BYTES,
        }
}

fn reading_of(tree: &Tree) -> Reading {
    let macros = Some(tree.opaque_macros())
        .filter(|&count| count > 0)
        .map(|count| format!("macro calls whose arguments could not be read as code: {count}"));
    let unread_bytes = tree.gaps().iter().map(|gap| u64::from(gap.span.len())).sum();
    Reading::Tree { partial: tree.unread().or(macros), unread_bytes }
}

/// Data that is broken on purpose, as a test's input or a template, is a skip and no finding.
fn must_parse(source: &Source, text: &str) -> bool {
    let opens_template = |(at, _)| !text[..at].ends_with('$');
    let template = || {
        text.contains("{%") || text.contains("<%") || text.match_indices("{{").any(opens_template)
    };
    source.class.role == Role::Source
        || (source.class.role == Role::Data && !source.test && !template())
}
