//! `lmp dashboard`: one page from the evidence of many repositories.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use lmp_engine::Observer;
use lmp_report::Dashboard;

use crate::exit::Exit;
use crate::output;
use crate::progress::Progress;
use crate::project::WorkspaceArg;
use crate::records::{Reader, Record, json_files};

#[derive(clap::Args)]
pub struct Args {
    /// Folders of evidence, searched to any depth
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    #[command(flatten)]
    workspace: WorkspaceArg,
    /// Print JSON in place of the page
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let (reader, mut dashboard) = (Reader::new(&args.workspace.root()?)?, Dashboard::new());
    for folder in &args.folders {
        let (files, progress) = (json_files(folder)?, Progress::of("records"));
        for (done, file) in files.iter().enumerate() {
            let name = file.to_string_lossy();
            match reader.read(file) {
                Ok(Record { evidence, doubt }) => {
                    dashboard.add(&name, &folder.to_string_lossy(), &evidence, doubt.as_deref());
                }
                Err(error) => dashboard.add_unreadable(&name, &error.to_string()),
            }
            progress.progress(done + 1, files.len());
        }
    }
    ensure!(
        !dashboard.is_empty(),
        "there is no evidence there; download and unpack CI's artifacts"
    );
    if args.json {
        output::json(&dashboard)?;
    } else {
        output::with_stdout(|out| lmp_report::write_dashboard(out, &dashboard))?;
    }
    Ok(Exit::PASS)
}
