//! The same programs under each back end, for real.
//!
//! Containers are tested when `LMP_TEST_IMAGE` names a local image that has `python3`. Every
//! program here ends by itself and takes little, so a sandbox that failed would harm nothing.
#![cfg(target_os = "linux")]

use std::io::{ErrorKind, Write};
use std::net::TcpListener;
use std::{env, fs};

use lmp_checks::{Backend, Limits, Outcome, Spec, Stage, Status, Unavailable, run};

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
    only_the_scratch_space_is_writable,
    the_scratch_space_is_bounded,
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
        Some(Self(Spec { backend: Some(Backend::Bubblewrap), ..Spec::default() }))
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
        Some(Self(Spec { image: Some(image), backend, ..Spec::default() }))
    }

    fn command(&self, command: &[&str], limits: Limits, stage: &Stage) -> Outcome {
        let command = command.iter().map(|&word| word.into()).collect();
        run(&Spec { command, limits, ..self.0.clone() }, stage.path())
    }

    fn python(&self, script: &str, limits: Limits) -> Outcome {
        self.command(&["python3", "-u", "-c", script], limits, &Stage::new().unwrap())
    }

    /// The script asserts what it finds.
    #[track_caller]
    fn holds(&self, script: &str) {
        ends(&self.python(script, Limits::default()), Status::Passed);
    }

    /// The script is run with a word in its command line that no other process has.
    fn python_leaves_nothing(&self, script: &str, limits: Limits) -> Outcome {
        let stage = Stage::new().unwrap();
        let mark = format!("mark-of-{}", stage.path().display());
        let outcome = self.command(&["python3", "-u", "-c", script, &mark], limits, &stage);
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
    Limits { timeout_seconds, ..Limits::default() }
}

fn a_test_suite_passes_then_fails(sandbox: &Sandbox) {
    let suite = |source: &str| {
        let stage = Stage::new().unwrap();
        stage.write("shop/price.py", source.as_bytes(), false).unwrap();
        let test = "import unittest\nfrom shop.price import total\nclass Total(unittest.TestCase):\n    \
                    def test_sum(self): self.assertEqual(total([1, 2]), 3)\n";
        stage.write("test_price.py", test.as_bytes(), false).unwrap();
        stage.write("run", b"#!/bin/sh\nexec python3 -m unittest\n", true).unwrap();
        sandbox.command(&["./run"], Limits::default(), &stage)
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
    let outcome = sandbox.command(&command, Limits::default(), &Stage::new().unwrap());
    assert_eq!(outcome.output, "<a b><$HOME><; true><><--help>", "{outcome:#?}");
}

fn only_the_scratch_space_is_writable(sandbox: &Sandbox) {
    let stage = Stage::new().unwrap();
    stage.write("kept", b"as it was", false).unwrap();
    // So that it is the mount that refuses, and not the file's mode.
    fs::set_permissions(
        stage.path().join("kept"),
        std::os::unix::fs::PermissionsExt::from_mode(0o666),
    )
    .unwrap();
    let script = "
for path in ['/src/kept', '/src/new', '/new', '/etc/new', '/dev/new', '/tmp/new']:
    try:
        open(path, 'w').write('changed')
        print(path)
    except OSError:
        pass
";
    let outcome = sandbox.command(&["python3", "-c", script], Limits::default(), &stage);
    assert_eq!(outcome.output, "/tmp/new\n", "{outcome:#?}");
    assert_eq!(fs::read(stage.path().join("kept")).unwrap(), b"as it was");
    assert_eq!(fs::read_dir(stage.path()).unwrap().count(), 1);
}

fn the_scratch_space_is_bounded(sandbox: &Sandbox) {
    for folder in ["/tmp", "/dev/shm"] {
        let script = format!("open('{folder}/big', 'wb').write(bytes(8 << 20))");
        let outcome = sandbox.python(&script, Limits { scratch_mib: 4, ..Limits::default() });
        assert!(outcome.output.contains("No space left"), "{outcome:#?}");
    }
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
    let outcome =
        sandbox.python_leaves_nothing(script, Limits { processes: 16, ..Limits::default() });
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
    let outcome =
        sandbox.python_leaves_nothing(&format!("{EAT_200_MIB}time.sleep(15)"), Limits::default());
    if !lacks(&outcome, "memory") {
        ends(&outcome, Status::OutOfMemory);
    }
}

fn memory_counts_across_processes(sandbox: &Sandbox) {
    let limits = Limits { memory_mib: 64, ..Limits::default() };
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
    let limits = Limits { memory_mib: 300, ..Limits::default() };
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
    let outcome = sandbox.python_leaves_nothing(script, Limits::default());
    ends(&outcome, Status::Passed);
    assert_eq!(outcome.output, "");
}

fn output_is_bounded(sandbox: &Sandbox) {
    let script = "print('first')\nfor _ in range(160): print('x' * 65535)\nprint('last')";
    let outcome = sandbox.python(script, Limits { output_kib: 4, ..Limits::default() });
    assert_eq!(outcome.status, Status::Passed);
    assert!(outcome.output.starts_with("first\n") && outcome.output.ends_with("last\n"));
    assert!(outcome.output.len() < 4200);
    assert_eq!(outcome.omitted_bytes, (10 << 20) + 11 - 4096);
}

fn a_missing_program_is_not_a_failing_check(sandbox: &Sandbox) {
    let outcome = sandbox.command(&["no-such-program"], Limits::default(), &Stage::new().unwrap());
    assert!(
        matches!(outcome.status, Status::Unavailable(Unavailable::NoCommand(_))),
        "{outcome:#?}"
    );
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
    let valid = Spec { command: vec!["true".into()], ..Spec::default() };
    let specs = [
        Spec::default(),
        Spec { limits: Limits { scratch_mib: 0, ..Limits::default() }, ..valid.clone() },
        Spec { image: Some("--help".into()), backend: Some(Backend::Bubblewrap), ..valid.clone() },
        Spec { env: [("A=B".into(), String::new())].into(), ..valid.clone() },
        Spec { backend: Some(Backend::Docker), ..valid },
    ];
    for spec in specs {
        let status = run(&spec, Stage::new().unwrap().path()).status;
        assert!(
            matches!(status, Status::Unavailable(Unavailable::BadSpec(_))),
            "{spec:?}: {status:?}"
        );
    }
}
