//! Builds and tests the Minds that are about to be published.

use std::fs;
use std::path::{Path, PathBuf};

use lmp_engine::Engine;
use lmp_mind::Package;
use lmp_trust::DiskError;

use crate::build::{Components, SOURCE_FILE, build};
use crate::cases::run_fixtures;
use crate::error::Error;

/// The Mind in `folder`, or those in its folders, if all of them pass their fixtures. `tell` is
/// given each step and each note of a build.
pub fn build_all(
    engine: &Engine,
    folder: &Path,
    tell: impl Fn(&str),
) -> Result<Vec<Package>, Error> {
    let mut packages = Vec::<Package>::new();
    for source in sources(folder)? {
        let shown = source.display();
        tell(&format!("Building and testing {shown}"));
        let built = build(&source, engine.sandbox(), &Components::Bundled)?;
        built.notes.iter().for_each(|note| tell(&format!("note: {note}")));
        let mind = lmp_mind::accept_unsigned(built.package.files().clone())?;
        let rules = run_fixtures(engine, &mind, "");
        let failing = rules.iter().filter(|rule| rule.failed() > 0);
        let failing: Vec<_> = failing.map(|rule| rule.rule_id.as_str()).collect();
        if !failing.is_empty() {
            return Err(Error::Failed(format!(
                "fixtures of {} fail, so nothing was published; see `lmp mind test {shown}`",
                failing.join(", ")
            )));
        }
        let name = mind.name();
        if packages.iter().any(|other| other.manifest().name == name) {
            let message = format!("{shown} is the second Mind named `{name}`; rename one");
            return Err(Error::Invalid(message));
        }
        packages.push(built.package);
    }
    Ok(packages)
}

fn sources(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let is_source = |folder: &Path| folder.join(SOURCE_FILE).exists();
    if is_source(folder) {
        return Ok(vec![folder.to_owned()]);
    }
    let listed =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut sources: Vec<PathBuf> = listed.map_err(DiskError::of("list", folder))?;
    sources.retain(|source| is_source(source));
    sources.sort();
    if sources.is_empty() {
        return Err(Error::Invalid(format!(
            "neither {} nor any folder in it has a mind.toml; start one with `lmp mind new DIR`",
            folder.display()
        )));
    }
    Ok(sources)
}
