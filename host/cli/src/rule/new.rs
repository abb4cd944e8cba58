//! `lmp rule new`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use serde_json::json;

use crate::exit::Exit;
use crate::{output, scaffold};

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

const TEMPLATES: [(&str, &str); 5] = [
    ("Cargo.toml", include_str!("../../templates/rule/manifest.toml")),
    ("README.md", include_str!("../../templates/rule/README.md")),
    ("src/lib.rs", include_str!("../../templates/rule/lib.rs")),
    ("cases/dialogs.case", include_str!("../../templates/rule/dialogs.case")),
    (".gitignore", "/target/\n/rule.wasm\n"),
];

/// The SDK of this very version, so that a rule builds with no registry holding it.
const SDK: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sdk.rs"));

pub fn run(Args { folder, id, json }: Args) -> Result<Exit> {
    let id = id
        .or_else(|| Some(format!("team.{}", scaffold::name_of(&folder)?)))
        .context("the folder's name makes no rule id; give one with --id")?;
    lmp_mind::check_rule_id(&id).map_err(|error| anyhow!("{error}; give another with --id"))?;
    // A crate's name cannot start with a digit, and must not be one of the SDK's.
    let package = format!("rule-{}", id.replace('.', "-"));
    let fill = |text: &str| text.replace("{{id}}", &id).replace("{{package}}", &package);
    let own = TEMPLATES.map(|(name, text)| (name, fill(text)));
    let sdk = SDK.iter().map(|&(name, text)| (name, text.to_owned()));
    scaffold::create(&folder, own.into_iter().chain(sdk))?;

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
