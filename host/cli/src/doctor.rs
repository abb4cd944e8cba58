//! `lmp doctor`.

use anyhow::Result;

use crate::exit::Exit;
use crate::output;
use crate::project::WorkspaceArg;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    workspace: WorkspaceArg,
    /// Print the checks as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let report = lmp_agents::doctor::examine(&args.workspace.open()?, lmp_server::SERVER_NAME)?;
    output::report(args.json, &report)?;
    Ok(if report.healthy { Exit::PASS } else { Exit::FAILED })
}
