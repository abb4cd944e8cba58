//! Languages, triggers and limits as plain data, for crates that need no parser and no sandbox.

mod byte_map;
mod classify;
mod decode;
mod description;
mod language;
mod languages;
mod limits;
mod namesakes;
mod shebang;
mod side;
mod trigger;

pub use byte_map::ByteMap;
pub use classify::{FileClass, classify, classify_with, extension, file_name};
pub use decode::{DecodeError, decode, decode_text};
pub use description::{Comments, Description, Role, Stray};
pub use languages::Language;
pub use limits::{LimitError, Limits, MAX_COMPONENT_BYTES};
pub use side::Side;
pub use trigger::Trigger;
