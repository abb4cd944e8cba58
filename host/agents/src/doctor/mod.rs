//! Checks that each link from policy to agent holds. It changes nothing.

mod examine;
mod handshake;
mod report;

pub use examine::examine;
pub use report::Report;
