//! Judges a workspace or a change against LMP Minds.
