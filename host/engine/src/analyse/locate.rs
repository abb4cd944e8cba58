//! Turns what a rule reported into a finding with a place, an excerpt and an identity.

use std::borrow::Cow;
use std::sync::Arc;

use lmp_evidence::{Edit, Excerpt, Fix, Severity};
use lmp_scope::Sample;
use lmp_tree::{Class, Flags, Span, Suppression, Tree};
use rustc_hash::FxHashMap;

use super::covers::Covers;
use super::located::{Allow, Function, Located, name_key};
use super::secrets;
use crate::authority::builtin::Reporter;
use crate::hash::{self, Key};
use crate::limits;

pub struct Locator<'a> {
    tree: &'a Tree,
    /// The source with its secrets blanked.
    shown: Cow<'a, str>,
    covers: Covers<'a>,
    /// Only a change has two sides to match, and the keys for that cost a hash of every item.
    for_matching: bool,
    bodies: FxHashMap<u32, Key>,
    functions: FxHashMap<u32, Arc<Function>>,
    shape: Vec<u8>,
}

impl<'a> Locator<'a> {
    pub fn new(
        tree: &'a Tree,
        secrets: &[Span],
        suppressions: &'a [Suppression],
        for_matching: bool,
    ) -> Self {
        let source = tree.source();
        let shown =
            if secrets.is_empty() { source.into() } else { secrets::blank(source, secrets).into() };
        Self {
            tree,
            shown,
            covers: Covers::new(suppressions),
            for_matching,
            bodies: FxHashMap::default(),
            functions: FxHashMap::default(),
            shape: Vec::new(),
        }
    }

    /// The finding's node and spans must be [`valid`] in the tree. Related places in other files
    /// are left to the caller.
    pub fn locate(&mut self, by: Reporter<'_>, found: &lmp_sandbox::Finding) -> Located {
        let tree = self.tree;
        let span = span_of(tree, found);
        let anchor = found.node.or_else(|| span.map(|span| tree.covering(span)));
        let (fingerprint, own) = self.identify(by.id, found, anchor);
        let place = span.map_or([1; 4], |span| {
            let (start, end) = (tree.position(span.start), tree.position(span.end));
            [start.line, start.column, end.line, end.column]
        });
        let excerpt = span.map(|span| self.excerpt(span, place[0], found.marks.sensitive));
        let observed = match (&found.observed, span) {
            (Some(text), _) => one_line(text, limits::OBSERVED_CHARS),
            (None, Some(span)) => one_line(slice(&self.shown, span), limits::OBSERVED_CHARS),
            (None, None) => tree.path().to_owned(),
        };
        let line = excerpt.as_ref().map_or("", |excerpt| excerpt.text.trim());
        let related =
            found.related.iter().filter(|related| related.path.is_none()).map(|related| {
                let at = tree.position(related.span.start);
                (tree.path().to_owned(), at.line, at.column, sentence(&related.message))
            });
        let mut message =
            sentence(if found.message.is_empty() { by.summary } else { &found.message });
        // An editor shows a notebook's cells, and not the lines of its file.
        message.extend(
            span.and_then(|span| tree.cell(span.start)).map(|cell| format!(" (cell {cell})")),
        );
        // In a reviewer's note this field says what was there before, which no summary can.
        let usual = if lmp_evidence::is_review_rule(by.id) { "" } else { by.summary };
        Located {
            rule_id: by.id.to_owned(),
            severity: if found.marks.uncertain { Severity::Advisory } else { by.severity },
            place,
            message,
            observed,
            expected: sentence(found.expected.as_deref().unwrap_or(usual)),
            remediation: sentence(found.remediation.as_deref().or(by.remediation).unwrap_or("")),
            measure: found.measure,
            needs_approval: found.marks.needs_approval,
            related: related.collect(),
            fingerprint,
            shape: own,
            line_key: xxhash_rust::xxh3::xxh3_64(line.as_bytes()),
            movable: self.movable(own, anchor),
            function: anchor.filter(|_| self.for_matching).and_then(|node| self.function(node)),
            in_test: tree.is_test() || anchor.is_some_and(|node| tree.node(node).has(Flags::TEST)),
            sensitive: found.marks.sensitive,
            allow: span.and_then(|span| self.allow(by.id, span)),
            fix: found.fix.as_ref().map(|fix| self.fix(fix)),
            excerpt,
        }
    }

    fn fix(&self, fix: &lmp_sandbox::Fix) -> Fix {
        let edit = |(span, text): &(Span, String)| {
            let (start, end) = (self.tree.position(span.start), self.tree.position(span.end));
            Edit {
                line: start.line,
                column: start.column,
                end_line: end.line,
                end_column: end.column,
                text: text.clone(),
            }
        };
        Fix { edits: fix.edits.iter().map(edit).collect(), safe: fix.safe }
    }

    /// The fingerprint, and the part of it that does not depend on the enclosing items.
    fn identify(
        &mut self,
        rule: &str,
        found: &lmp_sandbox::Finding,
        anchor: Option<u32>,
    ) -> (Key, Key) {
        let (tree, rule) = (self.tree, rule.as_bytes());
        if let Some(key) = &found.key {
            let own = hash::key([rule, b"key", key.as_bytes()]);
            return (own, own);
        }
        let measured = found.measure.is_some();
        self.shape.clear();
        match (anchor, found.span.filter(|_| found.node.is_none())) {
            // Part of a comment, of a literal or of plain text.
            (Some(node), Some(span)) if node == 0 || tree.span(node) != span => {
                let text = slice(tree.source(), span).bytes();
                self.shape.extend(text.filter(|byte| !measured && !byte.is_ascii_whitespace()));
            }
            // A measured item is known by its name, so that a new parameter does not make it new.
            (Some(node), _) if measured && tree.enclosing_item(node) == Some(node) => {}
            (Some(node), _) => tree.write_shape(node, !measured, &mut self.shape),
            (None, _) if measured => {}
            (None, _) => self.shape.extend(found.message.as_bytes()),
        }
        let own = hash::key([rule, b"shape", &self.shape]);
        let items = anchor.map(|node| tree.item_path(node)).unwrap_or_default();
        (hash::key([&own[..]].into_iter().chain(items.iter().map(String::as_bytes))), own)
    }

    fn movable(&mut self, own: Key, anchor: Option<u32>) -> Key {
        let tree = self.tree;
        if !self.for_matching {
            return own;
        }
        let Some(node) = anchor.filter(|&node| node != 0) else {
            // With no code around it, it has nothing to move with.
            return hash::key([&own[..], tree.path().as_bytes()]);
        };
        let item = tree.enclosing_item(node);
        let holder = item.unwrap_or_else(|| top_level(tree, node));
        let body = self.bodies.entry(holder).or_insert_with(|| {
            self.shape.clear();
            match item {
                Some(item) => tree.write_item_body(item, &mut self.shape),
                None => tree.write_shape(holder, true, &mut self.shape),
            }
            hash::key([&self.shape[..]])
        });
        hash::key([&own[..], &body[..]])
    }

    fn function(&mut self, node: u32) -> Option<Arc<Function>> {
        let tree = self.tree;
        let item =
            tree.enclosing_item(node).filter(|&id| tree.node(id).class() == Class::Function)?;
        let function = self.functions.entry(item).or_insert_with(|| {
            let text = slice(tree.source(), tree.span(item)).as_bytes();
            let sample = Sample::of(&text[..text.len().min(limits::SAMPLED_BYTES)]);
            Arc::new(Function { name: name_key(tree.value(item).unwrap_or_default()), sample })
        });
        Some(Arc::clone(function))
    }

    fn allow(&self, rule: &str, span: Span) -> Option<Allow> {
        let (index, comment) = self.covers.at(rule, span.start)?;
        Some(Allow { index, reason: sentence(&comment.reason) })
    }

    fn excerpt(&self, span: Span, line: u32, sensitive: bool) -> Excerpt {
        let (offset, text) = self.tree.line_text(line);
        let line = &self.shown[offset as usize..][..text.len()];
        let start = (span.start.saturating_sub(offset) as usize).min(line.len());
        let from = line.ceil_char_boundary(start.saturating_sub(limits::EXCERPT_BEFORE));
        let to = line.floor_char_boundary(start + limits::EXCERPT_AFTER);
        let end = (span.end.saturating_sub(offset) as usize).clamp(start, to);
        let (before, after) =
            (if from > 0 { "…" } else { "" }, if to < line.len() { "…" } else { "" });
        Excerpt {
            text: [before, &line[from..to], after].concat(),
            highlight: before.len() + start - from..before.len() + end - from,
            sensitive,
        }
    }
}

/// The finding's node and its spans in this file exist in the tree.
pub fn valid(tree: &Tree, found: &lmp_sandbox::Finding) -> bool {
    let here = found.related.iter().filter(|related| related.path.is_none());
    found.node.is_none_or(|node| (node as usize) < tree.len())
        && found
            .span
            .into_iter()
            .chain(here.map(|related| related.span))
            .all(|span| has(tree, span))
}

pub fn has(tree: &Tree, span: Span) -> bool {
    tree.source().get(span.start as usize..span.end as usize).is_some()
}

pub fn span_of(tree: &Tree, found: &lmp_sandbox::Finding) -> Option<Span> {
    found.span.or_else(|| found.node.map(|node| tree.span(node)))
}

pub fn slice(text: &str, span: Span) -> &str {
    &text[span.start as usize..span.end as usize]
}

pub fn sentence(text: &str) -> String {
    one_line(text, limits::MESSAGE_CHARS)
}

/// At most `limit` characters, with each run of white space as one space. Line ends must not
/// show, or a file would give other findings when saved with CRLF.
fn one_line(text: &str, limit: usize) -> String {
    let plain = |byte: u8| !byte.is_ascii_whitespace() || byte == b' ';
    if text.len() <= limit && text.bytes().all(plain) {
        return text.trim_ascii().to_owned();
    }
    let words =
        text.split_ascii_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars()));
    let mut chars = words.skip(1);
    let mut line: String = chars.by_ref().take(limit).collect();
    line.extend(chars.next().map(|_| '…'));
    line
}

/// The statement at the top of the file that holds the node.
fn top_level(tree: &Tree, mut node: u32) -> u32 {
    while let Some(parent) = tree.parent(node).filter(|&parent| parent != 0) {
        node = parent;
    }
    node
}
