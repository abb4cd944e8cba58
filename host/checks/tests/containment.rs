//! The same programs under each back end, for real.
//!
//! Containers are tested when `LMP_TEST_IMAGE` names a local image that has `python3`. Every
//! program here ends by itself and takes little, so a sandbox that failed would harm nothing.
#![cfg(target_os = "linux")]

use std::io::{ErrorKind, Write};
use std::net::TcpListener;
use std::{env, fs};

use lmp_checks::{
    Backend, File, FileKind, Files, Limits, Mount, Outcome, Spec, Status, Unavailable, run,
};

const SMALL: Limits = Limits {
    memory_mib: 128,
    timeout_seconds: 60,
    cpus: 1,
    processes: 64,
    scratch_mib: 64,
    output_kib: 64,
};

fn bare() -> Spec {
    let (command, env, mounts) = Default::default();
    Spec { command, image: None, backend: None, env, mounts, limits: SMALL }
}

/// Declares each test once for bubblewrap and once for containers.
macro_rules! under_each_backend {
    ($($test:ident),* $(,)?) => {
        mod bubblewrap {
            $(#[test] fn $test() { super::Sandbox::bubblewrap().inspect(|sandbox| super::$test(sandbox)); })*
        }
        mod container {
            $(#[test] fn $test() { super::Sandbox::container().inspect(|sandbox| super::$test(sandbox)); })*
        }
    };
}

under_each_backend![
    a_test_suite_passes_then_fails,
    arguments_reach_the_program_untouched,
    only_the_copy_and_the_scratch_space_are_writable,
    what_can_be_written_is_bounded,
    the_copy_is_whole_whatever_its_size_and_names,
    a_mount_is_read_only_and_shows_nothing_beside_it,
    the_host_name_resolves,
    a_loopback_port_is_out_of_reach,
    there_are_no_privileges_and_nothing_is_inherited,
    forking_stops_at_the_limit,
    a_fork_bomb_is_ended_and_leaves_nothing,
    eating_memory_is_stopped,
    memory_counts_across_processes,
    a_check_may_ask_for_more_memory,
    a_hang_is_ended_and_leaves_nothing,
    a_daemon_does_not_outlive_the_command,
    output_is_bounded,
    a_missing_program_is_not_a_failing_check,
];

struct Sandbox(Spec);

impl Sandbox {
    fn bubblewrap() -> Option<Self> {
        lmp_tests::tool("bwrap")?;
        lmp_tests::tool("/usr/bin/python3")?;
        Some(Self(Spec { backend: Some(Backend::Bubblewrap), ..bare() }))
    }

    fn container() -> Option<Self> {
        static SAY_ONCE: std::sync::Once = std::sync::Once::new();
        let Ok(image) = env::var("LMP_TEST_IMAGE") else {
            SAY_ONCE.call_once(|| skip("containers, as LMP_TEST_IMAGE is not set"));
            return None;
        };
        let backend = env::var("LMP_TEST_ENGINE")
            .is_ok_and(|name| name == "podman")
            .then_some(Backend::Podman);
        Some(Self(Spec { image: Some(image), backend, ..bare() }))
    }

    fn command(&self, command: &[&str], limits: Limits, files: &Files) -> Outcome {
        let command = command.iter().map(|&word| word.into()).collect();
        run(&Spec { command, limits, ..self.0.clone() }, files)
    }

    fn python(&self, script: &str, limits: Limits) -> Outcome {
        self.command(&["python3", "-u", "-c", script], limits, &Files::default())
    }

    /// The script asserts what it finds.
    #[track_caller]
    fn holds(&self, script: &str) {
        ends(&self.python(script, SMALL), Status::Passed);
    }

    /// The script is run with a word in its command line that no other process has.
    fn python_leaves_nothing(&self, script: &str, limits: Limits) -> Outcome {
        let unique = tempfile::tempdir().unwrap();
        let mark = format!("mark-of-{}", unique.path().display());
        let outcome =
            self.command(&["python3", "-u", "-c", script, &mark], limits, &Files::default());
        let commands = fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .flat_map(|entry| fs::read(entry.path().join("cmdline")));
        let left =
            commands.filter(|command| String::from_utf8_lossy(command).contains(&mark)).count();
        assert_eq!(left, 0, "{outcome:#?}");
        outcome
    }
}

#[track_caller]
fn ends(outcome: &Outcome, status: Status) {
    assert_eq!(outcome.status, status, "{outcome:#?}");
}

/// An engine without cgroups says so, and then there is no limit to test.
fn lacks(outcome: &Outcome, limit: &str) -> bool {
    let said = format!("{limit}: the engine has no");
    let lacks = outcome.unenforced.iter().any(|line| line.starts_with(&said));
    if lacks {
        skip(&format!("this engine cannot limit {limit}"));
    }
    lacks
}

/// Straight to the stream, as the test runner hides what `eprintln!` prints.
fn skip(what: &str) {
    let _ = writeln!(std::io::stderr(), "SKIPPED: {what}");
}

fn seconds(timeout_seconds: u32) -> Limits {
    Limits { timeout_seconds, ..SMALL }
}

fn a_test_suite_passes_then_fails(sandbox: &Sandbox) {
    let suite = |source: &str| {
        let test = "import unittest\nfrom shop.price import total\nclass Total(unittest.TestCase):\n    \
                    def test_sum(self): self.assertEqual(total([1, 2]), 3)\n";
        let script = File::regular("#!/bin/sh\nexec python3 -m unittest\n");
        let files = [
            ("shop/price.py", File::regular(source)),
            ("test_price.py", File::regular(test)),
            ("run", File { kind: FileKind::Executable, ..script }),
        ];
        sandbox.command(&["./run"], SMALL, &Files::from_iter(files))
    };
    let passing = suite("def total(prices): return sum(prices)");
    ends(&passing, Status::Passed);
    assert!(passing.output.contains("Ran 1 test"), "{passing:#?}");

    let failing = suite("def total(prices): return max(prices)");
    ends(&failing, Status::Failed);
    assert_eq!(failing.exit_code, Some(1));
    assert!(failing.output.contains("2 != 3"), "{failing:#?}");
}

fn arguments_reach_the_program_untouched(sandbox: &Sandbox) {
    let command = ["printf", "<%s>", "a b", "$HOME", "; true", "", "--help"];
    let outcome = sandbox.command(&command, SMALL, &Files::default());
    assert_eq!(outcome.output, "<a b><$HOME><; true><><--help>", "{outcome:#?}");
}

fn only_the_copy_and_the_scratch_space_are_writable(sandbox: &Sandbox) {
    let files = Files::from_iter([("deep/old", File::regular("as it was"))]);
    let script = "
for path in ['/src/deep/old', '/src/deep/new', '/new', '/etc/new', '/dev/new', '/tmp/new']:
    try:
        open(path, 'w').write('changed')
        print(path)
    except OSError:
        pass
";
    let outcome = sandbox.command(&["python3", "-c", script], SMALL, &files);
    assert_eq!(outcome.output, "/src/deep/old\n/src/deep/new\n/tmp/new\n", "{outcome:#?}");
    assert_eq!(sandbox.command(&["cat", "deep/old"], SMALL, &files).output, "as it was");
}

fn what_can_be_written_is_bounded(sandbox: &Sandbox) {
    for folder in ["/src", "/tmp", "/dev/shm"] {
        let script = format!("open('{folder}/big', 'wb').write(bytes(8 << 20))");
        let outcome = sandbox.python(&script, Limits { scratch_mib: 4, ..SMALL });
        assert!(outcome.output.contains("No space left"), "{outcome:#?}");
        assert!(outcome.reason.unwrap().contains("limits.scratch-mib"));
    }
}

fn the_copy_is_whole_whatever_its_size_and_names(sandbox: &Sandbox) {
    let long = format!("{}/-ré sumé\n.txt", "folder".repeat(30));
    let files = Files::from_iter([
        ("big", File::regular(vec![b'x'; 3 << 20])),
        (long.as_str(), File::regular("found ")),
        ("link", File { kind: FileKind::Link, ..File::regular(&long) }),
    ]);
    let limits = Limits { scratch_mib: 1, ..SMALL };
    let outcome = sandbox.command(&["sh", "-c", "cat link; wc -c < big"], limits, &files);
    assert_eq!(outcome.output, "found 3145728\n", "{outcome:#?}");

    let astray = Files::from_iter([("../out", File::regular("")), ("z", File::regular(""))]);
    let status = sandbox.command(&["true"], SMALL, &astray).status;
    assert!(matches!(status, Status::Unavailable(Unavailable::Setup { .. })), "{status:?}");
}

fn a_mount_is_read_only_and_shows_nothing_beside_it(sandbox: &Sandbox) {
    // As a toolchain in a home folder, which the sandbox's user may not enter.
    let home = tempfile::tempdir().unwrap();
    let source = home.path().join("tools");
    fs::create_dir(&source).unwrap();
    fs::write(source.join("tool"), "here").unwrap();
    for (path, mode) in [(home.path(), 0o700), (&source, 0o777), (&source.join("tool"), 0o666)] {
        fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
    }
    fs::write(home.path().join("private"), "").unwrap();
    let mounts = ["/opt/home/tools", "/src/web/modules"]
        .map(|target| Mount { source: source.clone(), target: target.into() });
    let mounted = Sandbox(Spec { mounts: mounts.into(), ..sandbox.0.clone() });
    let script = "cat web/app web/modules/tool; ls /opt/home; ! touch web/modules/new 2>/dev/null";
    let files = Files::from_iter([("web/app", File::regular("app "))]);
    let outcome = mounted.command(&["sh", "-c", script], SMALL, &files);
    ends(&outcome, Status::Passed);
    assert_eq!(outcome.output, "app heretools\n");
    assert_eq!(fs::read_dir(&source).unwrap().count(), 1);
}

fn the_host_name_resolves(sandbox: &Sandbox) {
    sandbox
        .holds("import socket\nassert socket.gethostbyname(socket.gethostname()) == '127.0.0.1'");
}

fn a_loopback_port_is_out_of_reach(sandbox: &Sandbox) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    sandbox.holds(&format!(
        "
import socket
assert socket.socket().connect_ex(('127.0.0.1', {port})) != 0
own = socket.create_server(('localhost', 0))
socket.create_connection(own.getsockname())
"
    ));
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

fn there_are_no_privileges_and_nothing_is_inherited(sandbox: &Sandbox) {
    assert!(env::var_os("CARGO_MANIFEST_DIR").is_some());
    let outside = tempfile::NamedTempFile::new().unwrap();
    let _inheritable = rustix::io::dup(&outside).unwrap();
    let declared =
        Sandbox(Spec { env: [("GREETING".into(), "a=b c".into())].into(), ..sandbox.0.clone() });
    declared.holds(&format!(
        "
import os, sys
status = dict(line.split(':', 1) for line in open('/proc/self/status'))
assert int(status['CapEff'], 16) == int(status['CapPrm'], 16) == 0
assert int(status['NoNewPrivs']) == 1
assert os.getuid() == 65534
assert 'CARGO_MANIFEST_DIR' not in os.environ and os.environ['GREETING'] == 'a=b c'
assert not os.path.exists({:?})
assert sys.stdin.read() == ''
assert len(os.listdir('/proc/self/fd')) == 4, 'three streams, and this listing'
",
        outside.path()
    ));
}

fn forking_stops_at_the_limit(sandbox: &Sandbox) {
    let script = "
import os, time
made = 0
try:
    while made < 100:
        if os.fork() == 0:
            time.sleep(30)
            os._exit(0)
        made += 1
except BlockingIOError:
    pass
print(made)
";
    let outcome = sandbox.python_leaves_nothing(script, Limits { processes: 16, ..SMALL });
    if !lacks(&outcome, "processes") {
        assert!((12..16).contains(&outcome.output.trim().parse::<u32>().unwrap()), "{outcome:#?}");
    }
}

fn a_fork_bomb_is_ended_and_leaves_nothing(sandbox: &Sandbox) {
    // Every process keeps forking, but only six times with success: 64 at the very most.
    let script = "
import os, time
end, forks = time.time() + 30, 0
while time.time() < end:
    try:
        if forks < 6:
            os.fork()
            forks += 1
    except BlockingIOError:
        print('refused')
    time.sleep(0.05)
";
    let outcome = sandbox.python_leaves_nothing(script, Limits { processes: 8, ..seconds(5) });
    ends(&outcome, Status::TimedOut);
    assert!(outcome.output.contains("refused") || lacks(&outcome, "processes"), "{outcome:#?}");
}

const EAT_200_MIB: &str = "import time\nheld = b'x' * (200 << 20)\n";

fn eating_memory_is_stopped(sandbox: &Sandbox) {
    let outcome = sandbox.python_leaves_nothing(&format!("{EAT_200_MIB}time.sleep(15)"), SMALL);
    if !lacks(&outcome, "memory") {
        ends(&outcome, Status::OutOfMemory);
    }
}

fn memory_counts_across_processes(sandbox: &Sandbox) {
    let limits = Limits { memory_mib: 64, ..SMALL };
    let (fork, fill) = ("os.fork(); os.fork()", "held = b'x' * (24 << 20)");
    let shared =
        sandbox.python(&format!("import os, time\n{fill}\n{fork}\ntime.sleep(0.3)"), limits);
    ends(&shared, Status::Passed);
    let each = sandbox
        .python_leaves_nothing(&format!("import os, time\n{fork}\n{fill}\ntime.sleep(15)"), limits);
    if !lacks(&each, "memory") {
        ends(&each, Status::OutOfMemory);
    }
}

fn a_check_may_ask_for_more_memory(sandbox: &Sandbox) {
    let limits = Limits { memory_mib: 300, ..SMALL };
    ends(&sandbox.python(&format!("{EAT_200_MIB}time.sleep(0.2)"), limits), Status::Passed);
}

fn a_hang_is_ended_and_leaves_nothing(sandbox: &Sandbox) {
    let script = "
import os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
if os.fork() == 0:
    os.setsid()
time.sleep(30)
";
    let outcome = sandbox.python_leaves_nothing(script, seconds(2));
    ends(&outcome, Status::TimedOut);
    assert_eq!(outcome.exit_code, None);
}

fn a_daemon_does_not_outlive_the_command(sandbox: &Sandbox) {
    let script = "import os, time\nif os.fork() == 0:\n    os.setsid()\n    time.sleep(30)\n    print('alive')";
    let outcome = sandbox.python_leaves_nothing(script, SMALL);
    ends(&outcome, Status::Passed);
    assert_eq!(outcome.output, "");
}

fn output_is_bounded(sandbox: &Sandbox) {
    let script = "print('first')\nfor _ in range(160): print('x' * 65535)\nprint('last')";
    let outcome = sandbox.python(script, Limits { output_kib: 4, ..SMALL });
    assert_eq!(outcome.status, Status::Passed);
    assert!(outcome.output.starts_with("first\n") && outcome.output.ends_with("last\n"));
    assert!(outcome.output.len() < 4200);
    assert_eq!(outcome.omitted_bytes, (10 << 20) + 1);
}

fn a_missing_program_is_not_a_failing_check(sandbox: &Sandbox) {
    let files = Files::from_iter([("plain", File::regular("true"))]);
    let status = |command: &[&str]| sandbox.command(command, SMALL, &files).status;
    let missing: [&[&str]; 3] =
        [&["no-such-program"], &["sh", "-c", "no-such-runner -v"], &["python3", "-m", "no_runner"]];
    for command in missing {
        let status = status(command);
        assert!(matches!(status, Status::Unavailable(Unavailable::NoCommand(_))), "{status:?}");
    }
    let Status::Unavailable(cause) = status(&["./plain"]) else { panic!("it ran") };
    assert!(cause.to_string().contains("user 65534, who must be allowed"), "{cause}");
    assert_eq!(status(&["python3", "-c", "import no_library"]), Status::Failed);
    assert_eq!(status(&["sh", "-c", "exit 127"]), Status::Failed);
}

#[test]
fn bubblewrap_runs_the_systems_java() {
    let (Some(sandbox), Some(_)) = (Sandbox::bubblewrap(), lmp_tests::tool("/usr/bin/java")) else {
        return;
    };
    // It reads the security settings in /etc, as nearly every program does.
    let outcome = sandbox.command(
        &["keytool", "-list", "-cacerts", "-storepass", "changeit"],
        Limits { memory_mib: 1024, ..SMALL },
        &Files::default(),
    );
    ends(&outcome, Status::Passed);
}

#[test]
fn bubblewrap_keeps_a_check_on_its_cpus_and_its_memory_in_sight() {
    let Some(sandbox) = Sandbox::bubblewrap() else {
        return;
    };
    sandbox.holds(
        "
import os
def refused(call, *arguments):
    try:
        call(*arguments)
    except (OSError, MemoryError):
        return True
assert len(os.sched_getaffinity(0)) == 1
assert refused(os.sched_setaffinity, 0, range(os.cpu_count()))
assert refused(os.memfd_create, 'unmapped')
assert refused(bytes, 2 << 30)
",
    );
}

#[test]
fn a_declaration_that_would_lift_a_limit_or_pass_a_flag_is_refused() {
    let valid = Spec { command: vec!["true".into()], ..bare() };
    let mounting = |target: &str| {
        let mounts = vec![Mount { source: "/usr".into(), target: target.into() }];
        Spec { mounts, ..valid.clone() }
    };
    let files = Files::from_iter([("tests/a.py", File::regular(""))]);
    let specs = [
        mounting("/"),
        mounting("/src"),
        mounting("/src/tests"),
        mounting("/opt/../proc"),
        bare(),
        Spec { limits: Limits { scratch_mib: 0, ..SMALL }, ..valid.clone() },
        Spec { image: Some("--help".into()), backend: Some(Backend::Bubblewrap), ..valid.clone() },
        Spec { env: [("A=B".into(), String::new())].into(), ..valid.clone() },
        Spec { backend: Some(Backend::Docker), ..valid.clone() },
    ];
    for spec in specs {
        let status = run(&spec, &files).status;
        assert!(
            matches!(status, Status::Unavailable(Unavailable::BadSpec(_))),
            "{spec:?}: {status:?}"
        );
    }
}
