//! Each dependency is code that the team runs without having read it.

use lmp_rule::prelude::*;
use lmp_shared_index::{Index, hash, mix};
use lmp_shared_manifests::{
    self as manifests, Changed, Dependency, Ecosystem, Manifest, Role, Source,
};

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
        manifests::triggers()
    }

    fn context(_: &Options) -> Vec<String> {
        manifests::context()
    }

    fn check_file(file: File, _: &Options, _: &mut Report) -> Option<Manifest> {
        manifests::read(file)
    }

    fn check_change(change: &Change<Manifest>, options: &Options, report: &mut ChangeReport) {
        let (base, head) = (Changed::on(change, Side::Base), Changed::on(change, Side::Head));
        for path in &head.unreadable {
            manifests::report_unreadable(change, path, report);
        }
        let mut known = Known::default();
        base.manifests.iter().for_each(|(_, manifest)| known.learn(manifest));
        head.manifests.iter().for_each(|(_, manifest)| known.learn_name(manifest));

        // Mending a broken manifest does not add what it already named.
        let broken: String =
            base.unreadable.iter().filter_map(|it| change.read(Side::Base, it)).collect();
        let mut candidates = candidates(change, &head, &known);
        candidates.retain(|it| {
            let Dependency { name, version, .. } = it.dependency;
            let is_old =
                broken.split('\n').any(|line| line.contains(name) && line.contains(version));
            !is_old && !options.allow.iter().any(|name| glob(name, it.dependency.package()))
        });

        // What another package of the workspace already uses is not new to the team.
        let mut ecosystems = Index::default();
        for ecosystem in
            candidates.iter().map(|it| it.ecosystem).filter(|it| ecosystems.add(*it as u64))
        {
            for path in ecosystem.manifests().iter().flat_map(|glob| change.list(Side::Base, glob))
            {
                let manifest = change.version(Side::Base, &path).and_then(|version| version.facts);
                manifest.inspect(|manifest| known.learn(manifest));
            }
        }
        let mut seen = Index::default();
        candidates.retain(|it| !known.has(it) && seen.add(it.identity()));

        let count = candidates.iter().filter(|it| !known.names.contains(it.key)).count();
        for candidate in candidates {
            describe(&candidate, count > options.budget as usize, report);
        }
    }
}

/// A dependency that the changed manifests did not have.
struct Candidate<'a> {
    path: &'a str,
    ecosystem: Ecosystem,
    dependency: &'a Dependency,
    key: u64,
}

impl<'a> Candidate<'a> {
    fn new(path: &'a str, ecosystem: Ecosystem, dependency: &'a Dependency) -> Self {
        Self { path, ecosystem, dependency, key: key(ecosystem, dependency.package()) }
    }

    /// The package, and where it comes from.
    fn identity(&self) -> u64 {
        mix(mix(self.key, self.dependency.source as u64), hash(&[&self.dependency.origin()]))
    }
}

fn candidates<'a>(
    change: &Change<Manifest>,
    head: &Changed<'a>,
    known: &Known,
) -> Vec<Candidate<'a>> {
    let mut found = Vec::new();
    for &(path, manifest) in &head.manifests {
        let all =
            manifest.dependencies.iter().map(|it| Candidate::new(path, manifest.ecosystem, it));
        let outside = all
            .filter(|it| it.dependency.source != Source::Local && !it.dependency.is_constraint());
        let before = found.len();
        found.extend(outside.filter(|it| !known.has(it)));

        // A pinned indirect package came with another, provided that some other was added or changed.
        let is_indirect = |it: &Candidate| it.dependency.role == Role::Transitive;
        if found[before..].iter().any(is_indirect) && could_bring_others(change, path, manifest) {
            found.retain(|it| it.path != path || !is_indirect(it));
        }
    }
    found
}

fn could_bring_others(change: &Change<Manifest>, path: &str, manifest: &Manifest) -> bool {
    let Some(before) = change.version(Side::Base, path).and_then(|version| version.facts) else {
        return true;
    };
    let (mut names, mut versions) = (Index::default(), Index::default());
    for dependency in &before.dependencies {
        names.add(hash(&[&dependency.name]));
        versions.add(hash(&[&dependency.name, &dependency.version]));
    }
    manifest.dependencies.iter().any(|it| {
        !versions.contains(hash(&[&it.name, &it.version]))
            && (it.role != Role::Transitive || names.contains(hash(&[&it.name])))
    })
}

fn describe(candidate: &Candidate, is_over_budget: bool, report: &mut ChangeReport) {
    let dependency = candidate.dependency;
    let (problem, expected, remediation) = match dependency.source {
        Source::Wildcard => (
            "accepts any version",
            "a range of versions that were tested",
            Some("Give it the range of versions that you tested."),
        ),
        Source::Remote => (
            "comes from a Git repository or a URL",
            "a release from the registry",
            Some("Depend on a release from the registry, or ask a person to approve this source."),
        ),
        _ if dependency.role == Role::Override => (
            "takes the place of another package",
            "the package that the dependencies ask for",
            Some("Remove the override, or ask a person to approve the replacement."),
        ),
        _ if is_over_budget => {
            ("is a new dependency", "what the project or the standard library already has", None)
        }
        _ => return,
    };
    let message = ["`", dependency.package(), "` ", problem].concat();
    let finding = report.at(Side::Head, candidate.path, dependency.span);
    finding.key([message.as_str(), &dependency.origin()].concat());
    finding.message(message).expected(expected);
    if let Some(remediation) = remediation {
        finding.remediation(remediation);
    }
    if dependency.source != Source::Wildcard {
        finding.needs_approval();
    }
}

/// The workspace's own packages and the base's dependencies.
#[derive(Default)]
struct Known {
    own: Index,
    names: Index,
    identities: Index,
}

impl Known {
    fn learn_name(&mut self, manifest: &Manifest) {
        if let Some(name) = &manifest.name {
            self.own.add(key(manifest.ecosystem, name));
        }
    }

    fn learn(&mut self, manifest: &Manifest) {
        self.learn_name(manifest);
        for dependency in manifest.dependencies.iter().filter(|it| !it.is_constraint()) {
            let old = Candidate::new("", manifest.ecosystem, dependency);
            self.names.add(old.key);
            self.identities.add(old.identity());
        }
    }

    fn has(&self, candidate: &Candidate) -> bool {
        self.identities.contains(candidate.identity())
            || match candidate.dependency.source {
                Source::Registry => {
                    self.own.contains(candidate.key) || self.names.contains(candidate.key)
                }
                // npm and Yarn workspaces refer to a sibling by `*`.
                Source::Wildcard => self.own.contains(candidate.key),
                _ => false,
            }
    }
}

fn key(ecosystem: Ecosystem, name: &str) -> u64 {
    mix(hash(&[&ecosystem.normalize(name)]), ecosystem as u64)
}
