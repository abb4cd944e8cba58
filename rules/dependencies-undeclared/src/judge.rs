//! Decides whether an import that the settings do not provide is the change's doing, and why.
//!
//! An import is asked these questions in turn, and the first answer stands:
//!
//! | Question | Then |
//! |---|---|
//! | Did the file already import it without a declaration? | nothing |
//! | Did the change remove its declaration? | required, unless it is still installed |
//! | Is it the runner that the base sets up for this file of tests? | nothing |
//! | Does a dependency that nothing else accounts for have a name like it? | nothing, or advice |
//! | Does another file of the base import it without a declaration? | nothing |
//! | Is it declared elsewhere, locked, installed by a script, or imported at all? | advice |
//! | Otherwise | required |

use std::cell::OnceCell;

use lmp_rule::prelude::*;
use lmp_shared_index::{Cache, Index, hash, mix};
use lmp_shared_manifests::{Ecosystem, Format, Role, path};

use crate::cause::Cause;
use crate::facts::{FileFacts, Use, Verdict};
use crate::installed::Installed;
use crate::names::{self, Likeness};
use crate::project::{Around, Loaded, Project, manifests};
use crate::{distributions, ecosystems};

/// A file that imports something.
#[derive(Clone, Copy)]
pub struct Importer<'a> {
    pub path: &'a str,
    pub facts: &'a FileFacts,
}

pub struct Judge<'a> {
    change: &'a Change<FileFacts>,
    pub base: &'a Project<'a>,
    pub head: &'a Project<'a>,
    ecosystem: Ecosystem,
    installed: Installed<'a>,
    verdicts: Cache<Verdict>,
    precedents: Cache<Option<Precedent>>,
    imported: OnceCell<Imported<'a>>,
    spare: Cache<Option<&'static str>>,
    accounted: Cache<bool>,
    ambient: OnceCell<Vec<&'static Loaded>>,
}

/// The base's strongest import of a name.
#[derive(Clone, Copy)]
enum Precedent {
    /// It needs the package, and declares it no more than the change does.
    Relied,
    /// It is in this file, and is declared there, optional, or under no manifest.
    Seen(&'static str),
}

/// All that the changed files import on the head side.
#[derive(Default)]
struct Imported<'a> {
    keys: Index,
    packages: Vec<&'a str>,
}

impl<'a> Importer<'a> {
    pub fn of(version: &'a Version<FileFacts>) -> Option<Self> {
        Some(Self { path: &version.path, facts: version.facts.as_ref()? })
    }
}

impl From<&'static Loaded> for Importer<'static> {
    fn from(file: &'static Loaded) -> Self {
        Self { path: &file.path, facts: &file.facts }
    }
}

impl<'a> Judge<'a> {
    pub fn new(
        change: &'a Change<FileFacts>,
        base: &'a Project<'a>,
        head: &'a Project<'a>,
    ) -> Self {
        Self {
            change,
            base,
            head,
            ecosystem: head.ecosystem,
            installed: Installed::new(head),
            verdicts: Cache::default(),
            precedents: Cache::default(),
            imported: OnceCell::new(),
            spare: Cache::default(),
            accounted: Cache::default(),
            ambient: OnceCell::new(),
        }
    }

    /// Whether all is well with an import on the head side, as it is with most. The caller looks up
    /// the settings `around` the file once for all of its imports.
    pub fn is_declared(&self, around: Around, file: Importer, used: &Use) -> bool {
        self.verdict_under(around, Side::Head, file, used) == Verdict::Declared
    }

    /// What is wrong with an import on the head side, if anything. `before` is the same file on the
    /// base side.
    pub fn judge(&self, file: Importer, used: &Use, before: Option<Importer>) -> Option<Cause<'_>> {
        let verdict = self.verdict(Side::Head, file, used);
        if verdict == Verdict::Declared {
            return None;
        }
        let old = before.and_then(|it| Some((it, it.facts.use_of(&used.package)?)));
        let was = old.map(|(file, used)| self.verdict(Side::Base, file, used));
        // Deleting or emptying the manifest must not switch the rule off for what is new.
        let is_managed = verdict != Verdict::Unmanaged
            || old.is_none()
                && self.change.has_base
                && self.verdict(Side::Base, file, used) == Verdict::Missing;
        let is_old = was != Some(Verdict::Declared) && old.is_some_and(|(_, old)| old.covers(used));
        if !is_managed || is_old {
            return None;
        }

        if let Some(manifest) =
            self.removed_from(file.path, &used.package).filter(|_| verdict == Verdict::Missing)
        {
            return Some(
                self.still_installed(file.path, &used.package).unwrap_or(Cause::Removed(manifest)),
            );
        }
        if file.facts.is_test
            && self.ecosystem == Ecosystem::Python
            && ecosystems::is_runner_of(self.established(), file.path, &used.package)
        {
            return None;
        }
        let alike = self.unaccounted_alike(file.path, &used.package);
        if alike.is_some_and(|(name, likeness)| {
            likeness == Likeness::Part || self.is_new(file.path, name)
        }) {
            return None;
        }
        // What the file itself had and has lost, such as an alias or a local module, is no precedent.
        let precedent =
            (was != Some(Verdict::Declared)).then(|| self.precedent(file.path, used)).flatten();
        let seen = match precedent {
            Some(Precedent::Relied) => return None,
            Some(Precedent::Seen(_)) if used.is_doubtful => return None,
            Some(Precedent::Seen(path)) => Some(Cause::Precedent(path)),
            None => None,
        };
        let cause = self
            .elsewhere(&used.package)
            .or_else(|| self.installed(file.path, &used.package))
            .or(seen)
            .or_else(|| self.may_be_implied(file.path, &used.package).then_some(Cause::Implied))
            .or_else(|| self.unreadable(file.path))
            .or_else(|| {
                alike
                    .map(|(name, _)| name)
                    .or_else(|| self.spare(file.path, &used.package))
                    .map(Cause::Perhaps)
            })
            .or_else(|| {
                (verdict == Verdict::Unsure || self.is_ambient(&used.package))
                    .then_some(Cause::Unsure)
            });
        Some(cause.unwrap_or(Cause::Missing))
    }

    fn verdict(&self, side: Side, file: Importer, used: &Use) -> Verdict {
        self.verdict_under(self.project(side).around(file.path), side, file, used)
    }

    fn verdict_under(&self, around: Around, side: Side, file: Importer, used: &Use) -> Verdict {
        // Files under the same settings get the same answer, unless one is its own manifest.
        let own = if file.facts.manifest.is_some() { file.path } else { "" };
        let manner = [side == Side::Base, used.is_type_only, used.is_doubtful].map(u64::from);
        let question = mix(hash(&[own, &used.package]), around.as_ptr().addr() as u64);
        let key = manner.into_iter().fold(question, mix);
        self.verdicts.get(key, || ecosystems::verdict(self.project(side), around, file.facts, used))
    }

    fn project(&self, side: Side) -> &'a Project<'a> {
        if side == Side::Base { self.base } else { self.head }
    }

    /// The project without the change, which cannot vouch for its own imports.
    fn established(&self) -> &'a Project<'a> {
        if self.change.has_base { self.base } else { self.head }
    }

    /// The manifest above the file that declared the package on the base side.
    fn removed_from(&self, file: &str, package: &str) -> Option<&'static str> {
        let keys = names::import_keys(self.ecosystem, package);
        let had = self.base.around(file).iter().filter(|it| it.facts.declares(&keys));
        let lost = |old: &&&Loaded| {
            let direct = old.facts.manifest.iter().flat_map(|it| it.with_role(Role::Direct));
            self.head
                .load(&old.path)
                .is_none_or(|new| !new.is_unreadable && !new.facts.declares(&keys))
                && direct.into_iter().any(|it| names::provides(self.ecosystem, &it.name, package))
        };
        had.into_iter().find(lost).map(|it| it.path.as_str())
    }

    /// Why an import goes on working after its declaration was removed.
    fn still_installed(&self, file: &str, package: &str) -> Option<Cause<'_>> {
        // A lockfile that the change left alone still lists what was removed.
        let is_stale = |lockfile| !self.change.side(Side::Head).any(|it| it.path == lockfile);
        if self.installed.lockfile(file).is_some_and(is_stale) || !self.installed.is_flat(file) {
            return None;
        }
        self.elsewhere(package).or_else(|| self.installed(file, package))
    }

    fn elsewhere(&self, package: &str) -> Option<Cause<'_>> {
        let manifest =
            self.head.everywhere().declaring(&names::import_keys(self.ecosystem, package))?;
        Some(Cause::Elsewhere(&manifest.path))
    }

    fn installed(&self, file: &str, package: &str) -> Option<Cause<'_>> {
        let lockfile = self.installed.lockfile(file);
        if let Some(lockfile) = lockfile.filter(|it| self.installed.locks(it, package)) {
            return self.installed.is_flat(file).then_some(Cause::InstalledBy(lockfile));
        }
        if self.ecosystem != Ecosystem::Python {
            return None;
        }
        let is_implied =
            lockfile.is_none() && distributions::is_implied(package, &self.declared(file));
        is_implied
            .then_some(Cause::Implied)
            .or_else(|| self.installed.script_for(package).map(Cause::InstalledBy))
    }

    /// Without a lockfile, nothing says what an unfamiliar distribution brings.
    fn may_be_implied(&self, file: &str, package: &str) -> bool {
        self.ecosystem == Ecosystem::Python
            && self.installed.lockfile(file).is_none()
            && distributions::may_be_implied(package, &self.declared(file))
    }

    fn declared(&self, file: &str) -> Vec<String> {
        let direct = manifests(self.head.around(file)).flat_map(|it| it.with_role(Role::Direct));
        direct.map(|it| self.ecosystem.normalize(&it.name)).collect()
    }

    fn unreadable(&self, file: &str) -> Option<Cause<'_>> {
        let mut around = self.head.around(file).iter();
        let manifest = around.find(|it| it.is_unreadable && Format::of(&it.path).is_some())?;
        Some(Cause::Unreadable(&manifest.path))
    }

    /// Whether a declaration file describes the module, which may then be a virtual one. The
    /// change's own does not count: it is how a compiler is made to accept an invented package.
    fn is_ambient(&self, package: &str) -> bool {
        let project = self.established();
        let declarations = || {
            let paths = project.mentioning("", "**/*.d.{ts,mts,cts}", &["declare module".into()]);
            paths.iter().filter_map(|path| project.load(path)).collect()
        };
        self.ecosystem == Ecosystem::Npm
            && self.ambient.get_or_init(declarations).iter().any(|it| it.facts.provides(package))
    }

    fn precedent(&self, file: &str, used: &Use) -> Option<Precedent> {
        if !self.change.has_base {
            return None;
        }
        self.precedents.get(hash(&[&used.package]), || {
            let mut paths = self.base.sources_mentioning("", std::slice::from_ref(&used.package));
            // A neighbour is the likeliest to settle it, and each file that is loaded must be parsed.
            let near = paths.partition_point(|path| path.as_str() < path::folder(file));
            paths.rotate_left(near);
            let mut seen = None;
            for other in paths.iter().filter_map(|path| self.base.load(path)) {
                let Some(old) = other.facts.use_of(&used.package) else { continue };
                match self.verdict(Side::Base, other.into(), old) {
                    Verdict::Missing | Verdict::Unsure if !old.is_doubtful => {
                        return Some(Precedent::Relied);
                    }
                    _ => seen = seen.or(Some(Precedent::Seen(&other.path))),
                }
            }
            seen
        })
    }

    /// A dependency whose name is like the import's, and which no other import accounts for.
    fn unaccounted_alike(&self, file: &str, package: &str) -> Option<(&'static str, Likeness)> {
        let unfamiliar = self.head.around(file).iter().flat_map(|it| &it.facts.unfamiliar);
        let mut alike = unfamiliar.filter_map(|name| {
            Some((name.as_str(), names::likeness(self.ecosystem, name, package)?))
        });
        let found = alike.find(|(name, _)| !self.is_accounted_for(name, package))?;
        (!self.is_own_package(file, package)).then_some(found)
    }

    /// Whether the name is known to be a package in its own right, and so no other's module.
    fn is_own_package(&self, file: &str, package: &str) -> bool {
        match self.ecosystem {
            Ecosystem::Python => distributions::is_known_module(package),
            _ => self.installed.lockfile(file).is_some_and(|it| self.installed.locks(it, package)),
        }
    }

    /// Whether the change or the base already imports a dependency, by another name than `package`.
    fn is_accounted_for(&self, dependency: &str, package: &str) -> bool {
        self.accounted.get(hash(&[dependency, package]), || {
            let keys = names::dependency_keys(self.ecosystem, dependency);
            if keys.iter().any(|key| self.imported().keys.contains(*key)) {
                return true;
            }
            let words: Vec<String> = match self.ecosystem {
                Ecosystem::Python => names::telling_words(dependency)
                    .flat_map(|word| [["import ", word].concat(), ["from ", word].concat()])
                    .collect(),
                _ => names::import_names(self.ecosystem, dependency),
            };
            let paths = self.base.sources_mentioning("", &words);
            let mut uses =
                paths.iter().filter_map(|it| self.base.load(it)).flat_map(|it| &it.facts.uses);
            uses.any(|used| {
                used.package != package
                    && (names::import_keys(self.ecosystem, &used.package)
                        .iter()
                        .any(|it| keys.contains(it))
                        || names::likeness(self.ecosystem, dependency, &used.package).is_some())
            })
        })
    }

    fn is_new(&self, file: &str, dependency: &str) -> bool {
        !self
            .base
            .around(file)
            .iter()
            .flat_map(|it| &it.facts.unfamiliar)
            .any(|it| it == dependency)
    }

    /// A dependency that the change adds and seems not to import, so it may be this import's.
    fn spare(&self, file: &str, package: &str) -> Option<&'static str> {
        let around = self.head.around(file);
        let spare = self.spare.get(hash(&[&around.first()?.path]), || {
            let Imported { keys, packages } = self.imported();
            let unfamiliar = around.iter().flat_map(|it| &it.facts.unfamiliar);
            unfamiliar.map(String::as_str).find(|name| {
                self.is_new(file, name)
                    && !names::dependency_keys(self.ecosystem, name)
                        .iter()
                        .any(|key| keys.contains(*key))
                    && !packages
                        .iter()
                        .any(|it| names::likeness(self.ecosystem, name, it).is_some())
            })
        });
        spare.filter(|_| !self.is_own_package(file, package))
    }

    fn imported(&self) -> &Imported<'a> {
        self.imported.get_or_init(|| {
            let mut imported = Imported::default();
            let files = self.change.side(Side::Head).filter_map(|it| it.facts.as_ref());
            for used in files.flat_map(|it| &it.uses).filter(|it| it.ecosystem == self.ecosystem) {
                if names::import_keys(self.ecosystem, &used.package)
                    .iter()
                    .any(|key| imported.keys.add(*key))
                {
                    imported.packages.push(&used.package);
                }
            }
            imported
        })
    }
}
