//! The LMP server for the Model Context Protocol.
//!
//! The official SDK speaks the protocol. In front of it each transport checks the JSON-RPC envelope and
//! its own bounds; behind it, tools confine their paths to one root and call the engine.

mod answer;
mod error;
mod http;
mod limits;
mod message;
mod project;
mod prompts;
mod resources;
mod server;
mod stdio;
mod tools;

use std::env;
use std::net::{AddrParseError, IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use lmp_engine::Workspace;

pub use error::Error;
pub use server::SERVER_NAME;
pub use stdio::{Action, Filter};

use crate::http::Access;
use crate::server::Server;

#[derive(Debug, clap::Args)]
#[command(
    args_override_self = true,
    after_help = "Over HTTP, clients must send a token: LMP_MCP_BEARER_TOKEN, or else one that the server keeps \
    in a file and names. LMP_MCP_ALLOWED_ORIGINS is a comma-separated list of origins. Any address but loopback \
    needs both variables."
)]
pub struct Options {
    /// The root: every path in a call must resolve inside it [default over stdio: the project around the current folder]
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
    /// Ask for no token, so that any user of this machine can call the server. On loopback only
    #[arg(long)]
    pub no_auth: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Transport {
    /// One message a line, on standard input and output
    Stdio,
    /// POST /mcp
    StreamableHttp,
}

/// Serves until the input ends or, over HTTP, until a signal.
pub fn serve(options: &Options) -> Result<(), Error> {
    let (root, access) = match (options.transport, options.workspace.as_deref()) {
        (Transport::Stdio, named) => (root_for_a_host(named)?, None),
        (Transport::StreamableHttp, None) => return Err(Error::NoRoot),
        (Transport::StreamableHttp, Some(named)) => {
            let (token, origins) =
                (variable("LMP_MCP_BEARER_TOKEN")?, variable("LMP_MCP_ALLOWED_ORIGINS")?);
            let root = Workspace::at(named)?;
            let access =
                Access::new(options.bind, token.as_deref(), origins.as_deref(), options.no_auth)?;
            (root, Some(access))
        }
    };
    let server = Server::new(root.root().to_owned());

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

/// A host starts its servers wherever the agent works: in a subfolder, or in a new worktree with the
/// main checkout's settings.
fn root_for_a_host(named: Option<&Path>) -> Result<Workspace, Error> {
    let here = Path::new(".");
    let Some(named) = named else { return Ok(Workspace::around(here)?) };
    let named = Workspace::at(named)?;
    let is_main =
        || named.git().ok().flatten().is_some_and(|git| git.git_dir() == git.common_dir());
    let worktree = here.canonicalize().ok().and_then(|here| named.in_worktree_of(&here));
    Ok(worktree.filter(|_| is_main()).unwrap_or(named))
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
