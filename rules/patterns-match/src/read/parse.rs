//! Turns a pattern's text into a tree, with the parser of the code that it will meet.
//!
//! The parser knows nothing of holes, so each gets a stand-in. Which one parses depends on what the
//! hole is among, and only the parser knows that: in `class $C { void f(...) { ... } }` the first
//! `...` must become `a a` and the second `b();`. So the stand-ins are tried in turn, alike for all
//! the items of one bracket. A node that lies within a stand-in is then the hole itself.

use std::ops::Range;

use lmp_rule::prelude::*;
use lmp_rule::{Snippet, SnippetError};

use super::dialect::Dialect;
use super::pattern::{Hole, Pattern, is_wrapper, modifiers_in};
use super::tokens::{self, DEEP, Piece, Position, Slot};

/// Choices of stand-ins tried for one pattern, few enough that one which never parses has fuel to say so.
const ATTEMPTS: usize = 128;

/// The pattern's statements, or its one expression or declaration.
pub fn parse(source: &str, dialect: &Dialect) -> Result<Vec<Pattern>, String> {
    let pieces = tokens::split(source.trim(), dialect.language);
    let mut brackets: Vec<_> =
        slots(&pieces).filter(|slot| is_item(slot)).map(|s| s.bracket).collect();
    brackets.sort_unstable();
    brackets.dedup();
    let counts: Vec<_> = brackets.iter().map(|(_, open)| stand_ins(dialect, *open).len()).collect();
    let combinations = counts.iter().fold(1, |all: usize, count| all.saturating_mul(*count));

    let mut furthest: Option<(usize, String)> = None;
    for combination in 0..combinations.min(ATTEMPTS) {
        let choose = |bracket: (usize, char)| {
            let at = brackets.binary_search(&bracket).unwrap_or_default();
            let skipped = counts[..at].iter().fold(combination, |rest, count| rest / count);
            stand_ins(dialect, bracket.1)[skipped % counts[at]]
        };
        for frame in dialect.frames {
            let draft = Draft::new(&pieces, *frame, dialect, choose);
            match Snippet::parse(dialect.path, &draft.text) {
                Ok(root) => {
                    let mut found = Vec::new();
                    draft.outermost(&root, &mut found);
                    if draft.is_covered_by(&found) {
                        return Ok(found
                            .into_iter()
                            .map(|node| draft.pattern(node, node.span.start))
                            .collect());
                    }
                }
                Err(error) => furthest = furthest.max(Some(draft.explain(&error))),
            }
        }
    }
    let cause =
        furthest.map_or("it is not whole statements or one expression".into(), |(_, why)| why);
    Err(format!("the pattern `{}` does not parse as {}: {cause}", source.trim(), dialect.names[0]))
}

fn slots(pieces: &[Piece]) -> impl Iterator<Item = &Slot> {
    pieces.iter().filter_map(|piece| if let Piece::Hole(slot) = piece { Some(slot) } else { None })
}

fn is_item(slot: &Slot) -> bool {
    matches!(slot.position, Position::Item | Position::AfterKeyword)
}

fn stand_ins(dialect: &Dialect, bracket: char) -> &'static [&'static str] {
    match bracket {
        '{' => dialect.in_braces,
        '(' => dialect.in_parentheses,
        _ => &["@"],
    }
}

/// One text to try.
struct Draft {
    text: String,
    /// Where the pattern is, within its frame.
    body: Range<u32>,
    /// Each hole's stand-in, and its name there.
    holes: Vec<(Range<u32>, String, Hole)>,
    language: Language,
}

impl Draft {
    fn new(
        pieces: &[Piece],
        (before, after): (&str, &str),
        dialect: &Dialect,
        choose: impl Fn((usize, char)) -> &'static str,
    ) -> Self {
        let (mut text, mut holes) = (before.to_owned(), Vec::<(Range<u32>, String, Hole)>::new());
        for piece in pieces {
            let slot = match piece {
                Piece::Hole(slot) => slot,
                Piece::Code(code) => {
                    // A stand-in that is a whole statement needs no second semicolon.
                    text.push_str(
                        code.strip_prefix(';').filter(|_| text.ends_with(';')).unwrap_or(code),
                    );
                    continue;
                }
            };
            let form = match slot.position {
                Position::Expression => "@",
                Position::LoopHead => "@();;",
                Position::Attribute => "{@}",
                Position::AfterKeyword if dialect.language == Language::Python => "@=0",
                Position::Item | Position::AfterKeyword => choose(slot.bracket),
            };
            // A closing JSX tag must be spelt as its opening one is.
            let name = match slot.hole {
                Hole::Metavariable(name, _) if name != "$_" => ["__m", &name[1..], "_"].concat(),
                _ => format!("__h{}_", holes.len()),
            };
            let start = text.len() as u32;
            text.push_str(&form.replace('@', &name));
            holes.push((start..text.len() as u32, name, slot.hole.clone()));
        }
        let body = before.len() as u32..text.len() as u32;
        Self { text: text + after, body, holes, language: dialect.language }
    }

    /// The largest nodes that are the pattern's and not the frame's.
    fn outermost<'a>(&self, node: &'a Snippet, found: &mut Vec<&'a Snippet>) {
        let span = self.trimmed(node.span);
        if node.class != Class::File && self.body.start <= span.start && span.end <= self.body.end {
            found.push(node);
        } else {
            node.children.iter().for_each(|child| self.outermost(child, found));
        }
    }

    /// Whether nothing of the pattern has merged with its frame. A semicolon or parenthesis may.
    fn is_covered_by(&self, nodes: &[&Snippet]) -> bool {
        let is_spare = |from: u32, to: u32| {
            let between = self.text.get(from as usize..to as usize).unwrap_or_default();
            between.chars().all(|c| c.is_whitespace() || ";()[]".contains(c))
        };
        let (Some(first), Some(last)) = (nodes.first(), nodes.last()) else { return false };
        let are_statements = nodes.len() == 1 || nodes.iter().all(|node| node.field == Field::Item);
        are_statements
            && is_spare(self.body.start, first.span.start)
            && is_spare(last.span.end, self.body.end)
    }

    fn trimmed(&self, span: Span) -> Span {
        let text = self.text.get(span.range()).unwrap_or_default();
        let start = span.end - text.trim_start().len() as u32;
        Span::new(start, start + text.trim().len() as u32)
    }

    /// `start` is where its modifiers begin, which may be in a statement that holds it.
    fn pattern(&self, node: &Snippet, start: u32) -> Pattern {
        if let [only] = &node.children[..]
            && is_wrapper(node.class, node.kind)
            && only.field != Field::Source
        {
            let inner = self.pattern(only, start);
            let keyword = node.value.clone().filter(|_| node.kind == Kind::VariableDeclaration);
            return Pattern { field: node.field, keyword: keyword.or(inner.keyword), ..inner };
        }
        let hole = self.hole(node);
        let is_deep = node.class == Class::Call && node.value.as_deref() == Some(DEEP);
        let children = node.children.iter().filter(|child| {
            let is_mark = child.class == Class::Shortcut && child.children.is_empty();
            let is_layout = child.kind == Kind::JSXText && self.trimmed(child.span).is_empty();
            hole.is_none() && !is_mark && !is_layout && (!is_deep || child.field == Field::Argument)
        });
        let name = node.children.iter().find(|child| child.field == Field::Name);
        let attributes = node.children.iter().filter(|child| child.class == Class::Attribute);
        let head = attributes.map(|attribute| attribute.span.end).fold(start, u32::max);
        let head = name.and_then(|name| self.text.get(head as usize..name.span.start as usize));
        let pattern = Pattern {
            keyword: None,
            class: node.class,
            kind: node.kind,
            field: node.field,
            flags: node.flags,
            value: node.value.as_deref().map(|value| self.restored(value)),
            children: children.map(|child| self.pattern(child, child.span.start)).collect(),
            hole: if is_deep { Some(Hole::Deep) } else { hole },
            modifiers: modifiers_in(head.unwrap_or_default()),
        };
        self.as_meant(pattern, &self.text[node.span.range()])
    }

    /// Two patterns parse as something other than what they mean.
    fn as_meant(&self, pattern: Pattern, text: &str) -> Pattern {
        let is_template = pattern.class == Class::String && text.starts_with(['f', '`', '$']);
        if is_template && pattern.value() == Some("...") {
            let hole = Some(Hole::Ellipsis(None));
            let any = Pattern {
                field: Field::Item,
                hole,
                keyword: None,
                value: None,
                children: Vec::new(),
                modifiers: Vec::new(),
                ..pattern
            };
            Pattern { class: Class::Template, children: vec![any], ..pattern }
        } else if pattern.kind == Kind::SetExpression
            && pattern.children.iter().all(Pattern::is_ellipsis)
        {
            Pattern { class: Class::Object, kind: Kind::ObjectExpression, ..pattern }
        } else {
            pattern
        }
    }

    fn hole(&self, node: &Snippet) -> Option<Hole> {
        let span = self.trimmed(node.span);
        // These may consist of one hole, and are lists all the same.
        let is_list = matches!(node.class, Class::Block | Class::Import)
            || (self.language == Language::Yaml
                && matches!(node.class, Class::Object | Class::Array));
        // These may consist of one metavariable, which then stands for their name.
        let is_name = matches!(node.class, Class::ImportedName | Class::Binding);
        let within = |range: &Range<u32>| range.start <= span.start && span.end <= range.end;
        match self.holes.iter().find(|(range, ..)| within(range) && !span.is_empty()) {
            Some((.., Hole::Metavariable(..))) if is_name => None,
            Some((.., hole)) if !is_list => Some(hole.clone()),
            _ if node.kind == Kind::Ellipsis => Some(Hole::Ellipsis(None)),
            _ if node.class == Class::Text => tokens::as_hole(node.value.as_deref()?),
            _ => None,
        }
    }

    /// A text with the holes as they were written.
    fn restored(&self, text: &str) -> String {
        let holes = self.holes.iter().filter(|_| text.contains("__"));
        holes.fold(text.to_owned(), |text, (_, name, hole)| match hole {
            Hole::Metavariable(written, _) | Hole::Ellipsis(Some(written)) => {
                text.replace(name, written)
            }
            _ => text.replace(name, "..."),
        })
    }

    /// How far the parser got, and what it stopped at.
    fn explain(&self, error: &SnippetError) -> (usize, String) {
        let at = error.offset.clamp(self.body.start, self.body.end);
        let rest = self.text.get(at as usize..self.body.end as usize).unwrap_or_default();
        let place = match rest.lines().next() {
            Some(line) => format!("`{}`", self.restored(line)),
            None => "its end".to_owned(),
        };
        (usize::MAX - rest.len(), format!("{}, at {place}", self.restored(&error.message)))
    }
}
