//! Each dependency is code that the team runs without having read it.

use lmp_rule::prelude::*;
use lmp_shared_index::{Index, hash, mix};
use lmp_shared_manifests::{Dependency, Manifest, PATHS, Source};

#[derive(Options)]
struct Options {
    /// How many packages a change may add without a finding.
    #[option(default = 0)]
    budget: u32,
    /// Globs of package names that are always welcome.
    allow: Vec<String>,
}

struct Added;

#[rule(id = "dependencies.added")]
impl ChangeRule for Added {
    type Options = Options;
    type Facts = Manifest;
    const NEEDS_BASE: bool = true;

    fn triggers(_: &Options) -> Vec<Trigger> {
        vec![files().paths(PATHS)]
    }

    fn context(_: &Options) -> Vec<String> {
        PATHS.map(String::from).into()
    }

    fn check_file(file: File, _: &Options, _: &mut Report) -> Option<Manifest> {
        Manifest::read(file)
    }

    fn check_change(change: &Change<Manifest>, options: &Options, report: &mut ChangeReport) {
        let mut known = Known::default();
        change.side(Side::Base).for_each(|version| known.learn(version, true));
        change.side(Side::Head).for_each(|version| known.learn(version, false));

        let mut candidates = Vec::new();
        for file in
            change.files.iter().filter(|file| file.base.as_ref().is_none_or(|base| base.analysed))
        {
            let Some(Version { path, facts: Some(manifest), .. }) = &file.head else { continue };
            if manifest.is_compiled {
                continue;
            }
            let is_allowed =
                |it: &Dependency| options.allow.iter().any(|name| glob(name, it.package()));
            let outside = manifest
                .dependencies
                .iter()
                .filter(|it| it.source != Source::Local && !is_allowed(it));
            candidates.extend(outside.map(|it| (path, it, key(manifest, it.package()))));
        }
        candidates.retain(|(_, dependency, key)| !known.has(*key, dependency.source));
        if candidates.is_empty() {
            return;
        }
        // What another package of the workspace already uses is not new to the team.
        for path in PATHS.iter().flat_map(|glob| change.list(Side::Base, glob)) {
            change.version(Side::Base, &path).inspect(|version| known.learn(version, true));
        }
        candidates.retain(|(_, dependency, key)| !known.has(*key, dependency.source));

        let mut seen = Index::default();
        candidates.retain(|(_, dependency, key)| seen.add(mix(*key, dependency.source as u64)));
        let count = candidates.iter().filter(|(.., key)| !known.0.contains(*key)).count();
        for (path, dependency, _) in candidates {
            let (problem, expected) = match dependency.source {
                Source::Wildcard => ("accepts any version", "a range of versions that were tested"),
                Source::Remote => {
                    ("comes from a Git repository or a URL", "a release from the registry")
                }
                _ if count > options.budget as usize => (
                    "is a new dependency, and nobody has checked that it exists or is the one meant",
                    "what the project or the standard library already has",
                ),
                _ => continue,
            };
            let message = ["`", dependency.package(), "` ", problem].concat();
            let finding = report.at(Side::Head, path, dependency.span);
            finding.key(message.as_str()).message(message).expected(expected);
            if dependency.source != Source::Wildcard {
                finding.needs_approval();
            }
        }
    }
}

/// The workspace's own packages and the base's dependencies, each with the sources that it has.
#[derive(Default)]
struct Known(Index);

impl Known {
    fn learn(&mut self, version: &Version<Manifest>, with_dependencies: bool) {
        let Some(manifest) = &version.facts else { return };
        if let Some(name) = &manifest.name {
            // npm and Yarn workspaces refer to a sibling by `*`.
            self.0.insert(key(manifest, name), Source::Wildcard as usize);
        }
        for dependency in manifest.dependencies.iter().filter(|_| with_dependencies) {
            self.0.insert(key(manifest, dependency.package()), dependency.source as usize);
        }
    }

    fn has(&self, key: u64, source: Source) -> bool {
        let sources = self.0.get(key);
        sources.contains(&(source as usize)) || source == Source::Registry && !sources.is_empty()
    }
}

fn key(manifest: &Manifest, name: &str) -> u64 {
    mix(hash(&[&manifest.ecosystem.normalize(name)]), manifest.ecosystem as u64)
}
