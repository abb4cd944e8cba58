//! What each language imports, and how its own tools resolve that.

mod cargo;
mod go;
mod npm;
mod python;

use lmp_rule::prelude::*;
use lmp_shared_manifests::{Ecosystem, Role, path};

use crate::facts::{FileFacts, Use, Verdict};
use crate::project::{Around, Project};
use crate::{distributions, names};

pub use python::{installed_by_commands, is_runner_of};

/// Those in which an import can be traced to a manifest.
pub const ALL: [Ecosystem; 4] =
    [Ecosystem::Npm, Ecosystem::Cargo, Ecosystem::Python, Ecosystem::Go];

pub fn gather(file: File) -> FileFacts {
    let mut facts = FileFacts { is_test: file.is_test(), ..FileFacts::default() };
    // A manifest is triggered by its path, unless it is a Python script with metadata of its own.
    if file.triggered().next() == Some(file.root()) || file.language() == Language::Python {
        read_manifest(file, &mut facts);
    }
    match (file.language(), file.name()) {
        (Language::JavaScript | Language::TypeScript, _) => npm::read_source(file, &mut facts),
        (Language::Json, _) => npm::read_settings(file, &mut facts),
        (Language::Rust, _) => cargo::read_source(file, &mut facts),
        (Language::Python, _) => python::read_source(file, &mut facts),
        (Language::Go, _) => go::read_source(file, &mut facts),
        (_, "Cargo.toml") => cargo::read_manifest(file, &mut facts),
        (_, "pyproject.toml") => python::read_manifest(file, &mut facts),
        _ => {}
    }
    if !facts.uses.is_empty() && path::is_sample(file.path()) {
        facts.uses.iter_mut().for_each(|used| used.is_doubtful = true);
    }
    facts
}

/// Whether the project provides an import of a file that has these settings `around` it, and whose
/// facts are `own`.
pub fn verdict(project: &Project, around: Around, own: &FileFacts, used: &Use) -> Verdict {
    match project.ecosystem {
        Ecosystem::Cargo => cargo::verdict(project, around, used),
        Ecosystem::Python => python::verdict(project, around, own, &used.package),
        Ecosystem::Go => go::verdict(around, &used.package),
        _ => npm::verdict(project, around, used),
    }
}

/// Done here, once for each manifest, so that judging a change only compares numbers.
fn read_manifest(file: File, facts: &mut FileFacts) {
    let Some(manifest) = lmp_shared_manifests::read_importable(file) else { return };
    let ecosystem = manifest.ecosystem;
    let installed = manifest.with_role(Role::Direct).chain(manifest.with_role(Role::Transitive));
    for name in installed.map(|dependency| &dependency.name).chain(&manifest.name) {
        facts.declared.extend(names::dependency_keys(ecosystem, name));
    }
    if matches!(ecosystem, Ecosystem::Python | Ecosystem::Cargo) {
        // A crate that the manifest renames is imported by that name.
        let direct = manifest.with_role(Role::Direct).filter(|it| it.package.is_none());
        facts.unfamiliar.extend(direct.map(|dependency| ecosystem.normalize(&dependency.name)));
        facts
            .unfamiliar
            .retain(|name| ecosystem == Ecosystem::Cargo || !distributions::is_known(name));
    }
    facts.manifest = Some(manifest);
}
