//! Finds the few places in a text that deserve a closer look.
//!
//! This loop sees every byte of many files, so it does one multiplication and one look-up for each.

use crate::{assigned, known};

const TABLE_BITS: u32 = 11;
/// Sets the bit that tells an ASCII capital from its small letter.
const ANY_CASE: u8 = 0x20;

/// By the hash of a lead's first three bytes, its first. A chance match only costs a closer look.
static FIRST_BYTES: [u8; 1 << TABLE_BITS] = {
    let mut table = [0; 1 << TABLE_BITS];
    let mut index = 0;
    while index < known::TOKENS.len() {
        add(&mut table, known::TOKENS[index].0);
        index += 1;
    }
    index = 0;
    while index < assigned::STEMS.len() {
        add(&mut table, assigned::STEMS[index]);
        index += 1;
    }
    add(&mut table, known::URL_MARK);
    add(&mut table, known::KEY_MARK);
    table
};

/// The first offset, from `from` on, where a token, a URL, a key's armour or a telling name may be.
pub fn next(text: &[u8], from: usize) -> Option<usize> {
    let is_lead = |bytes: &[u8; 4]| FIRST_BYTES[slot(*bytes)] == bytes[0] | ANY_CASE;
    Some(from + text.get(from..)?.array_windows().position(is_lead)?)
}

const fn add(table: &mut [u8], lead: &str) {
    let bytes = lead.as_bytes();
    let (entry, first) = (&mut table[slot([bytes[0], bytes[1], bytes[2], 0])], bytes[0] | ANY_CASE);
    assert!(*entry == 0 || *entry == first, "two leads share a slot: change the multiplier");
    *entry = first;
}

/// Hashes the first three of four bytes: the multiplier's low byte is zero, which pushes the fourth
/// out.
const fn slot(bytes: [u8; 4]) -> usize {
    let folded = u32::from_le_bytes(bytes) | u32::from_le_bytes([ANY_CASE; 4]);
    (folded.wrapping_mul(0x9e37_7900) >> (u32::BITS - TABLE_BITS)) as usize
}
