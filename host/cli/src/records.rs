//! Reads the evidence below a folder, one record at a time, for commands that sum it up.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lmp_evidence::{Artifact, ArtifactError, Evidence, Signer};
use lmp_policy::PolicyFile;
use lmp_trust::{Home, PublicKey, Trust};

use crate::policy;

/// The one JSON file that `lmp ci` leaves beside its evidence.
pub const CODE_QUALITY_FILE: &str = "code-quality.json";

/// The keys that count: the project's, or with no policy the user's, and this machine's own.
pub struct Reader {
    pub trust: Trust,
    own: Vec<PublicKey>,
}

/// An intact record.
pub struct Record {
    pub evidence: Evidence,
    /// Why it is not trusted.
    pub doubt: Option<String>,
}

impl Reader {
    pub fn new(root: &Path) -> Result<Self> {
        let trust = policy::trust_in_force(PolicyFile::open(root)?.as_ref())?;
        Ok(Self { trust, own: lmp_trust::own_attesters(Home::locate().as_ref()) })
    }

    pub fn read(&self, file: &Path) -> Result<Record, ArtifactError> {
        let artifact = Artifact::read(file)?;
        let doubt = match artifact.signer(&self.trust, &self.own) {
            Some((Signer::Attester | Signer::ThisMachine, _)) => None,
            Some((Signer::Revoked, key)) => Some(format!("{} is revoked", key.fingerprint())),
            Some((Signer::Unknown, key)) => {
                Some(format!("{} is not a trusted attester", key.fingerprint()))
            }
            None => Some("it is unsigned".to_owned()),
        };
        Ok(Record { evidence: artifact.evidence, doubt })
    }
}

/// The JSON files at any depth, by name. It follows no link to a folder.
pub fn json_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        let failed = || format!("cannot list the folder {}", folder.display());
        for entry in fs::read_dir(&folder).with_context(failed)? {
            let entry = entry.with_context(failed)?;
            let path = entry.path();
            if entry.file_type().with_context(failed)?.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "json")
                && entry.file_name() != CODE_QUALITY_FILE
            {
                files.push(path);
            }
        }
    }
    files.sort();
    Ok(files)
}
