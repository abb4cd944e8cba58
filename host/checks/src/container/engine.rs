//! An engine that answers and has the image, and what it says it can do.

use std::ffi::OsStr;
use std::io;
use std::process::Command;

use serde_json::Value;

use crate::outcome::Unavailable;
use crate::process;
use crate::spec::Backend;

pub(super) struct Engine {
    pub backend: Backend,
    pub image_id: String,
    /// The paths of the image's `VOLUME`s.
    pub volumes: Vec<String>,
    info: Value,
}

impl Engine {
    pub fn with_image(backend: Backend, image: &str) -> Result<Self, Unavailable> {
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
        let unreadable = |detail: String| Unavailable::Setup { backend: engine, detail };
        let config = ask(backend, ["image", "inspect", "--format", "{{json .Config}}", &image_id])
            .map_err(|error| unreadable(error.to_string()))?;
        let config: Value = serde_json::from_str(&config).unwrap_or_default();
        let volumes = config["Volumes"].as_object().into_iter().flat_map(|all| all.keys().cloned());
        let info = serde_json::from_str(&info).unwrap_or_default();
        Ok(Self { backend, image_id, volumes: volumes.collect(), info })
    }

    /// A `docker` may be Podman under another name, whose `info` has another form.
    pub fn is_podman(&self) -> bool {
        self.backend == Backend::Podman || self.info["host"].is_object()
    }

    pub fn cpus(&self) -> Option<u64> {
        self.info["NCPU"].as_u64().or(self.info["host"]["cpus"].as_u64())
    }

    pub fn unenforced(&self) -> Vec<String> {
        let lacking = Resource::ALL.into_iter().filter(|&resource| !self.enforces(resource));
        let why = "the engine has no cgroup controller for it";
        lacking.map(|resource| format!("{}: {why}", resource.limit())).collect()
    }

    pub fn enforces(&self, resource: Resource) -> bool {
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
pub(super) enum Resource {
    Memory,
    Swap,
    Processes,
    Cpus,
}

impl Resource {
    pub const ALL: [Self; 4] = [Self::Memory, Self::Swap, Self::Processes, Self::Cpus];

    fn limit(self) -> &'static str {
        match self {
            Self::Memory => "memory",
            Self::Swap => "swap",
            Self::Processes => "processes",
            Self::Cpus => "cpus",
        }
    }
}

pub(super) fn ask(
    backend: Backend,
    arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
) -> io::Result<String> {
    let mut client = Command::new(backend.name());
    client.args(arguments);
    process::ask(client)
}
