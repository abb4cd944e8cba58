//! `lmp hook HOST`: what Git and agent hosts call.

use std::io::{self, IsTerminal, Read};

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use lmp_agents::{Host, hook};

use crate::exit::Exit;
use crate::output;
use crate::project::WorkspaceArg;

#[derive(clap::Args)]
pub struct Args {
    /// Who is calling: Git's pre-commit hook, or a host that sends its event as JSON on standard input
    #[arg(value_name = "HOST", value_parser = callers())]
    caller: String,
    #[command(flatten)]
    workspace: WorkspaceArg,
}

fn callers() -> PossibleValuesParser {
    let hosts = Host::all().filter(|host| host.has_hooks()).map(Host::name);
    PossibleValuesParser::new(["git"].into_iter().chain(hosts))
}

pub fn run(Args { caller, workspace }: Args) -> Result<Exit> {
    let Some(host) = Host::named(&caller) else { return commit(&workspace) };
    let input: Box<dyn Read> =
        if io::stdin().is_terminal() { Box::new(io::empty()) } else { Box::new(io::stdin()) };
    let answer = hook::answer(host, input, workspace.workspace.as_deref())?;
    answer.notice.into_iter().for_each(output::log);
    output::json(&answer.reply)?;
    Ok(Exit::PASS)
}

fn commit(workspace: &WorkspaceArg) -> Result<Exit> {
    // All branches and worktrees share the hook, those from before the project too.
    if workspace.workspace.as_ref().is_some_and(|folder| !folder.exists()) {
        return Ok(Exit::PASS);
    }
    let verdict = hook::judge_commit(&workspace.open()?)?;
    verdict.message.into_iter().for_each(output::log);
    Ok(Exit(verdict.exit_code))
}
