//! An import that no manifest provides fails on a clean install, or names a package that anyone
//! may register.

mod cargo;
mod distributions;
mod facts;
mod npm;
mod orphans;
mod project;
mod python;

use lmp_rule::prelude::*;
use lmp_shared_index::{Index, hash};

use facts::{FileFacts, Use};
use project::{Project, SETTINGS, SOURCES, Verdict};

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
        orphans::report(change, &base, &head, report);
    }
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
