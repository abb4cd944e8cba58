//! Reads references from Git's reftable format, which gix does not know.
//!
//! Only reference blocks matter here. They come first in a table, so its indexes and logs are
//! never decoded. The format is described in Git's `Documentation/technical/reftable`.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use gix::ObjectId;
use gix::hash::Kind;

use super::references::Target;
use crate::worktree::read_regular;
use crate::{ReadError, limits};

#[derive(Debug, Default)]
pub(super) struct References(BTreeMap<String, Target>);

impl References {
    pub fn read(common_dir: &Path, git_dir: &Path, hash: Kind) -> Result<Self, ReadError> {
        let mut all = Self::read_stack(&common_dir.join("reftable"), hash)?;
        if git_dir != common_dir {
            // `HEAD` and its kin belong to each worktree.
            all.0.retain(|name, _| name.starts_with("refs/"));
            (all.0).extend(Self::read_stack(&git_dir.join("reftable"), hash)?.0);
        }
        Ok(all)
    }

    pub fn get(&self, name: &str) -> Option<&Target> {
        self.0.get(name)
    }

    fn read_stack(folder: &Path, hash: Kind) -> Result<Self, ReadError> {
        let read = |name: &str| read_regular(&folder.join(name), limits::MAX_CONTROL_FILE_BYTES);
        let attempt = || {
            let mut references = Self::default();
            for name in String::from_utf8_lossy(&read("tables.list")?).lines() {
                let applied = references.apply(&read(name)?, hash);
                applied.ok_or_else(|| io::Error::other(format!("{name} is damaged")))?;
            }
            Ok(references)
        };
        // Git may merge tables between our reading the list and a table on it.
        attempt().or_else(|_: ReadError| attempt())
    }

    /// Lays one table over the older ones.
    fn apply(&mut self, table: &[u8], hash: Kind) -> Option<()> {
        let header = match table.get(..5)? {
            b"REFT\x01" => 24,
            b"REFT\x02" => 28,
            _ => return None,
        };
        // The footer repeats the header, and so shows that the table is whole.
        let (blocks, footer) = table.split_at_checked(table.len().checked_sub(header + 44)?)?;
        if footer[..header] != *blocks.get(..header)? {
            return None;
        }
        // The first block's length counts the file's header too.
        let (mut start, mut at) = (0, header);
        while blocks.get(at) == Some(&b'r') {
            let end = start + big_endian(blocks.get(at + 1..at + 4)?);
            let block = blocks.get(at + 4..end)?;
            let (block, restarts) = block.split_at_checked(block.len().checked_sub(2)?)?;
            let records = &block[..block.len().checked_sub(3 * big_endian(restarts))?];
            self.apply_records(Cursor(records), hash)?;
            start = end + blocks[end..].iter().take_while(|&&byte| byte == 0).count();
            at = start;
        }
        Some(())
    }

    fn apply_records(&mut self, mut records: Cursor<'_>, hash: Kind) -> Option<()> {
        let mut name = Vec::new();
        while !records.0.is_empty() {
            let (shared, packed) = (records.varint()?, records.varint()?);
            name.get(..shared)?;
            name.truncate(shared);
            name.extend(records.take(packed >> 3)?);
            let _update_index = records.varint()?;
            let key = String::from_utf8_lossy(&name).into_owned();
            let target = match packed & 7 {
                0 => {
                    self.0.remove(&key);
                    continue;
                }
                // A second id is what a tag peels to.
                ids @ (1 | 2) => {
                    let ids = records.take(ids * hash.len_in_bytes())?;
                    Target::Object(ObjectId::try_from(&ids[..hash.len_in_bytes()]).ok()?)
                }
                3 => {
                    let length = records.varint()?;
                    Target::Symbolic(String::from_utf8_lossy(records.take(length)?).into_owned())
                }
                _ => return None,
            };
            self.0.insert(key, target);
        }
        Some(())
    }
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    /// Git's offset encoding, in which each continuation also adds one.
    fn varint(&mut self) -> Option<usize> {
        let mut byte = self.take(1)?[0];
        let mut value = usize::from(byte & 0x7f);
        while byte & 0x80 != 0 {
            byte = self.take(1)?[0];
            value = value.checked_add(1)?.checked_mul(128)? | usize::from(byte & 0x7f);
        }
        Some(value)
    }
}

fn big_endian(bytes: &[u8]) -> usize {
    (bytes.iter()).fold(0, |value, &byte| value << 8 | usize::from(byte))
}
