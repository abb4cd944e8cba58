//! Whether a comment gives a reason, or only repeats what the code does.

use lmp_rule::prelude::*;
use lmp_shared_comments::gives_reason;

use crate::{Words, words};

static FILLER: Words = Words::new(
    "ignore ignored ignoring swallow swallowed suppress skip skipped silently silent noop no op \
     nop do nothing empty pass continue on the a an any all this it error errors exception \
     exceptions failure failures fail here just intentionally now for",
);

/// "The file may be gone" does; "ignore errors" does not.
pub fn says_why(comment: Comment) -> bool {
    let body = comment.body();
    gives_reason(comment) && (!body.is_ascii() || words(body).any(|word| !FILLER.has(word)))
}
