//! Keeps secrets out of every output.

use lmp_evidence::Evidence;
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
}

/// The text with `*` for each byte in the spans, so that offsets and lines still hold.
pub fn blank(text: &str, spans: &[Span]) -> String {
    let mut hidden = vec![false; text.len()];
    for span in spans {
        hidden[span.start as usize..span.end as usize].fill(true);
    }
    hide(text, &hidden)
}

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        let secret = secret.trim().trim_matches(['"', '\'', '`']).as_bytes();
        if secret.len() >= SHORTEST {
            let length = secret.len().min(FRAGMENT);
            self.lengths |= 1 << length;
            self.fragments.extend(secret.windows(length).map(<[u8]>::to_vec));
        }
    }

    /// Masks them in all text that came from a file, a rule or a command.
    pub fn scrub(&self, evidence: &mut Evidence) {
        if self.fragments.is_empty() {
            return;
        }
        for finding in &mut evidence.findings {
            [&mut finding.message, &mut finding.observed, &mut finding.expected]
                .into_iter()
                .chain([&mut finding.remediation])
                .chain(&mut finding.suppression)
                .chain(finding.related.iter_mut().map(|related| &mut related.message))
                .chain(finding.excerpt.as_mut().map(|excerpt| &mut excerpt.text))
                .for_each(|text| self.scrub_text(text));
        }
        (evidence.errors.iter_mut().map(|problem| &mut problem.message))
            .chain(evidence.skipped_checks.iter_mut().map(|skip| &mut skip.reason))
            .chain(evidence.scope.files.iter_mut().filter_map(|file| file.reason.as_mut()))
            .chain(evidence.checks.iter_mut().map(|check| &mut check.output))
            .for_each(|text| self.scrub_text(text));
    }

    fn scrub_text(&self, text: &mut String) {
        let mut hidden = Vec::new();
        for length in (SHORTEST..=FRAGMENT).filter(|length| self.lengths & (1 << length) != 0) {
            for (start, window) in text.as_bytes().windows(length).enumerate() {
                if self.fragments.contains(window) {
                    hidden.resize(text.len(), false);
                    hidden[start..start + length].fill(true);
                }
            }
        }
        if !hidden.is_empty() {
            *text = hide(text, &hidden);
        }
    }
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

    fn scrubbed(secret: &str, text: &str) -> String {
        let (mut secrets, mut text) = (Secrets::default(), text.to_owned());
        secrets.add(secret);
        secrets.scrub_text(&mut text);
        text
    }

    #[test]
    fn a_clipped_quotation_of_a_secret_is_masked() {
        assert_eq!(
            scrubbed("\"made-up-token-0123456789\"", "f(made-up-token-0…"),
            "f(***************…"
        );
    }

    #[test]
    fn a_short_secret_is_masked_only_whole() {
        assert_eq!(scrubbed("'sésame'", "open sésame, not sésam"), "open *******, not sésam");
    }

    #[test]
    fn blanking_keeps_offsets_and_lines() {
        assert_eq!(blank("k=é\nb;", &[Span { start: 2, end: 6 }]), "k=**\n*;");
    }
}
