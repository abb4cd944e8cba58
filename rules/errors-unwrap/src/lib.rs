//! `unwrap` turns an error that the caller could handle into a panic.

use lmp_rule::prelude::*;

#[derive(Options)]
struct Options {
    /// Report `expect` and `expect_err` too.
    expect: bool,
    /// Methods whose result may be unwrapped, such as `lock`.
    allow_after: Vec<String>,
    /// Check test code too.
    tests: bool,
}

fn triggers(options: &Options) -> Trigger {
    let expects = ["expect", "expect_err"].into_iter().filter(|_| options.expect);
    classes([Class::Member])
        .named(expects.chain(["unwrap", "unwrap_err"]))
        .languages([Language::Rust])
        .without(Flags::TEST.when(!options.tests))
}

#[rule(id = "errors.unwrap", on = triggers(options))]
fn check(member: Member, options: &Options, report: &mut Report) {
    let name = member.name().unwrap_or_default();
    let arguments = match name {
        "unwrap" | "unwrap_err" => 0,
        "expect" | "expect_err" if options.expect => 1,
        _ => return,
    };
    if runs_at_compile_time(*member) {
        return;
    }
    let call = member.parent().and_then(Node::to::<Call>);
    let finding =
        match call.filter(|call| call.kind() == Kind::MethodCall && call.callee() == *member) {
            Some(call) if call.arguments().count() == arguments && !is_allowed(member, options) => {
                report.at(call).show(call.tail())
            }
            None if is_standard_path(member) => report.at(member),
            _ => return,
        };
    finding
        .message(["`", name, "` panics instead of returning the failure"].concat())
        .expected("`?`, or a match that handles the failure");
}

/// `Option::unwrap`, called or passed.
fn is_standard_path(member: Member) -> bool {
    member.kind() == Kind::Path && matches!(member.object().value(), Some("Option" | "Result"))
}

/// `self.expect(token)` is the type's own method: `Option` and `Result` are never `self` here.
fn is_allowed(member: Member, options: &Options) -> bool {
    let receiver = member.object();
    let name = receiver.value().unwrap_or_default();
    match receiver.class() {
        Class::Identifier => name == "self",
        Class::Call => options.allow_after.iter().any(|allowed| allowed == name),
        _ => false,
    }
}

/// There a failure stops the build, not the program.
fn runs_at_compile_time(node: Node) -> bool {
    node.ancestors()
        .take_while(|outer| !outer.is(Class::Function))
        .any(|outer| matches!(outer.kind(), Kind::Const | Kind::Static))
}
