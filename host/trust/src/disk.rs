//! Reads that are bounded, writes that land whole or not at all, and turns among writers.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// What unfinished files and folders are called, so that ignore rules can name them.
pub const STAGING_PREFIX: &str = ".lmp-staging-";

/// A file operation that failed, with its path.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action} {}: {cause}", path.display())]
pub struct DiskError {
    pub action: &'static str,
    pub path: PathBuf,
    /// Also the source, so that a caller can tell a full disk from a wrong path.
    #[source]
    pub cause: io::Error,
}

impl DiskError {
    pub fn is_not_found(&self) -> bool {
        self.cause.kind() == io::ErrorKind::NotFound
    }

    pub fn of(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self { action, path: path.to_owned(), cause }
    }
}

/// One process's turn at editing what is in a folder. It ends when this is dropped or the process
/// dies, and leaves no file behind.
#[derive(Debug)]
pub struct Lock {
    _held: File,
}

impl Lock {
    /// Waits for the turn. A process that has it already would wait for ever.
    pub fn folder(folder: &Path) -> Result<Self, DiskError> {
        let lock = || {
            #[cfg(unix)]
            let file = File::open(folder)?;
            // Elsewhere only a file can be locked.
            #[cfg(not(unix))]
            let file = {
                let name = crate::digest::sha256_hex(
                    folder.canonicalize()?.as_os_str().as_encoded_bytes(),
                );
                let path = std::env::temp_dir().join(format!("lmp-{name}.lock"));
                File::options().create(true).truncate(false).write(true).open(path)?
            };
            file.lock()?;
            Ok(Self { _held: file })
        };
        lock().map_err(DiskError::of("lock", folder))
    }
}

/// Removes what killed writers left in `folder` under names with this prefix. The caller holds the
/// [`Lock`] that those writers took. What cannot be removed is another user's, and stays.
pub fn sweep(folder: &Path, prefix: &str) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()) {
            let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }
}

/// Replaces the file at `path`, or makes it and its folders. A link there is replaced too.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), DiskError> {
    write_staged_in(parent(path), path, bytes)
}

/// [`write_atomically`], for a file beside which a killed writer must leave nothing. `staging` is a
/// folder on the same file system.
pub fn write_staged_in(staging: &Path, path: &Path, bytes: &[u8]) -> Result<(), DiskError> {
    let write = || -> io::Result<()> {
        let file = stage(staging, bytes, Readers::Anyone)?;
        fs::create_dir_all(parent(path))?;
        if let Some(old) = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.persist(path)?;
        Ok(())
    };
    write().map_err(DiskError::of("write", path))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Readers {
    Owner,
    Anyone,
}

/// Makes a file and its folders. Fails with `AlreadyExists` rather than replace one.
pub fn write_new(path: &Path, bytes: &[u8], readers: Readers) -> Result<(), DiskError> {
    let write = || -> io::Result<()> {
        stage(parent(path), bytes, readers)?.persist_noclobber(path)?;
        Ok(())
    };
    write().map_err(DiskError::of("write", path))
}

/// Reads a regular file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>, DiskError> {
    // Opening a pipe would wait for its writer.
    if !fs::metadata(path).map_err(DiskError::of("read", path))?.is_file() {
        return Err(DiskError::of("read", path)(io::Error::other("it is not a regular file")));
    }
    read_stream(path, limit)
}

/// Reads at most `limit` bytes from a path that the user named, which may be a pipe.
pub fn read_stream(path: &Path, limit: u64) -> Result<Vec<u8>, DiskError> {
    let read = || {
        let file = File::open(path)?;
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize);
        file.take(limit + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > limit {
            let message = format!("it is larger than the limit of {limit} bytes");
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        Ok(bytes)
    };
    read().map_err(DiskError::of("read", path))
}

pub fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn stage(staging: &Path, bytes: &[u8], readers: Readers) -> io::Result<NamedTempFile> {
    let mut folder = fs::DirBuilder::new();
    folder.recursive(true);
    let mut builder = tempfile::Builder::new();
    builder.prefix(STAGING_PREFIX);
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
        let private = readers == Readers::Owner;
        folder.mode(if private { 0o700 } else { 0o777 });
        builder.permissions(fs::Permissions::from_mode(if private { 0o600 } else { 0o666 }));
    }
    // Elsewhere a file takes its folder's access list, and a user's profile is private already.
    #[cfg(not(unix))]
    let _ = readers;

    folder.create(staging)?;
    let mut file = builder.tempfile_in(staging)?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}
