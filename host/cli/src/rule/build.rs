//! `lmp rule build`.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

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

pub fn run(args: Args) -> Result<Exit> {
    #[derive(Serialize)]
    struct Entry<'a> {
        id: &'a str,
        path: String,
        bytes: usize,
        sha256: String,
    }

    let engine = crate::evaluate::start(lmp_engine::Settings::default())?;
    let built = lmp_author::rule::build(&engine, &args.folders, args.out_dir.as_deref())?;
    let entries = built.iter().map(|rule| Entry {
        id: &rule.id,
        path: rule.path.display().to_string(),
        bytes: rule.bytes.len(),
        sha256: lmp_trust::sha256_hex(&rule.bytes),
    });
    if args.json {
        output::json(&serde_json::json!({ "rules": entries.collect::<Vec<_>>() }))?;
    } else {
        let line = |Entry { id, path, bytes, .. }| format!("Built {id}: {path} ({bytes} bytes)\n");
        output::text(entries.map(line).collect::<String>())?;
    }
    Ok(Exit::PASS)
}
