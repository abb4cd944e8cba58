//! `POST /mcp`: admits a request, reads it within bounds, and hands it to the SDK.

use std::sync::Arc;

use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming as RequestBody};
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::http::request::Parts;
use hyper::{HeaderMap, Method, Request, StatusCode};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::access::{Access, Denial};
use super::sessions::{self, Sessions};
use crate::limits;
use crate::message::{self, Incoming};
use crate::server::Server;

pub(super) const PATH: &str = "/mcp";

pub(super) struct Endpoint {
    sdk: StreamableHttpService<Server, NeverSessionManager>,
    access: Access,
    sessions: Sessions,
    in_flight: Semaphore,
}

type Response = hyper::Response<Bytes>;

/// The code that the Language Server Protocol gave to a cancelled request; MCP has none of its own.
const REQUEST_CANCELLED: i32 = -32800;

impl Endpoint {
    pub(super) fn new(server: Server, access: Access) -> Self {
        // `Access` does the checks on Host and Origin, more strictly than the SDK would.
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .disable_allowed_hosts();
        Self {
            sdk: StreamableHttpService::new(move || Ok(server.clone()), Arc::default(), config),
            access,
            sessions: Sessions::default(),
            in_flight: Semaphore::new(limits::HTTP_IN_FLIGHT),
        }
    }

    pub(super) async fn respond(
        &self,
        request: Request<RequestBody>,
    ) -> hyper::Response<Full<Bytes>> {
        let (parts, body) = request.into_parts();
        let from_listed_page = self.access.lists_origin(&parts.headers);
        // A browser asks first, and never with the token.
        let mut response = if from_listed_page && parts.method == Method::OPTIONS {
            empty(StatusCode::NO_CONTENT)
        } else {
            self.route(&parts, body).await
        };
        if from_listed_page {
            share_with_page(&parts.headers, response.headers_mut());
        }
        response.map(Full::new)
    }

    async fn route(&self, parts: &Parts, body: RequestBody) -> Response {
        if let Some(refusal) = self.refusal(parts) {
            return refusal;
        }
        let bytes = match read_body(&parts.headers, body).await {
            Ok(bytes) => bytes,
            Err(BadBody::Oversized) => {
                return json(StatusCode::PAYLOAD_TOO_LARGE, &message::oversized());
            }
            Err(BadBody::Incomplete) => {
                return refuse(StatusCode::BAD_REQUEST, "the body is incomplete");
            }
            Err(BadBody::Slow) => {
                return refuse(StatusCode::REQUEST_TIMEOUT, "the body took too long to arrive");
            }
        };
        match message::parse(&bytes) {
            Ok(Value::Array(messages)) => self.batch(parts, messages).await,
            Ok(single) => self.single(parts, single).await,
            Err(reply) => json(StatusCode::BAD_REQUEST, &reply),
        }
    }

    fn refusal(&self, parts: &Parts) -> Option<Response> {
        Some(match self.access.check(&parts.headers) {
            Err(Denial::Token) => {
                let refusal = refuse(
                    StatusCode::UNAUTHORIZED,
                    "send `Authorization: Bearer TOKEN` with the server's token",
                );
                with_header(refusal, header::WWW_AUTHENTICATE, "Bearer")
            }
            Err(Denial::Origin) => {
                refuse(StatusCode::FORBIDDEN, "this Origin is not in LMP_MCP_ALLOWED_ORIGINS")
            }
            Err(Denial::Host) => refuse(
                StatusCode::FORBIDDEN,
                "this Host is not local; behind a proxy, start the server with LMP_MCP_BEARER_TOKEN",
            ),
            Ok(()) if parts.uri.path().trim_end_matches('/') != PATH => {
                refuse(StatusCode::NOT_FOUND, "the endpoint is POST /mcp")
            }
            Ok(()) if parts.method != Method::POST => {
                let refusal = refuse(
                    StatusCode::METHOD_NOT_ALLOWED,
                    "the endpoint takes POST and has no event stream",
                );
                with_header(refusal, header::ALLOW, "POST")
            }
            Ok(()) if !is_json(&parts.headers) => {
                refuse(StatusCode::UNSUPPORTED_MEDIA_TYPE, "send `Content-Type: application/json`")
            }
            Ok(()) => return None,
        })
    }

    async fn batch(&self, parts: &Parts, messages: Vec<Value>) -> Response {
        let revision = match parts.headers.get("mcp-protocol-version") {
            Some(named) => named.to_str().ok(),
            None => Some(message::BATCH_REVISION),
        };
        if let Err(reply) = message::admit_batch(messages.len(), revision) {
            return json(StatusCode::BAD_REQUEST, &reply);
        }
        let mut replies = Vec::new();
        for message in messages {
            let response = self.single(parts, message).await;
            replies.extend(serde_json::from_slice::<Value>(response.body()));
        }
        if replies.is_empty() {
            return empty(StatusCode::ACCEPTED);
        }
        json(StatusCode::OK, &Value::Array(replies))
    }

    async fn single(&self, parts: &Parts, message: Value) -> Response {
        match message::screen(message) {
            Ok(Incoming::Request { id, message }) => self.request(parts, &id, &message).await,
            Ok(Incoming::Cancellation { id, message }) => {
                if let Some(session) = parts.headers.get(sessions::HEADER) {
                    self.sessions.cancel(session, id);
                }
                self.forward(parts, &message).await
            }
            Ok(Incoming::Notification(message)) => self.forward(parts, &message).await,
            Ok(Incoming::Response) => empty(StatusCode::ACCEPTED),
            Err(reply) => json(StatusCode::BAD_REQUEST, &reply),
        }
    }

    async fn request(&self, parts: &Parts, id: &Value, request: &Value) -> Response {
        let Ok(_turn) = self.in_flight.try_acquire() else {
            let reply = message::error(id, -32000, "the server is busy; try again shortly");
            return with_header(
                json(StatusCode::SERVICE_UNAVAILABLE, &reply),
                header::RETRY_AFTER,
                "1",
            );
        };
        let Some(running) = self.sessions.start(parts.headers.get(sessions::HEADER), id) else {
            return json(StatusCode::BAD_REQUEST, &message::duplicate(id));
        };
        // Dropping the SDK's future, here or because the client hung up, cancels the work behind it.
        let Some(mut response) =
            running.cancellation.run_until_cancelled(self.forward(parts, request)).await
        else {
            return json(
                StatusCode::OK,
                &message::error(id, REQUEST_CANCELLED, "the request was cancelled"),
            );
        };
        if request["method"] == "initialize"
            && response.status().is_success()
            && let Some(name) = sessions::new_name()
        {
            response.headers_mut().insert(sessions::HEADER, name);
        }
        response
    }

    async fn forward(&self, parts: &Parts, message: &Value) -> Response {
        let mut request =
            Request::from_parts(parts.clone(), Full::new(Bytes::from(message.to_string())));
        // The SDK wants both types accepted though it answers in JSON; curl sends `*/*`.
        let both = HeaderValue::from_static("application/json, text/event-stream");
        request.headers_mut().insert(header::ACCEPT, both);
        let (parts, body) = self.sdk.handle(request).await.into_parts();
        let Ok(body) = body.collect().await;
        Response::from_parts(parts, body.to_bytes())
    }
}

enum BadBody {
    Oversized,
    Incomplete,
    Slow,
}

async fn read_body(headers: &HeaderMap, mut body: RequestBody) -> Result<Vec<u8>, BadBody> {
    if body.size_hint().lower() <= limits::MESSAGE_BYTES as u64 {
        let reading = Limited::new(&mut body, limits::MESSAGE_BYTES).collect();
        match timeout(limits::CLIENT_TIMEOUT, reading).await {
            Ok(Ok(whole)) => return Ok(whole.to_bytes().into()),
            Ok(Err(error)) if error.is::<LengthLimitError>() => {}
            Ok(Err(_)) => return Err(BadBody::Incomplete),
            Err(_) => return Err(BadBody::Slow),
        }
    } else if headers.contains_key(header::EXPECT) {
        // The client is waiting for leave to send, and reading would give it.
        return Err(BadBody::Oversized);
    }
    let discarding = async { while let Some(Ok(_)) = body.frame().await {} };
    // Finished or not, the answer is the same.
    timeout(limits::DISCARD_TIME, discarding).await.ok();
    Err(BadBody::Oversized)
}

fn is_json(headers: &HeaderMap) -> bool {
    let essence =
        headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()?.split(';').next());
    essence.is_some_and(|essence| essence.trim().eq_ignore_ascii_case("application/json"))
}

fn share_with_page(request: &HeaderMap, response: &mut HeaderMap) {
    for (asked, granted) in [
        (header::ORIGIN, header::ACCESS_CONTROL_ALLOW_ORIGIN),
        (header::ACCESS_CONTROL_REQUEST_HEADERS, header::ACCESS_CONTROL_ALLOW_HEADERS),
    ] {
        if let Some(value) = request.get(asked) {
            response.insert(granted, value.clone());
        }
    }
    for (name, value) in [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "POST"),
        (header::ACCESS_CONTROL_EXPOSE_HEADERS, sessions::HEADER),
        (header::VARY, "origin"),
    ] {
        response.insert(name, HeaderValue::from_static(value));
    }
}

fn refuse(status: StatusCode, text: &str) -> Response {
    json(status, &message::error(&Value::Null, message::INVALID_REQUEST, text))
}

fn json(status: StatusCode, body: &Value) -> Response {
    let response = empty(status).map(|_| Bytes::from(body.to_string()));
    with_header(response, header::CONTENT_TYPE, "application/json")
}

fn empty(status: StatusCode) -> Response {
    let mut response = Response::default();
    *response.status_mut() = status;
    response
}

fn with_header(mut response: Response, name: HeaderName, value: &'static str) -> Response {
    response.headers_mut().insert(name, HeaderValue::from_static(value));
    response
}
