use std::path::PathBuf;

use anyhow::{Context, Result};
use lmp_ipfs::{Availability, Client, Folder, Kubo, Pinata, Registry, Release, Target};
use lmp_mind::Package;

use super::network::NetworkArgs;
use super::{coded, open_signed};
use crate::exit::Exit;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// A signed package's folder
    #[arg(value_name = "PKG")]
    package: PathBuf,
    #[command(flatten)]
    destination: DestinationArgs,
    /// Print the index's entry as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("service").args(["kubo", "pinata"]).required(true))]
pub struct DestinationArgs {
    /// The RPC address of your own IPFS node, such as http://127.0.0.1:5001
    #[arg(long, value_name = "URL")]
    kubo: Option<String>,
    /// Pin at Pinata, with PINATA_JWT, PINATA_GROUP_ID and optionally PINATA_GATEWAY_DOMAIN
    #[arg(long)]
    pinata: bool,
    /// The gateway to read the files back through [default: the node's or Pinata's]
    #[arg(long, value_name = "URL")]
    gateway: Option<String>,
    /// The registry index to record it in
    #[arg(long, value_name = "FILE", default_value = "registry.json")]
    registry: PathBuf,
    #[command(flatten)]
    network: NetworkArgs,
}

/// Where packages go, with every setting checked before anything is sent.
pub struct Destination {
    pub client: Client<'static>,
    pub registry: PathBuf,
    target: Target,
}

pub fn run(args: Args) -> Result<Exit> {
    let package = open_signed(&args.package)?;
    let destination = args.destination.open()?;
    destination.admits(&package)?;
    let release = destination.publish(&package)?;
    if args.json {
        output::json(&release)?;
    } else {
        output::text(describe(&release))?;
        output::text(format_args!("Recorded in {}.", destination.registry.display()))?;
    }
    Ok(Exit::PASS)
}

pub fn describe(release: &Release) -> String {
    let reach = match release.availability {
        Availability::Local => "on your node only, not pinned publicly",
        Availability::Pinned => "pinned publicly",
    };
    format!("Published {} {} as ipfs://{} ({reach}).", release.id, release.version, release.cid)
}

impl DestinationArgs {
    pub fn open(self) -> Result<Destination> {
        let gateway = self.gateway.as_deref().map(str::parse).transpose()?;
        let target = match self.kubo {
            Some(api) => Target::Kubo(Kubo::new(api.parse()?, gateway)?),
            None => {
                Target::Pinata(Pinata::from_variables(|name| std::env::var(name).ok(), gateway)?)
            }
        };
        Ok(Destination { client: self.network.client(), registry: self.registry, target })
    }
}

impl Destination {
    /// Fails if the index could not take this package, so that it is not uploaded in vain.
    pub fn admits(&self, package: &Package) -> Result<()> {
        let manifest = package.manifest();
        let registry = Registry::read_or_new(&self.registry)?;
        Ok(registry.admits(&manifest.name, &manifest.version, &package.digest().to_string())?)
    }

    pub fn publish(&self, package: &Package) -> Result<Release> {
        let (id, version) = (&package.manifest().name, &package.manifest().version);
        let signer = package.signers().first().context("the package is unsigned")?;
        let folder = Folder::from_files(package.files().iter())?;
        let published = self.target.publish(&self.client, &folder, &format!("{id}-{version}"));
        let published = published.map_err(coded)?;
        let release = Release {
            id: id.clone(),
            version: version.clone(),
            digest: package.digest().to_string(),
            signer: signer.to_string(),
            cid: published.cid.to_string(),
            availability: published.availability,
            gateway: published.gateway.map(|gateway| gateway.0.to_string()),
            files: published.urls,
            other: Default::default(),
        };
        Registry::record(&self.registry, release).map_err(|error| {
            let error = anyhow::Error::from(error);
            Exit::ERROR.because(
                error.context(format!("ipfs://{} is uploaded but not recorded", published.cid)),
            )
        })
    }
}
