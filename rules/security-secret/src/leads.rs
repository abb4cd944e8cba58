//! Finds the few places in a text that deserve a closer look.
//!
//! This loop sees every byte of many files, so it does one multiplication and one look-up for each.

use crate::issuers::FORMS;
use crate::{keys, logins, names, tokens};

const TABLE_BITS: u32 = 12;
/// Sets the bit that tells an ASCII capital from its small letter.
const ANY_CASE: u8 = 0x20;

/// What may start at a place: a set of the kinds below.
#[derive(Clone, Copy)]
pub struct Lead(u8);

pub const TOKEN: u8 = 1;
pub const NAME: u8 = 2;
pub const LOGIN: u8 = 4;
/// A private key or a JSON Web Token.
pub const BLOCK: u8 = 8;

const BLOCK_MARKS: [&str; 3] = [keys::MARK, keys::ENCODED_MARK, tokens::JWT_MARK];

/// The kinds, by the hash of a lead's first three bytes. A chance match only costs a closer look.
static KINDS: [u8; 1 << TABLE_BITS] = {
    let mut table = [0; 1 << TABLE_BITS];
    let mut index = 0;
    while index < FORMS.len() {
        add(&mut table, &[FORMS[index].mark], TOKEN);
        index += 1;
    }
    add(&mut table, &names::STEMS, NAME);
    add(&mut table, &logins::MARKS, LOGIN);
    add(&mut table, &BLOCK_MARKS, BLOCK);
    table
};

impl Lead {
    pub fn may_be(self, kind: u8) -> bool {
        self.0 & kind != 0
    }
}

/// Text without which a file has no lead.
pub fn needles() -> impl Iterator<Item = &'static str> {
    FORMS.iter().map(|form| form.mark).chain(names::STEMS).chain(logins::MARKS).chain(BLOCK_MARKS)
}

/// The first offset, from `from` on, where a token, a login, a key or a telling name may be.
pub fn next(text: &[u8], from: usize) -> Option<(usize, Lead)> {
    let mut windows = text.get(from..)?.array_windows();
    let at = from + windows.position(|bytes| KINDS[slot(*bytes)] != 0)?;
    Some((at, Lead(KINDS[slot(*text[at..].first_chunk()?)])))
}

const fn add(table: &mut [u8], mut leads: &[&str], kind: u8) {
    while let [lead, others @ ..] = leads {
        // A mark of two letters goes on in hex.
        let (bytes, mut thirds) = match lead.as_bytes() {
            bytes @ [_, _] => (bytes, b"0123456789abcdef".as_slice()),
            bytes => (bytes, bytes.split_at(3).0.split_at(2).1),
        };
        while let [third, rest @ ..] = thirds {
            table[slot([bytes[0], bytes[1], *third, 0])] |= kind;
            thirds = rest;
        }
        leads = others;
    }
}

/// Hashes the first three of four bytes: the multiplier's low byte is zero, which pushes the fourth
/// out.
const fn slot(bytes: [u8; 4]) -> usize {
    let folded = u32::from_le_bytes(bytes) | u32::from_le_bytes([ANY_CASE; 4]);
    (folded.wrapping_mul(0x9e37_7900) >> (u32::BITS - TABLE_BITS)) as usize
}
