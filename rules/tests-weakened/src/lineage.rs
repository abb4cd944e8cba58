//! Which test of the head continues which test of the base.

use lmp_rule::prelude::*;
use lmp_shared_index::{Index, Pairing, hash, mix};

use crate::facts::{Test, TestFile};

/// The share of a test's words, in percent, that another must hold to be its rewrite.
pub const ALIKE: usize = 70;
/// The share from which another test may be its rewrite.
pub const RELATED: usize = 40;
/// A word that more new tests than this use says nothing of any, and would make the search quadratic.
const COMMON: usize = 64;

/// A test, and the changed file that it is in.
pub struct Entry<'a> {
    pub file: usize,
    pub path: &'a str,
    pub test: &'a Test,
    pub data: &'a [u32],
}

pub struct Lineage<'a> {
    pub base: Vec<Entry<'a>>,
    pub head: Vec<Entry<'a>>,
    pub pairing: Pairing,
    /// For each base test left single, how much of it the nearest new or edited test holds.
    pub likeness: Vec<Likeness>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    None,
    Partial,
    /// It became rows of a table, or its twin remains.
    Absorbed,
}

impl<'a> Lineage<'a> {
    pub fn trace(change: &'a Change<TestFile>) -> Self {
        let (base, head) = (entries(change, Side::Base), entries(change, Side::Head));
        let mut pairing = Pairing::new(base.len(), head.len());
        let keys: [fn(&Entry) -> u64; 5] = [
            |entry| mix(mix(entry.test.full_name, entry.test.body), entry.file as u64),
            |entry| mix(hash(&[&entry.test.name]), entry.test.body),
            |entry| mix(entry.test.full_name, entry.file as u64),
            |entry| entry.test.body,
            |entry| hash(&[&entry.test.name]),
        ];
        for key in keys {
            pairing.round(&|at| key(&base[at]), &|at| key(&head[at]));
        }
        let likeness = vec![Likeness::None; base.len()];
        let mut lineage = Self { base, head, pairing, likeness };
        lineage.follow_rewrites();
        lineage
    }

    /// Whether a head test is new, or differs from the test that it continues.
    pub fn is_touched(&self, head: usize) -> bool {
        let test = self.head[head].test;
        self.pairing.of_head[head].is_none_or(|base| {
            let old = self.base[base].test;
            old.body != test.body || old.words != test.words
        })
    }

    fn follow_rewrites(&mut self) {
        let (mut users, mut bodies, mut data) =
            (Index::default(), Index::default(), Index::default());
        let mut last_file = None;
        for (at, entry) in self.head.iter().enumerate() {
            bodies.insert(entry.test.body, at);
            if self.is_touched(at) || entry.test.repeats {
                entry.test.words.iter().for_each(|&word| users.insert(word.into(), at));
            }
            if last_file.replace(entry.file) != Some(entry.file) {
                entry
                    .data
                    .iter()
                    .for_each(|&word| data.insert(mix(entry.file as u64, word.into()), 0));
            }
        }
        for at in 0..self.base.len() {
            let test = self.base[at].test;
            if self.pairing.of_base[at].is_some() {
                continue;
            }
            if bodies.contains(test.body) {
                self.likeness[at] = Likeness::Absorbed;
                continue;
            }
            let Some((share, heir)) = self.nearest(test, &users, &data) else { continue };
            let is_new = self.pairing.of_head[heir].is_none();
            if share >= ALIKE
                && self.head[heir].test.repeats
                && (self.is_touched(heir) || share == 100)
            {
                self.likeness[at] = Likeness::Absorbed;
            } else if share >= ALIKE && is_new {
                self.pairing.join(at, heir);
            } else if self.is_touched(heir) && share >= if is_new { RELATED } else { ALIKE } {
                self.likeness[at] = Likeness::Partial;
            }
        }
    }

    /// The head test that holds the largest share of a test's words; of equals, a new one.
    fn nearest(&self, test: &Test, users: &Index, data: &Index) -> Option<(usize, usize)> {
        let mut holds = Index::default();
        let mut candidates = Vec::new();
        let mut common = 0;
        for &word in &test.words {
            let users = users.get(word.into());
            if users.len() > COMMON {
                common += 1;
                continue;
            }
            for &user in users {
                if !holds.contains(user as u64) {
                    candidates.push(user);
                }
                holds.insert(user as u64, word as usize);
            }
        }
        let share = |candidate: usize| {
            let (entry, held) = (&self.head[candidate], holds.get(candidate as u64));
            let in_table = |&&word: &&u32| {
                data.contains(mix(entry.file as u64, word.into()))
                    && !held.contains(&(word as usize))
            };
            let rows =
                if entry.test.repeats { test.words.iter().filter(in_table).count() } else { 0 };
            ((held.len() + common + rows) * 100 / test.words.len()).min(100)
        };
        let scored = candidates.into_iter().map(|candidate| (share(candidate), candidate));
        scored
            .max_by_key(|&(share, at)| (share, self.pairing.of_head[at].is_none(), usize::MAX - at))
    }
}

fn entries(change: &Change<TestFile>, side: Side) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    for (file, changed) in change.files.iter().enumerate() {
        // The tests of a file that no longer parses are unknown, not gone.
        let is_unknown = changed.head.as_ref().is_some_and(|head| !head.analysed);
        if let Some(version) = changed.side(side).filter(|_| !is_unknown)
            && let Some(TestFile { tests, data, .. }) = &version.facts
        {
            entries.extend(tests.iter().map(|test| Entry {
                file,
                path: &version.path,
                test,
                data,
            }));
        }
    }
    entries
}
