//! Wires LMP into agent hosts and Git, decides what their hooks reply, and examines the result.
//! It parses no arguments and prints nothing. The crate is internal to LMP, and its API may change freely.
//!
//! Each of these uses only those above it:
//!
//! | Module | Knows |
//! |---|---|
//! | `parts` | How to edit LMP's part of someone else's file, in each format |
//! | `hosts` | What each agent host reads and says, in one file each |
//! | `wiring` | What goes into which file of a project, and how to take it out again |
//! | `hook` | What to say at the start of work, after an edit, at the end of a turn and on a commit |
//! | `setup`, `doctor` | `lmp init` and `lmp doctor` |

pub mod doctor;
pub mod hook;
mod hosts;
mod launch;
mod limits;
mod parts;
mod reply;
mod setup;
mod site;
mod wiring;

pub use hosts::Host;
pub use setup::{install, uninstall};
pub use wiring::Report;
