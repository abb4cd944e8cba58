//! Finds the few places in a text that deserve a closer look.
//!
//! This loop sees every byte of most files, so it does one multiplication and one look-up for each.

use crate::{assigned, known};

const TABLE_BITS: u32 = 12;

/// By hash, whether three bytes can start a lead. A chance match only costs a closer look.
static STARTS: [bool; 1 << TABLE_BITS] = {
    let mut table = [false; 1 << TABLE_BITS];
    let mut index = 0;
    while index < known::TOKENS.len() {
        table[slot_of(known::TOKENS[index].0)] = true;
        index += 1;
    }
    index = 0;
    while index < assigned::STEMS.len() {
        table[slot_of(assigned::STEMS[index])] = true;
        index += 1;
    }
    table[slot_of(known::URL_MARK)] = true;
    table[slot_of(known::KEY_MARK)] = true;
    table
};

/// The first offset, from `from` on, where a token, a URL, a key's armour or a telling name may be.
pub fn next(text: &[u8], from: usize) -> Option<usize> {
    let mut windows = text.get(from..)?.array_windows();
    Some(from + windows.position(|bytes| STARTS[slot(u32::from_le_bytes(*bytes))])?)
}

const fn slot_of(lead: &str) -> usize {
    let bytes = lead.as_bytes();
    slot(u32::from_le_bytes([bytes[0], bytes[1], bytes[2], 0]))
}

/// Hashes the first three of four bytes, ASCII case aside: the multiplier's low byte is zero, which
/// pushes the fourth out.
const fn slot(bytes: u32) -> usize {
    ((bytes | 0x0020_2020).wrapping_mul(0x9e37_7900) >> (u32::BITS - TABLE_BITS)) as usize
}
