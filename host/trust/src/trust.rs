//! Which keys may sign what.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::keys::PublicKey;
use crate::role::Role;

/// In a publisher's `minds`: every Mind.
pub const ANY_MIND: &str = "*";

/// The keys of a policy, or of a user's store.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Trust {
    keys: Vec<TrustedKey>,
    revoked: Vec<RevokedKey>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TrustedKey {
    pub key: PublicKey,
    /// A label for people.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub roles: BTreeSet<Role>,
    /// The Minds that it may publish, or [`ANY_MIND`].
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub minds: BTreeSet<String>,
}

impl TrustedKey {
    /// A publisher of one Mind, and nothing else.
    pub fn publisher(key: PublicKey, mind: &str) -> Self {
        Self { key, name: None, roles: [Role::Publisher].into(), minds: [mind.to_owned()].into() }
    }

    /// Such as `publisher of baseline, approver`.
    pub fn describe_roles(&self) -> String {
        let describe = |role: &Role| match role {
            Role::Publisher if self.minds.contains(ANY_MIND) => "publisher of any Mind".to_owned(),
            Role::Publisher => {
                format!("publisher of {}", Vec::from_iter(self.minds.clone()).join(" and "))
            }
            role => role.to_string(),
        };
        self.roles.iter().map(describe).collect::<Vec<_>>().join(", ")
    }

    /// Its fingerprint, after its name if it has one. Always one line.
    pub fn label(&self) -> String {
        match &self.name {
            Some(name) if name.contains(char::is_control) => {
                format!("{name:?} ({})", self.key.fingerprint())
            }
            Some(name) => format!("{name} ({})", self.key.fingerprint()),
            None => self.key.fingerprint(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RevokedKey {
    pub key: PublicKey,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Trust {
    /// Whether `key` counts in `role`. A publisher counts only for a `mind` that it is named for.
    pub fn allows<'a>(
        &self,
        key: &PublicKey,
        role: Role,
        mind: impl Into<Option<&'a str>>,
    ) -> bool {
        let Some(entry) = self.get(key).filter(|entry| entry.roles.contains(&role)) else {
            return false;
        };
        role != Role::Publisher
            || entry.minds.contains(ANY_MIND)
            || mind.into().is_some_and(|mind| entry.minds.contains(mind))
    }

    /// The entry of a key that is trusted in some role.
    pub fn get(&self, key: &PublicKey) -> Option<&TrustedKey> {
        self.keys().find(|entry| entry.key == *key)
    }

    pub fn is_revoked(&self, key: &PublicKey) -> bool {
        self.revoked.iter().any(|entry| entry.key == *key)
    }

    /// The trusted keys. A revoked key is never among them, even if it is listed too.
    pub fn keys(&self) -> impl Iterator<Item = &TrustedKey> {
        self.keys.iter().filter(|entry| !self.is_revoked(&entry.key))
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &TrustedKey> {
        self.keys().filter(move |entry| entry.roles.contains(&role))
    }

    pub fn revoked(&self) -> &[RevokedKey] {
        &self.revoked
    }

    /// Adds to what the key may do.
    pub fn grant(&mut self, grant: TrustedKey) {
        match self.keys.binary_search_by_key(&grant.key, |entry| entry.key) {
            Ok(at) => {
                let entry = &mut self.keys[at];
                entry.name = grant.name.or(entry.name.take());
                entry.roles.extend(grant.roles);
                entry.minds.extend(grant.minds);
            }
            Err(at) => self.keys.insert(at, grant),
        }
    }

    pub fn revoke(&mut self, revoked: RevokedKey) {
        if let Err(at) = self.revoked.binary_search_by_key(&revoked.key, |entry| entry.key) {
            self.revoked.insert(at, revoked);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SigningKey;

    #[test]
    fn a_key_counts_in_its_role_for_its_minds_until_revoked() {
        let key = SigningKey::generate().unwrap().public_key();
        let mut trust = Trust::default();
        trust.grant(TrustedKey::publisher(key, "team"));
        assert!(trust.allows(&key, Role::Publisher, "team"));
        assert!(!trust.allows(&key, Role::Publisher, "baseline"));
        assert!(!trust.allows(&key, Role::Publisher, None));
        assert!(!trust.allows(&key, Role::Approver, None));

        trust.revoke(RevokedKey { key, name: None, reason: None });
        trust.grant(TrustedKey::publisher(key, ANY_MIND));
        assert!(!trust.allows(&key, Role::Publisher, "team"));
    }
}
