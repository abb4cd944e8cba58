//! Work that is presented as done: a function that leaves it out, or a comment that says so.
//!
//! `flow` finds which values of a function matter, and `roles` what the function promises. `bodies`
//! holds the two together and lists the gaps. `confessions` weighs comments by their `cues`.
//! `verdicts` grades what the change brings of both.

mod bodies;
mod calls;
mod confessions;
mod cues;
mod flow;
mod gaps;
mod hollow;
mod names;
mod parameters;
mod prose;
mod reading;
mod results;
mod roles;
mod tables;
mod vacant;
mod verdicts;

use lmp_rule::prelude::*;
use lmp_shared_code::{Doubtful, is_scaffolding, note, stop};

use verdicts::Unfinished;

#[derive(Options)]
struct Options {
    /// What becomes of a finding that is sometimes right.
    #[option(default = "advise")]
    doubtful: Doubtful,
    /// Report only the milder signs, which are for a reviewer.
    notes: bool,
}

struct Finished;

#[rule(id = "integrity.unfinished")]
impl ChangeRule for Finished {
    type Options = Options;
    type Facts = Unfinished;
    const NEEDS_BASE: bool = true;

    fn triggers(_: &Options) -> Vec<Trigger> {
        vec![functions().without(Flags::TEST), files().without(Flags::TEST)]
    }

    fn check_file(file: File, _: &Options, _: &mut Report) -> Option<Unfinished> {
        (!is_scaffolding(file) && !file.name().ends_with(".pyi")).then_some(())?;
        let (confessions, faint) = confessions::all(file);
        Some(Unfinished {
            confessions,
            faint,
            tables: tables::all(file),
            bodies: file.triggered().filter_map(Node::to).filter_map(bodies::read).collect(),
        })
    }

    fn check_change(change: &Change<Unfinished>, options: &Options, report: &mut ChangeReport) {
        let verdicts = verdicts::all(change);
        if options.notes {
            note(verdicts, report)
        } else {
            stop(verdicts, options.doubtful, report)
        }
    }
}
