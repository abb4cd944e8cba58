//! English as words, and phrases to find in it.
//!
//! In a phrase, `a|b` is either word and `a*` any word that starts so. `_` is any word or none, `~`
//! is up to seven words, `$` is the end of a clause, and `!a|b` says that the next word is neither.
//! No phrase runs past the end of a sentence.

/// What separates a word from the one before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Pause {
    None,
    Comma,
    Clause,
    Sentence,
}

#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub pause: Pause,
    /// Its offset in the text.
    pub at: usize,
}

/// Contractions are spelt out, but for their stems: "won't" gives `wo`, `not`. A name from the code
/// is one word, and so is anything in backticks or, within a line, in double quotes.
pub fn split(text: &str, most: usize) -> Vec<Word<'_>> {
    let bytes = text.as_bytes();
    let is_letter =
        |at: usize| bytes.get(at).is_some_and(|it| it.is_ascii_alphanumeric() || *it == b'_');
    let is_space = |at: usize| bytes.get(at).is_none_or(u8::is_ascii_whitespace);
    let (mut found, mut pause, mut at) = (Vec::<Word>::new(), Pause::Sentence, 0);
    while at < bytes.len() && found.len() < most {
        let start = at;
        at += 1;
        let mark = match bytes[start] {
            b'.' | b'!' | b'?' if !is_letter(at) => Pause::Sentence,
            b';' | b':' | b'(' | b')' => Pause::Clause,
            b'-' if is_space(at) => Pause::Clause,
            0x94 if bytes[..start].ends_with(&[0xe2, 0x80]) => Pause::Clause,
            b',' => Pause::Comma,
            quote @ (b'`' | b'"') => {
                let mut line = bytes[at..].iter().take(40).take_while(|it| **it != b'\n');
                let is_docstring = bytes[..start].ends_with(b"\"\"");
                at += line
                    .position(|it| *it == quote)
                    .filter(|it| *it > 0 && !is_docstring)
                    .map_or(0, |it| it + 1);
                Pause::None
            }
            _ if is_letter(start) => {
                while is_letter(at) {
                    at += 1;
                }
                let is_ending =
                    bytes[..start].ends_with(b"'") || bytes[..start].ends_with("’".as_bytes());
                let word = match (&text[start..at], found.last_mut()) {
                    ("t", Some(last)) if is_ending => {
                        last.text = last.text.strip_suffix('n').unwrap_or(last.text);
                        "not"
                    }
                    ("d", _) if is_ending => "would",
                    ("ll", _) if is_ending => "will",
                    ("s", _) if is_ending => "is",
                    ("cannot", _) => "not",
                    (word, _) => word,
                };
                found.push(Word { text: word, pause, at: start });
                pause = Pause::None;
                continue;
            }
            _ => Pause::None,
        };
        pause = if mark > pause { mark } else { pause };
    }
    found
}

pub fn is_one_of(word: &str, slot: &str) -> bool {
    take_slot(word.as_bytes(), slot.as_bytes()).0
}

/// Whether a word fits a phrase's first slot, and the rest of the phrase. Most of the time that a
/// comment takes is spent here, so it looks at each byte once.
fn take_slot<'a>(word: &[u8], phrase: &'a [u8]) -> (bool, &'a [u8]) {
    let (mut fits, mut at) = (false, 0);
    loop {
        let start = at;
        // Letters and `*` lie between the two separators.
        while at < phrase.len() && phrase[at] > b' ' && phrase[at] < b'|' {
            at += 1;
        }
        if !fits && at > start && !word.is_empty() && phrase[start] == word[0] | 0x20 {
            fits = match phrase[start..at].strip_suffix(b"*") {
                Some(stem) => {
                    word.get(..stem.len()).is_some_and(|it| it.eq_ignore_ascii_case(stem))
                }
                None => phrase[start..at].eq_ignore_ascii_case(word),
            };
        }
        at += 1;
        if at > phrase.len() || phrase[at - 1] == b' ' {
            return (fits, phrase.get(at..).unwrap_or_default());
        }
    }
}

/// Whether the words start with the phrase.
pub fn starts_with(said: &[Word], phrase: &[u8]) -> bool {
    let (fits, rest) = take_slot(said[0].text.as_bytes(), phrase);
    fits && goes_on(&said[1..], rest)
}

fn goes_on(said: &[Word], phrase: &[u8]) -> bool {
    let next = said.first().filter(|it| it.pause < Pause::Sentence);
    let skipping = |most: usize, rest| {
        let room = said.iter().take(most).take_while(|it| it.pause < Pause::Sentence).count();
        (0..=room).any(|it| goes_on(&said[it..], rest))
    };
    let after = |marks: usize| phrase.get(2 * marks..).unwrap_or_default();
    match phrase {
        [] => true,
        [b'_', ..] => {
            let gaps = phrase.iter().step_by(2).take_while(|it| **it == b'_').count();
            skipping(gaps, after(gaps))
        }
        [b'~', ..] => skipping(7, after(1)),
        [b'$', ..] => next.is_none_or(|it| it.pause > Pause::None) && goes_on(said, after(1)),
        [b'!', slot @ ..] => {
            let word = next.filter(|it| it.pause == Pause::None).map_or(" ", |it| it.text);
            let (fits, rest) = take_slot(word.as_bytes(), slot);
            !fits && goes_on(said, rest)
        }
        _ => next.is_some() && starts_with(said, phrase),
    }
}

/// A power of two, and about twice the number of words that phrases start with.
const SLOTS: usize = 2048;
/// Words are looked up by this many letters, so no phrase starts with a shorter stem.
const PREFIX: usize = 4;

/// The phrases that a word may start, by open addressing. It is built by the compiler, since a rule
/// starts afresh for each file.
pub struct Openings([(u16, u8, u8); SLOTS]);

impl Openings {
    pub const fn new<T>(groups: &[(T, i8, &[&str])]) -> Self {
        let mut table = [(0, 0, 0); SLOTS];
        let mut group = 0;
        while group < groups.len() {
            let mut phrase = 0;
            while phrase < groups[group].2.len() {
                let mut rest = groups[group].2[phrase].as_bytes();
                loop {
                    let mut length = 0;
                    while length < rest.len() && rest[length] != b'|' && rest[length] != b' ' {
                        length += 1;
                    }
                    assert!(length > PREFIX || rest[length - 1] != b'*', "the stem is too short");
                    let tag = tag(rest.split_at(length).0);
                    let mut at = tag as usize % SLOTS;
                    while table[at].0 != 0 {
                        at = (at + 1) % SLOTS;
                    }
                    table[at] = (tag, group as u8, phrase as u8);
                    if length == rest.len() || rest[length] == b' ' {
                        break;
                    }
                    rest = rest.split_at(length + 1).1;
                }
                phrase += 1;
            }
            group += 1;
        }
        Self(table)
    }

    /// The positions of groups, and of phrases in them.
    pub fn of(&self, word: &str) -> impl Iterator<Item = (usize, usize)> {
        let tag = tag(word.as_bytes());
        let run = (tag as usize..).map(|at| self.0[at % SLOTS]).take_while(|it| it.0 != 0);
        run.filter(move |it| it.0 == tag).map(|it| (it.1.into(), it.2.into()))
    }
}

/// Never 0, which marks a free slot.
const fn tag(word: &[u8]) -> u16 {
    let (mut state, mut at) = (0u32, 0);
    while at < word.len() && at < PREFIX {
        state = state << 8 | word[at].to_ascii_lowercase() as u32;
        at += 1;
    }
    (state.wrapping_mul(0x9e37_79b9) >> 16) as u16 | 0x8000
}
