//! Every bound on what a gateway, a node or a CAR file may make this crate do.

use std::time::Duration;

/// The files of one folder together. It equals the bound on a Mind, which is held in memory.
pub const FOLDER_BYTES: u64 = 64 << 20;

/// Files and folders in one folder, as for a Mind.
pub const FOLDER_ENTRIES: usize = 4096;

/// The largest block that IPFS peers exchange.
pub const BLOCK_BYTES: u64 = 2 << 20;

/// A CAR file: a folder at its limit, with room for links and framing.
pub const CAR_BYTES: u64 = FOLDER_BYTES + (8 << 20);

/// Blocks in a CAR file, and blocks visited while unpacking. A few blocks that link to each other
/// twice can describe an endless folder.
pub const BLOCKS: usize = 8 * FOLDER_ENTRIES;

/// Links from the root to a block. Unpacking recurses, so this bounds the stack.
pub const DEPTH: usize = 32;

/// The longest file name on common file systems.
pub const NAME_BYTES: usize = 255;

/// A registry index: about a thousand releases with the URLs of all their files.
pub const REGISTRY_BYTES: u64 = 32 << 20;

/// A reply from a node's or a service's API.
pub(crate) const REPLY_BYTES: u64 = 1 << 20;

/// How much of a server's complaint is repeated to the user.
pub(crate) const COMPLAINT_CHARS: usize = 300;

/// How long a server may stay silent by default. A gateway may need a while to find new content.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// Bytes a second below which a transfer that has outlasted the time-out is abandoned, so that a
/// trickle cannot hold a command forever.
pub(crate) const LEAST_RATE: u64 = 16 << 10;

/// One download made of many requests may take this many time-outs in all.
pub(crate) const TIMEOUTS_PER_DOWNLOAD: u32 = 30;

/// Waits before each retry of a failure that may pass.
pub(crate) const RETRY_WAITS: [Duration; 3] =
    [Duration::from_millis(200), Duration::from_millis(600), Duration::from_millis(1800)];

/// The longest `Retry-After` that is obeyed. Pinata counts requests by the minute.
pub(crate) const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// A path gateway redirects once, to its subdomain form.
pub(crate) const REDIRECTS: usize = 3;
