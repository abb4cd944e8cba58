//! How much of a run each format shows. The evidence itself always holds all of it.

/// Up to this many findings that do not fail the run are each shown with their source. Beyond it
/// they take a line each, so that they do not bury the ones that do.
pub const FULL_ADVISORIES: usize = 10;

/// A report with more new findings than this ends with counts by rule, and says where to begin.
pub const SHORT_REPORT: usize = 10;

/// A command with more would not be read before it is run.
pub const FINGERPRINTS_IN_ADVICE: usize = 3;

/// A few names show what kind of thing was skipped for a reason; the count says the rest.
pub const SKIPS_PER_REASON: usize = 3;

/// Reasons can name their file, and then there are as many reasons as files.
pub const SKIP_REASONS: usize = 10;

/// The end of a failed command's output, where test runners put their verdict.
pub const CHECK_OUTPUT_LINES: usize = 30;

/// GitHub code scanning rejects a run with more results.
pub const SARIF_RESULTS: usize = 25_000;

/// And a rule with a longer description, in characters.
pub const SARIF_DESCRIPTION: usize = 1024;

/// GitHub refuses a comment of more than 65,536 characters, the least of the forges. This leaves
/// room for nine full sections and the lines around them.
pub const COMMENT_SECTION_BYTES: usize = 6000;

/// With these two, any one entry fits a section.
pub const COMMENT_LINE_BYTES: usize = 300;
pub const COMMENT_BLOCK_LINES: usize = 15;

/// About what a comment's code block shows without scrolling.
pub const COMMENT_WIDTH: usize = 100;

/// The exceptions and the untrusted records that a dashboard lists; it counts them all.
pub const DASHBOARD_ROWS: usize = 200;

/// The rules on its page, where the tail is of no interest. Its JSON has them all.
pub const DASHBOARD_RULES: usize = 20;

/// The days on its chart, beyond which a day's bar is too thin to see. Its JSON has them all.
pub const DASHBOARD_DAYS: i64 = 180;
