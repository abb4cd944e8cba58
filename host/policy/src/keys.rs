//! Trusting and revoking keys.

use std::collections::BTreeSet;

use lmp_mind::{Package, SIGNATURE_FILE};
use lmp_trust::{
    ANY_MIND, Home, PublicKey, RevokedKey, Role, SigningKey, Trust, TrustedKey, own_attesters,
};

use crate::editor::Editor;
use crate::file::{PolicyFile, user_trust};
use crate::policy::{PinnedMind, PolicyError};

#[derive(Debug, thiserror::Error)]
pub enum KeyEditError {
    #[error("--mind goes with --role publisher")]
    MindsWithoutPublisher,
    #[error("--mind: {0}")]
    MindName(String),
    #[error(
        "this key signs every run's evidence unasked, so it cannot be an approver's; make one with \
         `lmp key generate --role approver --passphrase`"
    )]
    SignsEvidence,
    #[error("several keys are named {0:?}; give the fingerprint from `lmp trust list`")]
    Ambiguous(String),
    #[error(transparent)]
    Policy(#[from] PolicyError),
}

/// What a person asks a key to be trusted for.
pub struct Grant {
    pub key: PublicKey,
    pub roles: BTreeSet<Role>,
    /// For a publisher, none means any.
    pub minds: BTreeSet<String>,
    pub name: Option<String>,
    /// From the key's file. It names a key that has no name.
    pub comment: Option<String>,
}

/// A revocation that is yet to be saved.
pub struct Revocation {
    edited: PolicyFile,
    /// The vendored Minds that are the pinned ones and intact, but lose their last trusted signer.
    orphans: Vec<(PinnedMind, Package)>,
    /// The vendored Minds that nobody can vouch for, as they are not the pinned ones.
    pub damaged: Vec<String>,
}

impl Revocation {
    /// The names of the Minds that would block every run, unless they are signed anew.
    pub fn orphans(&self) -> Vec<String> {
        self.orphans.iter().map(|(mind, _)| mind.name.clone()).collect()
    }
}

/// The keys that count in a project with this policy, or with none.
pub fn trust_in_force(
    policy: Option<&PolicyFile>,
    home: Option<&Home>,
) -> Result<Trust, PolicyError> {
    match (policy, home) {
        (Some(file), _) => Ok(file.policy().trust().clone()),
        (None, Some(home)) => user_trust(home),
        (None, None) => Ok(Trust::default()),
    }
}

/// The listed key with this name or fingerprint. A trusted one goes before a revoked namesake.
pub fn find_key(trust: &Trust, label: &str) -> Result<Option<PublicKey>, KeyEditError> {
    let trusted = trust.keys().map(|entry| (entry.key, &entry.name));
    let listed = trusted.chain(trust.revoked().iter().map(|entry| (entry.key, &entry.name)));
    let named =
        listed.filter(|(key, name)| key.fingerprint() == label || name.as_deref() == Some(label));
    let (revoked, trusted): (Vec<_>, Vec<_>) =
        named.map(|(key, _)| key).partition(|key| trust.is_revoked(key));
    match (trusted.as_slice(), revoked.as_slice()) {
        ([key], _) | ([], [key]) => Ok(Some(*key)),
        ([], []) => Ok(None),
        _ => Err(KeyEditError::Ambiguous(label.to_owned())),
    }
}

impl Editor {
    /// Adds to what a key may do, and says whether that changed the file.
    pub fn trust(&mut self, grant: Grant, home: Option<&Home>) -> Result<bool, KeyEditError> {
        let Grant { key, roles, mut minds, name, comment } = grant;
        for mind in minds.iter().filter(|mind| *mind != ANY_MIND) {
            lmp_mind::check_name(mind).map_err(KeyEditError::MindName)?;
        }
        match (roles.contains(&Role::Publisher), minds.is_empty()) {
            (false, false) => return Err(KeyEditError::MindsWithoutPublisher),
            (true, true) => minds = [ANY_MIND.to_owned()].into(),
            _ => {}
        }
        if roles.contains(&Role::Approver) && own_attesters(home).contains(&key) {
            return Err(KeyEditError::SignsEvidence);
        }
        let is_named = self.policy().trust().get(&key).is_some_and(|entry| entry.name.is_some());
        let comment = comment.filter(|comment| !is_named && !comment.starts_with("lmp "));
        self.file.grant(&TrustedKey { key, name: name.or(comment), roles, minds })?;
        Ok(self.file.save()?)
    }

    /// Works out what revoking a key does. [`Self::revoke`] then does it.
    pub fn plan_revocation(
        &self,
        key: PublicKey,
        reason: Option<String>,
    ) -> Result<Revocation, PolicyError> {
        let (before, mut edited) = (self.policy().trust(), self.file.clone());
        let name = before.get(&key).and_then(|entry| entry.name.clone());
        edited.revoke(&RevokedKey { key, name, reason })?;

        let (mut orphans, mut damaged) = (Vec::new(), Vec::new());
        let was_known = |key: &PublicKey| before.get(key).is_some() || before.is_revoked(key);
        for mind in self.policy().minds() {
            let package = Package::open(self.vendored(mind)?).ok();
            match package.filter(|package| package.digest() == mind.digest) {
                None => damaged.push(mind.name.clone()),
                Some(package) if package.trusted_signer(edited.policy().trust()).is_ok() => {}
                Some(package) if package.signers().iter().any(was_known) => {
                    orphans.push((mind.clone(), package));
                }
                Some(_) => {}
            }
        }
        Ok(Revocation { edited, orphans, damaged })
    }

    /// Saves a revocation, and says whether that changed the file. A `successor` signs the Minds
    /// that lose their signer, and is trusted for those alone.
    ///
    /// Its signatures land first, beside the old ones. So the Minds are sound under the old policy
    /// and the new, and until the policy lands they are still found to need the successor.
    pub fn revoke(
        &mut self,
        Revocation { mut edited, orphans, .. }: Revocation,
        successor: Option<&SigningKey>,
    ) -> Result<bool, PolicyError> {
        if let Some(successor) = successor {
            for (mind, mut package) in orphans {
                edited.grant(&TrustedKey::publisher(successor.public_key(), &mind.name))?;
                package.add_signature(successor);
                let path = self.folder().join(&mind.folder).join(SIGNATURE_FILE);
                self.turn()
                    .write(&path, package.files().get(SIGNATURE_FILE).unwrap_or_default())?;
            }
        }
        let changed = edited.save()?;
        self.file = edited;
        Ok(changed)
    }
}
