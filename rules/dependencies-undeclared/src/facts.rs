//! What one file takes from packages, and what it provides to other files.

use lmp_rule::prelude::*;
use lmp_shared_manifests::{Ecosystem, Manifest};

#[derive(Default, Facts)]
pub struct FileFacts {
    /// One for each package.
    pub uses: Vec<Use>,
    pub manifest: Option<Manifest>,
    /// The [keys](crate::names) of all that the manifest makes importable.
    pub declared: Vec<u64>,
    /// The manifest's dependencies that may be imported under a name that nothing here knows.
    pub unfamiliar: Vec<String>,
    /// Names that resolve without a dependency, a `*` standing for anything: aliases, ambient
    /// modules, a library's own name.
    pub provides: Vec<String>,
    /// A tsconfig's `baseUrl`.
    pub base_url: Option<String>,
    /// The paths of the configurations that a tsconfig extends.
    pub extends: Vec<String>,
    /// It makes names resolve in a way that cannot be read here.
    pub is_lax: bool,
    /// It is a file of tests, which a runner loads.
    pub is_test: bool,
}

#[derive(Facts)]
pub struct Use {
    pub ecosystem: Ecosystem,
    pub package: String,
    pub span: Span,
    pub is_type_only: bool,
    /// The code copes without it, or the name may be no package at all.
    pub is_doubtful: bool,
}

/// Whether the settings above a file provide a name that it imports.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Declared,
    /// There is no manifest to declare it in.
    Unmanaged,
    /// They do not say so, but the name may resolve in a way that cannot be read here.
    Unsure,
    Missing,
}

impl Use {
    pub fn new(ecosystem: Ecosystem, package: &str, at: Node) -> Self {
        let (package, span) = (package.into(), at.span());
        Self { ecosystem, package, span, is_type_only: false, is_doubtful: false }
    }

    /// Whether this needs its package in every way that the other does.
    pub fn covers(&self, other: &Self) -> bool {
        (self.is_doubtful, self.is_type_only) <= (other.is_doubtful, other.is_type_only)
    }
}

impl FileFacts {
    /// Whether it has a say in what other files can import.
    pub fn is_setting(&self) -> bool {
        self.manifest.is_some()
            || !self.provides.is_empty()
            || self.base_url.is_some()
            || !self.extends.is_empty()
            || self.is_lax
    }

    /// Of several imports of one package, the one that needs it most stands for all.
    pub fn add_use(&mut self, used: Use) {
        match self.uses.iter_mut().find(|known| known.package == used.package) {
            Some(known) if known.covers(&used) => {}
            Some(known) => *known = used,
            None => self.uses.push(used),
        }
    }

    pub fn use_of(&self, package: &str) -> Option<&Use> {
        self.uses.iter().find(|used| used.package == package)
    }

    /// Whether its manifest declares what has one of these keys.
    pub fn declares(&self, keys: &[u64]) -> bool {
        keys.iter().any(|key| self.declared.contains(key))
    }

    /// Whether it provides a package, or anything within one.
    pub fn provides(&self, package: &str) -> bool {
        self.provides.iter().any(|pattern| {
            let fixed = pattern.split('*').next().unwrap_or_default();
            let is_prefix = fixed.len() < pattern.len() && !fixed.is_empty();
            is_prefix && package.starts_with(fixed)
                || fixed
                    .strip_prefix(package)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
                || package.strip_prefix(fixed).is_some_and(|rest| rest.starts_with('/'))
        })
    }
}

/// Whether a `try` stands ready for the import to fail.
pub fn is_guarded(import: Node) -> bool {
    let mut around = import.ancestors().take_while(|above| !above.is(Class::Function));
    around.any(|above| above.is(Class::Try) && above.child(Field::Catch).is_some())
}
