//! `lmp rule new`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::exit::Exit;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The rule's id, as FAMILY.NAME [default: team.<the folder's name>]
    #[arg(long)]
    id: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Args { folder, id, json }: Args) -> Result<Exit> {
    let id = lmp_author::scaffold::rule(&folder, id)?;
    let folder = folder.display().to_string();
    if json {
        output::json(&json!({ "id": id, "folder": folder }))?;
    } else {
        output::text(format_args!(
            "Created the rule {id} in {folder}.\n\
             Edit src/lib.rs, README.md and cases/, then run: lmp rule test {folder}"
        ))?;
    }
    Ok(Exit::PASS)
}
