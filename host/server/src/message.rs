//! The JSON-RPC envelope, checked before the SDK sees it.
//!
//! The SDK drops what it cannot decode and insists on a complete `initialize`. Both transports pass
//! their input through here, so that every mistake gets an answer and a hand-written request works.

use serde_json::{Map, Value, json};

use crate::limits;

pub const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
pub const INVALID_PARAMS: i32 = -32602;

/// The one revision that has batches.
pub const BATCH_REVISION: &str = "2025-03-26";

/// A well-formed message from a client.
#[derive(Debug)]
pub enum Incoming {
    Request {
        id: Value,
        message: Value,
    },
    /// `notifications/cancelled`, with the id that it names.
    Cancellation {
        id: Value,
        message: Value,
    },
    Notification(Value),
    /// The server asks nothing of clients, so a response answers nothing.
    Response,
}

/// Reads a line or a body. The error is the reply to send.
pub fn parse(bytes: &[u8]) -> Result<Value, Value> {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    serde_json::from_slice(bytes).map_err(|cause| {
        let text = format!("the message is not JSON: {cause}");
        error(&Value::Null, PARSE_ERROR, &text)
    })
}

/// Checks one message and fills in what a terse client left out. The error is the reply to send.
pub fn screen(message: Value) -> Result<Incoming, Value> {
    let Value::Object(mut fields) = message else {
        return Err(invalid(&Value::Null, "a message is a JSON object"));
    };
    let id = match fields.get("id") {
        Some(id) if id.is_string() || id.is_i64() || id.is_u64() => Some(id.clone()),
        _ => None,
    };
    let reply_id = id.clone().unwrap_or(Value::Null);
    if fields.get("jsonrpc").and_then(Value::as_str) != Some("2.0") {
        return Err(invalid(&reply_id, "`jsonrpc` must be \"2.0\""));
    }
    let answers = fields.contains_key("result") || fields.contains_key("error");
    let method = match fields.get("method") {
        None if answers => return Ok(Incoming::Response),
        Some(Value::String(method)) if !answers => method.clone(),
        Some(Value::String(_)) => {
            return Err(invalid(&reply_id, "a request has no `result` or `error`"));
        }
        _ => return Err(invalid(&reply_id, "`method` must be a string")),
    };
    if id.is_none() && fields.contains_key("id") {
        return Err(invalid(&reply_id, "`id` must be a string or an integer"));
    }
    match fields.get_mut("params") {
        None => {}
        Some(Value::Null) => drop(fields.remove("params")),
        Some(Value::Object(params)) => complete(&method, params),
        Some(_) => return Err(invalid(&reply_id, "`params` must be an object")),
    }
    let message = Value::Object(fields);
    Ok(match id {
        Some(id) => Incoming::Request { id, message },
        None if method == "notifications/cancelled" => {
            Incoming::Cancellation { id: message["params"]["requestId"].clone(), message }
        }
        None => Incoming::Notification(message),
    })
}

/// Whether a batch of `length` messages can be served. The error is the reply to send.
pub fn admit_batch(length: usize, revision: Option<&str>) -> Result<(), Value> {
    let text = if revision != Some(BATCH_REVISION) {
        format!("only revision {BATCH_REVISION} has batches; send each message by itself")
    } else if !(1..=limits::BATCH_MESSAGES).contains(&length) {
        format!("a batch holds 1 to {} messages", limits::BATCH_MESSAGES)
    } else {
        return Ok(());
    };
    Err(invalid(&Value::Null, &text))
}

pub fn error(id: &Value, code: i32, text: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": text } })
}

pub fn invalid(id: &Value, text: &str) -> Value {
    error(id, INVALID_REQUEST, &format!("invalid request: {text}"))
}

pub fn duplicate(id: &Value) -> Value {
    invalid(id, "a request with this `id` is still running; use a new one")
}

pub fn oversized() -> Value {
    let text = format!("a message is at most {} bytes", limits::MESSAGE_BYTES);
    invalid(&Value::Null, &text)
}

fn complete(method: &str, params: &mut Map<String, Value>) {
    match method {
        "initialize" => {
            params.entry("capabilities").or_insert_with(|| json!({}));
            if let Value::Object(client) = params.entry("clientInfo").or_insert_with(|| json!({})) {
                client.entry("name").or_insert_with(|| json!("unnamed"));
                client.entry("version").or_insert_with(|| json!("0"));
            }
        }
        "tools/call" if params.get("arguments") == Some(&Value::Null) => {
            params.remove("arguments");
        }
        _ => {}
    }
}
