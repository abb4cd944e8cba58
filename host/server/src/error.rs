//! Why the server did not start, or stopped.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("over HTTP the root must be named; set LMP_WORKSPACE_ROOT to the project's folder")]
    NoRoot,
    #[error(transparent)]
    Root(#[from] lmp_engine::Error),
    #[error(
        "{0} is not a loopback address; set both LMP_MCP_BEARER_TOKEN and LMP_MCP_ALLOWED_ORIGINS to listen on it"
    )]
    Exposed(IpAddr),
    #[error(
        "{0:?} in LMP_MCP_ALLOWED_ORIGINS is not an origin; write each in full, as in https://app.example:8443"
    )]
    BadOrigin(String),
    #[error(
        "--no-auth works on loopback only, and {0} is not that; set LMP_MCP_BEARER_TOKEN in its place"
    )]
    OpenBeyondLoopback(IpAddr),
    #[error("--no-auth contradicts LMP_MCP_BEARER_TOKEN; leave one of them out")]
    OpenWithToken,
    #[error("there is no home folder to keep a token in; set LMP_HOME or LMP_MCP_BEARER_TOKEN")]
    NoHome,
    #[error("{0}; or set LMP_MCP_BEARER_TOKEN")]
    TokenFile(#[from] lmp_trust::DiskError),
    #[error("{} is empty, or others can read it; delete it, and a new token is made", .0.display())]
    WeakToken(PathBuf),
    #[error("{0} is not UTF-8; set it to plain text")]
    NotText(&'static str),
    #[error("cannot listen on {address}: {source}; choose another with --bind or --port")]
    Bind { address: SocketAddr, source: io::Error },
    #[error("the server failed: {0}")]
    Io(#[from] io::Error),
}
