//! `lmp mind cid`, `export`, `publish`, `install` and `release`.

mod install;
mod network;
mod publish;
mod release;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use lmp_ipfs::{Dag, Folder};
use lmp_mind::{Files, Package};
use serde_json::json;

use super::locate::coded;
use crate::exit::Exit;
use crate::output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a package's CID, as `ipfs add -r --cid-version=1` would, offline
    Cid(CidArgs),
    /// Write a signed package as one CAR file, for a machine with no network
    Export(ExportArgs),
    /// Upload a signed package to IPFS, and record it in a registry index
    Publish(publish::Args),
    /// Add a Mind to the project from a CID, a CAR file, a folder or a registry index
    Install(install::Args),
    /// Build, test, sign and publish every Mind in a folder, then verify the registry index
    Release(release::Args),
}

#[derive(clap::Args)]
pub struct CidArgs {
    /// A package's folder
    #[arg(value_name = "PKG")]
    package: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct ExportArgs {
    /// A signed package's folder
    #[arg(value_name = "PKG")]
    package: PathBuf,
    /// The file to write [default: NAME-VERSION.car]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(command: Command) -> Result<Exit> {
    match command {
        Command::Cid(args) => cid(args),
        Command::Export(args) => export(args),
        Command::Publish(args) => publish::run(args),
        Command::Install(args) => install::run(args),
        Command::Release(args) => release::run(args),
    }
}

fn cid(args: CidArgs) -> Result<Exit> {
    let folder = Folder::read(&args.package).map_err(coded)?;
    let cid = Dag::of(&folder)?.root().to_string();
    if args.json {
        output::json(&json!({ "cid": cid }))?;
    } else {
        output::text(cid)?;
    }
    Ok(Exit::PASS)
}

fn export(args: ExportArgs) -> Result<Exit> {
    let package = open_signed(&args.package)?;
    let (id, version) = (&package.manifest().name, &package.manifest().version);
    let out = args.out.unwrap_or_else(|| format!("{id}-{version}.car").into());
    let dag = Dag::of(&Folder::from_files(package.files().iter())?)?;
    lmp_trust::write_atomically(&out, &lmp_ipfs::car::write(&dag)?)?;

    let (cid, file) = (dag.root().to_string(), out.display().to_string());
    if args.json {
        let digest = package.digest();
        output::json(
            &json!({ "id": id, "version": version, "digest": digest, "cid": cid, "file": file }),
        )?;
    } else {
        output::text(format_args!("Wrote {id} {version} to {file}.\nipfs://{cid}"))?;
    }
    Ok(Exit::PASS)
}

/// A package on disk that is intact and signed, by anyone.
fn open_signed(folder: &Path) -> Result<Package> {
    let package = open(Files::read_dir(folder)?)?;
    if package.signers().is_empty() {
        let folder = folder.display();
        let refusal = anyhow!("{folder} is unsigned; sign it with `lmp mind sign {folder}`");
        return Err(Exit::BLOCKED.because(refusal));
    }
    Ok(package)
}

fn open(files: Files) -> Result<Package> {
    Package::open(files).map_err(|refusal| Exit::BLOCKED.because(refusal))
}
