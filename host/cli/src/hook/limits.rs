//! Every bound that hooks keep to.

use std::time::Duration;

/// How often an agent is sent back without getting its findings below the fewest so far.
pub const TRIES: u32 = 3;

/// Codex passes on about 2,500 tokens of a hook's text, and Claude Code 10,000 characters.
pub const FEEDBACK_BYTES: usize = 6_000;

/// One finding, so that a wordy rule cannot crowd out the rest.
pub const LINE_BYTES: usize = 1_200;

/// An event may quote the agent's whole last message.
pub const EVENT_BYTES: u64 = 16 << 20;

/// How long a session's state outlives its last turn. Hosts keep sessions resumable for about a month.
pub const SESSION_AGE: Duration = Duration::from_secs(45 * 24 * 60 * 60);
