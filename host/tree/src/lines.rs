//! From byte offsets to lines and columns.

use std::sync::OnceLock;

use memchr::memchr_iter;
use serde::Serialize;

use crate::Tree;

/// Both start at 1. Columns count code points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

impl Tree {
    /// The line of an offset, from 1.
    pub fn line(&self, offset: u32) -> u32 {
        self.lines().starts.partition_point(|&start| start <= offset) as u32
    }

    /// The position of an offset. One past the text stands for its end.
    pub fn position(&self, offset: u32) -> Position {
        let text = self.source().as_bytes();
        let line = self.line(offset);
        let start = self.lines().starts[line as usize - 1] as usize;
        let end = text.len().min(offset as usize);
        let before = if end - start <= STRIDE {
            code_points(&text[start..end])
        } else {
            self.code_points_before(end) - self.code_points_before(start)
        };
        Position { line, column: before + 1 }
    }

    /// Where a line starts, and its text without the line end. Past the last line, it is empty.
    pub fn line_text(&self, line: u32) -> (u32, &str) {
        let (text, starts) = (self.source(), &self.lines().starts);
        let index = line.saturating_sub(1) as usize;
        let start = starts.get(index).map_or(text.len(), |&start| start as usize);
        let end = starts.get(index + 1).map_or(text.len(), |&next| next as usize - 1);
        let content = &text[start..end];
        (start as u32, content.strip_suffix('\r').unwrap_or(content))
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| {
            let later = memchr_iter(b'\n', self.source().as_bytes()).map(|at| at as u32 + 1);
            Lines { starts: std::iter::once(0).chain(later).collect(), totals: OnceLock::new() }
        })
    }

    fn code_points_before(&self, offset: usize) -> u32 {
        let text = self.source().as_bytes();
        let totals = self.lines().totals.get_or_init(|| {
            let running = text.chunks(STRIDE).scan(0, |total, chunk| {
                *total += code_points(chunk);
                Some(*total)
            });
            std::iter::once(0).chain(running).collect()
        });
        totals[offset / STRIDE] + code_points(&text[offset - offset % STRIDE..offset])
    }
}

pub(crate) struct Lines {
    starts: Vec<u32>,
    /// Code points before every [`STRIDE`]th byte, so that a minified line is not counted again
    /// for each of its findings.
    totals: OnceLock<Vec<u32>>,
}

const STRIDE: usize = 512;

fn code_points(bytes: &[u8]) -> u32 {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u32
}
