//! A tree as indented text, for people and for tests.

use std::fmt::{self, Write};

use crate::{Class, Field, NodeId, Tree};

impl Tree {
    /// One line for each node: field, class, kind, value, flags, and its place if `positions`.
    /// Values are escaped, so the result is safe to print.
    pub fn outline(&self, positions: bool) -> impl fmt::Display {
        fmt::from_fn(move |out| self.write_outline(positions, out))
    }

    fn write_outline(&self, positions: bool, out: &mut impl Write) -> fmt::Result {
        let mut open: Vec<NodeId> = Vec::new();
        for id in 0..self.len() as NodeId {
            let node = self.node(id);
            while open.pop_if(|end| *end <= id).is_some() {}
            // Indenting a long chain in full would take the square of its length.
            write!(out, "{:1$}", "", 2 * open.len().min(MAX_INDENT))?;
            open.push(node.end);
            if node.field() != Field::None {
                write!(out, "{:?}: ", node.field())?;
            }
            match node.class() {
                Class::Other => write!(out, "({:?})", node.kind())?,
                class if class.name() == node.kind().name() => write!(out, "{class:?}")?,
                class => write!(out, "{class:?} ({:?})", node.kind())?,
            }
            if let Some(value) = self.value(id) {
                let end = value.floor_char_boundary(MAX_VALUE);
                write!(out, " {:?}{}", &value[..end], if end < value.len() { "…" } else { "" })?;
            }
            node.flags().names().try_for_each(|flag| write!(out, " +{flag}"))?;
            if positions {
                let (start, end) = (self.position(node.span.start), self.position(node.span.end));
                write!(out, "  {}:{}-{}:{}", start.line, start.column, end.line, end.column)?;
            }
            out.write_char('\n')?;
        }
        Ok(())
    }
}

const MAX_INDENT: usize = 64;
const MAX_VALUE: usize = 80;
