//! How much a value of no known form looks like a secret.

use crate::bytes::{decode_base64, is_listed, is_text, is_word, says, starts_with};
use crate::issuers::PUBLIC;
use crate::keys;
use crate::randomness::{is_made_up, is_placeholder, is_random, oddness};
use crate::secret::Certainty;

pub const MIN_PASSWORD: usize = 8;
/// Below this, chance cannot be told from a word.
pub const MIN_RANDOM: usize = 16;
/// A generated password may be shorter, if hardly any of it reads as a word.
const MIN_GENERATED: usize = 12;
const GENERATED_ODDNESS: usize = 65;

/// How ciphertext and hashes start: those of SOPS, Jasypt, dotenvx, EJSON, Vault, AWS KMS, OpenSSL,
/// Fernet, Django, Werkzeug, PostgreSQL and lockfiles. Those that start with `$` or `{` read as
/// references anyway.
const SEALED: &str = "enc[ enc( enc: encrypted: ej[ vault: aqicah u2fsdgvkx1 gaaaaa pbkdf2 scrypt: \
    argon2 bcrypt scram-sha sha1: sha1- sha256: sha256- sha384- sha512: sha512- md5: arn:";
/// A sealed secret is at least an RSA block long.
const MIN_SEALED_SECRET: usize = 150;

/// People choose passwords, so those need not be random.
pub fn judge(value: &[u8], is_password: bool) -> Option<Certainty> {
    if value.len() < MIN_PASSWORD {
        return None;
    }
    let is_mixed =
        value.iter().any(u8::is_ascii_digit) && value.iter().any(u8::is_ascii_alphabetic);
    let is_generated = is_password
        && is_mixed
        && value.len() >= MIN_GENERATED
        && oddness(value) >= GENERATED_ODDNESS;
    let certainty = if value.len() >= MIN_RANDOM && is_random(value) || is_generated {
        Certainty::InProduction
    } else if is_password && is_mixed && !says(value, "pass secret test : /") {
        Certainty::Possible
    } else {
        return None;
    };
    (!is_harmless(value)).then_some(certainty)
}

/// Whether the value is made to be seen, stands for another, or is no real one.
pub fn is_harmless(value: &[u8]) -> bool {
    let starts = |list: &str| list.split(' ').any(|start| starts_with(value, start));
    // Datadog's key for browsers and an Ethereum address are both called tokens.
    let is_public = starts(PUBLIC)
        || value.starts_with(b"pub") && value.len() == 35
        || value.starts_with(b"0x") && value.len() == 42
        || value.starts_with(keys::ENCODED_MARK.as_bytes());
    let is_sealed = starts(SEALED)
        || matches!(value, [b'A', b'g', b'A'..=b'D', ..]) && value.len() >= MIN_SEALED_SECRET;
    let hides_placeholder = || {
        decode_base64(value).is_some_and(|plain| {
            is_text(&plain) && (is_placeholder(&plain) || says(&plain, "password"))
        })
    };
    is_public || is_sealed || is_reference(value) || is_made_up(value) || hides_placeholder()
}

/// A variable, a hole in a template, a pattern, a version, a URL or a file.
fn is_reference(value: &[u8]) -> bool {
    let is_enclosed = match value {
        [b'$', b'{' | b'(', ..] | [b'%', b'(', ..] | [b'#', b'{', ..] | [b'<', .., b'>'] => true,
        [b'%', .., b'%']
        | [b'@', .., b'@']
        | [b'[', .., b']']
        | [b'^' | b'~', b'0'..=b'9', b'.', ..] => true,
        [b'$', rest @ ..] => rest.iter().all(|byte| is_word(byte) || b"$./=,+".contains(byte)),
        [b'{', rest @ ..] => rest.contains(&b'}'),
        _ => false,
    };
    let extension = value.rsplit(|byte| *byte == b'.').next().unwrap_or_default();
    is_enclosed
        || says(value, "${ {{ :// a-z 0-9 (?: \\d+ \\w+ \\s+ \\s* \\u0 \\x0 \\x1")
        || is_listed("pem key json txt png svg js html p12 gpg asc com", extension)
}
