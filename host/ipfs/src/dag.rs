//! Turns a folder into blocks exactly as Kubo does.

use std::collections::HashSet;

use cid::{Cid, Version};
use rust_unixfs::Metadata;
use rust_unixfs::dir::builder::{BufferingTreeBuilder, TreeOptions};
use rust_unixfs::file::adder::{BalancedCollector, Chunker, FileAdder};
use sha2::{Digest, Sha256};

use crate::{ContentError, Folder};

const SHA2_256: u64 = 0x12;

/// A folder as UnixFS blocks.
#[derive(Debug, Clone)]
pub struct Dag {
    root: Cid,
    /// Each block once, children before their parents.
    blocks: Vec<(Cid, Vec<u8>)>,
}

/// The settings of `ipfs add` that decide a CID.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Profile {
    version: Version,
    chunk_bytes: usize,
    links_per_node: usize,
}

impl Profile {
    /// `ipfs add -r --cid-version=1`
    const OURS: Self = Self { version: Version::V1, chunk_bytes: 256 << 10, links_per_node: 174 };

    /// Ours, then Kubo's `unixfs-v1-2025` and `unixfs-v0-2015`.
    pub const COMMON: [Self; 3] = [
        Self::OURS,
        Self { chunk_bytes: 1 << 20, links_per_node: 1024, ..Self::OURS },
        Self { version: Version::V0, ..Self::OURS },
    ];
}

impl Dag {
    /// The blocks that `ipfs add -r --cid-version=1` makes.
    pub fn of(folder: &Folder) -> Result<Self, ContentError> {
        Self::with_profile(folder, Profile::OURS)
    }

    pub fn root(&self) -> Cid {
        self.root
    }

    pub(crate) fn blocks(&self) -> &[(Cid, Vec<u8>)] {
        &self.blocks
    }

    pub(crate) fn with_profile(folder: &Folder, profile: Profile) -> Result<Self, ContentError> {
        let mut options = TreeOptions::default();
        options.wrap_with_directory();
        options.cid_version(profile.version);
        let mut tree = BufferingTreeBuilder::new(options);
        for path in folder.folders() {
            (tree.set_metadata(path, Metadata::default())).map_err(ContentError::malformed)?;
        }

        let mut blocks = Vec::new();
        for (path, bytes) in folder.files() {
            let chunks = chunk(bytes, profile);
            let size = chunks.iter().map(|(_, block)| block.len() as u64).sum();
            (tree.put_link(path, last(&chunks)?, size)).map_err(ContentError::malformed)?;
            blocks.extend(chunks);
        }
        for node in tree.build() {
            let node = node.map_err(ContentError::malformed)?;
            blocks.push((node.cid, node.block.into_vec()));
        }
        let root = last(&blocks)?;
        let mut seen = HashSet::new();
        blocks.retain(|(cid, _)| seen.insert(*cid));
        Ok(Self { root, blocks })
    }
}

/// Fails unless `block` is what `cid` names.
pub(crate) fn check_block(cid: &Cid, block: &[u8]) -> Result<(), ContentError> {
    check_hash_kind(cid)?;
    match Sha256::digest(block).as_slice() == cid.hash().digest() {
        true => Ok(()),
        false => Err(ContentError::WrongBlock(cid.to_string())),
    }
}

pub(crate) fn check_hash_kind(cid: &Cid) -> Result<(), ContentError> {
    match (cid.hash().code(), cid.hash().size()) {
        (SHA2_256, 32) => Ok(()),
        _ => Err(ContentError::UnknownHash(cid.to_string())),
    }
}

fn chunk(mut bytes: &[u8], profile: Profile) -> Vec<(Cid, Vec<u8>)> {
    let mut adder = FileAdder::builder()
        .with_cid_version(profile.version)
        .with_chunker(Chunker::Size(profile.chunk_bytes))
        .with_collector(BalancedCollector::with_branching_factor(profile.links_per_node))
        .build();
    let mut blocks = Vec::new();
    while !bytes.is_empty() {
        let (ready, taken) = adder.push(bytes);
        blocks.extend(ready);
        bytes = &bytes[taken..];
    }
    blocks.extend(adder.finish());
    blocks
}

/// The builders yield a root last.
fn last(blocks: &[(Cid, Vec<u8>)]) -> Result<Cid, ContentError> {
    let root = blocks.last().map(|(cid, _)| *cid);
    root.ok_or_else(|| ContentError::malformed("it has no blocks"))
}

#[cfg(test)]
mod tests {
    use super::*;

    // The expected CIDs were printed by Kubo 0.40.1.

    #[test]
    fn an_empty_folder() {
        let root = Dag::of(&Folder::default()).unwrap().root().to_string();
        assert_eq!(root, "bafybeiczsscdsbs7ffqz55asqdf3smv6klcw3gofszvwlyarci47bgf354");
    }

    #[test]
    fn a_folder_with_a_file_of_two_chunks() {
        let zeros = vec![0; 262_145];
        let folder =
            Folder::from_files([("a.txt", &b"hello world"[..]), ("sub/z", &zeros)]).unwrap();
        let root = |profile| Dag::with_profile(&folder, profile).unwrap().root().to_string();
        let [ours, newer, _] = Profile::COMMON.map(root);
        assert_eq!(ours, "bafybeicqbzx56nhwdluyzsnjs4qfkv23t64ed5ryyrmorflxjtoqiauyli");
        assert_eq!(newer, "bafybeigzz6gyua4k24tmd3g2alayudpocsm2skt4euco4t3htdxkdcj3va");
    }
}
