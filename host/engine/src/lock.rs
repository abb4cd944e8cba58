//! Locking that outlives a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// What these locks guard is valid at every step, so a panic elsewhere does not spoil it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
