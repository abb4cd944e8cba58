//! bubblewrap: namespaces around this machine's own `/usr`.
//!
//! bubblewrap limits no resources, and most users can make no cgroup. So the sandbox is held just
//! before it starts the command, its first process is given limits that the rest inherit, and its
//! memory is watched from outside.

mod seccomp;
mod watch;

use std::io::{self, BufRead, BufReader, PipeReader, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use rustix::process::{Pid, Resource, geteuid, getrlimit, getuid};
use serde_json::Value;

use crate::limits::{Limits, OPEN_FILES, POLL, RESERVATION_HEADROOM};
use crate::process::{Capture, Running, ask};
use crate::{Backend, NOBODY, Outcome, SCRATCH, Spec, Status, Unavailable, WORKSPACE};
use watch::Sandbox;

/// bubblewrap takes numbered descriptors, and safe Rust can pass only the standard three. They
/// become its status (3), its go-ahead (4) and the output; the filter (5) is the file in `$0`.
const LAUNCHER: &str = r#"exec "$@" 3>&1 4<&0 5<"$0" 1>&2 </dev/null"#;

/// What programs need to start. The rest of `/etc` may hold credentials.
const SYSTEM: [&str; 9] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/localtime",
];

/// So that the command's own servers can be reached by name, and its user has one.
const ETC: [(&str, &str); 3] = [
    ("hosts", "127.0.0.1 localhost check\n::1 localhost\n"),
    ("passwd", "nobody:x:65534:65534::/tmp:/bin/sh\n"),
    ("group", "nogroup:x:65534:\n"),
];

pub(crate) fn run(spec: &Spec, folder: &Path) -> Result<Outcome, Unavailable> {
    let programs = Programs::find()?;
    let mut launch = launch(&programs, spec, folder).map_err(setup)?;
    let ending = launch.supervise(&programs, &spec.limits);
    let Launch { bwrap, output, .. } = launch;
    drop(bwrap);
    let output = output.finish();

    let (status, exit_code) = match ending.map_err(setup)? {
        Ending::Exited(0) => (Status::Passed, Some(0)),
        Ending::Exited(code) => (Status::Failed, Some(code)),
        Ending::Stopped(status) => (status, None),
        Ending::NeverStarted => return Err(explain(output.text.trim())),
    };
    Ok(Outcome {
        status,
        exit_code,
        output: output.text,
        omitted_bytes: output.omitted_bytes,
        backend: Some(Backend::Bubblewrap),
        image_id: None,
        unenforced: unenforced(),
        duration: Duration::ZERO,
    })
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
    _files: crate::Stage,
}

enum Ending {
    Exited(i32),
    Stopped(Status),
    NeverStarted,
}

fn launch(programs: &Programs, spec: &Spec, folder: &Path) -> io::Result<Launch> {
    let files = crate::Stage::new().map_err(io::Error::other)?;
    files.write("filter", &seccomp::filter()?, false).map_err(io::Error::other)?;
    for (name, text) in ETC {
        files.write(name, text.as_bytes(), false).map_err(io::Error::other)?;
    }

    let cpus = watch::choose_cpus(spec.limits.cpus)
        .ok_or_else(|| io::Error::other("/proc names no CPU to use"))?;
    let mut command = unprivileged(Path::new("/bin/sh"));
    command.args(["-c", LAUNCHER]).arg(files.path().join("filter"));
    command.arg(&programs.taskset).args(["-c", &cpus]).arg(&programs.bwrap);
    isolate(&mut command, spec, folder, files.path());

    // bubblewrap would hand on whatever files and sockets lmp inherited from its own parent.
    close_fds::set_fds_cloexec_threadsafe(3, &[]);
    let (status, stdout) = io::pipe()?;
    let (output, stderr) = io::pipe()?;
    let bwrap = Running(command.stdin(Stdio::piped()).stdout(stdout).stderr(stderr).spawn()?);
    let output = Capture::start(output, spec.limits.output_bytes())?;
    Ok(Launch { bwrap, status: BufReader::new(status), output, _files: files })
}

fn isolate(bwrap: &mut Command, spec: &Spec, folder: &Path, files: &Path) {
    let (nobody, scratch) = (NOBODY.to_string(), spec.limits.scratch_bytes().to_string());
    bwrap.args(["--json-status-fd", "3", "--block-fd", "4", "--seccomp", "5"]);
    bwrap.args(["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]);
    bwrap.args(["--uid", &nobody, "--gid", &nobody, "--hostname", "check"]);
    bwrap.args(["--new-session", "--die-with-parent"]);
    for path in SYSTEM {
        bwrap.args(["--ro-bind-try", path, path]);
    }
    for (name, _) in ETC {
        bwrap.arg("--ro-bind").arg(files.join(name)).arg(format!("/etc/{name}"));
    }
    bwrap.arg("--ro-bind").arg(folder).args([WORKSPACE, "--chdir", WORKSPACE]);
    bwrap.args(["--proc", "/proc", "--dev", "/dev"]);
    for path in [SCRATCH, "/dev/shm"] {
        bwrap.args(["--size", &scratch, "--tmpfs", path]);
    }
    // Both are tmpfs mounts with no size.
    bwrap.args(["--remount-ro", "/dev", "--remount-ro", "/"]);
    bwrap.args(["--clearenv", "--setenv", "PATH", "/usr/local/bin:/usr/bin:/bin"]);
    for (name, value) in spec.environment() {
        bwrap.args(["--setenv", name, value]);
    }
    bwrap.arg("--").args(&spec.command);
}

impl Launch {
    /// Whichever way this returns, dropping `sandbox` has ended every process in it.
    fn supervise(&mut self, programs: &Programs, limits: &Limits) -> io::Result<Ending> {
        let Some(first) = self.reported("child-pid")?.and_then(Pid::from_raw) else {
            return Ok(Ending::NeverStarted);
        };
        let Some(mut sandbox) = Sandbox::attach(first)? else {
            return Ok(Ending::NeverStarted);
        };
        if let Err(error) = restrict(&programs.prlimit, first, limits) {
            // A sandbox that has already failed can say why better than this error does.
            return if sandbox.is_gone() { Ok(Ending::NeverStarted) } else { Err(error) };
        }
        if let Some(mut go_ahead) = self.bwrap.0.stdin.take() {
            // If nothing reads it, the status says so below.
            let _ = go_ahead.write_all(b"\n");
        }

        let started = Instant::now();
        while self.bwrap.0.try_wait()?.is_none() {
            if sandbox.exceeds(limits.memory_bytes()) {
                return Ok(Ending::Stopped(Status::OutOfMemory));
            }
            if started.elapsed() >= limits.timeout() {
                return Ok(Ending::Stopped(Status::TimedOut));
            }
            thread::sleep(POLL);
        }
        drop(sandbox);
        // bubblewrap's own failures exit with 1, as a command's do, but report no exit code here.
        Ok(self.reported("exit-code")?.map_or(Ending::NeverStarted, Ending::Exited))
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
    if geteuid().is_root() || getuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

fn explain(complaint: &str) -> Unavailable {
    if complaint.starts_with("bwrap: execvp") {
        return Unavailable::NoCommand(complaint.into());
    }
    let cure = if complaint.contains("Unknown option") {
        "bubblewrap 0.8 or later is needed"
    } else if complaint.contains("source path") || complaint.contains("filter") {
        "the user `nobody` runs checks for root, and must be able to reach TMPDIR"
    } else {
        "unprivileged user namespaces must be allowed on this machine"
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
