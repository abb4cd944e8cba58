//! The dependencies that manifests declare, read as each ecosystem's own tools read them.

mod cargo;
mod changed;
mod format;
mod go;
mod gradle;
mod manifest;
mod npm;
mod pip;
mod python;
mod table;
mod xml;

pub mod path;

use lmp_rule::prelude::*;

pub use changed::{Changed, report_unreadable};
pub use format::{FRAGMENTS, Format, context, triggers};
pub use manifest::{Dependency, Ecosystem, Manifest, Role, Source};
pub use pip::requirement_name;

/// None for a file that is no manifest, such as a `pyproject.toml` that only configures tools.
pub fn read(file: File) -> Option<Manifest> {
    match Format::of(file.path()) {
        Some(Format::Pom) => Some(xml::maven(file)),
        Some(Format::Gradle) => Some(gradle::script(file)),
        Some(Format::GradleCatalog) => Some(gradle::catalog(file.data()?)),
        Some(Format::MsBuild) => Some(xml::nuget(file)),
        _ => read_importable(file),
    }
}

/// Like [`read`], but only for the ecosystems in which an import names its package. A rule that
/// needs no others is spared the XML parser.
pub fn read_importable(file: File) -> Option<Manifest> {
    let Some(format) = Format::of(file.path()) else { return python::inline_script(file) };
    match format {
        Format::PackageJson => npm::package(file),
        Format::DenoJson => Some(npm::deno(file)),
        Format::PnpmWorkspace => npm::pnpm_workspace(file.data()?),
        Format::CargoToml => Some(cargo::read(file)),
        Format::Pyproject => python::pyproject(file),
        Format::SetupScript => python::setup_script(file),
        Format::SetupCfg => python::setup_cfg(file),
        Format::Pipfile => Some(python::pipfile(file)),
        Format::Conda => python::conda(file),
        Format::Requirements => Some(pip::requirements(file)),
        Format::Fragment => pip::fragment(file),
        Format::GoMod => Some(go::read(file)),
        Format::Pom | Format::Gradle | Format::GradleCatalog | Format::MsBuild => None,
    }
}
