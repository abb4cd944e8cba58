//! The scan for Python. ruff grows its own stack as it descends, but not to check or drop what it
//! built. It also parses on after an error, so anything irregular loses track.

use crate::Limit;
use crate::limits::MAX_PYTHON_TOKENS;
use crate::nesting::{
    Gauge, StackSize, indentation_end, is_word, line_end, skip, string_end, word_end,
};

pub(super) fn measure(source: &str) -> Result<StackSize, Limit> {
    let text = source.as_bytes();
    // Each level holds the bracket that closes it.
    let mut gauge = Gauge::<u8>::new();
    let (mut at, has_dollar) = (0, memchr::memchr(b'$', text).is_some());
    while let Some(&byte) = text.get(at) {
        let start = at;
        at += 1;
        gauge.tokens += usize::from(byte != b' ' && byte != b'\t');
        let mut is_regular = true;
        match byte {
            b' ' | b'\t' => {}
            b'\n' | b'\r' => {
                if gauge.outer.is_empty() {
                    gauge.end_statement();
                }
                at = indentation_end(text, at);
            }
            b'#' => at = line_end(text, at),
            b'\\' => {
                at += if text[at..].starts_with(b"\r\n") {
                    2
                } else {
                    usize::from(matches!(text.get(at), Some(b'\n' | b'\r')))
                }
            }
            b',' => gauge.comma(),
            b'(' => gauge.open(BRACKET, b')')?,
            b'[' | b'{' => gauge.open(BRACKET, byte + 2)?,
            b')' | b']' | b'}' => is_regular = gauge.close() == Some(byte),
            b'"' | b'\'' => match string(text, start, &mut gauge) {
                Some(end) => at = end,
                None => (is_regular, at) = (false, line_end(text, at)),
            },
            _ if is_name(byte) => {
                at = if has_dollar { skip(text, at, is_name) } else { word_end(text, at) };
                gauge.level.spans_comma |= spans_comma(&text[start..], at - start);
                gauge.charge(TOKEN);
            }
            _ => gauge.charge(TOKEN),
        }
        if !is_regular {
            gauge.lose_track(&text[start..], BRACKET);
        }
        // This takes no branch, where a turn of the loop would take one that is hard to predict.
        at += usize::from(text.get(at) == Some(&b' '));
    }
    // Each block is indented more than the one around it.
    gauge.finish((2 * text.len()).isqrt() * BRACKET, MAX_PYTHON_TOKENS)
}

const TOKEN: usize = 2;
const BRACKET: usize = 4;

/// Whether the word that `rest` starts with may hold commas. Comparing it as one number is quicker
/// than branching on its length. So near the end of the text, nothing can nest much further.
fn spans_comma(rest: &[u8], length: usize) -> bool {
    const WORDS: [&[u8; 8]; 4] = [b"lambda\0\0", b"yield\0\0\0", b"for\0\0\0\0\0", b"with\0\0\0\0"];
    let Some(&first) = rest.first_chunk() else { return false };
    let word = u64::from_le_bytes(first) & (u64::MAX >> (64 - 8 * length.min(8)));
    WORDS.iter().fold(false, |any, known| any | (word == u64::from_le_bytes(**known)))
}

/// Each `$` is a token of its own, and an error.
fn is_name(byte: u8) -> bool {
    is_word(byte) && byte != b'$'
}

/// The end of the string that starts at `start`, if that is certain.
fn string(text: &[u8], start: usize, gauge: &mut Gauge<u8>) -> Option<usize> {
    let quote = text[start];
    let mut end;
    if text[start..].starts_with(&[quote; 3]) {
        end = start + 3;
        loop {
            let Some(after) = string_end(text, end, quote, quote) else { return Some(text.len()) };
            end = after;
            if text[end..].starts_with(&[quote; 2]) {
                break;
            }
        }
        end += 2;
    } else {
        end = string_end(text, start + 1, quote, b'\n')?;
    }
    let prefix = text[..start].iter().rev().take(2).take_while(|byte| byte.is_ascii_alphabetic());
    if prefix.into_iter().any(|letter| b"fFtT".contains(letter)) {
        match substitution_bytes(&text[start..end]) {
            Some(bytes) => {
                gauge.charge(bytes * TOKEN);
                gauge.tokens += bytes / BRACKET;
            }
            None => gauge.lose_track(&text[start..], BRACKET),
        }
    }
    Some(end)
}

/// How much of an f-string is code, with a bracket as several bytes. None if a quote or a comment
/// in its code may have put its true end elsewhere.
fn substitution_bytes(string: &[u8]) -> Option<usize> {
    let (mut depth, mut bytes, mut quote) = (0_usize, 0, None);
    for &byte in string {
        match byte {
            b'{' | b'}' | b'\\' | b'#' if quote.is_some() => return None,
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            _ if depth == 0 => continue,
            b'#' | b'\\' => return None,
            b'"' | b'\'' if quote.is_none() => quote = Some(byte),
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
        bytes += if matches!(byte, b'(' | b'[' | b'{') { BRACKET } else { 1 };
    }
    (depth == 0).then_some(bytes)
}
