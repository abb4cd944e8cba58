//! The `lmp-mcp` command: `lmp mcp` under another name, so that the code is shipped once.

use std::env::{self, consts::EXE_SUFFIX};
use std::io;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    serve().unwrap_or_else(|error| {
        eprintln!(
            "error: cannot start the `lmp` beside lmp-mcp: {error}; install both in one folder"
        );
        ExitCode::from(2)
    })
}

/// Never one from `PATH`, which may be another version or the project's own.
fn serve() -> io::Result<ExitCode> {
    let lmp = env::current_exe()?.canonicalize()?.with_file_name(format!("lmp{EXE_SUFFIX}"));
    run(Command::new(lmp).arg("mcp").args(env::args_os().skip(1)))
}

#[cfg(unix)]
fn run(command: &mut Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn run(command: &mut Command) -> io::Result<ExitCode> {
    Ok(ExitCode::from(command.status()?.code().unwrap_or(1) as u8))
}
