//! What a snapshot's own `.gitattributes` files say, whatever this machine's settings add.

use gix::attrs::search::{MetadataCollection, Outcome};
use gix::attrs::{Search, StateRef};
use gix::glob::pattern::Case;
use rustc_hash::FxHashMap;

use crate::git::parse_attributes;
use crate::{ScopeError, Snapshot, limits};

pub struct Attributes<'a> {
    snapshot: &'a Snapshot,
    names: MetadataCollection,
    /// The files read so far, by folder: empty, or ending in `/`.
    folders: FxHashMap<String, Search>,
}

impl<'a> Attributes<'a> {
    pub fn of(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, names: MetadataCollection::default(), folders: FxHashMap::default() }
    }

    /// Whether the path has the attribute, bare or as `NAME=true`. The file need not exist.
    pub fn is_set(&mut self, path: &str, name: &str) -> Result<bool, ScopeError> {
        let slashes = path.match_indices('/').map(|(at, _)| at + 1);
        let folders: Vec<_> = [0].into_iter().chain(slashes).map(|end| &path[..end]).collect();
        for &folder in &folders {
            if !self.folders.contains_key(folder) {
                let file = self.snapshot.get(&format!("{folder}.gitattributes"))?;
                let read = |file| self.snapshot.read(&file, limits::MAX_CONTROL_FILE_BYTES).ok();
                let bytes = file.and_then(read).unwrap_or_default();
                let search = parse_attributes(&bytes, folder, &mut self.names)?;
                self.folders.insert(folder.to_owned(), search);
            }
        }
        let mut outcome = Outcome::default();
        outcome.initialize_with_selection(&self.names, [name]);
        for search in folders.iter().rev().filter_map(|folder| self.folders.get(*folder)) {
            if !outcome.is_done() {
                let (path, case) = (path.into(), Case::Sensitive);
                search.pattern_matching_relative_path(path, case, Some(false), &mut outcome);
            }
        }
        let state = outcome.iter_selected().next().map(|found| found.assignment.state);
        Ok(state.is_some_and(|state| {
            state == StateRef::Set || state.as_bstr().is_some_and(|value| value == "true")
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_file_decides() {
        let files = [
            (".gitattributes", "*.gen.ts made\napi/** made=true\nold/** made=false\n"),
            ("api/hand/.gitattributes", "* -made\n"),
        ];
        let snapshot = Snapshot::from_files(files.map(|(path, text)| (path.into(), text.into())));
        let mut attributes = Attributes::of(&snapshot);
        let paths = ["src/a.gen.ts", "api/b.ts", "api/hand/c.gen.ts", "old/d.gen.ts", "e.ts"];
        let set = paths.map(|path| attributes.is_set(path, "made").unwrap());
        assert_eq!(set, [true, true, false, false, false]);
    }
}
