//! Python, parsed by ruff.

mod expressions;
mod magics;
mod names;
mod patterns;
mod scan;
mod statements;

use lmp_vocabulary::file_name;
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{Identifier, PySourceType};
use ruff_text_size::{Ranged, TextRange};

use crate::blanked::lines;
use crate::builder::{Builder, Parts};
use crate::excerpt::Excerpt;
use crate::grammar::Grammar;
use crate::{Field, Flags, Kind, NodeId, ParseError, Span};

pub(super) struct Python;

impl Grammar for Python {
    fn parse(&self, path: &str, text: &str, test: bool) -> Result<Parts, ParseError> {
        match parse(text, test) {
            Err(ParseError::Syntax { .. }) if magics::has_cells(path, text) => {
                parse_with_magics(text, test)
            }
            result => result,
        }
    }

    fn is_test_path(&self, path: &str) -> bool {
        let Some((stem, "py" | "pyi")) = file_name(path).rsplit_once('.') else { return false };
        stem.starts_with("test_")
            || stem == "conftest"
            || matches!(stem.rsplit('_').next(), Some("test" | "tests"))
    }
}

/// One cell of a notebook. IPython takes its first line's indentation off every line.
pub(super) fn parse_cell(text: &str) -> Result<Parts, ParseError> {
    let first = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let indentation = &first[..first.len() - first.trim_start_matches([' ', '\t']).len()];
    if indentation.is_empty() {
        return parse_with_magics(text, false);
    }
    let mut code = Excerpt::default();
    for (start, line) in lines(text) {
        let kept = line.strip_prefix(indentation).unwrap_or(line);
        let range = start + line.len() - kept.len()..text.len().min(start + line.len() + 1);
        code.push(&text[range.clone()], range);
    }
    let parts = parse_with_magics(code.text(), false).map_err(|error| match error {
        ParseError::Syntax { span, message, hint } => {
            ParseError::Syntax { span: code.locate(span), message, hint }
        }
        error => error,
    })?;
    let mut cell = Builder::new(text, false, ());
    cell.graft(&parts, &code);
    Ok(cell.finish()?)
}

fn parse_with_magics(text: &str, test: bool) -> Result<Parts, ParseError> {
    let (code, gaps) = magics::without_magics(text);
    Ok(Parts { gaps, ..parse(code.text(), test)? })
}

fn parse(text: &str, test: bool) -> Result<Parts, ParseError> {
    scan::measure(text)?.run(|| {
        let parsed = ruff_python_parser::parse_unchecked_source(text, PySourceType::Python);
        if let Some(error) = parsed.errors().first() {
            return Err(ParseError::syntax(
                text,
                at(error.location),
                &error.error.to_string(),
                None,
            ));
        }
        let mut py = Py::new(text, test, State::default());
        py.statements(parsed.suite());
        let comments = parsed.tokens().iter().filter(|token| token.kind() == TokenKind::Comment);
        py.parts.comments = comments.map(|token| at(token.range())).collect();
        Ok(py.finish()?)
    })
}

#[derive(Clone, Copy, Default)]
struct State {
    within: Within,
    /// Under `if TYPE_CHECKING`.
    is_type_only: bool,
}

/// The nearest definition around the statements being read.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Within {
    #[default]
    Module,
    /// `public` if the class itself is exported.
    Class {
        public: bool,
    },
    Function,
}

type Py<'s> = Builder<'s, State>;

#[inline]
fn at(range: TextRange) -> Span {
    Span::new(range.start().into(), range.end().into())
}

impl Py<'_> {
    #[inline]
    fn word(&mut self, field: Field, span: Span, name: &str) -> NodeId {
        let value = self.intern(span, name);
        self.leaf(Kind::Identifier, field, span, value)
    }

    fn identifier(&mut self, field: Field, name: &Identifier) -> NodeId {
        self.word(field, at(name.range), name.as_str())
    }

    fn declare(&mut self, field: Field, name: &Identifier) -> NodeId {
        let id = self.identifier(field, name);
        self.flag_node(id, Flags::DECLARES);
        id
    }

    /// Appends the current node's `Name`, which is its value too.
    fn declare_name(&mut self, name: &Identifier) {
        let id = self.declare(Field::Name, name);
        self.name_after(id);
    }
}
