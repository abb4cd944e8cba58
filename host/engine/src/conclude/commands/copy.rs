//! The files that commands run on: read once, so that nobody can edit them meanwhile.

use std::collections::BTreeSet;
use std::io::ErrorKind;

use lmp_checks::{File, FileKind, Files};
use lmp_evidence::{Evidence, digest_of};
use lmp_scope::{Change, Entry, ReadError, Snapshot};
use rayon::prelude::*;

use crate::limits;

/// Marks the digest of a link's target, to tell it from that of a file with the same text.
const LINK: &str = "link:";

pub struct Copy {
    pub head: Files,
    /// What the work started from, if a check is to be cross-run.
    pub base: Option<Files>,
}

/// The digest of all files and, if they are to be `kept`, the files.
pub fn head(
    snapshot: &Snapshot,
    evidence: &Evidence,
    kept: bool,
) -> Result<(String, Option<Files>), String> {
    let entries = snapshot.entries().map_err(|error| error.to_string())?;
    let copy_one = |entry: &Entry| {
        Ok(read(snapshot, entry)?.map(|file| {
            let sha256 = lmp_trust::sha256_hex(&file.bytes);
            let content =
                if file.kind == FileKind::Link { format!("{LINK}{sha256}") } else { sha256 };
            let line = (entry.path.as_str().to_owned(), content, file.kind == FileKind::Executable);
            (line, kept.then_some(file))
        }))
    };
    let copied: Vec<_> = entries
        .par_iter()
        .map(copy_one)
        .filter_map(Result::transpose)
        .collect::<Result<_, String>>()?;
    let (listing, files): (Vec<_>, Vec<_>) = copied.into_iter().unzip();
    for judged in &evidence.scope.files {
        let Some(sha256) = &judged.sha256 else { continue };
        let copied = listing.binary_search_by_key(&&judged.path, |(path, ..)| path).ok();
        // For a link, rules are given the file that it leads to.
        let is_same = |content: &String| content == sha256 || content.starts_with(LINK);
        if !copied.is_some_and(|index| is_same(&listing[index].1)) {
            return Err(format!("{} was edited during the run; run again", judged.path));
        }
    }
    let files = listing.iter().map(|(path, ..)| path.as_str()).zip(files.into_iter().flatten());
    Ok((digest_of(&listing), kept.then(|| files.collect())))
}

impl Copy {
    /// `head` has the files of `snapshot`. In a merge, a file that is as one of the further
    /// `starts` has it is not this change's work, and counts as the base's.
    pub fn new(head: Files, snapshot: &Snapshot, starts: &[Snapshot]) -> Result<Self, String> {
        let Some((fork, others)) = starts.split_first() else {
            return Ok(Self { head, base: None });
        };
        let mut paths = changed(fork, snapshot)?;
        for other in others {
            paths = &paths & &changed(other, snapshot)?;
        }
        let mut base = head.clone();
        for path in paths {
            let entry = fork.get(&path).map_err(|error| error.to_string())?;
            base.set(&path, entry.map(|entry| read(fork, &entry)).transpose()?.flatten());
        }
        Ok(Self { head, base: Some(base) })
    }
}

fn changed(base: &Snapshot, head: &Snapshot) -> Result<BTreeSet<String>, String> {
    let changes = lmp_scope::changes(base, head).map_err(|error| error.to_string())?;
    let entries = changes.into_iter().flat_map(|Change { base, head }| [base, head]).flatten();
    Ok(entries.map(|entry| entry.path.as_str().to_owned()).collect())
}

/// `None` for what has no bytes here, such as a submodule or a file that has just gone.
fn read(snapshot: &Snapshot, entry: &Entry) -> Result<Option<File>, String> {
    let (kind, bytes) = if entry.is_link() {
        (FileKind::Link, snapshot.read_link(entry))
    } else {
        let kind = if entry.is_executable() { FileKind::Executable } else { FileKind::Regular };
        (kind, snapshot.read(entry, limits::STAGED_FILE_BYTES))
    };
    match bytes {
        Ok(bytes) => Ok(Some(File { kind, bytes: bytes.into() })),
        Err(ReadError::Skipped(_)) => Ok(None),
        Err(ReadError::Io(error)) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => {
            Err(format!("{} cannot be given to the checks: {error}", entry.path.as_str()))
        }
    }
}
