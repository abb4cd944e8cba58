//! What Git does to a file between disk and repository. Line ends are converted here too; a
//! filter's command is never run.

use std::path::PathBuf;
use std::sync::PoisonError;

use gix::ObjectId;
use gix::attrs::search::{MetadataCollection, Outcome};
use gix::attrs::{Search, StateRef};
use gix::bstr::ByteSlice;
use gix::filter::plumbing::eol::Stats;
use rustc_hash::FxHashMap;

use super::Repository;
use crate::worktree::read_settings_file;
use crate::{ReadError, ScopeError, SkipReason, WorkspacePath, limits};

impl Repository {
    /// A stored file's bytes, unless a filter put something else in their place.
    ///
    /// An attribute alone never makes a skip, or one line in `.gitattributes` would hide any code.
    pub(crate) fn content(
        &self,
        path: &WorkspacePath,
        id: ObjectId,
        max: u64,
    ) -> Result<Vec<u8>, ReadError> {
        let bytes = self.blob(path.as_str(), id, max)?;
        if self.is_stand_in(path, &bytes)? {
            return Err(ReadError::Skipped(SkipReason::Filtered));
        }
        Ok(bytes)
    }

    /// Whether a working file's staged version is a filter's pointer or ciphertext.
    pub(crate) fn is_filtered(
        &self,
        path: &WorkspacePath,
        staged: ObjectId,
    ) -> Result<bool, ScopeError> {
        let stored = || self.content(path, staged, limits::MAX_COMPARED_BYTES);
        Ok(self.settings().runs_filters
            && self.treatment(path)?.filtered
            && matches!(stored(), Err(ReadError::Skipped(_))))
    }

    /// A working file's bytes as `git add` would store them, filters aside.
    pub(crate) fn as_stored(
        &self,
        path: &WorkspacePath,
        bytes: Vec<u8>,
        staged: Option<ObjectId>,
    ) -> Result<Vec<u8>, ReadError> {
        if self.is_stand_in(path, &bytes)? {
            return Err(ReadError::Skipped(SkipReason::Filtered));
        }
        if bytes.find_byte(b'\r').is_none() {
            return Ok(bytes);
        }
        // Git leaves alone a file that it only guesses to be text if it was committed with CRLF.
        let staged_with_crlf = || {
            let blob = |id| self.blob(path.as_str(), id, limits::MAX_COMPARED_BYTES).ok();
            let stats = staged.and_then(blob).map(|bytes| Stats::from_bytes(&bytes));
            stats.is_some_and(|stats| stats.crlf > 0 && !stats.is_binary())
        };
        let convert = match self.treatment(path)?.line_ends {
            LineEnds::Kept => false,
            LineEnds::Converted => true,
            LineEnds::ConvertedIfText => {
                !Stats::from_bytes(&bytes).is_binary() && !staged_with_crlf()
            }
        };
        Ok(if convert { bytes.replace("\r\n", "\n") } else { bytes })
    }

    /// A `.gitignore` or `.gitattributes`, by its path from the top. As in Git, a link is not
    /// followed, and one that a sparse checkout left out comes from the index.
    pub(crate) fn pattern_file(&self, path: &str) -> Result<Option<Vec<u8>>, ScopeError> {
        if let Some(bytes) = crate::worktree::read_pattern_file(self.top(), path)? {
            return Ok(Some(bytes));
        }
        let Some(inside) = path.strip_prefix(self.prefix()).filter(|_| self.settings().sparse)
        else {
            return Ok(None);
        };
        let left_out =
            (self.staged()?.get(inside)).filter(|f| f.state == super::State::SkipWorktree);
        Ok(left_out.and_then(|f| self.blob(path, f.id, limits::MAX_CONTROL_FILE_BYTES).ok()))
    }

    /// A pointer, or ciphertext. Whether this machine has the filter plays no part, so that every
    /// machine gives the same verdict.
    fn is_stand_in(&self, path: &WorkspacePath, bytes: &[u8]) -> Result<bool, ScopeError> {
        Ok(is_lfs_pointer(bytes)
            || (bytes.find_byte(0).is_some() && self.treatment(path)?.filtered))
    }

    fn treatment(&self, path: &WorkspacePath) -> Result<Treatment, ScopeError> {
        let mut guard = (self.0.attributes.lock()).unwrap_or_else(PoisonError::into_inner);
        let attributes = match &mut *guard {
            Some(attributes) => attributes,
            empty => empty.insert(Attributes::new(self)?),
        };
        attributes.treatment(self, &format!("{}{path}", self.prefix()))
    }
}

struct Treatment {
    line_ends: LineEnds,
    filtered: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum LineEnds {
    Kept,
    Converted,
    ConvertedIfText,
}

/// The attribute files read so far. Most runs never need one.
pub(super) struct Attributes {
    names: MetadataCollection,
    user: Search,
    /// By folder from the top: empty, or ending in `/`.
    folders: FxHashMap<String, Search>,
    info: Search,
}

impl Attributes {
    fn new(git: &Repository) -> Result<Self, ScopeError> {
        let mut names = MetadataCollection::default();
        let mut user = b"[attr]binary -diff -merge -text\n".to_vec();
        if let Some(file) = git.user_file("core.attributesFile", "attributes")? {
            user.extend(read_settings_file(&file));
        }
        let info = read_settings_file(&git.common_dir().join("info/attributes"));
        Ok(Self {
            user: parse(&user, "", &mut names)?,
            folders: FxHashMap::default(),
            info: parse(&info, "", &mut names)?,
            names,
        })
    }

    fn treatment(&mut self, git: &Repository, path: &str) -> Result<Treatment, ScopeError> {
        let slashes = path.match_indices('/').map(|(at, _)| at + 1);
        let folders: Vec<_> = [0].into_iter().chain(slashes).map(|end| &path[..end]).collect();
        for &folder in &folders {
            if !self.folders.contains_key(folder) {
                let bytes = git.pattern_file(&format!("{folder}.gitattributes"))?;
                let search = parse(&bytes.unwrap_or_default(), folder, &mut self.names)?;
                self.folders.insert(folder.to_owned(), search);
            }
        }

        let mut outcome = Outcome::default();
        outcome.initialize_with_selection(&self.names, ["text", "crlf", "eol", "filter"]);
        let nearest_first = folders.iter().rev().filter_map(|f| self.folders.get(*f));
        for search in [&self.info].into_iter().chain(nearest_first).chain([&self.user]) {
            if !outcome.is_done() {
                let case = git.settings().case;
                search.pattern_matching_relative_path(path.into(), case, Some(false), &mut outcome);
            }
        }
        let mut states = outcome.iter_selected().map(|found| found.assignment.state);
        let [text, crlf, eol, filter] =
            [(); 4].map(|()| states.next().unwrap_or(StateRef::Unspecified));

        let fixed_eol = eol.as_bstr().is_some_and(|eol| eol == "lf" || eol == "crlf");
        Ok(Treatment {
            line_ends: match LineEnds::from(text).or(LineEnds::from(crlf)) {
                Some(stated) => stated,
                None if fixed_eol => LineEnds::Converted,
                None if git.settings().auto_crlf => LineEnds::ConvertedIfText,
                None => LineEnds::Kept,
            },
            filtered: filter.as_bstr().is_some(),
        })
    }
}

impl LineEnds {
    fn from(state: StateRef<'_>) -> Option<Self> {
        match state {
            StateRef::Set => Some(Self::Converted),
            StateRef::Unset => Some(Self::Kept),
            StateRef::Value(value) if value.as_bstr() == "input" => Some(Self::Converted),
            StateRef::Value(value) if value.as_bstr() == "auto" => Some(Self::ConvertedIfText),
            StateRef::Value(_) | StateRef::Unspecified => None,
        }
    }
}

pub(crate) fn parse(
    bytes: &[u8],
    folder: &str,
    names: &mut MetadataCollection,
) -> Result<Search, ScopeError> {
    let source = format!("{folder}.gitattributes");
    let mut search = Search::default();
    let (root, macros_allowed) = (PathBuf::new(), folder.is_empty());
    search
        .add_patterns_buffer(bytes, PathBuf::from(&source), Some(&root), names, macros_allowed)
        .map_err(|cause| ScopeError::io(&source, cause))?;
    Ok(search)
}

/// Strictly the three lines of a pointer, so that nothing else can ride in one.
fn is_lfs_pointer(bytes: &[u8]) -> bool {
    let rest = || {
        let rest =
            bytes.strip_prefix(b"version https://git-lfs.github.com/spec/v1\noid sha256:")?;
        let (hash, rest) = rest.split_at_checked(64)?;
        Some((hash, rest.strip_prefix(b"\nsize ")?.strip_suffix(b"\n")?))
    };
    rest().is_some_and(|(hash, size)| {
        hash.iter().all(u8::is_ascii_hexdigit) && size.iter().all(u8::is_ascii_digit)
    })
}
