//! Words, by which tests, their data and the code under test are related without a tree.

use lmp_shared_tests::{Op, Term, hash_text};

/// The names and numbers of a text.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| letter.is_ascii() && !letter.is_ascii_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
}

/// Its words, with the sign of each negative number.
pub fn signed_words(text: &str) -> impl Iterator<Item = &str> {
    words(text).map(move |word| {
        let at = word.as_ptr().addr() - text.as_ptr().addr();
        let before = text[..at]
            .strip_suffix('-')
            .filter(|it| !it.ends_with(|last: char| last.is_ascii_alphanumeric()));
        before
            .filter(|_| word.starts_with(|first: char| first.is_ascii_digit()))
            .map_or(word, |it| &text[it.len()..at + word.len()])
    })
}

/// Its signed words, of which a number keeps its decimals.
pub fn values(text: &str) -> impl Iterator<Item = &str> {
    let start = move |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
    let is_digits = |word: &str| word.bytes().all(|it| it.is_ascii_digit() || it == b'-');
    let mut words = signed_words(text).peekable();
    std::iter::from_fn(move || {
        let word = words.next()?;
        let end = start(word) + word.len();
        let has_point = text[end..].starts_with('.') && is_digits(word);
        let decimals = words.next_if(|it| has_point && start(it) == end + 1 && is_digits(it));
        Some(decimals.map_or(word, |it| &text[start(word)..=end + it.len()]))
    })
}

/// The words of a title or a name, in lower case: `rejectsEmpty_input` has three.
pub fn parts(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower = false;
    for letter in name.chars().take(200) {
        if letter == '_' || letter.is_ascii_uppercase() && follows_lower {
            spaced.push(' ');
        }
        follows_lower = letter.is_ascii_lowercase();
        spaced.extend((letter != '_').then_some(letter.to_ascii_lowercase()));
    }
    words(&spaced).map(String::from).collect()
}

/// The names of other code that a term uses.
pub fn names(term: Term) -> impl Iterator<Item = &'static str> {
    let named = term.walk().filter(|part| {
        matches!(part.op, Op::Name | Op::Member | Op::Keyword | Op::Record | Op::Module)
    });
    named
        .flat_map(|part| [part.text, if part.op == Op::Name { part.owner() } else { "" }])
        .filter(|name| !name.is_empty())
}

pub fn literals(term: Term) -> impl Iterator<Item = Term> {
    term.walk().filter(|part| matches!(part.op, Op::Text | Op::Number | Op::Regex))
}

pub fn unsigned(text: &str) -> Vec<u64> {
    words(text).map(hash_text).collect()
}

pub fn signed(text: &str) -> Vec<u64> {
    signed_words(text).map(hash_text).collect()
}

/// The hashes of the words in a term's literals.
pub fn literal_words(term: Term, words: fn(&str) -> Vec<u64>) -> Vec<u64> {
    let mut all = Vec::new();
    for literal in literals(term) {
        let number = if literal.op == Op::Number { literal.render() } else { String::new() };
        all.extend(words(if literal.op == Op::Number { &number } else { literal.text }));
    }
    all
}

/// What a program prints when it has gone wrong.
pub fn looks_broken(before: &str, after: &str) -> bool {
    const SIGNS: [&str; 12] = [
        "NaN",
        "undefined",
        "[object Object]",
        "Invalid Date",
        "Traceback (most",
        "TypeError",
        "<nil>",
        "%!",
        "Infinity",
        " object at 0x",
        "\u{fffd}",
        "NullPointerException",
    ];
    SIGNS.iter().any(|sign| after.contains(sign) && !before.contains(sign))
}
