//! The names that a change takes out of the code under test.
//!
//! This reads text rather than facts, so that it costs nothing until a test has gone missing, and
//! so that it works for code in a language that has no tree.

use lmp_rule::prelude::*;
use lmp_shared_index::Index;

use crate::facts::{Test, TestFile, word};

/// The files in which a tested name may be defined.
pub const SOURCES: &str =
    "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,rs,py,pyi,pyx,c,cc,cpp,h,go}";

pub struct Retired(Index);

impl Retired {
    pub fn by(change: &Change<TestFile>) -> Self {
        let (mut left, mut arrived) = (Vec::new(), Index::default());
        for file in &change.files {
            let before = words(change, Side::Base, file);
            let after = words(change, Side::Head, file);
            left.extend(before.0.iter().filter(|&&word| !after.1.contains(word)));
            for &word in after.0.iter().filter(|&&word| !before.1.contains(word)) {
                arrived.add(word);
            }
        }
        let mut retired = Index::default();
        for word in left.into_iter().filter(|&word| !arrived.contains(word)) {
            retired.add(word);
        }
        Self(retired)
    }

    /// Whether the old version of a test used a retired name that its new version does not.
    pub fn explains(&self, old: &Test, new: Option<&Test>) -> bool {
        let mut retired = old.words.iter().filter(|&&word| self.0.contains(word.into()));
        retired.any(|word| new.is_none_or(|new| !new.words.contains(word)))
    }
}

/// The distinct words of a file outside its tests and comment lines, as a list and as a set.
fn words(change: &Change<TestFile>, side: Side, file: &ChangedFile<TestFile>) -> (Vec<u64>, Index) {
    let (mut list, mut set) = (Vec::new(), Index::default());
    let version = file.side(side).filter(|version| !version.test);
    let Some((version, text)) = version.and_then(|it| Some((it, change.read(side, &it.path)?)))
    else {
        return (list, set);
    };
    let test_code = version.facts.as_ref().map_or(&[][..], |facts| &facts.test_code);
    let mut offset = 0;
    for line in text.split('\n') {
        let in_test = test_code.iter().any(|span| span.range().contains(&offset));
        offset += line.len() + 1;
        let line = line.trim_ascii_start();
        if in_test || ["//", "/*", "* ", "# "].iter().any(|start| line.starts_with(start)) {
            continue;
        }
        let names = line.split(|next: char| !next.is_ascii_alphanumeric() && next != '_');
        // Short names are local variables, which tests and code share by chance.
        for name in names.filter(|name| name.len() > 2 && !name.as_bytes()[0].is_ascii_digit()) {
            if set.add(word(name).into()) {
                list.push(word(name).into());
            }
        }
    }
    (list, set)
}
