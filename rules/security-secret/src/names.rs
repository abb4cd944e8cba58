//! What a name says about its value.

use crate::bytes::is_listed;

/// Each telling name has one of these.
pub const STEMS: [&str; 8] =
    ["secret", "token", "key", "pass", "pwd", "auth", "credential", "bearer"];

/// How such a name ends, even where its words run together, as in `PGPASSWORD`. `tokenizer` and
/// `secret_name` are not among them.
const PASSWORD_ENDINGS: &str = "password passwd passphrase requirepass storepass keypass";
const SECRET_ENDINGS: &str = "secret token apikey accesskey secretkey privatekey authkey appkey";
/// Words that tell only when they stand alone, unlike the end of `bypass`.
const PASSWORD_WORDS: &str = "pass pwd";
const SECRET_WORDS: &str = "auth authorization credential credentials bearer";
/// What may follow the telling word: `SECRET_KEY_BASE`, `API_TOKEN_PROD`.
const QUALIFIERS: &str = "base base64 b64 hex value string str raw bytes default fallback prod \
    production live staging dev old new primary secondary v";

/// Words that make a `key` a secret one.
const SECRET_KEYS: &str = "api access secret private signing sign encryption encrypt decryption \
    account master app application auth client service admin hmac jwt aes crypto cipher shared \
    subscription consumer deploy webhook role integration fernet server";
/// Words that make it an index or a public one.
const OTHER_KEYS: &str = "cache storage store primary foreign sort partition row object query s3 \
    file path item entry map hash index idempotency dedup lock state context translation message \
    site host gpg pgp apt repo project session cookie unique routing instrumentation search feature \
    flag id kms pub verify verification";
/// Words that mark any value as meant to be seen, or as no longer the secret itself.
const PUBLIC: &str = "public publishable anon csrf xsrf test mock fake dummy example sample \
    encrypted hashed sealed";
/// Tokens that only mark a place or a request.
const OTHER_TOKENS: &str = "page next continuation pagination sync cursor resume cancel \
    cancellation idempotency change lock authenticity";

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Password,
    Secret,
    /// Some key, which may as well be an index.
    Key,
}

pub fn meaning(name: &[u8]) -> Option<Meaning> {
    let mut words = words(name);
    while words.pop_if(|last| is_listed(QUALIFIERS, last)).is_some() {}
    let (&last, others) = words.split_last()?;
    let ends = |endings: &str| {
        endings.split(' ').any(|end| {
            last.len() >= end.len()
                && last[last.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
        })
    };
    let follows = |list: &str| others.last().is_some_and(|word| is_listed(list, word));
    let meaning = if ends(PASSWORD_ENDINGS) || is_listed(PASSWORD_WORDS, last) {
        Meaning::Password
    } else if ends(SECRET_ENDINGS) || is_listed(SECRET_WORDS, last) {
        Meaning::Secret
    } else if !last.eq_ignore_ascii_case(b"key") || others.is_empty() || follows(OTHER_KEYS) {
        return None;
    } else if follows(SECRET_KEYS) || !name.iter().any(u8::is_ascii_lowercase) {
        // Such as `MAILGUN_KEY`: a variable of the environment.
        Meaning::Secret
    } else {
        Meaning::Key
    };
    // To call a secret public, as `NEXT_PUBLIC_` does, only gives it away.
    let is_public = |word: &&[u8]| {
        is_listed(PUBLIC, word) && !(ends("secret") && word.eq_ignore_ascii_case(b"public"))
    };
    let is_other = others.iter().any(is_public) || ends("token") && follows(OTHER_TOKENS);
    (!is_other).then_some(meaning)
}

/// The words of a name in any style. Numbers only separate them, but for those of a few words.
fn words(name: &[u8]) -> Vec<&[u8]> {
    let mut words = Vec::new();
    for part in name.split(|byte| !byte.is_ascii_alphanumeric()) {
        let mut start = 0;
        for at in 1..=part.len() {
            let is_break = matches!(
                part[at - 1..],
                [_] | [b'A'..=b'Z', b'A'..=b'Z', b'a'..=b'z', ..] | [b'a'..=b'z' | b'0'..=b'9', b'A'..=b'Z', ..]
            );
            if is_break {
                let word = &part[std::mem::replace(&mut start, at)..at];
                let digits = word.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
                let word =
                    if is_listed("b64 s3", word) { word } else { &word[..word.len() - digits] };
                words.extend((!word.is_empty()).then_some(word));
            }
        }
    }
    words
}
