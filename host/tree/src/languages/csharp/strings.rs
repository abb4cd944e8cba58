//! Plain, verbatim, raw and interpolated strings.

use std::borrow::Cow;

use crate::Field;
use crate::languages::sitter::{Piece, Reader, Syntax, dedent, inside, unescape};

pub(super) fn plain(r: &mut Reader, field: Field, node: Syntax) {
    let written = node.text().trim_end_matches(['u', 'U', '8']);
    let text = match node.kind() {
        "verbatim_string_literal" => {
            inside(written.trim_start_matches('@'), 1).replace("\"\"", "\"").into()
        }
        "raw_string_literal" => raw(written.trim_matches('"')),
        _ => unescape(inside(written, 1)),
    };
    r.string(field, node.span(), &text);
}

/// On several lines, it loses the first and the last, and the last one's indentation.
fn raw(text: &str) -> Cow<'_, str> {
    match text.split_once('\n').and_then(|(_, rest)| rest.rsplit_once('\n')) {
        Some((body, last)) => {
            let lines: Vec<&str> = body.split('\n').map(|line| dedent(line, last.len())).collect();
            lines.join("\n").into()
        }
        None => text.into(),
    }
}

pub(super) fn interpolated(r: &mut Reader, field: Field, node: Syntax) {
    let is_raw = node.find("interpolation_quote").is_some_and(|quote| quote.span().len() > 1);
    let is_verbatim = node.find("interpolation_start").is_some_and(|it| it.text().contains('@'));
    let pieces = node.children().filter_map(|part| {
        let text: Cow<str> = match (part.kind(), part.text()) {
            ("interpolation", _) => {
                let value = part.children().find(|it| !it.kind().starts_with("interpolation_"));
                return value.map(Piece::Hole);
            }
            ("string_content", text) if is_raw => text.into(),
            ("string_content" | "escape_sequence", "{{" | "}}" | "\"\"") => part.text()[1..].into(),
            ("string_content" | "escape_sequence", text) if is_verbatim => {
                text.replace("\"\"", "\"").into()
            }
            ("string_content" | "escape_sequence", text) => unescape(text),
            _ => return None,
        };
        Some(Piece::Text(part.span(), text))
    });
    r.template(field, node.span(), pieces.collect());
}
