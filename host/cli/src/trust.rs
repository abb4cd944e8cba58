//! `lmp trust`: the keys of the project's policy or, where there is none, of the user's store.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use lmp_mind::{Package, SIGNATURE_FILE};
use lmp_policy::{PinnedMind, PolicyFile};
use lmp_trust::{ANY_MIND, Home, PublicKey, RevokedKey, Role, Trust, TrustedKey, keys};
use serde_json::{Value, json};

use crate::exit::Exit;
use crate::project::WorkspaceArg;
use crate::{key, output};

/// What follows any edit of a project's policy.
pub const NEEDS_APPROVAL: &str = "Where the base has a policy already, this edit needs approval: lmp approve --policy --reason TEXT";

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

/// The keys that count in a project with this policy, or with none.
pub fn in_force(policy: Option<&PolicyFile>) -> Result<Trust> {
    Ok(match (policy, Home::locate()) {
        (Some(file), _) => file.policy().trust().clone(),
        (None, Some(home)) => lmp_policy::user_trust(&home)?,
        (None, None) => Trust::default(),
    })
}

/// A public key as the command line gives it, and its comment.
pub fn parse_key(argument: &str) -> Result<(PublicKey, Option<String>)> {
    let path = Path::new(argument);
    if path.exists() {
        return keys::read_public_key(path).with_context(|| format!("in {argument}"));
    }
    if path.extension().is_some_and(|extension| extension == "pub") && !argument.contains(' ') {
        bail!("{argument} does not exist; check the path, or make a key with `lmp key generate`");
    }
    // The argument is not repeated: it may be a private key, pasted by mistake.
    keys::parse_public_key(argument)
        .context("the key is neither a file that exists nor a usable key")
}

impl Store {
    /// The file, and whether it is a project's.
    fn open(&self) -> Result<(PolicyFile, bool)> {
        let policy = if self.user { None } else { PolicyFile::open(&self.workspace.root()?)? };
        match (policy, &self.workspace.workspace) {
            (Some(policy), _) => Ok((policy, true)),
            (None, Some(folder)) => {
                bail!("{} has no policy; run `lmp init` there, or pass --user", folder.display())
            }
            (None, None) => Ok((PolicyFile::open_trust_store(&key::home()?)?, false)),
        }
    }
}

fn add(AddArgs { words, roles, minds, name, store }: AddArgs) -> Result<()> {
    let (key, comment) = parse_key(&words.join(" "))?;
    let (mut file, is_project) = store.open()?;
    let (roles, mut minds) = (BTreeSet::from_iter(roles), BTreeSet::from_iter(minds));
    ensure!(
        minds.is_empty() || roles.contains(&Role::Publisher),
        "--mind goes with --role publisher"
    );
    for mind in minds.iter().filter(|mind| *mind != ANY_MIND) {
        lmp_mind::check_name(mind).map_err(|why| anyhow!("--mind: {why}"))?;
    }
    if roles.contains(&Role::Publisher) && minds.is_empty() {
        minds.insert(ANY_MIND.to_owned());
    }
    ensure!(
        !(roles.contains(&Role::Approver) && signs_evidence_here(key)),
        "this key signs every run's evidence unasked, so it cannot be an approver's; make one with \
         `lmp key generate --role approver --passphrase`"
    );
    let is_named = file.policy().trust().get(&key).is_some_and(|entry| entry.name.is_some());
    let comment = comment.filter(|comment| !is_named && !comment.starts_with("lmp "));
    file.grant(&TrustedKey { key, name: name.or(comment), roles, minds })?;
    let changed = file.save()?;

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

fn signs_evidence_here(key: PublicKey) -> bool {
    let own =
        Home::locate().and_then(|home| keys::read_public_key(&home.key_path(Role::Attester)).ok());
    own.is_some_and(|(own, _)| own == key)
}

fn revoke(args: RevokeArgs) -> Result<()> {
    let (mut file, is_project) = args.store.open()?;
    let before = file.policy().trust().clone();
    let key = find_key(&before, &args.words.join(" "))?;
    let name = before.get(&key).and_then(|entry| entry.name.clone());
    file.revoke(&RevokedKey { key, name, reason: args.reason })?;

    let orphans = orphans(&file, &before)?;
    let names: Vec<_> = orphans.iter().map(|(mind, _)| mind.name.clone()).collect();
    if args.resign && !orphans.is_empty() {
        let signer = key::signing_key(Role::Publisher, args.key.as_deref(), None)?;
        for (mind, mut package) in orphans {
            file.grant(&TrustedKey::publisher(signer.public_key(), &mind.name))
                .context("give another key with --key")?;
            // Beside the old signature, so that the Mind is sound under the old policy and the new.
            package.add_signature(&signer);
            let signature = package.files().get(SIGNATURE_FILE).unwrap_or_default();
            lmp_trust::write_atomically(
                &file.folder().join(&mind.folder).join(SIGNATURE_FILE),
                signature,
            )?;
        }
    }
    let changed = file.save()?;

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

fn find_key(trust: &Trust, argument: &str) -> Result<PublicKey> {
    let known = trust
        .keys()
        .map(|entry| (entry.key, &entry.name))
        .chain(trust.revoked().iter().map(|entry| (entry.key, &entry.name)));
    let named = known
        .filter(|(key, name)| key.fingerprint() == argument || name.as_deref() == Some(argument));
    let (revoked, trusted): (Vec<_>, Vec<_>) =
        named.map(|(key, _)| key).partition(|key| trust.is_revoked(key));
    match (trusted.as_slice(), revoked.as_slice()) {
        ([key], _) | ([], [key]) => Ok(*key),
        ([], []) => Ok(parse_key(argument)
            .context("no key of `lmp trust list` has this name or fingerprint")?
            .0),
        _ => {
            bail!("several keys are named {argument:?}; give the fingerprint from `lmp trust list`")
        }
    }
}

/// The vendored Minds that are the pinned ones and intact, but have lost their last trusted signer.
fn orphans(file: &PolicyFile, before: &Trust) -> Result<Vec<(PinnedMind, Package)>> {
    let mut orphans = Vec::new();
    for mind in file.policy().minds() {
        let Ok(package) = Package::open(file.vendored(mind)?) else { continue };
        let was_vouched_for =
            package.signers().iter().any(|key| before.get(key).is_some() || before.is_revoked(key));
        if package.digest() == mind.digest
            && was_vouched_for
            && package.trusted_signer(file.policy().trust()).is_err()
        {
            orphans.push((mind.clone(), package));
        }
    }
    Ok(orphans)
}

fn list(store: &Store) -> Result<()> {
    let (file, _) = store.open()?;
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
        writeln!(text, "  {}: {}", key.fingerprint(), notes.join("; "))?;
    }
    if trust.keys().next().is_none() {
        text += "  None is trusted. Add one with `lmp trust add KEY --role ROLE`.";
    }
    output::text(text)
}

fn key_json(TrustedKey { key, name, roles, minds }: &TrustedKey) -> Value {
    json!({ "key": key, "fingerprint": key.fingerprint(), "name": name, "roles": roles, "minds": minds })
}
