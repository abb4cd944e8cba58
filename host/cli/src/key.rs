//! `lmp key`, and finding the key that a command signs with.

use std::io::{IsTerminal, stdin};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use lmp_trust::keys::{self, PASSPHRASE_VARIABLE};
use lmp_trust::{Home, KeyError, PublicKey, Role, SigningKey, StoredKey, Trust};
use serde::Serialize;

use crate::exit::Exit;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Make an Ed25519 key in OpenSSH's format
    Generate {
        /// What it is for: publisher, approver or attester
        #[arg(long, default_value = "publisher")]
        role: Role,
        /// Where to write it, with its public half in FILE.pub [default: your key for the role]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// Protect it with a passphrase, asked for or read from LMP_KEY_PASSPHRASE
        #[arg(long)]
        passphrase: bool,
    },
    /// Show your own keys
    List,
}

pub fn run(Args { command, json }: Args) -> Result<Exit> {
    match command {
        Command::Generate { role, out, passphrase } => {
            let key = generate(role, out, passphrase)?;
            if json { output::json(&key) } else { output::text(key) }?;
        }
        Command::List => {
            let keys = own_keys()?;
            match keys.as_slice() {
                _ if json => output::json(&serde_json::json!({ "keys": keys }))?,
                [] => output::text("You have no keys yet; `lmp key generate` makes one.")?,
                keys => keys.iter().try_for_each(output::text)?,
            }
        }
    }
    Ok(Exit::PASS)
}

/// The key to sign with in `role`: the one at `file`, else the environment's, else the user's own.
/// A publisher's is made if absent; an approver's is the first that `trust` accepts.
pub fn signing_key(role: Role, file: Option<&Path>, trust: Option<&Trust>) -> Result<SigningKey> {
    let stored = match file {
        // The argument is not repeated: what is no file may be a secret, in a form not known to us.
        Some(file) if file.symlink_metadata().is_err() => bail!(
            "--key names no file; give the path of a private key, or put its text in {}",
            role.variable()
        ),
        Some(file) => read(file)?,
        None => match StoredKey::from_env(role)? {
            Some(key) => key,
            None if role == Role::Approver => read(&approver_path(trust)?)?,
            None => own_key(role)?,
        },
    };
    let passphrase = match keys::env_passphrase() {
        None if stored.is_protected() && stdin().is_terminal() => {
            Some(ask(&format!("Passphrase for {}: ", stored.origin()))?)
        }
        passphrase => passphrase,
    };
    Ok(stored.unlock(passphrase.as_deref())?)
}

/// The key that signs Minds.
pub fn publisher(file: Option<&Path>) -> Result<SigningKey> {
    signing_key(Role::Publisher, file, None)
}

/// A public key as the command line gives it, and its comment.
pub fn parse_public(argument: &str) -> Result<(PublicKey, Option<String>)> {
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

pub fn home() -> Result<Home> {
    Home::locate().context("there is no home folder to keep keys in; set LMP_HOME")
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Described {
    role: Role,
    path: String,
    public_path: String,
    public_key: PublicKey,
    fingerprint: String,
    protected: bool,
}

impl Described {
    fn new(role: Role, path: &Path, public_key: PublicKey, protected: bool) -> Self {
        Self {
            role,
            path: path.display().to_string(),
            public_path: keys::public_path(path).display().to_string(),
            public_key,
            fingerprint: public_key.fingerprint(),
            protected,
        }
    }
}

impl std::fmt::Display for Described {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { role, path, public_key, fingerprint, protected, .. } = self;
        let protection = if *protected { "with a passphrase" } else { "no passphrase" };
        write!(f, "{role} key {path} ({protection})\n  {public_key}\n  {fingerprint}")
    }
}

fn generate(role: Role, out: Option<PathBuf>, protect: bool) -> Result<Described> {
    let path = match &out {
        Some(path) => path.clone(),
        None => home()?.key_path(role),
    };
    // Before anyone types a passphrase for nothing.
    ensure!(path.symlink_metadata().is_err(), KeyError::Exists(path));
    let passphrase = protect.then(new_passphrase).transpose()?;
    let key = SigningKey::generate()?;
    key.save(&path, &format!("lmp {role}"), passphrase.as_deref())?;

    if role == Role::Approver && !protect {
        output::log(
            "warning: any program that you run can approve with this key; --passphrase prevents that",
        );
    }
    let is_project =
        |folder: &Path| [".git", lmp_policy::FOLDER].iter().any(|name| folder.join(name).exists());
    if out.is_some() && path.canonicalize().is_ok_and(|path| path.ancestors().any(is_project)) {
        output::log("warning: the private key is inside a project; move it out before you commit");
    }
    Ok(Described::new(role, &path, key.public_key(), protect))
}

fn new_passphrase() -> Result<String> {
    if let Some(passphrase) = keys::env_passphrase() {
        return Ok(passphrase);
    }
    ensure!(
        stdin().is_terminal(),
        "--passphrase needs a terminal to ask on, or {PASSPHRASE_VARIABLE}"
    );
    let passphrase = ask("New passphrase: ")?;
    ensure!(!passphrase.is_empty(), "the passphrase is empty; for none, leave out --passphrase");
    ensure!(passphrase == ask("Once more: ")?, "the two passphrases differ; no key was made");
    Ok(passphrase)
}

fn ask(prompt: &str) -> Result<String> {
    rpassword::prompt_password(lmp_report::plain(prompt)).context("cannot read the passphrase")
}

fn own_keys() -> Result<Vec<Described>> {
    let home = home()?;
    let paths = Role::ALL.map(|role| (role, home.key_path(role)));
    let describe = |(role, path): &(Role, PathBuf)| {
        let key = read(path)?;
        Ok(Described::new(*role, path, key.public_key(), key.is_protected()))
    };
    paths.iter().filter(|(_, path)| path.exists()).map(describe).collect()
}

fn own_key(role: Role) -> Result<StoredKey> {
    let home = home().with_context(|| format!("no {role} key in --key or {}", role.variable()))?;
    let path = home.key_path(role);
    if path.exists() {
        return read(&path);
    }
    let key = keys::own_key(&home, role)?;
    output::log(format_args!("Made your {role} key: {}", path.display()));
    Ok(key)
}

/// Goes by the public halves, so that a private key is opened only if it is the one wanted.
fn approver_path(trust: Option<&Trust>) -> Result<PathBuf> {
    let own = Home::locate()
        .into_iter()
        .flat_map(|home| [Role::Approver, Role::Publisher].map(|role| home.key_path(role)));
    let ssh = std::env::home_dir().map(|home| home.join(".ssh").join("id_ed25519"));
    let approves = |path: &PathBuf| {
        let public = keys::read_public_key(&keys::public_path(path));
        path.exists()
            && public.is_ok_and(|(key, _)| {
                trust.is_none_or(|trust| trust.allows(&key, Role::Approver, None))
            })
    };
    if let Some(path) = own.chain(ssh).find(approves) {
        return Ok(path);
    }
    let approvers = trust.into_iter().flat_map(|trust| trust.with_role(Role::Approver));
    match approvers.map(|entry| entry.label()).collect::<Vec<_>>().join(", ").as_str() {
        "" => bail!(
            "the policy that judges this change has no approver; add one with `lmp trust add KEY \
             --role approver`, and have an administrator merge that"
        ),
        approvers => {
            bail!("none of your keys is an approver's; give one with --key, or ask {approvers}")
        }
    }
}

fn read(path: &Path) -> Result<StoredKey> {
    let key = StoredKey::read(path)?;
    #[cfg(unix)]
    if path.metadata().is_ok_and(|file| {
        file.is_file() && std::os::unix::fs::MetadataExt::mode(&file) & 0o077 != 0
    }) {
        output::log(format_args!(
            "warning: others can read your key; run: chmod 600 {}",
            path.display()
        ));
    }
    Ok(key)
}
