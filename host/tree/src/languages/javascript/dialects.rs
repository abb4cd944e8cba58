//! Which dialect a file is in: the one that its name says, or else one that its tools also take.

use lmp_vocabulary::{extension, file_name};
use oxc_span::SourceType;

use super::flow;
use super::parser::{Checks, parse};
use crate::blanked::{Blanked, lines};
use crate::builder::{Builder, Parts};
use crate::excerpt::Excerpt;
use crate::{Field, ParseError};

pub(super) fn parse_javascript(path: &str, text: &str, test: bool) -> Result<Parts, ParseError> {
    let as_dialect =
        |dialect, text: &str, checks| parse(text, with_module_kind(dialect, path), checks, test);
    let error = match as_dialect(SourceType::jsx(), text, Checks::All) {
        Err(error @ ParseError::Syntax { .. }) => error,
        result => return result,
    };
    if let Some(script) = without_qml_header(text) {
        return as_dialect(SourceType::jsx(), script.text(), Checks::All);
    }
    // Babel takes annotations and parameters' decorators in a `.js` file.
    let is_flow = flow::is_declared(path, text);
    let checks = if is_flow { Checks::Syntax } else { Checks::All };
    match flow::read(text, is_flow, |code| as_dialect(SourceType::tsx(), code, checks)) {
        // A file that just stops is broken in any dialect.
        Err(ParseError::Syntax { span, .. })
            if is_flow && (span.start as usize) < text.trim_end().len() =>
        {
            Err(ParseError::Unsupported("it has much syntax that only Flow has".into()))
        }
        Err(ParseError::Syntax { .. }) => as_expression(text, test).ok_or(error),
        result => result,
    }
}

pub(super) fn parse_typescript(path: &str, text: &str, test: bool) -> Result<Parts, ParseError> {
    let name = file_name(path);
    // `styles.d.css.ts` is a declaration file too.
    let is_declaration =
        name.rsplit('.').skip(1).take(2).any(|part| part == "d") && !name.starts_with("d.");
    let (dialect, checks) = match &*extension(path) {
        "tsx" => (SourceType::tsx(), Checks::All),
        // Projects commonly skip the compiler's checks for these.
        _ if is_declaration => (SourceType::d_ts(), Checks::Syntax),
        _ => (SourceType::ts(), Checks::All),
    };
    parse(text, with_module_kind(dialect, path), checks, test)
}

/// Code within a file of another format, whose tools do not all need to be told of types or JSX.
pub(crate) fn parse_embedded(text: &str, is_typescript: bool) -> Result<Parts, ParseError> {
    let as_dialect =
        |dialect: SourceType| parse(text, dialect.with_unambiguous(true), Checks::All, false);
    match as_dialect(if is_typescript { SourceType::ts() } else { SourceType::jsx() }) {
        Err(error @ ParseError::Syntax { .. }) => {
            as_dialect(SourceType::tsx()).map_err(|later| match later {
                ParseError::Limit(_) => later,
                _ => error,
            })
        }
        result => result,
    }
}

fn with_module_kind(dialect: SourceType, path: &str) -> SourceType {
    match &*extension(path) {
        "mjs" | "mts" => dialect.with_module(true),
        _ => dialect.with_unambiguous(true),
    }
}

/// Qt's `.pragma` and `.import` lines, which may come only before the code.
fn without_qml_header(text: &str) -> Option<Blanked> {
    let (mut script, mut in_comment) = (None, false);
    for (start, line) in lines(text) {
        let words = line.trim();
        if !in_comment && (words.starts_with(".pragma ") || words.starts_with(".import ")) {
            let length = line.find([';', '(']).unwrap_or(line.len());
            script.get_or_insert_with(|| Blanked::new(text)).blank(start..start + length);
        } else if in_comment || words.starts_with("/*") {
            in_comment = !words.contains("*/");
        } else if !words.is_empty() && !words.starts_with("//") {
            break;
        }
    }
    script
}

/// A file that some tool evaluates: one object, or one function with no name.
fn as_expression(text: &str, test: bool) -> Option<Parts> {
    let end = text.trim_end_matches(|c: char| c == ';' || c.is_whitespace()).len();
    let excerpt = Excerpt::of(text, 0..end).between("(", "\n)");
    let parts =
        parse(excerpt.text(), SourceType::jsx().with_unambiguous(true), Checks::All, test).ok()?;
    // In `a) + (b`, the brackets would close each other.
    let is_one = parts.nodes.get(2).is_some_and(|node| {
        node.end as usize == parts.nodes.len()
            && node.span.start > 0
            && node.span.end as usize <= end + 1
    });
    let mut file = Builder::new(text, test, ());
    file.graft_expression(&parts, &excerpt, Field::Item);
    file.finish().ok().filter(|_| is_one)
}
