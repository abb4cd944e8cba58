//! Facts come back as they were written.

use lmp_rule::{Facts, Place, Span};

#[derive(Facts, Debug, PartialEq)]
struct Summary<T> {
    name: String,
    places: Vec<Place>,
    numbers: (u8, u64, i64),
    entries: Vec<Option<T>>,
}

#[derive(Facts, Debug, PartialEq)]
enum Entry {
    Empty,
    Pair(bool, usize),
    Nested { inner: Box<Entry> },
}

#[test]
fn facts_survive_the_round_trip() {
    let nested = Entry::Nested { inner: Box::new(Entry::Pair(true, 128)) };
    let summary = Summary {
        name: "é🦀".into(),
        places: vec![Place::FILE, Span::new(3, u32::MAX).into()],
        numbers: (255, u64::MAX, i64::MIN),
        entries: vec![None, Some(Entry::Empty), Some(nested)],
    };
    let mut bytes = Vec::new();
    summary.write(&mut bytes);
    let mut input = bytes.as_slice();
    assert_eq!(Summary::read(&mut input), summary);
    assert!(input.is_empty());
}

#[test]
#[should_panic(expected = "not written by this rule")]
fn cut_off_facts_are_not_guessed_at() {
    String::read(&mut [5, b'a'].as_slice());
}
