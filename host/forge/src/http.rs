//! JSON requests to one API, with a token that goes nowhere else and comes back in no text.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{self, HeaderMap, Method};
use url::{Host, Url};

use crate::error::Error;
use crate::forge::Forge;
use crate::limits;

pub struct Http {
    agent: ureq::Agent,
    forge: Forge,
    /// With no `/` at its end.
    api: String,
    token: String,
}

struct Reply {
    status: u16,
    headers: HeaderMap,
    body: String,
}

impl Http {
    pub fn new(forge: Forge, api: &str, token: &str) -> Result<Self, Error> {
        let invalid = |wanted| Error::Invalid("the address of the forge's API", wanted);
        let url = Url::parse(api).map_err(|_| invalid("a URL"))?;
        let is_loopback = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        };
        if url.scheme() != "https" && !is_loopback {
            return Err(invalid("https://, as its word approves changes"));
        }
        if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::Invalid(forge.token_variable(), "one word of ASCII"));
        }
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = ureq::tls::TlsConfig::builder().unversioned_rustls_crypto_provider(provider);
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback))
            .user_agent(concat!("lmp/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(limits::TIMEOUT));
        let (api, token) = (api.trim_end_matches('/').to_owned(), token.to_owned());
        Ok(Self { agent: config.build().new_agent(), forge, api, token })
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Error> {
        parse(path, &self.send(&Method::GET, path, "", "")?.body)
    }

    /// Every page of a list whose items have an `id`. The pages are asked for by number, since a
    /// link could lead the token elsewhere.
    pub fn list<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>, Error> {
        let (mut items, mut seen) = (Vec::new(), HashSet::new());
        // Gitea names no next page, and filters a page after cutting it, so that an empty one need
        // not be the last. But its page 0 is the whole list, where it is not the same as page 1.
        let is_gitea = self.forge == Forge::Gitea;
        for page in usize::from(!is_gitea)..=limits::PAGES {
            let query = format!("?per_page=100&limit=50&page={page}");
            let reply = self.send(&Method::GET, path, &query, "")?;
            let known = items.len();
            for item in parse::<Option<Vec<Value>>>(path, &reply.body)?.unwrap_or_default() {
                if item["id"].as_u64().is_none_or(|id| seen.insert(id)) {
                    items.push(T::deserialize(item).map_err(|cause| malformed(path, cause))?);
                }
            }
            let has_next = reply.header("link").is_some_and(|link| link.contains("rel=\"next\""))
                || reply.header("x-next-page").is_some_and(|page| !page.is_empty());
            if !(has_next || (is_gitea && (page < 2 || items.len() > known))) {
                return Ok(items);
            }
        }
        Err(malformed(path, format_args!("it has more than {} pages", limits::PAGES)))
    }

    pub fn write(&self, method: &Method, path: &str, body: &Value) -> Result<(), Error> {
        self.send(method, path, "", &body.to_string()).map(drop)
    }

    fn send(&self, method: &Method, path: &str, query: &str, body: &str) -> Result<Reply, Error> {
        let mut waits = limits::RETRY_WAITS.into_iter();
        loop {
            let outcome = self.exchange(method, &format!("{}/{path}{query}", self.api), body);
            let wait = waits.next().and_then(|usual| match &outcome {
                Ok(reply) if reply.is_rate_limited() => {
                    reply.retry_after().filter(|wait| *wait <= limits::LONGEST_WAIT)
                }
                // It may have been carried out, and a second try would make a second comment.
                _ if method == Method::POST => None,
                Ok(reply) => (reply.status >= 500).then_some(usual),
                Err(ureq::Error::Timeout(_)) => None,
                Err(_) => Some(usual),
            });
            match wait {
                Some(wait) => std::thread::sleep(wait),
                None => return self.accept(path.to_owned(), outcome),
            }
        }
    }

    fn exchange(&self, method: &Method, url: &str, body: &str) -> Result<Reply, ureq::Error> {
        let request = http::Request::builder()
            .method(method)
            .uri(url)
            .header("accept", "application/json")
            .header("authorization", format!("Bearer {}", self.token));
        let response = match body {
            "" => self.agent.run(request.body(())?),
            _ => self.agent.run(request.header("content-type", "application/json").body(body)?),
        };
        let (head, mut body) = response?.into_parts();
        let bytes = body.with_config().limit(limits::REPLY_BYTES).read_to_vec()?;
        let body = self.without_token(&String::from_utf8_lossy(&bytes));
        Ok(Reply { status: head.status.as_u16(), headers: head.headers, body })
    }

    fn accept(&self, path: String, outcome: Result<Reply, ureq::Error>) -> Result<Reply, Error> {
        match outcome {
            Ok(reply) if (200..300).contains(&reply.status) => Ok(reply),
            Ok(reply) if reply.is_rate_limited() => Err(Error::RateLimited { path }),
            Ok(Reply { status, body, .. }) => {
                let said = serde_json::from_str::<Value>(&body).unwrap_or_default();
                let said = self.without_token(said["message"].as_str().unwrap_or("no message"));
                let complaint = said.chars().take(limits::COMPLAINT_CHARS).collect();
                Err(Error::Status { path, status, complaint })
            }
            Err(cause) => {
                Err(Error::Unreachable { path, cause: self.without_token(&cause.to_string()) })
            }
        }
    }

    fn without_token(&self, text: &str) -> String {
        text.replace(&self.token, "[token]")
    }
}

impl Reply {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    fn retry_after(&self) -> Option<Duration> {
        self.header("retry-after")?.parse().ok().map(Duration::from_secs)
    }

    /// GitHub says so with 403 too.
    fn is_rate_limited(&self) -> bool {
        let is_spent =
            self.header("x-ratelimit-remaining") == Some("0") || self.retry_after().is_some();
        self.status == 429 || (self.status == 403 && is_spent)
    }
}

fn parse<T: DeserializeOwned>(path: &str, body: &str) -> Result<T, Error> {
    serde_json::from_str(body).map_err(|cause| malformed(path, cause))
}

fn malformed(path: &str, cause: impl std::fmt::Display) -> Error {
    let cause = cause.to_string().chars().take(limits::COMPLAINT_CHARS).collect();
    Error::Malformed { path: path.to_owned(), cause }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_for_loopback_only() {
        let accepts = |api| Http::new(Forge::Gitea, api, "token").is_ok();
        assert!(accepts("https://forge.example/api/v1") && accepts("http://127.0.0.1:3000"));
        assert!(!accepts("http://forge.example") && !accepts("http://127.0.0.1.example"));
    }
}
