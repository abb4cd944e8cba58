//! A rule's debug output, kept within bounds.

use crate::limits::{LOG_LINE_BYTES, LOG_LINES};

const PANIC: &str = "panicked at ";

/// Keeps the first lines, and the latest, which is where a panic's message is.
#[derive(Debug, Default)]
pub struct Log {
    lines: Vec<String>,
    latest: Option<String>,
    dropped: u64,
}

impl Log {
    pub fn push(&mut self, line: String) {
        let line = clip(line, LOG_LINE_BYTES);
        if self.lines.len() < LOG_LINES {
            self.lines.push(line);
        } else if self.latest.replace(line).is_some() {
            self.dropped += 1;
        }
    }

    /// The place and message of the panic that the rule logged last, if it did.
    pub fn panic(&self) -> Option<String> {
        let last = self.latest.as_ref().or(self.lines.last())?;
        let (_, panic) = last.split_once(PANIC)?;
        let lines = panic.lines().filter(|line| !line.starts_with("note: run with"));
        Some(lines.collect::<Vec<_>>().join(" "))
    }

    pub fn into_lines(mut self) -> Vec<String> {
        if self.dropped > 0 {
            self.lines.push(format!("({} lines dropped)", self.dropped));
        }
        self.lines.extend(self.latest);
        self.lines
    }
}

/// Cuts `text` to about `bytes`, and marks the cut.
pub fn clip(text: String, bytes: usize) -> String {
    if text.len() <= bytes {
        return text;
    }
    format!("{}…", &text[..text.floor_char_boundary(bytes)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_does_not_hide_the_panic_that_ends_it() {
        let mut log = Log::default();
        (0..LOG_LINES + 50).for_each(|n| log.push(n.to_string()));
        log.push("panicked at src/lib.rs:3:5:\nno such key".into());
        assert_eq!(log.panic().as_deref(), Some("src/lib.rs:3:5: no such key"));
        let lines = log.into_lines();
        assert_eq!(lines.len(), LOG_LINES + 2);
        assert_eq!(lines[LOG_LINES], "(50 lines dropped)");
    }

    #[test]
    fn clipping_keeps_whole_characters() {
        assert_eq!(clip("a🦀b".into(), 3), "a…");
        assert_eq!(clip("abc".into(), 3), "abc");
    }
}
