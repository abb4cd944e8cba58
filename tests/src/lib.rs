//! End-to-end tests of the LMP binaries.
