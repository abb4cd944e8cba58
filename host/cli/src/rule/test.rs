//! `lmp rule test`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use lmp_author::patterns;
use lmp_author::rule::{self, Component};

use crate::cases::CaseArgs;
use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Args {
    /// Rust rules' folders, each with cases/*.case; or YAML rules, a folder of them, and their samples
    #[arg(value_name = "PATH", default_value = ".")]
    folders: Vec<PathBuf>,
    /// Build nothing, and run one folder's cases on this component
    #[arg(long, value_name = "FILE")]
    component: Option<PathBuf>,
    #[command(flatten)]
    cases: CaseArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    if args.component.is_none() && !args.folders[0].join("Cargo.toml").exists() {
        let files = patterns::rule_files(&args.folders[0]).unwrap_or_default();
        if !files.is_empty() {
            return test_patterns(&args, files);
        }
    }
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

/// After the first, a path is more rules if it holds any, and else a sample.
fn test_patterns(args: &Args, mut files: Vec<PathBuf>) -> Result<Exit> {
    let engine = crate::evaluate::start(lmp_engine::Settings::default())?;
    let (mut samples, mut outcomes) = (Vec::new(), Vec::new());
    for path in &args.folders[1..] {
        match patterns::rule_files(path)? {
            none if none.is_empty() => samples.push(path.clone()),
            more => files.extend(more),
        }
    }
    for file in files {
        outcomes.extend(patterns::test(&engine, &file, &samples, &args.cases.filter)?);
    }
    args.cases.report(&outcomes)
}
