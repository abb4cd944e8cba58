//! `lmp instructions` and `lmp explain`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use lmp_engine::{Guide, Settings};

use crate::exit::Exit;
use crate::project::{MindArg, WorkspaceArg, resolve_path};
use crate::{evaluate, output};

#[derive(clap::Args)]
pub struct InstructionsArgs {
    /// Give only the guidance for these files and folders, which need not exist yet
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub struct ExplainArgs {
    /// A rule's id, such as security.eval
    rule: String,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
struct Common {
    #[command(flatten)]
    mind: MindArg,
    #[command(flatten)]
    workspace: WorkspaceArg,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn instructions(InstructionsArgs { paths, common }: InstructionsArgs) -> Result<Exit> {
    let root = common.workspace.root()?;
    let relative = |path: &PathBuf| Ok(lmp_engine::relative(&resolve_path(path, &root)?, &root)?);
    let paths = paths.iter().map(relative).collect::<Result<Vec<_>>>()?;
    output::report(common.json, &common.guide(&root)?.instructions(&paths))?;
    Ok(Exit::PASS)
}

pub fn explain(ExplainArgs { rule, common }: ExplainArgs) -> Result<Exit> {
    output::report(common.json, &common.guide(&common.workspace.root()?)?.explain(&rule)?)?;
    Ok(Exit::PASS)
}

impl Common {
    fn guide(&self, root: &Path) -> Result<Guide> {
        Ok(evaluate::start(Settings::default())?.guide(root, self.mind.choice(root)?.as_ref())?)
    }
}
