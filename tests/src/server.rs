//! An HTTP server on loopback that can misbehave in any way.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

pub struct Server {
    pub url: String,
    seen: Arc<Mutex<Vec<Request>>>,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub query: String,
    pub headers: BTreeMap<String, String>,
    pub body: Vec<u8>,
}

/// One part of a form.
pub struct Part {
    pub name: String,
    pub filename: String,
    pub bytes: Vec<u8>,
}

pub struct Response(pub TcpStream);

impl Server {
    /// Serves until the test process ends.
    pub fn start(
        answer: impl Fn(&Request, Response) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let seen = Arc::<Mutex<Vec<Request>>>::default();
        let shared = Arc::new((answer, seen.clone()));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                thread::spawn(move || {
                    let request = Request::read(&stream)?;
                    shared.1.lock().unwrap().push(request.clone());
                    (shared.0)(&request, Response(stream))
                });
            }
        });
        Self { url, seen }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.seen.lock().unwrap().clone()
    }
}

impl Request {
    fn read(stream: &TcpStream) -> io::Result<Self> {
        let mut reader = BufReader::new(stream);
        let mut lines = reader.by_ref().lines().map_while(Result::ok);
        let first = lines.next().ok_or(io::ErrorKind::UnexpectedEof)?;
        let target = first.split(' ').nth(1).unwrap();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let header =
            |line: String| line.split_once(": ").map(|(k, v)| (k.to_lowercase(), v.to_owned()));
        let headers: BTreeMap<_, _> = lines.map_while(header).collect();
        let mut body = vec![0; headers.get("content-length").map_or(0, |n| n.parse().unwrap())];
        reader.read_exact(&mut body)?;
        let method = first.split(' ').next().unwrap().to_owned();
        Ok(Self { method, path: path.to_owned(), query: query.to_owned(), headers, body })
    }

    /// What follows `/ipfs/`: a CID, and a file's path or nothing.
    pub fn ipfs_path(&self) -> (&str, &str) {
        let rest = self.path.trim_start_matches("/ipfs/");
        rest.split_once('/').unwrap_or((rest, ""))
    }

    pub fn form(&self) -> Vec<Part> {
        let boundary = self.headers["content-type"].split_once("boundary=").unwrap().1;
        // Latin-1 carries any byte through a string unchanged.
        let body: String = self.body.iter().map(|&byte| char::from(byte)).collect();
        let body = body.strip_suffix(&format!("--{boundary}--\r\n")).unwrap();
        let part = |text: &str| {
            let (head, content) =
                text.strip_suffix("\r\n").unwrap().split_once("\r\n\r\n").unwrap();
            let value = |key| head.split(key).nth(1).and_then(|rest| rest.split('"').next());
            Part {
                name: value(" name=\"").unwrap().to_owned(),
                filename: value(" filename=\"").unwrap_or_default().to_owned(),
                bytes: content.chars().map(|c| c as u8).collect(),
            }
        };
        body.split(&format!("--{boundary}\r\n")).skip(1).map(part).collect()
    }
}

impl Response {
    /// `headers` are whole lines without their ends.
    pub fn begin(mut self, status: u16, headers: &[&str]) -> io::Result<TcpStream> {
        let headers: String = headers.iter().map(|line| format!("{line}\r\n")).collect();
        let head = format!("HTTP/1.1 {status} X\r\nConnection: close\r\n{headers}\r\n");
        self.0.write_all(head.as_bytes())?;
        Ok(self.0)
    }

    pub fn send(self, status: u16, headers: &[&str], body: impl AsRef<[u8]>) -> io::Result<()> {
        let length = format!("Content-Length: {}", body.as_ref().len());
        (self.begin(status, &[headers, &[&length]].concat())?).write_all(body.as_ref())
    }

    /// `first`, then `again` until the client hangs up.
    pub fn endless(self, headers: &[&str], first: &[u8], again: &[u8]) -> io::Result<()> {
        let mut stream = self.begin(200, headers)?;
        stream.write_all(first)?;
        loop {
            stream.write_all(again)?;
        }
    }

    pub fn file(self, found: Option<&Vec<u8>>, headers: &[&str]) -> io::Result<()> {
        match found {
            Some(bytes) => self.send(200, headers, bytes),
            None => self.send(404, &[], "not found"),
        }
    }
}
