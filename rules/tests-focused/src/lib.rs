//! One focused test silently switches all the others off.

use lmp_rule::prelude::*;
use lmp_shared_tests::blocks;

fn triggers() -> [Trigger; 2] {
    [
        classes([Class::Member, Class::Pair, Class::Attribute])
            .named(["only"])
            .languages(Language::ECMASCRIPT.into_iter().chain([Language::Python])),
        classes([Class::Identifier]).named(["fit", "fdescribe"]).with(Flags::TEST),
    ]
}

#[rule(id = "tests.focused", on = triggers())]
fn check(file: File, report: &mut Report) {
    for block in blocks(file) {
        if let Some(focus) = block.focus {
            report
                .at(focus)
                .key(block.name)
                .message("this is focused, so the other tests do not run")
                .expected("no focus in committed code");
        }
    }
}
