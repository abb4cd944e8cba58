//! Catching the error that a test runs into makes the test pass, and mends nothing.

use lmp_rule::prelude::*;
use lmp_shared_code::{Options, stop};
use lmp_shared_safeguards::handlers::{self, Handlers};

struct Silenced;

#[rule(id = "errors.silenced")]
impl ChangeRule for Silenced {
    type Options = Options;
    type Facts = Handlers;
    const NEEDS_BASE: bool = true;

    fn triggers(_: &Options) -> Vec<Trigger> {
        vec![lmp_shared_safeguards::code()]
    }

    fn context(_: &Options) -> Vec<String> {
        vec![lmp_shared_safeguards::SOURCES.into()]
    }

    fn check_file(file: File, _: &Options, _: &mut Report) -> Option<Handlers> {
        Some(handlers::read(file))
    }

    fn check_change(change: &Change<Handlers>, options: &Options, report: &mut ChangeReport) {
        stop(handlers::verdicts(change), options.doubtful, report);
    }
}
