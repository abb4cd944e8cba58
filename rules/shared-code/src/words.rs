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

/// A power of two, and well above the length of any list.
const SLOTS: usize = 128;

/// A list of words, with single spaces between them. ASCII case does not count.
pub struct Words {
    list: &'static str,
    /// Their hashes, by open addressing, since nearly every word of a file is asked about. 0 is free.
    table: [u32; SLOTS],
}

impl Words {
    pub const fn new(list: &'static str) -> Self {
        let (bytes, mut table) = (list.as_bytes(), [0; SLOTS]);
        let (mut at, mut state, mut count) = (0, SEED, 0);
        while at <= bytes.len() {
            if at == bytes.len() || bytes[at] == b' ' {
                count += 1;
                assert!(count < SLOTS, "the list is too long");
                table[slot(&table, state)] = state;
                state = SEED;
            } else {
                state = step(state, bytes[at]);
            }
            at += 1;
        }
        Self { list, table }
    }

    /// Whether the text, whole, is listed.
    pub fn has(&self, text: &str) -> bool {
        self.table[slot(&self.table, text.bytes().fold(SEED, step))] != 0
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

/// FNV-1a.
const SEED: u32 = 0x811c_9dc5;

const fn step(state: u32, byte: u8) -> u32 {
    (state ^ byte.to_ascii_lowercase() as u32).wrapping_mul(0x0100_0193)
}

/// Where a hash is, or the free slot where it belongs.
const fn slot(table: &[u32; SLOTS], hash: u32) -> usize {
    let mut at = (hash >> 8) as usize % SLOTS;
    while table[at] != 0 && table[at] != hash {
        at = (at + 1) % SLOTS;
    }
    at
}
