//! A text with parts written over. Every offset stays, so its tree fits the text as it was.

use std::ops::Range;

pub(crate) struct Blanked(Vec<u8>);

impl Blanked {
    pub fn new(text: &str) -> Self {
        Self(text.as_bytes().to_vec())
    }

    /// Puts spaces in a range of whole characters. Line ends stay.
    pub fn blank(&mut self, range: Range<usize>) {
        self.0[range].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }

    /// Writes over bytes that are ASCII, or have been blanked.
    pub fn write(&mut self, at: usize, text: &str) {
        self.0[at..at + text.len()].copy_from_slice(text.as_bytes());
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn text(&self) -> &str {
        std::str::from_utf8(&self.0).expect("only whole characters are written over")
    }
}

/// Each line, without its end, and where it starts.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split('\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len() + 1);
        Some((start, line))
    })
}
