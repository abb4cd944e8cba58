//! Downloads from an IPFS gateway, which is trusted for nothing.

use std::collections::HashMap;
use std::time::Instant;

use cid::Cid;
use url::Url;

use crate::dag::{Profile, check_block, check_hash_kind};
use crate::folder::check_path;
use crate::unpack::unpack;
use crate::{Client, ContentError, Dag, Endpoint, Error, Folder, HttpError, Progress, car, limits};

const CAR: &str = "application/vnd.ipld.car";
const RAW: &str = "application/vnd.ipld.raw";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gateway(pub Endpoint);

/// How to learn a folder's paths from a gateway that serves nothing but files.
#[derive(Clone, Copy)]
pub struct Listing {
    /// The file that names the others.
    pub index: &'static str,
    /// The other paths, given that file's bytes, which have not been checked yet.
    pub others: fn(&[u8]) -> Option<Vec<String>>,
}

impl Gateway {
    /// The folder that `root` names: as one CAR, else block by block, else file by file.
    ///
    /// Only a gateway that does not offer a way is asked the next one. Wrong data ends the attempt.
    pub fn fetch(&self, client: &Client<'_>, root: Cid, listing: Listing) -> Result<Folder, Error> {
        let download = Download { gateway: self, client, root, started: Instant::now() };
        if let Some(folder) = download.as_car()? {
            return Ok(folder);
        }
        match download.by_blocks()? {
            Some(folder) => Ok(folder),
            None => download.by_files(listing),
        }
    }

    pub(crate) fn file_url(&self, root: Cid, path: &str) -> Url {
        self.0.join(&format!("ipfs/{root}/{path}"))
    }

    fn block_url(&self, cid: Cid, query: &str) -> Url {
        let mut url = self.0.join(&format!("ipfs/{cid}"));
        url.set_query(Some(query));
        url
    }
}

struct Download<'a> {
    gateway: &'a Gateway,
    client: &'a Client<'a>,
    root: Cid,
    started: Instant,
}

impl Download<'_> {
    fn as_car(&self) -> Result<Option<Folder>, Error> {
        self.announce("as a CAR file");
        let url = self.gateway.block_url(self.root, "format=car&dag-scope=all");
        let Some(reply) = offered(self.client.get(&url, CAR))? else {
            return Ok(None);
        };
        let claims_car = reply.media_type == CAR;
        if reply.is_longer_than(limits::CAR_BYTES) {
            return Err(ContentError::over_bytes(limits::CAR_BYTES, "a CAR file").into());
        }
        let explain = reply.explainer();
        let mut reader = car::Reader::new(reply, &explain);
        // Gateways differ in the roots that they state, so those are not looked at.
        match reader.roots() {
            Ok(_) => reader.folder(self.root).map(Some),
            Err(Error::Content(_)) if !claims_car => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn by_blocks(&self) -> Result<Option<Folder>, Error> {
        self.announce("block by block");
        let request = |cid: &Cid| {
            check_hash_kind(cid)?;
            self.check_time()?;
            (self.client).get(&self.gateway.block_url(*cid, "format=raw"), RAW)
        };
        let receive = |cid: &Cid, reply: crate::http::Reply| {
            let over = ContentError::over_bytes(limits::BLOCK_BYTES, "a block");
            let block = reply.bytes(limits::BLOCK_BYTES, over)?;
            check_block(cid, &block)?;
            Ok::<_, Error>(block)
        };

        let Some(reply) = offered(request(&self.root))? else {
            return Ok(None);
        };
        let claims_block = reply.media_type == RAW;
        let mut known = match receive(&self.root, reply) {
            Ok(block) => HashMap::from([(self.root, block)]),
            Err(Error::Content(_)) if !claims_block => return Ok(None),
            Err(error) => return Err(error),
        };
        let folder = unpack(self.root, &mut |cid| {
            if let Some(block) = known.get(cid) {
                return Ok(block.clone());
            }
            let block = receive(cid, request(cid)?)?;
            known.insert(*cid, block.clone());
            Ok(block)
        });
        folder.map(Some)
    }

    /// Files cannot be checked one at a time, so the CID is computed again from all of them.
    fn by_files(&self, listing: Listing) -> Result<Folder, Error> {
        self.announce("file by file");
        let download = |path: &str, room| {
            self.check_time()?;
            let reply = (self.client).get(&self.gateway.file_url(self.root, path), "*/*")?;
            reply.bytes(room, Folder::too_large())
        };
        let wrong = || ContentError::WrongFiles(self.root.to_string());
        let mut folder = Folder::default();
        let index = download(listing.index, folder.room())?;
        let others = (listing.others)(&index).ok_or_else(wrong)?;
        folder.add_file(listing.index, index)?;
        if others.len() >= limits::FOLDER_ENTRIES {
            return Err(ContentError::over_count(limits::FOLDER_ENTRIES, "files").into());
        }
        others.iter().try_for_each(|path| check_path(path))?;

        for (at, path) in others.iter().enumerate() {
            folder.add_file(path, download(path, folder.room())?)?;
            self.client.report(Progress::Files { done: at + 1, total: others.len() });
        }
        for profile in Profile::COMMON {
            if Dag::with_profile(&folder, profile)?.root().hash() == self.root.hash() {
                return Ok(folder);
            }
        }
        Err(wrong().into())
    }

    fn announce(&self, how: &'static str) {
        let from = &self.gateway.0.to_string();
        self.client.report(Progress::Downloading { from, how });
    }

    fn check_time(&self) -> Result<(), Error> {
        if self.started.elapsed() > self.client.timeout() * limits::TIMEOUTS_PER_DOWNLOAD {
            let url = self.gateway.0.to_string();
            return Err(HttpError::TimedOut { url }.into());
        }
        Ok(())
    }
}

/// `None` if the gateway turns down this form of request. One that is busy has not done so.
fn offered<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(error) if error.status().is_some_and(|s| !matches!(s, 429 | 502..=504)) => Ok(None),
        other => other.map(Some),
    }
}
