//! Tells values that a machine drew from those that a person typed.

use crate::bytes::says;

const PLACEHOLDERS: &str = "example sample dummy fake placeholder redacted changeme change-me \
    change_me changeit replace your insecure notareal not-a-real not_a_real xxxxx 00000000 ***** \
    deadbeef qwerty";
/// Fewer different characters than this make a pattern, such as `abababab`.
const MIN_VARIETY: u32 = 6;
/// How much of a value is searched for repeats, which takes time as the square.
const SAMPLE: usize = 64;

/// For each letter, those that often follow it in English words and programmers' names. They are
/// under half of all pairs, and nearly all of the pairs in such words.
const FOLLOWERS: [u32; 26] = masks([
    "bcdfgiklmnprstuvwxy",
    "aeijlorsuy",
    "acehiklortuy",
    "abdegilmorsuy",
    "abcdefgiklmnopqrstuvwxy",
    "aefilortuy",
    "aeghilnorsu",
    "aeiortuy",
    "abcdefgklmnoprstvxz",
    "aeosuw",
    "aeinsu",
    "adefilostuvy",
    "abeilmopsuy",
    "acdefgiklnopstuvy",
    "abcdfgijklmnoprstuvwx",
    "adehiloprstuy",
    "lu",
    "acdegiklmnorstuvy",
    "acehiklmopqstuwy",
    "acehilmoprstuwy",
    "abcdefgilmnprst",
    "aeio",
    "aehinors",
    "aceipt",
    "aelmnopst",
    "aeio",
]);

const fn masks(lists: [&str; 26]) -> [u32; 26] {
    let mut masks = [0; 26];
    let mut first = 0;
    while first < 26 {
        let mut rest = lists[first].as_bytes();
        while let [next, others @ ..] = rest {
            masks[first] |= 1 << (*next - b'a');
            rest = others;
        }
        first += 1;
    }
    masks
}

/// Whether the value says that it is not real.
pub fn is_placeholder(value: &[u8]) -> bool {
    let seen = value.iter().fold(0u128, |seen, byte| seen | 1 << (byte % 128));
    seen.count_ones() < MIN_VARIETY || says(&value[..value.len().min(2 * SAMPLE)], PLACEHOLDERS)
}

/// Whether it is a placeholder, or half of it counts up or repeats itself: `abcdef123456`,
/// `a1b2c3d4`, `abc123abc123`.
pub fn is_made_up(value: &[u8]) -> bool {
    // Tokens may start with a fixed header, so the end is what tells.
    let tail = value[value.len().saturating_sub(SAMPLE)..].to_ascii_lowercase();
    let steps = |at: usize, stride: usize| tail[at].wrapping_sub(tail[at - stride]);
    let is_foreseen = |at: &usize| {
        let counts = |stride| {
            *at >= 2 * stride
                && steps(*at, stride) == steps(at - stride, stride)
                && matches!(steps(*at, stride), 0 | 1 | 255)
        };
        let last = &tail[at - 2..=*at];
        counts(1) || counts(2) || tail[..*at].windows(3).any(|it| it[0] == last[0] && it == last)
    };
    (2..tail.len()).filter(is_foreseen).count() * 2 >= tail.len() || is_placeholder(value)
}

/// Whether a machine drew the value. It must be long enough to tell.
pub fn is_random(value: &[u8]) -> bool {
    let has_digit = value.iter().any(u8::is_ascii_digit);
    if value.iter().all(|byte| byte.is_ascii_hexdigit() || *byte == b'-') {
        return has_digit && value.iter().any(u8::is_ascii_alphabetic);
    }
    // Words of other languages are odd too, but have no digits and no capitals within them.
    let humps = value
        .windows(2)
        .filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    oddness(value) >= if has_digit || humps.count() >= 2 { 38 } else { 50 }
}

/// How many in a hundred pairs of neighbours would be odd in a name: about 75 in base64, 55 in
/// random small letters, and under 25 in words, even in camel case and with a number among them.
pub fn oddness(value: &[u8]) -> usize {
    let (mut pairs, mut odd) = (0, 0);
    for &[first, second] in value.array_windows() {
        if b"-_./".contains(&first) || b"-_./".contains(&second) {
            // Separators belong to names, so they count for half a pair that is not odd.
            pairs += 1;
            continue;
        }
        let is_usual = match (first, second) {
            (b'0'..=b'9', b'0'..=b'9') => true,
            (b'a'..=b'z', b'a'..=b'z') | (b'A'..=b'Z', b'a'..=b'z' | b'A'..=b'Z') => {
                let index = |letter: u8| letter.to_ascii_lowercase() - b'a';
                FOLLOWERS[usize::from(index(first))] >> index(second) & 1 == 1
            }
            _ => false,
        };
        pairs += 2;
        odd += if is_usual { 0 } else { 2 };
    }
    odd * 100 / usize::max(pairs, 1)
}

/// FNV-1a of all but white space, so that a finding's key identifies the secret without holding it.
pub fn hash(value: &[u8]) -> u64 {
    value
        .iter()
        .filter(|byte| !byte.is_ascii_whitespace())
        .fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
        })
}
