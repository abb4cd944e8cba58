//! Replaces the Minds that a policy lists by other versions.

use lmp_mind::{Package, did_you_mean};
use lmp_trust::SigningKey;

use crate::editor::Editor;
use crate::install::InstallOptions;
use crate::installed::{InstallError, Installed, Outcome};
use crate::policy::PinnedMind;

impl Editor {
    /// The packages that are to replace vendored ones: the `offered` one, else what `bundled` has
    /// for the `named` Mind, or for each.
    pub fn upgrades(
        &self,
        named: Option<&str>,
        offered: Option<Package>,
        bundled: impl Fn(&str) -> Option<Package>,
    ) -> Result<Vec<Package>, InstallError> {
        let minds = self.policy().minds();
        let listed = |name: &str| {
            self.policy().mind(name).ok_or_else(|| InstallError::NothingToUpgrade {
                name: name.to_owned(),
                hint: did_you_mean(name, minds.iter().map(|mind| mind.name.as_str())),
            })
        };
        // Another publisher's Mind may have the name of a bundled one.
        let successor = |mind: &PinnedMind| {
            let new = bundled(&mind.name)?;
            let old = self.vendored(mind).ok().and_then(|files| Package::open(files).ok());
            old.is_none_or(|old| old.manifest().publisher == new.manifest().publisher)
                .then_some(new)
        };
        match (offered, named) {
            (None, None) => Ok(minds.iter().filter_map(successor).collect()),
            (None, Some(name)) => match successor(listed(name)?) {
                Some(package) => Ok(vec![package]),
                None => Err(InstallError::NotBundled(name.to_owned())),
            },
            (Some(package), _) => match &listed(&package.manifest().name)?.name {
                name if named.is_none_or(|named| named == name) => Ok(vec![package]),
                name => Err(InstallError::OtherMind(name.clone())),
            },
        }
    }

    /// Installs them, having checked all before any is written. `own_key` is asked for only if an
    /// unsigned one must be signed.
    pub fn upgrade<E: From<InstallError>>(
        &mut self,
        packages: Vec<Package>,
        options: &InstallOptions,
        own_key: impl FnOnce() -> Result<SigningKey, E>,
    ) -> Result<Vec<Installed>, E> {
        let preview = |package| self.preview(package, &packages, options.allow_downgrade);
        let previews = packages.iter().map(preview).collect::<Result<Vec<_>, _>>()?;
        let needs_key = |package: &Package, preview: &Installed| {
            package.signers().is_empty()
                && !options.dry_run
                && preview.outcome != Outcome::Unchanged
        };
        let is_needed =
            packages.iter().zip(&previews).any(|(new, preview)| needs_key(new, preview));
        let key = is_needed.then(own_key).transpose()?;

        let mut results = Vec::new();
        for (package, preview) in packages.into_iter().zip(previews) {
            let diff = preview.diff.clone();
            let installed = match &key {
                Some(key) if needs_key(&package, &preview) => {
                    self.vouch_for(package, key, options.allow_downgrade)?
                }
                _ if package.signers().is_empty() => {
                    Installed { dry_run: options.dry_run, ..preview }
                }
                _ => self.install(&package, options)?,
            };
            results.push(Installed { diff, ..installed });
        }
        Ok(results)
    }
}
