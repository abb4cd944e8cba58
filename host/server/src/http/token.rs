//! The token that the server makes when it is given none. It is kept, so that clients outlive a restart.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use lmp_trust::Home;
use lmp_trust::disk::{self, Readers};

use crate::error::Error;
use crate::limits;

/// The token, and its file.
pub fn own(home: &Home) -> Result<(String, PathBuf), Error> {
    let file = home.state_dir().join("mcp-token");
    if !file.exists() {
        let mut random = [0; 32];
        getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
        match disk::write_new(&file, lmp_trust::sha256_hex(&random).as_bytes(), Readers::Owner) {
            // Another server made it first.
            Err(error) if error.cause.kind() == ErrorKind::AlreadyExists => {}
            written => written?,
        }
    }
    let token = String::from_utf8_lossy(&disk::read(&file, limits::TOKEN_BYTES)?).trim().to_owned();
    if token.is_empty() || !is_private(&fs::metadata(&file)?) {
        return Err(Error::WeakToken(file));
    }
    Ok((token, file))
}

#[cfg(unix)]
fn is_private(file: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(file) & 0o077 == 0
}

/// A file takes its folder's access list, and a user's profile is private already.
#[cfg(not(unix))]
fn is_private(_: &fs::Metadata) -> bool {
    true
}
