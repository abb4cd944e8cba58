//! Credentials of no known form: a value that looks like one, under a name that says so.

use crate::randomness::{is_placeholder, is_random};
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
const MIN_PASSWORD: usize = 8;
/// Below this, chance cannot be told from a word.
const MIN_RANDOM: usize = 16;

/// The secret assigned to the name that goes on at `at`.
pub fn after_name(text: &[u8], at: usize) -> Option<Secret> {
    let rest = &text[at..];
    let starts = |stem: &&str| {
        rest.get(..stem.len()).is_some_and(|it| it.eq_ignore_ascii_case(stem.as_bytes()))
    };
    STEMS.into_iter().find(starts)?;
    let line = rest.iter().take(MAX_REACH).take_while(|byte| **byte != b'\n');
    let operators = line.enumerate().filter(|(_, byte)| matches!(byte, b':' | b'='));
    // The first may only introduce a type.
    operators.take(2).find_map(|(offset, _)| value(text, at + offset))
}

/// The secret assigned by the `=` or `:` at `at`.
fn value(text: &[u8], at: usize) -> Option<Secret> {
    let mut start = at + 1 + run(text, at + 1, |byte| b" \t=>".contains(byte));
    let quote = text.get(start).copied().filter(|byte| b"\"'`".contains(byte));
    start += usize::from(quote.is_some());
    for scheme in [&b"Bearer "[..], b"Basic "] {
        start += if text[start..].starts_with(scheme) { scheme.len() } else { 0 };
    }
    // Most operators are dismissed here, before anything is scanned or allocated.
    if !text.get(start..start + MIN_PASSWORD)?.iter().all(is_value_byte) {
        return None;
    }
    let name = name_before(&text[..at]);
    let is_password = PASSWORDS.iter().any(|end| name.ends_with(end));
    let is_secret = is_password || NAMES.iter().any(|end| name.ends_with(end));
    if !is_secret || PUBLIC.iter().any(|word| name.contains(word)) {
        return None;
    }
    let end = start + run(text, start, is_value_byte);
    let value = &text[start..end];
    let is_whole = match quote {
        Some(quote) => text.get(end) == Some(&quote),
        // Without quotes, anything with brackets or dots is an expression.
        None => value.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_-".contains(byte)),
    };
    if !is_whole || known::token(text, start).is_some() {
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
    let has = |class: fn(&u8) -> bool| value.iter().any(class);
    // An Ethereum address is called a token, and a publishable key an API key.
    let is_public = value.starts_with(b"0x") && value.len() == 42 || value.starts_with(b"pk_");
    let is_reference = value.starts_with(b"$")
        || value.windows(2).any(|pair| matches!(pair, b"${" | b"{{" | b"//"));
    let is_wrapped = matches!(value, [b'<' | b'{' | b'%' | b'[', ..]);
    if value.len() < MIN_PASSWORD
        || is_public
        || is_reference
        || is_wrapped
        || is_placeholder(value)
    {
        return None;
    }
    if value.len() >= MIN_RANDOM && has(u8::is_ascii_digit) && is_random(value) {
        return Some(Certainty::InProduction);
    }
    let is_chosen = has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic);
    (is_password && is_chosen).then_some(Certainty::Possible)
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
