//! Why a key cannot be used. No message holds any of a key's text.

use std::path::PathBuf;

use crate::disk::DiskError;

/// Holds the passphrase where there is no terminal to ask on.
pub const PASSPHRASE_VARIABLE: &str = "LMP_KEY_PASSPHRASE";

#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error("this is not a public key; expected `ssh-ed25519 AAAA…`, as in a `.pub` file")]
    NotPublic,
    #[error("keys of type {0:?} are not supported; make an Ed25519 key with `lmp key generate`")]
    Algorithm(String),
    #[error("this Ed25519 key is invalid or weak; make another with `lmp key generate`")]
    Weak,
    #[error(
        "{0} holds no Ed25519 private key in OpenSSH's format; make one with `lmp key generate`"
    )]
    NotPrivate(String),
    #[error(
        "{0} holds a public key; signing needs the private one, usually the file without `.pub`"
    )]
    OnlyPublic(String),
    #[error("{} holds {count} keys; give one at a time", path.display())]
    Several { path: PathBuf, count: usize },
    #[error("{0} has a passphrase; run this on a terminal, or set {PASSPHRASE_VARIABLE}")]
    NeedsPassphrase(String),
    #[error("the passphrase does not open {0}")]
    WrongPassphrase(String),
    #[error("{} exists, and a key is never overwritten; choose another path with --out", .0.display())]
    Exists(PathBuf),
    #[error(
        "an argument holds a private key's text, which other programs and the shell's history can \
         see; give the path of its file, or put it in LMP_PUBLISHER_KEY, LMP_APPROVER_KEY or \
         LMP_ATTESTER_KEY. To trust a key, give its `.pub` file"
    )]
    InArgument,
    #[error("cannot make a key: {0}")]
    Generate(String),
    #[error(transparent)]
    Disk(#[from] DiskError),
}
