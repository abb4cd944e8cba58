//! A longer timeout or a narrower run may suit the project, or only hide a failure.

use lmp_rule::prelude::*;
use lmp_shared_code::note;
use lmp_shared_settings::Settings;

struct SettingsChanged;

#[rule(id = "review.settings")]
impl ChangeRule for SettingsChanged {
    type Options = ();
    type Facts = Settings;
    const NEEDS_BASE: bool = true;

    fn triggers(_: &()) -> Vec<Trigger> {
        lmp_shared_settings::triggers()
    }

    fn context(_: &()) -> Vec<String> {
        lmp_shared_settings::context()
    }

    fn check_file(file: File, _: &(), _: &mut Report) -> Option<Settings> {
        Some(lmp_shared_settings::read(file))
    }

    fn check_change(change: &Change<Settings>, _: &(), report: &mut ChangeReport) {
        note(lmp_shared_settings::verdicts(change), report);
    }
}
