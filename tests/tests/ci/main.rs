//! `lmp ci`: with a real Gitea, and with stand-ins for GitHub and GitLab that follow their API
//! docs. Every server here is started by the test, on loopback.
#![cfg(unix)]

mod gitea;
mod github;
mod gitlab;
mod job;
mod summaries;
