//! What stands between standard input and the SDK: bytes in, actions out, and no I/O.

use std::collections::HashMap;
use std::mem;

use rmcp::model::ClientJsonRpcMessage;
use serde_json::Value;

use crate::limits;
use crate::message::{self, Incoming};

/// Splits input into messages, answers the malformed ones, and tracks which requests are unanswered.
///
/// Requests reach the server under ids of the filter's own. A client may reuse the id of a request that
/// it cancelled, and the late reply to the old one must not pass for the reply to the new.
///
/// ```
/// use lmp_server::{Action, Filter};
///
/// let mut filter = Filter::default();
/// let [Action::Write(reply)] = &filter.read(b"hello\n")[..] else { panic!() };
/// assert_eq!(reply["error"]["code"], -32700);
/// ```
#[derive(Debug, Default)]
pub struct Filter {
    line: Vec<u8>,
    /// The rest of an oversized line is being dropped.
    discarding: bool,
    /// The revision that `initialize` asked for.
    revision: Option<String>,
    serial: u64,
    pending: HashMap<u64, Pending>,
    serial_of: HashMap<Value, u64>,
    batches: HashMap<u64, Batch>,
}

#[derive(Debug)]
pub enum Action {
    /// Give this to the server.
    Forward(Box<ClientJsonRpcMessage>),
    /// Write this to the client, on a line of its own.
    Write(Value),
}

#[derive(Debug)]
struct Pending {
    id: Value,
    batch: Option<u64>,
}

#[derive(Debug)]
struct Batch {
    waiting: usize,
    replies: Vec<Value>,
}

impl Filter {
    /// Takes the next bytes of input, cut anywhere.
    pub fn read(&mut self, bytes: &[u8]) -> Vec<Action> {
        let mut actions = Vec::new();
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let text = piece.strip_suffix(b"\n");
            if !self.discarding {
                self.line.extend_from_slice(text.unwrap_or(piece));
                if self.line.len() > limits::MESSAGE_BYTES {
                    self.line = Vec::new();
                    self.discarding = true;
                    actions.push(Action::Write(message::oversized()));
                }
            }
            if text.is_some() {
                self.discarding = false;
                let line = mem::take(&mut self.line);
                self.take_line(line.trim_ascii(), &mut actions);
            }
        }
        actions
    }

    /// Ends the input. A last line needs no newline.
    pub fn finish(&mut self) -> Vec<Action> {
        self.read(b"\n")
    }

    /// Takes a message from the server, and gives what is now to be written.
    pub fn reply(&mut self, mut message: Value) -> Option<Value> {
        if message.get("method").is_some() {
            return Some(message);
        }
        let request = self.settle(message.get("id")?.as_u64()?)?;
        message["id"] = request.id;
        self.deliver(request.batch, Some(message))
    }

    /// How many requests have been neither answered nor cancelled.
    pub fn unanswered(&self) -> usize {
        self.pending.len()
    }

    fn take_line(&mut self, line: &[u8], actions: &mut Vec<Action>) {
        if line.is_empty() {
            return;
        }
        let taken = message::parse(line).and_then(|value| match value {
            Value::Array(messages) => self.take_batch(messages, actions),
            single => self.take(single, None, actions),
        });
        actions.extend(taken.err().map(Action::Write));
    }

    fn take_batch(&mut self, messages: Vec<Value>, actions: &mut Vec<Action>) -> Result<(), Value> {
        message::admit_batch(messages.len(), self.revision.as_deref())?;
        let key = self.next_serial();
        // The batch waits for itself until it is all read, or a cancellation inside it could end it early.
        let batch = Batch { waiting: 1, replies: Vec::new() };
        self.batches.insert(key, batch);
        for message in messages {
            if let Err(reply) = self.take(message, Some(key), actions)
                && let Some(batch) = self.batches.get_mut(&key)
            {
                batch.replies.push(reply);
            }
        }
        actions.extend(self.deliver(Some(key), None).map(Action::Write));
        Ok(())
    }

    fn take(
        &mut self,
        message: Value,
        batch: Option<u64>,
        actions: &mut Vec<Action>,
    ) -> Result<(), Value> {
        let notification = match message::screen(message)? {
            Incoming::Request { id, message } => {
                actions.push(Action::Forward(self.admit(id, message, batch)?));
                return Ok(());
            }
            Incoming::Cancellation { id, mut message } => {
                let Some(&serial) = self.serial_of.get(&id) else {
                    return Ok(());
                };
                let batch = self.settle(serial).and_then(|request| request.batch);
                actions.extend(self.deliver(batch, None).map(Action::Write));
                message["params"]["requestId"] = serial.into();
                message
            }
            Incoming::Notification(message) => message,
            Incoming::Response => return Ok(()),
        };
        // JSON-RPC forbids answering a notification, even one that cannot be understood.
        actions.extend(serde_json::from_value(notification).map(Action::Forward));
        Ok(())
    }

    fn admit(
        &mut self,
        id: Value,
        mut message: Value,
        batch: Option<u64>,
    ) -> Result<Box<ClientJsonRpcMessage>, Value> {
        if self.serial_of.contains_key(&id) {
            return Err(message::duplicate(&id));
        }
        let params = &message["params"];
        let names_revision =
            params["_meta"].get("io.modelcontextprotocol/protocolVersion").is_some();
        let revision = match message["method"].as_str() {
            Some("initialize") => params["protocolVersion"].as_str().map(str::to_owned),
            Some("tools/call") if self.revision.is_none() && !names_revision => {
                return Err(message::error(&id, message::INVALID_PARAMS, NOT_INITIALIZED));
            }
            _ => None,
        };
        let serial = self.next_serial();
        message["id"] = serial.into();
        let request = serde_json::from_value(message)
            .map_err(|cause| message::invalid(&id, &cause.to_string()))?;
        self.revision = revision.or(self.revision.take());
        if let Some(batch) = batch.and_then(|key| self.batches.get_mut(&key)) {
            batch.waiting += 1;
        }
        self.serial_of.insert(id.clone(), serial);
        self.pending.insert(serial, Pending { id, batch });
        Ok(request)
    }

    fn settle(&mut self, serial: u64) -> Option<Pending> {
        let request = self.pending.remove(&serial)?;
        self.serial_of.remove(&request.id);
        Some(request)
    }

    /// A lone reply is written at once; a batch's replies go together, after its last.
    fn deliver(&mut self, batch: Option<u64>, reply: Option<Value>) -> Option<Value> {
        let Some(key) = batch else { return reply };
        let batch = self.batches.get_mut(&key)?;
        batch.replies.extend(reply);
        batch.waiting -= 1;
        if batch.waiting > 0 {
            return None;
        }
        let replies = self.batches.remove(&key)?.replies;
        (!replies.is_empty()).then_some(Value::Array(replies))
    }

    fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }
}

const NOT_INITIALIZED: &str = "send `initialize` before `tools/call`: \
    {\"jsonrpc\":\"2.0\",\"id\":0,\"method\":\"initialize\",\"params\":{\"protocolVersion\":\"2025-11-25\"}}. \
    Under revision 2026-07-28, name the revision in each request's `_meta` instead";

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const PING: &str = r#"{"jsonrpc":"2.0","id":"a","method":"ping"}"#;
    const CANCEL: &str =
        r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"a"}}"#;

    /// What was forwarded, and what was written.
    fn sort(actions: Vec<Action>) -> (Vec<Value>, Vec<Value>) {
        let (mut forwarded, mut written) = (Vec::new(), Vec::new());
        for action in actions {
            match action {
                Action::Forward(message) => forwarded.push(json!(message)),
                Action::Write(reply) => written.push(reply),
            }
        }
        (forwarded, written)
    }

    fn line(filter: &mut Filter, text: &str) -> (Vec<Value>, Vec<Value>) {
        sort(filter.read(format!("{text}\n").as_bytes()))
    }

    fn answer(request: &Value) -> Value {
        json!({ "jsonrpc": "2.0", "id": request["id"], "result": {} })
    }

    fn initialized(revision: &str) -> Filter {
        let mut filter = Filter::default();
        let request = json!({
            "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": { "protocolVersion": revision }
        });
        let (forwarded, _) = line(&mut filter, &request.to_string());
        filter.reply(answer(&forwarded[0])).unwrap();
        filter
    }

    #[test]
    fn where_the_input_is_cut_changes_nothing() {
        let input = format!("\u{feff}{PING}\r\n\n  \nnot json\n{PING}\n{CANCEL}");
        let run = |size: usize| {
            let mut filter = Filter::default();
            let mut actions: Vec<_> =
                input.as_bytes().chunks(size).flat_map(|chunk| filter.read(chunk)).collect();
            actions.extend(filter.finish());
            sort(actions)
        };
        let whole = run(input.len());
        assert_eq!((whole.0.len(), whole.1.len()), (2, 2));
        for size in 1..input.len() {
            assert_eq!(run(size), whole);
        }
    }

    #[test]
    fn an_oversized_line_is_refused_once_and_the_next_is_served() {
        let mut filter = Filter::default();
        let chunk = vec![b'x'; limits::MESSAGE_BYTES];
        let (_, written) = sort((0..4).flat_map(|_| filter.read(&chunk)).collect());
        assert_eq!(written, [message::oversized()]);
        let (forwarded, written) = line(&mut filter, &format!("tail\n{PING}"));
        assert_eq!((forwarded.len(), written.len()), (1, 0));
    }

    #[test]
    fn a_late_reply_to_a_cancelled_request_is_not_taken_for_its_successor() {
        let mut filter = Filter::default();
        let old = line(&mut filter, PING).0.remove(0);
        let cancellation = line(&mut filter, CANCEL).0.remove(0);
        assert_eq!(cancellation["params"]["requestId"], old["id"]);
        assert_eq!(filter.unanswered(), 0);

        let new = line(&mut filter, PING).0.remove(0);
        assert_eq!(filter.reply(answer(&old)), None);
        assert_eq!(filter.reply(answer(&new)).unwrap()["id"], "a");
    }

    #[test]
    fn a_batch_is_answered_as_one_and_only_in_its_revision() {
        let batch = format!(r#"[{PING},7,{{"jsonrpc":"2.0","id":2,"method":"ping"}}]"#);
        let (forwarded, written) = line(&mut initialized("2025-06-18"), &batch);
        assert!(forwarded.is_empty());
        assert_eq!(written[0]["error"]["code"], message::INVALID_REQUEST);

        let mut filter = initialized(message::BATCH_REVISION);
        let (forwarded, written) = line(&mut filter, &batch);
        assert!(written.is_empty());
        assert_eq!(filter.reply(answer(&forwarded[1])), None);
        let replies = filter.reply(answer(&forwarded[0])).unwrap();
        let ids: Vec<_> = replies.as_array().unwrap().iter().map(|reply| &reply["id"]).collect();
        assert_eq!(json!(ids), json!([null, 2, "a"]));

        let (_, written) = line(&mut filter, &format!("[{PING},{CANCEL}]"));
        assert!(written.is_empty() && filter.batches.is_empty());
    }
}
