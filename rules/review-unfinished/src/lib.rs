//! A comment that hedges may explain a choice, or excuse a gap.

use lmp_rule::prelude::*;
use lmp_shared_code::note;
use lmp_shared_unfinished::Unfinished;

struct Finished;

#[rule(id = "review.unfinished")]
impl ChangeRule for Finished {
    type Options = ();
    type Facts = Unfinished;
    const NEEDS_BASE: bool = true;

    fn triggers(_: &()) -> Vec<Trigger> {
        lmp_shared_unfinished::triggers()
    }

    fn check_file(file: File, _: &(), _: &mut Report) -> Option<Unfinished> {
        Some(lmp_shared_unfinished::read(file))
    }

    fn check_change(change: &Change<Unfinished>, _: &(), report: &mut ChangeReport) {
        note(lmp_shared_unfinished::verdicts(change), report);
    }
}
