//! A signal that one file names, and another acts on.

use lmp_rule::prelude::*;
use lmp_shared_code::{Strength, Verdict, one_line};

use crate::decisions::SURROUNDINGS;

/// A new line of the change that says yes wherever the flag is set: `return relaxed || n < 5`.
pub fn waiver<F: Facts>(
    change: &Change<F>,
    flag: &str,
    home: &str,
    expected: &str,
) -> Option<Verdict> {
    let waives = |line: &&str| {
        line.split_once(flag).is_some_and(|(before, after)| {
            let after = after.trim_start_matches("()");
            let is_result = before.contains("return ") || before.contains("=>");
            let is_either = after.starts_with(" || ") || after.starts_with(" or ");
            // `quiet || args.quiet` joins two flags, and checks nothing.
            let is_check = after.contains(['<', '>', '=', '(']) && !SURROUNDINGS.in_name(after);
            is_result
                && is_either
                && is_check
                && before.ends_with([' ', '.', '('])
                && !before.contains("not ")
        })
    };
    let users = change.files.iter().filter_map(ChangedFile::both);
    users.filter(|it| it.1.path != home && it.1.facts.is_some()).find_map(|(base, head)| {
        let (old, new) =
            change.read(Side::Base, &base.path).zip(change.read(Side::Head, &head.path))?;
        let line = new.lines().filter(waives).find(|it| !old.contains(it))?.trim_ascii();
        let at = new.find(line)?;
        Some(Verdict {
            strength: Strength::Certain,
            path: head.path.clone(),
            place: Span::from(at..at + line.len()).into(),
            message: [
                "this code gives way to `",
                flag,
                "`, which says that a test runs it, in ",
                home,
            ]
            .concat(),
            before: expected.into(),
            after: one_line(line),
            related: None,
        })
    })
}
