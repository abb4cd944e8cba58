//! Tells values that a machine drew from those that a person typed.

const PLACEHOLDERS: [&str; 13] = [
    "example",
    "sample",
    "dummy",
    "fake",
    "placeholder",
    "redacted",
    "changeme",
    "change-me",
    "change_me",
    "your",
    "insecure",
    "xxxxx",
    "00000000",
];
/// Fewer different characters than this make a pattern, such as `abababab`.
const MIN_VARIETY: u32 = 6;

/// Whether the value says that it is not real.
pub fn is_placeholder(value: &[u8]) -> bool {
    let seen = value.iter().fold(0u128, |seen, byte| seen | 1 << (byte % 128));
    seen.count_ones() < MIN_VARIETY || PLACEHOLDERS.iter().any(|word| says(value, word))
}

/// Whether the value holds a word, ASCII case aside.
pub fn says(value: &[u8], word: &str) -> bool {
    (0..value.len()).any(|at| starts_with(&value[at..], word))
}

/// Whether the text starts with a word in lower case, whatever its own case.
#[inline(always)]
pub fn starts_with(text: &[u8], word: &str) -> bool {
    word.len() <= text.len()
        && word.bytes().zip(text).all(|(wanted, byte)| wanted == byte.to_ascii_lowercase())
}

/// Drawn text keeps switching between digits, small letters and capitals: on about half of its
/// characters for hex, and more for base64. Words, even in camel case, switch on far fewer.
pub fn is_random(value: &[u8]) -> bool {
    let switches = value.windows(2).filter(|pair| match pair {
        [b'0'..=b'9', next] => next.is_ascii_alphabetic(),
        [b'a'..=b'z', next] => next.is_ascii_digit() || next.is_ascii_uppercase(),
        [b'A'..=b'Z', next] => next.is_ascii_digit() || next.is_ascii_uppercase(),
        _ => false,
    });
    let is_one_case = !value.iter().any(u8::is_ascii_lowercase) && value.contains(&b'_');
    !is_one_case && switches.count() * 10 >= value.len() * 3
}

/// FNV-1a, so that a finding's key identifies the secret without holding it.
pub fn hash(value: &[u8]) -> u64 {
    value.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}
