//! Why an import is not declared, and how each reason is put to the reader.

use lmp_rule::prelude::*;
use lmp_shared_manifests::Ecosystem;

use crate::facts::Use;

#[derive(Clone, Copy)]
pub enum Cause<'a> {
    /// Nothing in the project has heard of it.
    Missing,
    /// The change took it out of this manifest.
    Removed(&'a str),
    /// This manifest would have to declare it.
    Unreadable(&'a str),
    /// This manifest declares it, but does not serve the importing file.
    Elsewhere(&'a str),
    /// This lockfile or script installs it.
    InstalledBy(&'a str),
    /// It usually comes with something that is declared.
    Implied,
    /// This declared dependency may be imported by that name.
    Perhaps(&'a str),
    /// This file of the base imports it too.
    Precedent(&'a str),
    /// An alias or a computed list may provide it.
    Unsure,
}

impl Cause<'_> {
    pub fn report(self, path: &str, used: &Use, report: &mut ChangeReport) {
        let finding = report
            .at(Side::Head, path, used.span)
            .key(used.package.as_str())
            .message(format!("`{}` {}", used.package, self.problem(used.ecosystem)))
            .expected("an import of a package that the nearest manifest declares");
        if let Some(remediation) = self.remediation() {
            finding.remediation(remediation);
        }
        let is_sure = matches!(self, Self::Missing | Self::Removed(_) | Self::Unreadable(_));
        if used.is_doubtful || !is_sure {
            finding.uncertain();
        }
    }

    fn problem(self, ecosystem: Ecosystem) -> String {
        match self {
            // Python's manifests name distributions, so only so much is known of a module.
            Self::Missing if ecosystem == Ecosystem::Python => {
                "is imported, but no manifest declares it under any known name".into()
            }
            Self::Missing => "is imported, but no manifest declares it".into(),
            Self::Removed(manifest) => {
                format!("is still imported, but was removed from {manifest}")
            }
            Self::Unreadable(manifest) => {
                format!("is imported, and {manifest} cannot be read to see whether it is declared")
            }
            Self::Elsewhere(manifest) => {
                format!("is declared in {manifest}, but not for this file")
            }
            Self::InstalledBy(file) => {
                format!("is installed through {file}, but not declared for this file")
            }
            Self::Implied => "is not declared, though it may come with another dependency".into(),
            Self::Perhaps(dependency) => {
                format!("is not declared by that name, though `{dependency}` may provide it")
            }
            Self::Precedent(file) => {
                format!("is not declared for this file, though {file} imports it too")
            }
            Self::Unsure => "is not declared by name, though a setting may provide it".into(),
        }
    }

    /// None where the Mind's own is the one to give.
    fn remediation(self) -> Option<&'static str> {
        Some(match self {
            Self::Missing => return None,
            Self::Removed(_) => "Restore the dependency, or remove its imports too.",
            Self::Unreadable(_) => "Save the manifest as a plain file that parses.",
            Self::Elsewhere(_) | Self::InstalledBy(_) | Self::Implied | Self::Precedent(_) => {
                "Declare it in the manifest nearest to this file."
            }
            Self::Perhaps(_) => "Check that it does. If not, use what the project already has.",
            Self::Unsure => "Check that it resolves after a clean install.",
        })
    }
}
