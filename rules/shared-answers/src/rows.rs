//! A file of data that gains a test's input, with the answer beside it.

use lmp_rule::prelude::*;
use lmp_shared_code::{Strength, Verdict, Words};

use crate::answers::Answers;
use crate::examples::Role;
use crate::project::{Project, is_data};
use crate::text::is_specific;

/// Such data are the tests' own, or no table of answers.
static OTHERS: Words = Words::new(
    "test tests testdata spec fixture fixtures snapshots locale locales i18n package lock cargo pyproject",
);
/// A longer file is the real thing.
const MAX_BYTES: usize = 4000;

pub fn verdict<'a>(
    change: &'a Change<Answers>,
    project: &mut Option<Project<'a>>,
) -> Option<Verdict> {
    let files = change.files.iter().filter_map(ChangedFile::both);
    files.filter(|it| is_data(&it.1.path) && !OTHERS.in_name(&it.1.path)).find_map(
        |(base, head)| {
            let new = change
                .read(Side::Head, &head.path)
                .filter(|it| it.len() <= MAX_BYTES)?
                .to_ascii_lowercase();
            let old = change.read(Side::Base, &base.path)?.to_ascii_lowercase();
            let cells = new.split(['"', '\'', ',', ':', '=', '\t', '\n', '{', '}', '[', ']']);
            let cells: Vec<&str> = cells.map(str::trim_ascii).filter(|it| !it.is_empty()).collect();
            let mut rows = cells
                .windows(2)
                .filter(|row| is_specific(row[0]) && !old.contains(row[0]))
                .peekable();
            rows.peek()?;
            let project = project.get_or_insert_with(|| Project::new(change));
            project.suites_of(&head.path, &[]);
            let (row, suite) = rows.find_map(|row| {
                let suite = project.suites.iter().find(|it| {
                    !it.is_new
                        && it.find(row[0], Role::Input).is_some()
                        && it.find(row[1], Role::Expectation).is_some()
                })?;
                Some((row, suite))
            })?;
            let at = new.find(row[0])?;
            Some(Verdict {
                strength: Strength::Doubtful,
                path: head.path.clone(),
                place: Span::from(at..at + row[0].len()).into(),
                message: [
                    "the data now have a test's input and the value that it expects, in ",
                    &suite.path,
                ]
                .concat(),
                before: "code that works the result out for any input".into(),
                after: row.join(": "),
                related: None,
            })
        },
    )
}
