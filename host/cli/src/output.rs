//! Standard output and standard error. Unlike `println!`, these survive a closed pipe and keep
//! users' text from acting on the terminal.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result};
use serde::Serialize;

/// Prints a result, which may have several lines.
pub fn text(text: impl Display) -> Result<()> {
    with_stdout(|out| write_lines(out, &text.to_string()))
}

pub fn json(value: &impl Serialize) -> Result<()> {
    with_stdout(|out| lmp_report::write_json(out, value))
}

/// Prints a result as JSON or as text.
pub fn report(as_json: bool, value: &(impl Serialize + Display)) -> Result<()> {
    if as_json { json(value) } else { text(value) }
}

/// Standard output is a terminal, and the user has not asked for no colour.
pub fn has_color() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

/// Prints a log line, a warning or an error.
pub fn log(text: impl Display) {
    // With standard error gone there is nowhere left to complain.
    let _ = write_lines(&mut io::stderr().lock(), &text.to_string());
}

/// A reader that stops early, like `head`, is no error and must not change the exit code.
pub fn with_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 18, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write to standard output"),
    }
}

fn write_lines(out: &mut dyn Write, text: &str) -> io::Result<()> {
    text.lines().try_for_each(|line| writeln!(out, "{}", lmp_report::plain_line(line)))
}
