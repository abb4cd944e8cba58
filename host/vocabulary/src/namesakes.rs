//! Files that have a language's extension and nothing else in common with it.
//!
//! Each is known by first bytes that no program in those languages can start with.

use crate::classify::FileClass;
use crate::languages::Language;

pub(crate) fn namesake(bytes: &[u8]) -> Option<FileClass> {
    let text = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).trim_ascii_start();
    // Qt's translations are `.ts`, and Tiled's tile sets `.tsx`.
    if text.starts_with(b"<?xml") || text.starts_with(b"<!DOCTYPE TS>") {
        return Some(FileClass::unsupported("xml"));
    }
    // Compressed with gzip, or the `._name` in which macOS keeps a file's attributes.
    let is_binary = bytes.starts_with(b"\x1f\x8b\x08") || bytes.starts_with(b"\0\x05\x16\x07");
    (is_binary || is_video(bytes, 0) || is_video(bytes, 4)).then_some(FileClass::of(Language::Text))
}

/// An MPEG transport stream: packets of 188 bytes that start with `G`, each after `lead` bytes.
fn is_video(bytes: &[u8], lead: usize) -> bool {
    let Some(header) = bytes.get(..lead + 4) else { return false };
    // Within a string or a comment, a program may hold any byte.
    header.iter().any(|byte| byte.is_ascii_control() && !b"\t\n\x0b\x0c\r".contains(byte))
        && !header.iter().any(|byte| b"\"'`/#<".contains(byte))
        && bytes.len() > lead + 188
        && bytes[lead..].iter().step_by(lead + 188).all(|&byte| byte == b'G')
}
