//! Puts a Mind into a project, or takes one out, whole or not at all.

use std::fmt;
use std::path::{Path, PathBuf};

use lmp_mind::{Files, MANIFEST_FILE, Manifest, MindDiff, Package, Refusal, Release, did_you_mean};
use lmp_trust::{DiskError, PublicKey, Role, TrustedKey, digest};
use semver::Version;
use serde::Serialize;

use crate::guards::write_guards;
use crate::policy::{FOLDER, PinnedMind, PolicyError, PolicyFile};

#[derive(Clone, Debug, Default)]
pub struct InstallOptions {
    /// A signer of the package to accept, as publisher of this Mind alone.
    pub trust: Option<PublicKey>,
    pub allow_downgrade: bool,
    /// Check and describe everything, and write nothing.
    pub dry_run: bool,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Installed {
    #[serde(flatten)]
    pub release: Release,
    /// Relative to the project.
    pub folder: String,
    pub outcome: Outcome,
    pub dry_run: bool,
    pub signer: Option<PublicKey>,
    /// The policy did not trust the signer for this Mind before.
    pub signer_enrolled: bool,
    /// The commands that the Mind declares, which run only once the policy allows them.
    pub checks: Vec<String>,
    pub diff: Option<MindDiff>,
}

impl Installed {
    /// Whether the policy now has another digest, which an approver must sign.
    pub fn edited_policy(&self) -> bool {
        let same_pin = matches!(self.outcome, Outcome::Unchanged | Outcome::Restored);
        !self.dry_run && (self.signer_enrolled || !same_pin)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Added,
    Upgraded,
    Downgraded,
    /// Other content under the same version, or in place of a version that cannot be told.
    Replaced,
    /// The pinned package, in place of a damaged or no longer trusted copy.
    Restored,
    Unchanged,
}

#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    #[error("the Mind `{mind}` is refused: {refusal}")]
    Refused { mind: String, refusal: Refusal },
    #[error(
        "the Mind `{mind}` is signed by {}, which this project does not trust for it; if you know \
         whose key that is, accept it with --trust \"{signer}\"",
        signer.fingerprint()
    )]
    UnknownSigner { mind: String, signer: PublicKey },
    #[error("the Mind `{mind}` is not signed by {}, the key given with --trust", key.fingerprint())]
    OtherSigner { mind: String, key: PublicKey },
    #[error(
        "`{mind}` {offered} is older than the installed {installed}; pass --allow-downgrade if you mean it"
    )]
    Downgrade { mind: String, installed: Version, offered: Version },
    #[error(
        "the installed `{0}` is damaged, so this may be an older version; restore it from version \
         control, or pass --allow-downgrade"
    )]
    UnknownVersion(String),
    #[error("the policy lists no Mind `{name}`{hint}")]
    NotListed { name: String, hint: String },
    #[error("the policy would no longer be valid, so edit it first: {0}")]
    Conflict(PolicyError),
    #[error("{} is in the way, and is not a folder that lmp made; move it", .0.display())]
    Obstructed(PathBuf),
    #[error(transparent)]
    Policy(#[from] PolicyError),
    #[error(transparent)]
    Disk(#[from] DiskError),
}

impl InstallError {
    /// Whether the package is not trusted, rather than the request mistaken.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Refused { .. } | Self::UnknownSigner { .. } | Self::OtherSigner { .. })
    }
}

/// Vendors a signed package, and lists and pins it in the policy, which is saved.
pub fn install(
    file: &mut PolicyFile,
    package: Package,
    options: &InstallOptions,
) -> Result<Installed, InstallError> {
    let mut edited = file.clone();
    let mind = package.manifest().name.clone();
    if let Some(key) = options.trust.filter(|key| !file.policy().trust().is_revoked(key)) {
        if !package.signers().is_empty() && !package.signers().contains(&key) {
            return Err(InstallError::OtherSigner { mind, key });
        }
        if !file.policy().trust().allows(&key, Role::Publisher, mind.as_str()) {
            edited.grant(&TrustedKey::publisher(key, &mind))?;
        }
    }
    let signer =
        package.trusted_signer(edited.policy().trust()).map_err(|refusal| match refusal {
            Refusal::Untrusted { signers, .. } if !signers.is_empty() => {
                InstallError::UnknownSigner { mind: mind.clone(), signer: signers[0] }
            }
            refusal => InstallError::Refused { mind: mind.clone(), refusal },
        })?;
    let installed = Installed {
        dry_run: options.dry_run,
        signer: Some(signer),
        signer_enrolled: edited.policy().trust() != file.policy().trust(),
        ..preview_install(file, &package, options.allow_downgrade)?
    };
    if options.dry_run || (installed.outcome == Outcome::Unchanged && !installed.signer_enrolled) {
        return Ok(installed);
    }
    let pin = pin_for(file, &package);
    edited.pin(&pin)?;
    commit(file, edited, &pin, package.files())?;
    Ok(installed)
}

/// What installing would do, whoever comes to sign the package.
pub fn preview_install(
    file: &PolicyFile,
    package: &Package,
    allow_downgrade: bool,
) -> Result<Installed, InstallError> {
    let Manifest { name, version, checks, .. } = package.manifest();
    let (mut outcome, mut diff) = (Outcome::Added, None);
    if let Some(pinned) = file.policy().mind(name) {
        let files = file.vendored(pinned)?;
        let installed = pinned_manifest(&files, pinned).map(|manifest| manifest.version);
        let old = Package::open(files).ok().filter(|old| old.digest() == pinned.digest);
        let sound =
            old.as_ref().is_some_and(|old| old.trusted_signer(file.policy().trust()).is_ok());
        outcome = match installed {
            _ if pinned.digest == package.digest() && sound => Outcome::Unchanged,
            _ if pinned.digest == package.digest() => Outcome::Restored,
            Some(installed) if installed < *version => Outcome::Upgraded,
            Some(installed) if installed == *version => Outcome::Replaced,
            Some(_) if allow_downgrade => Outcome::Downgraded,
            Some(installed) => {
                return Err(InstallError::Downgrade {
                    mind: name.clone(),
                    installed,
                    offered: version.clone(),
                });
            }
            None if allow_downgrade => Outcome::Replaced,
            None => return Err(InstallError::UnknownVersion(name.clone())),
        };
        diff = old
            .filter(|old| old.digest() != package.digest())
            .map(|old| MindDiff::between(&old, package));
    }
    check_policy_still_holds(file, name, Some(package.manifest()))?;
    Ok(Installed {
        release: Release::of(package),
        folder: format!("{FOLDER}/{}", pin_for(file, package).folder),
        outcome,
        dry_run: true,
        signer: None,
        signer_enrolled: false,
        checks: checks.iter().map(|check| check.name.clone()).collect(),
        diff,
    })
}

/// Takes a Mind out of the policy, which is saved, and deletes its folder. `default` is the
/// Mind that applies to a policy that lists none.
pub fn remove(
    file: &mut PolicyFile,
    name: &str,
    default: Option<&Manifest>,
) -> Result<PinnedMind, InstallError> {
    let Some(pinned) = file.policy().mind(name).cloned() else {
        let hint = did_you_mean(name, file.policy().minds().iter().map(|mind| mind.name.as_str()));
        return Err(InstallError::NotListed { name: name.to_owned(), hint });
    };
    check_policy_still_holds(file, name, default.filter(|_| file.policy().minds().len() == 1))?;
    let mut edited = file.clone();
    edited.unpin(name)?;
    commit(file, edited, &pinned, &Files::default())?;
    // Git does not see an empty folder, so one that stays behind does no harm.
    let _ = std::fs::remove_dir(file.folder().join(&pinned.folder));
    let _ = std::fs::remove_dir(file.folder().join("minds"));
    Ok(pinned)
}

impl fmt::Display for Installed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { release: Release { name, version, .. }, folder, .. } = self;
        let (done, planned) = match self.outcome {
            Outcome::Added => ("Added", "Would add"),
            Outcome::Upgraded => ("Upgraded to", "Would upgrade to"),
            Outcome::Downgraded => ("Downgraded to", "Would downgrade to"),
            Outcome::Replaced => ("Replaced the content of", "Would replace the content of"),
            Outcome::Restored => ("Restored", "Would restore"),
            Outcome::Unchanged => ("Up to date:", "Up to date:"),
        };
        if let Some(diff) = &self.diff {
            writeln!(f, "{diff}")?;
        }
        writeln!(f, "{} {name} {version} in {folder}.", if self.dry_run { planned } else { done })?;
        if let Some(signer) = self.signer.filter(|_| self.signer_enrolled) {
            let verb = if self.dry_run { "would trust" } else { "now trusts" };
            writeln!(f, "The policy {verb} {} to publish {name}.", signer.fingerprint())?;
        }
        if self.outcome == Outcome::Added && !self.checks.is_empty() {
            writeln!(
                f,
                "Its checks run only if the policy's allow-checks names them: {}.",
                self.checks.join(", ")
            )?;
        }
        Ok(())
    }
}

fn pin_for(file: &PolicyFile, package: &Package) -> PinnedMind {
    let (name, minds) = (&package.manifest().name, file.policy().minds());
    let folder = match file.policy().mind(name) {
        Some(pinned) => pinned.folder.clone(),
        None if minds.iter().any(|mind| mind.folder == "mind") => format!("minds/{name}"),
        None => "mind".to_owned(),
    };
    PinnedMind { name: name.clone(), folder, digest: package.digest().to_owned() }
}

/// The pin vouches for a manifest even when the files around it are damaged.
fn pinned_manifest(files: &Files, pinned: &PinnedMind) -> Option<Manifest> {
    serde_json::from_slice(files.get(MANIFEST_FILE).filter(|bytes| digest(bytes) == pinned.digest)?)
        .ok()
}

/// An override of a rule that goes away, or becomes locked, would stop every later run.
fn check_policy_still_holds(
    file: &PolicyFile,
    leaving: &str,
    coming: Option<&Manifest>,
) -> Result<(), InstallError> {
    let mut staying = Vec::new();
    for pinned in file.policy().minds().iter().filter(|mind| mind.name != leaving) {
        match pinned_manifest(&file.vendored(pinned)?, pinned) {
            Some(manifest) => staying.push(manifest),
            // Its rules are unknown, and it must be possible to repair Minds one at a time.
            None => return Ok(()),
        }
    }
    file.policy().validate_against(staying.iter().chain(coming)).map_err(InstallError::Conflict)
}

/// The folder lands first. If the process dies before the policy does, runs are blocked by the
/// pin rather than judged by a mix, and the same command finishes the work.
fn commit(
    file: &mut PolicyFile,
    mut edited: PolicyFile,
    mind: &PinnedMind,
    files: &Files,
) -> Result<(), InstallError> {
    let target = file.folder().join(&mind.folder);
    if let Some(link) = target
        .ancestors()
        .take_while(|path| path.starts_with(file.folder()))
        .find(|path| path.is_symlink())
    {
        return Err(InstallError::Obstructed(link.to_owned()));
    }
    if file.policy().mind(&mind.name).is_none() && !is_replaceable(&target) {
        return Err(InstallError::Obstructed(target));
    }
    write_guards(file.folder())?;
    let swap = files.swap_in(&target)?;
    if let Err(error) = edited.save() {
        swap.undo();
        return Err(error.into());
    }
    *file = edited;
    Ok(())
}

/// Whether nothing but a built package would be lost by writing one to `folder`.
pub fn is_replaceable(folder: &Path) -> bool {
    if folder.symlink_metadata().is_err() {
        return true;
    }
    let is_built = |path: &str| lmp_mind::is_package_file(path) || path.ends_with(".DS_Store");
    Files::read_dir(folder).is_ok_and(|files| {
        let is_package = files.get(MANIFEST_FILE).is_some() && files.irregular().next().is_none();
        files.is_empty() || (is_package && files.iter().all(|(path, _)| is_built(path)))
    })
}
