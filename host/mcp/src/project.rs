//! The root, outside which no argument may lead, and the engine that serves it.

use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use lmp_engine::{Engine, MindChoice, Settings};

use crate::tools::Failure;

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
    pub workspace: PathBuf,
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
        let mut upwards = folder.ancestors().take_while(|folder| folder.starts_with(&self.root));
        let governed =
            upwards.find(|folder| folder.join(lmp_policy::POLICY_PATH).symlink_metadata().is_ok());
        Ok(Place { workspace: governed.unwrap_or(&folder).to_owned(), folder })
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
        let joined = from.join(path);
        let real =
            joined.ancestors().filter(|_| !self.is_on_another_volume(path)).find_map(|known| {
                let rest = joined.strip_prefix(known).ok()?;
                Some(
                    known
                        .canonicalize()
                        .ok()?
                        .components()
                        .chain(rest.components())
                        .collect::<PathBuf>(),
                )
            });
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

    /// A path inside the root, as a client would name it.
    pub fn name_of(&self, path: &Path) -> String {
        let names: Vec<_> = path
            .strip_prefix(&self.root)
            .unwrap_or(path)
            .iter()
            .map(|name| name.to_string_lossy())
            .collect();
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
