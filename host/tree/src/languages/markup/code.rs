//! Parses the pieces of code that a document holds, and puts them in its tree.

use std::ops::Range;

use super::Markup;
use crate::builder::{Builder, Parts, Value};
use crate::excerpt::Excerpt;
use crate::languages::javascript::{parse_embedded, salvage};
use crate::limits::{PARSE_EFFORT, REREAD_EFFORT_BASE, REREAD_EFFORT_RATIO};
use crate::templates::Filled;
use crate::{Field, Kind, Limit, ParseError, Span};

pub(super) struct Reader<'t> {
    pub format: Markup,
    pub text: &'t str,
    pub tree: Builder<'t, ()>,
    /// The bytes that may still be searched or parsed. Finding where code ends can take guesses.
    effort: usize,
}

/// What a piece of a template may be.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Expression,
    /// An event's handler, which may be several statements.
    Handler,
    /// `...props`
    Spread,
}

pub(super) struct Code {
    parts: Parts,
    excerpt: Excerpt,
}

impl<'t> Reader<'t> {
    pub fn new(format: Markup, text: &'t str, test: bool) -> Self {
        let effort = REREAD_EFFORT_BASE + REREAD_EFFORT_RATIO * text.len();
        Self { format, text, tree: Builder::new(text, test, ()), effort }
    }

    pub fn finish(self) -> Result<Parts, ParseError> {
        let mut parts = self.tree.finish()?;
        parts.gaps.sort_by_key(|gap| gap.span);
        Ok(parts)
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), Limit> {
        self.effort = self.effort.checked_sub(bytes).ok_or(Limit::Markup)?;
        Ok(())
    }

    /// Where `needle` next starts, from `at`.
    pub fn find(&mut self, at: usize, needle: &str) -> Result<Option<usize>, Limit> {
        let rest = &self.text[at..];
        let length = rest.find(needle);
        self.spend(length.unwrap_or(rest.len()))?;
        Ok(length.map(|length| at + length))
    }

    /// A component's compiler refuses a broken script. A page's may be a server's template.
    pub fn script(
        &mut self,
        range: Range<usize>,
        is_typescript: bool,
        must_parse: bool,
    ) -> Result<(), ParseError> {
        let excerpt = Excerpt::of(self.text, range);
        let parse = |code: &str| parse_embedded(code, is_typescript);
        let (span, message, hint) = match parse(excerpt.text()) {
            Ok(parts) => {
                self.tree.graft(&parts, &excerpt);
                return Ok(());
            }
            Err(ParseError::Syntax { span, message, hint }) => {
                (excerpt.locate(span), message, hint)
            }
            Err(error) => return Err(error),
        };
        if must_parse {
            return Err(ParseError::Syntax { span, message, hint });
        }
        match Filled::new(excerpt.text())
            .map(|filled| parse(filled.text()).map(|parts| filled.note_gaps(parts)))
        {
            Some(Ok(parts)) => self.tree.graft(&parts, &excerpt),
            Some(Err(error @ ParseError::Limit(_))) => return Err(error),
            _ => {
                let parts =
                    salvage(excerpt.text(), false, format!("a script does not parse ({message})"))?;
                self.tree.graft(&parts, &excerpt);
            }
        }
        Ok(())
    }

    pub fn parse(&mut self, written: &Excerpt, form: Form) -> Result<Option<Code>, ParseError> {
        let brackets: &[(&str, &str)] = match form {
            Form::Expression => &[("(", "\n)")],
            Form::Handler => &[("(", "\n)"), ("{", "\n}")],
            Form::Spread => &[("[", "\n]")],
        };
        for (opener, closer) in brackets {
            let excerpt = written.between(opener, closer);
            if let Some(parts) = self.attempt(&excerpt)? {
                return Ok(Some(Code { parts, excerpt }));
            }
        }
        Ok(None)
    }

    /// Like [`Reader::parse`], and notes a gap if the text is not code.
    pub fn parse_or_note(
        &mut self,
        written: &Excerpt,
        form: Form,
    ) -> Result<Option<Code>, ParseError> {
        if written.text().trim().is_empty() {
            return Ok(None);
        }
        let code = self.parse(written, form)?;
        if code.is_none() {
            self.note_gap(written.whole());
        }
        Ok(code)
    }

    pub fn note_gap(&mut self, span: Span) {
        self.tree.gap(span, "a template's expression does not parse");
    }

    pub fn append(&mut self, code: &Code, field: Field) {
        self.tree.graft_expression(&code.parts, &code.excerpt, field);
    }

    /// Appends a `Pair` whose key is written at `name`.
    pub fn append_named(&mut self, name: Span, span: Span, code: &Code, field: Field) {
        self.tree.open(Kind::JSXAttribute, field, span);
        self.append_name(name, Field::Key);
        self.append(code, Field::Value);
        self.tree.close();
    }

    /// Gives the current node its name.
    pub fn append_name(&mut self, name: Span, field: Field) {
        let id = self.tree.leaf(Kind::JSXIdentifier, field, name, Value::written(name));
        self.tree.name_after(id);
    }

    fn attempt(&mut self, excerpt: &Excerpt) -> Result<Option<Parts>, ParseError> {
        self.spend(PARSE_EFFORT + excerpt.text().len())?;
        match parse_embedded(excerpt.text(), false) {
            Ok(parts) => Ok(Some(parts)),
            Err(ParseError::Syntax { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }
}
