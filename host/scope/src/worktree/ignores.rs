//! Git's ignore rules as they stand in one folder. They only ever hide untracked files.

use std::sync::Arc;

use gix::glob::pattern::Case;
use gix::glob::search::Pattern;
use gix::glob::search::pattern::List;
use gix::ignore::search::{Ignore, pattern_matching_relative_path};

use super::read_settings_file;
use crate::{Repository, ScopeError};

#[derive(Clone)]
pub(super) struct Ignores {
    /// Weakest first.
    lists: Vec<Arc<List<Ignore>>>,
    case: Case,
    /// The folder is itself ignored, and nothing below it can be brought back.
    everything: bool,
}

impl Ignores {
    /// Outside Git only the workspace's own files count, so that every machine sees the same.
    pub fn none() -> Self {
        Self { lists: Vec::new(), case: Case::Sensitive, everything: false }
    }

    /// The rules that reach the workspace from outside it.
    pub fn above(git: &Repository) -> Result<Self, ScopeError> {
        let mut ignores = Self::none();
        ignores.case = git.settings().case;
        for file in git.global_ignore_files()? {
            ignores.add("", &read_settings_file(&file));
        }
        let (prefix, mut start) = (git.prefix(), 0);
        for (end, _) in prefix.match_indices('/') {
            let parent = &prefix[..start];
            if let Some(bytes) = git.pattern_file(&format!("{parent}.gitignore"))? {
                ignores.add(parent, &bytes);
            }
            ignores.everything = ignores.hides(&prefix[..end], true);
            start = end + 1;
        }
        Ok(ignores)
    }

    /// Adds the `.gitignore` of `folder`, which is written from the top and is empty or ends in `/`.
    pub fn add(&mut self, folder: &str, bytes: &[u8]) {
        let patterns = Ignore::default().bytes_to_patterns(bytes, folder.as_ref());
        if !patterns.is_empty() {
            self.lists.push(Arc::new(List {
                patterns,
                source: None,
                base: (!folder.is_empty()).then(|| folder.into()),
            }));
        }
    }

    /// The rules inside an ignored folder.
    pub fn hiding_all() -> Self {
        Self { everything: true, ..Self::none() }
    }

    pub fn hides_all(&self) -> bool {
        self.everything
    }

    /// `path` is written from the top.
    pub fn hides(&self, path: &str, is_folder: bool) -> bool {
        let name_start = path.rfind('/').map(|slash| slash + 1);
        let decide = |list: &Arc<List<Ignore>>| {
            pattern_matching_relative_path(
                list,
                path.into(),
                name_start,
                Some(is_folder),
                self.case,
            )
            .map(|found| !found.pattern.is_negative())
        };
        self.everything || self.lists.iter().rev().find_map(decide).unwrap_or(false)
    }
}
