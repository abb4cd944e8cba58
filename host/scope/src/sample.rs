//! How alike two texts are, whatever their layout.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

/// The `SIZE` smallest hashes of a text's pairs of neighbouring words, sorted.
#[derive(Debug, Serialize, Deserialize)]
pub struct Sample<const SIZE: usize>(pub(crate) Vec<u32>);

impl<const SIZE: usize> Sample<SIZE> {
    pub fn of(bytes: &[u8]) -> Self {
        let words = bytes.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
        let mut previous = 0_u64;
        let mut runs: Vec<u32> = words
            .filter(|word| !word.is_empty())
            .map(|word| {
                // FNV-1a, spelled out because the pairing must be the same on every platform.
                let step =
                    |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
                let hash = word.iter().fold(0xcbf2_9ce4_8422_2325, step);
                let run = (previous.rotate_left(23) ^ hash).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                previous = hash;
                (run >> 32) as u32
            })
            .collect();
        runs.sort_unstable();
        runs.dedup();
        runs.truncate(SIZE);
        runs.shrink_to_fit();
        Self(runs)
    }

    /// The Jaccard index per thousand, estimated on the smallest hashes of the union.
    pub fn likeness(&self, other: &Self) -> usize {
        let (mut ours, mut theirs) = (self.0.iter().peekable(), other.0.iter().peekable());
        let (mut shared, mut seen) = (0, 0);
        while seen < SIZE {
            let order = match (ours.peek(), theirs.peek()) {
                (Some(a), Some(b)) => a.cmp(b),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => break,
            };
            ours.next_if(|_| order.is_le());
            theirs.next_if(|_| order.is_ge());
            shared += usize::from(order.is_eq());
            seen += 1;
        }
        shared * 1000 / seen.max(1)
    }
}
