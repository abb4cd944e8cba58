//! Numbers and strings, as the languages that descend from C write them.

use std::borrow::Cow;

use super::{Reader, Syntax};
use crate::builder::Value;
use crate::{Class, Field, Kind, Span};

/// A part of a string that may have substitutions.
pub(crate) enum Piece<'c> {
    Text(Span, Cow<'c, str>),
    Hole(Syntax<'c>),
}

impl Reader<'_> {
    /// `octal` says whether a leading zero makes it so.
    pub fn number(&mut self, field: Field, node: Syntax, octal: bool) {
        let (span, text) = (node.span(), node.text());
        let is_plain = text.bytes().all(|byte| byte.is_ascii_digit());
        let value = if is_plain && (text.len() == 1 || !text.starts_with('0')) {
            Value::written(span)
        } else {
            in_decimal(text, octal).map_or(Value::written(span), |it| self.intern(span, &it))
        };
        self.literal(Class::Number, field, span, value);
    }

    pub fn string(&mut self, field: Field, span: Span, text: &str) {
        let value = self.intern_quoted(span, text);
        self.literal(Class::String, field, span, value);
    }

    /// A `Template`, or a `String` if nothing is substituted.
    pub fn template(&mut self, field: Field, span: Span, pieces: Vec<Piece>) {
        let mut joined: Vec<Piece> = Vec::with_capacity(pieces.len());
        for piece in pieces {
            match (joined.last_mut(), piece) {
                (_, Piece::Text(_, text)) if text.is_empty() => {}
                (Some(Piece::Text(place, text)), Piece::Text(next, more)) => {
                    *place = place.union(next);
                    text.to_mut().push_str(&more);
                }
                (_, piece) => joined.push(piece),
            }
        }
        match joined.as_slice() {
            [] => self.string(field, span, ""),
            [Piece::Text(place, text)] => {
                let value = self.intern(*place, text);
                self.literal(Class::String, field, span, value);
            }
            _ => {
                self.make(Kind::TemplateLiteral, field, span, |r| {
                    joined.iter().for_each(|piece| r.piece(piece));
                });
            }
        }
    }

    fn piece(&mut self, piece: &Piece) {
        match piece {
            Piece::Text(place, text) => {
                let value = self.intern(*place, text);
                self.leaf(Kind::TemplateElement, Field::Item, *place, value);
            }
            Piece::Hole(node) => self.lower(Field::Item, *node),
        }
    }
}

/// None for what fits neither 128 bits nor a double, and for an imaginary number.
fn in_decimal(written: &str, octal: bool) -> Option<String> {
    let text = written.replace('_', "").to_ascii_lowercase();
    let whole = text.trim_end_matches(['l', 'u']);
    let (digits, radix) = match whole.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0b", digits)) => (digits, 2),
        Some(("0o", digits)) => (digits, 8),
        _ if octal && whole.starts_with('0') => (whole, 8),
        _ => (whole, 10),
    };
    match u128::from_str_radix(digits, radix) {
        Ok(number) => Some(number.to_string()),
        Err(_) => {
            let number: f64 = text.trim_end_matches(['f', 'd', 'm']).parse().ok()?;
            number.is_finite().then(|| number.to_string())
        }
    }
}

/// Without `quotes` bytes at each end.
pub(crate) fn inside(text: &str, quotes: usize) -> &str {
    text.get(quotes..text.len().saturating_sub(quotes)).unwrap_or_default()
}

/// Decodes backslash escapes. One that stands for no character becomes U+FFFD.
pub(crate) fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    // Java and C# write a character as two escapes where UTF-16 takes two units.
    let mut units: Vec<u16> = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, escape)) = rest.split_once('\\') {
        units.extend(before.encode_utf16());
        let (code, after) = read_escape(escape);
        match code.map(|code| (u16::try_from(code), char::from_u32(code))) {
            Some((Ok(unit), _)) => units.push(unit),
            Some((_, wide)) => {
                units.extend(wide.unwrap_or('\u{fffd}').encode_utf16(&mut [0; 2]).iter())
            }
            None => {}
        }
        rest = after;
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units).into()
}

/// What the text after a backslash stands for, and what follows that.
fn read_escape(text: &str) -> (Option<u32>, &str) {
    fn number(text: &str, most: usize, radix: u32) -> (Option<u32>, &str) {
        let length = text.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        (u32::from_str_radix(&text[..length], radix).ok(), &text[length..])
    }
    let mut characters = text.chars();
    let (first, rest) = (characters.next(), characters.as_str());
    let character = match first {
        Some('x') => return number(rest, 2, 16),
        Some('u') => return number(rest.trim_start_matches('u'), 4, 16),
        Some('U') => return number(rest, 8, 16),
        Some('0'..='7') => return number(text, 3, 8),
        Some('\n') | None => return (None, rest),
        Some('a') => '\x07',
        Some('b') => '\x08',
        Some('e') => '\x1b',
        Some('f') => '\x0c',
        Some('n') => '\n',
        Some('r') => '\r',
        Some('s') => ' ',
        Some('t') => '\t',
        Some('v') => '\x0b',
        Some(other) => other,
    };
    (Some(character.into()), rest)
}

/// The spaces and tabs that a line starts with.
pub(crate) fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// A line without up to `width` of its indentation.
pub(crate) fn dedent(line: &str, width: usize) -> &str {
    &line[indentation(line).min(width)..]
}
