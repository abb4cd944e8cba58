//! Sees how a string is put together, in any language: templates, `+`, `%`, `format` and appends.

mod holes;
mod part;
mod pieces;
mod sources;
mod trust;

pub use part::Part;
pub use pieces::{FORMATTERS, parts, parts_through_variable};
pub use sources::APPENDS;
pub use trust::{is_untrusted, spliced_value};
