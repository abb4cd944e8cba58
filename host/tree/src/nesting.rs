//! Bounds a parser's recursion before it starts, and gives it a stack to match.
//!
//! The parsers recurse without a limit, on brackets but also on `!!!!x` or `a => a => a`, and a
//! stack overflow cannot be caught. So a quick scan charges each token the stack that it could
//! cost, and takes the charge back only where the parser must have returned: at a closing bracket,
//! or at a separator that no construct spans. Where a scan cannot be sure that it reads the text as
//! the parser will, everything that follows is charged with nothing taken back.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Limit;
use crate::limits::{
    LARGE_STACK, MAX_BRACKET_DEPTH, MAX_NUMBER_DIGITS, MAX_STACK_UNITS, STACK_BASE, STACK_UNIT,
};

/// Enough stack, in bytes, to parse one text and to drop the result.
#[derive(Clone, Copy)]
pub(crate) struct StackSize(usize);

impl StackSize {
    /// For data that nests at most so deep.
    pub fn for_levels(levels: usize) -> Self {
        Self(STACK_BASE + levels * 2 * STACK_UNIT)
    }

    /// Runs `parse` on this thread's stack if enough of it is left, or else on a new one.
    pub fn run<T>(self, parse: impl FnOnce() -> T) -> T {
        let _turn = self.wait_turn();
        self.run_again(parse)
    }

    /// For a part of the same text, from within [`StackSize::run`].
    pub fn run_again<T>(self, parse: impl FnOnce() -> T) -> T {
        stacker::maybe_grow(self.0, self.with_margin(), parse)
    }

    /// The size of a new stack.
    pub fn with_margin(self) -> usize {
        self.0 + 2 * STACK_BASE
    }

    /// A large stack may be made only while the result is held.
    pub fn wait_turn(self) -> Option<MutexGuard<'static, ()>> {
        static TURN: Mutex<()> = Mutex::new(());
        (self.0 > LARGE_STACK).then(|| TURN.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// The running charge of one scan, in units of [`STACK_UNIT`].
pub(crate) struct Gauge<T> {
    pub level: Level<T>,
    pub outer: Vec<Level<T>>,
    pub peak: usize,
    pub tokens: usize,
    pub is_sure: bool,
}

/// The text between two brackets. Its figures include those of the levels around it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Level<T> {
    pub units: usize,
    /// The charge when the current statement began.
    pub base: usize,
    /// The charge that a comma goes back to.
    pub floor: usize,
    /// Something since the last comma may still be open after the next, as `lambda a, b:` is.
    pub spans_comma: bool,
    /// Each `<` that may have opened a list of type arguments.
    pub angles: usize,
    pub language: T,
}

impl<T: Copy + Default> Gauge<T> {
    pub fn new() -> Self {
        let outer = Vec::with_capacity(32);
        Self { level: Level::default(), outer, peak: 0, tokens: 0, is_sure: true }
    }

    #[inline]
    pub fn charge(&mut self, units: usize) {
        self.level.units += units;
    }

    #[inline]
    pub fn open(&mut self, units: usize, language: T) -> Result<(), Limit> {
        if self.outer.len() == MAX_BRACKET_DEPTH {
            return Err(Limit::BracketDepth);
        }
        // In `f()()()` the brackets themselves make a chain.
        self.charge(1);
        let units = self.level.units + units;
        let inner =
            Level { units, base: units, floor: units, spans_comma: false, angles: 0, language };
        self.outer.push(std::mem::replace(&mut self.level, inner));
        Ok(())
    }

    /// Returns what the closed level was opened with.
    #[inline]
    pub fn close(&mut self) -> Option<T> {
        self.note_peak();
        let outer = self.outer.pop()?;
        Some(std::mem::replace(&mut self.level, outer).language)
    }

    #[inline]
    pub fn comma(&mut self) {
        self.note_peak();
        let level = &mut self.level;
        if level.spans_comma || level.angles > 0 {
            level.floor = level.units;
        }
        (level.units, level.spans_comma) = (level.floor, false);
    }

    #[inline]
    pub fn end_statement(&mut self) {
        self.note_peak();
        let level = &mut self.level;
        (level.units, level.floor, level.spans_comma, level.angles) =
            (level.base, level.base, false, 0);
    }

    /// Charges all that is left of the text, whatever its strings and comments turn out to be.
    #[cold]
    pub fn lose_track(&mut self, rest: &[u8], bracket: usize) {
        if std::mem::take(&mut self.is_sure) {
            let mut units = 1;
            for pair in rest.windows(2) {
                let starts_word = is_word(pair[1]) && !is_word(pair[0]);
                let is_mark =
                    pair[0].is_ascii_punctuation() && !matches!(pair[0], b')' | b']' | b'}');
                let opens = matches!(pair[0], b'(' | b'[' | b'{');
                // Nothing nests within a number or after a comma, and an SVG path is little else.
                let is_flat =
                    pair[0] == b',' || (pair[1].is_ascii_digit() && b"-.".contains(&pair[0]));
                units += usize::from(starts_word && !pair[1].is_ascii_digit())
                    + usize::from(is_mark && !is_flat)
                    + usize::from(opens) * bracket;
            }
            self.peak = self.peak.max(self.level.units + units);
        }
    }

    pub fn finish(mut self, extra_units: usize, max_tokens: usize) -> Result<StackSize, Limit> {
        if self.tokens > max_tokens {
            return Err(Limit::Tokens(max_tokens));
        }
        self.note_peak();
        // The stack shares its room with what the tokens become.
        let thousandths = self.tokens * 1000 / max_tokens;
        let room = MAX_STACK_UNITS - MAX_STACK_UNITS / 8 * 7 * thousandths / 1000;
        match self.peak + extra_units {
            units if units <= room => Ok(StackSize(STACK_BASE + units * STACK_UNIT)),
            _ => Err(Limit::Stack),
        }
    }

    #[inline]
    pub fn note_peak(&mut self) {
        self.peak = self.peak.max(self.level.units);
    }
}

#[inline]
pub(crate) fn is_word(byte: u8) -> bool {
    const WORD: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0_u8;
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    WORD[usize::from(byte)]
}

/// Where the run of bytes ends that starts at `at` and satisfies `test`.
#[inline]
pub(crate) fn skip(text: &[u8], mut at: usize, test: impl Fn(u8) -> bool) -> usize {
    while text.get(at).is_some_and(|&byte| test(byte)) {
        at += 1;
    }
    at
}

/// The lowest bit of each of eight bytes.
const LANES: u64 = u64::from_le_bytes([1; 8]);

/// Where the word ends that starts at `at`. Letters are read eight at a time.
#[inline(always)]
pub(crate) fn word_end(text: &[u8], mut at: usize) -> usize {
    while let Some(&chunk) = text.get(at..).and_then(<[u8]>::first_chunk) {
        let bytes = u64::from_le_bytes(chunk);
        // Each sum sets a byte's top bit if it has reached that letter, and carries no further.
        let lower = (bytes & (LANES * 0x7f)) | (LANES * 0x20);
        let from = |letter: u8| lower + LANES * u64::from(0x80 - letter);
        let others = (!from(b'a') | from(b'z' + 1) | bytes) & (LANES * 0x80);
        at += others.trailing_zeros() as usize / 8;
        if others != 0 {
            break;
        }
    }
    skip(text, at, is_word)
}

#[inline(always)]
pub(crate) fn indentation_end(text: &[u8], at: usize) -> usize {
    let Some(&chunk) = text.get(at..).and_then(<[u8]>::first_chunk) else { return at };
    let blank = if chunk[0] == b'\t' { b'\t' } else { b' ' };
    at + (u64::from_le_bytes(chunk) ^ (LANES * u64::from(blank))).trailing_zeros() as usize / 8
}

/// Passes on the end of a number, unless the number is too long.
pub(crate) fn number_end(start: usize, end: usize) -> Result<usize, Limit> {
    if end - start > MAX_NUMBER_DIGITS { Err(Limit::NumberLength) } else { Ok(end) }
}

/// Where the line ends that `at` is on.
pub(crate) fn line_end(text: &[u8], at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |length| at + length)
}

/// The offset after the unescaped `quote` that ends a string, unless a `stop` comes first.
#[inline]
pub(crate) fn string_end(text: &[u8], mut at: usize, quote: u8, stop: u8) -> Option<usize> {
    loop {
        at += memchr::memchr3(quote, b'\\', stop, text.get(at..)?)?;
        match text[at] {
            b'\\' => at += if text[at..].starts_with(b"\\\r\n") { 3 } else { 2 },
            found => return (found == quote).then_some(at + 1),
        }
    }
}
