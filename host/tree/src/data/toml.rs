//! TOML, as the table that it means rather than as it is laid out.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Data;
use crate::builder::Parts;
use crate::nesting::{StackSize, string_end};
use crate::{Class, Field, Kind, Limit, NodeId, ParseError, Span};

pub(crate) fn parse(text: &str, test: bool) -> Result<Parts, ParseError> {
    // Keys and arrays each nest at most 80 deep, but they nest within each other.
    let levels = memchr::memchr3_iter(b'.', b'[', b'{', text.as_bytes()).take(2 * 80 * 80).count();
    StackSize::for_levels(levels).run(|| {
        let table = DeTable::parse(text).map_err(|error| match error.message() {
            message if message.contains("recurs") => Limit::DataDepth.into(),
            message => {
                ParseError::syntax(text, error.span().unwrap_or_default().into(), message, None)
            }
        })?;
        let mut data = Data::new(text, test, ());
        data.table(Field::Item, Span::from(0..text.len()), table.get_ref());
        data.parts.comments = comments(text);
        Ok(data.finish()?)
    })
}

impl Data<'_> {
    fn table(&mut self, field: Field, span: Span, table: &DeTable<'_>) -> NodeId {
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        self.node(Kind::ObjectExpression, field, span, |data| {
            for (key, value) in entries {
                data.node(Kind::Property, Field::Item, key.span().into(), |data| {
                    let key =
                        data.scalar(Class::String, Field::Key, key.span().into(), key.get_ref());
                    data.name_after(key);
                    data.toml(Field::Value, value);
                });
            }
        })
    }

    fn toml(&mut self, field: Field, value: &Spanned<DeValue<'_>>) -> NodeId {
        let span = Span::from(value.span());
        match value.get_ref() {
            DeValue::String(string) => self.scalar(Class::String, field, span, string),
            DeValue::Datetime(date) => self.scalar(Class::String, field, span, &date.to_string()),
            DeValue::Boolean(boolean) => self.boolean(field, span, *boolean),
            DeValue::Float(number) => self.scalar(Class::Number, field, span, number.as_str()),
            DeValue::Integer(number) => {
                let decimal = i128::from_str_radix(number.as_str(), number.radix())
                    .map(|number| number.to_string());
                self.scalar(
                    Class::Number,
                    field,
                    span,
                    decimal.as_deref().unwrap_or(number.as_str()),
                )
            }
            DeValue::Table(table) => self.table(field, span, table),
            DeValue::Array(array) => self.node(Kind::ArrayExpression, field, span, |data| {
                for element in array.iter() {
                    data.toml(Field::Item, element);
                }
            }),
        }
    }

    pub(super) fn scalar(&mut self, class: Class, field: Field, span: Span, text: &str) -> NodeId {
        let is_bare = span.len() as usize == text.len();
        let value = if is_bare { self.intern(span, text) } else { self.intern_quoted(span, text) };
        self.literal(class, field, span, value)
    }
}

/// The parser drops comments, and a repeated table name is in no node, so this reads the text.
fn comments(source: &str) -> Vec<Span> {
    let (text, mut comments, mut at) = (source.as_bytes(), Vec::new(), 0);
    while let Some(length) = memchr::memchr3(b'#', b'"', b'\'', &text[at..]) {
        let start = at + length;
        let find = |closer: &str, from: usize| {
            source[from..].find(closer).map(|length| from + length + closer.len())
        };
        let end = match &text[start..] {
            [b'#', ..] => {
                let end = find("\n", start).map_or(text.len(), |next_line| next_line - 1);
                comments.push(Span::from(start..end));
                Some(end)
            }
            [b'"', b'"', b'"', ..] => {
                std::iter::successors(Some(start + 3), |&from| string_end(text, from, b'"', b'"'))
                    .skip(1)
                    .find(|&end| text[end..].starts_with(b"\"\""))
            }
            [b'"', ..] => string_end(text, start + 1, b'"', b'"'),
            [b'\'', b'\'', b'\'', ..] => find("'''", start + 3),
            _ => find("'", start + 1),
        };
        at = end.unwrap_or(text.len());
        // A string of several lines may end in more than three quotes.
        while text.get(at) == Some(&text[start]) {
            at += 1;
        }
    }
    comments
}
