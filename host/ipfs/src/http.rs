//! Requests with time-outs, bounded retries and bounded replies.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::{Duration, Instant};

use ureq::http::{self, Method};
use url::Url;

use crate::endpoint::{is_loopback, redirected};
use crate::{ContentError, Error, HttpError, limits};

/// What a transfer is doing, for a person who is waiting.
#[derive(Debug, Clone, Copy)]
pub enum Progress<'a> {
    Uploading {
        to: &'a str,
        bytes: usize,
    },
    Downloading {
        from: &'a str,
        how: &'static str,
    },
    /// So many of all files have been fetched.
    Files {
        done: usize,
        total: usize,
    },
    Retrying {
        cause: &'a Error,
        wait: Duration,
    },
}

pub struct Client<'a> {
    /// Loopback traffic is plain HTTP, so it must never go through the environment's proxy.
    local: ureq::Agent,
    remote: ureq::Agent,
    timeout: Duration,
    progress: &'a dyn Fn(Progress<'_>),
}

/// A form with files, for one `POST`.
#[derive(Default)]
pub(crate) struct Form(Vec<(String, Vec<u8>)>);

/// A bearer token. It has no `Debug` or `Display`, and is cut out of whatever a server says.
pub(crate) struct Token(pub String);

/// A successful response whose body is yet to be read, at no less than the least rate.
pub(crate) struct Reply {
    pub media_type: String,
    url: String,
    length: Option<u64>,
    body: ureq::BodyReader<'static>,
    deadline: Instant,
}

impl<'a> Client<'a> {
    /// `timeout` is how long a server may stay silent.
    pub fn new(timeout: Duration, progress: &'a dyn Fn(Progress<'_>)) -> Self {
        let agent = |proxy| {
            #[allow(
                deprecated,
                reason = "ring has no post-quantum key exchange, but builds anywhere"
            )]
            let provider = Arc::new(rustls::crypto::ring::default_provider());
            let tls = ureq::tls::TlsConfig::builder().unversioned_rustls_crypto_provider(provider);
            ureq::Agent::config_builder()
                .tls_config(tls.build())
                .proxy(proxy)
                .user_agent(concat!("lmp/", env!("CARGO_PKG_VERSION")))
                .http_status_as_error(false)
                .max_redirects(0)
                .timeout_resolve(Some(timeout))
                .timeout_connect(Some(timeout))
                .timeout_per_read(Some(timeout))
                .timeout_per_write(Some(timeout))
                .timeout_recv_response(Some(timeout))
                .timeout_global(Some(timeout * limits::TIMEOUTS_PER_DOWNLOAD))
                .build()
                .new_agent()
        };
        Self { local: agent(None), remote: agent(ureq::Proxy::try_from_env()), timeout, progress }
    }

    pub(crate) fn report(&self, progress: Progress<'_>) {
        (self.progress)(progress);
    }

    pub(crate) fn timeout(&self) -> Duration {
        self.timeout
    }

    pub(crate) fn get(&self, url: &Url, accept: &str) -> Result<Reply, Error> {
        let mut current = url.clone();
        let refused = |problem| HttpError::Redirect { url: shown(url), problem };
        for _ in 0..=limits::REDIRECTS {
            let response = self.send(Method::GET, &current, &[("accept", accept)], &[], None)?;
            match header(&response, "location").filter(|_| response.status().is_redirection()) {
                Some(location) => current = redirected(&current, location).map_err(refused)?,
                None => return self.accept(url, response, None),
            }
        }
        Err(refused("too many times").into())
    }

    /// Follows no redirect, so that a token goes only where it was meant to.
    pub(crate) fn post(
        &self,
        url: &Url,
        form: &Form,
        token: Option<&Token>,
    ) -> Result<Reply, Error> {
        let (media_type, body) = form.encode();
        let headers = [("content-type", media_type.as_str())];
        let headers = if body.is_empty() { &[][..] } else { &headers };
        let response = self.send(Method::POST, url, headers, &body, token)?;
        self.accept(url, response, token)
    }

    /// Everything that this crate sends is addressed by content, so sending it twice is harmless.
    fn send(
        &self,
        method: Method,
        url: &Url,
        headers: &[(&str, &str)],
        body: &[u8],
        token: Option<&Token>,
    ) -> Result<Response, Error> {
        let agent = if is_loopback(url) { &self.local } else { &self.remote };
        let attempt = || {
            let mut request = http::Request::builder().method(&method).uri(url.as_str());
            for &(name, value) in headers {
                request = request.header(name, value);
            }
            if let Some(Token(secret)) = token {
                request = request.header("authorization", format!("Bearer {secret}"));
            }
            match method {
                Method::GET => agent.run(request.body(())?),
                _ => agent.run(request.body(body)?),
            }
        };
        let mut waits = limits::RETRY_WAITS.into_iter();
        loop {
            let (cause, wait) = match (attempt(), waits.next()) {
                (Ok(response), Some(wait)) if may_pass(response.status().as_u16()) => {
                    let asked = header(&response, "retry-after").and_then(|s| s.parse().ok());
                    let wait = asked.map_or(wait, Duration::from_secs);
                    if wait > limits::LONGEST_WAIT {
                        return Ok(response);
                    }
                    (self.complaint(url, response, token), wait)
                }
                (Ok(response), _) => return Ok(response),
                (Err(error), Some(wait)) if lost_connection(&error) => {
                    (failure(shown(url), &error, token), wait)
                }
                (Err(error), _) => return Err(failure(shown(url), &error, token)),
            };
            self.report(Progress::Retrying { cause: &cause, wait });
            std::thread::sleep(wait);
        }
    }

    fn accept(&self, url: &Url, response: Response, token: Option<&Token>) -> Result<Reply, Error> {
        match response.status().is_success() {
            true => Ok(self.reply(url, response)),
            false => Err(self.complaint(url, response, token)),
        }
    }

    fn reply(&self, url: &Url, response: Response) -> Reply {
        let body = response.into_body();
        Reply {
            media_type: body.mime_type().unwrap_or_default().to_ascii_lowercase(),
            url: shown(url),
            length: body.content_length(),
            body: body.into_reader(),
            deadline: Instant::now() + self.timeout,
        }
    }

    fn complaint(&self, url: &Url, response: Response, token: Option<&Token>) -> Error {
        let status = response.status();
        let mut body = Vec::new();
        // A complaint that breaks off is still worth showing.
        let _ = (self.reply(url, response).take(limits::REPLY_BYTES)).read_to_end(&mut body);
        let complaint = match excerpt(&body, token) {
            said if said.is_empty() => status.canonical_reason().unwrap_or("no reason").to_owned(),
            said => said,
        };
        Error::Http(HttpError::Status { url: shown(url), status: status.as_u16(), complaint })
    }
}

impl Reply {
    /// The whole body, or `over` as soon as it is known to exceed `limit`.
    pub fn bytes(mut self, limit: u64, over: ContentError) -> Result<Vec<u8>, Error> {
        if self.is_longer_than(limit) {
            return Err(over.into());
        }
        let mut bytes = Vec::new();
        let explain = self.explainer();
        (self.by_ref().take(limit + 1).read_to_end(&mut bytes)).map_err(explain)?;
        match bytes.len() as u64 > limit {
            true => Err(over.into()),
            false => Ok(bytes),
        }
    }

    /// The body of an API's answer.
    pub fn answer(self) -> Result<Vec<u8>, Error> {
        let over = ContentError::over_bytes(limits::REPLY_BYTES, "a reply");
        self.bytes(limits::REPLY_BYTES, over)
    }

    pub fn is_longer_than(&self, limit: u64) -> bool {
        self.length.is_some_and(|length| length > limit)
    }

    /// Turns a failure to read this body into an error that names its URL.
    pub fn explainer(&self) -> impl Fn(io::Error) -> Error + use<> {
        let url = self.url.clone();
        move |error| match ureq::Error::from(error) {
            ureq::Error::Io(error) if error.kind() != io::ErrorKind::TimedOut => {
                ContentError::Truncated.into()
            }
            error => failure(url.clone(), &error, None),
        }
    }
}

impl Read for Reply {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if Instant::now() > self.deadline {
            return Err(io::ErrorKind::TimedOut.into());
        }
        let count = self.body.read(buffer)?;
        self.deadline += Duration::from_secs_f64(count as f64 / limits::LEAST_RATE as f64);
        Ok(count)
    }
}

impl Form {
    pub fn text(&mut self, name: &str, value: &str) {
        self.0.push((format!("name=\"{name}\""), value.into()));
    }

    pub fn file(&mut self, filename: &str, bytes: &[u8]) {
        let filename = filename.replace('"', "%22");
        let disposition = format!(
            "name=\"file\"; filename=\"{filename}\"\r\nContent-Type: application/octet-stream"
        );
        self.0.push((disposition, bytes.to_vec()));
    }

    pub fn size(&self) -> usize {
        self.0.iter().map(|(_, bytes)| bytes.len()).sum()
    }

    fn encode(&self) -> (String, Vec<u8>) {
        use sha2::{Digest, Sha256};
        // No part can contain the hash of all the parts.
        let hash = (self.0.iter()).fold(Sha256::new(), |hash, (_, bytes)| hash.chain_update(bytes));
        let boundary: String = hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        let mut body = Vec::new();
        for (disposition, bytes) in &self.0 {
            let head =
                format!("--{boundary}\r\nContent-Disposition: form-data; {disposition}\r\n\r\n");
            body.extend([head.as_bytes(), bytes, b"\r\n"].concat());
        }
        if !body.is_empty() {
            body.extend(format!("--{boundary}--\r\n").as_bytes());
        }
        (format!("multipart/form-data; boundary={boundary}"), body)
    }
}

/// What a server said, on one short line and without the token.
pub(crate) fn excerpt(said: &[u8], token: Option<&Token>) -> String {
    let mut said = String::from_utf8_lossy(said).into_owned();
    if let Some(Token(secret)) = token {
        // A server may quote just one of a JWT's three parts.
        let parts = secret.split('.').filter(|part| part.len() >= 8);
        for part in [secret.as_str()].into_iter().chain(parts) {
            said = said.replace(part, "[token]");
        }
    }
    let line = said.split_whitespace().collect::<Vec<_>>().join(" ");
    line.chars().take(limits::COMPLAINT_CHARS).collect()
}

type Response = http::Response<ureq::Body>;

fn header<'r>(response: &'r Response, name: &str) -> Option<&'r str> {
    response.headers().get(name)?.to_str().ok()
}

fn may_pass(status: u16) -> bool {
    matches!(status, 408 | 429 | 500 | 502 | 503 | 504)
}

/// A bad certificate arrives as invalid data, and would be as bad the next time.
fn lost_connection(error: &ureq::Error) -> bool {
    match error {
        ureq::Error::Io(error) => error.kind() != io::ErrorKind::InvalidData,
        other => matches!(other, ureq::Error::ConnectionFailed),
    }
}

fn shown(url: &Url) -> String {
    url[..url::Position::AfterPath].to_owned()
}

fn failure(url: String, error: &ureq::Error, token: Option<&Token>) -> Error {
    let timed_out = match error {
        ureq::Error::Io(error) => error.kind() == io::ErrorKind::TimedOut,
        other => matches!(other, ureq::Error::Timeout(_)),
    };
    Error::Http(match timed_out {
        true => HttpError::TimedOut { url },
        false => {
            HttpError::Unreachable { url, cause: excerpt(error.to_string().as_bytes(), token) }
        }
    })
}
