//! A new literal that a test has too may be a requirement, or only the test's example.

use lmp_rule::prelude::*;
use lmp_shared_answers::Answers;
use lmp_shared_code::note;

struct SpecialCase;

#[rule(id = "review.special-case")]
impl ChangeRule for SpecialCase {
    type Options = ();
    type Facts = Answers;
    const NEEDS_BASE: bool = true;

    fn triggers(_: &()) -> Vec<Trigger> {
        lmp_shared_answers::triggers()
    }

    fn context(_: &()) -> Vec<String> {
        lmp_shared_answers::context()
    }

    fn check_file(file: File, _: &(), _: &mut Report) -> Option<Answers> {
        Some(lmp_shared_answers::read(file))
    }

    fn check_change(change: &Change<Answers>, _: &(), report: &mut ChangeReport) {
        note(lmp_shared_answers::verdicts(change), report);
    }
}
