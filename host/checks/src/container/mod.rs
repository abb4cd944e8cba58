//! Docker and Podman, through their command lines.
//!
//! A container is created, started, inspected and removed in four steps. `run` would fold the
//! engine's failures and the command's into one exit code, and lose why a container was killed.

mod arguments;
mod engine;

use std::io;
use std::process::Command;

use serde::Deserialize;

use crate::files::Files;
use crate::outcome::{Ending, Finished, Unavailable};
use crate::process::{self, Running, spawn_merged};
use crate::spec::{Backend, Spec};
use engine::{Engine, ask};

/// Runs the check on the first of `engines` that answers and has the image.
pub(crate) fn run(
    engines: &[Backend],
    image: &str,
    spec: &Spec,
    files: &Files,
) -> Result<Finished, Unavailable> {
    let mut cause = None;
    for &backend in engines {
        match Engine::with_image(backend, image) {
            Ok(engine) => return run_on(&engine, spec, files),
            // An engine that is installed has the more useful complaint.
            Err(Unavailable::NotInstalled { .. }) if cause.is_some() => {}
            Err(_) if matches!(cause, Some(Unavailable::NoImage { .. })) => {}
            Err(other) => cause = Some(other),
        }
    }
    Err(cause.unwrap_or_else(|| Unavailable::BadSpec("no engine is named".into())))
}

fn run_on(engine: &Engine, spec: &Spec, files: &Files) -> Result<Finished, Unavailable> {
    let backend = engine.backend;
    let setup = |error: io::Error| Unavailable::Setup {
        backend: backend.name(),
        detail: error.to_string(),
    };
    let create = arguments::create(engine, spec, files).map_err(setup)?;
    let container = Container::create(backend, create).map_err(setup)?;

    let mut start = Command::new(backend.name());
    start.args(["start", "--attach", "--interactive", &container.id]);
    let (mut client, output) =
        spawn_merged(start, spec.limits.transcript_bytes()).map_err(setup)?;
    if let Some(input) = client.0.stdin.take() {
        files.send(input).map_err(setup)?;
    }
    let state = match client.wait_for(spec.limits.timeout()).map_err(setup)? {
        Some(_) => Some(container.state().map_err(setup)?),
        None => None,
    };
    // Killing the client would leave the container running.
    drop(container);
    drop(client);
    let output = output.finish();

    let ending = state.map_or(Ok(Ending::TimedOut), |state| state.ending(backend, &output.text))?;
    let image_id = Some(format!("sha256:{}", engine.image_id.trim_start_matches("sha256:")));
    Ok(Finished { ending, output, backend, image_id, unenforced: engine.unenforced() })
}

/// Removed, with its processes, when dropped or when lmp dies.
struct Container {
    backend: Backend,
    id: String,
    janitor: Option<Running>,
}

impl Container {
    fn create(backend: Backend, create: Command) -> io::Result<Self> {
        let mut container = Self { backend, id: process::ask(create)?, janitor: None };
        container.janitor = janitor(backend, &container.id)?;
        Ok(container)
    }

    fn state(&self) -> io::Result<State> {
        let state =
            ask(self.backend, ["container", "inspect", "--format", "{{json .State}}", &self.id])?;
        Ok(serde_json::from_str(&state)?)
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        // Podman's `rm` would give the command ten seconds more. `kill` fails on one that has ended.
        let _ = ask(self.backend, ["kill", &self.id]);
        let _ = ask(self.backend, ["rm", "--force", "--volumes", &self.id]);
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct State {
    status: String,
    exit_code: i32,
    #[serde(default, rename = "OOMKilled")]
    oom_killed: bool,
    #[serde(default)]
    error: String,
}

/// A process that removes the container when its input ends, which it does however lmp dies. In a
/// group of its own, Ctrl-C does not reach it.
#[cfg(unix)]
fn janitor(backend: Backend, id: &str) -> io::Result<Option<Running>> {
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;

    let script = r#"read -r _; "$0" kill "$1"; exec "$0" rm --force --volumes "$1""#;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", script, backend.name(), id]).process_group(0);
    let child = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    Ok(Some(Running(child)))
}

#[cfg(not(unix))]
fn janitor(_: Backend, _: &str) -> io::Result<Option<Running>> {
    Ok(None)
}

impl State {
    fn ending(&self, backend: Backend, output: &str) -> Result<Ending, Unavailable> {
        let setup = |detail| Unavailable::Setup { backend: backend.name(), detail };
        // A container that never started, or that still runs, has the exit code 0.
        if !matches!(self.status.as_str(), "exited" | "stopped") || !self.error.is_empty() {
            let said = if self.error.is_empty() { output.trim() } else { &self.error };
            return Err(setup(format!("the container is {} ({said})", self.status)));
        }
        let init_failed =
            output.starts_with("[FATAL tini") || output.contains("): failed to exec pid1");
        match self.exit_code {
            _ if self.oom_killed => Ok(Ending::OutOfMemory),
            1.. if init_failed => {
                Err(setup(format!("{}; the image needs /bin/sh and tar", output.trim())))
            }
            code => Ok(Ending::Exited(code)),
        }
    }
}
