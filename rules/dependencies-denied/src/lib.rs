//! A team decides once that a package is not wanted, and need not say so in every review.

use lmp_rule::prelude::*;
use lmp_shared_manifests::{Ecosystem, Manifest, PATHS};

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
}

#[rule(id = "dependencies.denied", on = files().paths(PATHS))]
fn check(file: File, options: &Options, report: &mut Report) {
    let Some(manifest) = Manifest::read(file) else { return };
    let registry = match manifest.ecosystem {
        Ecosystem::Npm => Registry::Npm,
        Ecosystem::Cargo => Registry::Cargo,
        Ecosystem::Python => Registry::Python,
    };
    let relevant =
        options.packages.iter().filter(|it| it.ecosystem.is_none_or(|own| own == registry));
    let denied: Vec<_> = relevant.map(|it| (manifest.ecosystem.normalize(&it.name), it)).collect();
    for dependency in &manifest.dependencies {
        let name = manifest.ecosystem.normalize(dependency.package());
        let Some((_, entry)) = denied.iter().find(|(pattern, _)| glob(pattern, &name)) else {
            continue;
        };
        let reason =
            entry.reason.as_ref().map_or_else(String::new, |reason| [": ", reason].concat());
        report
            .at(dependency.span)
            .key(name)
            .message(["`", dependency.package(), "` is a denied dependency", &reason].concat())
            .expected(entry.instead.as_deref().unwrap_or("a package that the team allows"));
    }
}
