//! Judges a workspace or a change against its Minds. The command line and the MCP server are both
//! thin fronts for [`Engine`].
//!
//! A run chooses its sides and the policy that judges them, analyses each file on each side, matches
//! the findings, applies approvals, optionally runs commands, and stores the evidence. The engine
//! knows no rule.

mod analysis;
mod authority;
mod builtin;
mod cache;
mod change_rules;
mod commands;
mod context;
mod covers;
mod evaluate;
mod guide;
mod hash;
mod judge;
mod limits;
mod listing;
mod locate;
mod mask;
mod matching;
mod pending;
mod replay;
mod request;
mod rules;
mod sides;
mod trial;
mod triggers;
mod view;

use std::num::NonZero;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lmp_sandbox::Sandbox;
use lmp_trust::Home;

pub use crate::evaluate::{path_hash, relative};
pub use crate::guide::{Explanation, Guide, Instructions};
pub use crate::pending::Pending;
pub use crate::replay::{Replay, ReplayOutcome, ReplayRequest};
pub use crate::request::{
    Error, Keep, MindChoice, Observer, Request, workspace_around, workspace_at,
};
pub use crate::trial::{Trial, TrialRule};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Raised by any release in which the same Minds, policy and bytes may give another result: a
/// change to trees, fingerprints, matching, fuel prices, limits or the host's own messages.
pub const SEMANTICS: u32 = 1;

/// Holds the workers and the compiled rules. Keep one for a whole process.
pub struct Engine {
    workers: rayon::ThreadPool,
    sandbox: Arc<Sandbox>,
    cache: Option<cache::Cache>,
    recent_rules: rules::Recent,
    home: Option<Home>,
}

#[derive(Debug, Clone)]
pub struct Settings {
    /// By default, one for each core.
    pub jobs: Option<usize>,
    /// With none, nothing is cached and evidence is unsigned.
    pub home: Option<Home>,
    /// Compiles every rule anew.
    pub fresh_code: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Sandbox(#[from] lmp_sandbox::StartError),
    #[error("the workers could not start: {0}; ask for fewer with --jobs")]
    Workers(#[from] rayon::ThreadPoolBuildError),
}

impl Default for Settings {
    fn default() -> Self {
        Self { jobs: None, home: Home::locate(), fresh_code: false }
    }
}

impl Engine {
    pub fn new(settings: Settings) -> Result<Self, StartError> {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let jobs = settings.jobs.unwrap_or_else(cores).clamp(1, limits::WORKERS);
        let caches = settings.home.as_ref().map(Home::cache_dir);
        let cache_dir =
            caches.as_ref().filter(|_| !settings.fresh_code).map(|folder| folder.join("code"));
        let native_code = if settings.fresh_code { &[] } else { lmp_bundled::NATIVE_CODE };
        let sandbox =
            Sandbox::new(lmp_sandbox::Settings { cache_dir, workers: jobs, native_code })?;
        Ok(Self {
            workers: rayon::ThreadPoolBuilder::new()
                .num_threads(jobs)
                .stack_size(lmp_sandbox::WORKER_STACK)
                .build()?,
            sandbox: Arc::new(sandbox),
            cache: caches.and_then(|folder| cache::Cache::new(folder.join("results"))),
            recent_rules: rules::Recent::default(),
            home: settings.home,
        })
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    pub fn home(&self) -> Option<&Home> {
        self.home.as_ref()
    }
}

/// What these locks guard is valid at every step, so a panic elsewhere does not spoil it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
