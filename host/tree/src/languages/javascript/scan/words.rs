//! Tokens that the scan can read with no state.

/// Rules out most words by their length and first letter.
#[inline(always)]
pub(super) fn may_be_keyword(word: &[u8]) -> bool {
    const LENGTHS: [u16; 256] = {
        let mut table = [0; 256];
        let words =
            b"if for while with else do try finally extends implements await yield of void \
            async return typeof instanceof in new delete throw case default ";
        let (mut start, mut at) = (0, 0);
        while at < words.len() {
            if words[at] == b' ' {
                table[words[start] as usize] |= 1 << (at - start);
                start = at + 1;
            }
            at += 1;
        }
        table
    };
    word.first().is_some_and(|&first| LENGTHS[usize::from(first)] >> word.len().min(15) & 1 == 1)
}

/// Whether the digits of a `\u` stand for a letter that no keyword has, as minifiers write names.
pub(super) fn escapes_letter(rest: &str) -> bool {
    let digits = rest.get(..4).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
    let letter = digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?));
    letter.is_some_and(|letter| letter.is_alphabetic() && !letter.is_ascii())
}

/// The offset after the `/` that ends a regular expression on this line.
pub(super) fn regex_end(text: &[u8], mut at: usize) -> Option<usize> {
    let mut in_class = false;
    loop {
        match *text.get(at)? {
            b'\n' | b'\r' => return None,
            b'\\' if !matches!(text.get(at + 1), Some(b'\n' | b'\r')) => at += 1,
            b'[' => in_class = true,
            b']' => in_class = false,
            b'/' if !in_class => return Some(at + 1),
            _ => {}
        }
        at += 1;
    }
}
