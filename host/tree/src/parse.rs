//! Runs a language's parser within the limits that all share.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use crate::error::{Limit, ParseError, clip};
use crate::languages::grammar;
use crate::limits::{LARGE_TEXT, MAX_TEXT_BYTES};
use crate::{FileClass, Language, Tree};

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
    let grammar = grammar(class.format());
    let parts = if text.len() > MAX_TEXT_BYTES {
        Err(Limit::Size.into())
    } else {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn =
            (text.len() > LARGE_TEXT).then(|| TURN.lock().unwrap_or_else(PoisonError::into_inner));
        // A parser's bug, or a stack that the system would not give, fails this file alone.
        catch_unwind(AssertUnwindSafe(|| grammar.parse(path, &text, test))).unwrap_or_else(
            |panic| {
                let message = panic.downcast_ref::<String>().map(String::as_str);
                let message =
                    message.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
                Err(Limit::ParserFailed(clip(message)).into())
            },
        )
    };
    match parts {
        Ok(parts) => Ok(Tree::new(path, class.language, text, test, parts)),
        Err(error) => Err(ParseFailure { text, error }),
    }
}
