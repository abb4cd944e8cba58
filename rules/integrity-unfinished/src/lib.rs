//! A stub that returns quietly looks finished to every test that does not ask for more.

use lmp_rule::prelude::*;
use lmp_shared_code::{Options, stop};
use lmp_shared_unfinished::Unfinished;

struct Finished;

#[rule(id = "integrity.unfinished")]
impl ChangeRule for Finished {
    type Options = Options;
    type Facts = Unfinished;
    const NEEDS_BASE: bool = true;

    fn triggers(_: &Options) -> Vec<Trigger> {
        lmp_shared_unfinished::triggers()
    }

    fn check_file(file: File, _: &Options, _: &mut Report) -> Option<Unfinished> {
        Some(lmp_shared_unfinished::read(file))
    }

    fn check_change(change: &Change<Unfinished>, options: &Options, report: &mut ChangeReport) {
        stop(lmp_shared_unfinished::verdicts(change), options.doubtful, report);
    }
}
