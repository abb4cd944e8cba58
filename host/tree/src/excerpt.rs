//! Code that is cut out of a file and parsed alone, and the way back for its nodes.

use std::ops::Range;

use crate::builder::{Builder, Gap, Parts, Value};
use crate::limits::MAX_TOKENS;
use crate::{Field, Flags, Kind, Limit, Node, NodeId, Span};

#[derive(Default)]
pub(crate) struct Excerpt {
    text: String,
    /// Where each piece starts in `text`, and what it stands for in the file.
    pieces: Vec<(u32, Span)>,
}

impl Excerpt {
    pub fn of(file: &str, range: Range<usize>) -> Self {
        let mut excerpt = Self::default();
        excerpt.push(&file[range.clone()], range);
        excerpt
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Appends what `written` holds, or the one character that it is an escape for.
    pub fn push(&mut self, text: &str, written: Range<usize>) {
        self.pieces.push((self.text.len() as u32, written.into()));
        self.text.push_str(text);
    }

    /// With text around it that the file does not hold.
    pub fn between(&self, opener: &str, closer: &str) -> Self {
        let whole = self.whole().range();
        let mut wrapped = Self::default();
        wrapped.push(opener, whole.start..whole.start);
        let moved = self.pieces.iter().map(|&(start, span)| (start + opener.len() as u32, span));
        wrapped.pieces.extend(moved);
        wrapped.text.push_str(&self.text);
        wrapped.push(closer, whole.end..whole.end);
        wrapped
    }

    pub fn whole(&self) -> Span {
        self.locate(Span::from(0..self.text.len()))
    }

    /// The part of the file that a span of the excerpt came from.
    pub fn locate(&self, span: Span) -> Span {
        let start = self.place(span.start, |start| start <= span.start);
        let end =
            if span.is_empty() { start } else { self.place(span.end, |start| start < span.end) };
        Span::new(start, end.max(start))
    }

    fn place(&self, offset: u32, is_before: impl Fn(u32) -> bool) -> u32 {
        let next = self.pieces.partition_point(|&(start, _)| is_before(start));
        let Some(&(start, written)) = self.pieces[..next].last() else { return 0 };
        let end = self.pieces.get(next).map_or(self.text.len() as u32, |piece| piece.0);
        if offset >= end { written.end } else { written.end.min(written.start + offset - start) }
    }
}

impl<L> Builder<'_, L> {
    /// Appends all that a parser made of an excerpt to the current node.
    pub fn graft(&mut self, parts: &Parts, excerpt: &Excerpt) {
        self.graft_with(parts, excerpt, |item| (item, Field::Item));
    }

    /// The same for an expression that was parsed as a statement, which it leaves out.
    pub fn graft_expression(&mut self, parts: &Parts, excerpt: &Excerpt, field: Field) {
        self.graft_with(parts, excerpt, |item| {
            let is_wrapper = parts.nodes[item as usize].kind() == Kind::ExpressionStatement;
            (item + u32::from(is_wrapper), field)
        });
    }

    fn graft_with(
        &mut self,
        parts: &Parts,
        excerpt: &Excerpt,
        choose: impl Fn(NodeId) -> (NodeId, Field),
    ) {
        // Each excerpt is within the limits, and together they must be too.
        if self.parts.nodes.len() + parts.nodes.len() > MAX_TOKENS {
            return self.exceed(Limit::Tokens(MAX_TOKENS));
        }
        let mut item = 1;
        while let Some(node) = parts.nodes.get(item as usize) {
            let (root, field) = choose(item);
            self.copy_subtree(parts, excerpt, root, field);
            item = node.end;
        }
        self.parts.comments.extend(parts.comments.iter().map(|&comment| excerpt.locate(comment)));
        let gaps =
            parts.gaps.iter().map(|gap| Gap { span: excerpt.locate(gap.span), ..gap.clone() });
        self.parts.gaps.extend(gaps);
    }

    fn copy_subtree(&mut self, parts: &Parts, excerpt: &Excerpt, root: NodeId, field: Field) {
        let first = self.parts.nodes.len() as NodeId;
        let test = self.get(self.current()).flags().0 & Flags::TEST.0;
        for id in root..parts.nodes[root as usize].end {
            let (node, value) = (parts.nodes[id as usize], parts.values[id as usize]);
            let (parent, field) = match id == root {
                true => (self.current(), field),
                false => (node.parent - root + first, node.field()),
            };
            self.parts.nodes.push(Node {
                kind_and_field: u32::from(node.kind().0) | u32::from(field.0) << 16,
                class_and_flags: node.class_and_flags | test << 8,
                parent,
                end: node.end - root + first,
                span: excerpt.locate(node.span),
            });
            let value = match value.read(&excerpt.text, &parts.decoded) {
                Some(text) => self.intern(excerpt.locate(value.span()), text),
                None => Value::NONE,
            };
            self.parts.values.push(value);
        }
    }
}
