//! A value spliced into a shell command can add commands of its own.

mod scripts;

use lmp_rule::prelude::*;
use lmp_shared_strings::spliced_value;

const CLEANERS: [&str; 5] = ["quote", "escape", "shellescape", "sanitiz", "list2cmdline"];

#[derive(Options)]
struct Options {
    /// Check test code too.
    tests: bool,
}

fn triggers(options: &Options) -> [Trigger; 7] {
    let every_call = || classes([Class::Call]);
    [
        every_call().languages(Language::ECMASCRIPT).containing([
            "child_process",
            "shelljs",
            "execa",
        ]),
        every_call().languages([Language::Python]).containing(["subprocess", "system", "popen"]),
        calls(["arg", "args"]).languages([Language::Rust]).containing(["Command"]),
        calls(["Command", "CommandContext"]).languages([Language::Go]),
        calls(["exec", "command", "ProcessBuilder"]).languages([Language::Java]),
        classes([Class::Call, Class::Assignment])
            .languages([Language::CSharp])
            .containing(["Process"]),
        every_call().languages([Language::Shell]).holding(1, [Class::Template]),
    ]
    .map(|trigger| trigger.without(Flags::TEST.when(!options.tests)))
}

#[rule(id = "security.shell-concat", on = triggers(options))]
fn check(call: Node, _: &Options, report: &mut Report) {
    let command = scripts::given_to_shell(call);
    if let Some(value) = command.and_then(|command| spliced_value(command, &CLEANERS)) {
        let link = call.to::<Call>().filter(|call| call.kind() == Kind::MethodCall);
        let shown = link.map_or(call.span(), Call::tail);
        report
            .at(call)
            .show(shown)
            .related(value, "this becomes part of the command")
            .message("a value is spliced into a shell command")
            .expected("a program with a list of arguments, and no shell");
    }
}
