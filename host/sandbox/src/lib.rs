//! Runs LMP rules as WebAssembly components under fixed limits.
