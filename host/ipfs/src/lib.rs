//! Content addressing and transport for LMP Minds.
