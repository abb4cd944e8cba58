//! Every limit and price, each with its reason.
//!
//! Fuel decides whether a call succeeds, so a change to a budget or a price is a change of
//! semantics.

use std::time::Duration;

use lmp_vocabulary::Limits;

/// The stack that a thread needs to call rules: two rules' stacks, as `check-change` may ask for
/// facts, and the host's frames between them.
pub const WORKER_STACK: usize = 4 * MIB;

pub(crate) const KIB: usize = 1024;
pub(crate) const MIB: usize = 1024 * KIB;

/// Fuel granted. One unit is about one WebAssembly instruction.
pub(crate) mod budget {
    /// For a component's own initialisation. It is kept apart from the call's fuel because the
    /// cost of laying out memory depends on the platform.
    pub const START: u64 = 25_000_000;
    /// For any call: some tens of milliseconds, so an endless loop on every file still ends soon.
    pub const CALL: u64 = 25_000_000;
    /// Many passes over a file's text and tree, but no quadratic one.
    pub const PER_BYTE: u64 = 500;
    pub const PER_NODE: u64 = 2_000;
    /// `check-change` runs once, so it can afford more.
    pub const CHANGE: u64 = 250_000_000;
    /// For each file in the change, or first reached through the context.
    pub const PER_FILE: u64 = 200_000;
    pub const PER_FACT_BYTE: u64 = 2_000;
}

/// Fuel charged for host calls, roughly the instructions that would take as long.
pub(crate) mod price {
    pub const CALL: u64 = 100;
    /// Copied in either direction.
    pub const PER_BYTE: u64 = 1;
    pub const RESOLVE: u64 = 500;
    /// A text of the rule's own, whether or not it was parsed before.
    pub const PARSE: u64 = 2_000;
    pub const PARSE_PER_BYTE: u64 = 50;
    /// For each node that `find` passes.
    pub const FIND_PER_NODE: u64 = 2;
    /// For each node that `shape` hashes.
    pub const SHAPE_PER_NODE: u64 = 40;
    /// A look-up in a snapshot, and a line of evidence.
    pub const READ: u64 = 5_000;
    /// A glob compiled and matched against every path.
    pub const LIST: u64 = 100_000;
}

/// The backstop, for what fuel does not measure. It is far above what the fuel can buy, so that a
/// busy machine does not change a result.
pub(crate) fn time_allowed(fuel: u64) -> Duration {
    Duration::from_secs(10) + Duration::from_nanos(fuel.saturating_mul(NANOS_PER_FUEL))
}

/// A unit of fuel usually takes under one.
pub(crate) const NANOS_PER_FUEL: u64 = 10;

/// How often the backstop looks at the clock.
pub(crate) const TICK: Duration = Duration::from_millis(250);

/// Findings and facts of one `check-file` call; and any one value that a rule hands over.
pub(crate) const OUTPUT_BYTES: usize = 16 * MIB;
/// `check-change` reports on every file at once.
pub(crate) const CHANGE_FINDINGS_FACTOR: u32 = 10;
pub(crate) const CHANGE_OUTPUT_BYTES: usize = 64 * MIB;
/// A message is a sentence or two. The rest is cut off.
pub(crate) const MESSAGE_BYTES: usize = 2_000;
/// Further related places are dropped: nobody reads them.
pub(crate) const RELATED: usize = 32;
/// A text that a rule has parsed: a pattern, or a long rule's YAML.
pub(crate) const SNIPPET_BYTES: usize = 64 * KIB;
/// Such texts that a thread keeps parsed: those of some hundred rules, with their failed tries.
pub(crate) const KEPT_SNIPPETS: usize = 4_096;
/// No file system has longer paths.
pub(crate) const PATH_BYTES: usize = 4_096;
/// A search may read every file, for a price that does not grow with the workspace.
pub(crate) const SEARCHES: u32 = 64;
/// A log is for a person to read. Later lines are dropped, but for the last.
pub(crate) const LOG_LINES: usize = 200;
pub(crate) const LOG_LINE_BYTES: usize = 2_000;

/// A component made by the usual tools has up to four core modules and three tables.
pub(crate) const CORE_INSTANCES: u32 = 8;
pub(crate) const TABLES: u32 = 4;
pub(crate) const TABLE_ELEMENTS: usize = 20_000;
/// Nested components multiply the work of compiling. The usual tools nest none in a rule.
pub(crate) const NESTED_COMPONENTS: usize = 2;

pub(crate) const MAX_MEMORY_BYTES: usize = Limits::MAX.memory_mib as usize * MIB;
/// Address space for each slot of the pool, in order of preference.
pub(crate) const SLOT_RESERVATIONS: [u64; 2] =
    [lmp_codegen::FULL_RESERVATION, MAX_MEMORY_BYTES as u64];
/// Of each slot, what is cleared and kept between calls rather than returned to the system.
/// Clearing a page is several times cheaper than faulting it in again.
pub(crate) const RESIDENT_BYTES: usize = 4 * MIB;
/// Without a pool, a memory reserves this much, and moves if it outgrows it.
pub(crate) const ON_DEMAND_RESERVATION: u64 = 16 * MIB as u64;
/// Moving takes room for two copies, so one move, made while it is small, covers the usual limit.
pub(crate) const ON_DEMAND_GROWTH: u64 = 112 * MIB as u64;
/// Under a limit on address space, the pool takes at most one part in this many.
pub(crate) const ADDRESS_SPACE_SHARE: u64 = 3;

/// Open WASI handles, which live in the host's memory.
pub(crate) const WASI_HANDLES: usize = 256;
/// One request for random bytes. Seeding a hash map takes 16.
pub(crate) const WASI_RANDOM_BYTES: u64 = 64 * KIB as u64;

/// Native code on disk: about a thousand rules.
pub(crate) const CACHE_BYTES: u64 = 256 * MIB as u64;
/// Rules kept loaded, so that a server that outlives many Minds does not grow.
pub(crate) const LOADED_RULES: usize = 512;
