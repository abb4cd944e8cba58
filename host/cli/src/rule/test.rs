//! `lmp rule test`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use lmp_author::cases::{self, RuleOutcome, Subject};
use lmp_engine::Engine;
use lmp_sandbox::Limits;

use super::build::{self, Built};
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
    let files = args.folders.iter().map(|folder| case_files(folder)).collect::<Result<Vec<_>>>()?;
    let engine = crate::evaluate::start(lmp_engine::Settings::default())?;
    let rules = match args.component {
        Some(path) => vec![read_component(&engine, path)?],
        None => build::build(&engine, &args.folders, None)?,
    };
    let test =
        |(rule, files): (Built, &Vec<PathBuf>)| test(&engine, rule, files, &args.cases.filter);
    args.cases.report(&rules.into_iter().zip(&files).map(test).collect::<Result<Vec<_>>>()?)
}

fn test(engine: &Engine, rule: Built, files: &[PathBuf], filter: &str) -> Result<RuleOutcome> {
    let subject = Subject {
        id: &rule.id,
        component: &rule.component,
        options: &serde_json::Map::new(),
        limits: Limits::default(),
        scope: &lmp_mind::Scope::default(),
        context: None,
    };
    let mut outcomes = Vec::new();
    for file in files {
        let name = file.display().to_string();
        let bytes = fs::read(file).with_context(|| format!("cannot read {name}"))?;
        let text = lmp_tree::decode_text(&bytes).map_err(|error| anyhow!("{name}: {error}"))?;
        outcomes.extend(cases::run(engine, subject, &name, &text, filter));
    }
    Ok(RuleOutcome { rule_id: rule.id, cases: outcomes })
}

fn read_component(engine: &Engine, path: PathBuf) -> Result<Built> {
    let component = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let id = build::identify(engine, &component)
        .with_context(|| format!("{} cannot be used", path.display()))?;
    Ok(Built { id, component, path })
}

fn case_files(rule: &Path) -> Result<Vec<PathBuf>> {
    ensure!(
        rule.is_dir(),
        "{} is not a folder; start a rule with `lmp rule new DIR`",
        rule.display()
    );
    let folder = rule.join("cases");
    let mut files = match fs::read_dir(&folder) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries.and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect()),
    }
    .with_context(|| format!("cannot read {}", folder.display()))?;
    files.retain(|path| path.extension().is_some_and(|extension| extension == "case"));
    files.sort();
    ensure!(
        !files.is_empty(),
        "{} has no *.case file, so there is nothing to test",
        folder.display()
    );
    Ok(files)
}
