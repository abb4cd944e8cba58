//! `lmp init`: vendors Minds, writes the policy, and wires up agent hosts.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use lmp_bundled as bundled;
use lmp_mind::{Package, Refusal};
use lmp_policy::{FOLDER, InstallOptions, Installed, PolicyFile};
use lmp_trust::Role;
use serde::Serialize;

use crate::exit::Exit;
use crate::mind::locate::{Located, refused};
use crate::mind::vendor::{Voucher, coded};
use crate::project::WorkspaceArg;
use crate::{hosts, output, trust};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    workspace: WorkspaceArg,
    /// A bundled Mind, a package or a source folder to vendor; may be repeated [default: baseline]
    #[arg(
        long = "mind",
        value_name = "NAME|PATH",
        value_delimiter = ',',
        conflicts_with = "uninstall"
    )]
    minds: Vec<PathBuf>,
    /// The key that signs them [default: your publisher key, made if absent]
    #[arg(long, value_name = "FILE", conflicts_with = "uninstall")]
    key: Option<PathBuf>,
    #[command(flatten)]
    hosts: hosts::Args,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let root = args.workspace.root()?;
    let policy = if args.hosts.uninstall { None } else { Some(adopt(&root, &args)?) };
    let hosts = hosts::apply(&root, &args.hosts)?;
    if args.json {
        output::json(&serde_json::json!({ "policy": policy, "hosts": hosts }))?;
    } else {
        policy.iter().try_for_each(output::text)?;
        output::text(&hosts)?;
    }
    Ok(if hosts.has_conflicts() { Exit::FAILED } else { Exit::PASS })
}

/// An unsaved policy whose base is the remote's default branch, if there is one.
pub fn new_policy(root: &Path) -> Result<PolicyFile> {
    let workspace = lmp_scope::Workspace::open(root)?;
    let base = workspace.git().map(|repository| repository.default_branch()).transpose()?.flatten();
    Ok(PolicyFile::new(root, base.as_deref())?)
}

/// The guards inside LMP's folder cannot answer a rule that ignores the folder itself, such as `.*`.
/// Says whether the project's `.gitignore` had to change.
pub fn unignore(root: &Path) -> Result<bool> {
    let is_ignored = || {
        let mut git = Command::new("git");
        git.current_dir(root).args(["check-ignore", "--quiet", "--no-index", FOLDER]);
        // Without Git, or outside a repository, nothing is ignored.
        git.stdin(Stdio::null()).stderr(Stdio::null()).status().is_ok_and(|status| status.success())
    };
    if !is_ignored() {
        return Ok(false);
    }
    let path = root.join(".gitignore");
    let mut bytes = match std::fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        bytes => bytes.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let rule = format!("!/{FOLDER}/");
    let is_new = !String::from_utf8_lossy(&bytes).lines().any(|line| line == rule);
    if is_new {
        let line_end = if bytes.contains(&b'\r') { "\r\n" } else { "\n" };
        let gap = if bytes.last().is_none_or(|byte| *byte == b'\n') { "" } else { line_end };
        bytes.extend(format!("{gap}{rule}{line_end}").bytes());
        lmp_trust::write_atomically(&path, &bytes)?;
    }
    if is_ignored() {
        output::log(format_args!(
            "warning: Git ignores {FOLDER}; `git check-ignore -v {FOLDER}` names the rule"
        ));
    }
    Ok(is_new)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Adoption {
    path: String,
    digest: String,
    created: bool,
    /// The Minds that this run added.
    added: Vec<Installed>,
    /// The other files that this run wrote, relative to the project.
    guards: Vec<String>,
    has_approver: bool,
}

fn adopt(root: &Path, args: &Args) -> Result<Adoption> {
    let existing = PolicyFile::open(root)?;
    let created = existing.is_none();
    let mut file = existing.map_or_else(|| new_policy(root), Ok)?;
    // Signing anew what is there would hide whatever happened to it.
    for mind in file.policy().minds() {
        let cure = format!("in {FOLDER}/{}", mind.folder);
        file.verify(mind)?.map_err(|refusal| refused(refusal).context(cure))?;
    }
    let default = [PathBuf::from(bundled::DEFAULT)];
    let wanted = if created && args.minds.is_empty() { default.as_slice() } else { &args.minds };
    let packages =
        wanted.iter().map(|argument| package(argument, root, &file)).collect::<Result<Vec<_>>>()?;

    let mut voucher = Voucher::new(args.key.as_deref());
    let mut added = Vec::new();
    for package in packages {
        match file.policy().mind(&package.manifest().name) {
            Some(mind) if mind.digest == package.digest() => {}
            Some(mind) => output::log(format_args!(
                "note: another version of {} is vendored; see `lmp mind upgrade`",
                mind.name
            )),
            None => added.push(match package.trusted_signer(file.policy().trust()) {
                Ok(_) => lmp_policy::install(&mut file, package, &InstallOptions::default())
                    .map_err(coded)?,
                Err(_) => voucher.install(&mut file, package, false)?,
            }),
        }
    }
    let mut guards: Vec<_> = lmp_policy::write_guards(file.folder())?
        .iter()
        .map(|name| format!("{FOLDER}/{name}"))
        .collect();
    guards.extend(unignore(root)?.then(|| ".gitignore".to_owned()));
    let (path, digest) = (file.path().display().to_string(), file.policy().digest());
    let has_approver = file.policy().trust().with_role(Role::Approver).next().is_some();
    Ok(Adoption { path, digest, created, added, guards, has_approver })
}

/// A path is tried from the current folder, then from the workspace.
fn package(argument: &Path, root: &Path, file: &PolicyFile) -> Result<Package> {
    let located = Located::find(argument, Some(file))
        .or_else(|error| Located::find(&root.join(argument), Some(file)).map_err(|_| error))?;
    let package = located.package()?;
    // Naming a folder vouches for it, but not over a revocation.
    for keys in [file.policy().trust(), &trust::in_force(None)?] {
        if let Err(refusal @ Refusal::Revoked { .. }) = package.trusted_signer(keys) {
            return Err(refused(refusal));
        }
    }
    Ok(package)
}

impl std::fmt::Display for Adoption {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.added.iter().try_for_each(|installed| write!(f, "{installed}"))?;
        self.guards
            .iter()
            .try_for_each(|path| writeln!(f, "Wrote a guard for signed files: {path}"))?;
        if !self.created {
            return match self.added.is_empty() {
                true => writeln!(f, "The policy is in place: {}", self.path),
                false => writeln!(f, "{}", trust::NEEDS_APPROVAL),
            };
        }
        writeln!(f, "Wrote the policy: {}\n\nNext:", self.path)?;
        writeln!(
            f,
            "  lmp evaluate                                          see where the project stands"
        )?;
        writeln!(
            f,
            "  lmp trust add ~/.ssh/id_ed25519.pub --role approver   name who may approve exceptions"
        )?;
        writeln!(
            f,
            "  git add {FOLDER} && git commit                   from then on, editing the policy needs approval"
        )
    }
}
