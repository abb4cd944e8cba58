//! bubblewrap: namespaces around this machine's own `/usr`.
//!
//! bubblewrap limits no resources, and most users can make no cgroup. So the sandbox is held just
//! before it starts the command, its first process is given limits that the rest inherit, and its
//! memory is watched from outside.

mod arguments;
mod seccomp;
mod setup;
mod watch;

use std::io::{self, BufRead, BufReader, PipeReader, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs, thread};

use rustix::process::{Pid, Resource, getrlimit};
use serde_json::Value;

use crate::files::Files;
use crate::limits::{Limits, OPEN_FILES, POLL, RESERVATION_HEADROOM};
use crate::outcome::{Ending, Finished, Unavailable};
use crate::process::{Capture, Running, ask};
use crate::spec::{Backend, NOBODY, Spec};
use setup::{Setup, is_root};
use watch::Sandbox;

/// bubblewrap takes numbered descriptors, and safe Rust can pass only the standard three. They
/// become its status (3), its go-ahead (4), which the files follow, and the output; the filter (5)
/// is the file in `$0`.
const LAUNCHER: &str = r#"exec "$@" 3>&1 4<&0 5<"$0" 1>&2"#;

/// Mounts each pair of arguments up to `--`, then runs the rest.
const RELAY: &str =
    r#"while [ "$1" != -- ]; do mount --rbind "$1" "$2" || exit; shift 2; done; shift; exec "$@""#;

pub(crate) fn run(spec: &Spec, files: &Files) -> Result<Finished, Unavailable> {
    let programs = Programs::find()?;
    let folder = Setup::new(&spec.mounts).map_err(setup)?;
    let mut launch = launch(&programs, spec, files, &folder).map_err(setup)?;
    let ending = launch.supervise(&programs, &spec.limits, files, folder);
    let Launch { bwrap, output, .. } = launch;
    drop(bwrap);
    let output = output.finish();
    let Some(ending) = ending.map_err(setup)? else { return Err(explain(output.text.trim())) };
    let backend = Backend::Bubblewrap;
    Ok(Finished { ending, output, backend, image_id: None, unenforced: unenforced() })
}

fn unenforced() -> Vec<String> {
    let memory = "memory: measured 100 times a second, not capped by the kernel; \
                  pages that no process maps are not counted";
    let processes = (!watch::counts_processes_per_namespace())
        .then_some("processes: needs Linux 5.14 or later");
    [memory].into_iter().chain(processes).map(String::from).collect()
}

struct Programs {
    bwrap: PathBuf,
    prlimit: PathBuf,
    taskset: PathBuf,
}

impl Programs {
    fn find() -> Result<Self, Unavailable> {
        let find =
            |program, cure| on_path(program).ok_or(Unavailable::NotInstalled { program, cure });
        Ok(Self {
            bwrap: find(
                "bwrap",
                "install the bubblewrap package, or give the check an `image` for Docker or Podman",
            )?,
            prlimit: find("prlimit", "install the util-linux package")?,
            taskset: find("taskset", "install the util-linux package")?,
        })
    }
}

struct Launch {
    bwrap: Running,
    status: BufReader<PipeReader>,
    output: Capture,
}

fn launch(programs: &Programs, spec: &Spec, files: &Files, setup: &Setup) -> io::Result<Launch> {
    let cpus = watch::choose_cpus(spec.limits.cpus)
        .ok_or_else(|| io::Error::other("/proc names no CPU to use"))?;
    let mut command = shell(setup);
    command.args(["-c", LAUNCHER]).arg(setup.filter());
    command.arg(&programs.taskset).args(["-c", &cpus]).arg(&programs.bwrap);
    arguments::isolate(&mut command, spec, files, setup);

    // bubblewrap would hand on whatever files and sockets lmp inherited from its own parent.
    close_fds::set_fds_cloexec_threadsafe(3, &[]);
    let (status, stdout) = io::pipe()?;
    let (output, stderr) = io::pipe()?;
    let bwrap = Running(command.stdin(Stdio::piped()).stdout(stdout).stderr(stderr).spawn()?);
    let output = Capture::start(output, spec.limits.transcript_bytes())?;
    Ok(Launch { bwrap, status: BufReader::new(status), output })
}

/// An unprivileged shell that can reach every mount. Relays are mounted in a namespace of its own.
fn shell(setup: &Setup) -> Command {
    if setup.relays().is_empty() {
        return unprivileged(Path::new("/bin/sh"));
    }
    let mut command = Command::new("unshare");
    command.env_clear().env("PATH", "/usr/bin:/bin").current_dir("/");
    command.args(["--mount", "/bin/sh", "-c", RELAY, "sh"]);
    for (hidden, relay) in setup.relays() {
        command.arg(hidden).arg(relay);
    }
    command.args(["--", "setpriv", "--clear-groups"]);
    command.args([format!("--reuid={NOBODY}"), format!("--regid={NOBODY}")]).arg("/bin/sh");
    command
}

impl Launch {
    /// `None` if the sandbox never started. Whichever way this returns, dropping `sandbox` has
    /// ended every process in it.
    fn supervise(
        &mut self,
        programs: &Programs,
        limits: &Limits,
        files: &Files,
        setup: Setup,
    ) -> io::Result<Option<Ending>> {
        let Some(first) = self.reported("child-pid")?.and_then(Pid::from_raw) else {
            return Ok(None);
        };
        let Some(mut sandbox) = Sandbox::attach(first)? else { return Ok(None) };
        // All is mounted by now, so that a kill of lmp from here on leaves nothing on disk.
        drop(setup);
        if let Err(error) = restrict(&programs.prlimit, first, limits) {
            // A sandbox that has already failed can say why better than this error does.
            return if sandbox.is_gone() { Ok(None) } else { Err(error) };
        }
        if let Some(mut input) = self.bwrap.0.stdin.take() {
            // The go-ahead. If nothing reads it, the status says so below.
            let _ = input.write_all(b"\n");
            files.send(input)?;
        }

        let started = Instant::now();
        while self.bwrap.0.try_wait()?.is_none() {
            if sandbox.exceeds(limits.memory_bytes()) {
                return Ok(Some(Ending::OutOfMemory));
            }
            if started.elapsed() >= limits.timeout() {
                return Ok(Some(Ending::TimedOut));
            }
            thread::sleep(POLL);
        }
        drop(sandbox);
        // bubblewrap's own failures exit with 1, as a command's do, but report no exit code here.
        Ok(self.reported("exit-code")?.map(Ending::Exited))
    }

    /// The next number that bubblewrap reports under `key`, or `None` if it ends without one.
    fn reported(&mut self, key: &str) -> io::Result<Option<i32>> {
        for line in (&mut self.status).lines() {
            let report: Value = serde_json::from_str(&line?)?;
            if let Some(number) = report[key].as_i64() {
                return Ok(i32::try_from(number).ok());
            }
        }
        Ok(None)
    }
}

/// Through `prlimit` as the sandbox's own user: root often lacks the capability to do it directly.
fn restrict(prlimit: &Path, first: Pid, limits: &Limits) -> io::Result<()> {
    let pid = first.as_raw_nonzero();
    let mut lowered = vec![
        ("data", Resource::Data, limits.memory_bytes() + RESERVATION_HEADROOM),
        ("nofile", Resource::Nofile, OPEN_FILES),
        ("core", Resource::Core, 0),
    ];
    if watch::counts_processes_per_namespace() {
        // One more for bubblewrap's own first process.
        lowered.push(("nproc", Resource::Nproc, u64::from(limits.processes) + 1));
    }
    let mut command = unprivileged(prlimit);
    command.arg(format!("--pid={pid}"));
    for (name, resource, value) in lowered {
        let value = value.min(getrlimit(resource).maximum.unwrap_or(u64::MAX));
        command.arg(format!("--{name}={value}:{value}"));
    }
    // Should the machine run short of memory all the same, the check goes first.
    let _ = fs::write(format!("/proc/{pid}/oom_score_adj"), "1000");
    ask(command).map(drop)
}

/// The kernel exempts root from the process limit, in whatever namespace.
fn unprivileged(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().current_dir("/");
    if is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

fn explain(complaint: &str) -> Unavailable {
    let cure = if complaint.contains("Unknown option") {
        "bubblewrap 0.8 or later is needed"
    } else if complaint.starts_with("unshare:") || complaint.starts_with("mount:") {
        "root may not mount here, so put the check's `mounts` where the user `nobody` can reach them"
    } else if complaint.contains("source path") || complaint.contains("filter") {
        "the user `nobody` runs checks for root, and must be able to reach TMPDIR"
    } else {
        "unprivileged user namespaces must be allowed on this machine; on Ubuntu 24.04 and later, \
         run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"
    };
    setup(io::Error::other(format!("{complaint}; {cure}")))
}

fn setup(error: io::Error) -> Unavailable {
    Unavailable::Setup { backend: Backend::Bubblewrap.name(), detail: error.to_string() }
}

/// A relative entry of `PATH` would be a folder of the workspace that is being judged.
fn on_path(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(program))
        .find(|path| path.is_absolute() && path.is_file())
}
