//! A scratch repository, and what both Git and this crate say about it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;

use lmp_scope::{Entry, ReadError, Repository, Snapshot, Workspace, changes};
use tempfile::TempDir;

pub struct Repo {
    pub dir: PathBuf,
    scratch: Arc<TempDir>,
}

impl Repo {
    pub fn plain_folder() -> Self {
        let scratch = Arc::new(TempDir::new().unwrap());
        let dir = scratch.path().join("origin");
        fs::create_dir(&dir).unwrap();
        Self { dir, scratch }
    }

    pub fn new() -> Self {
        Self::init(&[])
    }

    pub fn init(flags: &[&str]) -> Self {
        let repo = Self::plain_folder();
        repo.git(&[&["init", "-q", "-b", "main", "--template="], flags].concat());
        repo.isolate();
        repo
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let repo = Self::new();
        repo.commit(files);
        repo
    }

    /// A folder beside this repository, which need not exist yet.
    pub fn sibling(&self, name: &str) -> Self {
        Self { dir: self.scratch.path().join(name), scratch: self.scratch.clone() }
    }

    pub fn inside(&self, path: &str) -> Self {
        Self { dir: self.dir.join(path), scratch: self.scratch.clone() }
    }

    pub fn clone_with(&self, flags: &[&str]) -> Self {
        let clone = self.sibling("clone");
        self.git(&["config", "uploadpack.allowFilter", "true"]);
        let from = format!("file://{}", self.dir.display());
        self.git(&[&["clone", "-q"], flags, &[&from, clone.dir.to_str().unwrap()]].concat());
        clone.isolate();
        clone
    }

    /// The crate reads the user's own configuration, which these settings override.
    fn isolate(&self) {
        let file = self.dir.join(".git/config");
        let own = "[core]\nautocrlf = false\nexcludesFile = none\nattributesFile = none\n";
        fs::write(&file, fs::read_to_string(&file).unwrap() + own).unwrap();
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let file = self.dir.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, bytes).unwrap();
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.dir.join(path)).unwrap();
    }

    pub fn commit(&self, files: &[(&str, &str)]) {
        for (path, text) in files {
            self.write(path, text);
        }
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "step"]);
    }

    pub fn try_git(&self, args: &[&str]) -> Output {
        let mut command = Command::new("git");
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("GIT_") {
                command.env_remove(name);
            }
        }
        command
            .current_dir(&self.dir)
            .env("GIT_CONFIG_GLOBAL", self.scratch.path().join("no-config"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
            .args(["-c", "protocol.file.allow=always", "-c", "maintenance.auto=false"])
            .args(args)
            .output()
            .expect("git is installed")
    }

    pub fn git(&self, args: &[&str]) -> String {
        let output = self.try_git(args);
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "git {args:?}: {complaint}");
        String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
    }

    pub fn repository(&self) -> Repository {
        let workspace = Workspace::open(&self.dir).unwrap();
        workspace.git().expect("a repository").clone()
    }

    pub fn working_tree(&self) -> Snapshot {
        Workspace::open(&self.dir).unwrap().working_tree().unwrap()
    }

    pub fn files(&self) -> Vec<String> {
        let tree = self.working_tree();
        tree.entries().unwrap().iter().map(describe).collect()
    }

    pub fn read(&self, path: &str) -> Result<String, ReadError> {
        read(&self.working_tree(), path)
    }

    /// The working tree against `HEAD`, a line for each file.
    pub fn changed(&self) -> Vec<String> {
        let workspace = Workspace::open(&self.dir).unwrap();
        let base = head_of(workspace.git().unwrap());
        summarize(&base, &workspace.working_tree().unwrap())
    }

    pub fn staged(&self) -> Vec<String> {
        let git = self.repository();
        summarize(&head_of(&git), &git.index())
    }
}

pub fn head_of(git: &Repository) -> Snapshot {
    let head = git.head().unwrap();
    head.map_or_else(Snapshot::empty, |head| git.commit(&head))
}

pub fn read(snapshot: &Snapshot, path: &str) -> Result<String, ReadError> {
    let entry = snapshot.get(path).unwrap().expect("the file is listed");
    Ok(String::from_utf8(snapshot.read(&entry, 1 << 20)?).unwrap())
}

pub fn summarize(base: &Snapshot, head: &Snapshot) -> Vec<String> {
    let line = |change: lmp_scope::Change| match (change.base, change.head) {
        (Some(old), Some(new)) if old.path == new.path => format!("M {}", describe(&new)),
        (Some(old), Some(new)) => format!("R {} {}", old.path, describe(&new)),
        (Some(old), None) => format!("D {}", describe(&old)),
        (None, new) => format!("A {}", describe(&new.unwrap())),
    };
    changes(base, head).unwrap().into_iter().map(line).collect()
}

fn describe(entry: &Entry) -> String {
    match entry.kind {
        lmp_scope::EntryKind::File => entry.path.to_string(),
        lmp_scope::EntryKind::Skipped(reason) => format!("{} ({reason:?})", entry.path),
    }
}

/// Every file below `folder` with its bytes and modification time.
pub fn fingerprint(folder: &Path) -> Vec<(PathBuf, Vec<u8>, std::time::SystemTime)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let modified = fs::metadata(&path).unwrap().modified().unwrap();
        if path.is_dir() {
            files.extend(fingerprint(&path));
        }
        files.push((path.clone(), fs::read(&path).unwrap_or_default(), modified));
    }
    files.sort();
    files
}

pub const NOTHING: [&str; 0] = [];
