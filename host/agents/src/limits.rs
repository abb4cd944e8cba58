//! Every bound that hooks and onboarding keep to.

use std::time::Duration;

/// How often an agent is sent back without getting its findings below the fewest so far.
pub const TRIES: u32 = 3;

/// The findings in one reply. Codex passes on about 2,500 tokens of a hook's text, and Claude Code
/// 10,000 characters.
pub const FEEDBACK_BYTES: usize = 6_000;

/// The guidance at the start of work, within the same bounds.
pub const START_GUIDANCE_BYTES: usize = 6_000;

/// The guidance for a file that is touched, which shares a reply with that file's findings.
pub const PATH_GUIDANCE_BYTES: usize = 3_000;

/// One finding, so that a wordy rule cannot crowd out the rest.
pub const LINE_BYTES: usize = 1_200;

/// An event may quote the agent's whole last message.
pub const EVENT_BYTES: u64 = 16 << 20;

/// No host would read settings larger than this.
pub const SETTINGS_BYTES: u64 = 16 << 20;

/// A session's files. The engine bounds the source that they quote, and JSON's escapes add to it.
pub const SESSION_BYTES: u64 = 1 << 30;

/// How long a session's state outlives its last turn. Hosts keep sessions resumable for about a month.
pub const SESSION_AGE: Duration = Duration::from_secs(45 * 24 * 60 * 60);

/// How long a host is told to wait for a hook: a first run may compile every rule on a busy machine.
pub const HOOK_SECONDS: u32 = 300;

/// Hosts give up on a server at about this point.
pub const HANDSHAKE_TIME: Duration = Duration::from_secs(30);
