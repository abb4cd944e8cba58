//! The LMP server for the Model Context Protocol.
//!
//! The official SDK speaks the protocol. In front of it each transport checks the JSON-RPC envelope and
//! its own bounds; behind it, tools confine their paths to one root and call the engine.

mod http;
mod limits;
mod message;
mod project;
mod prompts;
mod resources;
mod server;
mod stdio;
mod tools;

use std::net::{AddrParseError, IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::{env, io};

pub use stdio::{Action, Filter};

use crate::http::Access;
use crate::server::Server;

/// What the server calls itself in a handshake.
pub const SERVER_NAME: &str = "lending-mind-mcp";

#[derive(Debug, clap::Args)]
#[command(
    args_override_self = true,
    after_help = "Over HTTP, LMP_MCP_BEARER_TOKEN is the token that clients must send, and \
    LMP_MCP_ALLOWED_ORIGINS a comma-separated list of origins. Any address but loopback needs both."
)]
pub struct Options {
    /// The root: every path in a call must resolve inside it [default over stdio: the current folder]
    #[arg(long, env = "LMP_WORKSPACE_ROOT", value_name = "DIR")]
    pub workspace: Option<PathBuf>,
    /// How clients connect
    #[arg(long, env = "LMP_MCP_TRANSPORT", default_value = "stdio")]
    pub transport: Transport,
    /// The address to listen on, over HTTP
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1", value_parser = address)]
    pub bind: IpAddr,
    /// The port to listen on, over HTTP; 0 takes a free one
    #[arg(long, default_value_t = 8787)]
    pub port: u16,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Transport {
    /// One message a line, on standard input and output
    Stdio,
    /// POST /mcp
    StreamableHttp,
}

/// Why the server did not start, or stopped.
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
    #[error("{0} is not UTF-8; set it to plain text")]
    NotText(&'static str),
    #[error("cannot listen on {address}: {source}; choose another with --bind or --port")]
    Bind { address: SocketAddr, source: io::Error },
    #[error("the server failed: {0}")]
    Io(#[from] io::Error),
}

/// Serves until the input ends or, over HTTP, until a signal.
pub fn serve(options: &Options) -> Result<(), Error> {
    let access = match options.transport {
        Transport::Stdio => None,
        Transport::StreamableHttp => {
            let (token, origins) =
                (variable("LMP_MCP_BEARER_TOKEN")?, variable("LMP_MCP_ALLOWED_ORIGINS")?);
            Some(Access::new(options.bind, token.as_deref(), origins.as_deref())?)
        }
    };
    let root =
        options.workspace.clone().or(access.is_none().then(|| ".".into())).ok_or(Error::NoRoot)?;
    let server = Server::new(lmp_engine::workspace_at(&root)?);

    // One thread moves the messages. All real work happens on blocking threads and the engine's workers.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(limits::RUNNING_CALLS)
        .thread_stack_size(lmp_sandbox::WORKER_STACK)
        .build()?;
    let outcome = match access {
        None => runtime.block_on(stdio::serve(server)).map_err(Error::Io),
        Some(access) => runtime.block_on(http::serve(
            server,
            SocketAddr::new(options.bind, options.port),
            access,
        )),
    };
    // Whatever still runs has been cancelled, and nobody waits for it.
    runtime.shutdown_background();
    outcome
}

fn address(text: &str) -> Result<IpAddr, AddrParseError> {
    if text == "localhost" {
        Ok(Ipv4Addr::LOCALHOST.into())
    } else {
        text.trim_matches(['[', ']']).parse()
    }
}

fn variable(name: &'static str) -> Result<Option<String>, Error> {
    env::var_os(name).map(|value| value.into_string().map_err(|_| Error::NotText(name))).transpose()
}
