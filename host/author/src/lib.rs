//! Starts, builds and tests rules and Minds. Nothing here needs a terminal.

pub mod cases;
pub mod package;
pub mod patterns;
pub mod release;
pub mod rule;
pub mod scaffold;

mod build;
mod error;

pub use build::{Built, Components, SOURCE_FILE, build};
pub use error::Error;
