//! The statements and calls that stand alone in a script that does not parse as a whole.

use std::ops::Range;

use super::dialects::parse_embedded;
use crate::builder::{Builder, Parts};
use crate::excerpt::Excerpt;
use crate::limits::{MAX_SALVAGED_PIECE, PARSE_EFFORT, REREAD_EFFORT_BASE, REREAD_EFFORT_RATIO};
use crate::nesting::{is_word, skip};
use crate::{Limit, ParseError, Span};

/// A tree of those pieces. All of the text is a gap, for `reason`.
pub(crate) fn salvage(text: &str, test: bool, reason: String) -> Result<Parts, ParseError> {
    let effort = REREAD_EFFORT_BASE + REREAD_EFFORT_RATIO * text.len();
    let mut salvage = Salvage { text, tree: Builder::new(text, test, ()), effort };
    let (bytes, mut at, mut starts_line) = (text.as_bytes(), 0, true);
    while let Some(&byte) = bytes.get(at) {
        if byte.is_ascii_whitespace() {
            (starts_line, at) = (starts_line || byte == b'\n', at + 1);
            continue;
        }
        let name_end = skip(bytes, at, |byte| is_word(byte) || byte == b'.');
        let is_call =
            name_end > at && bytes.get(skip(bytes, name_end, |byte| byte == b' ')) == Some(&b'(');
        let mut end = None;
        if std::mem::take(&mut starts_line) {
            end = match bytes[at..].starts_with(b"/*") {
                true => {
                    Some(text[at + 2..].find("*/").map_or(text.len(), |length| at + length + 4))
                }
                false => salvage.take(at, |byte| byte == b'\n')?,
            };
        }
        if end.is_none() && is_call {
            end = salvage.take(at, |byte| byte == b')')?;
        }
        at = end.unwrap_or(name_end.max(at + 1));
        starts_line = bytes[..at].ends_with(b"\n");
    }
    salvage.tree.gap(Span::from(0..text.len()), reason);
    Ok(salvage.tree.finish()?)
}

struct Salvage<'t> {
    text: &'t str,
    tree: Builder<'t, ()>,
    effort: usize,
}

impl Salvage<'_> {
    /// Appends the code from `start` to the first byte outside brackets that `ends` it, if it parses.
    fn take(&mut self, start: usize, ends: fn(u8) -> bool) -> Result<Option<usize>, ParseError> {
        let range = self.piece(start, ends);
        self.effort =
            self.effort.checked_sub(PARSE_EFFORT + range.len()).ok_or(Limit::Ambiguity)?;
        let excerpt = Excerpt::of(self.text, range.clone());
        match parse_embedded(excerpt.text(), false) {
            Ok(parts) => self.tree.graft(&parts, &excerpt),
            Err(ParseError::Syntax { .. }) => return Ok(None),
            Err(error) => return Err(error),
        }
        Ok(Some(range.end))
    }

    fn piece(&self, start: usize, ends: fn(u8) -> bool) -> Range<usize> {
        let rest = &self.text[start..self.text.floor_char_boundary(start + MAX_SALVAGED_PIECE)];
        let mut depth = 0;
        let length = rest.bytes().position(|byte| {
            depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
            depth <= 0 && ends(byte)
        });
        start..start + length.map_or(rest.len(), |length| length + 1)
    }
}
