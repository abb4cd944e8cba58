//! Changes the Minds that a project holds: `lmp mind upgrade` and `remove`, and the last step of
//! `lmp mind install`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use lmp_bundled as bundled;
use lmp_mind::{Package, Refusal};
use lmp_policy::{FOLDER, InstallOptions, Installed, PinnedMind};
use serde_json::json;

use super::locate::{Located, refused};
use crate::exit::Exit;
use crate::policy::{self, NEEDS_APPROVAL};
use crate::project::WorkspaceArg;
use crate::{key, output};

#[derive(clap::Args)]
pub struct UpgradeArgs {
    /// The Mind to upgrade [default: each one that is bundled with this lmp]
    name: Option<String>,
    /// Upgrade to this package or CAR file, or to a source folder, which you then sign
    #[arg(long, value_name = "PKG")]
    from: Option<PathBuf>,
    /// Accept this signer of the package, as publisher of that Mind alone
    #[arg(long, value_name = "KEY", requires = "from")]
    trust: Option<String>,
    /// The key that signs an unsigned Mind [default: your publisher key]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// Accept an older version
    #[arg(long)]
    allow_downgrade: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    workspace: WorkspaceArg,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct RemoveArgs {
    /// The Mind's name
    name: String,
    #[command(flatten)]
    workspace: WorkspaceArg,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

/// Installs a signed package into the project at `root`, making its policy if it has none.
pub fn install_into(root: &Path, package: Package, options: &InstallOptions) -> Result<Installed> {
    let mut editor = policy::edit_or_start(root)?;
    let mut options = options.clone();
    if editor.is_new() {
        // Until there is a policy the user's own keys count, and the one that vouches goes into it.
        let vouching = match package.trusted_signer(&policy::trust_in_force(None)?) {
            Err(refusal @ Refusal::Revoked { .. }) => return Err(refused(refusal)),
            signer => signer.ok(),
        };
        options.trust = options.trust.or(vouching);
    }
    if editor.is_new() && !options.dry_run {
        // Before the policy lands: from then on, a second try would not come here.
        editor.install(&package, &InstallOptions { dry_run: true, ..options.clone() })?;
        editor.write_guards()?;
        policy::unignore(root, &editor)?;
    }
    Ok(editor.install(&package, &options)?)
}

pub fn upgrade(args: UpgradeArgs) -> Result<Exit> {
    let trust = args.trust.as_deref().map(key::parse_public).transpose()?.map(|(key, _)| key);
    let options =
        InstallOptions { trust, allow_downgrade: args.allow_downgrade, dry_run: args.dry_run };
    let mut editor = policy::edit(&args.workspace.root()?)?;
    let offered = args.from.map(|from| Located::find(&from, None)?.package()).transpose()?;
    let bundled = |name: &str| bundled::get(name).map(|mind| mind.package().clone());
    let packages = editor.upgrades(args.name.as_deref(), offered, bundled)?;
    let results = editor.upgrade(packages, &options, || key::publisher(args.key.as_deref()))?;
    if args.json {
        output::json(&json!({ "minds": results }))?;
        return Ok(Exit::PASS);
    }
    results.iter().try_for_each(output::text)?;
    if results.is_empty() {
        output::text("No Mind of this policy is a bundled one. Upgrade another with --from PKG.")?;
    } else if results.iter().any(Installed::edited_policy) {
        output::text(NEEDS_APPROVAL)?;
    }
    Ok(Exit::PASS)
}

pub fn remove(args: RemoveArgs) -> Result<Exit> {
    let mut file = policy::edit(&args.workspace.root()?)?;
    let default = bundled::get(bundled::DEFAULT);
    let default = default.as_ref().map(|mind| mind.manifest());
    let PinnedMind { name, folder, digest } = file.remove(&args.name, default)?;
    let folder = format!("{FOLDER}/{folder}");
    if args.json {
        output::json(&json!({ "name": name, "folder": folder, "digest": digest }))?;
        return Ok(Exit::PASS);
    }
    output::text(format_args!("Removed {name} and {folder}."))?;
    if file.policy().minds().is_empty() {
        output::text(format_args!(
            "The policy lists no Mind now, so the bundled {} applies.",
            bundled::DEFAULT
        ))?;
    }
    output::text(NEEDS_APPROVAL)?;
    Ok(Exit::PASS)
}
