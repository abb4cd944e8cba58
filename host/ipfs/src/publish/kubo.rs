//! Kubo's RPC interface.

use std::net::{IpAddr, SocketAddr};

use cid::Cid;
use serde_json::Value;
use url::Url;

use crate::http::{Form, Reply, excerpt};
use crate::{Client, Dag, Endpoint, Error, Gateway, Progress, car};

pub struct Kubo {
    api: Endpoint,
    gateway: Option<Gateway>,
}

impl Kubo {
    /// Without `gateway`, a node on this machine is asked for its own.
    pub fn new(api: Endpoint, gateway: Option<Endpoint>) -> Result<Self, Error> {
        Ok(Self {
            api: api.protected()?,
            gateway: gateway.map(Endpoint::protected).transpose()?.map(Gateway),
        })
    }

    /// Sends finished blocks, so that the node's own chunking settings cannot change the CID.
    pub(super) fn import(&self, client: &Client<'_>, dag: &Dag) -> Result<(), Error> {
        let mut form = Form::default();
        form.file("package.car", &car::write(dag)?);
        client.report(Progress::Uploading { to: &self.api.to_string(), bytes: form.size() });
        let url = self.command("dag/import", "pin-roots", "true");
        let answer = client.post(&url, &form, None)?.answer()?;

        // A pin that failed is still answered with 200.
        let root = dag.root().to_string();
        let pinned = (serde_json::Deserializer::from_slice(&answer).into_iter::<Value>())
            .map_while(Result::ok)
            .any(|line| line["Root"]["Cid"]["/"] == *root && line["Root"]["PinErrorMsg"] == "");
        if pinned {
            return Ok(());
        }
        Err(Error::Service {
            service: "Kubo",
            problem: format!(
                "did not pin {root}; check that the URL is its RPC address. It said: {}",
                excerpt(&answer, None)
            ),
        })
    }

    pub(super) fn gateway(&self, client: &Client<'_>) -> Option<Gateway> {
        if self.gateway.is_some() || !self.api.is_loopback() {
            return self.gateway.clone();
        }
        let url = self.command("config", "arg", "Addresses.Gateway");
        let answer = client.post(&url, &Form::default(), None).and_then(Reply::answer);
        let configured = serde_json::from_slice::<Value>(&answer.ok()?).ok()?["Value"].take();
        let address = configured.as_str().or(configured[0].as_str())?;
        Some(Gateway(format!("http://{}", on_loopback(address)?).parse().ok()?))
    }

    pub(super) fn cat(&self, client: &Client<'_>, root: Cid, path: &str) -> Result<Reply, Error> {
        let url = self.command("cat", "arg", &format!("/ipfs/{root}/{path}"));
        client.post(&url, &Form::default(), None)
    }

    fn command(&self, name: &str, key: &str, value: &str) -> Url {
        let mut url = match self.api.to_string().ends_with("/api/v0") {
            true => self.api.join(name),
            false => self.api.join(&format!("api/v0/{name}")),
        };
        url.query_pairs_mut().append_pair(key, value);
        url
    }
}

/// Where a listener on `/ip4/ADDRESS/tcp/PORT` is reached over loopback, if it is.
fn on_loopback(multiaddr: &str) -> Option<SocketAddr> {
    let ["", "ip4" | "ip6", address, "tcp", port, ..] =
        multiaddr.split('/').collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let address = match address.parse::<IpAddr>().ok()? {
        any if any.is_unspecified() => std::net::Ipv4Addr::LOCALHOST.into(),
        other => other,
    };
    let port = port.parse().ok().filter(|&port| port != 0)?;
    address.is_loopback().then_some(SocketAddr::new(address, port))
}

#[cfg(test)]
mod tests {
    use super::on_loopback;

    #[test]
    fn only_a_fixed_port_on_this_machine_is_used() {
        let found = |address| on_loopback(address).map(|found| found.to_string());
        assert_eq!(found("/ip4/0.0.0.0/tcp/8080").unwrap(), "127.0.0.1:8080");
        assert_eq!(found("/ip6/::1/tcp/80/http").unwrap(), "[::1]:80");
        for address in ["/ip4/127.0.0.1/tcp/0", "/ip4/192.0.2.1/tcp/80", "/unix/x", ""] {
            assert_eq!(found(address), None);
        }
    }
}
