//! Write LMP rules in Rust.
//!
//! A rule is a crate of its own, built to a WebAssembly component that has no files, network, clock
//! or memory of earlier calls. It says which nodes it wants, and reports findings about them:
//!
//! ```
//! use lmp_rule::prelude::*;
//!
//! #[rule(id = "team.no-eval", on = calls(["eval", "Function"]))]
//! fn check(call: Call, report: &mut Report) {
//!     if call.callee().is_global() {
//!         report.at(call).expected("code that is fixed when the program is built");
//!     }
//! }
//! ```
//!
//! Start from [`macro@rule`], [`Trigger`], [`Node`] and [`Report`]. For a rule that compares the two
//! sides of a change, see [`ChangeRule`].

#![warn(missing_docs)]

// WASI's libc manages the heap there.
#[cfg(all(target_arch = "wasm32", target_os = "unknown"))]
mod allocator;
mod change;
#[allow(missing_docs)]
mod component;
mod facts;
mod file;
mod glob;
mod node;
#[allow(missing_docs)]
mod options;
mod paths;
mod report;
mod snippet;
mod store;
mod trigger;
mod view;
mod vocabulary;

#[doc(hidden)]
pub mod bindings;

pub use change::{Change, ChangeRule, ChangedFile, EntryKind, Side, Stat, Version};
pub use facts::Facts;
pub use file::{Comment, File, Language, Span};
pub use glob::glob;
pub use node::{Binding, Node, Origin};
pub use options::Options;
pub use paths::{path_globs, path_matches};
pub use report::{ChangeReport, Finding, Place, Report};
pub use snippet::{Snippet, SnippetError};
pub use trigger::{Trigger, calls, classes, files, functions, kinds, macros};
pub use view::{Attribute, Call, Catch, Function, Import, Macro, Member, Pair, View};
pub use vocabulary::{Class, Field, Flags, Kind};

/// Makes a function, or an `impl` of [`ChangeRule`], the crate's rule.
///
/// | Setting | Meaning |
/// |---|---|
/// | `id` | The rule's name, as in `team.no-sleep`. |
/// | `on` | For a function: one [`Trigger`] or several. It can use `options`. |
/// | `docs` | Markdown whose first paragraph is the summary. Defaults to the crate's `README.md`. |
///
/// The function takes a subject, then optionally its [`Options`](macro@Options) by reference, then
/// a `&mut` [`Report`]. If the subject is a [`Node`] or a [`View`], the function is called for each
/// triggered node of that sort; if it is a [`File`], once.
///
/// ```
/// use lmp_rule::prelude::*;
///
/// #[derive(Options)]
/// struct Options {
///     /// The most lines that a test may have.
///     #[option(default = 40)]
///     max: u32,
/// }
///
/// #[rule(id = "team.short-tests", on = functions().with(Flags::TEST).min_lines(options.max))]
/// fn check(function: Function, options: &Options, report: &mut Report) {
///     let lines = function.span().end_line() - function.span().line() + 1;
///     if lines > options.max {
///         report.at(function).show(function.head()).measure(lines);
///     }
/// }
/// ```
pub use lmp_rule_macros::rule;

/// Derives [`trait@Options`] for a struct with named fields, or an enum without any.
///
/// Keys and choices are the names in kebab-case, and doc comments become the descriptions in the
/// JSON Schema. An unknown key or a value of the wrong type is refused, with its path.
///
/// | Attribute | Meaning |
/// |---|---|
/// | `#[option(default = 15)]` | A whole number, a boolean, a string (also for an enum), or a list of those. |
/// | `#[option(check = path)]` | On a field or the struct: a `fn(&T) -> Result<(), String>` that can refuse it. |
/// | `#[option(shorthand)]` | On one field: its value alone can stand for the whole struct. |
///
/// With no default, a `bool` is false, a `Vec` is empty, an `Option` is none, a struct has its own
/// defaults, and anything else is required.
///
/// ```
/// use lmp_rule::prelude::*;
///
/// #[derive(Options)]
/// struct Options {
///     /// From the top down.
///     layers: Vec<Layer>,
///     /// Which imports count.
///     #[option(default = "values-only")]
///     imports: Imports,
/// }
///
/// #[derive(Options)]
/// struct Layer {
///     name: String,
///     #[option(default = ["src/**"])]
///     paths: Vec<String>,
/// }
///
/// #[derive(Options)]
/// enum Imports {
///     All,
///     ValuesOnly,
/// }
/// ```
pub use lmp_rule_macros::Options;

/// Derives [`trait@Facts`] for a struct or an enum whose fields all have it.
///
/// ```
/// use lmp_rule::prelude::*;
///
/// #[derive(Facts)]
/// struct Test {
///     name: String,
///     place: Place,
///     assertions: Vec<u64>,
/// }
/// ```
pub use lmp_rule_macros::Facts;

/// Writes a line of debug output, which `lmp rule test` shows. Takes what [`format!`] takes.
#[macro_export]
macro_rules! log {
    ($($argument:tt)*) => {
        $crate::__private::log(&::std::format!($($argument)*))
    };
}

/// Everything that a rule needs.
pub mod prelude {
    pub use crate::{
        Attribute, Binding, Call, Catch, Change, ChangeReport, ChangeRule, ChangedFile, Class,
        Comment, Facts, Field, File, Finding, Flags, Function, Import, Kind, Language, Macro,
        Member, Node, Options, Origin, Pair, Place, Report, Side, Span, Trigger, Version, View,
        calls, classes, files, functions, glob, kinds, log, macros, path_globs, path_matches, rule,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Guide;

/// What the macros expand to. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use crate::bindings;
    pub use crate::component::*;
    pub use crate::facts::corrupt;
    pub use crate::options::{Invalid, Property, Reader, or_default, parse, schema, table_schema};
}
