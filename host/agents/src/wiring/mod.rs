//! What goes into which file of a project, and how to take it out again.

mod inspect;
mod installer;
mod item;
mod manager;
mod record;
mod report;
mod script;

pub use inspect::{Wiring, has_hooks, inspect};
pub use installer::Installer;
pub use item::Item;
pub use manager::Manager;
pub use report::{Pasted, Report};
