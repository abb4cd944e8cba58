//! The scan for Rust, which never loses track. It also finds the comments, which syn drops.

use memchr::{memchr, memchr2, memmem};

use crate::limits::MAX_RUST_TOKENS;
use crate::nesting::{Gauge, StackSize, is_word, number_end, skip, string_end};
use crate::{Limit, Span};

/// Returns the stack needed and the comments, a shebang among them.
pub(super) fn measure(source: &str) -> Result<(StackSize, Vec<Span>), Limit> {
    let text = source.as_bytes();
    let mut gauge = Gauge::<()>::new();
    let mut comments = Vec::new();
    let mut after_block = false;
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        let next = text.get(at + 1).copied().unwrap_or(0);
        if byte.is_ascii_whitespace() {
            at += 1;
            continue;
        }
        if let Some(end) = comment_end(text, at) {
            comments.push(Span::from(at..end));
            at = end;
            continue;
        }
        // A statement takes syn half a kilobyte, and it gives each block room for four.
        gauge.tokens += 1 + 2 * usize::from(byte == b';') + 5 * usize::from(byte == b'{');
        let word_end = word_end(source, at);
        // Items follow one another with no `;` between.
        if std::mem::take(&mut after_block)
            && (byte == b'#' || !matches!(&text[at..word_end], b"" | b"else" | b"as" | b"in"))
        {
            gauge.end_statement();
        }
        at = match byte {
            b'0'..=b'9' => number_end(at, word_end)?,
            _ if word_end > at => {
                let word = &text[at..word_end];
                gauge.charge(if is_nesting_keyword(word) { RECURSIVE } else { 0 });
                raw_string_end(text, word, word_end).unwrap_or(word_end)
            }
            b'"' => skip(text, string_end(text, at + 1, b'"', b'"').unwrap_or(text.len()), is_word),
            b'\'' => quote_end(source, at),
            b'(' | b'[' | b'{' => gauge.open(BRACKET, ()).map(|()| at + 1)?,
            b')' | b']' | b'}' => {
                gauge.close();
                after_block = byte == b'}';
                at + 1
            }
            _ => at + punctuation(&mut gauge, byte, next),
        };
    }
    Ok((gauge.finish(0, MAX_RUST_TOKENS)?, comments))
}

/// syn's frames are large. A token that only chains to the left costs one unit, for the drop.
const RECURSIVE: usize = 6;
const BRACKET: usize = 13;

/// Where the identifier or number ends that starts at `at`, if one does.
#[inline]
fn word_end(source: &str, mut at: usize) -> usize {
    loop {
        at = skip(source.as_bytes(), at, |byte| is_word(byte) && byte != b'$');
        let is_space = |c: char| c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}');
        match source.get(at..).and_then(|rest| rest.chars().next()) {
            Some(letter) if !letter.is_ascii() && !is_space(letter) => at += letter.len_utf8(),
            _ => return at,
        }
    }
}

/// Charges one mark, and returns its length.
fn punctuation(gauge: &mut Gauge<()>, byte: u8, next: u8) -> usize {
    match (byte, next) {
        (b',', _) => gauge.comma(),
        (b';', _) => gauge.end_statement(),
        (b'=', b'>') => {
            gauge.end_statement();
            return 2;
        }
        (b'-', b'>') | (b'.', b'.') => {
            gauge.charge(RECURSIVE);
            return 2;
        }
        (b'<', _) => {
            gauge.level.angles += 1;
            gauge.charge(BRACKET);
        }
        (b'>', _) => {
            gauge.level.angles = gauge.level.angles.saturating_sub(1);
            gauge.charge(1);
        }
        (b'|', _) => {
            gauge.level.spans_comma = true;
            gauge.charge(RECURSIVE);
        }
        (b'+' | b'/' | b'%' | b'^' | b'.' | b'?' | b'#' | b':' | 0x80.., _) => gauge.charge(1),
        _ => gauge.charge(RECURSIVE),
    }
    1
}

fn is_nesting_keyword(word: &[u8]) -> bool {
    matches!(
        word,
        b"as"
            | b"become"
            | b"box"
            | b"break"
            | b"dyn"
            | b"else"
            | b"fn"
            | b"for"
            | b"if"
            | b"impl"
            | b"let"
            | b"match"
            | b"return"
            | b"unsafe"
            | b"while"
            | b"yield"
    )
}

#[inline]
fn comment_end(text: &[u8], at: usize) -> Option<usize> {
    let to_line_end = || memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length);
    match &text[at..] {
        [b'/', b'/', ..] => Some(to_line_end()),
        [b'/', b'*', ..] => Some(block_comment_end(text, at)),
        [b'#', b'!', rest @ ..] if at == 0 && !rest.trim_ascii_start().starts_with(b"[") => {
            Some(to_line_end())
        }
        _ => None,
    }
}

/// One that never ends goes past the end of the text.
fn block_comment_end(text: &[u8], start: usize) -> usize {
    let (mut at, mut depth) = (start + 2, 1);
    while depth > 0 {
        let Some(length) = memchr2(b'/', b'*', &text[at..]) else { return text.len() + 1 };
        at += length;
        (depth, at) = match text[at..] {
            [b'/', b'*', ..] => (depth + 1, at + 2),
            [b'*', b'/', ..] => (depth - 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    at
}

fn raw_string_end(text: &[u8], prefix: &[u8], at: usize) -> Option<usize> {
    if !matches!(prefix, b"r" | b"br" | b"cr") {
        return None;
    }
    let quote = skip(text, at, |byte| byte == b'#');
    if text.get(quote) != Some(&b'"') {
        return None;
    }
    let closer = [b"\"", &text[at..quote]].concat();
    let length = memmem::find(&text[quote + 1..], &closer);
    Some(length.map_or(text.len(), |length| skip(text, quote + 1 + length + closer.len(), is_word)))
}

/// The end of a character literal, or of a lifetime's quote.
fn quote_end(source: &str, at: usize) -> usize {
    let mut after = source[at + 1..].chars();
    let end = match (after.next(), after.next()) {
        (Some('\\'), _) => string_end(source.as_bytes(), at + 1, b'\'', b'\''),
        (Some(character), Some('\'')) => Some(at + character.len_utf8() + 2),
        _ => return at + 1,
    };
    end.map_or(source.len(), |end| skip(source.as_bytes(), end, is_word))
}
