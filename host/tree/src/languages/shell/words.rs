//! Words: their quotes are removed, and what is substituted in them is kept apart.

use std::borrow::Cow;

use crate::builder::Value;
use crate::languages::sitter::{Piece, Reader, Syntax, inside, unescape};
use crate::{Field, Kind, Span};

pub(super) fn word(r: &mut Reader, field: Field, node: Syntax) {
    let mut pieces = Vec::new();
    split(node, &mut pieces);
    r.template(field, node.span(), pieces);
}

/// A command's name is an identifier however it is quoted: `\eval` and `"eval"` run `eval`.
pub(super) fn name(r: &mut Reader, field: Field, node: Syntax) {
    let Some(word) = node.children().next() else { return };
    let mut pieces = Vec::new();
    split(word, &mut pieces);
    let texts = pieces.iter().map(|piece| match piece {
        Piece::Text(_, text) => Some(&**text),
        Piece::Hole(_) => None,
    });
    match texts.collect::<Option<String>>() {
        Some(name) => {
            let value = r.intern(node.span(), &name);
            r.leaf(Kind::Identifier, field, node.span(), value);
        }
        // As a bare identifier, `$run` would pass for the command `run`.
        None => r.template(field, node.span(), pieces),
    }
}

pub(super) fn number(r: &mut Reader, field: Field, node: Syntax) {
    match node.children().next() {
        Some(_) => r.place(field, node),
        None => r.number(field, node, false),
    }
}

/// `$x` and `${x}` are the variable itself.
pub(super) fn expansion(r: &mut Reader, field: Field, node: Syntax) {
    let (operator, mut parts) = (node.get("operator"), node.children());
    match (parts.next(), parts.next(), operator) {
        (Some(name), None, None) if name.kind().ends_with("variable_name") => {
            r.leaf(Kind::Identifier, field, node.span(), Value::written(name.span()));
        }
        _ => {
            r.make(Kind::Expansion, field, node.span(), |r| {
                r.set_value(operator.map_or(Value::NONE, |it| Value::written(it.span())));
                r.place(field, node);
            });
        }
    }
}

fn split<'c>(node: Syntax<'c>, pieces: &mut Vec<Piece<'c>>) {
    let (span, text) = (node.span(), node.text());
    let text: Cow<str> = match node.kind() {
        "concatenation" => return node.parts().for_each(|part| split(part, pieces)),
        "string" => return quoted(node, 1, pieces),
        "heredoc_body" if node.children().next().is_some() => return quoted(node, 0, pieces),
        "raw_string" => inside(text, 1).into(),
        "ansi_c_string" => unescape(inside(text.trim_start_matches('$'), 1)),
        "word" => without_backslashes(text, |_| true),
        "heredoc_body" | "regex" | "extglob_pattern" | "brace_expression" => text.into(),
        "number" if node.children().next().is_none() => text.into(),
        token if token.starts_with('\'') => text.into(),
        _ => return pieces.push(Piece::Hole(node)),
    };
    pieces.push(Piece::Text(span, text));
}

/// The grammar leaves some of the text out of its nodes, so text is whatever is no substitution.
fn quoted<'c>(node: Syntax<'c>, quotes: u32, pieces: &mut Vec<Piece<'c>>) {
    let whole = node.span();
    let text = |start: u32, end: u32| {
        let range = (start - whole.start) as usize..(end - whole.start) as usize;
        let written = node.text().get(range).unwrap_or_default();
        let is_special =
            |next| matches!(next, '$' | '`' | '\\' | '\n') || next == '"' && quotes > 0;
        Piece::Text(Span::new(start, end), without_backslashes(written, is_special))
    };
    let mut start = whole.start + quotes;
    for hole in node.children().filter(|child| !child.kind().ends_with("_content")) {
        // The space before a substitution may lie in its node.
        let spaces = hole.text().len() - hole.text().trim_start().len();
        pieces.push(text(start, (hole.span().start + spaces as u32).max(start)));
        pieces.push(Piece::Hole(hole));
        start = hole.span().end;
    }
    pieces.push(text(start, whole.end.saturating_sub(quotes).max(start)));
}

fn without_backslashes(text: &str, is_escaped: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let mut decoded = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match characters.next_if(|&next| character == '\\' && is_escaped(next)) {
            Some('\n') => {}
            Some(escaped) => decoded.push(escaped),
            None => decoded.push(character),
        }
    }
    decoded.into()
}
