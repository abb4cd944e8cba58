//! The runtime's settings, and the way from a component's bytes to a [`Rule`].

use std::collections::HashMap;
use std::fmt::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use sha2::{Digest, Sha256};
use wasmtime::component::{Component, Linker};
use wasmtime::{Config, Engine, PoolingAllocationConfig};

use crate::backstop::Backstop;
use crate::cache::CodeCache;
use crate::call::State;
use crate::error::chain;
use crate::limits::{self, KIB};
use crate::native::{self, NativeCode};
use crate::{LoadError, Rule, StartError, component, imports, wasi};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// A folder of the user's own, for native code. Without one, every rule is compiled afresh.
    pub cache_dir: Option<PathBuf>,
    /// How many threads will call rules at once. Calls from more than these may have to wait.
    pub workers: usize,
    /// Rules that need no compiling, unless memory is laid out otherwise than the code expects.
    pub native_code: &'static [NativeCode],
}

/// Loads rules. One serves a whole process, from any thread.
pub struct Sandbox {
    engine: Engine,
    native_code: &'static [NativeCode],
    cache: Option<CodeCache>,
    backstop: Arc<Backstop>,
    linker: Linker<State>,
    /// Defining WASI takes longer than loading a rule, and few rules import it.
    wasi_linker: OnceLock<Result<Linker<State>, String>>,
    loaded: Mutex<HashMap<String, Arc<Loading>>>,
}

type Loading = OnceLock<Result<Rule, LoadError>>;

impl Sandbox {
    pub fn new(settings: Settings) -> Result<Self, StartError> {
        let failed = |error| StartError(chain(&error));
        let start = |config| Engine::new(&native::allow_in_place(config));
        let pool = |reservation| start(pooled(settings.workers, reservation)?).ok();
        let engine = match limits::SLOT_RESERVATIONS.into_iter().find_map(pool) {
            Some(engine) => engine,
            None => start(on_demand()).map_err(failed)?,
        };
        let cache = |dir| CodeCache::new(dir, engine.precompile_compatibility_hash());
        Ok(Self {
            native_code: settings.native_code,
            cache: settings.cache_dir.map(cache),
            backstop: Arc::default(),
            linker: imports::linker(&engine).map_err(failed)?,
            wasi_linker: OnceLock::new(),
            loaded: Mutex::default(),
            engine,
        })
    }

    /// The rule in `bytes`, which the caller has found to have the digest `sha256_hex`. Loading it
    /// again is free, and threads that ask for it at once compile it once.
    pub fn load(&self, bytes: &[u8], sha256_hex: &str) -> Result<Rule, LoadError> {
        let loading = {
            let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
            if loaded.len() >= limits::LOADED_RULES {
                loaded.clear();
            }
            Arc::clone(loaded.entry(sha256_hex.to_owned()).or_default())
        };
        let load = || match self.built_in(sha256_hex).or_else(|| self.cached(sha256_hex)) {
            Some(rule) => Ok(rule),
            None => self.compile(bytes, sha256_hex),
        };
        let result = loading.get_or_init(load).clone();
        if result.is_err() {
            // The cause may pass, as when memory was short.
            self.loaded.lock().unwrap_or_else(PoisonError::into_inner).remove(sha256_hex);
        }
        result
    }

    /// As [`load`](Self::load), for bytes that nobody has hashed yet.
    pub fn load_bytes(&self, bytes: &[u8]) -> Result<Rule, LoadError> {
        self.load(bytes, &sha256(bytes))
    }

    fn built_in(&self, sha256_hex: &str) -> Option<Rule> {
        let native = self.native_code.iter().find(|native| native.sha256 == sha256_hex)?;
        self.link(&native.load(&self.engine).ok()?).ok()
    }

    fn cached(&self, sha256_hex: &str) -> Option<Rule> {
        let code = self.cache.as_ref()?.get(sha256_hex)?;
        #[expect(unsafe_code, reason = "native code cannot be validated")]
        // SAFETY: these are the bytes that `compile` stored for this component and these engine
        // settings. The cache checked their checksum and that only this user could write them, and
        // they are a private copy, so nothing can change them since.
        let component = unsafe { Component::deserialize(&self.engine, code) }.ok()?;
        self.link(&component).ok()
    }

    fn compile(&self, bytes: &[u8], sha256_hex: &str) -> Result<Rule, LoadError> {
        component::inspect(bytes)?;
        // Code stored under the wrong digest would later run in another rule's name.
        let actual = sha256(bytes);
        if actual != sha256_hex {
            return Err(LoadError::WrongDigest { claimed: sha256_hex.to_owned(), actual });
        }
        let component = Component::from_binary(&self.engine, bytes)
            .map_err(|error| LoadError::Invalid(chain(&error)))?;
        let rule = self.link(&component)?;
        rule.check_signatures()?;
        if let (Some(cache), Ok(code)) = (&self.cache, component.serialize()) {
            cache.put(sha256_hex, &code);
        }
        Ok(rule)
    }

    fn link(&self, component: &Component) -> Result<Rule, LoadError> {
        let signature = component.component_type();
        let uses_wasi = signature.imports(&self.engine).any(|(name, _)| component::is_wasi(name));
        let linker = if uses_wasi {
            let define = || wasi::add_to(self.linker.clone()).map_err(|error| chain(&error));
            self.wasi_linker
                .get_or_init(define)
                .as_ref()
                .map_err(|e| LoadError::Invalid(e.clone()))?
        } else {
            &self.linker
        };
        let linked = linker
            .instantiate_pre(component)
            .map_err(|error| LoadError::Mismatch(chain(&error)))?;
        Rule::new(linked, uses_wasi, Arc::clone(&self.backstop))
    }
}

impl std::fmt::Debug for Sandbox {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sandbox").field("cache", &self.cache).finish_non_exhaustive()
    }
}

/// Memories that are reserved once and cleared between calls, if there is room for them.
fn pooled(workers: usize, reservation: u64) -> Option<Config> {
    // A worker holds two while `check-change` waits for a file's facts.
    let slots = u32::try_from(workers.max(1)).ok()?.checked_mul(2)?.checked_add(1)?;
    let pool_bytes = u64::from(slots) * reservation;
    if address_space().is_some_and(|space| pool_bytes > space / limits::ADDRESS_SPACE_SHARE) {
        return None;
    }
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(slots)
        .total_memories(slots)
        .total_core_instances(slots.checked_mul(limits::CORE_INSTANCES)?)
        .total_tables(slots.checked_mul(limits::TABLES)?)
        .total_stacks(0)
        .max_memory_size(limits::MAX_MEMORY_BYTES)
        .max_tables_per_module(limits::TABLES)
        .table_elements(limits::TABLE_ELEMENTS)
        // Always reuse a slot whose pages are already there.
        .max_unused_warm_slots(0)
        .linear_memory_keep_resident(limits::RESIDENT_BYTES)
        .table_keep_resident(4 * KIB);
    let mut config = lmp_codegen::fixed_memory(reservation);
    config.allocation_strategy(pool);
    Some(config)
}

/// Slower, but it reserves little more than rules use.
fn on_demand() -> Config {
    let mut config = lmp_codegen::semantics();
    config
        .memory_reservation(limits::ON_DEMAND_RESERVATION)
        .memory_reservation_for_growth(limits::ON_DEMAND_GROWTH);
    config
}

#[cfg(unix)]
fn address_space() -> Option<u64> {
    rustix::process::getrlimit(rustix::process::Resource::As).current
}

#[cfg(not(unix))]
fn address_space() -> Option<u64> {
    None
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().fold(String::new(), |mut hex, byte| {
        let _ = write!(hex, "{byte:02x}");
        hex
    })
}
