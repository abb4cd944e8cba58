//! Every bound that the server enforces.

use std::time::Duration;

/// One line of standard input, or one HTTP body. Arguments are names and paths, never source.
pub const MESSAGE_BYTES: usize = 1 << 20;

/// A path in an argument: the most that Linux takes.
pub const PATH_BYTES: usize = 4096;

/// The folders in it, each of which is looked at to prove that it stays inside the root.
pub const PATH_DEPTH: usize = 256;

/// The file that holds the HTTP token.
pub const TOKEN_BYTES: u64 = 4096;

/// Messages in one batch, which only revision 2025-03-26 allows.
pub const BATCH_MESSAGES: usize = 64;

/// Unanswered requests before standard input is left unread, which slows a flooding client down.
pub const STDIO_IN_FLIGHT: usize = 1024;

/// One result, its text and its structured form together: about 5,000 tokens of an agent's context.
pub const RESULT_BYTES: usize = 20_000;

/// Any one field of a finding, so that a single finding can never fill a page.
pub const FIELD_BYTES: usize = 500;

/// The errors, notes and skips above the findings, in each of a result's two forms.
pub const CONTEXT_BYTES: usize = 2_500;

/// Earlier runs that are read to count the attempts in a loop.
pub const LOOP_RUNS: usize = 10;

/// Failing runs without progress after which an agent is told to ask a person, as in hooks.
pub const TRIES: usize = 3;

/// Runs listed as resources. Older ones can still be read by their id.
pub const LISTED_RUNS: usize = 20;

/// Tool calls that run at once. They share one pool of workers, so more would only hold more memory.
pub const RUNNING_CALLS: usize = 4;

/// How often a running evaluation reports progress.
pub const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

/// Open HTTP connections; further ones wait in the kernel's backlog. Below the usual 256 descriptors of macOS.
pub const CONNECTIONS: usize = 192;

/// HTTP requests being served or waiting for a turn. Further ones get 503.
pub const HTTP_IN_FLIGHT: usize = 128;

/// A request line and its headers.
pub const HEADER_BYTES: usize = 64 << 10;

/// How long a client may take over its headers, over its body, or over reading a reply.
pub const CLIENT_TIMEOUT: Duration = Duration::from_secs(10);

/// How long an oversized body is read and dropped. Closing on unread bytes resets the connection,
/// and the client would never see its 413.
pub const DISCARD_TIME: Duration = Duration::from_secs(1);

/// How long running requests get to finish after a signal to stop.
pub const SHUTDOWN_GRACE: Duration = Duration::from_secs(5);
