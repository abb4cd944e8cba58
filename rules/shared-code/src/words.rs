//! Names as words, and lists of words to hold them against.

/// The words of a name or a sentence: `parseHTTPReply_v2` gives `parse`, `HTTP`, `Reply`, `v2`.
pub fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        while !bytes.get(at)?.is_ascii_alphanumeric() {
            at += 1;
        }
        let start = at;
        at += 1;
        while let Some(byte) = bytes.get(at).filter(|byte| byte.is_ascii_alphanumeric()) {
            let ends_capitals = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            if byte.is_ascii_uppercase() && (!bytes[at - 1].is_ascii_uppercase() || ends_capitals) {
                break;
            }
            at += 1;
        }
        text.get(start..at)
    })
}

/// A list of words, with single spaces between them. ASCII case does not count.
pub struct Words {
    list: &'static str,
    /// A Bloom filter, since nearly every word of a file is asked about and nearly none is listed.
    filter: [u64; 16],
}

impl Words {
    pub const fn new(list: &'static str) -> Self {
        let (bytes, mut filter) = (list.as_bytes(), [0; 16]);
        let (mut at, mut state) = (0, 0);
        while at <= bytes.len() {
            if at == bytes.len() || bytes[at] == b' ' {
                let (word, mask) = position(state);
                filter[word] |= mask;
                state = 0;
            } else {
                state = step(state, bytes[at]);
            }
            at += 1;
        }
        Self { list, filter }
    }

    /// Whether the text, whole, is listed.
    pub fn has(&self, text: &str) -> bool {
        let (word, mask) = position(text.bytes().fold(0, step));
        self.filter[word] & mask == mask && self.iter().any(|it| it.eq_ignore_ascii_case(text))
    }

    /// Whether any word of a name is listed.
    pub fn in_name(&self, name: &str) -> bool {
        words(name).any(|word| self.has(word))
    }

    /// Whether the first word of a name is listed.
    pub fn starts(&self, name: &str) -> bool {
        words(name).next().is_some_and(|word| self.has(word))
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.list.split_ascii_whitespace()
    }
}

const fn step(state: u32, byte: u8) -> u32 {
    (state ^ byte.to_ascii_lowercase() as u32).wrapping_mul(0x9e37_79b1)
}

const fn position(state: u32) -> (usize, u64) {
    ((state >> 28) as usize, (1 << ((state >> 22) & 63)) | (1 << ((state >> 16) & 63)))
}
