//! Bare clients for the MCP server, which can send what no SDK would.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use serde_json::{Value, json};

use crate::{Project, binary};

/// A server on standard input and output.
pub struct StdioServer {
    child: Child,
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
    next_id: u64,
}

/// A server on a free loopback port.
pub struct HttpServer {
    child: Child,
    /// `127.0.0.1:PORT`.
    pub address: String,
    log: Mutex<mpsc::Receiver<String>>,
}

#[derive(Debug)]
pub struct HttpReply {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub body: String,
}

/// A repository whose one commit adopts the bundled baseline.
pub fn adopted() -> Project {
    let project = Project::repository();
    project.lmp(&["init", "--agent", "claude-desktop"]).exits(0);
    project.commit("Adopt LMP");
    project
}

pub fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": id.into(), "method": method, "params": params })
}

/// The least that the server takes for a handshake.
pub fn initialize(revision: &str) -> Value {
    request(0, "initialize", json!({ "protocolVersion": revision }))
}

pub fn tool_call(id: impl Into<Value>, name: &str, arguments: Value) -> Value {
    request(id, "tools/call", json!({ "name": name, "arguments": arguments }))
}

impl StdioServer {
    /// Started in the project, and initialized.
    pub fn in_project(project: &Project) -> Self {
        Self::start(&mut project.command(binary("lmp-mcp"))).initialized()
    }

    pub fn start(command: &mut Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("the server starts");
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        Self { input: child.stdin.take(), child, output, next_id: 1 }
    }

    pub fn initialized(mut self) -> Self {
        self.send(format!("{}\n", initialize("2025-11-25")));
        assert_eq!(
            self.receive().expect("a reply")["result"]["serverInfo"]["name"],
            "lending-mind-mcp"
        );
        self
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.input
            .as_mut()
            .expect("the input is open")
            .write_all(bytes.as_ref())
            .expect("the server reads");
    }

    /// The next line, which must be JSON-RPC; `None` at the end of the output.
    pub fn receive(&mut self) -> Option<Value> {
        let mut line = String::new();
        if self.output.read_line(&mut line).expect("the output is text") == 0 {
            return None;
        }
        let message: Value =
            serde_json::from_str(&line).unwrap_or_else(|error| panic!("{error} in {line:?}"));
        assert!(message.is_array() || message["jsonrpc"] == "2.0", "{message}");
        Some(message)
    }

    /// The whole reply.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.next_id += 1;
        self.send(format!("{}\n", request(self.next_id, method, params)));
        let reply = self.receive().expect("a reply");
        assert_eq!(reply["id"], self.next_id);
        reply
    }

    /// A tool's result, be it an error or not.
    pub fn result(&mut self, tool: &str, arguments: Value) -> Value {
        let mut reply = self.ask("tools/call", json!({ "name": tool, "arguments": arguments }));
        assert!(reply["result"].is_object(), "{reply}");
        reply["result"].take()
    }

    /// The structured content of a call that must succeed.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut result = self.result(tool, arguments);
        assert_ne!(result["isError"], true, "{result}");
        result["structuredContent"].take()
    }

    /// The text of a call that must be a tool error.
    #[track_caller]
    pub fn refusal(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.result(tool, arguments);
        assert_eq!(result["isError"], true, "{result}");
        result["content"][0]["text"].as_str().expect("a text").to_owned()
    }

    /// Ends the input, and gives every further message. The server must exit with 0.
    pub fn finish(mut self) -> Vec<Value> {
        self.input = None;
        let messages = std::iter::from_fn(|| self.receive()).collect();
        assert!(self.child.wait().expect("it ends").success());
        messages
    }
}

impl HttpServer {
    pub fn command(project: &Project) -> Command {
        let mut command = project.command(binary("lmp-mcp"));
        command
            .env("LMP_MCP_TRANSPORT", "streamable-http")
            .env("LMP_WORKSPACE_ROOT", project.root());
        command.args(["--port", "0"]);
        command
    }

    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stderr(Stdio::piped()).spawn().expect("the server starts");
        let (mut log, mut line) =
            (BufReader::new(child.stderr.take().expect("it is piped")), String::new());
        log.read_line(&mut line).expect("a log line");
        let url =
            line.trim().split_once("http://").unwrap_or_else(|| panic!("no address in {line:?}")).1;
        let address = url.trim_end_matches("/mcp").to_owned();
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            for line in log.lines().map_while(Result::ok) {
                eprintln!("{line}");
                sender.send(line).ok();
            }
        });
        Self { child, address, log: lines.into() }
    }

    /// The next line on standard error, after the one with the address.
    pub fn next_log_line(&mut self) -> String {
        let lines = self.log.get_mut().expect("it is never locked");
        lines.recv_timeout(Duration::from_secs(120)).expect("a log line")
    }

    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    pub fn process(&mut self) -> &mut Child {
        &mut self.child
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).expect("the server listens");
        stream.set_read_timeout(Some(Duration::from_secs(120))).expect("a time limit");
        stream
    }

    /// `headers` are whole lines, and replace the defaults of the same name.
    pub fn post(&self, headers: &[&str], body: impl ToString) -> HttpReply {
        HttpReply::read(self.begin("POST /mcp", headers, &body.to_string()))
    }

    /// Sends a request, and leaves its reply unread.
    pub fn begin(&self, target: &str, headers: &[&str], body: &str) -> TcpStream {
        let defaults = [
            format!("Host: {}", self.address),
            format!("Content-Length: {}", body.len()),
            "Content-Type: application/json".into(),
            "Connection: close".into(),
        ];
        let replaced = |line: &str| {
            headers.iter().any(|header| header.split(':').next() == line.split(':').next())
        };
        let lines: Vec<_> = defaults
            .iter()
            .map(String::as_str)
            .filter(|line| !replaced(line))
            .chain(headers.iter().copied())
            .collect();
        let mut stream = self.connect();
        let message = format!("{target} HTTP/1.1\r\n{}\r\n\r\n{body}", lines.join("\r\n"));
        stream.write_all(message.as_bytes()).expect("the server reads");
        stream
    }
}

impl HttpReply {
    pub fn read(mut stream: TcpStream) -> Self {
        let mut text = String::new();
        stream.read_to_string(&mut text).expect("a reply");
        let (head, body) =
            text.split_once("\r\n\r\n").unwrap_or_else(|| panic!("not HTTP: {text:?}"));
        Self {
            status: head[9..12].parse().expect("a status"),
            head: head.to_lowercase(),
            body: body.to_owned(),
        }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.header("content-type"), Some("application/json"), "{self:?}");
        serde_json::from_str(&self.body).expect("the body is JSON")
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

impl Drop for StdioServer {
    fn drop(&mut self) {
        stop(&mut self.child);
    }
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        stop(&mut self.child);
    }
}

fn stop(child: &mut Child) {
    // It may have ended by itself.
    child.kill().and_then(|()| child.wait()).ok();
}
