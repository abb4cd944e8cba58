//! `lmp rule build`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use lmp_engine::Engine;
use serde::Serialize;

use super::cargo;
use crate::exit::Exit;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The rules' folders
    #[arg(value_name = "DIR", default_value = ".")]
    folders: Vec<PathBuf>,
    /// Write each component to DIR/<id>.wasm [default: rule.wasm in the rule's folder]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

/// A component that the sandbox has accepted.
pub struct Built {
    pub id: String,
    pub component: Vec<u8>,
    pub path: PathBuf,
}

pub fn run(args: Args) -> Result<Exit> {
    #[derive(Serialize)]
    struct Entry<'a> {
        id: &'a str,
        path: String,
        bytes: usize,
        sha256: String,
    }

    let engine = crate::evaluate::start(lmp_engine::Settings::default())?;
    let built = build(&engine, &args.folders, args.out_dir.as_deref())?;
    let entries = built.iter().map(|rule| Entry {
        id: &rule.id,
        path: rule.path.display().to_string(),
        bytes: rule.component.len(),
        sha256: lmp_trust::sha256_hex(&rule.component),
    });
    if args.json {
        output::json(&serde_json::json!({ "rules": entries.collect::<Vec<_>>() }))?;
    } else {
        let line = |Entry { id, path, bytes, .. }| format!("Built {id}: {path} ({bytes} bytes)\n");
        output::text(entries.map(line).collect::<String>())?;
    }
    Ok(Exit::PASS)
}

/// Builds each folder's rule, and writes none unless all of them load.
pub fn build(engine: &Engine, folders: &[PathBuf], out_dir: Option<&Path>) -> Result<Vec<Built>> {
    let mut built = Vec::new();
    for (folder, module) in folders.iter().zip(cargo::build(folders)?) {
        let refused = |error| {
            let folder = folder.display();
            Exit::FAILED.because(anyhow!("the rule in {folder} cannot be used: {error:#}"))
        };
        let module =
            fs::read(&module).with_context(|| format!("cannot read {}", module.display()))?;
        let component =
            lmp_sandbox::componentize(&module).map_err(|error| refused(error.into()))?;
        let id = identify(engine, &component).map_err(refused)?;
        let path = out_dir.map_or(folder.join("rule.wasm"), |dir| dir.join(format!("{id}.wasm")));
        built.push(Built { id, component, path });
    }
    let mut paths = BTreeSet::new();
    for rule in &built {
        ensure!(paths.insert(&rule.path), "two of the folders hold the rule {}", rule.id);
    }
    for rule in &built {
        lmp_trust::write_atomically(&rule.path, &rule.component)?;
    }
    Ok(built)
}

/// The id that a component gives itself, once it is known to load.
pub fn identify(engine: &Engine, component: &[u8]) -> Result<String> {
    let rule = engine.sandbox().load_bytes(component)?;
    let id = rule.describe().result.map_err(|failure| anyhow!("it {failure}"))?.id;
    lmp_mind::check_rule_id(&id).map_err(|error| anyhow!("{error}"))?;
    Ok(id)
}
