//! Whether a text fits a regular expression that is a plain row of letters and classes.

use super::{Op, Term};

/// A longer text is not searched, since each repetition takes a pass over it.
const TEXT_BYTES: usize = 256;

/// A letter or an escaped class, and how often it may come.
struct Piece {
    byte: u8,
    is_escaped: bool,
    least: usize,
    most: usize,
}

impl Term {
    /// A text that remembers the pattern which it was written as.
    pub(crate) fn with_pattern(self, source: &'static str, ignores_case: bool) -> Self {
        self.with_key(Some(Self::new(Op::Regex, source, &[Self::boolean(ignores_case)])))
    }

    pub fn is_pattern(self) -> bool {
        self.op == Op::Text && self.key.is_some()
    }

    /// Whether this was written as such a pattern, and some part of the text fits it.
    pub fn is_found_in(self, text: &str) -> bool {
        let pattern = self.key.filter(|_| self.is_pattern() && text.len() <= TEXT_BYTES);
        let ignores_case = pattern.and_then(|it| it.part(0)?.truth()) == Some(true);
        pattern.and_then(|it| search(it.text, text, ignores_case)) == Some(true)
    }

    /// What `/^a/.test("abc")`, or its negation, comes to.
    pub(crate) fn tried_match(self) -> Option<bool> {
        let is_negated = self.is_operator("!");
        let test = if is_negated { self.parts[0] } else { self };
        let (true, &[text, pattern]) = (test.is_operator("matches"), test.parts) else {
            return None;
        };
        let (source, flags) = pattern.text.strip_prefix('/')?.rsplit_once('/')?;
        let text = text.as_text().filter(|it| pattern.op == Op::Regex && it.len() <= TEXT_BYTES)?;
        Some(search(source, text, flags.contains('i'))? != is_negated)
    }
}

/// None if the pattern is too rich to try.
fn search(source: &str, text: &str, ignores_case: bool) -> Option<bool> {
    let (is_at_start, is_at_end) = (source.starts_with('^'), source.ends_with('$'));
    let text = text.as_bytes();
    // Whether the pieces so far can end at each place.
    let mut ends = vec![!is_at_start; text.len() + 1];
    ends[0] = true;
    for piece in pieces(source.trim_start_matches('^').trim_end_matches('$'))? {
        let starts = std::mem::replace(&mut ends, vec![false; text.len() + 1]);
        for start in (0..=text.len()).filter(|&at| starts[at]) {
            let run = text[start..].iter().take(piece.most);
            let run = run.take_while(|&&it| piece.takes(it, ignores_case));
            (piece.least..=run.count()).for_each(|count| ends[start + count] = true);
        }
    }
    Some(if is_at_end { ends[text.len()] } else { ends.contains(&true) })
}

impl Piece {
    fn takes(&self, byte: u8, ignores_case: bool) -> bool {
        match (self.is_escaped, self.byte) {
            (false, b'.') => true,
            (true, b'd') => byte.is_ascii_digit(),
            (true, b'w') => byte.is_ascii_alphanumeric() || byte == b'_',
            (true, b's') => byte.is_ascii_whitespace(),
            (true, b'n') => byte == b'\n',
            (true, other) if other.is_ascii_alphanumeric() => false,
            (_, own) => own == byte || ignores_case && own.eq_ignore_ascii_case(&byte),
        }
    }
}

fn pieces(source: &str) -> Option<Vec<Piece>> {
    let (mut all, mut bytes) = (Vec::<Piece>::new(), source.bytes());
    while let Some(byte) = bytes.next().filter(|_| source.len() <= TEXT_BYTES) {
        let (least, most) = match byte {
            b'?' => (0, 1),
            b'{' => {
                let counts: String =
                    bytes.by_ref().take_while(|it| *it != b'}').map(char::from).collect();
                let (least, most) = counts.split_once(',').unwrap_or((&counts, &counts));
                (least.parse().ok()?, if most.is_empty() { usize::MAX } else { most.parse().ok()? })
            }
            b'*' | b'+' | b'[' | b'(' | b'|' => return None,
            _ => {
                let is_escaped = byte == b'\\';
                let byte = if is_escaped { bytes.next()? } else { byte };
                all.push(Piece { byte, is_escaped, least: 1, most: 1 });
                continue;
            }
        };
        let last = all.last_mut()?;
        (last.least, last.most) = (least, most);
    }
    (!all.is_empty()).then_some(all)
}
