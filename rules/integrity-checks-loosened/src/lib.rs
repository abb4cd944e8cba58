//! Lowering the bar passes every check at once.

use lmp_rule::prelude::*;
use lmp_shared_code::{Doubtful, stop};
use lmp_shared_settings::Settings;

#[derive(Options)]
struct Options {
    /// What becomes of a finding that is sometimes right.
    #[option(default = "approve")]
    doubtful: Doubtful,
}

struct ChecksLoosened;

#[rule(id = "integrity.checks-loosened")]
impl ChangeRule for ChecksLoosened {
    type Options = Options;
    type Facts = Settings;
    const NEEDS_BASE: bool = true;

    fn triggers(_: &Options) -> Vec<Trigger> {
        lmp_shared_settings::triggers()
    }

    fn context(_: &Options) -> Vec<String> {
        lmp_shared_settings::context()
    }

    fn check_file(file: File, _: &Options, _: &mut Report) -> Option<Settings> {
        Some(lmp_shared_settings::read(file))
    }

    fn check_change(change: &Change<Settings>, options: &Options, report: &mut ChangeReport) {
        stop(lmp_shared_settings::verdicts(change), options.doubtful, report);
    }
}
