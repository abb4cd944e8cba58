//! A function that takes more arguments than a caller can keep in order.

use lmp_rule::prelude::*;

#[derive(Options)]
struct Options {
    /// The most parameters that a function may have.
    #[option(default = 5)]
    max: u32,
    /// Check test code too.
    #[option(default = true)]
    tests: bool,
}

fn triggers(options: &Options) -> Trigger {
    functions()
        .holding(options.max.saturating_add(1), [Class::Parameter])
        .without(Flags::TEST.when(!options.tests))
}

#[rule(id = "density.parameters", on = triggers(options))]
fn check(function: Function, options: &Options, report: &mut Report) {
    let named = function.parameters().filter(|parameter| !parameter.has(Flags::REST));
    let count = named.count() as u32;
    if count > options.max && !is_dictated(function) {
        report
            .at(function)
            .show(function.head())
            .measure(count)
            .message(format!("{} has {count} parameters", function.label()))
            .observed(format!("{count} parameters"))
            .expected(format!("at most {}", options.max));
    }
}

/// A trait or a base class chose this signature.
fn is_dictated(function: Function) -> bool {
    let implements = |owner: Node| owner.kind() == Kind::Impl && owner.child(Field::Base).is_some();
    function.parent().is_some_and(implements)
        || function.attributes().any(|attribute| attribute.name() == "override")
}
