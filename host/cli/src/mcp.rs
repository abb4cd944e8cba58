//! `lmp mcp`, which `lmp-mcp` starts too.

use crate::exit::Exit;

pub use lmp_server::Options as Args;

pub fn run(args: Args) -> anyhow::Result<Exit> {
    lmp_server::serve(&args)?;
    Ok(Exit::PASS)
}
