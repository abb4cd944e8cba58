//! Every bound on what a repository or folder may make this crate do.

/// Entries in one snapshot. A few nested Git trees can name billions of files; the largest public
/// repositories hold about half a million.
pub const MAX_FILES: usize = 2_000_000;

/// Folders inside folders. Listing recurses, so this bounds the stack.
pub const MAX_DEPTH: usize = 200;

/// Files under the policy folder, where a Mind has hundreds and each approval is one.
pub const MAX_POLICY_FILES: usize = 50_000;

/// Bytes under the policy folder, all of which are held in memory to be verified.
pub const MAX_POLICY_BYTES: u64 = 256 << 20;

/// One `.gitignore`, `.gitattributes` or reference table.
pub const MAX_CONTROL_FILE_BYTES: u64 = 100 << 20;

/// A file whose timestamps moved is hashed to see whether it really changed. A larger one is
/// reported as changed instead, as no rule could be given it anyway.
pub const MAX_COMPARED_BYTES: u64 = 64 << 20;

/// Larger files are paired as renames only when their contents are equal.
pub const MAX_SIMILARITY_BYTES: u64 = 8 << 20;

/// Single paths looked up in a snapshot before listing all of it becomes the cheaper way.
pub(crate) const MAX_SINGLE_LOOKUPS: usize = 48;

/// Delta bases that each thread keeps while it reads from packs.
pub(crate) const PACK_CACHE_BYTES: usize = 8 << 20;

/// Symbolic references followed in a row, as in Git.
pub(crate) const MAX_SYMBOLIC_DEPTH: usize = 5;

/// Symbolic links followed in a row. Real ones are one or two deep, and a longer chain is a loop.
pub(crate) const MAX_LINK_DEPTH: usize = 8;

/// The path that a link holds, as on Linux.
pub(crate) const MAX_LINK_BYTES: u64 = 4096;
