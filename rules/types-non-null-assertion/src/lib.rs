//! `x!` silences the compiler and checks nothing.

use lmp_rule::prelude::*;

#[derive(Options)]
struct Options {
    /// Check test code too.
    #[option(default = true)]
    tests: bool,
}

#[rule(
    id = "types.non-null-assertion",
    on = kinds([Kind::TSNonNullExpression]).without(Flags::TEST.when(!options.tests))
)]
fn check(assertion: Node, _: &Options, report: &mut Report) {
    report
        .at(assertion)
        .message("`!` claims that a value is present without checking")
        .expected("a check, `?.` or `??`");
}
