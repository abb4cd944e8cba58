//! A team decides once that a package is not wanted, and need not say so in every review.

use lmp_rule::prelude::*;
use lmp_shared_manifests::{self as manifests, Changed, Ecosystem, Manifest, Role};

#[derive(Options)]
struct Options {
    /// The packages that no manifest may list.
    packages: Vec<Denied>,
}

#[derive(Options)]
struct Denied {
    /// Its name in the registry, or a glob such as `@old-scope/*`.
    name: String,
    /// The registry that the name belongs to. Default: any.
    ecosystem: Option<Registry>,
    /// Why it is denied.
    reason: Option<String>,
    /// What to use in its place.
    instead: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Options)]
enum Registry {
    Npm,
    Cargo,
    Python,
    Go,
    Maven,
    Nuget,
}

struct DenyList;

#[rule(id = "dependencies.denied")]
impl ChangeRule for DenyList {
    type Options = Options;
    type Facts = Manifest;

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
        for side in [Side::Base, Side::Head].into_iter().filter(|_| !options.packages.is_empty()) {
            let changed = Changed::on(change, side);
            for (path, manifest) in changed.manifests {
                check(side, path, manifest, options, report);
            }
            for path in changed.unreadable.iter().filter(|_| side == Side::Head) {
                manifests::report_unreadable(change, path, report);
            }
        }
    }
}

fn check(
    side: Side,
    path: &str,
    manifest: &Manifest,
    options: &Options,
    report: &mut ChangeReport,
) {
    let registry = match manifest.ecosystem {
        Ecosystem::Npm => Registry::Npm,
        Ecosystem::Cargo => Registry::Cargo,
        Ecosystem::Python => Registry::Python,
        Ecosystem::Go => Registry::Go,
        Ecosystem::Maven => Registry::Maven,
        Ecosystem::NuGet => Registry::Nuget,
    };
    let relevant =
        options.packages.iter().filter(|it| it.ecosystem.is_none_or(|own| own == registry));
    let denied: Vec<_> = relevant.map(|it| (manifest.ecosystem.normalize(&it.name), it)).collect();
    for dependency in manifest.dependencies.iter().filter(|it| !it.is_constraint()) {
        let name = manifest.ecosystem.normalize(dependency.package());
        // A Go module's major version is part of its path.
        let unversioned = match name.rsplit_once("/v") {
            Some((module, major)) if registry == Registry::Go && major.parse::<u32>().is_ok() => {
                module
            }
            _ => &name,
        };
        let is_it = |pattern: &str| {
            glob(pattern, &name) || unversioned != name && glob(pattern, unversioned)
        };
        let Some((_, entry)) = denied.iter().find(|(pattern, _)| is_it(pattern)) else { continue };
        let reason =
            entry.reason.as_ref().map_or_else(String::new, |reason| [": ", reason].concat());
        let finding = report
            .at(side, path, dependency.span)
            .key(name)
            .message(["`", dependency.package(), "` is a denied dependency", &reason].concat())
            .expected(entry.instead.as_deref().unwrap_or("a package that the team allows"));
        // Only dropping the package that needs it would remove it.
        if dependency.role == Role::Transitive {
            finding.uncertain();
        }
    }
}
