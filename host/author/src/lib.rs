//! Builds and tests rules and Minds. Nothing here needs a terminal.

pub mod cases;

mod build;

pub use build::{Components, SOURCE_FILE, build};
