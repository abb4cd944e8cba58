//! TOML, as the table that it means rather than as it is laid out.

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::Data;
use crate::builder::Parts;
use crate::limits::MAX_TOML_TABLES;
use crate::nesting::StackSize;
use crate::{Class, Field, Kind, Limit, NodeId, ParseError, Span};

pub(crate) fn parse(text: &str, test: bool) -> Result<Parts, ParseError> {
    let (comments, openers) = scan(text);
    if openers > MAX_TOML_TABLES {
        return Err(Limit::Tables.into());
    }
    // Keys and arrays each nest at most 80 deep, but they nest within each other.
    StackSize::for_levels(openers.min(2 * 80 * 80)).run(|| {
        let table = DeTable::parse(text).map_err(|error| match error.message() {
            message if message.contains("recurs") => Limit::DataDepth.into(),
            message => {
                ParseError::syntax(text, error.span().unwrap_or_default().into(), message, None)
            }
        })?;
        let mut data = Data::new(text, test, ());
        data.table(Field::Item, Span::from(0..text.len()), table.get_ref());
        data.parts.comments = comments;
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

/// The comments, which the parser drops, and the marks that may each open a table or an array.
fn scan(text: &str) -> (Vec<Span>, usize) {
    let (mut comments, mut openers) = (Vec::new(), 0);
    for token in Source::new(text).lex() {
        match token.kind() {
            TokenKind::Comment => {
                comments.push(Span::from(token.span().start()..token.span().end()))
            }
            TokenKind::Dot | TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => {
                openers += 1
            }
            _ => {}
        }
    }
    (comments, openers)
}
