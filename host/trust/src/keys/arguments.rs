//! Keeps a private key that was given as an argument out of every message.

use std::ffi::{OsStr, OsString};

use super::error::KeyError;

const MARKS: [&str; 7] = [
    "PRIVATE KEY-----",
    "PuTTY-User-Key-File",
    // The first bytes, in base64, of OpenSSH's format and of an Ed25519 key in PKCS #8.
    "b3BlbnNzaC1rZXktdjE",
    "MC4CAQAwBQYDK2Vw",
    // A whole file in base64, as secret stores hold it: the first line of those two, and of RSA's.
    "LS0tLS1CRUdJTiBPUEVOU1NI",
    "LS0tLS1CRUdJTiBQUklWQVRF",
    "LS0tLS1CRUdJTiBSU0EgUFJJ",
];

/// Call this before the arguments are parsed: a parser quotes what it rejects, and so does any error
/// about a path.
pub fn refuse_key_text(arguments: impl IntoIterator<Item = OsString>) -> Result<(), KeyError> {
    // A shell splits an unquoted key into words.
    let words: Vec<_> = arguments.into_iter().collect();
    let line = words.join(OsStr::new(" "));
    let line = line.to_string_lossy();
    if MARKS.iter().any(|mark| line.contains(mark)) { Err(KeyError::InArgument) } else { Ok(()) }
}
