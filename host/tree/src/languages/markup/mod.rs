//! The JavaScript and TypeScript in HTML, and in Vue, Svelte and Astro components.
//!
//! A file is one tree, in the file's own offsets. A script's statements and a template's
//! expressions are items of the root. A tag with code in its attributes is an `Element`, as in JSX.

mod code;
mod directives;
mod tags;
mod text;

use self::code::Reader;
use crate::ParseError;
use crate::builder::Parts;
use crate::grammar::Grammar;
use crate::names::Names;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Markup {
    Html,
    Vue,
    Svelte,
    Astro,
}

impl Names for Markup {}

impl Grammar for Markup {
    fn parse(&self, _path: &str, text: &str, test: bool) -> Result<Parts, ParseError> {
        let mut reader = Reader::new(*self, text, test);
        reader.document()?;
        reader.finish()
    }
}

impl Markup {
    /// Whether `{` starts an expression, in text and in tags.
    fn has_braces(self) -> bool {
        matches!(self, Self::Svelte | Self::Astro)
    }
}
