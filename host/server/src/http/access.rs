//! Who may talk to the HTTP endpoint: the bearer token, the `Origin` and the `Host`.

use std::net::IpAddr;
use std::path::PathBuf;

use hyper::HeaderMap;
use hyper::header::{AUTHORIZATION, HOST, ORIGIN};
use hyper::http::uri::{Authority, Uri};
use lmp_trust::Home;
use subtle::ConstantTimeEq;

use super::token;
use crate::error::Error;

pub(crate) struct Access {
    /// Digests all have one length, so comparing them does not give away the token's.
    token_digest: Option<String>,
    /// Where the token is, if the server made it.
    pub(super) token_file: Option<PathBuf>,
    origins: Vec<Origin>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Denial {
    Token,
    Origin,
    Host,
}

#[derive(Debug, PartialEq, Eq)]
struct Origin {
    scheme: String,
    host: String,
    port: Option<u16>,
}

impl Access {
    /// `origins` is a comma-separated list. An empty value counts as unset.
    pub(crate) fn new(
        address: IpAddr,
        token: Option<&str>,
        origins: Option<&str>,
        no_auth: bool,
    ) -> Result<Self, Error> {
        let token = token.map(str::trim).filter(|token| !token.is_empty());
        let origins = (origins.unwrap_or_default().split(',').map(str::trim))
            .filter(|text| !text.is_empty())
            .map(|text| Origin::parse(text).ok_or_else(|| Error::BadOrigin(text.to_owned())))
            .collect::<Result<Vec<_>, _>>()?;
        let exposed = !address.to_canonical().is_loopback();
        let (token, token_file) = match token {
            _ if no_auth && exposed => return Err(Error::OpenBeyondLoopback(address)),
            _ if exposed && (token.is_none() || origins.is_empty()) => {
                return Err(Error::Exposed(address));
            }
            Some(_) if no_auth => return Err(Error::OpenWithToken),
            Some(token) => (Some(token.to_owned()), None),
            None if no_auth => (None, None),
            None => Some(token::own(&Home::locate().ok_or(Error::NoHome)?)?).unzip(),
        };
        let token_digest = token.map(|token| lmp_trust::sha256_hex(token.as_bytes()));
        Ok(Self { token_digest, token_file, origins })
    }

    pub(super) fn check(&self, headers: &HeaderMap) -> Result<(), Denial> {
        // Only browsers must send an Origin, and they cannot leave it out.
        for origin in headers.get_all(ORIGIN) {
            let origin = origin.to_str().ok().and_then(Origin::parse).ok_or(Denial::Origin)?;
            let local = self.origins.is_empty() && is_loopback(&origin.host);
            if !local && !self.origins.contains(&origin) {
                return Err(Denial::Origin);
            }
        }
        match &self.token_digest {
            // A page that rebinds its DNS name to this machine has no token, so any Host will do, a proxy's too.
            Some(expected) => {
                let given = lmp_trust::sha256_hex(bearer(headers).ok_or(Denial::Token)?.as_bytes());
                let equal = bool::from(given.as_bytes().ct_eq(expected.as_bytes()));
                equal.then_some(()).ok_or(Denial::Token)
            }
            None => {
                let authority =
                    headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
                let host = authority.ok_or(Denial::Host)?.host().to_ascii_lowercase();
                let known =
                    is_loopback(&host) || self.origins.iter().any(|origin| origin.host == host);
                known.then_some(()).ok_or(Denial::Host)
            }
        }
    }

    /// Whether the request comes from a page that was listed by name, and may so read the reply.
    pub(super) fn lists_origin(&self, headers: &HeaderMap) -> bool {
        let origin = headers.get(ORIGIN).and_then(|origin| Origin::parse(origin.to_str().ok()?));
        origin.is_some_and(|origin| self.origins.contains(&origin))
    }
}

impl Origin {
    fn parse(text: &str) -> Option<Self> {
        let uri = Uri::try_from(text.to_ascii_lowercase()).ok()?;
        let (scheme, authority) = (uri.scheme_str()?, uri.authority()?);
        if uri.path() != "/" || uri.query().is_some() || authority.as_str().contains(['@', '*']) {
            return None;
        }
        let port = match (authority.as_str() == authority.host(), scheme) {
            (false, _) => Some(authority.port_u16()?),
            (true, "http") => Some(80),
            (true, "https") => Some(443),
            (true, _) => None,
        };
        Some(Self { scheme: scheme.to_owned(), host: authority.host().to_owned(), port })
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|address| address.is_loopback())
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);

    fn check(access: &Access, headers: &[(&'static str, &str)]) -> Result<(), Denial> {
        let mut map = HeaderMap::new();
        for (name, value) in headers {
            map.append(*name, value.parse().unwrap());
        }
        access.check(&map)
    }

    #[test]
    fn an_exposed_address_needs_both_settings() {
        let any = IpAddr::V4(Ipv4Addr::UNSPECIFIED);
        let origin = Some("https://app.example");
        for (token, origins) in [
            (None, None),
            (Some("t"), None),
            (None, origin),
            (Some(" "), origin),
            (Some("t"), Some(",")),
        ] {
            assert!(matches!(Access::new(any, token, origins, false), Err(Error::Exposed(_))));
        }
        assert!(Access::new(any, Some("t"), origin, false).is_ok());
        assert!(matches!(Access::new(any, None, origin, true), Err(Error::OpenBeyondLoopback(_))));
    }

    #[test]
    fn an_origin_matches_by_scheme_host_and_port() {
        let access =
            Access::new(LOOPBACK, None, Some("https://App.example/, http://[::1]:3000"), true)
                .unwrap();
        let from = |origin| check(&access, &[("host", "localhost"), ("origin", origin)]);
        for origin in ["https://app.example", "https://app.example:443", "http://[::1]:3000"] {
            assert_eq!(from(origin), Ok(()), "{origin}");
        }
        for origin in [
            "http://app.example",
            "https://app.example:8443",
            "https://app.example:99999",
            "https://app.example.other.example",
            "https://user@app.example",
            "http://localhost",
            "null",
        ] {
            assert_eq!(from(origin), Err(Denial::Origin), "{origin}");
        }
    }

    #[test]
    fn wildcards_and_bare_hosts_are_not_origins() {
        for list in ["*", "https://*.example", "app.example", "https://app.example/path"] {
            assert!(
                matches!(Access::new(LOOPBACK, None, Some(list), true), Err(Error::BadOrigin(_))),
                "{list}"
            );
        }
    }

    #[test]
    fn a_foreign_host_needs_the_token() {
        let open = Access::new(LOOPBACK, None, None, true).unwrap();
        assert_eq!(check(&open, &[("host", "127.0.0.1:8787")]), Ok(()));
        assert_eq!(check(&open, &[("host", "lmp.example")]), Err(Denial::Host));

        let guarded = Access::new(LOOPBACK, Some("open sesame"), None, false).unwrap();
        let with = |value| check(&guarded, &[("host", "lmp.example"), ("authorization", value)]);
        assert_eq!(with("bearer open sesame"), Ok(()));
        for wrong in ["Bearer open", "Bearer open sesame!", "Basic open sesame", "Bearer"] {
            assert_eq!(with(wrong), Err(Denial::Token), "{wrong}");
        }
    }
}
