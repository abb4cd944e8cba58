//! `lmp completions`: what a package installs beside the binary.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;

use crate::exit::Exit;
use crate::{Cli, output};

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Args {
    /// Print the completion script for this shell
    shell: Option<Shell>,
    /// Write a manual page for each command into this folder
    #[arg(long, value_name = "DIR")]
    man: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Exit> {
    if let Some(shell) = args.shell {
        // Into memory first, as the generator panics when a write fails.
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Cli::command(), "lmp", &mut script);
        output::with_stdout(|out| out.write_all(&script))?;
    }
    if let Some(folder) = args.man {
        fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .with_context(|| format!("cannot write the manual into {}", folder.display()))?;
    }
    Ok(Exit::PASS)
}
