//! What the rules about shortcuts ask of code, in any language: what a name says, whether a value
//! is fixed, what a handler does with an error, and how sure a finding is.

mod comments;
mod errors;
mod flow;
mod strength;
mod values;
mod words;

pub use comments::says_why;
pub use errors::{
    Fate, HANDLER_CLASSES, Handler, Importance, discarded, importance, names_side_work,
};
pub use flow::{
    MAX_ANCESTORS, claims_success, expression, function_of, is_logging, is_scaffolding, one_line,
    outermost_functions, result_of, statements, uses_of_parameters,
};
pub use strength::{Doubtful, FEW_FILES, Options, Strength, Verdict, note, stop};
pub use values::{bare, fixed, follow, is_nothing, literal, local_function};
pub use words::{Words, words};

use lmp_rule::prelude::*;

/// Whether the node's file is Go, where an error is a value that the caller must look at.
pub fn is_go(node: Node) -> bool {
    node.language() == Language::Go
}
