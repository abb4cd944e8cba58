//! Languages, triggers and limits as plain data, for crates that need no parser and no sandbox.

mod decode;
mod language;
mod limits;
mod side;
mod trigger;

pub use decode::{DecodeError, decode, decode_text};
pub use language::{FileClass, Language, Role, classify, classify_with, extension, file_name};
pub use limits::{LimitError, Limits, MAX_COMPONENT_BYTES};
pub use side::Side;
pub use trigger::Trigger;
