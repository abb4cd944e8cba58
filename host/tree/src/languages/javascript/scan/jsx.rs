//! The scan within JSX. It follows the common forms, and loses track at any other.

use memchr::{memchr, memchr2};

use super::{Last, Resume, Scan};
use crate::Limit;
use crate::nesting::{is_word, skip, word_end};

/// What a `<` starts where an expression or a type may start.
pub(super) enum Angle {
    Element,
    TypeParameters,
    Either,
}

impl Scan<'_> {
    pub(super) fn angle(&self, at: usize) -> Angle {
        let text = self.text.as_bytes();
        let start = skip(text, at + 1, is_space);
        let (name, rest) = text[start..].split_at(word_end(text, start) - start);
        match rest.trim_ascii_start() {
            _ if matches!(name, b"const" | b"in" | b"out") => Angle::Either,
            // `<T>(a: T) => T` is a type, or an element whose text starts with `(`.
            [b'>', after @ ..] => {
                let next = self.text[text.len() - after.len()..].trim_start_matches(|c: char| {
                    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
                });
                let may_be_type =
                    ["(", "//", "/*", "<!--"].iter().any(|start| next.starts_with(start));
                if self.typescript && may_be_type { Angle::Either } else { Angle::Element }
            }
            _ if name.is_empty() => Angle::Either,
            [b',' | b'=', ..] => Angle::TypeParameters,
            [b'/', b'/' | b'*', ..] => Angle::Either,
            rest if rest.starts_with(b"extends") => Angle::Either,
            _ => Angle::Element,
        }
    }

    /// Reads the element that starts at `at`, up to its end or its first `{`.
    pub(super) fn element(&mut self, at: usize) -> Result<(Last, usize), Limit> {
        self.enter(Last::Operand, Resume::Code, false)?;
        self.markup(Resume::Tag, at + 1)
    }

    /// Reads on in a tag or among children, up to the next code.
    pub(super) fn markup(
        &mut self,
        mut within: Resume,
        mut at: usize,
    ) -> Result<(Last, usize), Limit> {
        let text = self.text.as_bytes();
        let mut after_equals = false;
        while within != Resume::Code {
            // The parser has returned from each earlier attribute and child.
            self.gauge.end_statement();
            self.gauge.tokens += 1;
            at = match within {
                Resume::Tag => skip(text, at, is_space),
                _ => memchr2(b'<', b'{', &text[at..]).map_or(text.len(), |length| at + length),
            };
            let is_value = std::mem::take(&mut after_equals);
            let end = match (within, &text[at..]) {
                (_, [b'{', ..]) => {
                    self.enter(Last::Operand, within, false)?;
                    return Ok((Last::Operator, at + 1));
                }
                (Resume::Children, [b'<', b'/', ..]) => {
                    let end = skip(text, at + 2, |byte| in_name(byte) || is_space(byte));
                    within = self.close_element();
                    (text.get(end) == Some(&b'>')).then_some(end + 1)
                }
                (_, [b'<', ..]) if within == Resume::Children || is_value => {
                    self.enter(Last::Operand, within, false)?;
                    within = Resume::Tag;
                    Some(at + 1)
                }
                (_, [b'<', ..]) => self.plain_type_arguments(at),
                (_, [b'>', ..]) => {
                    within = Resume::Children;
                    Some(at + 1)
                }
                (_, [b'/', b'>', ..]) => {
                    within = self.close_element();
                    Some(at + 2)
                }
                (_, [b'/', b'/', ..]) => Some(self.line_comment(at)),
                (_, [b'/', b'*', ..]) => Some(self.block_comment(at)),
                (_, [b'=', ..]) => {
                    after_equals = true;
                    Some(at + 1)
                }
                (_, [quote @ (b'"' | b'\''), rest @ ..]) if is_value => {
                    memchr(*quote, rest).map(|length| at + length + 2)
                }
                (_, [first, ..]) if in_name(*first) => Some(skip(text, at, in_name)),
                _ => None,
            };
            let Some(end) = end else {
                self.lose_track(at);
                return Ok((Last::Operator, at));
            };
            at = end;
        }
        Ok((Last::Operand, at))
    }

    fn close_element(&mut self) -> Resume {
        self.gauge.close().map_or(Resume::Code, |closed| closed.resume)
    }

    /// The end of `<Row, Key[]>` in `<List<Row, Key[]> />`.
    fn plain_type_arguments(&mut self, at: usize) -> Option<usize> {
        let text = self.text.as_bytes();
        let end =
            skip(text, at + 1, |byte| is_word(byte) || is_space(byte) || b",.|[]".contains(&byte));
        self.gauge.charge((end - at) * (1 + super::BRACKET));
        (text.get(end) == Some(&b'>')).then_some(end + 1)
    }
}

fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace()
}

fn in_name(byte: u8) -> bool {
    is_word(byte) || b"-:.".contains(&byte)
}
