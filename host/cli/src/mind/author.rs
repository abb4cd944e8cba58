//! `lmp mind new` and `lmp mind test`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lmp_author::Components;
use lmp_engine::Engine;
use lmp_mind::{Files, VerifiedMind};
use serde_json::json;

use super::locate;
use crate::cases::CaseArgs;
use crate::exit::Exit;
use crate::output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start a Mind that extends baseline with a rule of your own, and needs no Rust
    New(NewArgs),
    /// Run a Mind's fixtures
    Test(TestArgs),
}

#[derive(clap::Args)]
pub struct NewArgs {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The Mind's name [default: the folder's]
    #[arg(long)]
    name: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct TestArgs {
    /// A source folder, a package, or the name of a bundled Mind
    #[arg(value_name = "MIND", default_value = ".")]
    mind: PathBuf,
    #[command(flatten)]
    cases: CaseArgs,
}

pub fn run(command: Command) -> Result<Exit> {
    match command {
        Command::New(args) => new(args),
        Command::Test(args) => test(args),
    }
}

fn new(NewArgs { folder, name, json }: NewArgs) -> Result<Exit> {
    let name = lmp_author::scaffold::mind(&folder, name)?;
    let folder = folder.display().to_string();
    if json {
        output::json(&json!({ "name": name, "folder": folder }))?;
    } else {
        output::text(format_args!(
            "Created the Mind {name} in {folder}.\n\
             Edit mind.toml, guidance.md and fixtures/, then run: lmp mind test {folder}"
        ))?;
    }
    Ok(Exit::PASS)
}

fn test(args: TestArgs) -> Result<Exit> {
    let engine = crate::evaluate::start(lmp_engine::Settings::default())?;
    let mind = open(&engine, &args.mind)?;
    args.cases.report(&lmp_author::cases::run_fixtures(&engine, &mind, &args.cases.filter))
}

/// Fixtures run whoever signed them: they touch nothing, and they judge nobody's change.
fn open(engine: &Engine, mind: &Path) -> Result<VerifiedMind> {
    let files = if mind.join("mind.toml").exists() {
        locate::build(engine, mind, &Components::Bundled)?.files().clone()
    } else if mind.join("mind.json").exists() {
        Files::read_dir(mind)?
    } else {
        return mind.to_str().and_then(lmp_bundled::get).with_context(|| {
            format!(
                "{} has no mind.toml or mind.json, and is no bundled Mind; start one with \
                 `lmp mind new DIR`",
                mind.display()
            )
        });
    };
    lmp_mind::accept_unsigned(files).map_err(|refusal| Exit::BLOCKED.because(refusal))
}
