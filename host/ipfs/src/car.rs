//! CAR version 1: a header that names the root, then blocks, each after its CID.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use cid::Cid;
use serde::{Deserialize, Serialize};

use crate::dag::check_block;
use crate::unpack::unpack;
use crate::{ContentError, Dag, Error, Folder, limits};

/// A header holds one CID; this leaves room for many more.
const HEADER_BYTES: u64 = 4096;
/// A CID in front of a block.
const CID_BYTES: u64 = 128;

/// The CAR file of a folder, root first. The same folder always gives the same bytes.
pub fn write(dag: &Dag) -> Result<Vec<u8>, ContentError> {
    let header = Header { roots: vec![dag.root()], version: 1 };
    let header = serde_ipld_dagcbor::to_vec(&header).map_err(ContentError::malformed)?;
    let mut car = Vec::new();
    push_section(&mut car, &[], &header);
    for (cid, block) in dag.blocks().iter().rev() {
        push_section(&mut car, &cid.to_bytes(), block);
    }
    Ok(car)
}

/// The folder at a CAR's one root, with every block checked.
pub fn read(bytes: &[u8]) -> Result<(Cid, Folder), Error> {
    read_rooted(Reader::new(bytes, &|_| ContentError::Truncated.into()))
}

pub fn read_file(path: &Path) -> Result<(Cid, Folder), Error> {
    let file = File::open(path).map_err(Error::disk("read", path))?;
    read_rooted(Reader::new(file, &|cause| Error::disk("read", path)(cause)))
}

fn read_rooted(mut reader: Reader<'_, impl Read>) -> Result<(Cid, Folder), Error> {
    match reader.roots()?[..] {
        [root] => Ok((root, reader.folder(root)?)),
        _ => Err(ContentError::malformed("a package's CAR file has exactly one root").into()),
    }
}

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(default)]
    roots: Vec<Cid>,
    version: u64,
}

pub(crate) struct Reader<'a, R> {
    input: BufReader<R>,
    taken: u64,
    /// Says what a failure of the input means, which depends on whether it is a file or a socket.
    explain: &'a dyn Fn(io::Error) -> Error,
}

impl<'a, R: Read> Reader<'a, R> {
    pub fn new(input: R, explain: &'a dyn Fn(io::Error) -> Error) -> Self {
        Self { input: BufReader::with_capacity(1 << 16, input), taken: 0, explain }
    }

    /// Reads the header.
    pub fn roots(&mut self) -> Result<Vec<Cid>, Error> {
        let not_car = || ContentError::malformed("it is not a CAR file").into();
        let header = match self.length()? {
            None => return Err(ContentError::Truncated.into()),
            Some(length) if length > HEADER_BYTES => return Err(not_car()),
            Some(length) => self.section(length)?,
        };
        match serde_ipld_dagcbor::from_slice(&header) {
            Ok(Header { roots, version: 1 }) => Ok(roots),
            Ok(Header { version, .. }) => {
                let problem = format!("it is a CAR of version {version}, and LMP reads version 1");
                Err(ContentError::Malformed(problem).into())
            }
            Err(_) => Err(not_car()),
        }
    }

    /// Reads the blocks after the header, in any order, and unpacks the folder at `root`.
    pub fn folder(mut self, root: Cid) -> Result<Folder, Error> {
        // By hash alone, as one block may be named in both versions of CID.
        let mut blocks = HashMap::new();
        let mut count = 0;
        while let Some(length) = self.length()? {
            count += 1;
            if count > limits::BLOCKS {
                return Err(ContentError::over_count(limits::BLOCKS, "blocks").into());
            }
            if length > limits::BLOCK_BYTES + CID_BYTES {
                return Err(ContentError::over_bytes(limits::BLOCK_BYTES, "a block").into());
            }
            let section = self.section(length)?;
            let mut block = section.as_slice();
            let cid = Cid::read_bytes(&mut block);
            let cid = cid.map_err(|_| ContentError::malformed("a block has no valid CID"))?;
            check_block(&cid, block)?;
            blocks.entry(*cid.hash()).or_insert_with(|| block.to_vec());
        }
        unpack(root, &mut |cid| {
            let block = blocks.get(cid.hash()).cloned();
            Ok(block.ok_or_else(|| ContentError::MissingBlock(cid.to_string()))?)
        })
    }

    /// The length of the next section, or `None` at the end.
    fn length(&mut self) -> Result<Option<u64>, Error> {
        let mut first = [0];
        match self.input.read_exact(&mut first) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
            other => other.map_err(self.explain)?,
        }
        match unsigned_varint::io::read_u64(first.chain(&mut self.input)) {
            Ok(length) => Ok(Some(length)),
            Err(unsigned_varint::io::ReadError::Io(error)) => Err(self.failed(error)),
            Err(_) => Err(ContentError::malformed("a length is not a valid number").into()),
        }
    }

    fn section(&mut self, length: u64) -> Result<Vec<u8>, Error> {
        self.taken += length;
        if self.taken > limits::CAR_BYTES {
            return Err(ContentError::over_bytes(limits::CAR_BYTES, "a CAR file").into());
        }
        let mut section = vec![0; length as usize];
        let read = self.input.read_exact(&mut section);
        read.map(|()| section).map_err(|error| self.failed(error))
    }

    fn failed(&self, error: io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => ContentError::Truncated.into(),
            _ => (self.explain)(error),
        }
    }
}

fn push_section(car: &mut Vec<u8>, cid: &[u8], data: &[u8]) {
    let mut buffer = unsigned_varint::encode::usize_buffer();
    car.extend(unsigned_varint::encode::usize(cid.len() + data.len(), &mut buffer));
    car.extend(cid);
    car.extend(data);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> (Folder, Vec<u8>) {
        let files = [("a", &b"one"[..]), ("d/b", b"two"), ("d/c", b"two"), ("e", b"")];
        let folder = Folder::from_files(files).unwrap();
        let car = write(&Dag::of(&folder).unwrap()).unwrap();
        (folder, car)
    }

    #[test]
    fn a_folder_comes_back_whole() {
        let (folder, car) = sample();
        assert_eq!(read(&car).unwrap().1, folder);
        assert!(car.starts_with(b"\x3a\xa2\x65roots\x81\xd8\x2a\x58\x25\x00"));
    }

    #[test]
    fn every_truncation_is_refused() {
        let (_, car) = sample();
        assert!((0..car.len()).all(|length| read(&car[..length]).is_err()));
    }

    #[test]
    fn no_flipped_bit_changes_what_is_read() {
        let (folder, car) = sample();
        for bit in 0..8 * car.len() {
            let mut damaged = car.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(read(&damaged).map_or(true, |(_, read)| read == folder), "bit {bit}");
        }
    }

    #[test]
    fn version_two_is_refused_by_name() {
        let error = read(b"\x0a\xa1\x67version\x02").unwrap_err();
        assert!(error.to_string().contains("version 2"));
    }
}
