//! Random edits of bytes.

use std::ops::Range;

pub struct Mutator {
    state: u64,
    words: &'static [&'static str],
}

/// Keeps inputs quick to try, and from growing with each generation.
const MAX_BYTES: usize = 1 << 16;

impl Mutator {
    pub fn new(seed: u64, words: &'static [&'static str]) -> Self {
        Self { state: seed, words }
    }

    /// A number in `0..bound`, or 0 if there is none. The generator is SplitMix64.
    pub fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = (self.state ^ (self.state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound.max(1) as u64) as usize
    }

    /// Makes a few edits, which may take bytes from `donor`.
    pub fn mutate(&mut self, bytes: &mut Vec<u8>, donor: &[u8]) {
        let limit = bytes.len().max(MAX_BYTES);
        let most = [1, 1, 2, 6][self.below(4)];
        for _ in 0..=self.below(most) {
            let range = self.range(bytes);
            let here = range.start..range.start;
            let word = self.words[self.below(self.words.len())].as_bytes();
            let (range, new) = match self.below(32) {
                0..=7 => (here, word.to_vec()),
                8..=12 => (range, word.to_vec()),
                13..=16 => (range, Vec::new()),
                17..=19 => (here, donor[self.range(donor)].to_vec()),
                20..=22 => (range, donor[self.range(donor)].to_vec()),
                23..=25 => (here, bytes[range].to_vec()),
                26..=28 => {
                    (range.start..bytes.len().min(range.start + 1), vec![self.below(256) as u8])
                }
                29 => (range.start..bytes.len(), Vec::new()),
                // Repetition is how nesting and quadratic work are found.
                _ => {
                    let unit = [word, &bytes[range]][self.below(2)];
                    let most = [4, 40, 40, 5_000][self.below(4)];
                    (here, unit.repeat(self.below(most)))
                }
            };
            bytes.splice(range, new);
            bytes.truncate(limit);
        }
    }

    /// A few bytes, a word or a line. The last two more often leave the input valid.
    fn range(&mut self, bytes: &[u8]) -> Range<usize> {
        let at = self.below(bytes.len() + 1);
        let is_edge: fn(&u8) -> bool = match self.below(3) {
            0 => return at..bytes.len().min(at + self.below(12)),
            1 => |byte| !byte.is_ascii_alphanumeric(),
            _ => |&byte| byte == b'\n',
        };
        let start = bytes[..at].iter().rposition(is_edge).map_or(0, |edge| edge + 1);
        let end = bytes[at..].iter().position(is_edge).map_or(bytes.len(), |length| at + length);
        start..end.min(start + 200)
    }
}
