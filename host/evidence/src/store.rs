//! A folder of runs, one immutable file each.

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use lmp_trust::{SigningKey, dsse};

use crate::{Artifact, Evidence, ProblemKind, State, digest_of};

/// Where a workspace keeps its runs.
pub const ARTIFACTS_FOLDER: &str = ".lending-mind/artifacts";

/// A workspace keeps this many runs: weeks of an agent's work, and still quick to list.
pub const KEPT_RUNS: usize = 500;

/// It also keeps no more than this, though always the runs of the last minute, which someone may
/// be about to read.
pub const KEPT_BYTES: u64 = 256 << 20;

const GRACE: std::time::Duration = std::time::Duration::from_secs(60);

pub struct Store {
    workspace: PathBuf,
    folder: PathBuf,
    /// The folder is LMP's own, so old runs may go.
    own: bool,
}

/// The place of a run that is yet to be written.
pub struct Slot {
    path: PathBuf,
    /// Newest first.
    removable: Vec<PathBuf>,
}

impl Slot {
    pub fn fill(&self, evidence: &Evidence, key: Option<&SigningKey>) -> io::Result<()> {
        let payload = Artifact::payload(evidence);
        create_whole(&self.path, &|file| dsse::write_signed(dsse::IN_TOTO, &payload, key, file))?;
        prune(&self.removable);
        Ok(())
    }
}

impl Store {
    pub fn of_workspace(workspace: &Path) -> Self {
        Self::own(&workspace.join(ARTIFACTS_FOLDER), workspace)
    }

    /// A folder that holds nothing but this workspace's runs, of which old ones are removed.
    pub fn own(folder: &Path, workspace: &Path) -> Self {
        Self { workspace: workspace.into(), folder: folder.into(), own: true }
    }

    /// A folder that the user chose, from which nothing is removed.
    pub fn at(folder: &Path, workspace: &Path) -> Self {
        Self { workspace: workspace.into(), folder: folder.into(), own: false }
    }

    /// Tells a run that has been [stamped](Evidence::stamp) where it will lie, and whether it
    /// repeats an earlier failure. Its id is moved past those of the kept runs, which a clock that
    /// was ahead may have dated.
    pub fn reserve(&self, evidence: &mut Evidence) -> io::Result<Slot> {
        let folder = self.prepare()?;
        let earlier = list(&folder)?;
        let ids = earlier.iter().filter_map(|path| path.file_stem()?.to_str());
        if let Some(id) = ids.clone().next().and_then(|last| id_after(last, &evidence.run_id)) {
            evidence.run_id = id;
        }
        let inputs = evidence.run_id.split('-').nth(1);
        let mut same = ids.filter(|id| id.split('-').nth(1) == inputs);
        evidence.repeat_of =
            same.next_back().filter(|_| evidence.is_settled_failure()).map(str::to_owned);

        let path = folder.join(format!("{}.json", evidence.run_id));
        evidence.artifact_path = Some(relative(&path, &self.workspace));
        Ok(Slot { path, removable: if self.own { earlier } else { Vec::new() } })
    }

    fn prepare(&self) -> io::Result<PathBuf> {
        // A link there came with the change being judged, and could lead anywhere.
        if self.own && self.folder.ancestors().take(2).any(Path::is_symlink) {
            return Err(io::Error::other("it is a symbolic link, or lies behind one"));
        }
        let fresh = !self.folder.exists();
        fs::create_dir_all(&self.folder)?;
        let folder = self.folder.canonicalize()?;
        // Otherwise one run's evidence would be the next run's input.
        let ignore = folder.join(".gitignore");
        if (self.own || (fresh && folder.starts_with(&self.workspace))) && !ignore.exists() {
            write_new(&ignore, b"*\n")
                .or_else(|error| if ignore.exists() { Ok(()) } else { Err(error) })?;
        }
        Ok(folder)
    }
}

impl Evidence {
    /// Dates and names a [concluded](Self::conclude) run. Its id is the time, a digest of its
    /// inputs and a random part, so that a folder's listing alone orders runs and shows repeats.
    pub fn stamp(&mut self, now: jiff::Timestamp) {
        let inputs = digest_of(&(
            &self.result_digest,
            &self.errors,
            &self.policy_change,
            &self.scope.content_digest,
        ));
        let random = getrandom::u32().unwrap_or_else(|_| std::process::id());
        self.created_at = format!("{now:.3}");
        self.run_id =
            format!("{}-{}-{random:08x}", now.strftime("%Y%m%dT%H%M%S%6fZ"), &inputs[7..23]);
    }

    /// It failed, and for nothing that depends on the machine or the moment.
    fn is_settled_failure(&self) -> bool {
        let settled = |kind| {
            matches!(
                kind,
                ProblemKind::Mind | ProblemKind::Policy | ProblemKind::Rule | ProblemKind::Limit
            )
        };
        self.state != State::Pass
            && self.checks.is_empty()
            && self.errors.iter().all(|problem| settled(problem.kind))
    }
}

/// `id`, one microsecond after `last`, unless it is later already.
fn id_after(last: &str, id: &str) -> Option<String> {
    let ((last, _), (own, rest)) = (last.split_once('-')?, id.split_once('-')?);
    let next = format!("{:020}", last.replace(['T', 'Z'], "").parse::<u128>().ok()? + 1);
    let (day, time) = next.split_at(8);
    (own <= last && next.len() == 20).then(|| format!("{day}T{time}Z-{rest}"))
}

/// The runs in a folder, the last one made first. A folder that does not exist has none.
pub fn list(folder: impl AsRef<Path>) -> io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(&folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        other => other?,
    };
    let is_run = |name: &String| {
        let parts = name.strip_suffix(".json").into_iter().flat_map(|id| id.split('-'));
        parts.map(str::len).eq([22, 16, 8])
    };
    let mut names: Vec<_> = entries
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
        .filter(is_run)
        .collect();
    names.sort_unstable();
    Ok(names.into_iter().rev().map(|name| folder.as_ref().join(name)).collect())
}

/// Makes a file whole or not at all, and never in place of another.
pub fn write_new(path: &Path, bytes: &[u8]) -> io::Result<()> {
    create_whole(path, &|file| file.write_all(bytes))
}

type Fill<'a> = &'a dyn Fn(&mut fs::File) -> io::Result<()>;

fn create_whole(path: &Path, fill: Fill<'_>) -> io::Result<()> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    #[cfg(target_os = "linux")]
    if write_unnamed(folder, path, fill).is_ok() {
        return Ok(());
    }
    let mut file = tempfile::Builder::new().prefix(".unfinished-").tempfile_in(folder)?;
    fill(file.as_file_mut())?;
    file.persist_noclobber(path).map(drop).map_err(|error| error.error)
}

/// A file with no name until it is complete, so that a killed run leaves nothing behind.
#[cfg(target_os = "linux")]
fn write_unnamed(folder: &Path, path: &Path, fill: Fill<'_>) -> io::Result<()> {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let mut file = fs::File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666))?);
    fill(&mut file)?;
    let handle = format!("/proc/self/fd/{}", file.as_raw_fd());
    Ok(rustix::fs::linkat(CWD, handle, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

/// Another run may be pruning too, so a file that has gone is no trouble.
fn prune(earlier: &[PathBuf]) {
    let mut bytes = 0;
    for (index, path) in earlier.iter().enumerate() {
        let Ok(metadata) = fs::symlink_metadata(path) else { continue };
        bytes += metadata.len();
        let recent =
            || metadata.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age < GRACE));
        if index + 1 >= KEPT_RUNS || (bytes > KEPT_BYTES && !recent()) {
            let _ = fs::remove_file(path);
        }
    }
}

/// Both paths are absolute and free of links. On another drive, only the file's name is left.
fn relative(path: &Path, from: &Path) -> String {
    let shared = path.components().zip(from.components()).take_while(|(a, b)| a == b).count();
    let (ups, skipped) = match shared {
        0 => (0, path.components().count() - 1),
        _ => (from.components().count() - shared, shared),
    };
    let parts =
        std::iter::repeat_n(Component::ParentDir, ups).chain(path.components().skip(skipped));
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}
