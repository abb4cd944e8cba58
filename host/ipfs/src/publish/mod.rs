//! Uploads a folder, and believes that it is there only after reading every file back.

mod kubo;
mod pinata;

use std::collections::BTreeMap;
use std::time::Instant;

use cid::Cid;

pub use self::kubo::Kubo;
pub use self::pinata::Pinata;
use crate::http::Reply;
use crate::{Availability, Client, ContentError, Dag, Error, Folder, Gateway, Progress, limits};

pub enum Target {
    Kubo(Kubo),
    Pinata(Pinata),
}

/// A folder that was uploaded and came back the same.
#[derive(Debug, Clone)]
pub struct Published {
    pub cid: Cid,
    pub availability: Availability,
    /// Absent for a node that runs no gateway.
    pub gateway: Option<Gateway>,
    /// Each file's URL on that gateway, by path.
    pub urls: BTreeMap<String, String>,
}

impl Target {
    /// `name` labels the upload where the service keeps labels.
    pub fn publish(
        &self,
        client: &Client<'_>,
        folder: &Folder,
        name: &str,
    ) -> Result<Published, Error> {
        let dag = Dag::of(folder)?;
        let cid = dag.root();
        let through = |gateway: &Gateway| {
            let from = &gateway.0.to_string();
            client.report(Progress::Downloading { from, how: "to compare" });
            read_back(client, folder, |path| client.get(&gateway.file_url(cid, path), "*/*"))
        };
        let (availability, gateway) = match self {
            Self::Kubo(kubo) => {
                kubo.import(client, &dag)?;
                let gateway = kubo.gateway(client);
                match &gateway {
                    Some(gateway) => through(gateway)?,
                    None => read_back(client, folder, |path| kubo.cat(client, cid, path))?,
                }
                (Availability::Local, gateway)
            }
            Self::Pinata(pinata) => {
                pinata.upload(client, folder, &dag, name)?;
                through(pinata.gateway())?;
                (Availability::Pinned, Some(pinata.gateway().clone()))
            }
        };
        let url =
            |path: &str| Some((path.to_owned(), gateway.as_ref()?.file_url(cid, path).into()));
        Ok(Published {
            cid,
            availability,
            urls: folder.files().filter_map(|(path, _)| url(path)).collect(),
            gateway,
        })
    }
}

fn read_back(
    client: &Client<'_>,
    folder: &Folder,
    request: impl Fn(&str) -> Result<Reply, Error>,
) -> Result<(), Error> {
    let started = Instant::now();
    let total = folder.files().len();
    for (at, (path, sent)) in folder.files().enumerate() {
        let reply = loop {
            match request(path) {
                // A service may take a moment to serve what it has accepted. Meanwhile a gateway
                // that serves only its owner's pins, as Pinata's does, says 403.
                Err(cause)
                    if matches!(cause.status(), Some(403 | 404))
                        && started.elapsed() < client.timeout() =>
                {
                    let wait = (started.elapsed() / 2).max(limits::RETRY_WAITS[0]);
                    client.report(Progress::Retrying { cause: &cause, wait });
                    std::thread::sleep(wait);
                }
                other => break other?,
            }
        };
        let different = ContentError::WrongCopy(path.to_owned());
        if reply.bytes(sent.len() as u64, different.clone())? != sent {
            return Err(different.into());
        }
        client.report(Progress::Files { done: at + 1, total });
    }
    Ok(())
}
