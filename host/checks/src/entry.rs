//! What every sandbox runs first: a shell that unpacks the files and then becomes the command.

use crate::limits::GRACE;
use crate::spec::Spec;

/// What it prints last when the files cannot be unpacked.
pub(crate) const NOT_UNPACKED: &str = "lmp: the workspace could not be unpacked";

/// The check's own `PATH` may leave out the system's programs.
const SYSTEM: &str = "PATH=/usr/bin:/bin:$PATH";

/// The whole command line. A sandbox that can outlive lmp must also keep its own time.
pub(crate) fn command(spec: &Spec, keeps_time: bool) -> Vec<String> {
    let mut script = format!("{SYSTEM} tar -xf - || {{ echo '{NOT_UNPACKED}' >&2; exit 125; }}; ");
    if keeps_time {
        let seconds = (spec.limits.timeout() + GRACE).as_secs();
        // Forked twice, so that the command finds no child that it did not start.
        script += &format!("( ({SYSTEM} sleep {seconds} && kill -9 $$) >/dev/null 2>&1 & ); ");
    }
    script += r#"exec "$@" </dev/null"#;
    let shell = ["/bin/sh".to_owned(), "-c".to_owned(), script, "sh".to_owned()];
    shell.into_iter().chain(spec.command.iter().cloned()).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    use super::*;
    use crate::files::{File, Files};
    use crate::limits::Limits;

    #[test]
    fn a_command_that_nobody_stops_is_killed_after_its_time() {
        let limits = Limits {
            memory_mib: 1,
            timeout_seconds: 1,
            cpus: 1,
            processes: 1,
            scratch_mib: 1,
            output_kib: 1,
        };
        let (env, mounts) = Default::default();
        let sleep = vec!["sleep".into(), "120".into()];
        let words = command(
            &Spec { command: sleep, image: None, backend: None, env, mounts, limits },
            true,
        );
        let folder = tempfile::tempdir().unwrap();
        let mut shell = Command::new(&words[0]);
        let mut child =
            shell.args(&words[1..]).current_dir(&folder).stdin(Stdio::piped()).spawn().unwrap();
        Files::from_iter([("a", File::regular("sent"))]).send(child.stdin.take().unwrap()).unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(9));
        assert_eq!(std::fs::read(folder.path().join("a")).unwrap(), b"sent");
    }
}
