//! What a check may use, and the bounds that this crate sets for itself.

use std::time::Duration;

/// What a check may use. The defaults belong to its declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// For all of the check's processes together.
    pub memory_mib: u32,
    pub timeout_seconds: u32,
    pub cpus: u32,
    /// Threads count too, as the kernel does not tell them apart.
    pub processes: u32,
    pub scratch_mib: u32,
    /// Output past this is read and dropped, so that a talkative command still finishes.
    pub output_kib: u32,
}

impl Limits {
    /// To Docker and to tmpfs, 0 means "no limit".
    pub(crate) fn validate(&self) -> Result<(), String> {
        let named = [
            ("memory-mib", self.memory_mib),
            ("timeout-seconds", self.timeout_seconds),
            ("cpus", self.cpus),
            ("processes", self.processes),
            ("scratch-mib", self.scratch_mib),
            ("output-kib", self.output_kib),
        ];
        match named.iter().find(|(_, value)| *value == 0) {
            Some((name, _)) => Err(format!("the limit `{name}` must be at least 1")),
            None => Ok(()),
        }
    }

    pub(crate) fn memory_bytes(&self) -> u64 {
        u64::from(self.memory_mib) << 20
    }

    pub(crate) fn scratch_bytes(&self) -> u64 {
        u64::from(self.scratch_mib) << 20
    }

    pub(crate) fn output_bytes(&self) -> usize {
        (self.output_kib as usize).saturating_mul(1024)
    }

    pub(crate) fn transcript_bytes(&self) -> usize {
        self.output_bytes().max(TRANSCRIPT_BYTES)
    }

    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.into())
    }
}

/// How often a running check is looked at. One core fills about 20 MB of memory in this time.
pub(crate) const POLL: Duration = Duration::from_millis(10);

/// For an engine to answer, or a sandbox to come up or go down. One that hangs must not hang lmp.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// A container ends itself this long after its time limit: late enough for lmp to be first.
pub(crate) const GRACE: Duration = Duration::from_secs(5);

/// How much output is read for test results, however little is kept: a large suite's JUnit XML.
pub(crate) const TRANSCRIPT_BYTES: usize = 16 << 20;

/// A file in a tmpfs takes whole pages, which have 64 KiB on some ARM machines.
pub(crate) const PAGE_BYTES: u64 = 64 << 10;

/// For an engine's answers: `docker info` is about 10 KB.
pub(crate) const ANSWER_BYTES: usize = 1 << 20;

/// What one process may reserve on top of the memory limit before the kernel refuses it. Runtimes
/// reserve heaps and thread stacks that they never touch: Node about 100 MB, a JVM several hundred.
#[cfg(target_os = "linux")]
pub(crate) const RESERVATION_HEADROOM: u64 = 1 << 30;

/// Per process. Bounds the pipe and socket buffers that the kernel holds for a check.
#[cfg(target_os = "linux")]
pub(crate) const OPEN_FILES: u64 = 1024;
