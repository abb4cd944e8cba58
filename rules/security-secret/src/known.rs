//! Credentials whose form gives them away.

use std::ops::RangeInclusive;

use crate::randomness::{is_placeholder, is_random, says};
use crate::{Certainty, Secret, run};

/// A prefix, the length of what follows it, and what such a token is.
pub const TOKENS: [(&str, RangeInclusive<usize>, &str); 26] = [
    ("AKIA", 16..=16, "an AWS access key"),
    ("ASIA", 16..=16, "an AWS access key"),
    ("AIza", 35..=35, "a Google API key"),
    ("GOCSPX-", 28..=28, "a Google OAuth secret"),
    ("ghp_", 30..=255, "a GitHub token"),
    ("gho_", 30..=255, "a GitHub token"),
    ("ghu_", 30..=255, "a GitHub token"),
    ("ghs_", 30..=255, "a GitHub token"),
    ("ghr_", 30..=255, "a GitHub token"),
    ("github_pat_", 50..=255, "a GitHub token"),
    ("glpat-", 20..=255, "a GitLab token"),
    ("xoxb-", 20..=255, "a Slack token"),
    ("xoxp-", 20..=255, "a Slack token"),
    ("xapp-", 40..=255, "a Slack token"),
    ("sk_live_", 16..=255, "a Stripe key"),
    ("rk_live_", 16..=255, "a Stripe key"),
    ("whsec_", 32..=255, "a webhook secret"),
    ("sk-ant-", 32..=255, "an Anthropic API key"),
    ("sk-proj-", 32..=255, "an OpenAI API key"),
    ("sk-svcacct-", 32..=255, "an OpenAI API key"),
    ("npm_", 36..=36, "an npm token"),
    ("pypi-AgE", 50..=1024, "a PyPI token"),
    ("hf_", 34..=34, "a Hugging Face token"),
    ("SG.", 66..=66, "a SendGrid key"),
    ("dop_v1_", 64..=64, "a DigitalOcean token"),
    ("hooks.slack.com/services/", 40..=80, "a Slack webhook"),
];
pub const URL_MARK: &str = "://";
/// The last dash and the first word of a key's armour.
pub const KEY_MARK: &str = "-BEGIN ";
const KEY_ARMOUR: &str = "PRIVATE KEY";
/// Room for the headers and quoting that may stand between a key's armour and its body.
const MAX_KEY_PREAMBLE: usize = 160;
/// Shorter than any line of a key's body but the last.
const MIN_KEY_LINE: usize = 40;

/// Text without which a file holds none of these.
pub fn needles() -> impl Iterator<Item = &'static str> {
    TOKENS.iter().map(|token| token.0).chain([KEY_ARMOUR, URL_MARK])
}

/// A token that starts at `at`.
pub fn token(text: &[u8], at: usize) -> Option<Secret> {
    let rest = &text[at..];
    let is_escape = text[..at].ends_with(b"\\n") || text[..at].ends_with(b"\\t");
    if in_blob(text[..at].last()) && !is_escape {
        return None;
    }
    let (prefix, lengths, what) = TOKENS.iter().find(|token| {
        token.0.as_bytes().first() == rest.first() && rest.starts_with(token.0.as_bytes())
    })?;
    let belongs: fn(&u8) -> bool = match *prefix {
        "AKIA" | "ASIA" => |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit(),
        "npm_" | "hf_" => u8::is_ascii_alphanumeric,
        "SG." => |byte| is_token_byte(byte) || *byte == b'.',
        "hooks.slack.com/services/" => is_base64,
        _ => is_token_byte,
    };
    let body = &rest[prefix.len()..][..run(rest, prefix.len(), belongs)];
    let end = at + prefix.len() + body.len();
    let stands_alone = !in_blob(text.get(end)) && !is_inside_blob(text, at);
    // A long name can start with a prefix too, as in `ASIAPACIFICSOUTHEAST`.
    let is_mixed = body.iter().any(u8::is_ascii_digit)
        || is_random(body) && body.iter().any(u8::is_ascii_lowercase)
        || *prefix == "AKIA";
    (lengths.contains(&body.len()) && stands_alone && is_mixed && !is_placeholder(body))
        .then_some(Secret { bytes: at..end, what, certainty: Certainty::Issued })
}

/// A PEM or PGP private key with `at` on its [`KEY_MARK`]. The armour alone is no secret.
pub fn private_key(text: &[u8], at: usize) -> Option<Secret> {
    let label = text[at..].strip_prefix(KEY_MARK.as_bytes())?;
    let start = text[..at].strip_suffix(b"----")?.len();
    let label = &label[..run(label, 0, |byte| byte.is_ascii_uppercase() || *byte == b' ')];
    label.windows(KEY_ARMOUR.len()).find(|window| *window == KEY_ARMOUR.as_bytes())?;
    let mut end = key_line_end(text, at + label.len(), MAX_KEY_PREAMBLE)?;
    while let Some(next) = key_line_end(text, end, MIN_KEY_LINE) {
        end = next;
    }
    // The last line is short, and as secret as the rest.
    let tail = text[end..].windows(8).take(MAX_KEY_PREAMBLE).position(|it| it == b"-----END");
    Some(Secret {
        bytes: start..end + tail.unwrap_or(0),
        what: "a private key",
        certainty: Certainty::InProduction,
    })
}

/// The password of `scheme://user:password@host`, with `at` on the `://`.
pub fn url_password(text: &[u8], at: usize) -> Option<Secret> {
    let start = text.len() - text[at..].strip_prefix(URL_MARK.as_bytes())?.len();
    let authority = &text[start..]
        [..run(text, start, |byte| byte.is_ascii_graphic() && !b"/\"'`".contains(byte))];
    let sign = authority.iter().rposition(|&byte| byte == b'@')?;
    let colon = authority[..sign].iter().position(|&byte| byte == b':')?;
    let (password, host) = (&authority[colon + 1..sign], &authority[sign + 1..]);
    let is_remote = host.contains(&b'.') && !host.starts_with(b"127.");
    let certainty = crate::assigned::judge(password, true)?;
    // Documentation shows URLs with a password that says what it is.
    let is_shown = says(host, "example") || says(password, "pass") || says(password, "secret");
    if is_shown && certainty == Certainty::Possible {
        return None;
    }
    Some(Secret {
        bytes: start + colon + 1..start + sign,
        what: "a password in a URL",
        certainty: if is_remote { certainty } else { Certainty::Possible },
    })
}

/// The end of the first line of key material that starts within `reach` bytes of `from`.
fn key_line_end(text: &[u8], from: usize, reach: usize) -> Option<usize> {
    let lines = (from..from + reach).map(|start| start..start + run(text, start, is_base64));
    let line = lines.into_iter().find(|line| line.len() >= MIN_KEY_LINE)?;
    text[line.clone()].iter().any(u8::is_ascii_digit).then_some(line.end)
}

fn in_blob(neighbour: Option<&u8>) -> bool {
    neighbour.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'+')
}

/// Long base64, as in an embedded image, holds every short prefix by chance.
fn is_inside_blob(text: &[u8], at: usize) -> bool {
    let before = text[..at].iter().rev().take(2 * MIN_KEY_LINE);
    before.take_while(|byte| is_base64(byte) && **byte != b'=').count() == 2 * MIN_KEY_LINE
}

fn is_token_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

fn is_base64(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}
