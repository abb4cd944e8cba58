//! Keeps text from files, rules and Minds from acting on a terminal, a CI runner or a page.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, Write};

use lmp_evidence::Pieces;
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
    json(value)?.iter().try_for_each(|piece| out.write_all(piece))
}

/// The same in memory, in pieces. A string is written whole up to each escape, so no piece ends
/// within a character or within what opens a runner's command.
pub(crate) fn json(value: &impl Serialize) -> io::Result<Vec<Vec<u8>>> {
    let mut json = Pieces::default();
    serde_json::to_writer_pretty(&mut json, value)?;
    json.write_all(b"\n")?;
    let mut pieces = json.into_vec();
    for piece in &mut pieces {
        if let Cow::Owned(safe) = defuse_json(str::from_utf8(piece).map_err(io::Error::other)?) {
            *piece = safe.into_bytes();
        }
    }
    Ok(pieces)
}

/// [`plain`], but keeping the lines, for places that are not a terminal.
pub(crate) fn plain_lines(text: &str) -> String {
    text.lines().map(plain).collect::<Vec<_>>().join("\n")
}

/// JSON escapes the C0 controls by itself. The rest can occur only inside its strings.
pub(crate) fn defuse_json(json: &str) -> Cow<'_, str> {
    let (mut safe, mut copied) = (String::new(), 0);
    for at in suspects(json) {
        let rest = &json[at..];
        let opener = ["##[", "##vso["].into_iter().find(|opener| rest.starts_with(opener));
        let (at, char) = match (opener, rest.chars().next()) {
            (Some(opener), _) => (at + opener.len() - 1, '['),
            (None, Some(char)) if acts(char) => (at, char),
            _ => continue,
        };
        safe.push_str(&json[copied..at]);
        for unit in char.encode_utf16(&mut [0; 2]) {
            let _ = write!(safe, "\\u{unit:04x}");
        }
        copied = at + char.len_utf8();
    }
    if copied == 0 { json.into() } else { (safe + &json[copied..]).into() }
}

/// Where `#`, DEL or a character beyond ASCII starts. A block with none takes no branch per byte.
fn suspects(text: &str) -> impl Iterator<Item = usize> {
    const BLOCK: usize = 64;
    let suspect = |byte: u8| (byte == b'#') | (byte == 0x7f) | (byte >= 0xc0);
    let blocks = text.as_bytes().chunks(BLOCK).enumerate();
    blocks
        .filter(move |(_, block)| block.iter().fold(false, |any, &byte| any | suspect(byte)))
        .flat_map(|(index, block)| (index * BLOCK..).zip(block))
        .filter_map(move |(at, &byte)| suspect(byte).then_some(at))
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
    fn json_keeps_its_value_wherever_a_block_ends() {
        for padding in 0..64 {
            let text = " ".repeat(padding) + "\x7f\u{9b}2J ###[error] ##vso[a]\n\u{e0041}é";
            let value =
                serde_json::json!({ "k\u{85}": [text, "a[0] # b"], "many": vec![&text; 200] });
            let mut out = Vec::new();
            write_json(&mut out, &value).unwrap();
            let json = String::from_utf8(out).unwrap();
            assert!(json.lines().all(|line| plain(line) == line), "{json}");
            assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap(), value);
        }
    }
}
