//! Keeps text from files, rules and Minds from acting on a terminal, a CI runner or a page.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, Write};

use serde::Serialize;

/// The text on one line, with whatever could act written out as an escape: `\n`, `\u{1b}`.
pub fn plain(text: &str) -> Cow<'_, str> {
    if is_inert(text) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len() + 8);
    for (at, char) in text.char_indices() {
        match char {
            '\t' => safe.push(char),
            '[' if opens_runner_command(&text[..at]) => safe.push_str("\\["),
            _ if acts(char) => safe.extend(char.escape_default()),
            _ => safe.push(char),
        }
    }
    safe.into()
}

/// [`plain`], for text that starts a line: GitHub's runner obeys a leading `::`, even after spaces.
pub fn plain_line(text: &str) -> Cow<'_, str> {
    let safe = plain(text);
    if safe.trim_start().starts_with("::") { safe.replacen("::", "\\::", 1).into() } else { safe }
}

/// Indented JSON that is as safe to print as [`plain`] text, and parses to the same value.
pub fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    out.write_all(defuse_json(&serde_json::to_string_pretty(value)?).as_bytes())?;
    writeln!(out)
}

/// [`plain`], but keeping the lines, for places that are not a terminal.
pub(crate) fn plain_lines(text: &str) -> String {
    text.lines().map(plain).collect::<Vec<_>>().join("\n")
}

/// JSON escapes the C0 controls by itself. The rest can occur only inside its strings.
pub(crate) fn defuse_json(json: &str) -> Cow<'_, str> {
    if json.is_ascii() && !json.contains('\x7f') && !json.contains("##") {
        return json.into();
    }
    let mut safe = String::with_capacity(json.len());
    let mut copied = 0;
    for (at, found) in json.match_indices(|char| char == '[' || (char != '\n' && acts(char))) {
        if found != "[" || opens_runner_command(&json[..at]) {
            safe.push_str(&json[copied..at]);
            for unit in found.encode_utf16() {
                let _ = write!(safe, "\\u{unit:04x}");
            }
            copied = at + found.len();
        }
    }
    safe.push_str(&json[copied..]);
    safe.into()
}

/// Nearly all text takes this path, so it has no branch per byte.
fn is_inert(text: &str) -> bool {
    text.bytes().fold(true, |inert, byte| inert & (b' '..=b'~').contains(&byte) & (byte != b'#'))
}

/// Controls, line separators, the marks that reorder text, and the invisible tag characters, which
/// a model reads and a person cannot see.
fn acts(char: char) -> bool {
    char.is_control()
        || matches!(char, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

/// GitHub's and Azure's runners obey `##[` and `##vso[` anywhere in a line.
fn opens_runner_command(before: &str) -> bool {
    before.ends_with("##") || before.ends_with("##vso")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_text_is_unchanged() {
        for text in ["a[0] # b", "é🦀\tx", "## Why", "#[test]", "::std::mem", "C:\\src"] {
            assert_eq!(plain(text), text);
        }
    }

    #[test]
    fn what_could_act_is_written_out() {
        assert_eq!(
            plain("a\r\n\x1b[2J\u{9b}\u{202e}\u{e0041}"),
            r"a\r\n\u{1b}[2J\u{9b}\u{202e}\u{e0041}"
        );
        assert_eq!(plain("x ##[error] ##vso[task]"), r"x ##\[error] ##vso\[task]");
        assert_eq!(plain_line("  ::error::x"), r"  \::error::x");
    }

    #[test]
    fn json_keeps_its_value() {
        let value =
            serde_json::json!({ "k\u{85}": ["\x7f\u{9b}2J ##[error]\n\u{e0041}é", "a[0]"] });
        let mut out = Vec::new();
        write_json(&mut out, &value).unwrap();
        let text = String::from_utf8(out).unwrap();
        assert!(text.lines().all(|line| plain(line) == line), "{text}");
        assert_eq!(serde_json::from_str::<serde_json::Value>(&text).unwrap(), value);
    }
}
