//! Comments in which the author says that the code is not the real thing.
//!
//! Any one thing that an excuse says is in many an honest comment too. So each [`Theme`] counts once,
//! by its strongest cue, and the sum decides. "Crude: escapes are ignored, which nothing tests" has
//! several themes; "UTC only for now; other zones are rejected" has one, and a limit that is enforced.

use lmp_rule::prelude::*;
use lmp_shared_code::{FEW_FILES, Strength, Words, one_line, words};
use lmp_shared_index::hash;

use crate::cues::{CUES, OPENINGS, OUTRIGHT, THEMES, Theme};
use crate::prose::{self, Pause, Word, is_one_of};

/// Bounds the work on a file that is mostly prose.
const MAX_WORDS_IN_FILE: usize = 12_000;
const MAX_WORDS: usize = 300;
/// Cues count together within this many words of the strongest.
const REACH: usize = 20;

const HINT: i8 = 2;
const NOTE: i8 = 3;
const DOUBTFUL: i8 = 4;
/// About one comment in 3,000 of real projects scores so much.
const DAMNING: i8 = 8;

/// What a workaround is for.
static PLATFORMS: Words =
    Words::new("safari chrome firefox webkit ios android windows macos browser browsers upstream");

#[derive(Facts)]
pub struct Confession {
    score: u32,
    /// One of its cues is worth a note by itself.
    is_blunt: bool,
    /// A hash of its words, however they are wrapped.
    pub identity: u64,
    pub sentence: String,
    pub span: Span,
}

impl Confession {
    /// A hint is worth a look in a small change. A gap in the function around it bears it out.
    pub fn strength(&self, files: usize, is_borne_out: bool) -> Option<Strength> {
        match self.score as i8 {
            OUTRIGHT.. => Some(Strength::Certain),
            DAMNING.. if files <= FEW_FILES => Some(Strength::Certain),
            DOUBTFUL.. => Some(Strength::Doubtful),
            _ if is_borne_out => Some(Strength::Doubtful),
            NOTE.. => (self.is_blunt || files <= FEW_FILES).then_some(Strength::Note),
            _ => (files <= FEW_FILES / 2).then_some(Strength::Note),
        }
    }
}

/// Also gives the identities of the comments that say too little. The code beside a comment adds to
/// its score, so a new layout could otherwise make an old one new.
pub fn all(file: File) -> (Vec<Confession>, Vec<u64>) {
    let declared = file.root().find(&[Class::Function, Class::Module, Class::Definition]);
    let (mut tests, mut passages): (Vec<Span>, _) = (Vec::new(), paragraphs(file));
    for node in declared.chain([file.root()]) {
        if node.is_test() {
            if tests.last().is_none_or(|last| last.end < node.span().end) {
                tests.push(node.span());
            }
        } else if node.language() == Language::Python {
            let first = node.child(Field::Body).unwrap_or(node).items().next();
            let docstring =
                first.filter(|it| it.is(Class::Statement)).and_then(|it| it.child(Field::Value));
            passages.extend(docstring.filter(|it| it.is(Class::String)).map(Node::span));
        }
    }
    let mut budget = MAX_WORDS_IN_FILE;
    let (mut found, mut faint) = (Vec::new(), Vec::new());
    for span in passages {
        let said = prose::split(span.text(), MAX_WORDS.min(budget));
        budget -= said.len();
        let Some((mut score, strongest, at)) = weigh(&said, span.text()) else { continue };
        if score < OUTRIGHT {
            // Only its own words can damn it, and not if they blame a platform.
            let is_damning = score == DAMNING && !said.iter().any(|it| PLATFORMS.has(it.text));
            score = (score + by_code(file, span, &said)).min(DAMNING - i8::from(!is_damning));
        }
        if score >= HINT && tests.iter().any(|test| test.range().contains(&span.range().start)) {
            continue;
        }
        let sentence = around(&said, at, Pause::Sentence);
        let end = said.get(sentence.end).map_or(span.text().len(), |it| it.at);
        let text = span.text()[said[sentence.start].at..end]
            .trim_end_matches(['"', '/', '*', '#', ' ', '\t', '\n']);
        let identity = hash(&words(text).collect::<Vec<_>>());
        if score < HINT {
            faint.push(identity);
            continue;
        }
        found.push(Confession {
            score: score as u32,
            is_blunt: strongest >= NOTE,
            identity,
            sentence: one_line(text),
            span,
        });
    }
    (found, faint)
}

/// Runs of comments on consecutive lines.
fn paragraphs(file: File) -> Vec<Span> {
    let mut found: Vec<Span> = Vec::new();
    for span in file.comments().map(Comment::span) {
        let continues = |last: &&mut Span| {
            let gap = &file.text()[last.end as usize..span.start as usize];
            gap.trim_ascii().is_empty() && gap.matches('\n').count() <= 1
        };
        match found.last_mut().filter(continues) {
            Some(last) => last.end = span.end,
            None => found.push(span),
        }
    }
    found
}

/// A comment's score, and the weight and position of its strongest cue.
fn weigh(said: &[Word], text: &str) -> Option<(i8, i8, usize)> {
    let mut hits = Vec::new();
    for (at, word) in said.iter().enumerate() {
        for (group, phrase) in OPENINGS.of(word.text) {
            let (theme, weight, phrases) = CUES[group];
            if prose::starts_with(&said[at..], phrases[phrase].as_bytes())
                && !is_denied(said, at, theme)
            {
                hits.push((at, theme, weight));
            }
        }
    }
    let (anchor, _, strongest) =
        *hits.iter().rev().filter(|it| it.1 != Theme::Reason).max_by_key(|it| it.2)?;
    // The words of one cue count once: "not really" is not also a "really".
    let cues = hits.clone();
    hits.retain(|(at, theme, weight)| {
        let covers = |it: &(usize, Theme, i8)| {
            it.1 != Theme::Reason && it.2 > *weight && (it.0..=it.0 + 1).contains(at)
        };
        *theme == Theme::Reason || !cues.iter().any(covers)
    });
    let mut weights = [0; THEMES];
    for (_, theme, weight) in hits.iter().filter(|it| it.0.abs_diff(anchor) <= REACH) {
        weights[*theme as usize] = weights[*theme as usize].max(*weight);
    }
    let reason = std::mem::take(&mut weights[Theme::Reason as usize]).max(if is_tracked(text) {
        2
    } else {
        0
    });
    // "In production this would time out, so …" argues for the code as it is.
    let rest = &said[anchor..around(said, anchor, Pause::Sentence).end];
    let argues = rest
        .iter()
        .skip_while(|it| it.text != "would")
        .any(|it| is_one_of(it.text, "so|otherwise"));
    // Common words do not add up to a confession, and a long text has more of everything.
    let common = weights.iter().filter(|it| **it == 1).count() as i8;
    let telling: i8 = weights.iter().filter(|it| **it > 1).sum();
    let sum = telling + common.min(if strongest > HINT { 2 } else { 1 })
        - reason
        - i8::from(said.len() > 2 * REACH);
    let is_blunt = strongest >= DOUBTFUL && telling >= 8;
    let score = match strongest {
        OUTRIGHT.. if argues => (sum - strongest + NOTE).min(DAMNING - 1),
        OUTRIGHT.. => OUTRIGHT,
        1 => (common - 1 - reason).min(NOTE),
        _ if sum >= 7 && reason == 0 && (weights[Theme::Tests as usize] > 2 || is_blunt) => {
            OUTRIGHT
        }
        DOUBTFUL.. if reason < NOTE => sum.clamp(DOUBTFUL, OUTRIGHT - 1),
        // "A heap would be faster, but I left that out" puts off only speed.
        _ if reason >= NOTE => sum.min(NOTE),
        _ => sum.min(OUTRIGHT - 1),
    };
    Some((score, strongest, anchor))
}

/// The words around a position, up to pauses of some length.
fn around(said: &[Word], at: usize, pause: Pause) -> std::ops::Range<usize> {
    let start = (0..=at).rfind(|it| said[*it].pause >= pause).unwrap_or(0);
    start..(at + 1..said.len()).find(|it| said[*it].pause >= pause).unwrap_or(said.len())
}

/// Whether a cue tells what the code avoids, what other code would do, or what it once did.
fn is_denied(said: &[Word], at: usize, theme: Theme) -> bool {
    let recent = &said[around(said, at, Pause::Comma).start.max(at.saturating_sub(3))..at];
    let has = |words: &[Word], slot| words.iter().any(|it| is_one_of(it.text, slot));
    let is_negated =
        || has(recent, "not|never|no|nothing|none|than|instead|without|avoid*|need|needs");
    let is_unreal =
        |words| has(words, "would|otherwise|previous*|formerly|prevent*|avoid*|unlike|old|if");
    let clause = around(said, at, Pause::Clause);
    match theme {
        Theme::Later | Theme::Shrug | Theme::Effort | Theme::Concession => false,
        Theme::Better => has(recent, "than|instead|avoid*|unlike"),
        Theme::Reason => has(recent, "not|never"),
        Theme::Tests | Theme::Part => is_negated(),
        Theme::Omission => is_negated() || is_unreal(&said[clause.start..at]),
        Theme::Defect | Theme::Makeshift => {
            // "A heap rather than a list, which breaks on …" faults what was not chosen.
            let mut earlier = said[clause.start..=at]
                .iter()
                .skip_while(|it| !is_one_of(it.text, "rather|instead"));
            is_negated()
                || is_unreal(&said[clause.clone()])
                || earlier.any(|it| is_one_of(it.text, "which|because|since"))
        }
    }
}

/// `#12`, `PAY-12`, `TODO(ann)` or a link.
fn is_tracked(text: &str) -> bool {
    static STANDARDS: Words = Words::new("utf iso sha rfc aes isbn ean crc ieee latin");
    let bytes = text.as_bytes();
    let has_number =
        (2..bytes.len()).filter(|at| bytes[*at].is_ascii_digit()).any(|at| match bytes[at - 1] {
            b'#' => true,
            b'-' => {
                let capitals =
                    bytes[..at - 1].iter().rev().take_while(|it| it.is_ascii_uppercase()).count();
                capitals > 1 && !STANDARDS.has(&text[at - 1 - capitals..at - 1])
            }
            _ => false,
        });
    has_number || text.contains("TODO(") || text.contains("://")
}

/// What the code beside a comment adds: a to-do beside `return true` or `pass` stands in for work,
/// and a limit above a `raise` is enforced.
fn by_code(file: File, comment: Span, said: &[Word]) -> i8 {
    /// Lines are short, but for minified code.
    const MAX_BYTES: usize = 200;
    static NOTHING: Words = Words::new("return pass break continue true false null None nil Ok 0");
    static REFUSALS: Words = Words::new("throw raise panic Err Errorf bail assert");
    let text = file.text().as_bytes();
    let (start, end) = (comment.range().start, comment.range().end);
    let lossless = |bytes| std::str::from_utf8(bytes).unwrap_or_default();
    let before = lossless(&text[start.saturating_sub(MAX_BYTES)..start])
        .rsplit('\n')
        .next()
        .unwrap_or_default()
        .trim_ascii();
    let after = lossless(&text[end..text.len().min(end + MAX_BYTES)]).trim_ascii_start();
    let code = if before.is_empty() { after.lines().next().unwrap_or_default() } else { before };
    let statement = ["return", "pass", "break", "continue"]
        .iter()
        .find_map(|it| code.rfind(it))
        .map(|at| &code[at..]);
    let is_to_do = matches!(said[0].text, "TODO" | "FIXME") && !is_tracked(comment.text());
    if is_to_do
        && (code.starts_with('}')
            || statement.is_some_and(|it| words(it).all(|it| NOTHING.has(it))))
    {
        DOUBTFUL
    } else if before.is_empty() && after.lines().take(2).any(|it| REFUSALS.in_name(it)) {
        -2
    } else {
        0
    }
}
