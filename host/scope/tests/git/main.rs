//! Checks this crate against repositories that the real `git` made.

mod checkouts;
mod contents;
mod history;
mod random;
mod repo;
