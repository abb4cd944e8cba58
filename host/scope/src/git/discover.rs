//! Finds and opens the repository around a workspace.
//!
//! The search is our own because gix's passes over a `.git` that it cannot read, which would turn
//! a broken repository into "not Git", and because it obeys `GIT_*` variables that a hook of some
//! other repository left in the environment.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::{env, fs, io};

use gix::ObjectId;
use gix::glob::pattern::Case;

use super::{Inner, Repository, Settings, reftable};
use crate::ScopeError;
use crate::path::printable;
use crate::workspace::canonical;

impl Repository {
    /// `root` is canonical.
    pub(crate) fn discover(root: &Path) -> Result<Option<Self>, ScopeError> {
        let Some(place) = locate(root)? else {
            return Ok(None);
        };
        let below = root.strip_prefix(&place.top).unwrap_or(Path::new(""));
        if below.iter().any(|name| name == ".git") {
            return Ok(None);
        }
        let opened = Self::open(root, below, &place);
        opened.map(Some).map_err(|e| e.relative_to(&place.top))
    }

    fn open(root: &Path, below: &Path, place: &Place) -> Result<Self, ScopeError> {
        let location = "../".repeat(below.iter().count()) + ".git";
        let failed = |cause: String| ScopeError::Open { location: location.clone(), cause };
        // No command from the configuration is ever run, so a repository is as trustworthy as the
        // files being judged when one person owns both, as in a container. Otherwise someone
        // could plant a policy in a shared parent folder.
        let one_owner = same_owner(root, &place.dot_git);
        let options = match one_owner {
            true => options().with_enforced_trust(gix::sec::Trust::Full),
            false => options().bail_if_untrusted(true),
        };
        let shared =
            gix::ThreadSafeRepository::open_opts(&place.dot_git, options).map_err(|e| {
                let cause = format!("{e:#}");
                match !one_owner && cause.contains("not owned by the current user") {
                    true => ScopeError::OtherOwner { location: location.clone() },
                    false => failed(cause),
                }
            })?;

        let repo = shared.to_thread_local();
        let real = |path| canonical(path).map_err(|cause| failed(cause.to_string()));
        let (git_dir, common_dir) = (real(repo.git_dir())?, real(repo.common_dir())?);
        let settings = read_settings(&repo);
        let storage = repo.config_snapshot().string("extensions.refStorage");
        let reftable = match storage {
            None => None,
            Some(name) if name == "files" => None,
            Some(name) if name == "reftable" => Some(
                reftable::References::read(&common_dir, &git_dir, settings.hash)
                    .map_err(|cause| failed(format!("its reftable is unreadable: {cause}")))?,
            ),
            Some(name) => return Err(failed(format!("LMP cannot read {name:?} references"))),
        };
        let names = below.iter().map(|name| printable(name.as_encoded_bytes()));
        Ok(Self(Arc::new(Inner {
            shared,
            idle: Mutex::default(),
            top: place.top.clone(),
            prefix: names.map(|name| name.into_owned() + "/").collect(),
            index_file: ambient_index(place, &git_dir).unwrap_or_else(|| git_dir.join("index")),
            git_dir,
            common_dir,
            settings,
            reftable,
            staged: OnceLock::new(),
            attributes: Mutex::default(),
        })))
    }
}

/// Whether `folder/.git` is a repository, rather than something that only has the name.
pub(crate) fn is_repository(folder: &Path) -> bool {
    let dot_git = folder.join(".git");
    let plain = fs::metadata(&dot_git).is_ok_and(|meta| meta.is_dir() || meta.is_file());
    plain && gix::discover::is_git(&dot_git).is_ok()
}

/// The commit that a submodule has checked out, if it has one.
pub(crate) fn checked_out_commit(folder: &Path) -> Option<ObjectId> {
    if !is_repository(folder) {
        return None;
    }
    let place = Place::at(folder);
    let repository = Repository::open(folder, Path::new(""), &place).ok()?;
    Some(repository.head().ok()??.0)
}

#[derive(PartialEq)]
struct Place {
    top: PathBuf,
    /// A Git folder, or a file that names one.
    dot_git: PathBuf,
}

impl Place {
    fn at(top: &Path) -> Self {
        Self { top: top.to_owned(), dot_git: top.join(".git") }
    }
}

fn locate(root: &Path) -> Result<Option<Place>, ScopeError> {
    let ceilings = env::var_os("GIT_CEILING_DIRECTORIES").unwrap_or_default();
    let ceilings: Vec<_> = env::split_paths(&ceilings)
        .filter(|path| path.is_absolute())
        .filter_map(|path| canonical(&path).ok())
        .collect();
    // `GIT_DIR` alone either names what the search finds or belongs to another checkout.
    let variable = |name| canonical(Path::new(&env::var_os(name)?)).ok();
    let named = variable("GIT_WORK_TREE").zip(variable("GIT_DIR"));

    for (level, folder) in root.ancestors().enumerate() {
        if let Some((top, dot_git)) = named.clone().filter(|(top, _)| top == folder) {
            return Ok(Some(Place { top, dot_git }));
        }
        if level > 0 && ceilings.iter().any(|ceiling| ceiling == folder) {
            break;
        }
        let place = Place::at(folder);
        let failed =
            |cause: String| ScopeError::Open { location: "../".repeat(level) + ".git", cause };
        match fs::symlink_metadata(&place.dot_git) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(failed(error.to_string())),
            // Sandboxes leave empty `.git` folders behind as mount points.
            Ok(meta) if meta.is_dir() && is_empty(&place.dot_git) => {}
            Ok(meta) if meta.is_dir() || meta.is_file() || meta.is_symlink() => {
                return Ok(Some(place));
            }
            Ok(_) => return Err(failed("it is neither a folder nor a file".to_owned())),
        }
    }
    Ok(None)
}

fn is_empty(folder: &Path) -> bool {
    fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none())
}

/// The index that `git commit -a` or `git commit PATH` made for its hooks, if it is this checkout's.
fn ambient_index(place: &Place, git_dir: &Path) -> Option<PathBuf> {
    let named = PathBuf::from(env::var_os("GIT_INDEX_FILE").filter(|name| !name.is_empty())?);
    let current = canonical(Path::new(".")).ok()?;
    let runs_here = || locate(&current).is_ok_and(|found| found.as_ref() == Some(place));
    // Git starts hooks at the top and writes the path from there, but a hook may have moved on.
    let file = match named.is_relative() && runs_here() {
        true => place.top.join(named),
        false => current.join(named),
    };
    let folder = canonical(file.parent()?).ok()?;
    let ours = match env::var_os("GIT_DIR") {
        _ if folder.join("HEAD").is_file() => folder == git_dir,
        Some(named) => canonical(Path::new(&named)).is_ok_and(|dir| dir == git_dir),
        None => runs_here(),
    };
    ours.then_some(file)
}

fn options() -> gix::open::Options {
    // The copy is the only way to switch off `GIT_INDEX_FILE` and its kin, weighed above instead.
    let options = gix::open::Options::default().clone_without_trust();
    // Replacement objects are local and would let a commit pass for the base.
    let options = options.config_overrides(["core.useReplaceRefs=false"]);
    // Left to itself on Windows, gix runs `git` to learn where it is installed.
    let options = match env::var_os("ProgramFiles").filter(|_| cfg!(windows)) {
        Some(programs) => {
            options.system_config_path(Path::new(&programs).join("Git/etc/gitconfig"))
        }
        None => options,
    };
    options.open_path_as_is(true)
}

fn read_settings(repo: &gix::Repository) -> Settings {
    let config = repo.config_snapshot();
    let flag = |key: &str, default| config.boolean(key).unwrap_or(default);
    let sections = |name| config.plumbing().sections_by_name(name).into_iter().flatten();
    let runs_filters = sections("filter")
        .any(|filter| ["clean", "smudge", "process"].iter().any(|key| filter.value(key).is_some()));
    Settings {
        hash: repo.object_hash(),
        case: match flag("core.ignoreCase", false) {
            true => Case::Fold,
            false => Case::Sensitive,
        },
        executable_bit: cfg!(unix) && flag("core.fileMode", true),
        symlinks: flag("core.symlinks", true),
        precompose_unicode: cfg!(target_os = "macos") && flag("core.precomposeUnicode", false),
        sparse: flag("core.sparseCheckout", false),
        partial: config.string("extensions.partialClone").is_some()
            || sections("remote").any(|remote| remote.value("promisor").is_some()),
        auto_crlf: flag("core.autocrlf", false)
            || (config.string("core.autocrlf")).is_some_and(|v| v.eq_ignore_ascii_case(b"input")),
        runs_filters,
    }
}

#[cfg(unix)]
fn same_owner(one: &Path, other: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let owner = |path| fs::symlink_metadata(path).map(|meta| meta.uid()).ok();
    owner(one).is_some_and(|uid| owner(other) == Some(uid))
}

#[cfg(not(unix))]
fn same_owner(one: &Path, other: &Path) -> bool {
    other.parent() == Some(one)
}
