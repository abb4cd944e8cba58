//! The root, outside which no argument may lead, and the engine that serves it.

use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use lmp_engine::{Engine, MindChoice, Settings, Workspace};
use lmp_evidence::ARTIFACTS_FOLDER;
use lmp_trust::Home;

use crate::answer::{Failure, clip};
use crate::limits;

pub struct Project {
    root: PathBuf,
    /// Started by the first call that needs it, so that a handshake costs nothing.
    engine: OnceLock<Result<Engine, String>>,
}

/// A `workspace` argument, resolved.
pub struct Place {
    /// The folder that was named.
    pub folder: PathBuf,
    /// The nearest folder upwards, within the root, that has a policy; else `folder`.
    pub workspace: Workspace,
}

impl Project {
    /// `root` is absolute and free of links.
    pub fn new(root: PathBuf) -> Self {
        Self { root, engine: OnceLock::new() }
    }

    pub fn engine(&self) -> Result<&Engine, Failure> {
        let engine = self
            .engine
            .get_or_init(|| Engine::new(Settings::default()).map_err(|error| error.to_string()));
        engine.as_ref().map_err(|cause| Failure::Invalid(cause.clone()))
    }

    pub fn place(&self, workspace: Option<&str>) -> Result<Place, Failure> {
        let named = workspace.unwrap_or(".");
        let folder = self.existing(&self.root, named)?;
        if !folder.is_dir() {
            return Err(Failure::Invalid(format!(
                "{named:?} is not a folder; name a project's folder as the workspace"
            )));
        }
        Ok(Place { workspace: Workspace::around_within(&folder, &self.root)?, folder })
    }

    pub fn runs_folder(&self, place: &Place) -> Result<PathBuf, Failure> {
        spare_runs_folder(place)
            .map_or_else(|| self.resolve(&place.workspace, ARTIFACTS_FOLDER), Ok)
    }

    /// A stored run: inside the root, or among those that a read-only workspace keeps elsewhere.
    pub fn find_run(&self, place: &Place, path: &str) -> Result<PathBuf, Failure> {
        let is_spare = |real: &PathBuf| real.parent() == spare_runs_folder(place).as_deref();
        self.find(place, path).or_else(|failure| {
            let named = Some(Path::new(path)).filter(|path| !self.is_on_another_volume(path));
            let real = named.and_then(|path| self.root.join(path).canonicalize().ok());
            real.filter(|real| real.is_file() && is_spare(real)).ok_or(failure)
        })
    }

    /// A name, or a path from the workspace or from the root.
    pub fn mind(&self, place: &Place, mind: Option<&str>) -> Result<Option<MindChoice>, Failure> {
        let Some(mind) = mind else { return Ok(None) };
        Ok(Some(match MindChoice::parse(mind, &[&place.folder, &self.root]) {
            MindChoice::Path(_) => MindChoice::Path(self.find(place, mind)?),
            name => name,
        }))
    }

    /// Something that exists, by its path from the root or else from the workspace.
    pub fn find(&self, place: &Place, path: &str) -> Result<PathBuf, Failure> {
        self.existing(&self.root, path)
            .or_else(|failure| self.existing(&place.folder, path).map_err(|_| failure))
    }

    /// Where a path leads once links are followed. It need not exist.
    pub fn resolve(&self, from: &Path, path: impl AsRef<Path>) -> Result<PathBuf, Failure> {
        let path = path.as_ref();
        if path.as_os_str().len() > limits::PATH_BYTES || path.iter().count() > limits::PATH_DEPTH {
            return Err(Failure::Invalid(format!(
                "{:?} is too long for a path; the most is {} bytes and {} folders",
                clip(&path.to_string_lossy(), limits::FIELD_BYTES),
                limits::PATH_BYTES,
                limits::PATH_DEPTH
            )));
        }
        let real =
            (!self.is_on_another_volume(path)).then(|| lmp_engine::resolve(&from.join(path)));
        // What is left unresolved must not climb or link. The answer is the same whether or not an outside path exists.
        let settled = |real: &Path| {
            !real.components().any(|part| part == Component::ParentDir)
                && !real.ancestors().any(Path::is_symlink)
        };
        real.filter(|real| real.starts_with(&self.root) && settled(real)).ok_or_else(|| {
            Failure::Invalid(format!(
                "{path:?} leads outside the root; use a path inside the project"
            ))
        })
    }

    /// A path as a client would name it.
    pub fn name_of(&self, path: &Path) -> String {
        let Ok(inside) = path.strip_prefix(&self.root) else { return path.display().to_string() };
        let names: Vec<_> = inside.iter().map(|name| name.to_string_lossy()).collect();
        if names.is_empty() { ".".into() } else { names.join("/") }
    }

    fn existing(&self, from: &Path, path: &str) -> Result<PathBuf, Failure> {
        let real = self.resolve(from, path)?;
        match real.exists() {
            true => Ok(real),
            false => Err(Failure::Invalid(format!(
                "{path:?} does not exist; paths start at the project's root"
            ))),
        }
    }

    /// On Windows, merely resolving `\\host\share` would connect to that host.
    fn is_on_another_volume(&self, path: &Path) -> bool {
        use std::path::Prefix::{Disk, VerbatimDisk};
        let Some(Component::Prefix(prefix)) = path.components().next() else { return false };
        !matches!(prefix.kind(), Disk(_) | VerbatimDisk(_)) && !path.starts_with(&self.root)
    }
}

/// The folder of the user's that has a workspace's runs, if it is read-only itself.
fn spare_runs_folder(place: &Place) -> Option<PathBuf> {
    let folder = place.workspace.runs_folder(Home::locate().as_ref());
    (folder != place.workspace.join(ARTIFACTS_FOLDER)).then(|| lmp_engine::resolve(&folder))
}
