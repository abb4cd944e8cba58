//! Finds the holes in a pattern's text, which no parser would accept as they are.

use lmp_rule::prelude::*;

use super::pattern::Hole;

/// What `<... x ...>` becomes a call of.
pub const DEEP: &str = "__deep";

pub enum Piece {
    Code(String),
    Hole(Slot),
}

pub struct Slot {
    pub hole: Hole,
    pub position: Position,
    /// The innermost bracket around it, by its offset, and which it is. `{` at the top.
    pub bracket: (usize, char),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    /// Where an identifier will do.
    Expression,
    /// A whole member of a list: a statement, a parameter, an entry.
    Item,
    /// An item that follows a keyword argument.
    AfterKeyword,
    /// All that is between the parentheses of a `for`.
    LoopHead,
    /// A JSX attribute's value.
    Attribute,
}

pub fn split(source: &str, language: Language) -> Vec<Piece> {
    let mut scanner = Scanner { source, language, at: 0, pieces: Vec::new(), open: Vec::new() };
    while scanner.at < source.len() {
        scanner.step();
    }
    scanner.pieces
}

/// The length of the metavariable that `text` starts with: `$X`, `$_` or `$...X`.
pub fn metavariable(text: &str) -> Option<usize> {
    let name = text.strip_prefix("$...").or(text.strip_prefix('$'))?;
    let word = name.bytes().take_while(|b| b.is_ascii_alphanumeric() || *b == b'_').count();
    let valid = word > 0 && !name[..word].bytes().any(|b| b.is_ascii_lowercase());
    valid.then_some(text.len() - name.len() + word)
}

/// The hole that a whole text is, such as a string's contents.
pub fn as_hole(text: &str) -> Option<Hole> {
    match text {
        "..." => Some(Hole::Ellipsis(None)),
        _ if metavariable(text) != Some(text.len()) => None,
        _ if text.starts_with("$...") => Some(Hole::Ellipsis(Some(text.to_owned().leak()))),
        _ => Some(Hole::Metavariable(text.to_owned().leak(), None)),
    }
}

struct Scanner<'a> {
    source: &'a str,
    language: Language,
    at: usize,
    pieces: Vec<Piece>,
    /// Each open bracket, and whether a keyword argument was seen in it.
    open: Vec<((usize, char), bool)>,
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl Scanner<'_> {
    fn step(&mut self) {
        let (before, rest) = self.source.split_at(self.at);
        let next = rest.chars().next().unwrap_or_default();
        if rest.starts_with("<...") && !rest.starts_with("<...>") {
            self.open.push(((self.at, '('), false));
            self.code(&[DEEP, "("].concat(), 4);
        } else if rest.starts_with("...>") && self.closes_deep() {
            self.open.pop();
            self.code(")", 4);
        } else if let Some((hole, length)) = self.typed_metavariable(before, rest) {
            self.slot(hole, Position::Expression, length);
        } else if let Some(length) = self.hole_length(before, rest) {
            let position =
                self.position(before, &rest[length..], next == '.' || rest.starts_with("$..."));
            self.slot(as_hole(&rest[..length]).expect("it was measured as one"), position, length);
        } else if let Some(length) = self.string_length(rest) {
            self.string(before, &rest[..length]);
        } else {
            match next {
                '(' | '[' | '{' => self.open.push(((self.at, next), false)),
                ')' | ']' | '}' => drop(self.open.pop()),
                '=' if !rest.starts_with("==") && !before.ends_with(['=', '!', '<', '>']) => {
                    self.open.last_mut().into_iter().for_each(|open| open.1 = true);
                }
                _ => {}
            }
            self.code(&rest[..next.len_utf8()], next.len_utf8());
        }
    }

    fn closes_deep(&self) -> bool {
        self.open.last().is_some_and(|((at, _), _)| self.source[*at..].starts_with('<'))
    }

    /// Not the `...` of a spread or of a variadic parameter.
    fn hole_length(&self, before: &str, rest: &str) -> Option<usize> {
        let Some(after) = rest.strip_prefix("...") else { return metavariable(rest) };
        let spreads = after.starts_with(|c| is_word(c) || "$[({".contains(c));
        let follows = before.ends_with(|c| is_word(c) || ")]".contains(c));
        let variadic = follows && matches!(self.language, Language::Go | Language::Java);
        (!spreads && !variadic).then_some(3)
    }

    fn position(&self, before: &str, after: &str, ellipsis: bool) -> Position {
        let (last, next) = (before.trim_end(), after.trim_start_matches([' ', '\t']));
        let starts_line = before[last.len()..].contains('\n') && !last.ends_with(['=', '.']);
        let starts = last.is_empty()
            || starts_line
            || last.ends_with(['{', '}', ';', ',', '(', '['])
            || (ellipsis && last.ends_with(')'));
        let ends = next.is_empty() || next.starts_with(['\n', '}', ';', ',', ')', ']']);
        let in_jsx = self.language.is_ecmascript() && self.source.contains(['<']);
        let head = last.strip_suffix('(').map(str::trim_end).unwrap_or_default();
        if ellipsis && next.starts_with(')') && (head.ends_with("for") || head.ends_with("foreach"))
        {
            Position::LoopHead
        } else if in_jsx && before.strip_suffix('=').is_some_and(|name| name.ends_with(is_word)) {
            Position::Attribute
        } else if !starts || !(ends || (ellipsis && !next.starts_with(['.', ':', '+', '&', '|']))) {
            Position::Expression
        } else if self
            .open
            .last()
            .is_some_and(|((_, bracket), keyword)| *keyword && *bracket == '(')
        {
            Position::AfterKeyword
        } else {
            Position::Item
        }
    }

    /// `(Type $X)` or `($X: Type)`, where that is no list of parameters.
    fn typed_metavariable(&self, before: &str, rest: &str) -> Option<(Hole, usize)> {
        let (inner, after) = rest.strip_prefix('(')?.split_once(')')?;
        let (last, next) = (before.trim_end(), after.trim_start());
        let is_list = (last.ends_with(|c| is_word(c) || c == '>') && !last.ends_with("return"))
            || ["{", "=>", "->", ":"].iter().any(|start| next.starts_with(start));
        let (name, type_name) = match self.language {
            Language::Java | Language::CSharp => {
                inner.trim().rsplit_once(' ').map(|(t, n)| (n, t))?
            }
            _ => inner.split_once(':')?,
        };
        let (name, type_name) = (name.trim(), type_name.trim());
        let is_type = |c| {
            is_word(c) || "$.:<>[]*&?".contains(c) || (type_name.contains('<') && ", ".contains(c))
        };
        let valid = metavariable(name) == Some(name.len()) && !type_name.starts_with(':');
        (!is_list && valid && !type_name.is_empty() && type_name.chars().all(is_type)).then(|| {
            let hole =
                Hole::Metavariable(name.to_owned().leak(), Some(type_name.to_owned().leak()));
            (hole, inner.len() + 2)
        })
    }

    fn string_length(&self, rest: &str) -> Option<usize> {
        let quote = ["\"\"\"", "'''", "\"", "'", "`"].into_iter().find(|q| rest.starts_with(q))?;
        let mut inside = rest[quote.len()..].char_indices();
        while let Some((at, c)) = inside.next() {
            if rest[quote.len() + at..].starts_with(quote) {
                let is_lifetime = quote == "'" && self.language == Language::Rust && at > 2;
                return (!is_lifetime).then_some(at + 2 * quote.len());
            } else if c == '\\' {
                inside.next();
            }
        }
        None
    }

    /// A string stays as it is, but for the holes in what it interpolates.
    fn string(&mut self, before: &str, string: &str) {
        let interpolates = string.starts_with('`') || before.ends_with(['f', '$']);
        let (end, mut depth) = (self.at + string.len(), 0);
        while let Some(next) = self.source[self.at..end].chars().next() {
            let rest = &self.source[self.at..end];
            depth += i32::from(next == '{') - i32::from(next == '}');
            let length = if rest.starts_with("...}") { Some(3) } else { metavariable(rest) };
            match length.filter(|_| interpolates && depth > 0) {
                Some(length) => {
                    let hole = as_hole(&rest[..length]).expect("it was measured as one");
                    self.slot(hole, Position::Expression, length);
                }
                None => self.code(&rest[..next.len_utf8()], next.len_utf8()),
            }
        }
    }

    fn slot(&mut self, hole: Hole, position: Position, length: usize) {
        let bracket = self.open.last().map_or((usize::MAX, '{'), |(bracket, _)| *bracket);
        self.pieces.push(Piece::Hole(Slot { hole, position, bracket }));
        self.at += length;
    }

    fn code(&mut self, text: &str, length: usize) {
        match self.pieces.last_mut() {
            Some(Piece::Code(code)) => code.push_str(text),
            _ => self.pieces.push(Piece::Code(text.to_owned())),
        }
        self.at += length;
    }
}
