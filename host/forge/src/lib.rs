//! A CI job's forge: what the job is to judge, who approved it, and the comment that reports on it.
//!
//! This crate reports what the forge says. Whose review counts is the policy's to say, and no
//! failure here changes a verdict: without reviews, what needs approval still needs it.

mod api;
mod comment;
mod environment;
mod error;
mod forge;
mod github;
mod gitlab;
mod http;
mod job;
mod limits;
mod workflow;

pub use error::Error;
pub use forge::Forge;
pub use job::{Checkout, Job};
pub use workflow::{Archive, GITLAB_PIPELINE, Workflow};
