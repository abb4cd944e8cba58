//! Edits of a runner's settings that only prepare the tests' surroundings.

use crate::product::Product;
use crate::words::{has_part, tokens};

/// What an addition must be about.
const SET_UP: [&str; 12] = [
    "pythonpath",
    "setup",
    "import",
    "require",
    "loader",
    "environment",
    "env",
    "tz",
    "asyncio",
    "markers",
    "transform",
    "experimental",
];

/// What chooses among tests, or forgives them.
const LENIENT: [&str; 34] = [
    "skip",
    "ignore",
    "exclude",
    "deselect",
    "omit",
    "only",
    "k",
    "m",
    "t",
    "p",
    "grep",
    "match",
    "regex",
    "pattern",
    "include",
    "testpaths",
    "norecursedirs",
    "files",
    "functions",
    "classes",
    "collect",
    "co",
    "retry",
    "retries",
    "reruns",
    "timeout",
    "update",
    "u",
    "pass",
    "exit",
    "echo",
    "filterwarnings",
    "mapper",
    "alias",
];

/// Whether `new` is `old` with only such additions.
pub fn only_set_up(old: &str, new: &str, product: &Product<'_>) -> bool {
    let visible = |token: &&str| !token.trim().is_empty();
    let mut old = tokens(old).filter(visible).peekable();
    let mut added = Vec::new();
    for token in tokens(new).filter(visible) {
        if old.next_if(|kept| product.follows(kept, token)).is_none() {
            added.push(token);
        }
    }
    // Jest's and Vitest's own keys for set-up files.
    let text = added.join(" ").replace("setupFiles", "setup");
    old.next().is_none()
        && !added.iter().any(|token| matches!(*token, "|" | "&" | "#"))
        && !has_part(&text, &LENIENT)
        && (added.is_empty() || has_part(&text, &SET_UP))
}
