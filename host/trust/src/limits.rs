//! Bounds on input that nobody has verified yet.

/// A policy, a trust store, a key, or one text file of a Mind's source.
pub const TEXT_BYTES: u64 = 4 << 20;

/// Each signature costs a verification, and an envelope needs only a few.
pub const SIGNATURES: usize = 32;
