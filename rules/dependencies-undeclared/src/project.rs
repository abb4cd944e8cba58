//! The files of one ecosystem on one side of the change, each fetched when first needed.

use std::cell::{Cell, OnceCell};

use lmp_rule::prelude::*;
use lmp_shared_index::{Cache, Index, hash};
use lmp_shared_manifests::{Ecosystem, Manifest, Role, path};

use crate::facts::FileFacts;
use crate::names;

/// Besides manifests, the files that say what JavaScript can import.
pub const RESOLVER_SETTINGS: [&str; 2] = [
    "**/{tsconfig*.json,jsconfig.json,deno.*.json,import?map.json,.babelrc}",
    "**/{*.config,webpack.*,.babelrc}.{js,cjs,mjs,ts,cts,mts}",
];

/// Eight projects share the host's allowance of 64 searches. Past its share, a project loads every
/// file once, which soon costs less than searching them all again and again.
const MAX_SEARCHES: u32 = 8;
/// The host's limit for a glob and its needles.
const MAX_SEARCH_BYTES: usize = 4096;

/// A file with its facts.
pub struct Loaded {
    pub path: String,
    pub facts: FileFacts,
    /// Its facts are unknown rather than absent.
    pub is_unreadable: bool,
}

/// The settings that apply to a file.
pub type Around = &'static [&'static Loaded];

pub struct Project<'a> {
    pub ecosystem: Ecosystem,
    change: &'a Change<FileFacts>,
    side: Side,
    loaded: Cache<Option<&'static Loaded>>,
    around: Cache<Around>,
    listings: Cache<bool>,
    sayings: Cache<bool>,
    searches: Cell<u32>,
    settings: OnceCell<(Vec<String>, Index)>,
    everywhere: OnceCell<Everywhere>,
    changed_names: OnceCell<Index>,
}

/// All the manifests of the workspace.
#[derive(Default)]
pub struct Everywhere {
    pub manifests: Vec<&'static Loaded>,
    /// Their positions, by the keys of their dependencies.
    declaring: Index,
    /// Their positions, by their package's name and by their library's.
    named: Index,
}

impl<'a> Project<'a> {
    pub fn new(change: &'a Change<FileFacts>, side: Side, ecosystem: Ecosystem) -> Self {
        Self {
            ecosystem,
            change,
            side,
            loaded: Cache::default(),
            around: Cache::default(),
            listings: Cache::default(),
            sayings: Cache::default(),
            searches: Cell::new(0),
            settings: OnceCell::new(),
            everywhere: OnceCell::new(),
            changed_names: OnceCell::new(),
        }
    }

    /// What is loaded lasts as long as the instance, which serves one call.
    pub fn load(&self, path: &str) -> Option<&'static Loaded> {
        self.loaded.get(hash(&[path]), || {
            let Version { path, analysed, facts, .. } = self.change.version(self.side, path)?;
            let facts = facts.filter(|_| analysed).unwrap_or_default();
            Some(Box::leak(Box::new(Loaded { path, facts, is_unreadable: !analysed })))
        })
    }

    pub fn read(&self, path: &str) -> Option<String> {
        self.change.read(self.side, path)
    }

    /// Whether a file is there, and holds a text outside its `#` comments.
    pub fn says(&self, path: &str, text: &str) -> bool {
        self.sayings.get(hash(&[path, text]), || {
            let holds = |line: &str| line.split('#').next().is_some_and(|it| it.contains(text));
            self.read(path).is_some_and(|all| all.split('\n').any(holds))
        })
    }

    /// The settings in a file's folder and in those above it, nearest first; then those that they
    /// include or extend. Files below the same settings share one slice.
    pub fn around(&self, file: &str) -> Around {
        self.around.get(hash(&[path::folder(file)]), || {
            let (paths, by_folder) = self.settings();
            let mut folders = path::folders_above(file);
            let nearest = folders.find(|it| by_folder.contains(hash(&[it]))).unwrap_or_default();
            self.around.get(hash(&[nearest]), || {
                let here = path::folders_above(nearest).flat_map(|it| by_folder.get(hash(&[it])));
                self.with_included(here.filter_map(|&at| self.load(&paths[at])).collect()).leak()
            })
        })
    }

    pub fn everywhere(&self) -> &Everywhere {
        self.everywhere.get_or_init(|| {
            let paths = self.ecosystem.manifests().iter().flat_map(|glob| self.list("", glob));
            let files = self.with_included(paths.filter_map(|path| self.load(&path)).collect());
            let mut all = Everywhere::default();
            for file in files {
                let Some(manifest) = &file.facts.manifest else { continue };
                let at = all.manifests.len();
                all.manifests.push(file);
                let shared = manifest.with_role(Role::Catalog);
                let shared = shared.flat_map(|it| names::dependency_keys(self.ecosystem, &it.name));
                for key in file.facts.declared.iter().copied().chain(shared) {
                    all.declaring.insert(key, at);
                }
                let libraries =
                    file.facts.provides.iter().filter(|_| self.ecosystem == Ecosystem::Cargo);
                manifest
                    .name
                    .iter()
                    .chain(libraries)
                    .for_each(|it| all.named.insert(hash(&[it]), at));
            }
            all
        })
    }

    /// The files below a folder that match a glob.
    pub fn list(&self, folder: &str, glob: &str) -> Vec<String> {
        self.change.list(self.side, &(escape(folder) + glob))
    }

    /// Whether [`list`](Self::list) would find anything.
    pub fn has(&self, folder: &str, glob: &str) -> bool {
        self.listings.get(hash(&[folder, glob]), || !self.list(folder, glob).is_empty())
    }

    /// The files below a folder that match a glob and may hold one of some words.
    pub fn mentioning(&self, folder: &str, glob: &str, words: &[String]) -> Vec<String> {
        let pattern = escape(folder) + glob;
        let bytes = words.iter().map(|word| word.len() + 1).sum::<usize>() + pattern.len();
        self.searches.update(|count| count + 1);
        match self.searches.get() <= MAX_SEARCHES && bytes <= MAX_SEARCH_BYTES {
            true => self.change.search(self.side, &pattern, words),
            false => self.change.list(self.side, &pattern),
        }
    }

    /// The source files below a folder that may import one of some names.
    pub fn sources_mentioning(&self, folder: &str, names: &[String]) -> Vec<String> {
        let glob = match self.ecosystem {
            Ecosystem::Cargo => "**/*.rs",
            Ecosystem::Python => "**/*.{py,pyi,pyw,ipynb}",
            Ecosystem::Go => "**/*.go",
            _ => "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,astro}",
        };
        self.mentioning(folder, glob, names)
    }

    /// Whether a changed Python file, or a folder that holds one, has this name. It spares a listing.
    pub fn is_changed_module(&self, name: &str) -> bool {
        let names = self.changed_names.get_or_init(|| {
            let mut names = Index::default();
            for path in self.change.side(self.side).filter_map(|file| file.path.strip_suffix(".py"))
            {
                path.split('/').for_each(|segment| _ = names.add(hash(&[segment])));
            }
            names
        });
        names.contains(hash(&[name]))
    }

    fn with_included(&self, mut files: Vec<&'static Loaded>) -> Vec<&'static Loaded> {
        let mut seen = Index::default();
        files.retain(|file| seen.add(hash(&[&file.path])));
        let mut next = 0;
        while let Some(&file) = files.get(next) {
            next += 1;
            let includes = file.facts.manifest.iter().flat_map(|manifest| &manifest.includes);
            let targets = includes.chain(&file.facts.extends).filter(|it| seen.add(hash(&[it])));
            files.extend(targets.filter_map(|target| self.load(target)));
        }
        files
    }

    /// Their paths, and the positions of those by the folder that they serve.
    fn settings(&self) -> &(Vec<String>, Index) {
        self.settings.get_or_init(|| {
            let others = RESOLVER_SETTINGS.iter().filter(|_| self.ecosystem == Ecosystem::Npm);
            let globs = self.ecosystem.manifests().iter().chain(others);
            let paths: Vec<String> = globs.flat_map(|glob| self.list("", glob)).collect();
            let mut by_folder = Index::default();
            for (at, path) in paths.iter().enumerate() {
                by_folder.insert(hash(&[path::owner(path)]), at);
            }
            (paths, by_folder)
        })
    }
}

impl Everywhere {
    /// A manifest that declares what has one of these keys.
    pub fn declaring(&self, keys: &[u64]) -> Option<&'static Loaded> {
        keys.iter().find_map(|key| self.declaring.get(*key).first()).map(|&at| self.manifests[at])
    }

    /// The workspace's own packages that go by this name.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &'static Manifest> {
        let found = self.named.get(hash(&[name])).iter();
        found.filter_map(|&at| self.manifests[at].facts.manifest.as_ref())
    }
}

/// The manifests among some settings.
pub fn manifests(settings: &[&'static Loaded]) -> impl Iterator<Item = &'static Manifest> + Clone {
    settings.iter().filter_map(|file| file.facts.manifest.as_ref())
}

/// A glob that matches this text.
fn escape(text: &str) -> String {
    let mut pattern = String::new();
    for character in text.chars() {
        match character {
            '[' | ']' | '{' | '}' | '*' | '?' => pattern.extend(['[', character, ']']),
            '\\' => pattern.push('?'),
            _ => pattern.push(character),
        }
    }
    pattern
}
