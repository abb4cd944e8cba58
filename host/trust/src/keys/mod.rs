//! Ed25519 keys, and where each role's key is found.

mod arguments;
mod error;
mod private;
mod public;

use std::path::Path;

pub use arguments::refuse_key_text;
pub use error::{KeyError, PASSPHRASE_VARIABLE};
pub use private::{SigningKey, StoredKey, public_path};
pub use public::PublicKey;

use crate::disk;
use crate::home::Home;
use crate::limits::TEXT_BYTES;
use crate::role::Role;

/// The key that signs evidence: CI's, else this machine's, made on first use. `None` where no key
/// can be kept. A key in the environment that cannot be used is an error, as someone relies on it.
pub fn evidence_key(home: Option<&Home>) -> Result<Option<SigningKey>, KeyError> {
    if let Some(key) = StoredKey::from_env(Role::Attester)? {
        return key.unlock(env_passphrase().as_deref()).map(Some);
    }
    let stored = home.and_then(|home| own_key(home, Role::Attester).ok());
    Ok(stored.and_then(|key| key.unlock(env_passphrase().as_deref()).ok()))
}

/// The keys that sign evidence on this machine, in any of its runs. None is made.
pub fn own_attesters(home: Option<&Home>) -> Vec<PublicKey> {
    let supplied = StoredKey::from_env(Role::Attester).ok().flatten();
    let kept = home.and_then(|home| StoredKey::read(&home.key_path(Role::Attester)).ok());
    supplied.iter().chain(&kept).map(StoredKey::public_key).collect()
}

/// The user's key for a role, made without a passphrase if there is none.
pub fn own_key(home: &Home, role: Role) -> Result<StoredKey, KeyError> {
    let path = home.key_path(role);
    if !path.exists() {
        match SigningKey::generate()?.save(&path, &format!("lmp {role}"), None) {
            // Another run made it first, and all must use the same one.
            Err(KeyError::Exists(_)) if path.exists() => {}
            saved => saved?,
        }
    }
    StoredKey::read(&path)
}

pub fn env_passphrase() -> Option<String> {
    std::env::var(PASSPHRASE_VARIABLE).ok().filter(|passphrase| !passphrase.is_empty())
}

/// The public key in a `.pub` file or a private key's file, and the comment beside it.
pub fn read_public_key(path: &Path) -> Result<(PublicKey, Option<String>), KeyError> {
    let bytes = zeroize::Zeroizing::new(disk::read_stream(path, TEXT_BYTES)?);
    let text = zeroize::Zeroizing::new(
        lmp_vocabulary::decode_text(&bytes).map_err(|_| KeyError::NotPublic)?,
    );
    if text.contains("PRIVATE KEY-----") {
        return Ok((StoredKey::parse(&text, path.display().to_string())?.public_key(), None));
    }
    let lines =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    match lines.collect::<Vec<_>>()[..] {
        [line] => parse_public_key(line),
        ref lines => match lines.iter().filter(|line| line.contains(" AAAA")).count() {
            count @ 2.. => Err(KeyError::Several { path: path.to_owned(), count }),
            _ => Err(KeyError::NotPublic),
        },
    }
}

/// A public key's line, and the comment on it.
pub fn parse_public_key(line: &str) -> Result<(PublicKey, Option<String>), KeyError> {
    let comment = line.split_whitespace().skip(2).collect::<Vec<_>>().join(" ");
    Ok((line.parse()?, Some(comment).filter(|comment| !comment.is_empty())))
}

#[cfg(test)]
mod tests {
    use base64::prelude::*;

    use super::*;

    #[test]
    fn a_saved_key_is_private_and_never_overwritten() {
        let temp = tempfile::tempdir().unwrap();
        let path = temp.path().join("keys/id");
        let key = SigningKey::generate().unwrap();
        key.save(&path, "two words", None).unwrap();

        let again = SigningKey::generate().unwrap().save(&path, "", None);
        assert!(matches!(again, Err(KeyError::Exists(_))));
        assert_eq!(
            StoredKey::read(&path).unwrap().unlock(None).unwrap().public_key(),
            key.public_key()
        );
        let public = read_public_key(&public_path(&path)).unwrap();
        assert_eq!(public, (key.public_key(), Some("two words".to_owned())));
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        }
    }

    #[test]
    fn a_passphrase_guards_the_private_half_only() {
        let temp = tempfile::tempdir().unwrap();
        let path = temp.path().join("id");
        let key = SigningKey::generate().unwrap();
        key.save(&path, "", Some("open")).unwrap();

        let stored = StoredKey::read(&path).unwrap();
        assert_eq!(stored.public_key(), key.public_key());
        assert!(matches!(stored.unlock(None), Err(KeyError::NeedsPassphrase(_))));
        assert!(matches!(stored.unlock(Some("shut")), Err(KeyError::WrongPassphrase(_))));
        assert_eq!(stored.unlock(Some("open")).unwrap().public_key(), key.public_key());
    }

    #[test]
    fn a_key_survives_a_secret_store() {
        let temp = tempfile::tempdir().unwrap();
        let key = own_key(&Home::at(temp.path()), Role::Attester).unwrap();
        let text = std::fs::read_to_string(key.origin()).unwrap();
        for line_break in ["\r\n", " ", "", "\\n", "\\r\\n"] {
            let parsed = StoredKey::parse(&text.replace('\n', line_break), String::new()).unwrap();
            assert_eq!(parsed.public_key(), key.public_key());
        }
    }

    #[test]
    fn racing_runs_agree_on_the_machines_key() {
        let temp = tempfile::tempdir().unwrap();
        let home = Home::at(temp.path());
        let keys: std::collections::BTreeSet<_> = std::thread::scope(|scope| {
            let runs: Vec<_> =
                (0..16).map(|_| scope.spawn(|| own_key(&home, Role::Attester).unwrap())).collect();
            runs.into_iter().map(|run| run.join().unwrap().public_key()).collect()
        });
        assert_eq!(keys.len(), 1);
    }

    #[test]
    fn a_key_of_small_order_is_refused() {
        let mut identity = [0; 32];
        identity[0] = 1;
        let wire = [b"\0\0\0\x0bssh-ed25519\0\0\0\x20".as_slice(), &identity].concat();
        let line = format!("ssh-ed25519 {}", BASE64_STANDARD.encode(wire));
        assert!(matches!(line.parse::<PublicKey>(), Err(KeyError::Weak)));
        assert!(matches!("ssh-rsa AAAA".parse::<PublicKey>(), Err(KeyError::Algorithm(_))));
    }
}
