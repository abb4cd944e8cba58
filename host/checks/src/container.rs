//! Docker and Podman, through their command lines.
//!
//! A container is created, started, inspected and removed in four steps. `run` would fold the
//! engine's failures and the command's into one exit code, and lose why a container was killed.

use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use crate::process::{self, spawn_merged};
use crate::{Backend, NOBODY, Outcome, SCRATCH, Spec, Status, Unavailable, WORKSPACE};

/// Runs the check on the first of `engines` that answers and has the image.
pub(crate) fn run(
    engines: &[Backend],
    image: &str,
    spec: &Spec,
    folder: &Path,
) -> Result<Outcome, Unavailable> {
    let mut cause = None;
    for &backend in engines {
        match Engine::with_image(backend, image) {
            Ok(engine) => return engine.run(spec, folder),
            // An engine that is installed has the more useful complaint.
            Err(Unavailable::NotInstalled { .. }) if cause.is_some() => {}
            Err(_) if matches!(cause, Some(Unavailable::NoImage { .. })) => {}
            Err(other) => cause = Some(other),
        }
    }
    Err(cause.unwrap_or_else(|| Unavailable::BadSpec("no engine is named".into())))
}

struct Engine {
    backend: Backend,
    info: Value,
    image_id: String,
}

impl Engine {
    fn with_image(backend: Backend, image: &str) -> Result<Self, Unavailable> {
        let engine = backend.name();
        // Unlike `info`, `version` fails in every release of Docker when no daemon answers.
        let info = ask(backend, ["version"])
            .and_then(|_| ask(backend, ["info", "--format", "{{json .}}"]));
        let info = info.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Unavailable::NotInstalled {
                program: engine,
                cure: "install it, or on Linux set `backend = \"bubblewrap\"` in the check",
            },
            _ => Unavailable::NoEngine { engine, detail: error.to_string() },
        })?;
        let image_id = ask(backend, ["image", "inspect", "--format", "{{.Id}}", image])
            .map_err(|_| Unavailable::NoImage { engine, image: image.into() })?;
        Ok(Self { backend, info: serde_json::from_str(&info).unwrap_or_default(), image_id })
    }

    fn run(&self, spec: &Spec, folder: &Path) -> Result<Outcome, Unavailable> {
        let backend = self.backend;
        let setup = |error: io::Error| Unavailable::Setup {
            backend: backend.name(),
            detail: error.to_string(),
        };
        let arguments = self.create_arguments(spec, folder).map_err(setup)?;
        let container = Container { backend, id: ask(backend, arguments).map_err(setup)? };

        let mut start = Command::new(backend.name());
        start.args(["start", "--attach", &container.id]);
        let (mut client, output) =
            spawn_merged(start, spec.limits.output_bytes()).map_err(setup)?;
        let state = match client.wait_for(spec.limits.timeout()).map_err(setup)? {
            Some(_) => Some(container.state().map_err(setup)?),
            None => None,
        };
        // Killing the client would leave the container running.
        drop(container);
        drop(client);
        let output = output.finish();

        let (status, exit_code) = match state {
            Some(state) => state.verdict(backend, &output.text)?,
            None => (Status::TimedOut, None),
        };
        Ok(Outcome {
            status,
            exit_code,
            output: output.text,
            omitted_bytes: output.omitted_bytes,
            backend: Some(backend),
            image_id: Some(format!("sha256:{}", self.image_id.trim_start_matches("sha256:"))),
            unenforced: Resource::ALL
                .into_iter()
                .filter(|&resource| !self.enforces(resource))
                .map(|resource| {
                    format!("{}: the engine has no cgroup controller for it", resource.limit())
                })
                .collect(),
            duration: Duration::ZERO,
        })
    }

    fn create_arguments(&self, spec: &Spec, folder: &Path) -> io::Result<Vec<String>> {
        let limits = &spec.limits;
        let folder =
            folder.to_str().ok_or_else(|| io::Error::other("the folder's path is not UTF-8"))?;
        let mut arguments = Vec::from(
            [
                "create",
                "--pull=never",
                "--init",
                "--read-only",
                "--network=none",
                "--cap-drop=ALL",
                "--security-opt=no-new-privileges",
                "--log-driver=none",
                "--no-healthcheck",
                "--label=lmp-check",
            ]
            .map(String::from),
        );
        arguments.extend([
            format!("--user={NOBODY}:{NOBODY}"),
            // The option is a CSV record, and a path may hold a comma.
            format!(
                "--mount=type=bind,\"src={}\",dst={WORKSPACE},readonly",
                folder.replace('"', "\"\"")
            ),
            format!("--workdir={WORKSPACE}"),
            // Compilers run what they build there.
            format!(
                "--tmpfs={SCRATCH}:rw,exec,nosuid,nodev,mode=1777,size={}",
                limits.scratch_bytes()
            ),
            format!("--shm-size={}", limits.scratch_bytes()),
        ]);
        if self.backend == Backend::Podman {
            // Podman alone passes on proxy variables, and adds writable mounts to a read-only root.
            arguments.extend(["--http-proxy=false", "--read-only-tmpfs=false"].map(String::from));
        }
        // An engine refuses some limits that it cannot enforce, and more CPUs than it has.
        let cpus = self.info["NCPU"].as_u64().or(self.info["host"]["cpus"].as_u64());
        let cpus = cpus.unwrap_or(u64::MAX).clamp(1, limits.cpus.into());
        arguments.extend(
            Resource::ALL.into_iter().filter(|&resource| self.enforces(resource)).map(|resource| {
                match resource {
                    Resource::Memory => format!("--memory={}", limits.memory_bytes()),
                    Resource::Swap => format!("--memory-swap={}", limits.memory_bytes()),
                    Resource::Processes => format!("--pids-limit={}", limits.processes),
                    Resource::Cpus => format!("--cpus={cpus}"),
                }
            }),
        );
        arguments.extend(spec.environment().map(|(name, value)| format!("--env={name}={value}")));
        // By its id, so that the evidence names the image that ran even if the tag has moved.
        arguments.extend(["--entrypoint=".into(), self.image_id.clone()]);
        arguments.extend(spec.command.iter().cloned());
        Ok(arguments)
    }

    /// A `docker` may be Podman under another name, so both forms of `info` are read.
    fn enforces(&self, resource: Resource) -> bool {
        let (docker_flag, controller) = match resource {
            Resource::Memory => ("MemoryLimit", "memory"),
            Resource::Swap => ("SwapLimit", "memory"),
            Resource::Processes => ("PidsLimit", "pids"),
            Resource::Cpus => ("CpuCfsQuota", "cpu"),
        };
        let controllers = self.info["host"]["cgroupControllers"].as_array();
        self.info[docker_flag] == true
            || controllers.is_some_and(|all| all.iter().any(|name| name == controller))
    }
}

#[derive(Clone, Copy)]
enum Resource {
    Memory,
    Swap,
    Processes,
    Cpus,
}

impl Resource {
    const ALL: [Self; 4] = [Self::Memory, Self::Swap, Self::Processes, Self::Cpus];

    fn limit(self) -> &'static str {
        match self {
            Self::Memory => "memory",
            Self::Swap => "swap",
            Self::Processes => "processes",
            Self::Cpus => "cpus",
        }
    }
}

/// Removed, with its processes, when dropped.
struct Container {
    backend: Backend,
    id: String,
}

impl Container {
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

impl State {
    fn verdict(
        &self,
        backend: Backend,
        output: &str,
    ) -> Result<(Status, Option<i32>), Unavailable> {
        // A container that never started, or that still runs, has the exit code 0.
        if !matches!(self.status.as_str(), "exited" | "stopped") || !self.error.is_empty() {
            let said = if self.error.is_empty() { output.trim() } else { &self.error };
            let detail = format!("the container is {} ({said})", self.status);
            return Err(Unavailable::Setup { backend: backend.name(), detail });
        }
        let init_failed =
            output.starts_with("[FATAL tini") || output.contains("): failed to exec pid1");
        match self.exit_code {
            _ if self.oom_killed => Ok((Status::OutOfMemory, None)),
            0 => Ok((Status::Passed, Some(0))),
            _ if init_failed => Err(Unavailable::NoCommand(output.trim().into())),
            code => Ok((Status::Failed, Some(code))),
        }
    }
}

fn ask(
    backend: Backend,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
) -> io::Result<String> {
    let mut client = Command::new(backend.name());
    client.args(arguments);
    process::ask(client)
}
