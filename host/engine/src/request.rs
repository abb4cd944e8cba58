//! What a front asks of the engine, and the ways in which asking can go wrong.

use std::path::{Path, PathBuf};

use lmp_evidence::{Problem, ScopeKind};
use lmp_policy::Mode;

/// One evaluation. Start from [`Request::new`] and set what differs.
#[derive(Debug, Clone)]
pub struct Request {
    /// From [`workspace_at`] or [`workspace_around`].
    pub workspace: PathBuf,
    /// The workspace was found by looking upwards, so the change may have had a hand in that.
    pub discovered: bool,
    /// Files and folders to narrow the run to: absolute, or relative to the workspace.
    pub paths: Vec<PathBuf>,
    /// In place of the policy's Minds.
    pub mind: Option<MindChoice>,
    /// In place of the policy's mode.
    pub mode: Option<Mode>,
    pub scope: ScopeKind,
    /// In place of the policy's base. It does nothing in a whole-workspace run.
    pub base: Option<String>,
    /// Further revisions: a finding counts only if it is new against each of them too.
    pub other_bases: Vec<String>,
    /// Lets an explicit Mind run unsigned in advisory mode. For a person's command line only.
    pub allow_unsigned: bool,
    /// Refuses, with [`Error::Weakens`], a Mind or base that would judge less than the policy does.
    pub refuse_weakening: bool,
    /// Judges by the working policy, in advisory mode. For a person's command line only.
    pub preview_policy: bool,
    pub use_cache: bool,
    pub run_checks: bool,
    /// Earlier evidence that may vouch for the declared commands.
    pub attestations: Vec<PathBuf>,
    pub keep: Keep,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum MindChoice {
    /// One of the policy's Minds, else a bundled one.
    Name(String),
    /// A package's folder.
    Path(PathBuf),
}

/// Where the evidence goes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Keep {
    /// `.lending-mind/artifacts`, where the oldest runs make room for new ones.
    InWorkspace,
    /// A folder from which nothing is ever removed.
    In(PathBuf),
    Nowhere,
}

/// Watches a run, from any thread.
pub trait Observer: Sync {
    /// `done` of `total` files have been analysed.
    fn progress(&self, _done: usize, _total: usize) {}

    fn cancelled(&self) -> bool {
        false
    }
}

impl Observer for () {}

/// Why there is no result. The four states are results, not errors.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A bad argument, path or policy file.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Weakens(String),
    /// Guidance was asked of a Mind that cannot be trusted or reached. An evaluation puts such a
    /// problem in its evidence instead.
    #[error("{}", .0.message)]
    Refused(Box<Problem>),
    #[error("the run was cancelled")]
    Cancelled,
}

impl Request {
    pub fn new(workspace: PathBuf) -> Self {
        Self {
            workspace,
            discovered: false,
            paths: Vec::new(),
            mind: None,
            mode: None,
            scope: ScopeKind::Workspace,
            base: None,
            other_bases: Vec::new(),
            allow_unsigned: false,
            refuse_weakening: false,
            preview_policy: false,
            use_cache: true,
            run_checks: false,
            attestations: Vec::new(),
            keep: Keep::InWorkspace,
        }
    }
}

impl MindChoice {
    /// Reads a `NAME|PATH` argument, trying a relative path from each of `folders` in turn.
    pub fn parse(argument: &str, folders: &[&Path]) -> Self {
        let mut candidates = folders.iter().map(|folder| folder.join(argument));
        if !argument.contains(['/', '\\']) && !argument.starts_with('.') {
            // A folder that happens to share a bundled Mind's name must not stand in for it.
            let bundled = lmp_bundled::get(argument).is_some();
            let package = candidates.find(|path| !bundled && path.join("mind.json").is_file());
            return package.map_or_else(|| Self::Name(argument.to_owned()), Self::Path);
        }
        Self::Path(candidates.find(|path| path.exists()).unwrap_or_else(|| argument.into()))
    }
}

/// The folder itself as a workspace: absolute, with links resolved.
pub fn workspace_at(folder: &Path) -> Result<PathBuf, Error> {
    let invalid = |cause: String| {
        let folder = folder.display();
        Error::Invalid(format!(
            "cannot use {folder} as the workspace: {cause}; name a project's folder"
        ))
    };
    let root = folder.canonicalize().map_err(|error| invalid(error.to_string()))?;
    if root.is_dir() { Ok(root) } else { Err(invalid("it is not a folder".into())) }
}

/// The nearest folder upwards that has a policy, else the folder itself.
pub fn workspace_around(folder: &Path) -> Result<PathBuf, Error> {
    let start = workspace_at(folder)?;
    let has_policy = |dir: &&Path| dir.join(".lending-mind/config.toml").symlink_metadata().is_ok();
    Ok(start.ancestors().find(has_policy).unwrap_or(&start).to_owned())
}
