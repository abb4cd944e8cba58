//! Content addressing and transport for folders of files. It knows nothing of what a Mind is.
//!
//! No source is trusted: a [`Folder`] comes out of a CAR file or a [`Gateway`] only when all of it
//! has been checked against its CID, within [`limits`].

pub mod car;
pub mod limits;

mod dag;
mod endpoint;
mod error;
mod folder;
mod gateway;
mod http;
mod publish;
mod registry;
mod unpack;

pub use cid::Cid;
pub use dag::Dag;
pub use endpoint::Endpoint;
pub use error::{ContentError, Error, HttpError};
pub use folder::Folder;
pub use gateway::{Gateway, Listing};
pub use http::{Client, Progress};
pub use publish::{Kubo, Pinata, Published, Target};
pub use registry::{Availability, Registry, Release};

/// Reads `CID`, `ipfs://CID` or `/ipfs/CID`.
pub fn parse_cid(text: &str) -> Result<Cid, Error> {
    let bare = (text.strip_prefix("ipfs://")).or_else(|| text.strip_prefix("/ipfs/"));
    let cid = Cid::try_from(bare.unwrap_or(text).trim_end_matches('/'));
    let cid = cid.map_err(|_| Error::InvalidCid(text.to_owned()))?;
    dag::check_hash_kind(&cid)?;
    Ok(cid)
}
