//! The bounds on comparing two versions of a test file. An edit past one has no excuse.

/// The comparison recurses, and tests that people write nest a few dozen nodes deep.
pub const DEPTH: u32 = 200;

/// Pairs of nodes: aligning two lists is quadratic at worst. This many take under a second.
pub const STEPS: u32 = 5_000_000;

/// The widest tolerance that only forgives rounding, as a share of a small expected value. It is
/// the default of pytest's `approx`.
pub const ROUNDING: f64 = 1e-6;
