//! Credentials of no known form: a value that looks like one, under a name that says so.

use crate::randomness::{is_placeholder, is_random, says, starts_with};
use crate::{Certainty, Secret, known, run};

/// A file with none of these has no such name.
pub const WORDS: [&str; 14] = [
    "secret",
    "token",
    "passw",
    "passphrase",
    "authorization",
    "_key",
    "-key",
    "apikey",
    "accesskey",
    "privatekey",
    "signingkey",
    "encryptionkey",
    "accountkey",
    "masterkey",
];
/// Each of those names has one of these near its end.
pub const STEMS: [&str; 6] = ["ecret", "oken", "key", "ssw", "phrase", "rization"];

/// How the name ends, without case or separators. `tokenizer` and `secret_name` are not among them.
const NAMES: [&str; 12] = [
    "secret",
    "token",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "signingkey",
    "encryptionkey",
    "accountkey",
    "masterkey",
    "secretkeybase",
    "authorization",
];
const PASSWORDS: [&str; 3] = ["password", "passwd", "passphrase"];
/// Words that mark a value as meant to be seen.
const PUBLIC: [&str; 8] =
    ["public", "publishable", "page", "next", "continuation", "csrf", "test", "mock"];
const MAX_NAME: usize = 96;
/// From a stem to the operator: the rest of the name, a type, and the space that aligns values.
const MAX_REACH: usize = 40;
/// From a value to the other settings of the same table.
const SETTINGS_REACH: usize = 200;
const MIN_PASSWORD: usize = 8;
/// Below this, chance cannot be told from a word.
const MIN_RANDOM: usize = 16;

/// The secret assigned to the name that goes on at `at`.
pub fn after_name(text: &[u8], at: usize) -> Option<Secret> {
    let rest = &text[at..];
    STEMS.iter().find(|stem| starts_with(rest, stem))?;
    let line = rest.iter().take(MAX_REACH).take_while(|byte| **byte != b'\n');
    let operators = line.enumerate().filter(|(_, byte)| matches!(byte, b':' | b'='));
    // The first may only introduce a type.
    operators.take(2).find_map(|(offset, _)| value(text, at + offset))
}

/// The secret assigned by the `=` or `:` at `at`.
fn value(text: &[u8], at: usize) -> Option<Secret> {
    let mut start = at + 1 + run(text, at + 1, |byte| matches!(byte, b' ' | b'\t' | b'=' | b'>'));
    let quote = text.get(start).copied().filter(|byte| b"\"'`".contains(byte));
    start += usize::from(quote.is_some());
    for scheme in [&b"Bearer "[..], b"Basic "] {
        start += if text[start..].starts_with(scheme) { scheme.len() } else { 0 };
    }
    let mut end = start
        + if quote.is_some() {
            run(text, start, is_value_byte)
        } else {
            run(text, start, is_bare_byte)
        };
    end += run(text, end, |byte| *byte == b'=');
    let value = &text[start..end];
    let is_whole = match quote {
        Some(quote) => text.get(end) == Some(&quote),
        None => !text.get(end).is_some_and(is_value_byte),
    };
    // Most operators are dismissed here, before anything is allocated.
    if !is_whole || value.len() < MIN_PASSWORD || !value.iter().any(u8::is_ascii_digit) {
        return None;
    }
    let name = name_before(&text[..at]);
    let is_password = PASSWORDS.iter().any(|end| name.ends_with(end));
    let is_secret = is_password || NAMES.iter().any(|end| name.ends_with(end));
    let is_public = || {
        PUBLIC.iter().any(|word| says(name.as_bytes(), word))
            || name == "apikey" && is_for_site_search(text, at)
    };
    if !is_secret || is_public() || known::token(text, start).is_some() {
        return None;
    }
    Some(Secret {
        bytes: start..end,
        what: if is_password { "a password" } else { "a secret key or token" },
        certainty: judge(value, is_password && quote.is_some())?,
    })
}

/// How much a value looks like a secret. People choose passwords, so those need not be random.
pub fn judge(value: &[u8], is_password: bool) -> Option<Certainty> {
    if value.len() < MIN_PASSWORD || !value.iter().any(u8::is_ascii_digit) {
        return None;
    }
    let certainty = if value.len() >= MIN_RANDOM && is_random(value) {
        Certainty::InProduction
    } else if is_password && value.iter().any(u8::is_ascii_alphabetic) {
        Certainty::Possible
    } else {
        return None;
    };
    // An Ethereum address is called a token, and a publishable key an API key.
    let is_public = value.starts_with(b"0x") && value.len() == 42 || value.starts_with(b"pk_");
    let is_reference = matches!(value, [b'$' | b'<' | b'{' | b'%' | b'[', ..])
        || ["${", "{{", "://"].iter().any(|mark| says(value, mark));
    (!is_public && !is_reference && !is_placeholder(value)).then_some(certainty)
}

/// Documentation sites give every visitor a search key, next to the name of its index.
fn is_for_site_search(text: &[u8], at: usize) -> bool {
    let near = &text[at.saturating_sub(SETTINGS_REACH)..text.len().min(at + SETTINGS_REACH)];
    says(near, "indexname")
        && (says(near, "algolia") || says(near, "docsearch") || says(near, "appid"))
}

/// Without quotes, anything with brackets or dots is an expression.
fn is_bare_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'_' | b'-')
}

fn is_value_byte(byte: &u8) -> bool {
    byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\'' | b'`')
}

/// The name before an operator, in lower case and without separators. A type between the two, as in
/// `TOKEN: &str =`, is passed over.
fn name_before(text: &[u8]) -> String {
    let near = &text[text.len().saturating_sub(MAX_NAME)..];
    let line = near.rsplit(|&byte| byte == b'\n').next().unwrap_or(near);
    let mut line = line.trim_ascii_end();
    for declared in [": &str", ": &'static str", ": string", ": String", ": str"] {
        line = line.strip_suffix(declared.as_bytes()).unwrap_or(line);
    }
    let backwards = line.iter().rev().skip_while(|byte| b"\"'`] :".contains(byte));
    let name = backwards.take_while(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte));
    let letters: Vec<u8> = name.copied().filter(u8::is_ascii_alphanumeric).collect();
    letters.iter().rev().map(|letter| char::from(letter.to_ascii_lowercase())).collect()
}
