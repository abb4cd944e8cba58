//! A buffer for documents of many megabytes.

use std::io::{self, Write};

/// The allocator reuses the memory of small values only for other small values.
const PIECE_BYTES: usize = 8 << 10;

/// Bytes in small pieces, which fit where a run's analyses lay. One large buffer would be fresh
/// memory, which is slow to get, and would add a third to a large run's peak.
///
/// What one call writes stays in one piece.
#[derive(Default)]
pub struct Pieces {
    full: Vec<Vec<u8>>,
    last: Vec<u8>,
}

impl Pieces {
    pub fn into_vec(mut self) -> Vec<Vec<u8>> {
        self.full.push(self.last);
        self.full
    }

    #[cold]
    fn start_another(&mut self, bytes: usize) {
        let next = Vec::with_capacity(bytes.max(PIECE_BYTES));
        self.full.push(std::mem::replace(&mut self.last, next));
    }
}

impl Write for Pieces {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if bytes.len() > self.last.capacity() - self.last.len() {
            self.start_another(bytes.len());
        }
        self.last.extend_from_slice(bytes);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_write_is_lost_or_divided() {
        let sizes = [1, PIECE_BYTES - 1, 1, 0, PIECE_BYTES, 3 * PIECE_BYTES, 7];
        let writes = sizes.map(|size| [&b"<"[..], &vec![b'x'; size], b">"].concat());
        let mut pieces = Pieces::default();
        writes.iter().for_each(|bytes| pieces.write_all(bytes).unwrap());
        let pieces = pieces.into_vec();
        assert_eq!(pieces.concat(), writes.concat());
        assert!(pieces.iter().all(|piece| piece.last().is_none_or(|&end| end == b'>')));
    }
}
