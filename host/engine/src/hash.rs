//! SHA-256 over several parts.

use ring::digest::{Context, SHA256};

/// Half a SHA-256: short enough to type, and far too long to find a second preimage for.
pub type Key = [u8; 16];

/// Each part is preceded by its length, so that no two lists hash alike.
pub fn key<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Key {
    let mut context = Context::new(&SHA256);
    for part in parts {
        context.update(&(part.len() as u64).to_le_bytes());
        context.update(part);
    }
    let digest = context.finish();
    std::array::from_fn(|index| digest.as_ref()[index])
}
