//! A scratch project with a home of its own.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

use crate::tools::{binary, tool, tools_dir};

pub struct Project {
    scratch: TempDir,
    root: PathBuf,
}

/// A finished command.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    /// An empty folder outside Git.
    pub fn empty() -> Self {
        let scratch = tempfile::tempdir().expect("a temporary folder");
        let root = scratch.path().canonicalize().expect("it exists").join("project");
        fs::create_dir(&root).expect("a project folder");
        let project = Self { scratch, root };
        project.share_compiled_rules();
        project
    }

    /// A repository on the branch `main`, with no commit.
    pub fn repository() -> Self {
        let project = Self::empty();
        project.git(&["init", "--quiet", "--initial-branch=main"]);
        project
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    /// A path beside the project, for keys, packages and clones.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.root.with_file_name(name)
    }

    /// Its `LMP_HOME`.
    pub fn home(&self) -> PathBuf {
        self.outside("home")
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().expect("it is inside the project")).expect("its folder");
        fs::write(path, content).expect("the file is written");
        self
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative))
            .unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    pub fn remove(&self, relative: &str) -> &Self {
        let path = self.path(relative);
        let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        removed.unwrap_or_else(|error| panic!("{relative}: {error}"));
        self
    }

    /// Any program, in the project's folder and cut off from the user's own settings.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            let text = name.to_string_lossy();
            if ["GIT_", "LMP_", "PINATA_", "XDG_"].iter().any(|prefix| text.starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        command.current_dir(&self.root).env("LMP_HOME", self.home());
        command.env("GIT_CONFIG_GLOBAL", self.scratch.path().join("gitconfig"));
        command.env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "Test");
            command.env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
        }
        command
    }

    /// A program that finds the project on a read-only mount, as even root does.
    pub fn read_only(&self, program: impl AsRef<OsStr>) -> Option<Command> {
        let mut command = self.command(tool("bwrap")?);
        command.args(["--die-with-parent", "--dev-bind", "/", "/", "--ro-bind"]);
        command.args([&self.root, &self.root]).arg(program);
        Some(command)
    }

    pub fn lmp(&self, args: &[&str]) -> Run {
        Run::of(self.command(binary("lmp")).args(args))
    }

    /// The evidence of `lmp evaluate --json ARGS`, whatever its state.
    pub fn evaluate(&self, args: &[&str]) -> Value {
        self.lmp(&[&["evaluate", "--json"], args].concat()).json()
    }

    /// Runs Git, which must succeed, and returns what it printed.
    pub fn git(&self, args: &[&str]) -> String {
        Run::of(self.command("git").args(args)).exits(0).stdout.trim_end().to_owned()
    }

    /// Commits everything, and returns the commit.
    pub fn commit(&self, message: &str) -> String {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--no-verify", "--message", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// Compiling the same rules again for every test would take most of the suite's time.
    fn share_compiled_rules(&self) {
        let (shared, cache) = (tools_dir().join("compiled-rules"), self.home().join("cache"));
        fs::create_dir_all(&shared).expect("a shared cache");
        fs::create_dir_all(&cache).expect("a home");
        #[cfg(unix)]
        std::os::unix::fs::symlink(shared, cache.join("code")).expect("a link to the shared cache");
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap_or_else(|error| panic!("{command:?}: {error}")).into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that one of the two streams contains the text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let found = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(found, "no {text:?} in\nstdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!("{error} in {self:#?}"),
        }
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}
