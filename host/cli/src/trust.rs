//! `lmp trust`: the keys of the project's policy or, where there is none, of the user's store.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use lmp_policy::{Editor, Grant, PolicyError, PolicyFile};
use lmp_report::plain;
use lmp_trust::{Home, RevokedKey, Role, TrustedKey};
use serde_json::{Value, json};

use crate::exit::Exit;
use crate::policy::NEEDS_APPROVAL;
use crate::project::WorkspaceArg;
use crate::{key, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Trust a key in a role
    Add(AddArgs),
    /// Make a key's signatures count no more
    Revoke(RevokeArgs),
    /// Show the trusted and the revoked keys
    List(Store),
}

#[derive(clap::Args)]
struct Store {
    /// Use your own trust store, even inside a project that has a policy
    #[arg(long, conflicts_with = "workspace")]
    user: bool,
    #[command(flatten)]
    workspace: WorkspaceArg,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
struct AddArgs {
    /// A key file, or `ssh-ed25519 AAAA…`
    #[arg(required = true, value_name = "KEY")]
    words: Vec<String>,
    /// publisher, approver or attester
    #[arg(long = "role", value_name = "ROLE", required = true, value_delimiter = ',')]
    roles: Vec<Role>,
    /// The Minds that a publisher may sign [default: any]
    #[arg(long = "mind", value_name = "NAME", value_delimiter = ',')]
    minds: Vec<String>,
    /// A label for reports [default: the key's comment]
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    #[command(flatten)]
    store: Store,
}

#[derive(clap::Args)]
struct RevokeArgs {
    /// A key file, `ssh-ed25519 AAAA…`, or a trusted key's name or fingerprint
    #[arg(required = true, value_name = "KEY")]
    words: Vec<String>,
    /// Why, for the record
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Sign the vendored Minds that only this key vouches for, and trust your key for them
    #[arg(long, conflicts_with = "user")]
    resign: bool,
    /// The key to sign them with [default: your publisher key]
    #[arg(long, value_name = "FILE", requires = "resign")]
    key: Option<PathBuf>,
    #[command(flatten)]
    store: Store,
}

pub fn run(args: Args) -> Result<Exit> {
    match args.command {
        Command::Add(args) => add(args),
        Command::Revoke(args) => revoke(args),
        Command::List(store) => list(&store),
    }?;
    Ok(Exit::PASS)
}

impl Store {
    /// The project's policy, else the user's store, and whether it is the former.
    fn open<T>(
        &self,
        project: impl FnOnce(&Path) -> Result<Option<T>, PolicyError>,
        user: impl FnOnce(&Home) -> Result<T, PolicyError>,
    ) -> Result<(T, bool)> {
        let policy = if self.user { None } else { project(&self.workspace.root()?)? };
        match (policy, &self.workspace.workspace) {
            (Some(policy), _) => Ok((policy, true)),
            (None, Some(folder)) => {
                bail!("{} has no policy; run `lmp init` there, or pass --user", folder.display())
            }
            (None, None) => Ok((user(&key::home()?)?, false)),
        }
    }
}

fn add(AddArgs { words, roles, minds, name, store }: AddArgs) -> Result<()> {
    let (key, comment) = key::parse_public(&words.join(" "))?;
    let (mut file, is_project) = store.open(Editor::project, Editor::user_store)?;
    let (roles, minds) = (roles.into_iter().collect(), minds.into_iter().collect());
    let changed =
        file.trust(Grant { key, roles, minds, name, comment }, Home::locate().as_ref())?;

    let entry = file.policy().trust().get(&key).context("the key was not recorded")?;
    if store.json {
        return output::json(
            &json!({ "file": file.path().display().to_string(), "changed": changed, "key": key_json(entry) }),
        );
    }
    let verb = if changed { "now trusts" } else { "already trusts" };
    output::text(format_args!(
        "{} {verb} {} as {}.",
        file.path().display(),
        entry.label(),
        entry.describe_roles()
    ))?;
    if changed && is_project {
        output::text(NEEDS_APPROVAL)?;
    }
    Ok(())
}

fn revoke(args: RevokeArgs) -> Result<()> {
    let (mut file, is_project) = args.store.open(Editor::project, Editor::user_store)?;
    let (before, label) = (file.policy().trust().clone(), args.words.join(" "));
    let key = match lmp_policy::find_key(&before, &label)? {
        Some(key) => key,
        None => {
            let unlisted = key::parse_public(&label);
            unlisted.context("no key of `lmp trust list` has this name or fingerprint")?.0
        }
    };
    let revocation = file.plan_revocation(key, args.reason)?;
    let names = revocation.orphans();
    for mind in revocation.damaged.iter().filter(|_| args.resign) {
        output::log(format_args!(
            "warning: {mind} is damaged, so it is not signed; restore it, and run this command again"
        ));
    }
    let successor = (args.resign && !names.is_empty()).then(|| key::publisher(args.key.as_deref()));
    let changed = match file.revoke(revocation, successor.transpose()?.as_ref()) {
        Err(PolicyError::Revoked(signer)) if signer == key => {
            bail!("the key to revoke cannot sign in its own place; give another key with --key")
        }
        Err(error @ PolicyError::Revoked(_)) => bail!("give another key with --key: {error}"),
        changed => changed?,
    };

    let (resigned, unsigned) = if args.resign { (names, Vec::new()) } else { (Vec::new(), names) };
    if !unsigned.is_empty() {
        output::log(format_args!(
            "warning: no trusted key signs {} now, so every run is blocked; to vouch for it yourself, \
             run this command again with --resign",
            unsigned.join(", ")
        ));
    }
    if before.allows(&key, Role::Approver, None)
        && file.policy().trust().with_role(Role::Approver).next().is_none()
    {
        output::log(
            "warning: no approver is left; add one in this same change with `lmp trust add KEY --role approver`",
        );
    }
    if args.store.json {
        let file = file.path().display().to_string();
        return output::json(
            &json!({ "file": file, "changed": changed, "key": key, "resigned": resigned, "blocked": unsigned }),
        );
    }
    output::text(format_args!("{} revokes {}.", file.path().display(), key.fingerprint()))?;
    if !resigned.is_empty() {
        output::text(format_args!(
            "Signed {} with your key, which the policy now trusts for that.",
            resigned.join(", ")
        ))?;
    }
    if changed && is_project {
        output::text(NEEDS_APPROVAL)?;
    }
    Ok(())
}

fn list(store: &Store) -> Result<()> {
    let (file, _) = store.open(PolicyFile::open, PolicyFile::open_trust_store)?;
    let (path, trust) = (file.path().display().to_string(), file.policy().trust());
    if store.json {
        let keys: Vec<_> = trust.keys().map(key_json).collect();
        return output::json(&json!({ "file": path, "keys": keys, "revoked": trust.revoked() }));
    }
    let mut text = format!("Keys in {path}:\n");
    for entry in trust.keys() {
        writeln!(text, "  {}: {}", entry.label(), entry.describe_roles())?;
    }
    for RevokedKey { key, name, reason } in trust.revoked() {
        let notes: Vec<_> =
            ["revoked"].into_iter().chain(name.as_deref()).chain(reason.as_deref()).collect();
        writeln!(text, "  {}: {}", key.fingerprint(), plain(&notes.join("; ")))?;
    }
    if trust.keys().next().is_none() {
        text += "  None is trusted. Add one with `lmp trust add KEY --role ROLE`.";
    }
    output::text(text)
}

fn key_json(TrustedKey { key, name, roles, minds }: &TrustedKey) -> Value {
    json!({ "key": key, "fingerprint": key.fingerprint(), "name": name, "roles": roles, "minds": minds })
}
