//! Pairs deleted files with added ones: equal contents first, then similar ones.
//!
//! Similarity is measured on runs of words, not on lines as Git does, so that a file which is
//! renamed and reformatted in one change is still recognized. Each file is reduced to a fixed-size
//! sample and candidates are found through an index, so there is no limit on the number of renames.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::changes::Sides;
use crate::{Entry, EntryKind, Sample, Snapshot, limits};

/// Hashes kept for each file. The estimate's standard error is then about three points.
const SAMPLE_SIZE: usize = 256;
/// Shared runs per thousand of all runs. Two files of one size must share over half of theirs.
const LEAST_SCORE: usize = 334;
/// A run in more files than this, such as one from a licence header, suggests none of them.
const COMMON_RUN: usize = 64;
/// Deleted files that are scored against each added one.
const CANDIDATES: usize = 8;

type FileSample = Sample<SAMPLE_SIZE>;
type Pair<'a> = (Option<&'a Entry>, Option<&'a Entry>);

/// Every entry of both lists, once: in a pair, or alone.
pub(crate) fn pair<'a>(
    sides: &Sides<'_>,
    deleted: &[&'a Entry],
    added: &[&'a Entry],
) -> Vec<Pair<'a>> {
    let mut state = Pairing {
        deleted: deleted.iter().copied().map(Some).collect(),
        added: added.iter().copied().map(Some).collect(),
        pairs: Vec::new(),
    };
    if state.has_both_sides() {
        state.pair_equal(sides);
    }
    if state.has_both_sides() {
        state.pair_similar(sides);
    }
    let Pairing { deleted, added, mut pairs } = state;
    pairs.extend(deleted.into_iter().flatten().map(|old| (Some(old), None)));
    pairs.extend(added.into_iter().flatten().map(|new| (None, Some(new))));
    pairs
}

/// An entry leaves its list, as `None`, when it is paired.
struct Pairing<'a> {
    deleted: Vec<Option<&'a Entry>>,
    added: Vec<Option<&'a Entry>>,
    pairs: Vec<Pair<'a>>,
}

impl Pairing<'_> {
    fn has_both_sides(&self) -> bool {
        self.deleted.iter().any(Option::is_some) && self.added.iter().any(Option::is_some)
    }

    fn join(&mut self, old: usize, new: usize) {
        if self.deleted[old].is_some() && self.added[new].is_some() {
            let pair = (self.deleted[old].take(), self.added[new].take());
            self.pairs.push(pair);
        }
    }

    fn pair_equal(&mut self, sides: &Sides<'_>) {
        let old_ids = map_files(&self.deleted, |old| sides.base.identify(old, sides.hash));
        let new_ids = map_files(&self.added, |new| sides.head.identify(new, sides.hash));
        // Among copies, one that kept its name is the likelier source.
        for by_name in [true, false] {
            let mut sources = FxHashMap::<_, VecDeque<usize>>::default();
            for (at, (old, id)) in self.deleted.iter().zip(&old_ids).enumerate() {
                if let (Some(old), Some(id)) = (*old, id) {
                    let key = (id, by_name.then(|| old.path.file_name()));
                    sources.entry(key).or_default().push_back(at);
                }
            }
            for (at, id) in new_ids.iter().enumerate() {
                if let (Some(new), Some(id)) = (self.added[at], id)
                    && let Some(queue) =
                        sources.get_mut(&(id, by_name.then(|| new.path.file_name())))
                    && let Some(source) = queue.pop_front()
                {
                    self.join(source, at);
                }
            }
        }
    }

    fn pair_similar(&mut self, sides: &Sides<'_>) {
        let old_samples = map_files(&self.deleted, |old| sample(sides.base, old));
        let new_samples = map_files(&self.added, |new| sample(sides.head, new));
        let mut holders = FxHashMap::<u32, Vec<usize>>::default();
        let mut namesakes = FxHashMap::<&str, Vec<usize>>::default();
        for (at, (old, sample)) in self.deleted.iter().zip(&old_samples).enumerate() {
            if let (Some(old), Some(sample)) = (*old, sample) {
                namesakes.entry(old.path.file_name()).or_default().push(at);
                for &run in &sample.0 {
                    holders.entry(run).or_default().push(at);
                }
            }
        }

        let score_one =
            |(new_at, (new, sample)): (usize, (&Option<&Entry>, &Option<FileSample>))| {
                let (Some(new), Some(sample)) = (new, sample) else {
                    return Vec::new();
                };
                let same_name = namesakes.get(new.path.file_name());
                let same_name = same_name.map_or(&[][..], |all| &all[..all.len().min(COMMON_RUN)]);
                let mut candidates = likeliest(sample, &holders);
                candidates.extend(same_name);
                let scored = candidates.into_iter().filter_map(|old_at| {
                    let score = sample.likeness(old_samples[old_at].as_ref()?);
                    let renamed = !same_name.contains(&old_at);
                    (score >= LEAST_SCORE).then_some((Reverse(score), renamed, old_at, new_at))
                });
                scored.collect()
            };
        let added = self.added.par_iter().zip(&new_samples).enumerate();
        let mut matches: Vec<_> = added.flat_map_iter(score_one).collect();
        matches.sort_unstable();
        for (_, _, old, new) in matches {
            self.join(old, new);
        }
    }
}

fn map_files<T: Send>(
    entries: &[Option<&Entry>],
    map: impl Fn(&Entry) -> Option<T> + Sync,
) -> Vec<Option<T>> {
    let of_file =
        |entry: &Option<&Entry>| entry.filter(|e| e.kind == EntryKind::File).and_then(&map);
    entries.par_iter().map(of_file).collect()
}

fn sample(snapshot: &Snapshot, entry: &Entry) -> Option<FileSample> {
    Some(Sample::of(&snapshot.read(entry, limits::MAX_SIMILARITY_BYTES).ok()?))
}

/// The deleted files that share the most runs with this one.
fn likeliest(sample: &FileSample, holders: &FxHashMap<u32, Vec<usize>>) -> Vec<usize> {
    let mut shared = FxHashMap::<usize, usize>::default();
    let lists = sample.0.iter().filter_map(|run| holders.get(run));
    for &holder in lists.filter(|list| list.len() <= COMMON_RUN).flatten() {
        *shared.entry(holder).or_default() += 1;
    }
    let mut ranked: Vec<_> = shared.into_iter().map(|(at, n)| (Reverse(n), at)).collect();
    ranked.sort_unstable();
    ranked.iter().take(CANDIDATES).map(|&(_, at)| at).collect()
}

#[cfg(test)]
mod tests {
    use crate::{Entry, Snapshot, changes};

    fn moves(base: &[(&str, &str)], head: &[(&str, &str)]) -> Vec<String> {
        let snapshot = |files: &[(&str, &str)]| {
            Snapshot::from_files(files.iter().map(|&(path, text)| (path.into(), text.into())))
        };
        let name = |entry: Option<Entry>| entry.map_or("-".to_owned(), |e| e.path.to_string());
        let found = changes(&snapshot(base), &snapshot(head)).unwrap();
        let describe = |c: crate::Change| format!("{} > {}", name(c.base), name(c.head));
        found.into_iter().map(describe).collect()
    }

    #[test]
    fn copies_pair_by_name() {
        let base = [("a/x.js", "same"), ("a/y.js", "same")];
        let head = [("b/y.js", "same"), ("c/x.js", "same")];
        assert_eq!(moves(&base, &head), ["a/y.js > b/y.js", "a/x.js > c/x.js"]);
    }

    #[test]
    fn one_source_is_renamed_once() {
        let head = [("b.js", "same"), ("c.js", "same")];
        assert_eq!(moves(&[("a.js", "same")], &head), ["a.js > b.js", "- > c.js"]);
    }

    #[test]
    fn a_reformatted_file_is_followed() {
        let base = [("a.js", "function add(a,b){return a+b+'x'}")];
        let head = [("b.js", "function add(a, b) {\n  return a + b + \"x\";\n}\n")];
        assert_eq!(moves(&base, &head), ["a.js > b.js"]);
    }

    #[test]
    fn unrelated_files_stay_apart() {
        let base = [("a.js", "function add(a, b) { return a + b }")];
        let head = [("b.js", "function greet(name) { console.log(name) }")];
        assert_eq!(moves(&base, &head), ["a.js > -", "- > b.js"]);
    }

    #[test]
    fn thousands_of_edited_files_are_followed() {
        let text = |n: usize| format!("// shared licence header\nconst a{n} = b{n}(c{n}, d{n});");
        let base = (0..3000).map(|n| (format!("old/{n}.js"), text(n).into_bytes()));
        let head = (0..3000).map(|n| (format!("new/{n}.ts"), (text(n) + " more").into_bytes()));
        let found = changes(&Snapshot::from_files(base), &Snapshot::from_files(head)).unwrap();
        assert_eq!(found.len(), 3000);
        for change in found {
            let (old, new) = (change.base.unwrap().path, change.head.unwrap().path);
            assert_eq!(old.file_name().replace(".js", ".ts"), new.file_name());
        }
    }
}
