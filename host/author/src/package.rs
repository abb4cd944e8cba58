//! A package's folder: writing a built one, and signing it.

use std::fs;
use std::path::{Path, PathBuf};

use lmp_mind::{Files, Package, SIGNATURE_FILE, STAGED_FOLDER_PREFIX};
use lmp_policy::Turn;
use lmp_trust::{DiskError, PublicKey, SigningKey, disk};

use crate::error::Error;

/// Refuses a folder that [`write`] would refuse, before the work of a build.
pub fn check_replaceable(folder: &Path) -> Result<(), Error> {
    if lmp_policy::is_replaceable(folder) {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "{} holds something other than a package, which building would delete; name a new folder",
        folder.display()
    )))
}

/// Makes `folder` hold the package, and returns it as it is there. The same bytes again leave their
/// signatures valid, so those are kept.
pub fn write(built: Package, folder: &Path) -> Result<Package, Error> {
    let folder = &place(folder).map_err(DiskError::of("write", folder))?;
    let _turn = Turn::in_package(folder)?;
    disk::sweep(disk::parent(folder), STAGED_FOLDER_PREFIX);
    check_replaceable(folder)?;
    let earlier = Files::read_dir(folder).ok().and_then(|files| Package::open(files).ok());
    if let Some(same) = earlier.filter(|earlier| earlier.digest() == built.digest()) {
        return Ok(same);
    }
    built.files().stage(folder, disk::parent(folder))?.swap()?;
    Ok(built)
}

/// An intact package that is about to be signed. No other command edits it meanwhile.
pub struct Signing {
    package: Package,
    earlier: Vec<PublicKey>,
    folder: PathBuf,
    turn: Turn,
}

impl Signing {
    /// Unless the signatures are to be kept, they need not be sound.
    pub fn open(folder: &Path, keep_signatures: bool) -> Result<Self, Error> {
        let folder = folder.canonicalize().map_err(DiskError::of("read", folder))?;
        let turn = Turn::in_package(&folder)?;
        let mut files = Files::read_dir(&folder)?;
        let earlier = Package::open(files.clone()).map(|package| package.signers().to_vec());
        if !keep_signatures {
            files.remove(SIGNATURE_FILE);
        }
        let package = Package::open(files)?;
        Ok(Self { package, earlier: earlier.unwrap_or_default(), folder, turn })
    }

    /// Returns the signed package, and the signers whose signatures it has lost.
    pub fn finish(mut self, key: &SigningKey) -> Result<(Package, Vec<PublicKey>), Error> {
        self.package.add_signature(key);
        let signature = self.package.files().get(SIGNATURE_FILE).unwrap_or_default();
        self.turn.write(&self.folder.join(SIGNATURE_FILE), signature)?;
        self.earlier.retain(|key| !self.package.signers().contains(key));
        Ok((self.package, self.earlier))
    }
}

/// The real path of a folder that need not exist. Those above it are made.
fn place(folder: &Path) -> std::io::Result<PathBuf> {
    let Some(name) = folder.file_name().filter(|_| !folder.exists()) else {
        return folder.canonicalize();
    };
    fs::create_dir_all(disk::parent(folder))?;
    Ok(disk::parent(folder).canonicalize()?.join(name))
}
