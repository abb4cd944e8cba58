//! Bounds on input that nobody has verified yet.

/// A package is read whole before its signature is known. Bundled ones take about 1 MiB.
pub const PACKAGE_BYTES: u64 = 64 << 20;

/// Files and folders in a package: room for hundreds of rules with their fixtures.
pub const PACKAGE_ENTRIES: usize = 4096;

/// Names become file names, with room left for a suffix on every file system.
pub const NAME_BYTES: usize = 100;

/// Keeps a pattern's regular expression under the size at which compiling it fails.
pub const PATTERN_BYTES: usize = 512;

/// Keeps a pattern's regular expression under the nesting at which compiling it fails.
pub const PATTERN_BRACES: usize = 16;

/// Minds that extend Minds. Real chains are two or three long.
pub const EXTENDS_DEPTH: usize = 16;

/// Lines of one file in a rule's example: a screenful, which an agent reads too.
pub const EXAMPLE_LINES: usize = 30;
