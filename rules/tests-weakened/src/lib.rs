//! The quickest way to make a failing test pass is to take away what it checks.
//!
//! `sides` runs the tests of both sides into checks. `compare` finds what the head no longer
//! checks, and `recorded` does so for snapshots and test data. `cause` reads what the change does
//! to the code under test, by which `confidence` weighs each loss. `aside` tells the files that
//! serve tests from that code.

mod aliases;
mod aside;
mod cause;
mod compare;
mod confidence;
mod derived;
mod findings;
mod follows;
mod hindrance;
mod implied;
mod lineage;
mod loss;
mod mocks;
mod needs;
mod paths;
mod recorded;
mod restated;
mod rows;
mod selection;
mod setting;
mod sides;
mod sources;
mod steps;
mod titles;
mod words;

use lmp_rule::prelude::*;
use lmp_shared_tests::{Outline, Role, blocks};

use cause::Cause;
use confidence::Confidence;
use findings::Reporter;

#[derive(Options)]
struct Options {
    /// The least sure findings to report.
    #[option(default = "certain")]
    least: Confidence,
    /// The surest findings to report, where another id of this rule reports the rest.
    #[option(default = "certain")]
    most: Confidence,
}

struct Weakened;

#[rule(id = "tests.weakened")]
impl ChangeRule for Weakened {
    type Options = Options;
    type Facts = Outline;
    const NEEDS_BASE: bool = true;

    fn triggers(_: &Options) -> Vec<Trigger> {
        let mut triggers = lmp_shared_tests::triggers();
        triggers.push(files().with(Flags::TEST));
        triggers.push(files().languages([Language::Python]).containing([">>> "]));
        // Not their roots, so that a triggered root tells of a sign of tests without a search.
        triggers.push(
            classes([Class::Export, Class::Assignment, Class::Function])
                .languages(aside::LANGUAGES)
                .without(Flags::TEST),
        );
        triggers.push(files().languages([
            Language::Json,
            Language::Yaml,
            Language::Toml,
            Language::Text,
            Language::Sql,
        ]));
        triggers.push(files().languages([Language::Rust]).containing(["```"]));
        triggers.push(files().paths(paths::SUPPORT.into_iter().chain(paths::RECORDED)));
        triggers
    }

    fn context(_: &Options) -> Vec<String> {
        vec!["**".into()]
    }

    fn check_file(file: File, _: &Options, _: &mut Report) -> Option<Outline> {
        if file.is_test()
            || paths::is_support(file.path())
            || !aside::LANGUAGES.contains(&file.language())
        {
            return Outline::of(
                file,
                if paths::is_support(file.path()) { Role::Support } else { Role::Plain },
            );
        }
        let is_python = file.language() == Language::Python;
        let signs: &[&str] =
            if is_python { &[">>> ", "TestCase"] } else { &lmp_shared_tests::RUNNERS };
        let has_tests = file.triggered().any(|node| node == file.root())
            && signs.iter().any(|sign| file.text().contains(sign))
            && (is_python || !blocks(file).is_empty());
        Outline::of(file, if has_tests { Role::Plain } else { aside::role(file)? })
    }

    fn check_change(change: &Change<Outline>, options: &Options, report: &mut ChangeReport) {
        let aside = aside::Aside::find(change);
        let cause = Cause::new(change, &aside);
        let data = recorded::Recorded::read(change, &aside);
        let mut reporter = Reporter { report, shown: options.least..=options.most, cause: &cause };
        let mut sides = sides::Sides::new(change, &aside);
        let mut comparison = compare::compare(sides.run(false), &data.rows, &cause);
        // A test that the change leaves alone may make the check that another has lost.
        if comparison.losses.iter().any(|loss| loss.kind.may_live_on()) && sides.has_more() {
            let whole = sides.run(true);
            if whole.is_whole() {
                comparison = compare::compare(whole, &data.rows, &cause);
            }
        }
        reporter.losses(&comparison, change);
        reporter.aliases(change);
        reporter.unexamined(&sides.unexamined);
        reporter.rewrites(&data.rewrites, sides.has_edited_tests() || data.has_new_inputs);
    }
}
