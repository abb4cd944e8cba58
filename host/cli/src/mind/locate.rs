//! What a command line means by a Mind: a folder, a CAR file, one of the policy's, or a bundled one.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use lmp_author::{Built, Components, SOURCE_FILE};
use lmp_bundled as bundled;
use lmp_engine::Engine;
use lmp_mind::{
    Files, MANIFEST_FILE, Package, Refusal, SIGNATURE_FILE, VerifiedMind, did_you_mean,
};
use lmp_policy::{PinnedMind, PolicyFile};
use lmp_trust::Trust;

use crate::exit::Exit;
use crate::output;

pub enum Located {
    Vendored(PinnedMind, Files),
    Bundled(VerifiedMind),
    Package(Files),
    Source(PathBuf),
}

impl Located {
    /// A folder that holds a Mind comes first: verifying it must never answer for its namesake.
    pub fn find(argument: &Path, policy: Option<&PolicyFile>) -> Result<Self> {
        let is_mind = [SOURCE_FILE, MANIFEST_FILE, SIGNATURE_FILE]
            .iter()
            .any(|file| argument.join(file).exists());
        let (name, real) = (argument.to_string_lossy(), argument.canonicalize().ok());
        if let Some(file) = policy {
            let is_meant = |mind: &&PinnedMind| {
                (!is_mind && mind.name == name)
                    || (real.is_some()
                        && real == file.folder().join(&mind.folder).canonicalize().ok())
            };
            if let Some(mind) = file.policy().minds().iter().find(is_meant) {
                return Ok(Self::Vendored(mind.clone(), file.vendored(mind)?));
            }
        }
        match bundled::get(&name) {
            _ if argument.join(SOURCE_FILE).exists() => Ok(Self::Source(argument.to_owned())),
            Some(mind) if !is_mind => Ok(Self::Bundled(mind)),
            _ if argument.is_dir() => Ok(Self::Package(Files::read_dir(argument)?)),
            _ if argument.is_file() => {
                let (_, folder) = lmp_ipfs::car::read_file(argument).map_err(coded)?;
                Ok(Self::Package(folder.into_files().collect()))
            }
            _ => {
                let listed = policy
                    .into_iter()
                    .flat_map(|file| file.policy().minds())
                    .map(|mind| mind.name.as_str());
                let hint = did_you_mean(
                    &name,
                    listed.chain(bundled::names().into_iter().map(|name| -> &str { name })),
                );
                bail!(
                    "`{name}` is not a folder or a CAR file, nor a Mind that `lmp mind list` shows{hint}"
                )
            }
        }
    }

    /// The intact package, whoever signed it. A source is built first.
    pub fn package(self) -> Result<Package> {
        let files = match self {
            Self::Bundled(mind) => return Ok(mind.package().clone()),
            Self::Vendored(_, files) | Self::Package(files) => files,
            Self::Source(folder) => {
                let engine = Engine::new(lmp_engine::Settings::default())?;
                return build(&engine, &folder, &Components::Bundled);
            }
        };
        Package::open(files).map_err(refused)
    }

    pub fn verify(&self, trust: &Trust) -> Result<VerifiedMind, Refusal> {
        match self {
            Self::Vendored(mind, files) => mind.verify_package(files.clone(), trust),
            Self::Bundled(mind) => Ok(mind.clone()),
            Self::Package(files) => lmp_mind::verify(files.clone(), trust, None),
            Self::Source(_) => Err(Refusal::NotAPackage { has_source: true }),
        }
    }
}

/// Builds a source, and tells its author what the build has to say.
pub fn build(engine: &Engine, source: &Path, components: &Components) -> Result<Package> {
    let Built { package, notes } = lmp_author::build(source, engine.sandbox(), components)?;
    notes.iter().for_each(|note| output::log(format_args!("note: {note}")));
    Ok(package)
}

pub fn refused(refusal: Refusal) -> anyhow::Error {
    Exit::BLOCKED.because(anyhow::Error::new(refusal).context("the Mind is refused"))
}

/// Data that fails its check is blocked, like a tampered Mind. A server's failure is an error.
pub fn coded(error: lmp_ipfs::Error) -> anyhow::Error {
    use lmp_ipfs::Error;
    let exit = match error {
        Error::Content(_) | Error::Irregular(_) => Exit::BLOCKED,
        Error::Http(_) | Error::Service { .. } => Exit::ERROR,
        Error::InvalidCid(_)
        | Error::InvalidUrl { .. }
        | Error::Credential { .. }
        | Error::Disk { .. }
        | Error::Registry { .. } => Exit::USAGE,
    };
    exit.because(error)
}
