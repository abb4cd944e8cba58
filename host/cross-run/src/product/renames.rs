//! Which new name took the place of which old one.
//!
//! A wrong guess cannot excuse much: the base's assertions must still pass under the new name.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::words::tokens;

/// The names that the code lost, and those that it gained.
#[derive(Default)]
pub struct Turnover {
    pub lost: BTreeSet<String>,
    pub gained: BTreeSet<String>,
}

impl Turnover {
    /// From the lines of tests that differ in nothing but such names; the commonest pairing wins.
    pub fn pair(&self, old: &str, new: &str) -> BTreeMap<String, String> {
        let mut by_form = HashMap::<_, Vec<_>>::new();
        for (form, names) in only_in(new, old).map(|line| self.split(line)) {
            by_form.entry(form).or_default().push(names);
        }
        let mut votes = BTreeMap::<(&str, &str), usize>::new();
        for (form, names) in only_in(old, new).map(|line| self.split(line)) {
            // Lines of one form pair off in order.
            let Some(others) = by_form.get_mut(&form).filter(|all| !all.is_empty()) else {
                continue;
            };
            for (from, to) in names.into_iter().zip(others.remove(0)) {
                if from != to && self.lost.contains(from) && self.gained.contains(to) {
                    *votes.entry((from, to)).or_default() += 1;
                }
            }
        }
        let mut votes = Vec::from_iter(votes);
        votes.sort_by_key(|&(_, count)| count);
        let mut renames = BTreeMap::new();
        for ((from, to), _) in votes {
            renames.insert(from.to_owned(), to.to_owned());
        }
        renames
    }

    /// A line without those names, and the names.
    fn split<'a>(&self, line: &'a str) -> (String, Vec<&'a str>) {
        let (mut form, mut names) = (String::new(), Vec::new());
        for token in tokens(line) {
            if self.lost.contains(token) || self.gained.contains(token) {
                form.push('\0');
                names.push(token);
            } else {
                form.push_str(token.trim());
            }
        }
        (form, names)
    }
}

fn only_in<'a>(text: &'a str, other: &'a str) -> impl Iterator<Item = &'a str> {
    let others: HashSet<_> = other.lines().collect();
    text.lines().filter(move |line| !others.contains(line))
}
