//! Passwords that follow a user's name: in a URL, a MySQL data source, or an option of curl.

use crate::bytes::{is_quote, run, run_back, says, skip_blanks};
use crate::secret::{Certainty, Secret};
use crate::{tokens, values};

pub const MARKS: [&str; 4] = ["://", "@tcp(", " -u ", "--user "];
/// Longer than any user's name and password.
const MAX_LOGIN: usize = 256;

/// The password of the login with one of the [`MARKS`] at `at`.
pub fn password(text: &[u8], at: usize) -> Option<Secret> {
    let mark = MARKS.into_iter().find(|mark| text[at..].starts_with(mark.as_bytes()))?;
    let is_part = |byte: &u8| byte.is_ascii_graphic() && !is_quote(byte);
    let mut start = at + mark.len();
    let (end, host) = match mark {
        "://" => {
            let authority =
                &text[start..][..run(text, start, |byte| is_part(byte) && *byte != b'/')];
            let sign = authority.iter().rposition(|&byte| byte == b'@')?;
            (start + sign, &authority[sign + 1..])
        }
        "@tcp(" => {
            let host = &text[start..][..run(text, start, |byte| is_part(byte) && *byte != b')')];
            start =
                at - run_back(text, at, MAX_LOGIN, |byte| is_part(byte) && !b"/=".contains(byte));
            (at, host)
        }
        _ => {
            start = skip_blanks(text, start);
            start += usize::from(text.get(start).is_some_and(is_quote));
            (start + run(text, start, is_part), &[][..])
        }
    };
    start += text[start..end].iter().position(|&byte| byte == b':')? + 1;
    let certainty = values::judge(&text[start..end], true)?;
    // A password that someone chose for a local service, or for an example, guards nothing.
    let is_remote = host.contains(&b'.') && !says(host, "127.0. 0.0.0.0 example .local");
    if certainty == Certainty::Possible && !is_remote || tokens::has_known_form(text, start) {
        return None;
    }
    let what = if mark == "://" { "a password in a URL" } else { "a password" };
    Some(Secret { bytes: start..end, what, certainty })
}
