//! How the name of a dependency relates to the names that code imports.
//!
//! Both become keys: `python-dateutil` has those of `pythondateutil`, `python` and `dateutil`, and
//! `import dateutil` has the last. A dependency provides an import if they share one.

use lmp_shared_index::hash;
use lmp_shared_manifests::Ecosystem;

use crate::distributions;
use crate::words::is_listed;

/// Words that say nothing of what a distribution installs.
const GENERIC: &str = "python client server tools utils core common plugin django flask fastapi \
    pytest types lite extra extras binary";
/// Shorter words turn up in unrelated names by chance.
const MIN_TELLING: usize = 4;
/// No real name has more words, and the runs of them grow as the square.
const MAX_WORDS: usize = 8;

pub fn import_keys(ecosystem: Ecosystem, package: &str) -> Vec<u64> {
    match ecosystem {
        // A module provides every package below its path.
        Ecosystem::Go => {
            let ends = package.match_indices('/').map(|(at, _)| at).chain([package.len()]);
            ends.map(|end| hash(&[&package[..end]])).collect()
        }
        Ecosystem::Python | Ecosystem::Cargo => vec![hash(&[&compact(package)])],
        _ => vec![hash(&[package])],
    }
}

pub fn dependency_keys(ecosystem: Ecosystem, dependency: &str) -> Vec<u64> {
    let key = |name: &String| match ecosystem {
        Ecosystem::Python | Ecosystem::Cargo => hash(&[&compact(name)]),
        _ => hash(&[name]),
    };
    import_names(ecosystem, dependency).iter().map(key).collect()
}

pub fn provides(ecosystem: Ecosystem, dependency: &str, package: &str) -> bool {
    let wanted = import_keys(ecosystem, package);
    dependency_keys(ecosystem, dependency).iter().any(|key| wanted.contains(key))
}

/// The names by which a dependency is imported, as far as its own name tells.
pub fn import_names(ecosystem: Ecosystem, dependency: &str) -> Vec<String> {
    let name = ecosystem.normalize(dependency);
    match ecosystem {
        // `xml-rs`, `rust-ini`, and a fork such as `tui-textarea-2`.
        Ecosystem::Cargo => {
            let words =
                name.split('-').filter(|word| !is_listed("rs rust lib new 2 ng fork", word));
            vec![words.collect::<Vec<_>>().join("_"), name.replace('-', "_")]
        }
        Ecosystem::Python if distributions::is_stubs(&name) => Vec::new(),
        // `python-slugify`, `google-cloud-storage`, `django-debug-toolbar`, `pyusb`.
        Ecosystem::Python => {
            let words: Vec<&str> = name.split('-').take(MAX_WORDS).collect();
            let mut names: Vec<String> = distributions::modules(&name).map(String::from).collect();
            for start in 0..words.len() {
                names.extend((start..words.len()).map(|end| words[start..=end].join("_")));
            }
            let stem = name.trim_start_matches("python").trim_start_matches("py");
            let stem = stem.trim_end_matches(|last: char| last.is_ascii_digit());
            let stems = [stem, stem.trim_end_matches("py")].map(|it| it.trim_matches('-'));
            names.extend(stems.iter().filter(|it| !it.is_empty()).map(|it| it.replace('-', "_")));
            names
        }
        _ => vec![name],
    }
}

/// How well an import's name fits a dependency that is not known to provide it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// The dependency's name holds it: `stripe` and `async-stripe`.
    Part,
    /// They share a word: `marketfeed` and `acme-market-data`.
    Word,
}

/// The dependency's name is normalized.
pub fn likeness(ecosystem: Ecosystem, dependency: &str, package: &str) -> Option<Likeness> {
    let package = compact(package);
    if ecosystem == Ecosystem::Cargo {
        // A shared first word is a family of crates, as with `tokio` and `tokio-util`.
        let mut tails = dependency.match_indices('-').map(|(at, _)| &dependency[at..]);
        return tails.any(|tail| compact(tail) == package).then_some(Likeness::Part);
    }
    if package.len() >= MIN_TELLING && compact(dependency).contains(&package) {
        return Some(Likeness::Part);
    }
    telling_words(dependency).any(|word| package.contains(word)).then_some(Likeness::Word)
}

pub fn telling_words(dependency: &str) -> impl Iterator<Item = &str> {
    dependency.split('-').filter(|word| word.len() >= MIN_TELLING && !is_listed(GENERIC, word))
}

/// In lower case, without separators.
pub fn compact(name: &str) -> String {
    let kept = name.chars().filter(|it| !matches!(it, '-' | '_' | '.'));
    kept.map(|it| it.to_ascii_lowercase()).collect()
}
