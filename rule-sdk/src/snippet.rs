//! A rule's own text, such as a pattern from its options, as a tree.

use crate::bindings::snippet;
use crate::{Class, Field, Flags, Kind, Span};

/// A node of a text that the rule had parsed, with all that is below it.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is as on `Node`")]
pub struct Snippet {
    pub class: Class,
    pub kind: Kind,
    pub field: Field,
    pub flags: Flags,
    /// Bytes of the text that was parsed, not of the file being checked.
    pub span: Span,
    pub value: Option<String>,
    pub children: Vec<Snippet>,
}

/// Why a text has no tree.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SnippetError {
    /// The byte at which the parser gave up.
    pub offset: u32,
    /// What it said.
    pub message: String,
}

impl Snippet {
    /// The root of the tree that a file at `path` with this text would have. It can be called at any
    /// time, as from an option's `check`.
    pub fn parse(path: &str, text: &str) -> Result<Self, SnippetError> {
        let parsed = snippet::parse(path, text)
            .map_err(|error| SnippetError { offset: error.offset, message: error.message })?;
        // From the last node back, so that a node's children are complete before it is.
        let mut done: Vec<(u32, Self)> = Vec::new();
        let nodes = parsed.nodes.as_chunks().0.iter().zip(parsed.values).enumerate();
        for (id, (&[first, second, parent, _, start, end], value)) in nodes.rev() {
            let mut children = Vec::new();
            while let Some((_, child)) = done.pop_if(|(above, _)| *above as usize == id) {
                children.push(child);
            }
            let (kind, field) = (Kind(first as u16), Field((first >> 16) as u16));
            let (class, flags) = (Class(second as u8), Flags(second >> 8));
            let span = Span::new(start, end);
            done.push((parent, Self { class, kind, field, flags, span, value, children }));
        }
        Ok(done.pop().expect("a tree has a root").1)
    }
}
