//! LMP Mind packages, policies, keys and trust.
