//! One side of a change, as rules see it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use lmp_sandbox::Stat;
use lmp_scope::{Entry, EntryKind, ReadError, SkipReason, Snapshot};
use lmp_tree::{FileClass, Language, Role};

use crate::{limits, lock};

#[derive(Clone)]
pub struct View {
    pub snapshot: Snapshot,
    /// By Rust file: the files and folders that it declares to be test code.
    test_modules: Arc<Mutex<HashMap<String, Arc<[String]>>>>,
}

/// A file's bytes, and all that the host decides about it before parsing.
pub struct Source {
    pub path: String,
    pub class: FileClass,
    pub test: bool,
    pub sha256: String,
    pub bytes: Vec<u8>,
}

/// Why a file has no [`Source`].
#[derive(Debug, Clone)]
pub enum Unread {
    Skipped(String),
    /// It had to be checked and could not be.
    Failed(String),
}

impl View {
    pub fn new(snapshot: Snapshot) -> Self {
        Self { snapshot, test_modules: Arc::default() }
    }

    pub fn open(&self, entry: &Entry) -> Result<Source, Unread> {
        let path = entry.path.as_str();
        if let EntryKind::Skipped(reason) = &entry.kind {
            return Err(Unread::Skipped(reason.to_string()));
        }
        let role = lmp_tree::classify(path).role;
        let limit = if role == Role::Source { limits::SOURCE_BYTES } else { limits::DATA_BYTES };
        let bytes =
            self.snapshot.read(entry, limit).map_err(|error| unread(&error, role, limit))?;
        let class = lmp_tree::classify_with(path, &bytes);
        let test = lmp_tree::is_test_path(path)
            || (class.language == Language::Rust && self.is_test_module(path));
        Ok(Source {
            path: path.to_owned(),
            class,
            test,
            sha256: lmp_trust::sha256_hex(&bytes),
            bytes,
        })
    }

    /// What an entry is, whatever its bytes. The error is why nothing identifies it.
    pub fn stat(&self, entry: &Entry) -> Result<Stat, String> {
        let kind = match entry.kind {
            EntryKind::File => "file",
            EntryKind::Skipped(SkipReason::Symlink) => "link",
            EntryKind::Skipped(SkipReason::Submodule) => "submodule",
            EntryKind::Skipped(_) => "other",
        };
        let (size, identity) = match self.snapshot.read(entry, limits::HASHED_BYTES) {
            Ok(bytes) => (bytes.len() as u64, bytes),
            Err(error) => {
                let size = if let ReadError::TooLarge(size) = error { size } else { 0 };
                (size, self.snapshot.object_id(entry).ok_or_else(|| error.to_string())?.into())
            }
        };
        Ok(Stat { kind, size, sha256: lmp_trust::sha256_hex(&identity) })
    }

    fn is_test_module(&self, path: &str) -> bool {
        lmp_tree::rust_parents(path).into_iter().any(|parent| {
            let known = lock(&self.test_modules).get(&parent).cloned();
            let modules = known.unwrap_or_else(|| {
                let modules: Arc<[String]> = self.declared_in(&parent).unwrap_or_default().into();
                lock(&self.test_modules).insert(parent, Arc::clone(&modules));
                modules
            });
            modules.iter().any(|m| m == path || (m.ends_with('/') && path.starts_with(m.as_str())))
        })
    }

    fn declared_in(&self, parent: &str) -> Option<Vec<String>> {
        let entry = self.snapshot.get(parent).ok()??;
        let bytes = self.snapshot.read(&entry, limits::SOURCE_BYTES).ok()?;
        Some(lmp_tree::test_modules(parent, &lmp_tree::decode(&bytes, Language::Rust).ok()?))
    }
}

fn unread(error: &ReadError, role: Role, limit: u64) -> Unread {
    let mib = limit >> 20;
    match (error, role) {
        (ReadError::TooLarge(size), Role::Source) => Unread::Failed(format!(
            "it has {size} bytes, and a source file may have {mib} MiB; split it, or exclude it in the policy"
        )),
        (ReadError::TooLarge(_), _) => Unread::Skipped(format!("larger than {mib} MiB")),
        (ReadError::Skipped(reason), _) => Unread::Skipped(reason.to_string()),
        // Text may hold a secret as well as code may, so no unreadable file passes.
        (error, _) => Unread::Failed(error.to_string()),
    }
}
