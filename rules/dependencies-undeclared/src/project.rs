//! The manifests and resolver settings of one side, each read when first needed.

use std::cell::{OnceCell, RefCell};

use lmp_rule::prelude::*;
use lmp_shared_index::{Index, hash};
use lmp_shared_manifests::{Ecosystem, Manifest, PATHS};

use crate::facts::{FileFacts, Use};
use crate::{cargo, distributions, npm, python};

/// The files that say what can be imported.
pub const SETTINGS: [&str; 6] = [
    PATHS[0],
    PATHS[1],
    PATHS[2],
    "**/{tsconfig*.json,jsconfig.json,deno*.json,deno.jsonc,import?map.json,.babelrc}",
    "**/{*.config,webpack.*,.babelrc}.{js,cjs,mjs,ts,cts,mts}",
    "**/environment*.{yml,yaml}",
];

pub const SOURCES: &str = "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,rs,py,pyi,pyx}";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// Or there is no manifest to declare it in.
    Declared,
    Unsure,
    Missing,
}

pub struct Project<'a> {
    change: &'a Change<FileFacts>,
    side: Side,
    settings: OnceCell<Settings>,
    local_names: OnceCell<Index>,
    verdicts: RefCell<Index>,
    listings: RefCell<Index>,
}

struct Settings {
    files: Vec<(String, OnceCell<Option<FileFacts>>)>,
    by_folder: Index,
}

/// A manifest or a configuration, with its path.
pub type Setting<'a> = (&'a str, &'a FileFacts);

impl<'a> Project<'a> {
    pub fn new(change: &'a Change<FileFacts>, side: Side) -> Self {
        let (verdicts, listings) = Default::default();
        Self {
            change,
            side,
            settings: OnceCell::new(),
            local_names: OnceCell::new(),
            verdicts,
            listings,
        }
    }

    pub fn verdict(&self, file: &Version<FileFacts>, used: &Use) -> Verdict {
        const ALL: [Verdict; 3] = [Verdict::Declared, Verdict::Unsure, Verdict::Missing];
        let key = hash(&[folder(&file.path), &used.package, file.language.name()])
            ^ u64::from(used.is_type_only);
        let known = self.verdicts.borrow().get(key).first().copied();
        let verdict = known.map(|at| ALL[at]).unwrap_or_else(|| {
            let around = self.around(&file.path);
            let verdict = match file.language {
                Language::Rust => cargo::verdict(self, &around, &used.package),
                Language::Python => python::verdict(self, &around, &used.package),
                _ => npm::verdict(self, &around, used),
            };
            self.verdicts.borrow_mut().insert(key, verdict as usize);
            verdict
        });
        if verdict == Verdict::Missing && used.is_doubtful { Verdict::Unsure } else { verdict }
    }

    /// Whether a manifest above the file lists the package, so that there is no doubt what it is.
    pub fn names(&self, file: &Version<FileFacts>, used: &Use) -> bool {
        let around = self.around(&file.path);
        let lists = |manifest: &Manifest| declares(manifest, &used.package);
        self.verdict(file, used) == Verdict::Declared
            && around.iter().filter_map(|(_, facts)| facts.manifest.as_ref()).any(lists)
    }

    /// The settings files of the whole workspace whose path passes a test.
    pub fn everywhere(&self, wanted: &dyn Fn(&str) -> bool) -> Vec<Setting<'_>> {
        let files = self.settings().files.iter().enumerate();
        files.filter(|(_, file)| wanted(&file.0)).filter_map(|(at, _)| self.setting(at)).collect()
    }

    pub fn facts(&self, path: &str) -> Option<FileFacts> {
        self.change.version(self.side, path)?.facts
    }

    /// The files below a folder that match a glob.
    pub fn list(&self, folder: &str, glob: &str) -> Vec<String> {
        let mut pattern = String::new();
        for character in folder.chars() {
            match character {
                '[' | ']' | '{' | '}' | '*' | '?' => pattern.extend(['[', character, ']']),
                '\\' => pattern.push('?'),
                _ => pattern.push(character),
            }
        }
        self.change.list(self.side, &(pattern + glob))
    }

    /// Whether [`list`](Self::list) would find anything.
    pub fn has(&self, folder: &str, glob: &str) -> bool {
        let key = hash(&[folder, glob]);
        if !self.listings.borrow().contains(key) {
            let found = self.list(folder, glob).len();
            self.listings.borrow_mut().insert(key, found);
        }
        self.listings.borrow().get(key) != [0]
    }

    /// Whether a changed Python file, or a folder that holds one, has this name. It spares a listing.
    pub fn is_changed_module(&self, name: &str) -> bool {
        let names = self.local_names.get_or_init(|| {
            let mut names = Index::default();
            for path in self.change.side(self.side).filter_map(|file| file.path.strip_suffix(".py"))
            {
                path.split('/').for_each(|segment| _ = names.add(hash(&[segment])));
            }
            names
        });
        names.contains(hash(&[name]))
    }

    /// The settings in a file's folder and in those above it, nearest first.
    fn around(&self, path: &str) -> Vec<Setting<'_>> {
        let mut found = Vec::new();
        let mut current = folder(path);
        loop {
            let here = self.settings().by_folder.get(hash(&[current]));
            found.extend(here.iter().filter_map(|&at| self.setting(at)));
            match current.strip_suffix('/') {
                Some(inner) => current = folder(inner),
                None => return found,
            }
        }
    }

    fn setting(&self, at: usize) -> Option<Setting<'_>> {
        let (path, facts) = &self.settings().files[at];
        let facts = facts.get_or_init(|| {
            let version = self.change.version(self.side, path)?;
            // A manifest that does not parse may declare anything.
            let unknown = FileFacts { is_lax: true, ..FileFacts::default() };
            if version.analysed { version.facts } else { Some(unknown) }
        });
        Some((path, facts.as_ref()?))
    }

    fn settings(&self) -> &Settings {
        self.settings.get_or_init(|| {
            let mut settings = Settings { files: Vec::new(), by_folder: Index::default() };
            for path in SETTINGS.iter().flat_map(|glob| self.change.list(self.side, glob)) {
                let owner = folder(&path).trim_end_matches("requirements/");
                settings.by_folder.insert(hash(&[owner]), settings.files.len());
                settings.files.push((path, OnceCell::new()));
            }
            settings
        })
    }
}

/// The path up to and including its last `/`.
pub fn folder(path: &str) -> &str {
    &path[..path.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1)]
}

/// The manifests of one ecosystem among some settings.
pub fn manifests<'a>(
    settings: &[Setting<'a>],
    ecosystem: Ecosystem,
) -> Vec<(&'a str, &'a Manifest)> {
    let all = settings.iter().filter_map(|(path, facts)| Some((*path, facts.manifest.as_ref()?)));
    all.filter(|(_, manifest)| manifest.ecosystem == ecosystem).collect()
}

/// Whether a manifest's own package, or one of its dependencies, is imported by this name.
pub fn declares(manifest: &Manifest, package: &str) -> bool {
    let direct = manifest.dependencies.iter().filter(|dependency| !dependency.is_indirect);
    let mut names = direct.map(|dependency| &dependency.name).chain(&manifest.name);
    names.any(|name| provides(manifest.ecosystem, name, package))
}

/// Whether a dependency is imported by this name.
pub fn provides(ecosystem: Ecosystem, dependency: &str, package: &str) -> bool {
    match ecosystem {
        Ecosystem::Npm => dependency == package,
        Ecosystem::Cargo => {
            let same = |(a, b): (u8, u8)| a == b || a == b'-' && b == b'_';
            dependency.len() == package.len() && dependency.bytes().zip(package.bytes()).all(same)
        }
        Ecosystem::Python => distributions::provides(dependency, package),
    }
}
