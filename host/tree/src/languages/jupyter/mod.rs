//! The code cells of a Jupyter notebook, as Python at their places in its JSON.

use jsonc_parser::ast::{Object, Value as Json};

use super::{data, python};
use crate::builder::{Builder, Parts};
use crate::excerpt::Excerpt;
use crate::grammar::Grammar;
use crate::names::Names;
use crate::{ParseError, Span};

pub(super) struct Jupyter;

impl Names for Jupyter {}

impl Grammar for Jupyter {
    fn parse(&self, _path: &str, text: &str, test: bool) -> Result<Parts, ParseError> {
        if text.starts_with("version https://git-lfs") {
            return Err(ParseError::Unsupported("Git LFS holds it".into()));
        }
        let options =
            jsonc_parser::ParseOptions { allow_non_finite_numbers: true, ..data::json::COMMENTED };
        let cells = data::json::read(text, &options, |notebook| cells(text, notebook))?;
        let mut file = Builder::new(text, test, ());
        for (span, code) in cells {
            file.parts.cells.push(span);
            let Some(code) = code else { continue };
            match python::parse_cell(code.text()) {
                Ok(parts) => file.graft(&parts, &code),
                // A notebook is a place to try things, and its other cells run all the same.
                Err(ParseError::Syntax { message, .. }) => {
                    let cell = file.parts.cells.len();
                    file.gap(code.whole(), format!("cell {cell} is not Python 3 ({message})"));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(file.finish()?)
    }
}

/// Each cell, with its code if it has any.
fn cells(
    text: &str,
    notebook: Option<&Json<'_>>,
) -> Result<Vec<(Span, Option<Excerpt>)>, ParseError> {
    let Some(notebook) = notebook.and_then(Json::as_object) else { return Ok(Vec::new()) };
    if let Some(language) = other_language(notebook) {
        return Err(ParseError::Unsupported(crate::error::clip(&format!(
            "the notebook's language is {language:?}"
        ))));
    }
    // Before version 4, cells were in worksheets and their code was `input`.
    let sheets = std::iter::once(notebook).chain(objects(notebook, "worksheets"));
    let cells = sheets.flat_map(|sheet| objects(sheet, "cells")).map(|cell| {
        let source = get(cell, "source").or_else(|| get(cell, "input"));
        let code = source.filter(|_| string(cell, &["cell_type"]) == Some("code"));
        (Span::from(cell.range.start..cell.range.end), code.map(|code| excerpt(text, code)))
    });
    Ok(cells.collect())
}

/// The kernel decides what runs, whatever else the notebook says of itself.
fn other_language<'j>(notebook: &'j Object<'_>) -> Option<&'j str> {
    let said = |keys: [&str; 2]| string(notebook, &["metadata", keys[0], keys[1]]);
    let (kernel, language) = (said(["kernelspec", "name"]), said(["kernelspec", "language"]));
    let language = language.or_else(|| said(["language_info", "name"]))?;
    let is_python = |name: &str| name.to_ascii_lowercase().contains("py");
    (!is_python(language) && !kernel.is_some_and(is_python)).then_some(language)
}

/// Of a repeated key the last, as Jupyter takes.
fn get<'j, 't>(object: &'j Object<'t>, key: &str) -> Option<&'j Json<'t>> {
    object
        .properties
        .iter()
        .rfind(|property| property.name.as_str() == key)
        .map(|property| &property.value)
}

fn objects<'j, 't>(
    object: &'j Object<'t>,
    key: &str,
) -> impl Iterator<Item = &'j Object<'t>> + use<'j, 't> {
    let elements: &[Json<'t>] = match get(object, key) {
        Some(Json::Array(array)) => &array.elements,
        _ => &[],
    };
    elements.iter().filter_map(|element| match element {
        Json::Object(object) => Some(object),
        _ => None,
    })
}

fn string<'j>(object: &'j Object<'_>, keys: &[&str]) -> Option<&'j str> {
    match (get(object, keys.first()?)?, &keys[1..]) {
        (Json::StringLit(string), []) => Some(&string.value),
        (Json::Object(inner), rest) => string(inner, rest),
        _ => None,
    }
}

/// A cell's source is one string, or a list of them to be joined.
fn excerpt(text: &str, source: &Json<'_>) -> Excerpt {
    let strings = match source {
        Json::Array(array) => &array.elements[..],
        single => std::slice::from_ref(single),
    };
    let mut code = Excerpt::default();
    for string in strings.iter().filter_map(Json::as_string_lit) {
        let (mut at, mut rest) = (string.range.start + 1, &*string.value);
        while let Some(character) = rest.chars().next() {
            let written = &text[at..string.range.end - 1];
            let (length, width) = match written.as_bytes() {
                [b'\\', b'u', ..] => (character.len_utf8(), 6 * character.len_utf16()),
                [b'\\', ..] => (1, 2),
                _ => (
                    written.find('\\').unwrap_or(written.len()),
                    written.find('\\').unwrap_or(written.len()),
                ),
            };
            let piece = &rest[..length];
            code.push(if piece == "\r" { "\n" } else { piece }, at..at + width);
            (at, rest) = (at + width, &rest[length..]);
        }
    }
    code
}
