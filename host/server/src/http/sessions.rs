//! Telling clients apart, for the revisions that cancel a request by sending another.
//!
//! Every client counts its ids from 1, so an id means nothing without a session. A session here is
//! only a random name: nothing is stored for it but its running requests, and so it never expires.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hyper::header::HeaderValue;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

pub(super) const HEADER: &str = "mcp-session-id";

#[derive(Default)]
pub(super) struct Sessions {
    running: Mutex<HashMap<Key, CancellationToken>>,
}

/// A request that counts as running until this is dropped.
pub(super) struct Running<'a> {
    pub(super) cancellation: CancellationToken,
    sessions: &'a Sessions,
    key: Option<Key>,
}

type Key = (HeaderValue, Value);

pub(super) fn new_name() -> Option<HeaderValue> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).ok()?;
    format!("{:032x}", u128::from_le_bytes(bytes)).parse().ok()
}

impl Sessions {
    /// `None` when the session already has a request running under this id.
    pub(super) fn start(&self, session: Option<&HeaderValue>, id: &Value) -> Option<Running<'_>> {
        let cancellation = CancellationToken::new();
        let key = session.map(|session| (session.clone(), id.clone()));
        if let Some(key) = &key {
            match self.running().entry(key.clone()) {
                Entry::Occupied(_) => return None,
                Entry::Vacant(entry) => entry.insert(cancellation.clone()),
            };
        }
        Some(Running { cancellation, sessions: self, key })
    }

    pub(super) fn cancel(&self, session: &HeaderValue, id: Value) {
        if let Some(cancellation) = self.running().get(&(session.clone(), id)) {
            cancellation.cancel();
        }
    }

    fn running(&self) -> MutexGuard<'_, HashMap<Key, CancellationToken>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        if let Some(key) = &self.key {
            self.sessions.running().remove(key);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn ids_clash_and_are_cancelled_only_within_a_session() {
        let sessions = Sessions::default();
        let (mine, yours, id) = (new_name().unwrap(), new_name().unwrap(), json!(1));
        let first = sessions.start(Some(&mine), &id).unwrap();
        let other = sessions.start(Some(&yours), &id).unwrap();
        assert!(sessions.start(Some(&mine), &id).is_none());
        assert!(sessions.start(None, &id).is_some());

        sessions.cancel(&mine, id.clone());
        assert!(first.cancellation.is_cancelled() && !other.cancellation.is_cancelled());
        drop((first, other));
        assert!(sessions.running().is_empty());
    }
}
