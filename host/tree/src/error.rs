//! Why a text has no tree.

use crate::Span;
use crate::limits::{
    MAX_ABANDONED_PARSES, MAX_BRACKET_DEPTH, MAX_NUMBER_DIGITS, MAX_PARSER_STEPS, MAX_TEXT_BYTES,
    MAX_TOML_TABLES, MAX_TREE_DEPTH,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    /// The first syntax error. Its span lies in the text, on character boundaries.
    #[error("{message}")]
    Syntax { span: Span, message: String, hint: Option<String> },
    /// Why LMP cannot read a text that may well be sound. It is nobody's fault.
    #[error("{0}")]
    Unsupported(String),
    #[error(transparent)]
    Limit(#[from] Limit),
}

/// A limit that a file exceeds, whether or not its syntax is sound.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("the file is larger than {} MiB; split it or exclude it", MAX_TEXT_BYTES >> 20)]
    Size,
    #[error("the file has more than {0} tokens; split it or exclude it")]
    Tokens(usize),
    #[error(
        "parsing the file takes more than {MAX_PARSER_STEPS} steps; split it, mend its syntax or exclude it"
    )]
    Steps,
    #[error("the file has more than {MAX_TOML_TABLES} tables and arrays; split it or exclude it")]
    Tables,
    #[error(
        "brackets nest more than {MAX_BRACKET_DEPTH} deep; flatten the code or exclude the file"
    )]
    BracketDepth,
    #[error("data nests deeper than its parser allows; flatten it or exclude the file")]
    DataDepth,
    #[error("expressions nest more than {MAX_TREE_DEPTH} deep; split them or exclude the file")]
    TreeDepth,
    #[error(
        "a statement is too long or too deeply nested to parse safely; split it or exclude the file"
    )]
    Stack,
    #[error(
        "nested `(` and `<` could be read in too many ways; flatten the code or exclude the file"
    )]
    Ambiguity,
    #[error("the paths that one `use` stands for are too long; split it or exclude the file")]
    ImportPaths,
    #[error(
        "a number has more than {MAX_NUMBER_DIGITS} digits; write it as a string or exclude the file"
    )]
    NumberLength,
    #[error("too many tags, comments or braces are never closed; close them or exclude the file")]
    Markup,
    /// This one and those below it may depend on the machine.
    #[error(
        "parsing takes far more time or memory than the file's size explains; flatten nested `(` and `<`, or exclude the file"
    )]
    Runaway,
    #[error(
        "{MAX_ABANDONED_PARSES} other files are still overrunning the parser; mend or exclude those, and try again"
    )]
    Runaways,
    #[error("the parser failed ({0}); exclude the file, and report this if memory was not short")]
    ParserFailed(String),
}

impl Limit {
    pub(crate) fn panic(panic: &(dyn std::any::Any + Send)) -> Self {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        Self::ParserFailed(clip(
            message.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic"),
        ))
    }
}

impl ParseError {
    pub(crate) fn syntax(source: &str, span: Span, message: &str, hint: Option<&str>) -> Self {
        let start = source.floor_char_boundary(span.start as usize);
        let end = source.ceil_char_boundary(span.end as usize).max(start);
        Self::Syntax { span: Span::from(start..end), message: clip(message), hint: hint.map(clip) }
    }
}

/// Parsers quote the token that they stopped at, however long it is.
pub(crate) fn clip(message: &str) -> String {
    match message.char_indices().nth(300) {
        Some((end, _)) => format!("{}…", &message[..end]),
        None => message.to_owned(),
    }
}
