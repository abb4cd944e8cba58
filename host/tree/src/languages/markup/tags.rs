//! A start tag, and the code in its attributes.

use std::ops::Range;

use super::code::{Code, Reader};
use crate::nesting::skip;
use crate::{Field, Kind, ParseError, Span};

pub(super) struct Tag<'t> {
    text: &'t str,
    pub name: &'t str,
    /// Each name, and where its value is, without quotes.
    attributes: Vec<(&'t str, Range<usize>)>,
    pub closes_itself: bool,
    pub end: usize,
}

/// Code in a tag: the name of its attribute if it has one, all of the attribute, and the code.
type Bound = (Option<Span>, Span, Code);

impl<'t> Tag<'t> {
    pub fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.value_range(attribute).is_some()
    }

    pub fn value_range(&self, attribute: &str) -> Option<Range<usize>> {
        let found = self.attributes.iter().find(|(name, _)| name.eq_ignore_ascii_case(attribute));
        found.map(|(_, value)| value.clone())
    }

    pub fn lang(&self) -> Option<&'t str> {
        self.value_range("lang").map(|value| &self.text[value]).filter(|lang| !lang.is_empty())
    }
}

impl<'t> Reader<'t> {
    /// Reads the tag whose `<` is at `start`, and appends it if it holds code.
    pub(super) fn tag(&mut self, start: usize) -> Result<Tag<'t>, ParseError> {
        let (text, bytes) = (self.text, self.text.as_bytes());
        let mut at = skip(bytes, start + 1, |byte| !is_space(byte) && !b"/>".contains(&byte));
        let name = Span::from(start + 1..at);
        let (mut attributes, mut bound) = (Vec::new(), Vec::new());
        loop {
            at = skip(bytes, at, |byte| is_space(byte) || byte == b'/');
            match bytes.get(at) {
                None | Some(b'>') => break,
                Some(b'{') if self.format.has_braces() => {
                    at = self.bind_braces(None, at, &mut bound)?
                }
                Some(_) => {
                    let name =
                        at..skip(bytes, at + 1, |byte| !is_space(byte) && !b"/>=".contains(&byte));
                    let (value, end) = self.attribute(name.clone(), &mut bound)?;
                    attributes.push((&text[name], value));
                    at = end;
                }
            }
        }
        let end = text.len().min(at + 1);
        if !bound.is_empty() {
            self.tree.open(Kind::JSXElement, Field::Item, Span::from(start..end));
            self.append_name(name, Field::Name);
            for (name, span, code) in &bound {
                match name {
                    Some(name) => self.append_named(*name, *span, code, Field::Attribute),
                    None => self.append(code, Field::Attribute),
                }
            }
            self.tree.close();
        }
        let closes_itself = text[..end].ends_with("/>");
        Ok(Tag { text, name: &text[name.range()], attributes, closes_itself, end })
    }

    /// Reads on after an attribute's name. Returns its value, and where it ends.
    fn attribute(
        &mut self,
        name: Range<usize>,
        bound: &mut Vec<Bound>,
    ) -> Result<(Range<usize>, usize), ParseError> {
        let bytes = self.text.as_bytes();
        let equals = skip(bytes, name.end, is_space);
        if bytes.get(equals) != Some(&b'=') {
            return Ok((name.end..name.end, name.end));
        }
        let opener = skip(bytes, equals + 1, is_space);
        let quote = bytes.get(opener).copied().filter(|byte| {
            b"\"'".contains(byte) || (*byte == b'`' && self.format == super::Markup::Astro)
        });
        // In Astro, braces within quotes are text.
        let has_braces =
            self.format.has_braces() && (quote.is_none() || self.format == super::Markup::Svelte);
        let start = opener + usize::from(quote.is_some());
        let mut at = start;
        while let Some(&byte) = bytes.get(at) {
            at = match byte {
                b'{' if has_braces => self.bind_braces(Some(name.clone().into()), at, bound)?,
                _ if quote.map_or(is_space(byte) || byte == b'>', |quote| quote == byte) => break,
                _ => at + 1,
            };
        }
        let end = bytes.len().min(at + usize::from(quote.is_some()));
        let value = if quote == Some(b'`') { opener..end } else { start..at };
        if let Some(code) = self.directive(name.clone(), value.clone())? {
            bound.push((Some(name.clone().into()), Span::from(name.start..end), code));
        }
        Ok((value, end))
    }

    fn bind_braces(
        &mut self,
        name: Option<Span>,
        at: usize,
        bound: &mut Vec<Bound>,
    ) -> Result<usize, ParseError> {
        let Some(braces) = self.braces(at)? else { return Ok(at + 1) };
        let span = Span::new(name.map_or(at as u32, |name| name.start), braces.end as u32);
        bound.extend(braces.code.map(|code| (name, span, code)));
        Ok(braces.end)
    }
}

fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace()
}
