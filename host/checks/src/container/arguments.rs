//! The command line of `docker create` and `podman create`.

use std::collections::BTreeSet;
use std::io;
use std::process::Command;

use super::engine::{Engine, Resource};
use crate::entry;
use crate::files::Files;
use crate::spec::{HOSTNAME, Mount, NOBODY, SCRATCH, Spec, WORKSPACE, is_within};

const LOCKED_DOWN: [&str; 11] = [
    "create",
    "--pull=never",
    "--init",
    "--interactive",
    "--read-only",
    "--network=none",
    "--cap-drop=ALL",
    "--security-opt=no-new-privileges",
    "--log-driver=none",
    "--no-healthcheck",
    "--label=lmp-check",
];

/// Docker's client adds these, in both cases and with their passwords, from its configuration.
const PROXIES: [&str; 5] = ["HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "NO_PROXY", "ALL_PROXY"];

pub(super) fn create(engine: &Engine, spec: &Spec, files: &Files) -> io::Result<Command> {
    let mut client = Command::new(engine.backend.name());
    client.args(LOCKED_DOWN).arg(format!("--user={NOBODY}:{NOBODY}"));
    client.args([format!("--hostname={HOSTNAME}"), format!("--workdir={WORKSPACE}")]);
    client.args(writable(engine, spec, files));
    for mount in &spec.mounts {
        client.arg(bind(mount)?);
    }
    if !spec.mounts.is_empty() {
        // SELinux would refuse the user's folders, and labelling them would change them for good.
        client.arg("--security-opt=label=disable");
    }
    if engine.is_podman() {
        // It passes on proxy variables, and adds writable mounts to a read-only root.
        client.args(["--http-proxy=false", "--read-only-tmpfs=false"]);
    } else {
        // A name with no value, which the client's own environment lacks, is left unset.
        let names = PROXIES.into_iter().flat_map(|name| [name.to_owned(), name.to_lowercase()]);
        for name in names.filter(|name| !spec.env.contains_key(name)) {
            client.arg(format!("--env={name}")).env_remove(name);
        }
    }
    client.args(resources(engine, spec, files));
    client.args(spec.environment().map(|(name, value)| format!("--env={name}={value}")));
    // By its id, so that the evidence names the image that ran even if the tag has moved.
    client.args(["--entrypoint=", &engine.image_id]).args(entry::command(spec, true));
    Ok(client)
}

/// Every place that can be written, each a bounded tmpfs. Compilers run what they build there.
fn writable(engine: &Engine, spec: &Spec, files: &Files) -> Vec<String> {
    let scratch = spec.limits.scratch_bytes();
    // Podman takes no owner, and would copy in what the image has there.
    let owned = match engine.is_podman() {
        true => "mode=1777,notmpcopyup".to_owned(),
        false => format!("uid={NOBODY},mode=755"),
    };
    let mut arguments = vec![
        format!("--tmpfs={SCRATCH}:rw,exec,nosuid,nodev,mode=1777,size={scratch}"),
        match engine.is_podman() {
            true => format!("--tmpfs=/dev/shm:rw,nosuid,nodev,mode=1777,size={scratch}"),
            false => format!("--shm-size={scratch}"),
        },
    ];
    arguments.extend(own_folders(engine, spec).iter().map(|path| {
        let size = if is_within(path, WORKSPACE) { spec.workspace_bytes(files) } else { scratch };
        format!("--tmpfs={path}:rw,exec,nosuid,nodev,{owned},size={size}")
    }));
    arguments
}

/// The workspace; the image's volumes, which would be on the host's disk and hide what is under
/// them; and the folders that lead to a volume or a mount, which the engine would make as root.
fn own_folders(engine: &Engine, spec: &Spec) -> BTreeSet<String> {
    let absolute = |path: &String| {
        let parts = path.split('/').filter(|part| !matches!(*part, "" | "."));
        parts.flat_map(|part| ["/", part]).collect::<String>()
    };
    let mut folders: BTreeSet<_> = engine.volumes.iter().map(absolute).collect();
    let targets: Vec<_> = spec.mounts.iter().map(|mount| mount.target.clone()).collect();
    let leading: Vec<_> = (folders.iter().chain(&targets))
        .flat_map(|path| path.match_indices('/').map(move |(at, _)| path[..at].to_owned()))
        .filter(|folder| is_within(folder, WORKSPACE) || is_within(folder, SCRATCH))
        .collect();
    folders.extend(leading);
    folders.insert(WORKSPACE.to_owned());
    folders.retain(|folder| {
        !["", SCRATCH, "/dev/shm"].contains(&folder.as_str()) && !targets.contains(folder)
    });
    folders
}

fn bind(mount: &Mount) -> io::Result<String> {
    let source = mount.source.to_str();
    let source = source.ok_or_else(|| io::Error::other("a mount's path is not UTF-8"))?;
    // The option is a CSV record, and a path may hold a comma.
    let [source, target] = [source, &mount.target].map(|path| path.replace('"', "\"\""));
    Ok(format!("--mount=type=bind,\"src={source}\",\"dst={target}\",readonly"))
}

/// An engine refuses some limits that it cannot enforce, and more CPUs than it has.
fn resources(engine: &Engine, spec: &Spec, files: &Files) -> Vec<String> {
    let limits = &spec.limits;
    let cpus = engine.cpus().unwrap_or(u64::MAX).clamp(1, limits.cpus.into());
    // A tmpfs counts as memory, and the copy is not the command's doing.
    let copy: u64 = files.iter().map(|(_, file)| file.bytes.len() as u64).sum();
    let memory = limits.memory_bytes() + (copy >> 20 << 20);
    let enforced = Resource::ALL.into_iter().filter(|&resource| engine.enforces(resource));
    enforced
        .map(|resource| match resource {
            Resource::Memory => format!("--memory={memory}"),
            Resource::Swap => format!("--memory-swap={memory}"),
            Resource::Processes => format!("--pids-limit={}", limits.processes),
            Resource::Cpus => format!("--cpus={cpus}"),
        })
        .collect()
}
