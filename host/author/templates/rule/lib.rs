use lmp_rule::prelude::*;

#[derive(Options)]
struct Options {
    /// Check test code too.
    tests: bool,
}

#[rule(id = "{{id}}", on = calls(["alert", "confirm", "prompt"]))]
fn check(call: Call, options: &Options, report: &mut Report) {
    let exempt = call.is_test() && !options.tests;
    if call.callee().is_global() && !exempt {
        report.at(call).expected("a dialog in the page");
    }
}
