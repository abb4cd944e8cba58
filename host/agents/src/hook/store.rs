//! Where sessions are kept: in `.lmp_telemetry/sessions/`, or else in the user's own folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lmp_engine::{Start, resolve};
use lmp_trust::disk::{self, Lock, Readers, STAGING_PREFIX};
use lmp_trust::{Home, sha256_hex};

use super::history::Mark;
use super::session::Session;
use crate::hosts::Host;
use crate::limits;
use crate::site::{Kind, STATE_FOLDER, Site};

const SESSIONS: &str = "sessions";

/// Stands in for the start of a session whose host announced none: the last time that all was well.
const CHECKPOINT: &str = "checkpoint.json";

/// One session's place. Hosts run hooks side by side, so it is held by one at a time.
pub struct Store {
    /// `None` where nothing can be written.
    folder: Option<(PathBuf, Lock)>,
    checkpoint: Option<PathBuf>,
    host: Host,
    id: String,
}

/// Notes where the repository stands, unless hooks already know of an earlier point.
pub fn mark_installation(site: &Site) -> Result<()> {
    if has_checkpoint(site.root()) { Ok(()) } else { save_checkpoint(site) }
}

pub fn has_checkpoint(root: &Path) -> bool {
    read(&root.join(STATE_FOLDER).join(CHECKPOINT)).is_some()
}

pub fn save_checkpoint(site: &Site) -> Result<()> {
    let text = serde_json::to_string(&Session::new(Some(Mark::now(site.git())?)))?;
    site.write(&site.state_folder()?.join(CHECKPOINT), &text, Kind::Text).context(CHECKPOINT)
}

/// Whether a session has state in the project at `root`.
pub fn knows(root: &Path, host: Host, id: &str) -> bool {
    let mut folders = spare_folder(root).into_iter().chain([own_folder(root)]);
    !id.is_empty() && folders.any(|folder| folder.join(file_name(host, id, "json")).exists())
}

impl Store {
    pub fn open(site: &Site, host: Host, id: &str) -> Self {
        let own = || {
            let folder = site.state_folder()?.join(SESSIONS);
            // A clone may hold a link there, which could lead anywhere.
            ensure!(resolve(&folder) == folder, "it lies behind a link");
            take(folder)
        };
        let folder = own().ok().or_else(|| take(spare_folder(site.root())?).ok());
        let checkpoint = Some(site.root().join(STATE_FOLDER).join(CHECKPOINT));
        Self { folder, checkpoint, host, id: id.to_owned() }
    }

    /// For a session whose project cannot be opened.
    pub fn in_home(host: Host, id: &str) -> Self {
        let folder = spare_folder(Path::new("")).and_then(|folder| take(folder).ok());
        Self { folder, checkpoint: None, host, id: id.to_owned() }
    }

    pub fn load(&self) -> Option<Session> {
        read(&self.path(&self.id, "json").ok()?)
    }

    /// For a session that was never announced, work counts from the checkpoint.
    pub fn load_or_assume(&self) -> Session {
        self.load()
            .or_else(|| read(self.checkpoint.as_ref()?))
            .unwrap_or_else(|| Session::new(None))
    }

    pub fn save(&self, session: &Session) -> Result<()> {
        Ok(disk::write_atomically(&self.path(&self.id, "json")?, &serde_json::to_vec(session)?)?)
    }

    /// The files as they were when the session began.
    pub fn files(&self) -> Option<Start> {
        self.files_of(&self.id)
    }

    /// They quote source, so they are for their owner alone.
    pub fn save_files(&self, files: Option<&Start>) -> Result<()> {
        let path = self.path(&self.id, FILES)?;
        fs::remove_file(&path).ok();
        let Some(files) = files else { return Ok(()) };
        Ok(disk::write_new(&path, &serde_json::to_vec(files)?, Readers::Owner)?)
    }

    /// Makes this session go on from where another one is.
    pub fn fork(&self, parent: &str) -> Option<Session> {
        let session = read(&self.path(parent, "json").ok()?)?;
        self.save_files(self.files_of(parent).as_ref()).ok()?;
        Some(session)
    }

    /// Removes the sessions that no host can resume any more, and what killed hooks left.
    pub fn forget_old(&self) {
        let Some((folder, _)) = &self.folder else { return };
        disk::sweep(folder, STAGING_PREFIX);
        for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let touched = path.with_extension("json").metadata().and_then(|file| file.modified());
            if touched.map_or(true, |time| time.elapsed().ok() > Some(limits::SESSION_AGE)) {
                fs::remove_file(path).ok();
            }
        }
    }

    fn files_of(&self, id: &str) -> Option<Start> {
        let bytes = disk::read(&self.path(id, FILES).ok()?, limits::SESSION_BYTES).ok()?;
        serde_json::from_slice(&bytes).ok()
    }

    fn path(&self, id: &str, extension: &str) -> Result<PathBuf> {
        let (folder, _) = self.folder.as_ref().context("there is nowhere to keep the session")?;
        Ok(folder.join(file_name(self.host, id, extension)))
    }
}

/// The extension of the file that holds a session's [`Start`].
const FILES: &str = "start";

fn file_name(host: Host, id: &str, extension: &str) -> String {
    format!("{host}-{}.{extension}", &sha256_hex(id.as_bytes())[..16])
}

fn own_folder(root: &Path) -> PathBuf {
    root.join(STATE_FOLDER).join(SESSIONS)
}

fn spare_folder(root: &Path) -> Option<PathBuf> {
    let name = sha256_hex(root.as_os_str().as_encoded_bytes());
    Some(Home::locate()?.state_dir().join(SESSIONS).join(&name[..32]))
}

/// Makes the folder, proves that it can be written, and waits for the turn at it.
fn take(folder: PathBuf) -> Result<(PathBuf, Lock)> {
    fs::create_dir_all(&folder)?;
    tempfile::tempfile_in(&folder)?;
    let lock = Lock::folder(&folder)?;
    Ok((folder, lock))
}

fn read(path: &Path) -> Option<Session> {
    Session::parse(&disk::read(path, limits::SESSION_BYTES).ok()?)
}
