//! Blobs and trees by their ids.

use gix::ObjectId;
use gix::objs::Kind;

use super::Repository;
use crate::{ReadError, ScopeError};

impl Repository {
    /// A file's bytes as Git stores them. Its size is checked before it is unpacked.
    pub(crate) fn blob(&self, path: &str, id: ObjectId, max: u64) -> Result<Vec<u8>, ReadError> {
        let size = self.with(|repo| {
            let header = repo.try_find_header(id);
            let header = header.map_err(|error| ScopeError::git(format!("read {path}"), error))?;
            Ok(header.ok_or_else(|| self.missing(path, id))?.size())
        })?;
        if size > max {
            return Err(ReadError::TooLarge(size));
        }
        Ok(self.object(path, id, Kind::Blob)?)
    }

    pub(super) fn object(
        &self,
        path: &str,
        id: ObjectId,
        kind: Kind,
    ) -> Result<Vec<u8>, ScopeError> {
        self.with(|repo| {
            let action = || format!("read object {id}");
            let found = repo.try_find_object(id);
            match found.map_err(|error| ScopeError::git(action(), error))? {
                None => Err(self.missing(path, id)),
                Some(object) => match object.detach() {
                    object if object.kind == kind => Ok(object.data),
                    _ => Err(ScopeError::git(action(), format!("it is not a {kind}"))),
                },
            }
        })
    }

    /// Fails unless the repository has this version of a file.
    pub(crate) fn require(&self, path: &str, id: ObjectId) -> Result<(), ScopeError> {
        self.with(|repo| repo.has_object(id).then_some(()).ok_or_else(|| self.missing(path, id)))
    }

    fn missing(&self, path: &str, id: ObjectId) -> ScopeError {
        let path = if path.is_empty() { "the top folder" } else { path };
        match self.settings().partial {
            true => ScopeError::NotFetched { path: path.to_owned(), commit: "HEAD".to_owned() },
            false => ScopeError::git(format!("read {path}"), format!("object {id} is missing")),
        }
    }
}
