//! The bundled Minds that `lmp init` suggests: those for the languages that a project is written in.

use std::fmt;
use std::path::Path;

use anyhow::Result;
use lmp_policy::Policy;
use lmp_tree::{Language, Role, classify};
use serde::Serialize;

const MINDS: [(Language, &str); 6] = [
    (Language::TypeScript, "typescript-minimal"),
    (Language::Python, "python-service"),
    (Language::Rust, "rust-defensive"),
    (Language::Go, "go-service"),
    (Language::Java, "java-service"),
    (Language::CSharp, "dotnet-service"),
];

/// A language with under a tenth of the source files is taken to be there for tools or examples.
const MINOR_SHARE: usize = 10;

#[derive(Default, Serialize)]
#[serde(transparent)]
pub struct FittingMinds(Vec<&'static str>);

impl FittingMinds {
    /// Leaves out what the policy already has.
    pub fn find(root: &Path, policy: &Policy) -> Result<Self> {
        let files = lmp_scope::Workspace::open(root)?.working_tree()?;
        let classes = files.entries()?.iter().map(|entry| classify(entry.path.as_str()));
        let languages: Vec<Language> = classes
            .filter(|class| class.role == Role::Source)
            .map(|class| class.language)
            .collect();
        let is_major = |language| {
            let count = languages.iter().filter(|other| **other == language).count();
            count > 0 && count * MINOR_SHARE >= languages.len()
        };
        let is_covered = |name| policy.mind(name).is_some() || policy.mind("strict").is_some();
        let fitting =
            MINDS.iter().filter(|(language, name)| is_major(*language) && !is_covered(name));
        Ok(Self(fitting.map(|(_, name)| *name).collect()))
    }
}

impl fmt::Display for FittingMinds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return Ok(());
        }
        writeln!(f, "Stricter Minds fit this project's languages. To add them:")?;
        writeln!(f, "  lmp init --mind {}", self.0.join(","))
    }
}
