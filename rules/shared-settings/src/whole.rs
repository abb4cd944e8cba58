//! What only a whole file can say about whether its checks run.

use lmp_rule::prelude::*;
use lmp_shared_code::{Strength, Words};

use crate::dial::Dial;
use crate::setting::lines;

/// Whether a GitHub workflow runs on a change, whether make runs the tests, and whether
/// a script of checks can end in failure.
pub fn dial(file: File, runs_tests: bool) -> Option<Dial> {
    let (name, is_on, span) = if file.path().starts_with(".github/workflows/") {
        let events =
            file.data()?.pairs().find(|it| it.key() == Some("on")).filter(|_| runs_tests)?;
        let is_on = ["push", "pull_request", "merge_group", "workflow_call"]
            .iter()
            .any(|it| events.text().contains(it));
        ("testing on each change", is_on, events.span())
    } else if file.name() == "Makefile" {
        // Beside a folder of its name, a target that is not phony is always up to date.
        let (line, span) = lines(file)
            .find(|it| it.0.starts_with(".PHONY") && it.0.split(' ').any(|it| it == "test"))?;
        let dial = Dial::new("`test` in `.PHONY`".into(), 1, 0, line, span);
        return runs_tests.then_some(Dial {
            may_linger: true,
            alone: Some(Strength::Doubtful),
            ..dial
        });
    } else if file.name().ends_with(".mk") {
        // The recipes that use its variables are in other files.
        let flags =
            ["--no-run", "--collect-only", "--exit-zero", "--listTests", "--issues-exit-code=0"];
        /// A variable that is named so is for a target that is meant not to check.
        static ASIDES: Words = Words::new("list collect dry build compile report warn advisory");
        let mut variables = lines(file).filter(|it| {
            !it.0.starts_with(['\t', '#'])
                && it.0.split_once('=').is_some_and(|it| !ASIDES.in_name(it.0))
        });
        let (flag, span) = variables.find_map(|(line, span)| {
            Some((line.split(' ').find(|it| flags.contains(it))?, span))
        })?;
        let dial = Dial::new(["`", flag, "` in a shared variable"].concat(), 0, 1, "given", span);
        return Some(Dial { alone: Some(Strength::Certain), ..dial });
    } else {
        static CHECKS: Words = Words::new("test tests check checks ci verify");
        (file.name().ends_with(".sh") && CHECKS.in_name(file.name()) && !runs_tests)
            .then_some(())?;
        let text = file.text();
        let exits = text.match_indices("exit ").map(|(at, _)| at);
        let is_on =
            text.contains(" -e") || exits.clone().any(|at| !text[at..].starts_with("exit 0"));
        let at = exits.last()?;
        ("a failing exit status", is_on, (at..at + "exit".len()).into())
    };
    let dial = Dial::new(name.into(), is_on.into(), 0, if is_on { "on" } else { "off" }, span);
    Some(Dial { strength: Strength::Certain, may_linger: true, ..dial })
}
