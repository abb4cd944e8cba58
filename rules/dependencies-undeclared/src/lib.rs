//! An import that no manifest provides fails on a clean install, or names a package that anyone
//! may register.

mod cargo;
mod distributions;
mod facts;
mod npm;
mod project;
mod python;

use lmp_rule::prelude::*;
use lmp_shared_index::{Index, hash};
use lmp_shared_manifests::Ecosystem;

use facts::{FileFacts, Use};
use project::{Project, SETTINGS, SOURCES, Verdict, folder};

#[derive(Options)]
struct Options {
    /// Globs of package names that something other than a manifest provides, such as a runtime.
    provided: Vec<String>,
}

struct Undeclared;

#[rule(id = "dependencies.undeclared")]
impl ChangeRule for Undeclared {
    type Options = Options;
    type Facts = FileFacts;

    fn triggers(_: &Options) -> Vec<Trigger> {
        vec![
            classes([Class::Import]),
            calls(["require"]).languages(Language::ECMASCRIPT),
            kinds([Kind::Path]).languages([Language::Rust]),
            kinds([Kind::TSModuleDeclaration]),
            files().paths(SETTINGS),
        ]
    }

    fn context(_: &Options) -> Vec<String> {
        SETTINGS.iter().chain(&[SOURCES]).map(|&glob| glob.into()).collect()
    }

    fn check_file(file: File, options: &Options, _: &mut Report) -> Option<FileFacts> {
        let mut facts = FileFacts::gather(file);
        facts.uses.retain(|used| !options.provided.iter().any(|name| glob(name, &used.package)));
        (!facts.is_empty()).then_some(facts)
    }

    fn check_change(change: &Change<FileFacts>, _: &Options, report: &mut ChangeReport) {
        let (base, head) = (Project::new(change, Side::Base), Project::new(change, Side::Head));
        let mut missing = Vec::new();
        for file in &change.files {
            let Some(version) = &file.head else { continue };
            for used in uses(version) {
                let verdict = head.verdict(version, used);
                if verdict != Verdict::Declared {
                    missing.push((file, version, used, verdict));
                }
            }
        }

        // The base is judged only if the head has something to be matched with.
        let mut already_missing = Index::default();
        for version in change.side(Side::Base).filter(|_| !missing.is_empty()) {
            for used in
                uses(version).filter(|used| base.verdict(version, used) != Verdict::Declared)
            {
                already_missing.add(hash(&[&used.package]));
                describe(Side::Base, version, used, report);
            }
        }
        for (file, version, used, verdict) in missing {
            let was_declared = file.base.is_some() && base.names(version, used);
            let finding = describe(Side::Head, version, used, report);
            // What the project already imported this way evidently comes from somewhere.
            let is_doubtful =
                verdict == Verdict::Unsure || already_missing.contains(hash(&[&used.package]));
            if is_doubtful && (!was_declared || used.is_doubtful) {
                finding.uncertain();
            }
        }
        report_orphans(change, &base, &head, report);
    }
}

/// Imports in unchanged files whose declaration the change removes; the first for each package.
fn report_orphans(
    change: &Change<FileFacts>,
    base: &Project,
    head: &Project,
    report: &mut ChangeReport,
) {
    let mut seen = Index::default();
    let shrunk = change.files.iter().filter_map(|file| Some((file.base.as_ref()?, removed(file)?)));
    for (manifest, (ecosystem, names)) in shrunk {
        if seen.add(0) {
            change.side(Side::Head).for_each(|version| _ = seen.add(hash(&[&version.path])));
        }
        let scope = folder(&manifest.path).trim_end_matches("requirements/");
        let extensions = match ecosystem {
            Ecosystem::Npm => "**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}",
            Ecosystem::Cargo => "**/*.rs",
            Ecosystem::Python => "**/*.py",
        };
        let mut reported = Index::default();
        for path in head.list(scope, extensions) {
            let unchanged =
                (!seen.contains(hash(&[&path]))).then(|| change.version(Side::Head, &path));
            let Some(version) = unchanged.flatten() else { continue };
            for used in uses(&version) {
                let provides = |name: &&str| project::provides(ecosystem, name, &used.package);
                if names.iter().any(provides)
                    && head.verdict(&version, used) != Verdict::Declared
                    && base.verdict(&version, used) == Verdict::Declared
                    && (used.is_doubtful || reported.add(hash(&[&used.package])))
                    && seen.add(hash(&[&path, &used.package]))
                {
                    let finding = describe(Side::Head, &version, used, report);
                    finding.message(format!(
                        "`{}` is still imported, but was removed from {}",
                        used.package, manifest.path
                    ));
                    if used.is_doubtful {
                        finding.uncertain();
                    }
                }
            }
        }
    }
}

/// The dependencies that a manifest no longer has, if there are any.
fn removed(file: &ChangedFile<FileFacts>) -> Option<(Ecosystem, Vec<&str>)> {
    let manifest = |side| file.side(side)?.facts.as_ref()?.manifest.as_ref();
    let (before, after) = (manifest(Side::Base)?, manifest(Side::Head));
    let mut kept = Index::default();
    for dependency in
        after.iter().flat_map(|after| &after.dependencies).filter(|it| !it.is_indirect)
    {
        kept.add(hash(&[&dependency.name]));
    }
    let direct = before.dependencies.iter().filter(|dependency| !dependency.is_indirect);
    let names = direct.map(|dependency| dependency.name.as_str());
    let gone: Vec<&str> = names.filter(|name| !kept.contains(hash(&[name]))).collect();
    (!gone.is_empty()).then_some((before.ecosystem, gone))
}

fn uses(version: &Version<FileFacts>) -> impl Iterator<Item = &Use> {
    version.facts.iter().flat_map(|facts| &facts.uses)
}

fn describe<'r>(
    side: Side,
    version: &Version<FileFacts>,
    used: &Use,
    report: &'r mut ChangeReport,
) -> &'r mut Finding {
    report
        .at(side, &version.path, used.span)
        .key(used.package.as_str())
        .message(format!("`{}` is imported, but no manifest declares it", used.package))
        .expected("an import of a package that the nearest manifest declares")
}
