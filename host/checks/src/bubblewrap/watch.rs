//! A running sandbox, seen from outside through `/proc`.

use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, io, thread};

use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};

use crate::limits::{PATIENCE, POLL};

/// Dropping it kills the first process of the sandbox, upon which the kernel kills the rest.
pub(super) struct Sandbox {
    first: OwnedFd,
    /// The first process, in this machine's `/proc`.
    entry: PathBuf,
    was_over: bool,
}

impl Sandbox {
    /// Waits until the sandbox's own `/proc` can be read. `None` if the sandbox fails before that.
    pub fn attach(first: Pid) -> io::Result<Option<Self>> {
        let sandbox = match pidfd_open(first, PidfdFlags::empty()) {
            Ok(handle) => Self {
                first: handle,
                entry: format!("/proc/{}", first.as_raw_nonzero()).into(),
                was_over: false,
            },
            Err(Errno::SRCH) => return Ok(None),
            Err(error) => return Err(error.into()),
        };
        let ours = fs::metadata("/proc/self")?.dev();
        let started = Instant::now();
        while !fs::metadata(sandbox.processes().join("1")).is_ok_and(|theirs| theirs.dev() != ours)
        {
            if sandbox.is_gone() {
                return Ok(None);
            }
            if started.elapsed() >= PATIENCE {
                return Err(io::Error::other("its processes cannot be watched through /proc"));
            }
            thread::sleep(POLL);
        }
        Ok(Some(sandbox))
    }

    /// Whether the processes together hold more than `limit` bytes.
    pub fn exceeds(&mut self, limit: u64) -> bool {
        // Resident sizes are quick to read, but count a page once for each process that shares it.
        let mut used = self.total(resident);
        if used > limit {
            used = self.total(|process| proportional(process).or_else(|| resident(process)));
        }
        // Between vfork and exec, one address space shows under two processes.
        let confirmed = std::mem::replace(&mut self.was_over, used > limit) || used / 2 > limit;
        used > limit && confirmed
    }

    /// The first process becomes a zombie only after all the others are gone.
    pub fn is_gone(&self) -> bool {
        fs::read_to_string(self.entry.join("status")).map_or(true, |status| {
            field(&status, "State").is_none_or(|state| state.starts_with(['Z', 'X']))
        })
    }

    fn processes(&self) -> PathBuf {
        self.entry.join("root/proc")
    }

    fn total(&self, size: impl Fn(&Path) -> Option<u64>) -> u64 {
        numbered(&self.processes())
            // A process whose first thread has ended shows its memory only under the others.
            .filter_map(|process| {
                size(&process)
                    .or_else(|| numbered(&process.join("task")).find_map(|task| size(&task)))
            })
            .sum()
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        let started = Instant::now();
        while pidfd_send_signal(&self.first, Signal::KILL).is_ok()
            && !self.is_gone()
            && started.elapsed() < PATIENCE
        {
            thread::sleep(POLL);
        }
    }
}

/// `count` of the CPUs that this process may use, as `taskset` takes them.
pub(super) fn choose_cpus(count: u32) -> Option<String> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let mut allowed = cpu_list(field(&status, "Cpus_allowed_list")?)?;
    // So that the checks of several runs do not all crowd onto the first CPU.
    let shift = (std::process::id() as usize).checked_rem(allowed.len())?;
    allowed.rotate_left(shift);
    Some(allowed.iter().take(count as usize).map(u32::to_string).collect::<Vec<_>>().join(","))
}

/// Before Linux 5.14, the process limit counts everything that the user runs anywhere.
pub(super) fn counts_processes_per_namespace() -> bool {
    let release = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    let mut numbers =
        release.split(|c: char| !c.is_ascii_digit()).map(|number| number.parse::<u32>().ok());
    (numbers.next().flatten(), numbers.next().flatten()) >= (Some(5), Some(14))
}

fn cpu_list(text: &str) -> Option<Vec<u32>> {
    let mut cpus = Vec::new();
    for range in text.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        cpus.extend(first.parse::<u32>().ok()?..=last.parse().ok()?);
    }
    Some(cpus)
}

fn numbered(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().as_encoded_bytes().iter().all(u8::is_ascii_digit))
        .map(|entry| entry.path())
}

/// Pages of files are left out of both sizes: the kernel can drop them at any time.
fn resident(process: &Path) -> Option<u64> {
    bytes(&process.join("status"), ["RssAnon", "RssShmem", "VmSwap"])
}

fn proportional(process: &Path) -> Option<u64> {
    bytes(&process.join("smaps_rollup"), ["Pss_Anon", "Pss_Shmem", "SwapPss"])
}

fn bytes(file: &Path, names: [&str; 3]) -> Option<u64> {
    // A process chooses its own name, which is in `status` and need not be UTF-8.
    let content = fs::read(file).ok()?;
    let text = String::from_utf8_lossy(&content);
    names
        .into_iter()
        .map(|name| Some(field(&text, name)?.strip_suffix(" kB")?.parse::<u64>().ok()? * 1024))
        .sum()
}

fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_lists_of_cpus() {
        assert_eq!(cpu_list("0-2,5,8-9"), Some(vec![0, 1, 2, 5, 8, 9]));
        assert_eq!(cpu_list(""), None);
    }

    #[test]
    fn measures_this_process_both_ways() {
        assert!(resident(Path::new("/proc/self")).unwrap() > 0);
        assert!(proportional(Path::new("/proc/self")).unwrap() > 0);
    }
}
