//! References, whether they are stored as files or in a reftable.

use gix::ObjectId;

use super::Repository;
use crate::{ScopeError, limits};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Target {
    Object(ObjectId),
    Symbolic(String),
}

impl Repository {
    /// What the reference with exactly this full name holds.
    pub(super) fn reference(&self, name: &str) -> Result<Option<Target>, ScopeError> {
        if let Some(reftable) = &self.0.reftable {
            return Ok(reftable.get(name).cloned());
        }
        let Ok(partial) = <&gix::refs::PartialNameRef>::try_from(name) else {
            return Ok(None);
        };
        self.with(|repo| {
            let found = repo.refs.try_find(partial);
            let found = found.map_err(|error| ScopeError::git(format!("read {name}"), error))?;
            // gix also tries the name under `refs/tags/` and the like.
            let exact = found.filter(|reference| reference.name.as_bstr() == name);
            Ok(exact.map(|reference| match reference.target {
                gix::refs::Target::Object(id) => Target::Object(id),
                gix::refs::Target::Symbolic(name) => Target::Symbolic(name.to_string()),
            }))
        })
    }

    /// The object at the end of a chain of references; `None` if a link of it does not exist.
    pub(super) fn follow(&self, name: &str) -> Result<Option<ObjectId>, ScopeError> {
        let mut current = name.to_owned();
        for _ in 0..=limits::MAX_SYMBOLIC_DEPTH {
            match self.reference(&current)? {
                None => return Ok(None),
                Some(Target::Object(id)) => return Ok(Some(id)),
                Some(Target::Symbolic(next)) => current = next,
            }
        }
        Err(ScopeError::git(format!("read {name}"), "it refers to itself"))
    }
}
