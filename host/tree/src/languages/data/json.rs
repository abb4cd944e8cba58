//! JSON, with comments and trailing commas.

use jsonc_parser::ast::{ObjectPropName, Value as JsonValue};
use jsonc_parser::common::Range;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions};
use lmp_vocabulary::file_name;

use super::{Data, comments};
use crate::builder::{Parts, Value};
use crate::grammar::Grammar;
use crate::names::Names;
use crate::nesting::StackSize;
use crate::{Class, Field, Kind, Limit, NodeId, ParseError, Span};

pub(crate) const COMMENTED: ParseOptions = ParseOptions {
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

pub(crate) struct Json;

impl Names for Json {}

impl Grammar for Json {
    fn parse(&self, path: &str, text: &str, test: bool) -> Result<Parts, ParseError> {
        let name = file_name(path);
        // Babel and Renovate read JSON5, and Python writes `NaN`.
        let is_json5 =
            matches!(name, ".babelrc" | ".babelrc.json" | "babel.config.json" | "renovate.json");
        let options = ParseOptions {
            allow_loose_object_property_names: is_json5,
            allow_single_quoted_strings: is_json5,
            allow_non_finite_numbers: name != "package.json",
            ..COMMENTED
        };
        let parsed = read(text, &options, |value| {
            let mut data = Data::new(text, test, ());
            if let Some(value) = value {
                data.json(Field::Item, value);
            }
            data.parts.comments = comments(text, &data.parts, b'/');
            Ok(data.finish()?)
        });
        match parsed {
            Err(error @ ParseError::Syntax { .. })
                if name == ".eslintrc" && !text.trim_start().starts_with('{') =>
            {
                super::yaml::parse(text, test).map_err(|_| error)
            }
            Err(ParseError::Syntax { .. }) if is_json_lines(text, &options) => {
                Err(ParseError::Unsupported("it is JSON Lines, one value on each line".into()))
            }
            parsed => parsed,
        }
    }
}

/// Gives `visit` the value that a text holds, on a stack that is deep enough for both.
pub(crate) fn read<T>(
    text: &str,
    options: &ParseOptions,
    visit: impl FnOnce(Option<&JsonValue<'_>>) -> Result<T, ParseError>,
) -> Result<T, ParseError> {
    // The parser stops at 512 levels.
    StackSize::for_levels(512).run(|| {
        let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), options)
            .map_err(|error| match error.kind() {
                ParseErrorKind::NestingDepthExceeded => Limit::DataDepth.into(),
                kind => ParseError::syntax(text, at(error.range()), &kind.to_string(), None),
            })?;
        visit(parsed.value.as_ref())
    })
}

fn is_json_lines(text: &str, options: &ParseOptions) -> bool {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    lines.all(|line| line.starts_with(['{', '[']) && read(line, options, |_| Ok(())).is_ok())
}

impl Data<'_> {
    fn json(&mut self, field: Field, value: &JsonValue<'_>) -> NodeId {
        match value {
            JsonValue::StringLit(string) => self.json_string(field, string.range, &string.value),
            JsonValue::NumberLit(number) => self.literal(
                Class::Number,
                field,
                at(number.range),
                Value::written(at(number.range)),
            ),
            JsonValue::BooleanLit(boolean) => self.boolean(field, at(boolean.range), boolean.value),
            JsonValue::NullKeyword(null) => {
                self.literal(Class::Null, field, at(null.range), Value::NONE)
            }
            JsonValue::Array(array) => {
                self.node(Kind::ArrayExpression, field, at(array.range), |data| {
                    for element in &array.elements {
                        data.json(Field::Item, element);
                    }
                })
            }
            JsonValue::Object(object) => {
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
