//! Which engine this is.

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Raised by any release in which the same Minds, policy and bytes may give another result: a
/// change to trees, fingerprints, matching, fuel prices, limits or the host's own messages.
pub const SEMANTICS: u32 = 2;
