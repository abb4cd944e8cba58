//! Child processes whose time and output are bounded.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use crate::limits::{ANSWER_BYTES, PATIENCE, POLL, TRANSCRIPT_BYTES};

/// A child that is killed and reaped when dropped.
pub(crate) struct Running(pub Child);

impl Running {
    /// `None` if it is still running after `time`.
    pub fn wait_for(&mut self, time: Duration) -> io::Result<Option<ExitStatus>> {
        let started = Instant::now();
        loop {
            let status = self.0.try_wait()?;
            if status.is_some() || started.elapsed() >= time {
                return Ok(status);
            }
            thread::sleep(POLL);
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both fail only when there is nothing left to do.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Starts `command` with a pipe for its input, and its output and errors in one stream.
pub(crate) fn spawn_merged(mut command: Command, limit: usize) -> io::Result<(Running, Capture)> {
    let (reader, writer) = io::pipe()?;
    let child = command.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
    Ok((Running(child), Capture::start(reader, limit)?))
}

/// A short command's standard output. When it fails, the error is its complaint.
pub(crate) fn ask(mut command: Command) -> io::Result<String> {
    let (answer, stdout) = io::pipe()?;
    let (complaint, stderr) = io::pipe()?;
    let mut child = Running(command.stdin(Stdio::null()).stdout(stdout).stderr(stderr).spawn()?);
    // It holds the writing ends, and the streams end only once those are closed.
    drop(command);
    let answer = Capture::start(answer, ANSWER_BYTES)?;
    let complaint = Capture::start(complaint, ANSWER_BYTES)?;
    match child.wait_for(PATIENCE)? {
        Some(status) if status.success() => Ok(answer.finish().text.trim().into()),
        Some(_) => Err(io::Error::other(complaint.finish().text.trim())),
        None => Err(io::Error::other(format!("no answer in {} seconds", PATIENCE.as_secs()))),
    }
}

/// Reads a stream to its end on a thread of its own, keeping the start and the end.
pub(crate) struct Capture {
    kept: Arc<Mutex<Kept>>,
    ended: mpsc::Receiver<()>,
}

pub(crate) struct Output {
    pub text: String,
    pub omitted_bytes: u64,
}

impl Capture {
    pub fn start(mut stream: impl Read + Send + 'static, limit: usize) -> io::Result<Self> {
        let kept = Arc::new(Mutex::new(Kept { limit, ..Kept::default() }));
        let (reading, ended) = mpsc::channel();
        let shared = Arc::clone(&kept);
        thread::Builder::new().name("check output".into()).spawn(move || {
            let _reading = reading;
            let mut buffer = [0; 16 * 1024];
            loop {
                match stream.read(&mut buffer) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Ok(0) | Err(_) => break,
                    Ok(n) => {
                        shared.lock().unwrap_or_else(PoisonError::into_inner).push(&buffer[..n])
                    }
                }
            }
        })?;
        Ok(Self { kept, ended })
    }

    /// Call when the writers are gone. One that lingers is not waited for without end.
    pub fn finish(self) -> Output {
        let _ = self.ended.recv_timeout(PATIENCE);
        self.kept.lock().unwrap_or_else(PoisonError::into_inner).output()
    }
}

/// A quarter for the start, and the rest for the end, where test runners put their verdict.
#[derive(Default)]
struct Kept {
    limit: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    omitted: u64,
}

impl Kept {
    fn push(&mut self, bytes: &[u8]) {
        let head_limit = self.limit / 4;
        let (head, rest) = bytes.split_at(bytes.len().min(head_limit - self.head.len()));
        self.head.extend(head);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(self.limit - head_limit);
        self.tail.drain(..excess);
        self.omitted += excess as u64;
    }

    fn output(&mut self) -> Output {
        let (mut head, mut tail) = (&self.head[..], &*self.tail.make_contiguous());
        let (mut omitted_bytes, mut gap) = (0, String::new());
        if self.omitted > 0 {
            // The cut falls between words, as half a secret would not be recognised as one.
            let whole = head.len() + tail.len();
            head = &head[..head.iter().rposition(u8::is_ascii_whitespace).unwrap_or(0)];
            tail = tail.splitn(2, u8::is_ascii_whitespace).nth(1).unwrap_or_default();
            omitted_bytes = self.omitted + (whole - head.len() - tail.len()) as u64;
            gap = format!("\n[{omitted_bytes} bytes left out]\n");
        }
        let text = String::from_utf8_lossy(&[head, gap.as_bytes(), tail].concat()).into_owned();
        Output { text, omitted_bytes }
    }
}

impl Output {
    /// The start and the end, in about `limit` bytes.
    pub fn clipped(&self, limit: usize) -> Self {
        if self.omitted_bytes > 0 && limit >= TRANSCRIPT_BYTES {
            return Self { text: self.text.clone(), omitted_bytes: self.omitted_bytes };
        }
        let mut kept = Kept { limit, omitted: self.omitted_bytes, ..Kept::default() };
        kept.push(self.text.as_bytes());
        kept.output()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn capture(text: &'static str, limit: usize) -> String {
        Capture::start(text.as_bytes(), limit).unwrap().finish().text
    }

    #[test]
    fn output_that_fits_is_whole() {
        assert_eq!(capture("a🦀bcd", 8), "a🦀bcd");
    }

    #[test]
    fn long_output_keeps_whole_words_of_its_start_and_its_end() {
        assert_eq!(capture("ab cdef ghij klmnop qr st", 16), "ab\n[18 bytes left out]\nqr st");
    }
}
