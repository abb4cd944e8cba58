use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use lmp_ipfs::{Cid, Client, Endpoint, Gateway, Listing, Registry, Release};
use lmp_mind::{Files, MANIFEST_FILE, Package, SIGNATURE_FILE, Version};
use lmp_policy::InstallOptions;
use lmp_trust::PublicKey;
use serde_json::{Value, json};

use super::network::NetworkArgs;
use super::{coded, open};
use crate::exit::Exit;
use crate::output;
use crate::project::WorkspaceArg;

#[derive(clap::Args)]
pub struct Args {
    /// ipfs://CID, a CAR file, a package's folder, or NAME[@VERSION] in the registry index
    source: String,
    /// The gateway to download from, which need not be trusted [default: the index entry's]
    #[arg(long, value_name = "URL", env = "LMP_GATEWAY", hide_env_values = true)]
    gateway: Option<String>,
    /// The registry index, as a file or an HTTPS URL
    #[arg(
        long,
        value_name = "FILE|URL",
        env = "LMP_REGISTRY",
        hide_env_values = true,
        default_value = "registry.json"
    )]
    registry: String,
    /// Accept this public key, or the one in this file, as publisher of this Mind alone
    #[arg(long, value_name = "KEY")]
    trust: Option<String>,
    /// Accept a version older than the installed one
    #[arg(long)]
    allow_downgrade: bool,
    /// Verify the Mind and show what would change, but write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    workspace: WorkspaceArg,
    #[command(flatten)]
    network: NetworkArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let root = args.workspace.root()?;
    let trust = args.trust.as_deref().map(crate::key::parse_public);
    let options = InstallOptions {
        trust: trust.transpose()?.map(|(key, _)| key),
        allow_downgrade: args.allow_downgrade,
        dry_run: args.dry_run,
    };
    let (cid, package) = obtain(&args)?;
    let installed = crate::mind::vendor::install_into(&root, package, &options)?;
    if args.json {
        let mut report = serde_json::to_value(&installed)?;
        report["cid"] = json!(cid.map(|cid| cid.to_string()));
        output::json(&report)?;
    } else {
        output::text(&installed)?;
        if installed.edited_policy() {
            output::text(crate::policy::NEEDS_APPROVAL)?;
        }
    }
    Ok(Exit::PASS)
}

/// Downloads what an index entry names, and checks that it is what the entry says.
pub fn fetch_release(
    client: &Client<'_>,
    release: &Release,
    gateway: Endpoint,
) -> Result<(Cid, Package)> {
    let cid = lmp_ipfs::parse_cid(&release.cid).map_err(coded)?;
    let package = download(client, gateway, cid)?;
    let manifest = package.manifest();
    let signed_so =
        (release.signer.parse::<PublicKey>()).is_ok_and(|key| package.signers().contains(&key));
    let wrong = if (&manifest.name, &manifest.version) != (&release.id, &release.version) {
        format!("is {} {}", manifest.name, manifest.version)
    } else if package.digest().to_string() != release.digest {
        format!("has the digest {}", package.digest())
    } else if !signed_so {
        "has another signer".to_owned()
    } else {
        return Ok((cid, package));
    };
    Err(Exit::BLOCKED.because(anyhow!(
        "the registry index lists {cid} as {} {}, but that package {wrong}; tell the index's keeper",
        release.id,
        release.version
    )))
}

fn obtain(args: &Args) -> Result<(Option<Cid>, Package)> {
    let (source, path) = (args.source.as_str(), Path::new(&args.source));
    let gateway = args.gateway.as_deref().map(str::parse::<Endpoint>).transpose()?;
    if path.is_dir() {
        return Ok((None, open(Files::read_dir(path)?)?));
    }
    let (cid, package) = if path.exists() {
        let (cid, folder) = lmp_ipfs::car::read_file(path).map_err(coded)?;
        (cid, open(folder.into_files().collect())?)
    } else if source.starts_with("ipfs://") || lmp_ipfs::parse_cid(source).is_ok() {
        let cid = lmp_ipfs::parse_cid(source).map_err(coded)?;
        let gateway = gateway.context(NO_GATEWAY)?;
        (cid, download(&args.network.client(), gateway, cid)?)
    } else {
        from_registry(args, gateway)?
    };
    Ok((Some(cid), package))
}

/// There is no default: a gateway learns who asks for what, so the user chooses it.
pub const NO_GATEWAY: &str = "no gateway is known to download from; give one with --gateway URL, such as \
                              your own node's http://127.0.0.1:8080";

fn from_registry(args: &Args, gateway: Option<Endpoint>) -> Result<(Cid, Package)> {
    let source = args.source.as_str();
    let (name, version) = match source.split_once('@') {
        Some((name, version)) => (name, Some(version)),
        None => (source, None),
    };
    ensure!(
        lmp_mind::check_name(name).is_ok(),
        "{source} does not exist; give ipfs://CID, a CAR file, a package's folder or NAME@VERSION"
    );
    let version = version.map(Version::parse).transpose();
    let version =
        version.with_context(|| format!("{source} needs a whole version, such as {name}@1.0.0"))?;

    let client = args.network.client();
    let remote =
        args.registry.contains("://").then(|| args.registry.parse::<Endpoint>()).transpose()?;
    let registry = match &remote {
        Some(url) => Registry::download(&client, url).map_err(coded)?,
        None if Path::new(&args.registry).exists() => Registry::read(args.registry.as_ref())?,
        None if lmp_bundled::get(name).is_some() => {
            bail!("`{name}` is bundled with lmp; add it with `lmp init --mind {name}`")
        }
        None => bail!(
            "{source} is no file or folder, and there is no {} to look it up in; name an index with --registry",
            args.registry
        ),
    };
    let release = registry.find(name, version.as_ref())?;
    let gateway = match gateway {
        Some(given) => given,
        None => {
            let recorded: Endpoint = release.gateway.as_deref().context(NO_GATEWAY)?.parse()?;
            // A stranger's index must not direct requests at this machine's own ports.
            let foreign = remote.is_some_and(|index| !index.is_loopback());
            ensure!(
                !(foreign && recorded.is_loopback()),
                "{source} is only on its publisher's node, and {NO_GATEWAY}"
            );
            recorded.protected()?
        }
    };
    fetch_release(&client, release, gateway)
}

fn download(client: &Client<'_>, gateway: Endpoint, cid: Cid) -> Result<Package> {
    let listing = Listing {
        index: MANIFEST_FILE,
        others: |manifest| {
            let manifest: Value = serde_json::from_slice(manifest).ok()?;
            let listed = manifest["files"].as_object()?.keys().cloned();
            Some(listed.chain([SIGNATURE_FILE.to_owned()]).collect())
        },
    };
    let folder = Gateway(gateway).fetch(client, cid, listing).map_err(coded)?;
    open(folder.into_files().collect())
}
