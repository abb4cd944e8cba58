//! The subcommands that make, inspect and vendor packages.

use std::path::{Path, PathBuf};

use anyhow::Result;
use lmp_author::package::{self, Signing};
use lmp_author::{Components, SOURCE_FILE};
use lmp_engine::Engine;
use lmp_mind::Release;
use serde_json::json;

use super::{inspect, locate, vendor};
use crate::exit::Exit;
use crate::{key, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Build a source folder into a package
    Build(BuildArgs),
    /// Sign a package
    Sign(SignArgs),
    /// Check that a package is intact and signed by a trusted publisher
    Verify(inspect::MindArgs),
    /// List the project's Minds and the bundled ones
    List(inspect::ProjectArgs),
    /// Show a Mind's rules, guidance sections, sources and checks
    Show(inspect::MindArgs),
    /// Show what one version of a Mind changes against another
    Diff(inspect::DiffArgs),
    /// Replace vendored Minds by newer versions
    Upgrade(vendor::UpgradeArgs),
    /// Remove a Mind from the policy
    Remove(vendor::RemoveArgs),
}

#[derive(clap::Args)]
pub struct BuildArgs {
    /// The folder that holds mind.toml
    #[arg(value_name = "SRC")]
    source: PathBuf,
    /// The package's folder: a new or empty one, or an earlier package
    #[arg(long, value_name = "PKG")]
    out: PathBuf,
    /// Take components named by id from this folder. It builds the bundled Minds.
    #[arg(long, value_name = "DIR", hide = true)]
    components: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct SignArgs {
    /// The package's folder
    #[arg(value_name = "PKG")]
    package: PathBuf,
    /// The private key [default: LMP_PUBLISHER_KEY, else your publisher key]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// Keep the signatures that it has
    #[arg(long)]
    add: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(command: Command) -> Result<Exit> {
    match command {
        Command::Build(args) => build(args),
        Command::Sign(args) => sign(args),
        Command::Verify(args) => inspect::verify(args),
        Command::List(args) => inspect::list(args),
        Command::Show(args) => inspect::show(args),
        Command::Diff(args) => inspect::diff(args),
        Command::Upgrade(args) => vendor::upgrade(args),
        Command::Remove(args) => vendor::remove(args),
    }
}

fn build(BuildArgs { source, out, components, json }: BuildArgs) -> Result<Exit> {
    let source = match source.parent() {
        Some(folder) if source.ends_with(SOURCE_FILE) => Path::new(".").join(folder),
        _ => source,
    };
    package::check_replaceable(&out)?;
    let engine = Engine::new(lmp_engine::Settings::default())?;
    let components = components.map_or(Components::Bundled, Components::Folder);
    let built = package::write(locate::build(&engine, &source, &components)?, &out)?;

    let (Release { name, version, digest }, out) = (Release::of(&built), out.display().to_string());
    let (rules, signed) = (built.manifest().rules.len(), !built.signers().is_empty());
    if json {
        output::json(
            &json!({ "name": name, "version": version, "digest": digest, "path": out, "rules": rules, "signed": signed }),
        )?;
    } else {
        let next = if signed {
            "It is unchanged, and still signed.".to_owned()
        } else {
            format!("Sign it with: lmp mind sign {out}")
        };
        let plural = if rules == 1 { "" } else { "s" };
        output::text(format_args!(
            "Built {name} {version} with {rules} rule{plural} in {out}\n{digest}\n{next}"
        ))?;
    }
    Ok(Exit::PASS)
}

fn sign(args: SignArgs) -> Result<Exit> {
    let signing = Signing::open(&args.package, args.add)?;
    let key = key::publisher(args.key.as_deref())?;
    let (package, dropped) = signing.finish(&key)?;
    for dropped in dropped {
        output::log(format_args!(
            "note: this replaces the signature by {}; --add would keep it",
            dropped.fingerprint()
        ));
    }
    let (Release { name, version, digest }, signer) = (Release::of(&package), key.public_key());
    if args.json {
        let signers = package.signers();
        output::json(
            &json!({ "name": name, "version": version, "digest": digest, "signer": signer, "signers": signers }),
        )?;
    } else {
        output::text(format_args!(
            "Signed {name} {version} as {}\n{signer}",
            signer.fingerprint()
        ))?;
    }
    Ok(Exit::PASS)
}
