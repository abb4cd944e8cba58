//! Changes the Minds that a project holds: `lmp mind upgrade` and `remove`, and the last step of
//! `lmp init` and `lmp mind install`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use lmp_bundled as bundled;
use lmp_mind::{Package, did_you_mean};
use lmp_policy::{
    FOLDER, InstallError, InstallOptions, Installed, Outcome, PinnedMind, PolicyFile,
};
use lmp_trust::{Role, SigningKey};
use serde_json::json;

use super::locate::{Located, refused};
use crate::exit::Exit;
use crate::project::WorkspaceArg;
use crate::{init, key, output, trust};

#[derive(clap::Args)]
pub struct UpgradeArgs {
    /// The Mind to upgrade [default: each one that is bundled with this lmp]
    name: Option<String>,
    /// Upgrade to this package, or to a source folder, which you then sign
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
    if let Some(mut file) = PolicyFile::open(root)? {
        return lmp_policy::install(&mut file, package, options).map_err(coded);
    }
    // Until there is a policy the user's own keys count, and the one that vouches goes into it.
    let vouching = match package.trusted_signer(&trust::in_force(None)?) {
        Err(refusal @ lmp_mind::Refusal::Revoked { .. }) => return Err(refused(refusal)),
        signer => signer.ok(),
    };
    let options = InstallOptions { trust: options.trust.or(vouching), ..options.clone() };
    let installed =
        lmp_policy::install(&mut init::new_policy(root)?, package, &options).map_err(coded)?;
    if !options.dry_run {
        init::unignore(root)?;
    }
    Ok(installed)
}

/// Signs packages with the user's publisher key, which is not touched until one needs it.
pub struct Voucher<'a> {
    file: Option<&'a Path>,
    key: Option<SigningKey>,
}

impl<'a> Voucher<'a> {
    pub fn new(file: Option<&'a Path>) -> Self {
        Self { file, key: None }
    }

    /// Signs a package, trusts the key for that Mind alone, and installs it.
    pub fn install(
        &mut self,
        policy: &mut PolicyFile,
        mut package: Package,
        allow_downgrade: bool,
    ) -> Result<Installed> {
        let key = match &self.key {
            Some(key) => key,
            None => self.key.insert(key::signing_key(Role::Publisher, self.file, None)?),
        };
        ensure!(
            !policy.policy().trust().is_revoked(&key.public_key()),
            "the policy revokes your publisher key; give another with --key"
        );
        package.add_signature(key);
        let options =
            InstallOptions { trust: Some(key.public_key()), allow_downgrade, dry_run: false };
        lmp_policy::install(policy, package, &options).map_err(coded)
    }
}

pub fn upgrade(args: UpgradeArgs) -> Result<Exit> {
    let mut file = open_policy(&args.workspace)?;
    let trust = args.trust.as_deref().map(trust::parse_key).transpose()?.map(|(key, _)| key);
    let options =
        InstallOptions { trust, allow_downgrade: args.allow_downgrade, dry_run: args.dry_run };
    let packages = candidates(&file, &args)?;
    // All are checked before any is written.
    let preview =
        |package| lmp_policy::preview_install(&file, package, args.allow_downgrade).map_err(coded);
    let previews = packages.iter().map(preview).collect::<Result<Vec<_>>>()?;

    let mut voucher = Voucher::new(args.key.as_deref());
    let mut results = Vec::new();
    for (package, preview) in packages.into_iter().zip(previews) {
        results.push(if !package.signers().is_empty() {
            lmp_policy::install(&mut file, package, &options).map_err(coded)?
        } else if args.dry_run || preview.outcome == Outcome::Unchanged {
            Installed { dry_run: args.dry_run, ..preview }
        } else {
            voucher.install(&mut file, package, args.allow_downgrade)?
        });
    }
    if args.json {
        output::json(&json!({ "minds": results }))?;
        return Ok(Exit::PASS);
    }
    results.iter().try_for_each(output::text)?;
    if results.is_empty() {
        output::text("No Mind of this policy is a bundled one. Upgrade another with --from PKG.")?;
    } else if results.iter().any(Installed::edited_policy) {
        output::text(trust::NEEDS_APPROVAL)?;
    }
    Ok(Exit::PASS)
}

pub fn remove(args: RemoveArgs) -> Result<Exit> {
    let mut file = open_policy(&args.workspace)?;
    let default = bundled::get(bundled::DEFAULT);
    let default = default.as_ref().map(|mind| mind.manifest());
    let PinnedMind { name, folder, digest } = lmp_policy::remove(&mut file, &args.name, default)?;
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
    output::text(trust::NEEDS_APPROVAL)?;
    Ok(Exit::PASS)
}

fn open_policy(workspace: &WorkspaceArg) -> Result<PolicyFile> {
    let root = workspace.root()?;
    PolicyFile::open(&root)?
        .with_context(|| format!("{} has no policy; `lmp init` writes one", root.display()))
}

/// The packages that are to replace the vendored ones.
fn candidates(file: &PolicyFile, args: &UpgradeArgs) -> Result<Vec<Package>> {
    let minds = file.policy().minds();
    let listed = |name: &str| {
        file.policy().mind(name).with_context(|| {
            let hint = did_you_mean(name, minds.iter().map(|mind| mind.name.as_str()));
            format!("the policy lists no Mind `{name}` (a package is given with --from, and added with `lmp mind install`){hint}")
        })
    };
    let Some(from) = &args.from else {
        return match &args.name {
            None => Ok(minds.iter().filter_map(|mind| bundled_twin(file, mind)).collect()),
            Some(name) => match bundled_twin(file, listed(name)?) {
                Some(package) => Ok(vec![package]),
                None => bail!("`{name}` is not bundled with lmp; give its new package with --from"),
            },
        };
    };
    let package = Located::find(from, None)?.package()?;
    let name = &listed(&package.manifest().name)?.name;
    ensure!(
        args.name.as_ref().is_none_or(|wanted| wanted == name),
        "{} is the Mind `{name}`, not the one named",
        from.display()
    );
    Ok(vec![package])
}

/// The bundled Mind of the same name, unless the vendored one is another publisher's namesake.
fn bundled_twin(file: &PolicyFile, mind: &PinnedMind) -> Option<Package> {
    let twin = bundled::get(&mind.name)?.package().clone();
    let vendored = file.vendored(mind).ok().and_then(|files| Package::open(files).ok());
    vendored.is_none_or(|old| old.manifest().publisher == twin.manifest().publisher).then_some(twin)
}

pub fn coded(error: InstallError) -> anyhow::Error {
    if error.is_refusal() { Exit::BLOCKED.because(error) } else { error.into() }
}
