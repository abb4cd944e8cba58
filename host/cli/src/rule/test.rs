//! `lmp rule test`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use lmp_author::rule::{self, Component};

use crate::cases::CaseArgs;
use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Args {
    /// The rules' folders, each with cases/*.case
    #[arg(value_name = "DIR", default_value = ".")]
    folders: Vec<PathBuf>,
    /// Build nothing, and run one folder's cases on this component
    #[arg(long, value_name = "FILE")]
    component: Option<PathBuf>,
    #[command(flatten)]
    cases: CaseArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    ensure!(args.component.is_none() || args.folders.len() == 1, "--component takes one folder");
    let files = args.folders.iter().map(|folder| rule::case_files(folder));
    let files = files.collect::<Result<Vec<_>, _>>()?;
    let engine = crate::evaluate::start(lmp_engine::Settings::default())?;
    let rules = match args.component {
        Some(path) => vec![Component::read(&engine, path)?],
        None => rule::build(&engine, &args.folders, None)?,
    };
    let outcomes =
        rules.iter().zip(&files).map(|(rule, files)| rule.test(&engine, files, &args.cases.filter));
    args.cases.report(&outcomes.collect::<Result<Vec<_>, _>>()?)
}
