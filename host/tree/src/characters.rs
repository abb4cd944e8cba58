//! Byte offsets for the parsers that count lines and characters.

pub(crate) struct Characters {
    /// The number of characters before each line.
    lines: Vec<u32>,
    /// For each character that is not ASCII: its index, and the extra bytes up to its end.
    wide: Vec<(u32, u32)>,
    length: u32,
}

impl Characters {
    pub fn new(text: &str) -> Self {
        let (mut lines, mut wide) = (vec![0], Vec::new());
        if text.is_ascii() {
            lines.extend(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1));
        } else {
            for (index, (at, character)) in text.char_indices().enumerate() {
                match character {
                    '\n' => lines.push(index as u32 + 1),
                    '\u{80}'.. => {
                        wide.push((index as u32, (at + character.len_utf8() - index - 1) as u32))
                    }
                    _ => {}
                }
            }
        }
        Self { lines, wide, length: text.len() as u32 }
    }

    /// Lines count from 1 and columns from 0. The result is a character boundary in the text.
    #[inline]
    pub fn offset(&self, line: usize, column: usize) -> u32 {
        let Some(start) = self.lines.get(line.saturating_sub(1)) else { return self.length };
        let index = start + column as u32;
        let before = self.wide.partition_point(|&(wide, _)| wide < index);
        let extra = self.wide[..before].last().map_or(0, |&(_, extra)| extra);
        (index + extra).min(self.length)
    }
}
