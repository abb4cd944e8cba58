//! Credentials whose form gives them away.

use std::ops::Range;

use crate::bytes::{around, decode_base64, is_base64, is_word, line_before, run, run_back, says};
use crate::issuers::{Alphabet, FORMS, Form};
use crate::randomness::{is_made_up, is_random};
use crate::secret::{Certainty, Secret};

/// How `{"` starts in base64, and so every JSON Web Token.
pub const JWT_MARK: &str = "eyJ";
/// No token is in a longer run of base64. An embedded image holds every short mark by chance.
const BLOB: usize = 80;
/// Tools wrap base64 at 64 or 76 characters.
const WRAPPED_LINE: usize = 64;
/// From a key to the other settings of the same table.
const SETTINGS_REACH: usize = 400;
/// The shortest signature, that of HS256.
const MIN_SIGNATURE: usize = 40;

/// The forms whose marks start with the same byte, linked in the table's order. Marks such as `key-`
/// start like everyday words, so the whole table is too much to go through for each.
struct Chains {
    first: [Option<u8>; 256],
    next: [Option<u8>; FORMS.len()],
}

static CHAINS: Chains = {
    assert!(FORMS.len() <= u8::MAX as usize, "widen the links");
    let mut chains = Chains { first: [None; 256], next: [None; FORMS.len()] };
    let mut index = FORMS.len();
    while index > 0 {
        index -= 1;
        let first = &mut chains.first[FORMS[index].mark.as_bytes()[0] as usize];
        chains.next[index] = first.replace(index as u8);
    }
    chains
};

/// A token with its mark at `at`.
pub fn issued(text: &[u8], at: usize) -> Option<Secret> {
    let (form, bytes) = form_at(text, at)?;
    let (before, after) = (&text[bytes.start..at], &text[at + form.mark.len()..bytes.end]);
    let body = if before.len() > after.len() { before } else { after };
    // A long name can start with a mark too, as in `ASIAPACIFICSOUTHEAST`. A short mark, like
    // `re_`, starts so many that the rest must be random beyond doubt.
    let is_drawn = form.mark == "AKIA"
        || is_random(body)
            && (form.alphabet != Alphabet::Upper || body.iter().any(u8::is_ascii_digit))
        || form.mark.len() > 3 && body.iter().any(u8::is_ascii_digit) && !has_words(body);
    let is_public = match form.mark {
        "AIza" => is_for_browsers(text, at),
        // A signed link names the key that signed it.
        "AKIA" | "ASIA" => says(
            &text[at.saturating_sub(20)..at],
            "amz-credential= subscriptionid= ?awsaccesskeyid= &awsaccesskeyid=",
        ),
        _ => false,
    };
    (is_drawn && !is_public && !is_made_up(body)).then_some(Secret {
        bytes,
        what: form.what,
        certainty: Certainty::Issued,
    })
}

/// Whether a value starts as a token does, so that its form decides and not its name.
pub fn has_known_form(text: &[u8], at: usize) -> bool {
    form_at(text, at).is_some() || jwt_parts(text, at).is_some()
}

/// A signed JSON Web Token that starts at `at`.
pub fn jwt(text: &[u8], at: usize) -> Option<Secret> {
    let (end, claims, signature) = jwt_parts(text, at)?;
    // Supabase's anonymous key is for browsers, and the others are everyone's examples.
    let is_public = says(&decode_base64(claims)?, "\"anon\" supabase-demo \"1234567890\"");
    (signature.len() >= MIN_SIGNATURE && !is_public && !is_made_up(signature)).then_some(Secret {
        bytes: at..end,
        what: "a signed JSON Web Token",
        certainty: Certainty::InProduction,
    })
}

/// Its end, its claims and its signature.
fn jwt_parts(text: &[u8], at: usize) -> Option<(usize, &[u8], &[u8])> {
    if !text[at..].starts_with(JWT_MARK.as_bytes()) || !starts_alone(text, at) {
        return None;
    }
    let claims = at + run(text, at, is_word) + 1;
    let signature = claims + run(text, claims, is_word) + 1;
    let end = signature + run(text, signature, is_word);
    let is_whole =
        text.get(claims - 1..)?.starts_with(b".ey") && text.get(signature - 1) == Some(&b'.');
    is_whole.then(|| (end, &text[claims..signature - 1], &text[signature..end]))
}

fn form_at(text: &[u8], at: usize) -> Option<(&'static Form, Range<usize>)> {
    let rest = &text[at..];
    let alike = std::iter::successors(CHAINS.first[usize::from(*rest.first()?)], |&index| {
        CHAINS.next[usize::from(index)]
    });
    let forms = alike.map(|index| &FORMS[usize::from(index)]);
    forms.filter(|form| rest.starts_with(form.mark.as_bytes())).find_map(|form| {
        let (fewest, most) = form.before;
        let before = run_back(text, at, most.into(), u8::is_ascii_alphanumeric);
        if before < fewest.into() || !starts_alone(text, at - before) {
            return None;
        }
        let start = at + form.mark.len();
        let mut length = run(text, start, |byte| belongs(form.alphabet, byte));
        // A sentence may end with it.
        length -= run_back(text, start + length, length, |byte| *byte == b'.');
        let is_whole = (usize::from(form.length.0)..=form.length.1.into()).contains(&length)
            && !text.get(start + length).is_some_and(joins_blob);
        is_whole.then_some((form, at - before..start + length))
    })
}

fn belongs(alphabet: Alphabet, byte: &u8) -> bool {
    match alphabet {
        Alphabet::Hex => byte.is_ascii_hexdigit(),
        Alphabet::Upper => byte.is_ascii_uppercase() || byte.is_ascii_digit(),
        Alphabet::Alphanumeric => byte.is_ascii_alphanumeric(),
        Alphabet::Word => is_word(byte),
        Alphabet::Dotted => is_word(byte) || matches!(byte, b'.' | b'~'),
        Alphabet::Base64 => is_word(byte) || is_base64(byte),
        Alphabet::Path => is_word(byte) || matches!(byte, b'/' | b'@'),
    }
}

/// Whether something starts at `at`, rather than going on from a name or a blob.
fn starts_alone(text: &[u8], at: usize) -> bool {
    match text[..at] {
        // An escape, a colour code, or the `+` of a line in a patch.
        [.., b'\\', b'n' | b't'] | [.., b'%', b'2' | b'3', _] | [.., b'\n', b'+'] => true,
        [.., b'[' | b';', b'0'..=b'9', b'm'] | [.., b'[' | b';', _, b'0'..=b'9', b'm'] => true,
        // The next line of wrapped base64.
        [.., b'\n'] => {
            let line = line_before(text, at - 1);
            line.len() < WRAPPED_LINE || !line.iter().all(|byte| is_base64(byte) && *byte != b'=')
        }
        [.., last] if joins_blob(&last) => false,
        [.., before, b'_' | b'-'] if before.is_ascii_alphanumeric() => false,
        _ => run_back(text, at, BLOB, |byte| is_base64(byte) && *byte != b'=') < BLOB,
    }
}

fn joins_blob(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'+'
}

/// Whether it is made of short parts, as a name is: `secret_key_for_v2`.
fn has_words(body: &[u8]) -> bool {
    const LONGER_THAN_A_WORD: usize = 16;
    body.split(|byte| !byte.is_ascii_alphanumeric()).all(|part| part.len() < LONGER_THAN_A_WORD)
}

/// Firebase's and Maps' keys have the form of any Google key, and are sent to every visitor.
fn is_for_browsers(text: &[u8], at: usize) -> bool {
    let settings = "authdomain auth_domain messagingsenderid gcm_sender_id \"current_key\"";
    says(around(text, at, SETTINGS_REACH), settings)
        || says(line_before(text, at), "public_ firebase maps/api/js maps/embed")
}
