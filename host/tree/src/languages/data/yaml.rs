//! YAML, built from the parser's events, so without recursion.

use granit_parser::{ErrorKind, Event, Marker, Options, Parser, ScalarStyle};
use rustc_hash::FxHashMap;

use super::{Data, comments};
use crate::builder::{Parts, Value};
use crate::characters::Characters;
use crate::limits::{MAX_BRACKET_DEPTH, MAX_YAML_MARKS};
use crate::{Class, Field, Kind, Limit, NodeId, ParseError, Span};

pub(crate) fn parse(text: &str, test: bool) -> Result<Parts, ParseError> {
    if text.bytes().filter(|byte| b",:?[]{}&*!\"'".contains(byte)).count() > MAX_YAML_MARKS {
        return Err(Limit::Tokens(MAX_YAML_MARKS).into());
    }
    let mut yaml = Yaml {
        data: Data::new(text, test, ()),
        characters: Characters::new(text),
        anchors: FxHashMap::default(),
        depth: 0,
    };
    let mut options = Options::default();
    options.block_nesting_limit = MAX_BRACKET_DEPTH;
    for event in Parser::new_from_str_with_options(text, options) {
        match event {
            Ok((event, span)) => yaml.event(event, yaml.span(span.start, span.end))?,
            Err(error) if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) => {
                return Err(Limit::DataDepth.into());
            }
            Err(error) => {
                let span = yaml.span(*error.marker(), *error.marker());
                return Err(ParseError::syntax(text, span, &error.info(), None));
            }
        }
    }
    let mut parts = yaml.data.finish()?;
    parts.comments = comments(text, &parts, b'#');
    Ok(parts)
}

struct Yaml<'s> {
    data: Data<'s>,
    characters: Characters,
    anchors: FxHashMap<usize, NodeId>,
    depth: usize,
}

impl Yaml<'_> {
    fn span(&self, start: Marker, end: Marker) -> Span {
        let start = self.characters.offset(start.line(), start.col());
        Span::new(start, self.characters.offset(end.line(), end.col()).max(start))
    }

    fn event(&mut self, event: Event<'_>, span: Span) -> Result<(), Limit> {
        let span = without_properties(self.data.source, span);
        match event {
            Event::Scalar { value: text, style, anchor_id: anchor, tag, .. } => {
                let span = scalar_span(self.data.source, span, &style);
                let field = self.start_member(span);
                let is_plain = matches!(style, ScalarStyle::Plain { .. })
                    && tag.is_none_or(|tag| tag.suffix() != "str");
                let id = self.scalar(field, span, &text, is_plain && field != Field::Key);
                self.anchors.insert(anchor, id);
                self.end_member(id);
            }
            Event::Alias { anchor_id: anchor, .. } => {
                let field = self.start_member(span);
                let name = Value::written(Span::new(span.end.min(span.start + 1), span.end));
                let id = self.data.leaf(Kind::Alias, field, span, name);
                self.data
                    .parts
                    .anchors
                    .extend(self.anchors.get(&anchor).map(|&anchored| (id, anchored)));
                self.end_member(id);
            }
            Event::SequenceStart { anchor_id: anchor, .. } => {
                self.open(Kind::ArrayExpression, span, anchor)?
            }
            Event::MappingStart { anchor_id: anchor, .. } => {
                self.open(Kind::ObjectExpression, span, anchor)?
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                // A block's end is reported at whatever follows it.
                let id = self.data.current();
                let starts_with_bracket = |span: Span, brackets| {
                    self.data.source[span.range()].starts_with::<[char; 2]>(brackets)
                };
                if starts_with_bracket(self.data.get(id).span, ['[', '{'])
                    && starts_with_bracket(span, [']', '}'])
                {
                    self.data.cover(Span::new(span.start, span.start + 1));
                }
                self.data.close();
                self.depth -= 1;
                self.end_member(id);
            }
            _ => {}
        }
        Ok(())
    }

    fn open(&mut self, kind: Kind, span: Span, anchor: usize) -> Result<(), Limit> {
        self.depth += 1;
        if self.depth > MAX_BRACKET_DEPTH {
            return Err(Limit::DataDepth);
        }
        let field = self.start_member(span);
        let is_flow = self.data.source[span.range()].starts_with(['[', '{']);
        let id =
            self.data.open(kind, field, Span::new(span.start, span.start + u32::from(is_flow)));
        self.anchors.insert(anchor, id);
        Ok(())
    }

    /// The field of the next node. In a mapping it is a key, and starts a pair.
    fn start_member(&mut self, span: Span) -> Field {
        match self.data.get(self.data.current()).class() {
            Class::Object => {
                self.data.open(Kind::Property, Field::Item, Span::new(span.start, span.start));
                Field::Key
            }
            Class::Pair => Field::Value,
            _ => Field::Item,
        }
    }

    fn end_member(&mut self, id: NodeId) {
        match self.data.get(id).field() {
            Field::Key => self.data.name_after(id),
            Field::Value => self.data.close(),
            _ => {}
        }
    }

    /// Types a plain scalar by YAML 1.2's core schema, in which `on` and `yes` are strings.
    fn scalar(&mut self, field: Field, span: Span, text: &str, is_plain: bool) -> NodeId {
        let radix = |prefix, radix| u128::from_str_radix(text.strip_prefix(prefix)?, radix).ok();
        let is_decimal = || {
            text.bytes().all(|byte| b"0123456789+-.eE".contains(&byte))
                && text.parse::<f64>().is_ok()
        };
        match text {
            _ if !is_plain => self.data.scalar(Class::String, field, span, text),
            "" | "~" | "null" | "Null" | "NULL" => {
                // An absent value is reported at some token nearby.
                let is_written = self.data.source[span.range()] == *text;
                let near = self.data.get(self.data.parts.nodes.len() as NodeId - 1).span.end;
                self.data.literal(
                    Class::Null,
                    field,
                    if is_written && !span.is_empty() { span } else { Span::new(near, near) },
                    Value::NONE,
                )
            }
            "true" | "True" | "TRUE" => self.data.boolean(field, span, true),
            "false" | "False" | "FALSE" => self.data.boolean(field, span, false),
            _ if is_decimal() => self.data.scalar(Class::Number, field, span, text),
            _ => match radix("0x", 16).or_else(|| radix("0o", 8)) {
                Some(number) => self.data.scalar(Class::Number, field, span, &number.to_string()),
                None => self.data.scalar(Class::String, field, span, text),
            },
        }
    }
}

/// An event's span starts with any anchor and tag, which comments may follow.
fn without_properties(source: &str, span: Span) -> Span {
    let mut rest = &source[span.range()];
    while rest.starts_with(['&', '!'])
        || (rest.starts_with('#') && rest.len() < span.len() as usize)
    {
        let end =
            if rest.starts_with('#') { rest.find('\n') } else { rest.find([' ', '\t', '\n']) };
        rest = rest[end.unwrap_or(rest.len())..].trim_ascii_start();
    }
    Span::new(span.end - rest.len() as u32, span.end)
}

/// The parser's span may take in the comment after a closing quote. A block's is its whole lines.
fn scalar_span(source: &str, span: Span, style: &ScalarStyle) -> Span {
    let (before, written) = (&source[..span.start as usize], &source[span.range()]);
    let (start, length) = match style {
        ScalarStyle::Plain { .. } => (before.len(), written.len()),
        ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. } => {
            (before.len(), quoted_length(written.as_bytes()))
        }
        _ => {
            let header = before.trim_ascii_end().len();
            let start = before[header..].find('\n').map_or(before.len(), |line| header + line + 1);
            (start, written.trim_ascii_end().len())
        }
    };
    Span::from(start..before.len() + length)
}

fn quoted_length(written: &[u8]) -> usize {
    let mut at = 1;
    while let Some(rest) = written.get(at..) {
        match (written[0], rest) {
            (b'"', [b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => at += 2,
            (quote, [byte, ..]) if *byte == quote => return at + 1,
            _ => at += 1,
        }
    }
    written.len()
}
