//! Some files must not change without others.

use lmp_rule::prelude::*;

#[derive(Options)]
struct Options {
    /// What must change together.
    pairs: Vec<Together>,
}

#[derive(Options)]
#[option(check = has_paths)]
struct Together {
    /// A change to one of these paths...
    changed: Vec<String>,
    /// ...needs a change to one of these.
    needs: Vec<String>,
    /// Why.
    reason: Option<String>,
}

fn has_paths(pair: &Together) -> Result<(), String> {
    match pair.changed.is_empty() || pair.needs.is_empty() {
        true => Err("expected paths in both `changed` and `needs`".into()),
        false => Ok(()),
    }
}

struct ChangedTogether;

#[rule(id = "delivery.changed-together")]
impl ChangeRule for ChangedTogether {
    type Options = Options;
    type Facts = ();
    const NEEDS_BASE: bool = true;

    /// With none, it is called for every change, and no file is read for it.
    fn triggers(_: &Options) -> Vec<Trigger> {
        Vec::new()
    }

    fn check_file(_: File, _: &Options, _: &mut Report) -> Option<()> {
        None
    }

    fn check_change(change: &Change<()>, options: &Options, report: &mut ChangeReport) {
        for pair in &options.pairs {
            let mut touched = change.side(Side::Head).chain(change.side(Side::Base));
            let Some(cause) = touched.find(|file| path_matches(&pair.changed, &file.path)) else {
                continue;
            };
            // Deleting the file that should have been brought up to date does not count.
            if change.side(Side::Head).any(|file| path_matches(&pair.needs, &file.path)) {
                continue;
            }
            let needs = pair.needs.join("`, `");
            let reason =
                pair.reason.as_deref().map_or(String::new(), |reason| [": ", reason].concat());
            report
                .at(Side::Head, &cause.path, Place::FILE)
                .key(&needs)
                .message(["This file changed, and nothing in `", &needs, "` did", &reason].concat())
                .expected(["a change to `", &needs, "` too"].concat());
        }
    }
}
