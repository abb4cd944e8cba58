//! JSON, with comments and trailing commas.

use jsonc_parser::ast::{ObjectPropName, Value as Json};
use jsonc_parser::common::Range;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions};

use super::{Data, comments};
use crate::builder::{Parts, Value};
use crate::nesting::StackSize;
use crate::{Class, Field, Kind, Limit, NodeId, ParseError, Span};

pub(crate) fn parse(text: &str, test: bool) -> Result<Parts, ParseError> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    // The parser stops at 512 levels.
    StackSize::for_levels(512).run(|| {
        let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options)
            .map_err(|error| match error.kind() {
                ParseErrorKind::NestingDepthExceeded => Limit::DataDepth.into(),
                kind => ParseError::syntax(text, at(error.range()), &kind.to_string(), None),
            })?;
        let mut data = Data::new(text, test, ());
        if let Some(value) = &parsed.value {
            data.json(Field::Item, value);
        }
        data.parts.comments = comments(text, &data.parts, b'/');
        Ok(data.finish()?)
    })
}

impl Data<'_> {
    fn json(&mut self, field: Field, value: &Json<'_>) -> NodeId {
        match value {
            Json::StringLit(string) => self.json_string(field, string.range, &string.value),
            Json::NumberLit(number) => self.literal(
                Class::Number,
                field,
                at(number.range),
                Value::written(at(number.range)),
            ),
            Json::BooleanLit(boolean) => self.boolean(field, at(boolean.range), boolean.value),
            Json::NullKeyword(null) => {
                self.literal(Class::Null, field, at(null.range), Value::NONE)
            }
            Json::Array(array) => {
                self.node(Kind::ArrayExpression, field, at(array.range), |data| {
                    for element in &array.elements {
                        data.json(Field::Item, element);
                    }
                })
            }
            Json::Object(object) => {
                self.node(Kind::ObjectExpression, field, at(object.range), |data| {
                    for property in &object.properties {
                        data.node(Kind::Property, Field::Item, at(property.range), |data| {
                            let key = match &property.name {
                                ObjectPropName::String(key) => {
                                    data.json_string(Field::Key, key.range, &key.value)
                                }
                                ObjectPropName::Word(key) => {
                                    data.json_string(Field::Key, key.range, key.value)
                                }
                            };
                            data.name_after(key);
                            data.json(Field::Value, &property.value);
                        });
                    }
                })
            }
        }
    }

    fn json_string(&mut self, field: Field, range: Range, text: &str) -> NodeId {
        let value = self.intern_quoted(at(range), text);
        self.literal(Class::String, field, at(range), value)
    }
}

fn at(range: Range) -> Span {
    Span::from(range.start..range.end)
}
