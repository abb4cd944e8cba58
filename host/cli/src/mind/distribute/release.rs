use std::path::PathBuf;

use anyhow::{Context, Result};
use lmp_engine::Engine;
use lmp_ipfs::{Availability, Registry, Release};
use lmp_mind::Version;
use lmp_policy::InstallOptions;
use serde::Serialize;

use super::install::{NO_GATEWAY, fetch_release};
use super::publish::{Destination, DestinationArgs, describe};
use crate::exit::Exit;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// A Mind's source folder, or a folder of them
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The publisher's private key [default: your own]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    #[command(flatten)]
    destination: DestinationArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    published: Vec<Release>,
    verified: Vec<Verification>,
}

#[derive(Serialize)]
struct Verification {
    id: String,
    version: Version,
    /// Why the entry could not be installed.
    problem: Option<String>,
}

pub fn run(args: Args) -> Result<Exit> {
    let destination = args.destination.open()?;
    // Nothing is published until every Mind has been built and has passed.
    let engine = Engine::new(lmp_engine::Settings::default())?;
    let mut packages =
        lmp_author::release::build_all(&engine, &args.folder, |line| output::log(line))?;
    packages.iter().try_for_each(|package| destination.admits(package))?;
    let key = crate::key::publisher(args.key.as_deref())?;

    let mut published = Vec::new();
    for package in &mut packages {
        package.sign(&key);
        let release = destination.publish(package)?;
        if !args.json {
            output::text(describe(&release))?;
        }
        published.push(release);
    }
    let verified = verify_all(&destination, &published)?;

    let failed = verified.iter().filter(|entry| entry.problem.is_some()).count();
    if args.json {
        output::json(&Report { published, verified })?;
    } else {
        for Verification { id, version, problem } in &verified {
            if let Some(problem) = problem {
                output::text(format_args!("{id} {version} cannot be installed: {problem}"))?;
            }
        }
        let (total, index) = (verified.len(), destination.registry.display());
        output::text(format_args!(
            "Entries of {index} that install: {} of {total}.",
            total - failed
        ))?;
    }
    Ok(if failed == 0 { Exit::PASS } else { Exit::FAILED })
}

/// Installs every entry, old ones too, into a project of its own, as a user would.
fn verify_all(destination: &Destination, published: &[Release]) -> Result<Vec<Verification>> {
    // A node's address may have changed since it was given an older release.
    let mut on_node =
        published.iter().filter(|release| release.availability == Availability::Local);
    let node = on_node.find_map(|release| release.gateway.as_deref());
    let install = |release: &Release| -> Result<()> {
        let node = node.filter(|_| release.availability == Availability::Local);
        let gateway = node.or(release.gateway.as_deref()).context(NO_GATEWAY)?;
        let (_, package) = fetch_release(&destination.client, release, gateway.parse()?)?;
        let options =
            InstallOptions { trust: Some(release.signer.parse()?), ..InstallOptions::default() };
        let project = tempfile::tempdir().context("cannot make a temporary folder")?;
        crate::mind::vendor::install_into(project.path(), package, &options).map(drop)
    };
    let verify = |release: &Release| Verification {
        id: release.id.clone(),
        version: release.version.clone(),
        problem: install(release).err().map(|error| format!("{error:#}")),
    };
    let registry = Registry::read(&destination.registry)?;
    Ok(registry.releases().iter().map(verify).collect())
}
