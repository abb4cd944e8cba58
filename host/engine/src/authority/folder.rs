//! The policy folder of one commit, of the index or of the working tree.

use std::collections::BTreeSet;
use std::sync::Mutex;

use lmp_mind::{Files, Refusal, VerifiedMind};
use lmp_policy::{
    APPROVALS_FOLDER, Approval, FOLDER, POLICY_FILE, POLICY_PATH, PinnedMind, Policy, RULES_FOLDER,
};
use lmp_scope::{PolicyFile, Snapshot};
use lmp_trust::Trust;

use crate::Error;
use crate::lock::lock;

pub struct Folder {
    pub files: Files,
    /// An error is kept for later: a broken policy at an old fork point harms nobody.
    policy: Result<Option<Policy>, String>,
    /// Its Minds that passed, each with the pin and the keys under which it did.
    verified: Mutex<Vec<(PinnedMind, Trust, VerifiedMind)>>,
}

impl Folder {
    pub fn read(snapshot: &Snapshot) -> Result<Self, Error> {
        let mut files = Files::default();
        for (path, file) in snapshot.policy_files()? {
            match file {
                PolicyFile::Bytes(bytes) => files.insert(path, bytes),
                PolicyFile::Irregular(what) => files.insert_irregular(path, what),
            }
        }
        lmp_bundled::recognize(&mut files);
        let policy = match files.irregular().find(|(path, _)| ["", POLICY_FILE].contains(path)) {
            Some((_, what)) => Err(format!(
                "{POLICY_PATH} must be a regular file in a real folder ({what}); make it one"
            )),
            None => files
                .get(POLICY_FILE)
                .map(Policy::parse)
                .transpose()
                .map_err(|error| error.to_string()),
        };
        let policy = match files
            .irregular()
            .find(|(path, _)| *path == RULES_FOLDER || is_below(path, RULES_FOLDER))
        {
            Some((path, what)) => {
                Err(format!("{FOLDER}/{path} must be a real file or folder ({what}); make it one"))
            }
            None if rule_files(&files).next().is_none() => policy,
            None => policy
                .map(|policy| Some(policy.unwrap_or_default().with_rule_files(rule_files(&files)))),
        };
        Ok(Self { files, policy, verified: Mutex::default() })
    }

    /// The files never change, so a server that keeps the folder need not verify them twice.
    pub fn verify(&self, pinned: &PinnedMind, trust: &Trust) -> Result<VerifiedMind, Refusal> {
        let mut verified = lock(&self.verified);
        verified.retain(|(_, keys, _)| keys == trust);
        if let Some((.., mind)) = verified.iter().find(|(known, ..)| known == pinned) {
            return Ok(mind.clone());
        }
        let mind = pinned.verify(&self.files, trust)?;
        verified.push((pinned.clone(), trust.clone(), mind.clone()));
        Ok(mind)
    }

    pub fn policy(&self) -> Result<Option<&Policy>, &str> {
        self.policy.as_ref().map(Option::as_ref).map_err(String::as_str)
    }

    /// None if the policy is broken.
    pub fn digest(&self) -> Option<String> {
        Some(
            self.policy()
                .ok()?
                .map_or_else(|| Policy::ABSENT.to_owned(), |policy| policy.digest().into()),
        )
    }

    /// A digest does not tell a limit that is left to its default from some that are stated.
    pub fn checks(&self) -> &[lmp_mind::Check] {
        self.policy().ok().flatten().map_or(&[], Policy::checks)
    }

    pub fn has_same(&self, other: &Self, folder: &str) -> bool {
        let within = |(path, _): &(&str, &[u8])| is_below(path, folder);
        self.files.iter().filter(within).eq(other.files.iter().filter(within))
            && self.files.irregular().eq(other.files.irregular())
    }

    /// The files that are no part of a policy: not its own, a hidden guard, an approval or a Mind.
    pub fn strays(&self) -> impl Iterator<Item = (&str, &[u8])> {
        let minds = self.policy().ok().flatten().map_or(&[][..], Policy::minds);
        let in_mind = move |path: &str| minds.iter().any(|mind| is_below(path, &mind.folder));
        self.files.iter().filter(move |(path, _)| {
            let is_guard = path.starts_with('.') && !path[1..].contains(['.', '/']);
            !(*path == POLICY_FILE
                || is_guard
                || is_approval(path)
                || is_below(path, RULES_FOLDER)
                || in_mind(path))
        })
    }

    pub fn rule_files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        rule_files(&self.files)
    }

    pub fn approval_files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files.iter().filter(|(path, _)| is_approval(path))
    }

    pub fn approval_ids(&self) -> BTreeSet<String> {
        let approvals = self.approval_files().filter_map(|(_, bytes)| Approval::parse(bytes).ok());
        approvals.map(|approval| approval.id().to_owned()).collect()
    }
}

/// The Finder leaves its file in every folder that it shows, and Git is told to ignore it.
fn rule_files(files: &Files) -> impl Iterator<Item = (&str, &[u8])> {
    files.iter().filter(|(path, _)| is_below(path, RULES_FOLDER) && !path.ends_with("/.DS_Store"))
}

fn is_approval(path: &str) -> bool {
    is_below(path, APPROVALS_FOLDER) && path.ends_with(".json")
}

fn is_below(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}
