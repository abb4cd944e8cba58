//! `unwrap` turns an error that the caller could handle into a panic.

use lmp_rule::prelude::*;
use lmp_shared_comments::is_explained;
use lmp_shared_names::checked_error;

#[derive(Options)]
struct Options {
    /// Report `expect` and `expect_err` too.
    expect: bool,
    /// Methods whose result may be unwrapped, such as `lock`.
    allow_after: Vec<String>,
    /// Check test code too.
    tests: bool,
}

fn triggers(options: &Options) -> [Trigger; 2] {
    let expects = ["expect", "expect_err"].into_iter().filter(|_| options.expect);
    [
        classes([Class::Member])
            .named(expects.chain(["unwrap", "unwrap_err"]))
            .languages([Language::Rust]),
        calls(["panic"]).languages([Language::Go]),
    ]
    .map(|trigger| trigger.without(Flags::TEST.when(!options.tests)))
}

#[rule(id = "errors.unwrap", on = triggers(options))]
fn check(node: Node, options: &Options, report: &mut Report) {
    if let Some(member) = node.to() {
        check_method(member, options, report);
    } else if panics_on_error(node) == Some(true) {
        report
            .at(node)
            .message("`panic` stands in for returning the error")
            .expected("the error returned, with what was being done");
    }
}

/// Go's `if err != nil { panic(err) }`, unless a comment says why, the program is still starting, or
/// the function's name warns of it.
fn panics_on_error(call: Node) -> Option<bool> {
    let block = call.parent()?.parent().filter(|block| block.field() == Field::Then)?;
    let error = checked_error(block.parent()?)?;
    call.find(&[Class::Identifier]).find(|name| name.value() == Some(error))?;
    let outermost = call.ancestors().filter(|outer| outer.is(Class::Function)).last()?;
    let name = outermost.value().filter(|_| outermost.field() == Field::Item)?;
    let may_panic =
        matches!(name, "main" | "init") || name.to_ascii_lowercase().starts_with("must");
    Some(!may_panic && call.is_global() && !is_explained(block))
}

fn check_method(member: Member, options: &Options, report: &mut Report) {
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
