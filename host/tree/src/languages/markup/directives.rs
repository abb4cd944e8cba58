//! Which part of an attribute, or of a pair of braces, is code.

use std::ops::Range;

use super::Markup;
use super::code::{Code, Form, Reader};
use crate::excerpt::Excerpt;
use crate::limits::MAX_BRACE_GUESSES;
use crate::nesting::{is_word, skip, string_end};
use crate::{Limit, ParseError, Span};

pub(super) struct Braces {
    /// `@html`, which makes the code the value of a pair.
    pub name: Option<Span>,
    pub code: Option<Code>,
    pub end: usize,
}

impl Reader<'_> {
    /// The code that an attribute's value is, in Vue's directives and a browser's handlers.
    pub(super) fn directive(
        &mut self,
        name: Range<usize>,
        value: Range<usize>,
    ) -> Result<Option<Code>, ParseError> {
        let (name, written) = (self.text[name].to_ascii_lowercase(), &self.text[value.clone()]);
        let is_vue = self.format == Markup::Vue;
        let is_plain = !(self.format.has_braces() && written.contains('{'));
        let link =
            written.trim_start().get(..LINK.len()).filter(|start| start.eq_ignore_ascii_case(LINK));
        let (skipped, form) = match &*name {
            "v-for" if is_vue => {
                let source = [" in ", " of ", ")in ", "\nin "]
                    .iter()
                    .filter_map(|word| written.find(word))
                    .min();
                (source.map_or(0, |at| at + " in ".len()), Form::Expression)
            }
            // A slot's value is a pattern.
            _ if is_vue && name.starts_with("v-slot") => return Ok(None),
            _ if is_vue && (name.starts_with('@') || name.starts_with("v-on")) => {
                (0, Form::Handler)
            }
            _ if is_vue && (name.starts_with([':', '.']) || name.starts_with("v-")) => {
                (0, Form::Expression)
            }
            "v-html" | "x-html" if is_plain => (0, Form::Expression),
            _ if self.format == Markup::Astro && written.starts_with('`') => (0, Form::Expression),
            _ if is_plain && is_event(&name) => (0, Form::Handler),
            _ if is_plain && link.is_some() => {
                (written.len() - written.trim_start().len() + LINK.len(), Form::Handler)
            }
            _ => return Ok(None),
        };
        let code = without_entities(self.text, value.start + skipped..value.end);
        self.parse_or_note(&code, form)
    }

    /// Reads from a `{` to its `}`. None, with a gap noted, if what is between them is not code.
    pub(super) fn braces(&mut self, at: usize) -> Result<Option<Braces>, ParseError> {
        // Only a parser can tell a quote or a brace from one in a regular expression or in JSX.
        let mut tried = Vec::new();
        for guess in 0..MAX_BRACE_GUESSES {
            let closer = match guess {
                0 | 1 => self.matching_brace(at, guess == 0)?,
                _ => self.find(if guess == 2 { at } else { tried[guess - 1] + 1 }, "}")?,
            };
            if let Some(closer) = closer.filter(|closer| !tried.contains(closer))
                && let Some(braces) = self.between_braces(at + 1..closer)?
            {
                return Ok(Some(braces));
            }
            match closer {
                None if guess >= 2 => break,
                _ => tried.push(closer.unwrap_or(at)),
            }
        }
        self.note_gap(Span::from(at..at + 1));
        Ok(None)
    }

    fn between_braces(&mut self, inside: Range<usize>) -> Result<Option<Braces>, ParseError> {
        let (end, written) = (inside.end + 1, self.text[inside.clone()].trim_start());
        let start = inside.end - written.len();
        let keyword = &written[..skip(
            written.as_bytes(),
            usize::from(written.starts_with(['#', ':', '@', '/'])),
            |byte| byte.is_ascii_lowercase(),
        )];
        let rest = &written[keyword.len()..];
        let (after, whole) = (start + keyword.len(), start..inside.end);
        let before = |cut: Option<usize>| after..cut.map_or(inside.end, |cut| after + cut);
        let nothing = Ok(Some(Braces { name: None, code: None, end }));
        let (range, form) = match keyword {
            _ if written.starts_with("...") => (whole, Form::Spread),
            _ if written.is_empty() => return nothing,
            "/" if written.starts_with("/*")
                && written.find("*/") == Some(written.trim_end().len() - 2) =>
            {
                self.tree.parts.comments.push(Span::from(start..start + written.trim_end().len()));
                return nothing;
            }
            _ if self.format != Markup::Svelte => (whole, Form::Expression),
            "/if" | "/each" | "/await" | "/key" | "/snippet" | ":then" | ":catch" | "#snippet"
            | "@debug" => return nothing,
            ":else" => match rest.trim_start().strip_prefix("if") {
                Some(condition) => (inside.end - condition.len()..inside.end, Form::Expression),
                None => return nothing,
            },
            "#each" => (before(words(rest, "as").last()), Form::Expression),
            "#await" => {
                (before(words(rest, "then").chain(words(rest, "catch")).min()), Form::Expression)
            }
            "#if" | "#key" | "@html" | "@render" | "@attach" => (before(None), Form::Expression),
            "@const" => (start + 1..inside.end, Form::Handler),
            "const" | "let" => (whole, Form::Handler),
            _ => (whole, Form::Expression),
        };
        let name = (keyword == "@html").then(|| Span::from(start..after));
        let mut code = self.parse(&Excerpt::of(self.text, range.clone()), form)?;
        if code.is_none() && self.format == Markup::Astro {
            code = self.parse(&without_shorthands(self.text, range), form)?;
        }
        Ok(code.map(|code| Braces { name, code: Some(code), end }))
    }

    fn matching_brace(
        &mut self,
        opener: usize,
        heeds_quotes: bool,
    ) -> Result<Option<usize>, Limit> {
        let (bytes, mut at, mut depth) = (self.text.as_bytes(), opener, 0);
        let closer = loop {
            match bytes.get(at) {
                None => break None,
                Some(b'{') => depth += 1,
                Some(b'}') if depth == 1 => break Some(at),
                Some(b'}') => depth -= 1,
                Some(&quote @ (b'"' | b'\'' | b'`')) if heeds_quotes => {
                    match string_end(
                        bytes,
                        at + 1,
                        quote,
                        if quote == b'`' { quote } else { b'\n' },
                    ) {
                        Some(end) => at = end - 1,
                        None => break None,
                    }
                }
                Some(_) => {}
            }
            at += 1;
        };
        self.spend(if closer.is_some() || !heeds_quotes {
            at - opener
        } else {
            (bytes.len() - opener).min(at - opener + line_length(&bytes[at..]))
        })?;
        Ok(closer)
    }
}

const LINK: &str = "javascript:";

/// A range of the text without each `{name}` in a tag, which JSX does not have and which calls nothing.
fn without_shorthands(text: &str, range: Range<usize>) -> Excerpt {
    let (bytes, mut excerpt, mut copied) =
        (&text.as_bytes()[..range.end], Excerpt::default(), range.start);
    let mut in_tag = false;
    for at in range.clone() {
        match bytes[at..] {
            [b'<', next, ..] => in_tag = next.is_ascii_alphabetic(),
            [b'>', ..] => in_tag &= bytes[at - 1] == b'=',
            [b'{', ..] if in_tag && bytes[at - 1].is_ascii_whitespace() => {
                let end = skip(bytes, at + 1, is_word);
                if bytes.get(end) == Some(&b'}') {
                    excerpt.push(&text[copied..at], copied..at);
                    copied = end + 1;
                }
            }
            _ => {}
        }
    }
    excerpt.push(&text[copied..range.end], copied..range.end);
    excerpt
}

fn line_length(bytes: &[u8]) -> usize {
    memchr::memchr(b'\n', bytes).unwrap_or(bytes.len())
}

/// A browser's `onclick`, but not a component's `once` or `only-new`.
fn is_event(name: &str) -> bool {
    name.strip_prefix("on").is_some_and(|event| {
        event.len() > 2
            && event.bytes().all(|byte| byte.is_ascii_lowercase())
            && !event.starts_with("ly")
            && event != "line"
    })
}

/// Where a word stands between white space and something that is no part of it.
fn words<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    text.match_indices(word).map(|(at, _)| at).filter(move |&at| {
        text[..at].ends_with(char::is_whitespace)
            && !text[at + word.len()..].starts_with(|c: char| c.is_alphanumeric() || c == '_')
    })
}

/// A range of the text, with the character references decoded that could change what code means.
pub(super) fn without_entities(text: &str, range: Range<usize>) -> Excerpt {
    let (mut excerpt, mut copied) = (Excerpt::default(), range.start);
    for at in text[range.clone()].match_indices('&').map(|(at, _)| range.start + at) {
        if let Some((character, length)) = entity(&text[at + 1..range.end]) {
            excerpt.push(&text[copied..at], copied..at);
            copied = at + 1 + length;
            excerpt.push(character.encode_utf8(&mut [0; 4]), at..copied);
        }
    }
    excerpt.push(&text[copied..range.end], copied..range.end);
    excerpt
}

/// The character that `&` and the start of `rest` stand for, and how much of `rest` that takes.
fn entity(rest: &str) -> Option<(char, usize)> {
    #[rustfmt::skip]
    const NAMED: [(&str, char); 14] = [
        ("amp;", '&'), ("lt;", '<'), ("gt;", '>'), ("quot;", '"'), ("apos;", '\''), ("nbsp;", '\u{a0}'),
        ("lpar;", '('), ("rpar;", ')'), ("period;", '.'), ("comma;", ','), ("semi;", ';'), ("grave;", '`'),
        ("NewLine;", '\n'), ("Tab;", '\t'),
    ];
    let (start, radix) = match rest.as_bytes() {
        [b'#', b'x' | b'X', ..] => (2, 16),
        [b'#', ..] => (1, 10),
        _ => {
            return NAMED
                .iter()
                .find(|(name, _)| rest.starts_with(name))
                .map(|&(name, character)| (character, name.len()));
        }
    };
    let end = skip(rest.as_bytes(), start, |byte| char::from(byte).is_digit(radix));
    let character = char::from_u32(u32::from_str_radix(&rest[start..end], radix).ok()?)?;
    Some((character, end + usize::from(rest[end..].starts_with(';'))))
}
