//! Runs declared commands in a locked-down sandbox.
