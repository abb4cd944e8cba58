//! `lmp init`: vendors Minds, writes the policy, and wires up agent hosts.

mod check_recipe;
mod fitting_minds;
mod workflow;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use lmp_agents::Host;
use lmp_bundled as bundled;
use lmp_mind::{Package, Refusal};
use lmp_policy::{FOLDER, InstallOptions, Installed, PolicyFile};
use lmp_trust::{Digest, Role};
use serde::Serialize;

use self::check_recipe::Recipe;
use self::fitting_minds::FittingMinds;
use self::workflow::{Plan, WorkflowArgs, Written};
use crate::exit::Exit;
use crate::mind::locate::{Located, refused};
use crate::project::WorkspaceArg;
use crate::{key, output, policy};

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
    /// The agent hosts to wire up [default: those detected in the project or on PATH]
    #[arg(long, value_name = "HOST", value_delimiter = ',', value_parser = hosts())]
    agent: Vec<Host>,
    /// Add a Git pre-commit hook, and hooks that guide an agent and send it back to its findings
    #[arg(long)]
    install_hooks: bool,
    /// Remove what `init` added to hosts and Git (with --agent, to those hosts only). The policy stays
    #[arg(long, conflicts_with = "install_hooks")]
    uninstall: bool,
    #[command(flatten)]
    workflow: WorkflowArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

fn hosts() -> impl TypedValueParser<Value = Host> {
    let names = PossibleValuesParser::new(Host::all().map(Host::name));
    names.try_map(|name| Host::named(&name).ok_or("there is no such host"))
}

pub fn run(args: Args) -> Result<Exit> {
    let workspace = args.workspace.open()?;
    let plan = args.workflow.plan(&workspace)?;
    let (policy, hosts) = if args.uninstall {
        (None, lmp_agents::uninstall(&workspace, &args.agent)?)
    } else {
        let policy = adopt(workspace.root(), &args)?;
        (Some(policy), lmp_agents::install(&workspace, &args.agent, args.install_hooks)?)
    };
    let ci = plan.map(Plan::write).transpose()?;
    if args.json {
        output::json(&serde_json::json!({ "policy": policy, "hosts": hosts, "ci": ci }))?;
    } else {
        policy.iter().try_for_each(output::text)?;
        output::text(&hosts)?;
        ci.iter().try_for_each(output::text)?;
        policy.iter().filter_map(|policy| policy.offered_check).try_for_each(output::text)?;
    }
    let has_conflicts = hosts.has_conflicts() || ci.as_ref().is_some_and(Written::is_conflict);
    Ok(if has_conflicts { Exit::FAILED } else { Exit::PASS })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Adoption {
    path: String,
    digest: Digest,
    created: bool,
    /// The Minds that this run added.
    added: Vec<Installed>,
    /// The other files that this run wrote, relative to the project.
    guards: Vec<String>,
    /// The bundled Minds for the project's languages that the policy lacks.
    suggested_minds: FittingMinds,
    has_approver: bool,
    /// For a policy that has no check.
    #[serde(skip_serializing_if = "Option::is_none")]
    offered_check: Option<Recipe>,
}

fn adopt(root: &Path, args: &Args) -> Result<Adoption> {
    let mut file = policy::edit_or_start(root)?;
    let created = file.is_new();
    // Signing anew what is there would hide whatever happened to it.
    for mind in file.policy().minds() {
        let cure = format!("in {FOLDER}/{}", mind.folder);
        file.verify(mind)?.map_err(|refusal| refused(refusal).context(cure))?;
    }
    let default = [PathBuf::from(bundled::DEFAULT)];
    let wanted = if created && args.minds.is_empty() { default.as_slice() } else { &args.minds };
    let packages =
        wanted.iter().map(|argument| package(argument, root, &file)).collect::<Result<Vec<_>>>()?;

    let mut own_key = None;
    let mut added = Vec::new();
    for package in packages {
        match file.policy().mind(&package.manifest().name) {
            Some(mind) if mind.digest == package.digest() => {}
            Some(mind) => output::log(format_args!(
                "note: another version of {} is vendored; see `lmp mind upgrade`",
                mind.name
            )),
            None => added.push(match package.trusted_signer(file.policy().trust()) {
                Ok(_) => file.install(&package, &InstallOptions::default())?,
                Err(_) => {
                    let key = match &own_key {
                        Some(key) => key,
                        None => own_key.insert(key::publisher(args.key.as_deref())?),
                    };
                    file.vouch_for(package, key, false)?
                }
            }),
        }
    }
    let mut guards: Vec<_> =
        file.write_guards()?.iter().map(|name| format!("{FOLDER}/{name}")).collect();
    guards.extend(policy::unignore(root, &file)?.then(|| ".gitignore".to_owned()));
    let (path, digest) = (file.path().display().to_string(), file.policy().digest());
    let has_approver = file.policy().trust().with_role(Role::Approver).next().is_some();
    let offered_check = Recipe::for_project(root).filter(|_| file.policy().checks().is_empty());
    // The policy is written by now, and a tree that cannot be listed is for `evaluate` to report.
    let suggested_minds = FittingMinds::find(root, file.policy()).unwrap_or_default();
    Ok(Adoption {
        path,
        digest,
        created,
        added,
        guards,
        suggested_minds,
        has_approver,
        offered_check,
    })
}

/// A path is tried from the current folder, then from the workspace.
fn package(argument: &Path, root: &Path, file: &PolicyFile) -> Result<Package> {
    let located = Located::find(argument, Some(file))
        .or_else(|error| Located::find(&root.join(argument), Some(file)).map_err(|_| error))?;
    let package = located.package()?;
    // Naming a folder vouches for it, but not over a revocation.
    for keys in [file.policy().trust(), &policy::trust_in_force(None)?] {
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
                false => writeln!(f, "{}", policy::NEEDS_APPROVAL),
            };
        }
        writeln!(f, "Wrote the policy: {}\n{}\nNext:", self.path, self.suggested_minds)?;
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
