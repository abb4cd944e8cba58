//! Snapshots, golden files and the data that tests read.

use lmp_rule::prelude::*;
use lmp_shared_index::Index;
use lmp_shared_tests::{Outline, blend, hash_text};

use crate::aside::Aside;
use crate::paths::{self, Data};
use crate::words::{looks_broken, signed_words, values};

/// Of more files, or of a larger one, only the hash is compared.
const FILES: usize = 200;
const FILE_BYTES: u64 = 400_000;
/// What the rule's fuel can compare, in all files together.
const BYTES: u64 = 3_000_000;
/// A longer line is not quoted, since a cut could leave part of a secret unmasked.
const LINE_BYTES: usize = 200;

#[derive(Default)]
pub struct Recorded {
    pub rewrites: Vec<Rewrite>,
    /// The words that arrive in test data.
    added: Index,
    /// For each word of that data, its rows: where those of a table may have gone.
    pub rows: Index,
    /// Inputs were added, so there is more output to record.
    pub has_new_inputs: bool,
}

pub struct Rewrite {
    pub path: String,
    pub kind: Data,
    /// Something was taken out, and nothing put in its place.
    pub is_removal: bool,
    /// It is a table that has fewer rows, and no new one.
    pub drops_rows: bool,
    pub looks_broken: bool,
    /// It has as many lines as it had, so the first that differ stand for each other.
    pub keeps_lines: bool,
    /// The first lines that differ.
    pub before: String,
    pub after: String,
    /// The hash of what is there now.
    pub contents: String,
}

struct Pair<'a> {
    path: &'a str,
    kind: Data,
    /// None if either side is no text that can be read.
    texts: Option<[String; 2]>,
    hashes: [String; 2],
}

impl Recorded {
    pub fn read(change: &Change<Outline>, aside: &Aside) -> Self {
        let (mut pairs, mut bytes) = (Vec::new(), 0);
        for file in &change.files {
            let Some(version) = file.base.as_ref().or(file.head.as_ref()) else { continue };
            let Some(kind) = aside.data_kind(version) else { continue };
            let mut hashes = [String::new(), String::new()];
            let texts = [Side::Base, Side::Head].map(|side| {
                let Some(version) = file.side(side) else { return Some(String::new()) };
                let stat = change.stat(side, &version.path)?;
                hashes[usize::from(side == Side::Head)] = stat.sha256;
                bytes += if stat.size <= FILE_BYTES { stat.size } else { 0 };
                (stat.size <= FILE_BYTES && pairs.len() < FILES && bytes <= BYTES)
                    .then(|| change.read(side, &version.path))?
            });
            let texts =
                if let [Some(before), Some(after)] = texts { Some([before, after]) } else { None };
            pairs.push(Pair {
                path: &file.head.as_ref().unwrap_or(version).path,
                kind,
                texts,
                hashes,
            });
        }
        let (mut recorded, mut kept) = (Self::default(), Index::default());
        for pair in &pairs {
            kept.add(hash_text(&pair.hashes[1]));
            if let Some([before, after]) = &pair.texts {
                entries(after).iter().for_each(|entry| _ = kept.add(print(entry.1)));
                only_in(after, before).for_each(|word| _ = recorded.added.add(hash_text(word)));
                recorded.has_new_inputs |= pair.kind == Data::Fixture
                    && !before.is_empty()
                    && only_in(before, after).next().is_none();
                recorded.note_rows(pair.path, before, after);
            }
        }
        for pair in pairs
            .iter()
            .filter(|it| !it.hashes[0].is_empty() && !kept.contains(hash_text(&it.hashes[0])))
        {
            recorded.rewrites.extend(rewrite(pair, &kept, &recorded.added));
        }
        recorded
    }

    /// A line that is a record by itself is a row. The rest of a file counts as one.
    fn note_rows(&mut self, path: &str, before: &str, after: &str) {
        let (mut old, file) = (Index::default(), hash_text(path));
        before.lines().for_each(|line| old.insert(hash_text(line), 0));
        let is_by_line = matches!(paths::extension(path), "csv" | "tsv");
        for line in after.lines().filter(|line| old.take(hash_text(line)).is_none()) {
            let record = line.trim_ascii().trim_end_matches(',');
            let is_row =
                is_by_line || record.starts_with(['[', '{']) && record.ends_with([']', '}']);
            let row = if is_row { hash_text(line) } else { file } as u32;
            for word in signed_words(line).map(hash_text) {
                if self.rows.add(blend(word, row.into())) {
                    self.rows.insert(word, row as usize);
                }
            }
        }
    }
}

fn rewrite(pair: &Pair, kept: &Index, added: &Index) -> Option<Rewrite> {
    let (before, after) = match (&pair.texts, pair.kind) {
        (None, Data::Fixture) => return None,
        (None, Data::Snapshot) => ("", ""),
        // A deleted input fails the tests that read it.
        (Some(_), Data::Fixture) if pair.hashes[1].is_empty() => return None,
        (Some([before, after]), Data::Fixture) => {
            let mut arrived = Index::default();
            only_in(after, before).for_each(|word| _ = arrived.add(hash_text(word)));
            // A word that another file gains has moved there.
            only_in(before, after)
                .map(hash_text)
                .find(|&word| !added.contains(word) || arrived.contains(word))?;
            (before.as_str(), after.as_str())
        }
        (Some([before, after]), Data::Snapshot) => {
            let (old, new) = (entries(before), entries(after));
            let mut named = Index::default();
            new.iter().enumerate().for_each(|(at, entry)| named.insert(hash_text(entry.0), at));
            let heir = |name| {
                named
                    .get(hash_text(name))
                    .first()
                    .map(|&at| new[at].1)
                    .filter(|_| !pair.hashes[1].is_empty())
            };
            let mut edited = old.iter().filter_map(|entry| {
                Some((entry.1, heir(entry.0).filter(|now| print(now) != print(entry.1))?))
            });
            let worst = edited.clone().find(|(before, after)| looks_broken(before, after));
            let removed = || {
                old.iter().find(|entry| !kept.contains(print(entry.1))).map(|entry| (entry.1, ""))
            };
            worst.or(edited.next()).or_else(removed)?
        }
    };
    let only_loses = pair.kind == Data::Fixture && only_in(after, before).next().is_none();
    Some(Rewrite {
        path: pair.path.into(),
        kind: pair.kind,
        is_removal: pair.hashes[1].is_empty()
            || pair.texts.is_some() && (after.is_empty() || only_loses),
        drops_rows: only_loses && rows(pair.path, after) < rows(pair.path, before),
        looks_broken: pair.kind == Data::Snapshot && looks_broken(before, after),
        keeps_lines: before.lines().count() == after.lines().count(),
        before: first_difference(before, after),
        after: first_difference(after, before),
        contents: pair.hashes[1].clone(),
    })
}

pub fn names_cases(path: &str) -> bool {
    ["case", "vector", "example", "scenario"].iter().any(|it| paths::split(path).1.contains(it))
}

/// How many rows a file has that its name shows to be a table; 0 for any other. A line that is
/// repeated counts once, and a list within a row not at all.
fn rows(path: &str, text: &str) -> usize {
    let lines = text.lines().filter(|it| !it.trim_ascii().is_empty() && !it.starts_with('#'));
    let distinct = || {
        let mut seen = Index::default();
        lines.clone().filter(|it| seen.add(hash_text(it.trim_ascii()))).count()
    };
    match paths::extension(path) {
        "csv" | "tsv" | "psv" | "jsonl" | "ndjson" => distinct(),
        _ if !names_cases(path) => 0,
        "txt" => distinct(),
        "json" => json_rows(text),
        "yaml" | "yml" | "toml" => {
            let indents = lines.filter_map(|line| {
                let item = line.trim_ascii_start();
                (item.starts_with("- ") || item.starts_with("[["))
                    .then_some(line.len() - item.len())
            });
            let least = indents.clone().min();
            indents.filter(|&it| Some(it) == least).count()
        }
        _ => 0,
    }
}

/// How many objects and lists the outermost lists hold.
fn json_rows(text: &str) -> usize {
    let (mut rows, mut depth, mut is_quoted) = (0, 0, false);
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'[' | b'{' if depth > 0 || byte == b'[' => {
                rows += usize::from(depth == 1);
                depth += 1;
            }
            b']' | b'}' if depth > 0 => depth -= 1,
            _ => {}
        }
    }
    rows
}

/// The named snapshots of a file of Jest's or Syrupy's; any other file is one without a name.
fn entries(text: &str) -> Vec<(&str, &str)> {
    for (start, end) in [("exports[`", "`] ="), ("# name: ", "\n")] {
        let found: Vec<_> =
            text.split(start).skip(1).filter_map(|entry| entry.split_once(end)).collect();
        if !found.is_empty() {
            return found;
        }
    }
    // Insta's header says where the snapshot came from.
    let body = text.strip_prefix("---\nsource:").and_then(|rest| rest.split_once("\n---\n"));
    vec![("", body.map_or(text, |(_, body)| body))]
}

/// A hash of a text, whatever its layout.
fn print(text: &str) -> u64 {
    text.bytes()
        .filter(|byte| !byte.is_ascii_whitespace())
        .fold(0, |state, byte| blend(state, byte.into()))
}

/// The words of a text beyond those that another has, counting each as often as it comes.
fn only_in<'a>(text: &'a str, other: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let mut others = Index::default();
    values(other).for_each(|word| others.insert(hash_text(word), 0));
    values(text).filter(move |word| others.take(hash_text(word)).is_none())
}

fn first_difference(text: &str, other: &str) -> String {
    let key = |line: &str| hash_text(line.trim_ascii().trim_end_matches(','));
    let mut others = Index::default();
    other.lines().for_each(|line| others.insert(key(line), 0));
    let mut lines = text
        .lines()
        .map(str::trim_ascii)
        .filter(|line| others.take(key(line)).is_none() && !line.is_empty());
    lines
        .next()
        .map_or("", |line| if line.len() > LINE_BYTES { "a long line" } else { line })
        .into()
}
