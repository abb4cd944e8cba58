//! Child processes whose time and output are bounded.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use crate::limits::{ANSWER_BYTES, PATIENCE, POLL};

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

/// Starts `command` with no input, and its output and errors in one stream.
pub(crate) fn spawn_merged(mut command: Command, limit: usize) -> io::Result<(Running, Capture)> {
    let (reader, writer) = io::pipe()?;
    let child = command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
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

    fn output(&self) -> Output {
        let mut bytes = self.head.clone();
        if self.omitted > 0 {
            bytes.extend(format!("\n[{} bytes left out]\n", self.omitted).bytes());
        }
        bytes.extend(&self.tail);
        Output { text: String::from_utf8_lossy(&bytes).into_owned(), omitted_bytes: self.omitted }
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
    fn long_output_keeps_its_start_and_its_end() {
        assert_eq!(capture("abcdefghijklmnop", 8), "ab\n[8 bytes left out]\nklmnop");
    }
}
