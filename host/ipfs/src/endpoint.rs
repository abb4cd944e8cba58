use std::fmt;
use std::net::Ipv4Addr;
use std::str::FromStr;

use url::{Host, Url};

use crate::Error;

/// The address of a gateway or an API. It holds no credential, so it may be shown and recorded.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Endpoint(Url);

impl FromStr for Endpoint {
    type Err = Error;

    /// A bare host name means HTTPS.
    fn from_str(text: &str) -> Result<Self, Error> {
        // What precedes an `@` or follows a `?` may be a secret.
        let shown = text.rsplit('@').next().and_then(|rest| rest.split('?').next());
        let invalid =
            |problem| Error::InvalidUrl { url: shown.unwrap_or_default().to_owned(), problem };
        let parsed = match text.contains("://") {
            true => Url::parse(text),
            false => Url::parse(&format!("https://{text}")),
        };
        let mut url =
            parsed.map_err(|_| invalid("write it as https://HOST or http://127.0.0.1:PORT"))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(invalid("it must start with https:// or http://"));
        }
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
            return Err(invalid("it may hold no user name, password or query, as it is recorded"));
        }
        // Kubo redirects `localhost` to `CID.ipfs.localhost`, which many resolvers do not know.
        if url.scheme() == "http" && url.host_str() == Some("localhost") {
            let _ = url.set_ip_host(Ipv4Addr::LOCALHOST.into());
        }
        url.set_fragment(None);
        Ok(Self(url))
    }
}

impl Endpoint {
    pub fn is_loopback(&self) -> bool {
        is_loopback(&self.0)
    }

    /// Refuses plain HTTP off loopback, for traffic that carries a token or is believed.
    pub fn protected(self) -> Result<Self, Error> {
        match self.0.scheme() == "https" || self.is_loopback() {
            true => Ok(self),
            false => Err(Error::InvalidUrl {
                url: self.to_string(),
                problem: "plain HTTP is allowed only on loopback; use https://",
            }),
        }
    }

    /// The URL of `path` below this one, with each name encoded.
    pub(crate) fn join(&self, path: &str) -> Url {
        let mut url = self.0.clone();
        if let Ok(mut names) = url.path_segments_mut() {
            names.pop_if_empty().extend(path.split('/'));
        }
        url
    }

    pub(crate) fn url(&self) -> &Url {
        &self.0
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str().trim_end_matches('/'))
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        Some(Host::Domain(name)) => name == "localhost",
        None => false,
    }
}

/// Where a redirect leads, unless it weakens the connection or crosses the edge of this machine.
pub(crate) fn redirected(from: &Url, location: &str) -> Result<Url, &'static str> {
    let to = from.join(location).map_err(|_| "to an invalid address")?;
    if to.scheme() != "https" && to.scheme() != from.scheme() {
        Err("to a less secure address")
    } else if is_loopback(from) != is_loopback(&to) {
        Err("between this machine and another")
    } else if to.scheme() == "http" && !is_loopback(&to) && to.host() != from.host() {
        Err("to another host over plain HTTP")
    } else {
        Ok(to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn protected(text: &str) -> Result<Endpoint, Error> {
        text.parse::<Endpoint>()?.protected()
    }

    #[test]
    fn plain_http_is_for_loopback_only() {
        for text in ["http://127.0.0.1:5001", "http://localhost", "http://[::1]:1", "a.example"] {
            assert!(protected(text).is_ok(), "{text}");
        }
        let outside = ["http://a.example", "http://127.0.0.1.example", "http://localhost.example"];
        for text in outside.into_iter().chain(["http://192.0.2.1", "ftp://127.0.0.1", ""]) {
            assert!(protected(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_credential_in_a_url_is_refused_and_not_repeated() {
        for text in ["https://me:hunter2@a.example", "https://a.example/?token=hunter2"] {
            assert!(!protected(text).unwrap_err().to_string().contains("hunter2"));
        }
    }

    #[test]
    fn names_are_encoded() {
        let url = protected("a.example/base/").unwrap().join("ipfs/x/a b#?.md");
        assert_eq!(url.as_str(), "https://a.example/base/ipfs/x/a%20b%23%3F.md");
    }

    #[test]
    fn a_redirect_keeps_its_side_of_the_machines_edge() {
        let follows = |from: &str, to| redirected(&from.parse().unwrap(), to).is_ok();
        assert!(follows("https://a.example/ipfs/x", "https://x.ipfs.a.example/"));
        assert!(follows("http://127.0.0.1:1/a", "/b"));
        assert!(!follows("https://a.example", "http://a.example"));
        assert!(!follows("https://a.example", "https://127.0.0.1"));
        assert!(!follows("http://127.0.0.1", "https://a.example"));
        assert!(!follows("http://a.example", "http://192.0.2.1"));
        assert!(!follows("https://a.example", "file:///etc/passwd"));
    }
}
