//! Runs a language's parser within the limits that all share.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use crate::blanked::Blanked;
use crate::builder::Parts;
use crate::error::{Limit, ParseError};
use crate::languages::grammar;
use crate::limits::{LARGE_TEXT, MAX_TEXT_BYTES};
use crate::templates::{self, Filled};
use crate::test_code::is_fixture;
use crate::{FileClass, Language, Role, Tree};

/// Why a text has no tree, and the text back, for the rules that need only that.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
pub struct ParseFailure {
    pub text: String,
    pub error: ParseError,
}

/// Parses a decoded text, on any thread. `test` makes all of it test code.
pub fn parse(path: &str, class: FileClass, text: String, test: bool) -> Result<Tree, ParseFailure> {
    if class.language == Language::Text {
        return Ok(Tree::text_only(path, class.language, text, test));
    }
    let parts = if text.len() > MAX_TEXT_BYTES {
        Err(Limit::Size.into())
    } else {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn =
            (text.len() > LARGE_TEXT).then(|| TURN.lock().unwrap_or_else(PoisonError::into_inner));
        // A parser's bug, or a stack that the system would not give, fails this file alone.
        catch_unwind(AssertUnwindSafe(|| read(path, class, &text, test)))
            .unwrap_or_else(|panic| Err(Limit::panic(&*panic).into()))
    };
    match parts {
        Ok(parts) => Ok(Tree::new(path, class.language, text, test, parts)),
        Err(error) => Err(ParseFailure { text, error }),
    }
}

/// A text that parses is read as it stands, so that no disguise hides code that runs. Only one that
/// does not may be what a generator or a test takes as input.
fn read(path: &str, class: FileClass, text: &str, test: bool) -> Result<Parts, ParseError> {
    let parse = |text: &str| grammar(class.format()).parse(path, text, test);
    let mut outcome = parse(text);
    if !matches!(outcome, Err(ParseError::Syntax { .. })) {
        return outcome;
    }
    let mut body = Blanked::new(text);
    // In YAML and in Astro, what is between dashes is the file's own.
    let front_matter = templates::front_matter(text)
        .filter(|_| class.host.is_none() && class.language != Language::Yaml);
    if let Some(lines) = front_matter.clone() {
        body.blank(lines);
        outcome = parse(body.text());
    }
    let error_at = match &outcome {
        Err(ParseError::Syntax { span, .. }) if class.role == Role::Source => span.start,
        _ => return outcome,
    };
    let is_template = templates::has_variable(path);
    let may_be_template =
        is_template || front_matter.is_some() || templates::is_template_path(path);
    let filled = may_be_template.then(|| Filled::new(body.text())).flatten();
    if let Some(filled) = &filled {
        match parse(filled.text()) {
            Ok(parts) => return Ok(filled.note_gaps(parts)),
            Err(limit @ ParseError::Limit(_)) => return Err(limit),
            // The error of the text as it was written is the one to report.
            Err(_) => {}
        }
    }
    if is_template || filled.is_some_and(|filled| filled.has_tag_near(error_at)) {
        Err(ParseError::Unsupported(format!("it is a template of {}", class.format())))
    } else if is_fixture(path, test) {
        Err(ParseError::Unsupported("it is input for tests, and may be broken on purpose".into()))
    } else {
        outcome
    }
}
