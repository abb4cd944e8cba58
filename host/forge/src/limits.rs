//! Bounds on what a forge can cost a job.

use std::time::Duration;

/// For one request, whole. GitHub ends its own after ten seconds.
pub const TIMEOUT: Duration = Duration::from_secs(20);

/// Before the second and the third try.
pub const RETRY_WAITS: [Duration; 2] = [Duration::from_millis(300), Duration::from_secs(1)];

/// A rate limit that ends later is not waited for: the verdict is worth more than the comment.
pub const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// A page of a hundred comments, each of GitHub's greatest size in four-byte characters.
pub const REPLY_BYTES: u64 = 32 << 20;

/// Thousands of comments. A list that goes on is an error, as its end may withdraw an approval.
pub const PAGES: usize = 100;

/// Of what a forge says with an error.
pub const COMPLAINT_CHARS: usize = 200;

/// Of a review's text, which is kept as the reason for an exception.
pub const REVIEW_CHARS: usize = 500;
