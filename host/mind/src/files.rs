//! A folder in memory. Verification sees only this, so the bytes verified are the bytes used.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use lmp_trust::{DiskError, disk, sha256_hex};

use crate::limits::{PACKAGE_BYTES, PACKAGE_ENTRIES};

/// Files by their path below a folder, with `/`.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Files {
    regular: BTreeMap<String, Cow<'static, [u8]>>,
    irregular: BTreeMap<String, String>,
    /// The SHA-256 of the regular files that need no hashing.
    recognized: BTreeMap<String, [u8; 32]>,
}

impl Files {
    /// Reads a folder, following no link inside it.
    pub fn read_dir(folder: impl AsRef<Path>) -> Result<Self, DiskError> {
        let folder = folder.as_ref();
        let mut files = Self::default();
        let mut pending = vec![(folder.to_owned(), String::new())];
        let (mut entries, mut bytes_left) = (0, PACKAGE_BYTES);
        let too_large = |what: String| {
            DiskError::of("read", folder)(io::Error::other(format!("a Mind holds at most {what}")))
        };
        while let Some((dir, prefix)) = pending.pop() {
            for entry in fs::read_dir(&dir).map_err(DiskError::of("read", &dir))? {
                let entry = entry.map_err(DiskError::of("read", &dir))?;
                entries += 1;
                if entries > PACKAGE_ENTRIES {
                    return Err(too_large(format!("{PACKAGE_ENTRIES} files")));
                }
                let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
                let kind = entry.file_type().map_err(DiskError::of("read", &entry.path()))?;
                if kind.is_dir() {
                    pending.push((entry.path(), format!("{path}/")));
                } else if kind.is_symlink() {
                    files.insert_irregular(path, "symlink");
                } else if !kind.is_file() {
                    files.insert_irregular(path, "special file");
                } else {
                    let bytes =
                        disk::read_stream(&entry.path(), bytes_left).map_err(
                            |error| match error.cause.kind() {
                                io::ErrorKind::FileTooLarge => {
                                    too_large(format!("{} MiB", PACKAGE_BYTES >> 20))
                                }
                                _ => error,
                            },
                        )?;
                    bytes_left -= bytes.len() as u64;
                    files.insert(path, bytes);
                }
            }
        }
        Ok(files)
    }

    pub fn insert(&mut self, path: impl Into<String>, bytes: impl Into<Cow<'static, [u8]>>) {
        let path = path.into();
        self.recognized.remove(&path);
        self.regular.insert(path, bytes.into());
    }

    /// Puts one of `known`, each given with its SHA-256, in the place of any file that equals it.
    pub fn recognize(&mut self, known: impl Iterator<Item = (&'static [u8], [u8; 32])> + Clone) {
        for (path, bytes) in &mut self.regular {
            if let Some((same, sha256)) = known.clone().find(|(known, _)| *known == &**bytes) {
                *bytes = Cow::Borrowed(same);
                self.recognized.insert(path.clone(), sha256);
            }
        }
    }

    /// A regular file's SHA-256, as bare hex.
    pub(crate) fn sha256(&self, path: &str) -> Option<String> {
        let bytes = self.get(path)?;
        Some(self.recognized.get(path).map_or_else(|| sha256_hex(bytes), hex::encode))
    }

    /// Records something that is not a regular file. `what` is a noun, such as `symlink`.
    pub fn insert_irregular(&mut self, path: impl Into<String>, what: impl Into<String>) {
        self.irregular.insert(path.into(), what.into());
    }

    pub fn remove(&mut self, path: &str) {
        self.regular.remove(path);
        self.recognized.remove(path);
        self.irregular.remove(path);
    }

    pub fn get(&self, path: &str) -> Option<&[u8]> {
        self.regular.get(path).map(AsRef::as_ref)
    }

    /// The regular files, sorted by path.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.regular.iter().map(|(path, bytes)| (path.as_str(), bytes.as_ref()))
    }

    /// The other entries, each with what it is.
    pub fn irregular(&self) -> impl Iterator<Item = (&str, &str)> {
        self.irregular.iter().map(|(path, what)| (path.as_str(), what.as_str()))
    }

    pub fn is_empty(&self) -> bool {
        self.regular.is_empty() && self.irregular.is_empty()
    }

    /// What is below `folder`. If the folder or one above it is irregular, that stands as `.`.
    pub fn subfolder(&self, folder: &str) -> Self {
        let prefix = format!("{}/", folder.trim_end_matches('/'));
        let mut files = Self::default();
        for (path, bytes) in &self.regular {
            if let Some(rest) = path.strip_prefix(&prefix) {
                files.insert(rest, bytes.clone());
                files
                    .recognized
                    .extend(self.recognized.get(path).map(|known| (rest.into(), *known)));
            }
        }
        for (path, what) in &self.irregular {
            if let Some(rest) = path.strip_prefix(&prefix) {
                files.insert_irregular(rest, what);
            } else if prefix.starts_with(&format!("{path}/")) {
                files.insert_irregular(".", what);
            }
        }
        files
    }
}

impl<P: Into<String>> FromIterator<(P, Vec<u8>)> for Files {
    fn from_iter<I: IntoIterator<Item = (P, Vec<u8>)>>(files: I) -> Self {
        let regular = files.into_iter().map(|(path, bytes)| (path.into(), bytes.into())).collect();
        Self { regular, ..Self::default() }
    }
}

impl std::fmt::Debug for Files {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.regular.keys()).entries(self.irregular.keys()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one(path: &str) -> Files {
        [(path, b"text".to_vec())].into_iter().collect()
    }

    #[test]
    fn a_linked_folder_is_irregular_from_inside() {
        let mut files = one("mind/mind.json");
        files.insert_irregular("minds", "symlink");
        assert_eq!(files.subfolder("mind"), one("mind.json"));
        assert_eq!(files.subfolder("minds/team").irregular().next(), Some((".", "symlink")));
    }
}
