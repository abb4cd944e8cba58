//! Private keys.

use std::ops::Range;

use crate::bytes::{decode_base64, is_base64, run, says};
use crate::randomness::{is_placeholder, is_random};
use crate::secret::{Certainty, Secret};

/// The last dash and the first word of a key's armour.
pub const MARK: &str = "-BEGIN ";
/// The start of that armour in base64, as kubeconfig and environment variables hold it.
pub const ENCODED_MARK: &str = "LS0tLS1CRUdJTi";
/// Room for the headers and quoting that may stand between a key's armour and its body.
const MAX_PREAMBLE: usize = 160;
/// Shorter than any line of a key's body but the last.
const MIN_LINE: usize = 40;

/// A PEM or PGP private key with `at` on its [`MARK`]. The armour alone is no secret.
pub fn armoured(text: &[u8], at: usize) -> Option<Secret> {
    let label = text[at..].strip_prefix(MARK.as_bytes())?;
    let start = text[..at].strip_suffix(b"----")?.len();
    let label = &label[..run(label, 0, |byte| byte.is_ascii_uppercase() || *byte == b' ')];
    if !says(label, "private") {
        return None;
    }
    let first = line(text, at + label.len(), MAX_PREAMBLE)?;
    let mut end = first.end;
    if !text[first.clone()].iter().any(u8::is_ascii_digit) && !is_random(&text[first.clone()])
        || is_placeholder(&text[first])
    {
        return None;
    }
    // Under a passphrase it is only as weak as that is.
    let is_encrypted = says(&text[at..end], "encrypted");
    while let Some(next) = line(text, end, MIN_LINE) {
        end = next.end;
    }
    // The last line is short, and as secret as the rest.
    let tail = text[end..].windows(8).take(MAX_PREAMBLE).position(|it| it == b"-----END");
    let bytes = start..end + tail.unwrap_or(0);
    Some(match is_encrypted {
        true => Secret { bytes, what: "an encrypted private key", certainty: Certainty::Possible },
        false => Secret { bytes, what: "a private key", certainty: Certainty::InProduction },
    })
}

/// Such a key in base64, with `at` on its [`ENCODED_MARK`].
pub fn encoded(text: &[u8], at: usize) -> Option<Secret> {
    let rest = text[at..].strip_prefix(ENCODED_MARK.as_bytes())?;
    let end = at + ENCODED_MARK.len() + rest.iter().take_while(|byte| is_base64(byte)).count();
    let key = armoured(&decode_base64(&text[at..end])?, "----".len())?;
    Some(Secret { bytes: at..end, ..key })
}

/// The first line of key material that starts within `reach` bytes of `from`.
fn line(text: &[u8], from: usize, reach: usize) -> Option<Range<usize>> {
    let mut lines = (from..from + reach).map(|start| start..start + run(text, start, is_base64));
    lines.find(|line| line.len() >= MIN_LINE)
}
