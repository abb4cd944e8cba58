//! Runs rules: WebAssembly components that implement `lmp:rule`.
//!
//! Every call gets a fresh instance with no files, network, environment, clock or randomness, and
//! ends within fixed limits. The same rule, options and input give the same result and spend the
//! same fuel on any machine. No wasmtime type leaves this crate.

mod backstop;
mod cache;
mod call;
mod component;
mod error;
mod imports;
mod limits;
mod log;
mod native;
mod rule;
mod sandbox;
mod types;
mod wasi;
mod wire;

pub use component::{INTERFACE_VERSION, componentize};
pub use error::{Failure, LoadError, StartError};
pub use limits::WORKER_STACK;
pub use lmp_vocabulary::{LimitError, Limits, MAX_COMPONENT_BYTES, Side, Trigger};
pub use native::{NativeCode, PageAligned};
pub use rule::{Call, Context, Rule};
pub use sandbox::{Sandbox, Settings};
pub use types::{
    Change, ChangeFinding, ChangedFile, Description, FileOutput, Finding, Fix, Marks, Plan,
    Related, Stat, Version,
};
