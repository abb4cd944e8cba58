//! The record of an LMP run: its format, digest and store.
