use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use crate::{ContentError, Error, limits};

/// A folder in memory, within the limits, whose every name is safe to create on any platform.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Folder {
    files: BTreeMap<String, Vec<u8>>,
    /// Every folder inside it, as an empty one changes the CID.
    folders: BTreeSet<String>,
    bytes: u64,
}

impl Folder {
    /// Reads what `ipfs add -r` would: empty folders too, and no name that starts with a dot.
    /// A link is refused.
    pub fn read(root: &Path) -> Result<Self, Error> {
        let mut folder = Self::default();
        let mut pending = vec![(root.to_owned(), String::new())];
        while let Some((dir, prefix)) = pending.pop() {
            for entry in fs::read_dir(&dir).map_err(Error::disk("list", &dir))? {
                let entry = entry.map_err(Error::disk("list", &dir))?;
                let name = entry.file_name().into_string();
                let name =
                    name.map_err(|name| ContentError::UnsafeName(name.display().to_string()))?;
                if name.starts_with('.') {
                    continue;
                }
                let (path, on_disk) = (format!("{prefix}{name}"), entry.path());
                let kind = entry.file_type().map_err(Error::disk("read", &on_disk))?;
                if kind.is_dir() {
                    folder.add_folder(&path)?;
                    pending.push((on_disk, path + "/"));
                } else if kind.is_file() {
                    let mut bytes = Vec::new();
                    File::open(&on_disk)
                        .and_then(|file| file.take(folder.room() + 1).read_to_end(&mut bytes))
                        .map_err(Error::disk("read", &on_disk))?;
                    folder.add_file(&path, bytes)?;
                } else {
                    return Err(Error::Irregular(path));
                }
            }
        }
        Ok(folder)
    }

    pub fn from_files<'a>(
        files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
    ) -> Result<Self, ContentError> {
        let mut folder = Self::default();
        for (path, bytes) in files {
            folder.add_file(path, bytes.to_vec())?;
        }
        Ok(folder)
    }

    /// The files by path, sorted.
    pub fn files(&self) -> impl ExactSizeIterator<Item = (&str, &[u8])> {
        (self.files.iter()).map(|(path, bytes)| (path.as_str(), bytes.as_slice()))
    }

    pub fn into_files(self) -> impl Iterator<Item = (String, Vec<u8>)> {
        self.files.into_iter()
    }

    pub(crate) fn folders(&self) -> impl Iterator<Item = &str> {
        self.folders.iter().map(String::as_str)
    }

    pub(crate) fn contains(&self, path: &str) -> bool {
        self.files.contains_key(path) || self.folders.contains(path)
    }

    /// Bytes that may still be added.
    pub(crate) fn room(&self) -> u64 {
        limits::FOLDER_BYTES - self.bytes
    }

    pub(crate) fn add_file(&mut self, path: &str, bytes: Vec<u8>) -> Result<(), ContentError> {
        self.admit(path)?;
        if bytes.len() as u64 > self.room() {
            return Err(Self::too_large());
        }
        self.bytes += bytes.len() as u64;
        self.files.insert(path.to_owned(), bytes);
        Ok(())
    }

    pub(crate) fn add_folder(&mut self, path: &str) -> Result<(), ContentError> {
        self.admit(path)?;
        self.folders.insert(path.to_owned());
        Ok(())
    }

    pub(crate) fn too_large() -> ContentError {
        ContentError::over_bytes(limits::FOLDER_BYTES, "a package")
    }

    fn admit(&mut self, path: &str) -> Result<(), ContentError> {
        check_path(path)?;
        if self.contains(path) {
            return Err(ContentError::malformed(format!("{path:?} appears twice")));
        }
        if let Some((parent, _)) = path.rsplit_once('/')
            && !self.folders.contains(parent)
        {
            self.add_folder(parent)?;
        }
        if self.files.len() + self.folders.len() >= limits::FOLDER_ENTRIES {
            return Err(ContentError::over_count(limits::FOLDER_ENTRIES, "files"));
        }
        Ok(())
    }
}

pub(crate) fn check_path(path: &str) -> Result<(), ContentError> {
    if path.split('/').count() > limits::DEPTH {
        return Err(ContentError::over_count(limits::DEPTH, "levels"));
    }
    let checked = path.split('/').try_for_each(check_name);
    checked.map_err(|_| ContentError::UnsafeName(path.chars().take(limits::NAME_BYTES).collect()))
}

pub(crate) fn check_name(name: &str) -> Result<(), ContentError> {
    let forbidden = |c: char| c.is_control() || matches!(c, '/' | '\\' | ':');
    if matches!(name, "" | "." | "..")
        || name.len() > limits::NAME_BYTES
        || name.contains(forbidden)
    {
        return Err(ContentError::UnsafeName(name.chars().take(limits::NAME_BYTES).collect()));
    }
    Ok(())
}
