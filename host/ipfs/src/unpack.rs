//! Rebuilds a folder from UnixFS blocks that anyone may have made, in any of the usual layouts.

use cid::Cid;
use ipld_dagpb::{DAG_PB_CODE, PbLink, PbNode};

use crate::folder::check_name;
use crate::{ContentError, Error, Folder, limits};

const RAW_CODE: u64 = 0x55;

/// Gives the block that a CID names, having checked that it is.
pub(crate) type Fetch<'a> = dyn FnMut(&Cid) -> Result<Vec<u8>, Error> + 'a;

pub(crate) fn unpack(root: Cid, fetch: &mut Fetch<'_>) -> Result<Folder, Error> {
    let mut unpacker = Unpacker { fetch, folder: Folder::default(), blocks: 0, bytes: 0 };
    let node = unpacker.node(&root, 0)?;
    if matches!(node.kind, Kind::File | Kind::Symlink) {
        return Err(ContentError::malformed(format!(
            "{root} is a file, and a package is a folder"
        ))
        .into());
    }
    unpacker.children(node, "", 0)?;
    Ok(unpacker.folder)
}

struct Unpacker<'a, 'f> {
    fetch: &'a mut Fetch<'f>,
    folder: Folder,
    blocks: usize,
    /// Of all blocks visited, repeats included, since a link costs nothing to repeat.
    bytes: u64,
}

struct Node {
    kind: Kind,
    data: Vec<u8>,
    links: Vec<PbLink>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    File,
    Folder,
    /// Part of a large folder. Each link's name starts with its slot, in this many hex digits.
    Shard {
        digits: usize,
    },
    Symlink,
}

impl Unpacker<'_, '_> {
    fn children(&mut self, node: Node, prefix: &str, depth: usize) -> Result<(), Error> {
        for link in node.links {
            let name = link.name.unwrap_or_default();
            let name = match node.kind {
                Kind::Shard { digits } if name.len() == digits => {
                    let shard = self.node(&link.cid, depth + 1)?;
                    if shard.kind != node.kind {
                        return Err(
                            ContentError::malformed("a folder's shard is not a shard").into()
                        );
                    }
                    self.children(shard, prefix, depth + 1)?;
                    continue;
                }
                Kind::Shard { digits } => name.get(digits..).unwrap_or_default(),
                _ => &name,
            };
            check_name(name)?;
            let path = format!("{prefix}{name}");
            let child = self.node(&link.cid, depth + 1)?;
            match child.kind {
                Kind::Symlink => return Err(Error::Irregular(path)),
                Kind::File => {
                    let mut bytes = Vec::new();
                    self.contents(child, &mut bytes, depth + 1)?;
                    self.folder.add_file(&path, bytes)?;
                }
                Kind::Folder | Kind::Shard { .. } => {
                    self.folder.add_folder(&path)?;
                    self.children(child, &format!("{path}/"), depth + 1)?;
                }
            }
        }
        Ok(())
    }

    fn contents(&mut self, node: Node, bytes: &mut Vec<u8>, depth: usize) -> Result<(), Error> {
        if node.kind != Kind::File {
            return Err(ContentError::malformed("a part of a file is not file data").into());
        }
        bytes.extend(node.data);
        for link in node.links {
            let part = self.node(&link.cid, depth + 1)?;
            self.contents(part, bytes, depth + 1)?;
        }
        Ok(())
    }

    fn node(&mut self, cid: &Cid, depth: usize) -> Result<Node, Error> {
        self.blocks += 1;
        if self.blocks > limits::BLOCKS {
            return Err(ContentError::over_count(limits::BLOCKS, "blocks").into());
        }
        if depth > limits::DEPTH {
            return Err(ContentError::over_count(limits::DEPTH, "levels").into());
        }
        let block = (self.fetch)(cid)?;
        self.bytes += block.len() as u64;
        if self.bytes > limits::CAR_BYTES {
            return Err(Folder::too_large().into());
        }
        let node = match cid.codec() {
            RAW_CODE => Some(Node { kind: Kind::File, data: block, links: Vec::new() }),
            DAG_PB_CODE => Node::decode(block),
            _ => None,
        };
        let node = node.ok_or_else(|| ContentError::malformed(format!("{cid} is not UnixFS")))?;
        // Checked now, so that a gateway is not asked for blocks that could never be accepted.
        if node.links.len() > limits::BLOCKS {
            return Err(ContentError::over_count(limits::BLOCKS, "blocks").into());
        }
        Ok(node)
    }
}

impl Node {
    fn decode(block: Vec<u8>) -> Option<Self> {
        let node = PbNode::from_bytes(block.into()).ok()?;
        let mut message = &node.data?[..];
        // UnixFS's own protobuf message: 1 is the type, 2 the data and 6 a shard's width.
        let (mut kind, mut data, mut fanout) = (None, &[][..], 0);
        while !message.is_empty() {
            let tag = varint(&mut message)?;
            let value = varint(&mut message)?;
            match (tag >> 3, tag & 7) {
                (1, 0) => kind = Some(value),
                (6, 0) => fanout = value,
                (_, 0) => {}
                (field, 2) => {
                    let bytes = message.split_off(..usize::try_from(value).ok()?)?;
                    data = if field == 2 { bytes } else { data };
                }
                _ => return None,
            }
        }
        let kind = match kind? {
            0 | 2 => Kind::File,
            1 => Kind::Folder,
            4 => Kind::Symlink,
            5 => Kind::Shard { digits: format!("{:X}", fanout.checked_sub(1)?).len() },
            _ => return None,
        };
        Some(Self { kind, data: data.to_vec(), links: node.links })
    }
}

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let (value, rest) = unsigned_varint::decode::u64(bytes).ok()?;
    *bytes = rest;
    Some(value)
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use cid::multihash::Multihash;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use sha2::{Digest, Sha256};

    use super::*;

    const FOLDER: &[u8] = b"\x08\x01";
    const FILE: &[u8] = b"\x08\x02";

    /// Blocks whose hashes are right, whatever they say.
    #[derive(Default)]
    struct Blocks(HashMap<Cid, Vec<u8>>);

    impl Blocks {
        fn put(&mut self, codec: u64, block: Vec<u8>) -> Cid {
            let cid = Cid::new_v1(codec, Multihash::wrap(0x12, &Sha256::digest(&block)).unwrap());
            self.0.insert(cid, block);
            cid
        }

        fn node(&mut self, data: &[u8], links: &[(&str, Cid)]) -> Cid {
            let link = |&(name, cid): &(&str, Cid)| PbLink {
                cid,
                name: Some(name.to_owned()),
                size: Some(0),
            };
            let node = PbNode {
                links: links.iter().map(link).collect(),
                data: Some(data.to_vec().into()),
            };
            self.put(DAG_PB_CODE, node.into_bytes())
        }

        fn unpack(&self, root: Cid) -> Result<Folder, Error> {
            unpack(root, &mut |cid| Ok(self.0.get(cid).ok_or(ContentError::Truncated)?.clone()))
        }

        fn refusal(&mut self, links: &[(&str, Cid)]) -> String {
            let root = self.node(FOLDER, links);
            self.unpack(root).unwrap_err().to_string()
        }
    }

    #[test]
    fn names_that_could_leave_the_folder_are_refused() {
        let mut blocks = Blocks::default();
        let file = blocks.put(RAW_CODE, b"x".to_vec());
        for name in ["..", ".", "", "../x", "/etc/x", "a/b", "..\\x", "C:x", "a\0", "a\n"] {
            assert!(blocks.refusal(&[(name, file)]).contains("safe file name"), "{name:?}");
        }
        assert!(blocks.refusal(&[("a", file), ("a", file)]).contains("twice"));
        let link = blocks.node(b"\x08\x04\x12\x04/etc", &[]);
        assert!(blocks.refusal(&[("a", link)]).contains("is a link"));
    }

    #[test]
    fn a_few_blocks_cannot_describe_an_endless_folder() {
        for (data, leaf) in [(FOLDER, vec![]), (FILE, vec![]), (FILE, vec![0; 1 << 20])] {
            let mut blocks = Blocks::default();
            let mut top = blocks.put(RAW_CODE, leaf);
            for _ in 0..30 {
                top = blocks.node(data, &[("a", top), ("b", top)]);
            }
            assert!(blocks.refusal(&[("x", top)]).contains("over the limit"));
        }
    }

    #[test]
    fn a_long_chain_is_refused() {
        let mut blocks = Blocks::default();
        let mut top = blocks.put(RAW_CODE, Vec::new());
        for _ in 0..5000 {
            top = blocks.node(FILE, &[("", top)]);
        }
        assert!(blocks.refusal(&[("x", top)]).contains("levels"));
    }

    proptest! {
        #![proptest_config(Config {
            cases: 3000,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..Config::default()
        })]

        #[test]
        fn a_garbled_node_never_panics(edits in prop::collection::vec(any::<(usize, u8)>(), 1..6)) {
            let mut blocks = Blocks::default();
            let file = blocks.node(b"\x08\x02\x12\x02hi\x18\x02", &[]);
            let shard = blocks.node(b"\x08\x05\x12\x01\x01\x28\x22\x30\x80\x02", &[("00é", file)]);
            prop_assert!(blocks.unpack(shard).is_ok());
            let mut block = blocks.0[&shard].clone();
            for (at, byte) in edits {
                let at = at % block.len();
                block[at] = byte;
            }
            let root = blocks.put(DAG_PB_CODE, block);
            let _ = blocks.unpack(root);
        }
    }
}
