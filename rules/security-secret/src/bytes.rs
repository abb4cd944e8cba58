//! Small searches in text that need not be valid anything.

/// Longer than any token or line of a key. It keeps the scan of minified text linear.
pub const MAX_RUN: usize = 4096;
/// Of a line, only so much before a value can be about it.
const MAX_LINE: usize = 80;

/// How many bytes from `at` on satisfy `belongs`, up to [`MAX_RUN`].
pub fn run(text: &[u8], at: usize, belongs: impl Fn(&u8) -> bool) -> usize {
    let rest = text.get(at..).unwrap_or_default();
    rest.iter().take(MAX_RUN).take_while(|byte| belongs(byte)).count()
}

/// How many bytes before `at` satisfy `belongs`, up to `most`.
pub fn run_back(text: &[u8], at: usize, most: usize, belongs: impl Fn(&u8) -> bool) -> usize {
    text[..at].iter().rev().take(most).take_while(|byte| belongs(byte)).count()
}

/// The first offset from `at` on that is no space or tab.
pub fn skip_blanks(text: &[u8], at: usize) -> usize {
    at + run(text, at, |byte| matches!(byte, b' ' | b'\t'))
}

/// What precedes `at` on its line.
pub fn line_before(text: &[u8], at: usize) -> &[u8] {
    &text[at - run_back(text, at, MAX_LINE, |byte| *byte != b'\n')..at]
}

/// The text within `reach` bytes of `at`.
pub fn around(text: &[u8], at: usize, reach: usize) -> &[u8] {
    &text[at.saturating_sub(reach)..text.len().min(at + reach)]
}

/// Whether the text starts with a word in lower case, whatever its own case.
#[inline(always)]
pub fn starts_with(text: &[u8], word: &str) -> bool {
    word.len() <= text.len()
        && word.bytes().zip(text).all(|(wanted, byte)| wanted == byte.to_ascii_lowercase())
}

/// Whether the text holds one of some words in lower case, separated by spaces, whatever its own case.
pub fn says(text: &[u8], words: &str) -> bool {
    let text = text.to_ascii_lowercase();
    words
        .as_bytes()
        .split(|byte| *byte == b' ')
        .any(|word| text.windows(word.len()).any(|window| window[0] == word[0] && window == word))
}

/// Whether a list of words separated by spaces holds one, ASCII case aside.
pub fn is_listed(list: &str, word: &[u8]) -> bool {
    list.as_bytes().split(|byte| *byte == b' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

pub fn is_quote(byte: &u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

pub fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

pub fn is_base64(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// Decodes either alphabet of base64, with or without padding and line breaks.
pub fn decode_base64(text: &[u8]) -> Option<Vec<u8>> {
    let (mut decoded, mut bits, mut count) = (Vec::new(), 0u32, 0);
    for &byte in text {
        let digit = match byte {
            b'A'..=b'Z' => byte - b'A',
            b'a'..=b'z' => byte - b'a' + 26,
            b'0'..=b'9' => byte - b'0' + 52,
            b'+' | b'-' => 62,
            b'/' | b'_' => 63,
            b'=' | b'\n' => continue,
            _ => return None,
        };
        (bits, count) = (bits << 6 | u32::from(digit), count + 6);
        if count >= 8 {
            count -= 8;
            decoded.push((bits >> count) as u8);
        }
    }
    Some(decoded)
}

pub fn is_text(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
}
