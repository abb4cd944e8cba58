//! Which files are manifests.

use lmp_rule::prelude::*;

use crate::manifest::Ecosystem;
use crate::path;

/// Files that hold requirements if a manifest includes them, whatever they are called.
pub const FRAGMENTS: &str = "**/*.{txt,in,pip}";

/// The line that opens a Python script's own metadata (PEP 723).
pub(crate) const SCRIPT_MARK: &str = "# /// script";

const ECOSYSTEMS: [Ecosystem; 6] = [
    Ecosystem::Npm,
    Ecosystem::Cargo,
    Ecosystem::Python,
    Ecosystem::Go,
    Ecosystem::Maven,
    Ecosystem::NuGet,
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    PackageJson,
    DenoJson,
    PnpmWorkspace,
    CargoToml,
    Pyproject,
    SetupScript,
    SetupCfg,
    Pipfile,
    Conda,
    Requirements,
    /// One of the [`FRAGMENTS`].
    Fragment,
    GoMod,
    Pom,
    Gradle,
    GradleCatalog,
    MsBuild,
}

impl Format {
    /// It agrees with [`Ecosystem::manifests`].
    pub fn of(path: &str) -> Option<Self> {
        let folder = path::folder(path);
        let (stem, extension) = match &path[folder.len()..] {
            "Pipfile" => return Some(Self::Pipfile),
            name => name.rsplit_once('.')?,
        };
        Some(match (stem, extension) {
            ("package", "json") => Self::PackageJson,
            ("deno", "json" | "jsonc") => Self::DenoJson,
            ("pnpm-workspace", "yaml") => Self::PnpmWorkspace,
            ("Cargo", "toml") => Self::CargoToml,
            ("pyproject", "toml") => Self::Pyproject,
            ("setup", "py") => Self::SetupScript,
            ("setup", "cfg") => Self::SetupCfg,
            ("go", "mod" | "work") => Self::GoMod,
            ("pom", "xml") => Self::Pom,
            (_, "yml" | "yaml") if stem.starts_with("environment") => Self::Conda,
            (_, "txt" | "in" | "pip") => {
                match stem.contains("requirements") || path::owner(path) != folder {
                    true => Self::Requirements,
                    false => Self::Fragment,
                }
            }
            (_, "gradle") => Self::Gradle,
            (_, "kts") if stem.ends_with(".gradle") => Self::Gradle,
            (_, "toml") if stem.ends_with(".versions") => Self::GradleCatalog,
            (_, "csproj" | "fsproj" | "vbproj" | "props" | "targets") | ("packages", "config") => {
                Self::MsBuild
            }
            _ => return None,
        })
    }
}

impl Ecosystem {
    /// Globs of its manifests.
    pub fn manifests(self) -> &'static [&'static str] {
        match self {
            Self::Npm => &["**/{package.json,deno.json,deno.jsonc,pnpm-workspace.yaml}"],
            Self::Cargo => &["**/Cargo.toml"],
            Self::Python => &[
                "**/{pyproject.toml,setup.py,setup.cfg,Pipfile,environment*.yml,environment*.yaml}",
                "**/*requirements*.{txt,in,pip}",
                "**/requirements/*.{txt,in,pip}",
            ],
            Self::Go => &["**/go.{mod,work}"],
            Self::Maven => &["**/{pom.xml,*.gradle,*.gradle.kts,*.versions.toml}"],
            Self::NuGet => &["**/{*.csproj,*.fsproj,*.vbproj,*.props,*.targets,packages.config}"],
        }
    }
}

/// Globs of every file that may be a manifest by its name, or be included by one.
pub fn context() -> Vec<String> {
    let manifests = ECOSYSTEMS.iter().flat_map(|ecosystem| ecosystem.manifests());
    manifests.chain(&[FRAGMENTS]).map(|&glob| glob.into()).collect()
}

/// The files that [`read`](crate::read) may find a manifest in.
pub fn triggers() -> Vec<Trigger> {
    vec![files().paths(context()), files().languages([Language::Python]).containing([SCRIPT_MARK])]
}
