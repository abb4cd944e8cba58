//! Keeps secrets out of every output.

use std::ops::Range;

use lmp_tree::Span;
use rustc_hash::FxHashSet;

/// A rule may quote only part of a secret. Any run of this many of its bytes is masked.
const FRAGMENT: usize = 12;

/// Anything shorter would mask ordinary words.
const SHORTEST: usize = 4;

/// The secrets that a run has met, on either side.
#[derive(Default)]
pub struct Secrets {
    fragments: FxHashSet<Vec<u8>>,
    /// Bit `n` is set if some fragment has `n` bytes.
    lengths: u16,
    /// By their first two bytes, whether any fragment starts so. It spares most places a lookup.
    openings: Vec<bool>,
}

/// The text with `*` for each byte in the spans, so that offsets and lines still hold.
pub fn blank(text: &str, spans: &[Span]) -> String {
    let mut hidden = vec![false; text.len()];
    for span in spans {
        hidden[span.start as usize..span.end as usize].fill(true);
    }
    hide(text, &hidden)
}

/// A secret without the quotes that its span may take in, unless it is too short to be one.
pub fn bare(secret: &str) -> Option<&str> {
    Some(secret.trim().trim_matches(['"', '\'', '`'])).filter(|bare| bare.len() >= SHORTEST)
}

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        if let Some(secret) = bare(secret).map(str::as_bytes) {
            secret.windows(secret.len().min(FRAGMENT)).for_each(|it| self.insert(it.to_vec()));
        }
    }

    pub fn append(&mut self, other: Self) {
        other.fragments.into_iter().for_each(|fragment| self.insert(fragment));
    }

    pub fn is_empty(&self) -> bool {
        self.fragments.is_empty()
    }

    pub fn occur_in(&self, bytes: &[u8]) -> bool {
        self.places(bytes).next().is_some()
    }

    pub fn mask(&self, text: &mut String) {
        let mut hidden = Vec::new();
        for place in self.places(text.as_bytes()) {
            hidden.resize(text.len(), false);
            hidden[place].fill(true);
        }
        if !hidden.is_empty() {
            *text = hide(text, &hidden);
        }
    }

    fn insert(&mut self, fragment: Vec<u8>) {
        self.lengths |= 1 << fragment.len();
        self.openings.resize(1 << u16::BITS, false);
        self.openings[opening(&fragment)] = true;
        self.fragments.insert(fragment);
    }

    fn places(&self, bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
        let lengths = (SHORTEST..=FRAGMENT).filter(|length| self.lengths & (1 << length) != 0);
        lengths.flat_map(move |length| {
            let windows = bytes.windows(length).enumerate();
            let found = windows.filter(|(_, window)| {
                self.openings[opening(window)] && self.fragments.contains(*window)
            });
            found.map(move |(start, _)| start..start + length)
        })
    }
}

fn opening(fragment: &[u8]) -> usize {
    u16::from_le_bytes([fragment[0], fragment[1]]).into()
}

fn hide(text: &str, hidden: &[bool]) -> String {
    let mut masked = String::with_capacity(text.len());
    for (at, char) in text.char_indices() {
        if hidden[at] && !matches!(char, '\n' | '\r') {
            masked.extend(std::iter::repeat_n('*', char.len_utf8()));
        } else {
            masked.push(char);
        }
    }
    masked
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(secret: &str, text: &str) -> String {
        let (mut secrets, mut text) = (Secrets::default(), text.to_owned());
        secrets.add(secret);
        secrets.mask(&mut text);
        text
    }

    #[test]
    fn a_clipped_quotation_of_a_secret_is_masked() {
        assert_eq!(
            masked("\"made-up-token-0123456789\"", "f(made-up-token-0…"),
            "f(***************…"
        );
    }

    #[test]
    fn a_short_secret_is_masked_only_whole() {
        assert_eq!(masked("'sésame'", "open sésame, not sésam"), "open *******, not sésam");
    }

    #[test]
    fn blanking_keeps_offsets_and_lines() {
        assert_eq!(blank("k=é\nb;", &[Span { start: 2, end: 6 }]), "k=**\n*;");
    }
}
