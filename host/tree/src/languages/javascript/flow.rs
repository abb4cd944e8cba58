//! Flow, read as TypeScript after writing over what only Flow has.
//!
//! Most of that is a mark or two in a type, which goes in one pass and loses no code. In a file
//! that says `@flow`, whatever else the parser stops at goes too, and is a gap in the tree.

use std::ops::Range;

use memchr::memmem;

use crate::blanked::Blanked;
use crate::builder::{Gap, Parts};
use crate::limits::{MAX_FLOW_LOOKBACK, MAX_FLOW_REPAIRS, MAX_FLOW_REREAD};
use crate::nesting::{is_word, skip};
use crate::{ParseError, Span};

/// Whether a file is Flow by its folder or its pragma, and no unfinished merge.
pub(super) fn is_declared(path: &str, text: &str) -> bool {
    (path.split('/').any(|folder| folder == "flow-typed") || has_pragma(text))
        && !text.contains("\n<<<<<<< ")
}

fn has_pragma(text: &str) -> bool {
    let mut rest = text.trim_start();
    loop {
        let closer = match rest.get(..2) {
            Some("//" | "#!") => "\n",
            Some("/*") => "*/",
            Some("'u" | "\"u") => "\n",
            _ => return false,
        };
        let (comment, after) = rest.split_once(closer).unwrap_or((rest, ""));
        if comment.contains("@flow") || comment.contains("@noflow") {
            return true;
        }
        rest = after.trim_start();
    }
}

/// `parse` reads TypeScript. The error is the last that could not be repaired.
pub(super) fn read(
    text: &str,
    is_declared: bool,
    parse: impl Fn(&str) -> Result<Parts, ParseError>,
) -> Result<Parts, ParseError> {
    let mut code = without_marks(text);
    let allowed = MAX_FLOW_REPAIRS.min(MAX_FLOW_REREAD / text.len());
    let mut gaps = Vec::new();
    loop {
        let error = match parse(code.text()) {
            Ok(parts) => {
                gaps.sort_by_key(|gap: &Gap| gap.span);
                return Ok(Parts { gaps, ..parts });
            }
            Err(error) => error,
        };
        let ParseError::Syntax { span, message, .. } = &error else { return Err(error) };
        match (gaps.len() < allowed)
            .then(|| repair(&mut code, *span, message, is_declared))
            .flatten()
        {
            Some(range) => {
                let span = Span::from(
                    text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end),
                );
                gaps.push(Gap { span, reason: "syntax that only Flow has".into() });
            }
            None => return Err(error),
        }
    }
}

/// Each of these is harmless where it turns out to be in a string or a comment.
fn without_marks(text: &str) -> Blanked {
    let (bytes, mut code) = (text.as_bytes(), Blanked::new(text));
    for (at, &byte) in bytes.iter().enumerate().filter(|(_, byte)| b"?|+-.*".contains(byte)) {
        let (before, after) = (bytes[..at].trim_ascii_end(), &bytes[at + 1..]);
        let follows = |marks: &[u8]| before.last().is_some_and(|last| marks.contains(last));
        let starts_type =
            after.first().is_some_and(|&next| is_word(next) || b"({['".contains(&next));
        match byte {
            // `?T`, but not a regular expression's `(?`, nor `List<T> ?a : b`.
            b'?' if starts_type && (follows(b":<,=|&[") || before.ends_with(b"=>")) => {
                code.blank(at..at + 1)
            }
            // `{| exact |}`
            b'|' if bytes[..at].ends_with(b"{") || after.starts_with(b"}") => {
                code.blank(at..at + 1)
            }
            // `+readOnly: T` and `<+T>`
            b'+' | b'-'
                if (follows(b"{,;|</") || before.ends_with(b"static"))
                    && is_variance(follows(b"<"), after) =>
            {
                code.blank(at..at + 1)
            }
            // `{ inexact, ... }`
            b'.' if after.starts_with(b"..") && after[2..].trim_ascii_start().starts_with(b"}") => {
                code.blank(at..at + 3)
            }
            // `List<*>`
            b'*' if follows(b"<,") && matches!(after.first(), Some(b'>' | b',')) => {
                code.write(at, "_")
            }
            _ => {}
        }
    }
    for (flow, typescript) in [
        ("import typeof ", "import type   "),
        ("opaque type ", "       type "),
        ("declare export ", "export declare "),
        ("export component ", "export function  "),
        ("default component ", "default function  "),
        ("\ncomponent ", "\nfunction  "),
    ] {
        memmem::find_iter(bytes, flow).for_each(|at| code.write(at, typescript));
    }
    // To TSX, `<T>(a: T) => a` starts an element, and `<T: Bound>` has a default at best.
    for at in memchr::memchr_iter(b'<', bytes) {
        let end = skip(bytes, at + 1, is_word);
        match (&bytes[at + 1..end], &bytes[end..]) {
            ([b'A'..=b'Z', ..], [b':', b' ', ..]) => code.write(end, "="),
            ([b'A'..=b'Z'] | [b'T', b'A'..=b'Z', ..], [b'>', b'(', ..]) => code.blank(at..end + 1),
            _ => {}
        }
    }
    // Babel's `export name from "m"` loads the module as an import does.
    for at in memmem::find_iter(bytes, "export ") {
        if bytes[skip(bytes, at + "export ".len(), is_word)..].starts_with(b" from ")
            && !bytes[at..].starts_with(b"export default ")
        {
            code.write(at, "import");
        }
    }
    // The longer keyword takes the start of the name.
    for at in memmem::find_iter(bytes, "hook use") {
        let name_end = skip(bytes, at + "hook ".len(), is_word);
        if name_end > at + "function ".len() && matches!(bytes.get(name_end), Some(b'(' | b'<')) {
            code.write(at, "function ");
        }
    }
    code
}

fn is_variance(in_angles: bool, after: &[u8]) -> bool {
    match after.split_at(skip(after, 0, is_word)) {
        ([], rest) => rest.starts_with(b"[key:"),
        ([b'0'..=b'9', ..], _) => false,
        ([first, ..], rest) => {
            rest.starts_with(b":")
                || rest.starts_with(b"?:")
                || (in_angles
                    && first.is_ascii_uppercase()
                    && matches!(rest.first(), Some(b'>' | b',')))
        }
    }
}

/// Writes over the least that may get the parser past an error, and returns what that was.
/// It keeps brackets balanced, and gives up sooner than drop a call.
fn repair(
    code: &mut Blanked,
    error: Span,
    message: &str,
    is_declared: bool,
) -> Option<Range<usize>> {
    let bytes = code.bytes();
    let at = skip(bytes, error.start as usize, |byte| byte.is_ascii_whitespace());
    let token = at..token_end(bytes, at)?;
    let cast = message.starts_with("Expected `=>`").then(|| cast_before(bytes, at)).flatten();
    let range = match (cast, &bytes[token.clone()]) {
        (Some(colon), _) => annotation(bytes, colon),
        (_, b":")
            if is_declared
                || (bytes[annotation(bytes, at).end..].starts_with(b")")
                    && !is_argument(bytes, at)) =>
        {
            annotation(bytes, at)
        }
        // With no pragma, anything but a cast may as well be a mistake.
        _ if !is_declared => return None,
        // A function's type, whose parameter needs no name or parentheses.
        (_, b"=>") => {
            code.write(at, "| ");
            return Some(token);
        }
        (_, b"{") if error.is_empty() && bytes[..at].ends_with(b") ") => {
            code.write(at - 1, ";");
            return Some(at - 1..at);
        }
        (_, [b'(' | b'[' | b'{' | b')' | b']' | b'}' | b';']) => token_before(bytes, at)?,
        _ if error.is_empty() || is_call(bytes, &token) => token_before(bytes, at)?,
        _ => token,
    };
    if is_call(bytes, &range) || !is_balanced(&bytes[range.clone()]) {
        return None;
    }
    code.blank(range.clone());
    Some(range)
}

/// Whether a range holds the name in `name(`, other than a method's in `name(…): T`.
fn is_call(bytes: &[u8], range: &Range<usize>) -> bool {
    range.clone().any(|at| {
        is_word(bytes[at])
            && bytes.get(at + 1) == Some(&b'(')
            && (at + 1 == range.end
                || !group_end(bytes, at + 1).is_some_and(|end| bytes[end..].starts_with(b":")))
    })
}

/// Whether the nearest parenthesis that is open at an offset is a call's.
fn is_argument(bytes: &[u8], at: usize) -> bool {
    let mut depth = 0;
    let length = bytes[..at].iter().rev().take(MAX_FLOW_LOOKBACK).position(|&byte| {
        depth += depth_change(byte);
        depth > 0
    });
    length.is_none_or(|length| bytes[..at - length - 1].last().is_some_and(|&last| is_word(last)))
}

fn is_balanced(bytes: &[u8]) -> bool {
    bytes.iter().map(|&byte| depth_change(byte)).sum::<i32>() == 0
}

fn depth_change(byte: u8) -> i32 {
    i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte))
}

fn group_end(bytes: &[u8], opener: usize) -> Option<usize> {
    let mut depth = 0;
    let length = bytes[opener..].iter().take(MAX_FLOW_LOOKBACK).position(|&byte| {
        depth += depth_change(byte);
        depth == 0
    })?;
    Some(opener + length + 1)
}

fn in_name(byte: u8) -> bool {
    is_word(byte) || !byte.is_ascii()
}

fn token_end(bytes: &[u8], at: usize) -> Option<usize> {
    Some(match bytes[at..] {
        [] => return None,
        [b'=', b'>', ..] => at + 2,
        [b'.', b'.', b'.', ..] => at + 3,
        [quote @ (b'"' | b'\''), ..] => at + 2 + memchr::memchr(quote, &bytes[at + 1..])?,
        [first, ..] if in_name(first) => skip(bytes, at, in_name),
        _ => at + 1,
    })
}

/// A name, a mark, or brackets with all that they hold.
fn token_before(bytes: &[u8], at: usize) -> Option<Range<usize>> {
    let before = bytes[..at].trim_ascii_end();
    let mut depth = 0;
    let length = match *before.last()? {
        last if in_name(last) => before.iter().rev().take_while(|&&byte| in_name(byte)).count(),
        _ if before.ends_with(b"=>") => 2,
        _ => {
            1 + before.iter().rev().take(MAX_FLOW_LOOKBACK).position(|&byte| {
                depth += depth_change(byte);
                depth >= 0
            })?
        }
    };
    Some(before.len() - length..before.len())
}

/// The colon of the nearest `(name: T)`, which TypeScript takes for an arrow's parameters.
fn cast_before(bytes: &[u8], at: usize) -> Option<usize> {
    let from = at.saturating_sub(MAX_FLOW_LOOKBACK);
    memchr::memrchr_iter(b'(', &bytes[from..at]).find_map(|opener| {
        let name = skip(bytes, from + opener + 1, |byte| byte.is_ascii_whitespace());
        let colon = skip(bytes, name, is_word);
        let is_arrow = || {
            group_end(bytes, from + opener)
                .is_some_and(|end| bytes[end..].trim_ascii_start().starts_with(b"=>"))
        };
        (colon > name && bytes.get(colon) == Some(&b':') && !is_arrow()).then_some(colon)
    })
}

/// From a colon to the end of the type after it.
fn annotation(bytes: &[u8], colon: usize) -> Range<usize> {
    let (mut depth, mut at) = (0, colon);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'=' if bytes.get(at + 1) == Some(&b'>') => at += 1,
            b'{' if depth == 0
                && bytes[colon..at].trim_ascii_end().last().is_some_and(|&last| is_word(last)) =>
            {
                break;
            }
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b')' | b']' | b'}' | b'>' | b',' | b';' | b'=' if depth == 0 => break,
            b')' | b']' | b'}' | b'>' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    colon..at
}
