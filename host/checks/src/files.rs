//! The files that a check runs on. They go from memory into the sandbox, so that no copy is ever on
//! disk, and an engine on another machine gets them too.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use std::thread;

use tar::{Builder, EntryType, Header};

use crate::limits::PAGE_BYTES;

/// The start of 2020, for every file. Build tools refuse times before 1980.
const MODIFIED: u64 = 1_577_836_800;

/// By their paths, which are relative and have `/`. A clone shares the bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Files(BTreeMap<String, File>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    pub kind: FileKind,
    /// Of a link, its target.
    pub bytes: Arc<[u8]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Regular,
    Executable,
    /// Resolved in the sandbox, so that one which leaves the workspace finds nothing more there.
    Link,
}

impl File {
    pub fn regular(bytes: impl AsRef<[u8]>) -> Self {
        Self { kind: FileKind::Regular, bytes: bytes.as_ref().into() }
    }
}

impl Files {
    pub fn get(&self, path: &str) -> Option<&File> {
        self.0.get(path)
    }

    /// Adds, replaces or, given `None`, removes a file.
    pub fn set(&mut self, path: &str, file: Option<File>) {
        match file {
            Some(file) => self.0.insert(path.to_owned(), file),
            None => self.0.remove(path),
        };
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &File)> {
        self.0.iter().map(|(path, file)| (path.as_str(), file))
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The most that they can take in a tmpfs.
    pub(crate) fn footprint(&self) -> u64 {
        self.0.values().map(|file| (file.bytes.len() as u64).next_multiple_of(PAGE_BYTES)).sum()
    }

    /// Writes them as a tar archive, on a thread of its own, and closes `input`.
    pub(crate) fn send(&self, input: impl Write + Send + 'static) -> io::Result<()> {
        let files = self.clone();
        // Writing fails only when the sandbox has ended, and how it ended says why.
        let write = move || drop(files.archive(BufWriter::new(input)));
        thread::Builder::new().name("check input".into()).spawn(write).map(drop)
    }

    fn archive(&self, out: impl Write) -> io::Result<()> {
        let mut archive = Builder::new(out);
        for (path, file) in self.iter() {
            let mut header = Header::new_gnu();
            header.set_mode(if file.kind == FileKind::Regular { 0o644 } else { 0o755 });
            header.set_mtime(MODIFIED);
            header.set_uid(0);
            header.set_gid(0);
            let written = if file.kind == FileKind::Link {
                header.set_entry_type(EntryType::Symlink);
                header.set_size(0);
                archive.append_link(&mut header, path, &*String::from_utf8_lossy(&file.bytes))
            } else {
                header.set_entry_type(EntryType::Regular);
                header.set_size(file.bytes.len() as u64);
                archive.append_data(&mut header, path, &file.bytes[..])
            };
            if written.is_err() {
                // Ended properly, the archive would unpack without complaint, and lack the rest.
                archive.get_mut().write_all(&[b'!'; 512])?;
                return written;
            }
        }
        archive.into_inner()?.flush()
    }
}

impl<P: Into<String>> FromIterator<(P, File)> for Files {
    fn from_iter<I: IntoIterator<Item = (P, File)>>(files: I) -> Self {
        Self(files.into_iter().map(|(path, file)| (path.into(), file)).collect())
    }
}
