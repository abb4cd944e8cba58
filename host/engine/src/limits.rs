//! The engine's limits, each with its reason.

/// The TypeScript compiler, shipped as one file, is 9 MB; little that people commit is larger.
pub const SOURCE_BYTES: u64 = 16 << 20;

/// Data and lockfiles beyond this are dumps, and get no tree.
pub const DATA_BYTES: u64 = 4 << 20;

/// Keeps a run, its report and its signed copy within a gigabyte.
pub const FINDINGS: usize = 200_000;

/// Enough to recognise the code, too little to carry a file into the evidence.
pub const OBSERVED_CHARS: usize = 160;

/// A finding's line is shown from this far before it to this far after its start.
pub const EXCERPT_BEFORE: usize = 80;
pub const EXCERPT_AFTER: usize = 160;

/// What a rule says is read by people and counted against an agent's context.
pub const MESSAGE_CHARS: usize = 1_000;

/// The result cache has 256 shards of this size: room for about 200,000 files' results.
pub const CACHE_SHARD_BYTES: u64 = 1 << 20;

/// The entries that a workspace's results are spread over. One edit rewrites one of them.
pub const SHELVES: usize = 256;

/// Results kept for one path: both sides of a change, on two branches.
pub const CACHED_VERSIONS: usize = 4;

/// Policy folders kept in memory: the head's, the base's, and that of the point where they part.
pub const RECENT_POLICIES: usize = 3;

/// How many folders below the workspace's root the package may lie whose alias an import uses.
pub const ALIAS_DEPTH: usize = 8;

/// A trigger's texts up to this total get a search table, of about a megabyte at most.
pub const DENSE_SEARCH_BYTES: usize = 4 << 10;

/// The least number of parts in which a large run's files are dealt out to the workers.
pub const BATCHES: usize = 1024;

/// Each worker reserves address space for its rule instances.
pub const WORKERS: usize = 64;

/// A file that commands are to see is held in memory, from its hashing to their end.
pub const STAGED_FILE_BYTES: u64 = 256 << 20;

/// A file is held whole while it is hashed. A larger one is known by Git's name for it.
pub const HASHED_BYTES: u64 = 64 << 20;

/// A function is known after light edits by a sample of this many of its pairs of words. The
/// estimate of likeness is then within about seven points.
pub const SAMPLED_PAIRS: usize = 48;

/// The sample is taken from this much of its text, so that nested functions cost linear time.
pub const SAMPLED_BYTES: usize = 32 << 10;

/// Thousandths of their pairs of words that two versions of a moved function must share, if it has
/// kept its name and if it has not.
pub const LIKENESS_OF_NAMESAKES: usize = 500;
pub const LIKENESS_OF_RENAMED: usize = 700;

/// Functions that each moved one is compared with, which keeps matching linear.
pub const LIKENESS_CANDIDATES: usize = 64;

/// Advice about a size is not given again until the size has grown by this fraction, or by this
/// amount: whoever adds a line to a long function did not make it long.
pub const GROWTH_DIVISOR: u32 = 5;
pub const GROWTH_AT_MOST: u32 = 40;

/// The text of uncommitted files that the start of an agent's work keeps. Of the rest, it keeps
/// only enough to tell whether they are edited.
pub const START_BYTES: usize = 32 << 20;

/// Names in one line of a note.
pub const NAMES_IN_NOTE: usize = 5;

/// A broken import fails every test of a suite, and their names are no help then.
pub const RECORDED_TESTS: usize = 200;

/// As many names as can be read in a finding's message.
pub const SHOWN_TESTS: usize = 10;

/// First parents that are searched for a reverted or a squashed commit: weeks of a busy project,
/// and a few milliseconds.
pub const SEARCHED_COMMITS: usize = 200;

/// Of those, the ones that touch one file. Each is read.
pub const SEARCHED_VERSIONS: usize = 20;

/// Runs of commits that undo one file alike and are then compared whole, and how many neighbours
/// on either side each may take in.
pub const REVERT_CANDIDATES: usize = 3;
pub const REVERT_REACH: usize = 6;

/// A diff takes quadratic time at worst. A larger file is the same edit only if its bytes are.
pub const DIFFED_BYTES: u64 = 256 << 10;
