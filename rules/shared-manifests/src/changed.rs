//! The manifests among the files of a change.

use lmp_rule::prelude::*;

use crate::format::Format;
use crate::manifest::{Ecosystem, Manifest};
use crate::path;

/// The changed files of one side that say what is installed.
pub struct Changed<'a> {
    pub manifests: Vec<(&'a str, &'a Manifest)>,
    /// Binary, too large, badly encoded, malformed, or links.
    pub unreadable: Vec<&'a str>,
}

impl<'a> Changed<'a> {
    pub fn on(change: &'a Change<Manifest>, side: Side) -> Self {
        let mut changed = Self { manifests: Vec::new(), unreadable: Vec::new() };
        let mut included = None;
        for version in change.side(side).filter(|it| it.facts.is_some() || !it.analysed) {
            let format = Format::of(&version.path);
            if format == Some(Format::Fragment)
                && !included
                    .get_or_insert_with(|| included_files(change, side))
                    .contains(&version.path)
            {
                continue;
            }
            match &version.facts {
                Some(manifest) if version.analysed && !manifest.is_malformed => {
                    changed.manifests.push((&version.path, manifest));
                }
                _ if format.is_some() => changed.unreadable.push(&version.path),
                _ => {}
            }
        }
        changed
    }
}

/// What a manifest declares cannot be judged, which must not pass for declaring nothing.
pub fn report_unreadable<F: Facts>(change: &Change<F>, path: &str, report: &mut ChangeReport) {
    let digest = change.stat(Side::Head, path).map(|stat| stat.sha256).unwrap_or_default();
    let finding = report
        .at(Side::Head, path, Place::FILE)
        .key(digest)
        .message("this manifest cannot be read, so its dependencies are unknown")
        .expected("a well-formed text file in UTF-8, of at most 4 MiB, that is not a link")
        .remediation(
            "Save the manifest as a plain file that parses. If it must stay so, ask a person.",
        );
    if path::is_sample(path) {
        finding.uncertain();
    }
}

/// The files that Python's manifests include, and those that these include.
fn included_files(change: &Change<Manifest>, side: Side) -> Vec<String> {
    let globs = Ecosystem::Python.manifests().iter();
    let mut pending: Vec<String> = globs.flat_map(|glob| change.list(side, glob)).collect();
    let mut included = Vec::new();
    while let Some(path) = pending.pop() {
        let manifest = change.version(side, &path).and_then(|version| version.facts);
        for target in manifest.into_iter().flat_map(|manifest| manifest.includes) {
            if Format::of(&target) == Some(Format::Fragment) && !included.contains(&target) {
                included.push(target.clone());
                pending.push(target);
            }
        }
    }
    included
}
