//! Imports in unchanged files whose declaration the change removes.

use lmp_rule::prelude::*;
use lmp_shared_index::{Index, hash};
use lmp_shared_manifests::Ecosystem;

use crate::facts::FileFacts;
use crate::project::{Project, Verdict, folder, provides};
use crate::{describe, uses};

/// Reports the first import of each package, which is enough to restore it.
pub fn report(
    change: &Change<FileFacts>,
    base: &Project,
    head: &Project,
    report: &mut ChangeReport,
) {
    let removals: Vec<Removal> = change.files.iter().filter_map(Removal::of).collect();
    let (mut changed, mut reported) = (Index::default(), Index::default());
    for version in change.side(Side::Head).filter(|_| !removals.is_empty()) {
        changed.add(hash(&[&version.path]));
    }
    for mut removal in removals {
        let scope = folder(removal.manifest).trim_end_matches("requirements/");
        for path in head.list(scope, removal.sources()) {
            // Reading a file costs far less than parsing it for its facts.
            let is_suspect = !changed.contains(hash(&[&path]))
                && change
                    .read(Side::Head, &path)
                    .is_some_and(|text| removal.is_mentioned_in(&text));
            let Some(version) = is_suspect.then(|| change.version(Side::Head, &path)).flatten()
            else {
                continue;
            };
            for used in uses(&version) {
                if removal.provided(&used.package)
                    && head.verdict(&version, used) != Verdict::Declared
                    && base.verdict(&version, used) == Verdict::Declared
                    && reported.add(hash(&[scope, &used.package]) ^ u64::from(used.is_doubtful))
                {
                    let finding = describe(Side::Head, &version, used, report);
                    let problem = "` is still imported, but was removed from ";
                    finding.message(["`", &used.package, problem, removal.manifest].concat());
                    if used.is_doubtful {
                        finding.uncertain();
                    }
                }
            }
        }
    }
}

/// The dependencies that one manifest no longer has.
struct Removal<'a> {
    manifest: &'a str,
    ecosystem: Ecosystem,
    names: Vec<&'a str>,
    /// Words that are known to name none of them.
    unrelated: Index,
}

impl<'a> Removal<'a> {
    fn of(file: &'a ChangedFile<FileFacts>) -> Option<Self> {
        let manifest = |side| file.side(side)?.facts.as_ref()?.manifest.as_ref();
        let direct = |side| {
            let all = manifest(side).into_iter().flat_map(|manifest| &manifest.dependencies);
            all.filter(|it| !it.is_indirect).map(|it| it.name.as_str())
        };
        let before = manifest(Side::Base).filter(|manifest| !manifest.is_compiled)?;
        let mut kept = Index::default();
        direct(Side::Head).for_each(|name| _ = kept.add(hash(&[name])));
        let names: Vec<&str> =
            direct(Side::Base).filter(|name| !kept.contains(hash(&[name]))).collect();
        let is_known = file.head.as_ref().is_none_or(|head| head.analysed);
        (is_known && !names.is_empty()).then_some(Self {
            manifest: &file.base.as_ref()?.path,
            ecosystem: before.ecosystem,
            names,
            unrelated: Index::default(),
        })
    }

    fn sources(&self) -> &'static str {
        match self.ecosystem {
            Ecosystem::Npm => "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}",
            Ecosystem::Cargo => "**/*.rs",
            Ecosystem::Python => "**/*.py",
        }
    }

    /// Whether one of them was imported by this name.
    fn provided(&mut self, package: &str) -> bool {
        let key = hash(&[package]);
        if self.unrelated.contains(key) {
            return false;
        }
        let found = self.names.iter().any(|name| provides(self.ecosystem, name, package));
        if !found {
            self.unrelated.add(key);
        }
        found
    }

    fn is_mentioned_in(&mut self, text: &str) -> bool {
        let is_break = |next: char| !next.is_ascii_alphanumeric() && next != '_';
        match self.ecosystem {
            Ecosystem::Npm => self.names.iter().any(|name| text.contains(name)),
            Ecosystem::Cargo => {
                self.names.iter().any(|name| text.contains(name.split('-').next().unwrap_or(name)))
            }
            Ecosystem::Python => {
                let imports = text.split('\n').filter(|line| line.contains("import"));
                imports
                    .flat_map(|line| line.split(is_break))
                    .any(|word| !word.is_empty() && self.provided(word))
            }
        }
    }
}
