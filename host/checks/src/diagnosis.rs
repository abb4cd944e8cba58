//! Reads how a command ended: whether it ran at all, and which limit was in its way.

use crate::entry::NOT_UNPACKED;
use crate::limits::Limits;
use crate::outcome::{Ending, Finished, Outcome, Status, Unavailable};
use crate::report::Report;
use crate::spec::Spec;

pub(crate) fn judge(spec: &Spec, finished: Finished) -> Result<Outcome, Unavailable> {
    let Finished { ending, output, backend, image_id, unenforced } = finished;
    let Limits { memory_mib, timeout_seconds, .. } = spec.limits;
    let (report, kept) = (Report::read(&output.text), output.clipped(spec.limits.output_bytes()));
    let (status, reason) = match ending {
        Ending::Exited(0) if report.ran_nothing() => {
            (Status::Failed, Some("no test ran, so the check proves nothing".to_owned()))
        }
        Ending::Exited(0) => (Status::Passed, None),
        Ending::Exited(125) if kept.text.trim_end().ends_with(NOT_UNPACKED) => {
            let detail = format!("{}; it takes `tar` in the sandbox", kept.text.trim());
            return Err(Unavailable::Setup { backend: backend.name(), detail });
        }
        Ending::Exited(code) => {
            // Once tests have failed, what could not be found is the change's affair.
            if report.failed.is_empty() {
                missing_program(&spec.command, code, &kept.text).map_or(Ok(()), Err)?;
            }
            (Status::Failed, limit_met(&spec.limits, &output.text))
        }
        Ending::OutOfMemory => (
            Status::OutOfMemory,
            Some(raise(&format!("stopped at its memory limit of {memory_mib} MiB"), "memory-mib")),
        ),
        Ending::TimedOut => (
            Status::TimedOut,
            Some(raise(&format!("stopped after {timeout_seconds} seconds"), "timeout-seconds")),
        ),
    };
    Ok(Outcome {
        status,
        exit_code: if let Ending::Exited(code) = ending { Some(code) } else { None },
        output: kept.text,
        omitted_bytes: kept.omitted_bytes,
        reason,
        report,
        backend: Some(backend),
        image_id,
        unenforced,
    })
}

/// Shells exit with 127 for a program that is not there, and with 126 for one that may not be run.
fn missing_program(command: &[String], code: i32, output: &str) -> Option<Unavailable> {
    let saying = |complaints: &[&str]| {
        let says = |line: &&str| complaints.iter().any(|complaint| line.contains(complaint));
        output.lines().rfind(says).map(|line| line.trim().to_owned())
    };
    let last = output.lines().next_back()?;
    let words = || command.iter().flat_map(|argument| argument.split_whitespace());
    match code {
        126 | 127 => (saying(&[": Permission denied"]).map(Unavailable::Forbidden))
            .or_else(|| saying(&["not found", "No such file"]).map(Unavailable::NoCommand)),
        2 if last.starts_with("make") && last.ends_with("Error 127") => {
            saying(&["not found", "No such file"]).map(Unavailable::NoCommand)
        }
        // `python -m pytest`, where there is no pytest.
        _ => {
            let (_, module) = last.split_once(": No module named ")?;
            words().any(|word| word == module).then(|| Unavailable::NoCommand(last.to_owned()))
        }
    }
}

/// The kernel enforces these limits by failing a call, so only the command can tell of them.
fn limit_met(limits: &Limits, output: &str) -> Option<String> {
    let says = |complaints: &[&str]| complaints.iter().any(|complaint| output.contains(complaint));
    if says(&["o space left on device", "StorageFull"]) {
        Some(raise(&format!("it may write {} MiB", limits.scratch_mib), "scratch-mib"))
    } else if says(&[
        "esource temporarily unavailable",
        "annot fork",
        "can't fork",
        "can't start new thread",
        "failed to create new OS thread",
        "unable to create native thread",
        " EAGAIN",
    ]) {
        Some(raise(&format!("it may have {} processes and threads", limits.processes), "processes"))
    } else if says(&["MemoryError", "annot allocate memory", "out of memory"]) {
        Some(raise(&format!("it may use {} MiB of memory", limits.memory_mib), "memory-mib"))
    } else {
        None
    }
}

fn raise(fact: &str, key: &str) -> String {
    format!("{fact}; if the check needs more, raise `limits.{key}`")
}
