//! The project as onboarding sees it: which files may be written, and what Git makes of them.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use lmp_scope::{Repository, Workspace};

/// Local state, which ignores itself in Git.
pub const STATE_FOLDER: &str = ".lmp_telemetry";

/// No host would read settings larger than this.
const FILE_BYTES: u64 = 16 << 20;

pub struct Site {
    root: PathBuf,
    workspace: Workspace,
}

impl Site {
    pub fn open(root: &Path) -> Result<Self> {
        Ok(Self { root: root.to_owned(), workspace: Workspace::open(root)? })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn git(&self) -> Option<&Repository> {
        self.workspace.git()
    }

    /// A path from the top of the work tree, as Git spells it; `None` for one that Git cannot track.
    pub fn in_work_tree(&self, path: &Path) -> Option<String> {
        let git = self.git()?;
        let (path, own) = (resolved(path), resolved(git.common_dir()));
        let relative = path.strip_prefix(resolved(git.top())).ok()?;
        (!path.starts_with(own)).then(|| slashed(relative))
    }

    pub fn is_tracked(&self, path: &Path) -> Result<bool> {
        let Some(git) = self.git().filter(|_| self.in_work_tree(path).is_some()) else {
            return Ok(false);
        };
        Ok(match resolved(path).strip_prefix(&self.root) {
            Ok(relative) => git.is_tracked(&slashed(relative))?,
            // A hooks folder above a workspace that is only part of its repository.
            Err(_) => Self::open(&resolved(git.top()))?.is_tracked(path)?,
        })
    }

    /// A path for people to read.
    pub fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).map_or_else(|_| path.display().to_string(), slashed)
    }

    /// The text of a file; `None` if there is none.
    pub fn read(&self, path: &Path) -> Result<Option<String>> {
        let path = self.confined(path)?;
        match fs::metadata(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => bail!("it cannot be read: {error}"),
            Ok(file) => {
                ensure!(file.is_file() && file.len() <= FILE_BYTES, "it is not a text file")
            }
        }
        Ok(Some(fs::read_to_string(path).context("it cannot be read")?))
    }

    /// Replaces a file in one step, keeping its permissions and any link to it.
    pub fn write(&self, path: &Path, text: &str) -> Result<()> {
        write_atomically(&self.confined(path)?, text).context("it cannot be written")
    }

    pub fn write_state(&self, name: &str, text: &str) -> Result<()> {
        let folder = self.root.join(STATE_FOLDER);
        let guard = folder.join(".gitignore");
        let written = if guard.exists() { Ok(()) } else { self.write(&guard, "*\n") };
        written
            .and_then(|()| self.write(&folder.join(name), text))
            .with_context(|| format!("{STATE_FOLDER}/{name}"))
    }

    /// Where a path really leads, provided that it is the project's. A clone may hold links to anywhere.
    fn confined(&self, path: &Path) -> Result<PathBuf> {
        let real = resolved(path);
        ensure!(!real.ancestors().any(Path::is_symlink), "it is a link that leads nowhere");
        let repository = self.git().into_iter().flat_map(|git| [git.top(), git.common_dir()]);
        let inside = real.starts_with(&self.root)
            || repository.map(resolved).any(|folder| real.starts_with(folder));
        ensure!(inside, "it is outside the project, at {}", real.display());
        Ok(real)
    }
}

/// Resolves links as far as the path exists.
pub fn resolved(path: &Path) -> PathBuf {
    let known = path
        .ancestors()
        .find_map(|part| Some((part.canonicalize().ok()?, path.strip_prefix(part).ok()?)));
    known.map_or_else(
        || path.to_owned(),
        |(real, rest)| real.components().chain(rest.components()).collect(),
    )
}

fn slashed(relative: &Path) -> String {
    relative.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn write_atomically(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let builder = &mut tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut draft = builder.tempfile_in(folder)?;
    if let Ok(existing) = fs::metadata(path) {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.write_all(text.as_bytes())?;
    draft.persist(path)?;
    Ok(())
}
