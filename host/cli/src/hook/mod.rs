//! `lmp hook HOST`: what Git and agent hosts call.

mod commit;
mod event;
mod history;
mod limits;
mod reply;
mod session;
mod turn;
mod wording;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueEnum;

pub use session::mark_installation;

use crate::exit::Exit;
use crate::hosts::{self, Host, Site};
use crate::output;
use crate::project::{WorkspaceArg, current_dir};
use event::{Event, Moment};
use reply::Reply;

#[derive(clap::Args)]
pub struct Args {
    /// Who is calling. A host sends its event as JSON on standard input
    #[arg(value_name = "HOST")]
    caller: Caller,
    #[command(flatten)]
    workspace: WorkspaceArg,
}

#[derive(Clone, Copy, ValueEnum)]
enum Caller {
    /// Git's pre-commit hook
    Git,
    ClaudeCode,
    Cursor,
    Vscode,
    Codex,
    Gemini,
}

pub fn run(args: Args) -> Result<Exit> {
    let host = match args.caller {
        Caller::Git => return commit::judge(&args.workspace),
        Caller::ClaudeCode => Host::ClaudeCode,
        Caller::Cursor => Host::Cursor,
        Caller::Vscode => Host::Vscode,
        Caller::Codex => Host::Codex,
        Caller::Gemini => Host::Gemini,
    };
    let event = Event::from_stdin();
    // Hosts read a failing exit code as an order to go on, some of them for ever. So errors are replies too.
    let reply = answer(host, &event, &args.workspace).unwrap_or_else(|error| {
        let text = wording::unchecked(&error);
        match event.moment {
            Moment::Stop if !event.sent_back => Reply::SendBack(text),
            _ => Reply::Tell(text),
        }
    });
    if let Reply::Tell(text) = &reply {
        output::log(text);
    }
    output::json(&reply.for_host(host))?;
    Ok(Exit::PASS)
}

fn answer(host: Host, event: &Event, workspace: &WorkspaceArg) -> Result<Reply> {
    if event.moment == Moment::Other {
        return Ok(Reply::Proceed);
    }
    let site = site_of(host, event, workspace)?;
    // Other hosts run Claude Code's hooks as well as their own, and the agent should hear things once.
    if event.sender.is_some_and(|sender| sender != host && hosts::has_hooks(&site, sender)) {
        return Ok(Reply::Proceed);
    }
    match event.moment {
        Moment::Start => turn::begin(&site, host, event),
        _ => turn::end(&site, host, event),
    }
}

/// The project that the hook was installed for, wherever the agent has wandered, unless that is into
/// another worktree of the same repository.
fn site_of(host: Host, event: &Event, workspace: &WorkspaceArg) -> Result<Site> {
    let variable = match host {
        Host::ClaudeCode => env::var_os("CLAUDE_PROJECT_DIR"),
        Host::Cursor => env::var_os("CURSOR_PROJECT_DIR"),
        Host::Gemini => env::var_os("GEMINI_PROJECT_DIR"),
        _ => None,
    };
    let here = event.folder.clone().filter(|folder| folder.is_dir()).map_or_else(current_dir, Ok);
    let visited = here.and_then(|folder| Site::open(&project_around(&folder)?));
    let home = match (&workspace.workspace, variable) {
        (Some(_), _) => Site::open(&workspace.root()?)?,
        (None, Some(folder)) => Site::open(&project_around(Path::new(&folder))?)?,
        (None, None) => return visited,
    };
    let is_other_worktree = |other: &Site| {
        home.git().zip(other.git()).is_some_and(|(home, other)| {
            let same = |a, b| hosts::resolved(a) == hosts::resolved(b);
            same(home.common_dir(), other.common_dir()) && !same(home.git_dir(), other.git_dir())
        })
    };
    Ok(visited.ok().filter(is_other_worktree).unwrap_or(home))
}

/// Local state marks a project too, so that deleting its policy does not hide it.
fn project_around(folder: &Path) -> Result<PathBuf> {
    let start = lmp_engine::workspace_at(folder)?;
    let marks = [".lending-mind/config.toml", hosts::STATE_FOLDER];
    let project =
        start.ancestors().find(|folder| marks.iter().any(|mark| folder.join(mark).exists()));
    Ok(project.unwrap_or(&start).to_owned())
}
