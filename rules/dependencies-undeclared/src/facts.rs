//! What one file takes from packages, and what it provides to other files.

use lmp_rule::prelude::*;
use lmp_shared_manifests::Manifest;

use crate::{cargo, npm, python};

#[derive(Default, Facts)]
pub struct FileFacts {
    /// One for each package.
    pub uses: Vec<Use>,
    pub manifest: Option<Manifest>,
    /// Names that resolve without a dependency, a `*` standing for anything: aliases, ambient
    /// modules, a library's own name.
    pub provides: Vec<String>,
    /// A tsconfig's `baseUrl`.
    pub base_url: Option<String>,
    /// The configurations that a tsconfig extends.
    pub extends: Vec<String>,
    /// It makes names resolve in a way that cannot be read here.
    pub is_lax: bool,
}

#[derive(Facts)]
pub struct Use {
    pub package: String,
    pub span: Span,
    pub is_type_only: bool,
    /// The code copes without it, or the name may be no package at all.
    pub is_doubtful: bool,
}

impl FileFacts {
    pub fn gather(file: File) -> Self {
        let mut facts = Self { manifest: Manifest::read(file), ..Self::default() };
        match file.language() {
            Language::JavaScript | Language::TypeScript => npm::read_source(file, &mut facts),
            Language::Json => npm::read_settings(file, &mut facts),
            Language::Rust => cargo::read_source(file, &mut facts),
            Language::Toml if file.name() == "Cargo.toml" => cargo::read_manifest(file, &mut facts),
            Language::Python => python::read_source(file, &mut facts),
            // A Conda environment names packages of another registry.
            Language::Yaml => facts.is_lax = true,
            _ => {}
        }
        // Such files are data for a test or a generator, and are never installed or run in place.
        let is_sample = |folder: &str| {
            matches!(
                folder.trim_matches('_'),
                "fixtures" | "fixture" | "testdata" | "testfixtures" | "templates"
            )
        };
        if !facts.uses.is_empty() && file.path().split('/').any(is_sample) {
            facts.uses.iter_mut().for_each(|used| used.is_doubtful = true);
        }
        facts
    }

    pub fn is_empty(&self) -> bool {
        self.uses.is_empty()
            && self.manifest.is_none()
            && self.provides.is_empty()
            && self.base_url.is_none()
            && self.extends.is_empty()
            && !self.is_lax
    }

    /// Of several imports of one package, the one that needs it most stands for all.
    pub fn add_use(&mut self, package: &str, at: Node, is_type_only: bool, is_doubtful: bool) {
        let used = Use { package: package.into(), span: at.span(), is_type_only, is_doubtful };
        match self.uses.iter_mut().find(|known| known.package == package) {
            Some(known)
                if (known.is_doubtful, known.is_type_only) > (is_doubtful, is_type_only) =>
            {
                *known = used
            }
            Some(_) => {}
            None => self.uses.push(used),
        }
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

/// Whether a list of words separated by spaces holds one.
pub fn is_listed(list: &str, word: &str) -> bool {
    // Cheaper than splitting, which matters for every import of every file.
    let (list, word) = (list.as_bytes(), word.as_bytes());
    let Some(first) = word.first() else { return false };
    let mut at = 0;
    while at < list.len() {
        let rest = &list[at..];
        if rest[0] == *first
            && rest.starts_with(word)
            && rest.get(word.len()).is_none_or(|next| *next == b' ')
        {
            return true;
        }
        at += rest.iter().position(|byte| *byte == b' ').unwrap_or(rest.len()) + 1;
    }
    false
}
