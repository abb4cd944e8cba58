//! A new error that drops the one that caused it.

use lmp_rule::prelude::*;
use lmp_shared_comments::{is_explained, is_introduced, statement_of};
use lmp_shared_names::{checked_error, first_of};

/// Their errors say nothing that the caller does not know: a number is out of range, a lock is
/// poisoned, a channel is closed.
const UNINFORMATIVE: [&str; 9] = [
    "try_from",
    "try_into",
    "lock",
    "try_lock",
    "recv",
    "try_send",
    "binary_search",
    "join",
    "timeout",
];

#[derive(Options)]
struct Options {
    /// Check test code too.
    tests: bool,
}

fn triggers(options: &Options) -> [Trigger; 3] {
    [
        classes([Class::Catch]).holding(1, [Class::Throw]),
        calls(["map_err"]).languages([Language::Rust]),
        calls(["New", "Errorf"]).languages([Language::Go]),
    ]
    .map(|trigger| trigger.without(Flags::TEST.when(!options.tests)))
}

#[rule(id = "errors.lost-cause", on = triggers(options))]
fn check(node: Node, _: &Options, report: &mut Report) {
    if let Some(catch) = node.to::<Catch>() {
        check_clause(catch, report);
    } else if node.language() == Language::Go {
        if replaces_checked_error(node) == Some(true) {
            report
                .at(node)
                .message("this new error drops the one that was checked")
                .expected("the original wrapped, as in `fmt.Errorf(\"…: %w\", err)`");
        }
    } else if let Some(closure) = node.to().and_then(discarding_closure) {
        report
            .at(closure)
            .message("this replaces the error and drops it")
            .expected("the original kept as the new error's source");
    }
}

fn check_clause(catch: Catch, report: &mut Report) {
    // These say only that a text is no number.
    let mut types = catch.children_in(Field::Type).map(Node::value);
    let is_about_number = |name| matches!(name, Some("NumberFormatException" | "FormatException"));
    if catch.caught().is_some() && types.all(is_about_number) {
        return;
    }
    let throws = catch.find_outside_functions(&[Class::Throw]);
    for throw in throws.filter(|throw| throw.enclosing() == Some(catch)) {
        let Some(error) = throw.child(Field::Value).filter(|error| is_new_error(*error)) else {
            continue;
        };
        let (is_kept, expected) = match catch.language() {
            Language::Python => (
                throw.child(Field::Cause).is_some(),
                "`raise … from error`, or `from None` to drop it on purpose",
            ),
            Language::Java | Language::CSharp => (
                passes_on(catch, error) || matches!(catch.name(), Some("_" | "ignored" | "unused")),
                "the caught exception passed to the new one's constructor",
            ),
            _ => (passes_on(catch, error), "the caught error passed on, as in `{ cause: error }`"),
        };
        if !is_kept {
            let finding =
                report.at(throw).message("this new error drops the caught one").expected(expected);
            // Giving it no name is how these languages say that the error does not matter.
            if catch.language() != Language::Python && catch.child(Field::Name).is_none() {
                finding.uncertain();
            }
        }
    }
}

/// A call, or in Python a class by itself. A variable may hold the caught error or one linked to it.
fn is_new_error(error: Node) -> bool {
    let is_class = |name: &str| name.starts_with(|first: char| first.is_ascii_uppercase());
    error.is(Class::Call)
        || error.language() == Language::Python && error.value().is_some_and(is_class)
}

/// Whether the caught error itself, not just its message, goes into the new one.
fn passes_on(catch: Catch, error: Node) -> bool {
    let has_cause = error
        .find(&[Class::Pair, Class::Spread])
        .any(|it| it.is(Class::Spread) || it.value() == Some("cause"));
    let names = error.find(&[Class::Identifier]);
    has_cause
        || names.filter(|name| is_used_whole(*name)).any(|name| stands_for_caught(name, catch))
}

fn is_used_whole(name: Node) -> bool {
    let mut outer = name.ancestors().skip_while(|outer| outer.is(Class::Cast));
    outer.next().is_some_and(|user| match user.class() {
        Class::Member => matches!(user.value(), Some("getCause" | "InnerException")),
        Class::Template | Class::Binary => false,
        Class::Call => !matches!(user.value(), Some("String" | "stringify")),
        _ => name.field() != Field::Key,
    })
}

/// The caught error, or a variable made from it, as in `const error = toError(caught)`.
fn stands_for_caught(name: Node, catch: Catch) -> bool {
    let is_caught = |name: Node| name.value().is_some() && name.value() == catch.name();
    let is_made_from_it = |binding: Node| {
        binding.value() == name.value()
            && binding.find(&[Class::Identifier]).any(|it| is_caught(it) && is_used_whole(it))
    };
    is_caught(name) || catch.find(&[Class::Binding]).any(is_made_from_it)
}

/// A new error that is returned under `if err != nil`, where nothing mentions `err` or says why not.
fn replaces_checked_error(call: Node) -> Option<bool> {
    const MAKERS: [&str; 4] =
        ["errors.New", "fmt.Errorf", "github.com/pkg/errors.New", "github.com/pkg/errors.Errorf"];
    let statement = statement_of(call);
    let block = statement.parent().filter(|block| block.field() == Field::Then)?;
    let branch = block.parent()?;
    let error = checked_error(branch)?;
    let is_used = block.find(&[Class::Identifier]).any(|name| name.value() == Some(error));
    let is_maker = || first_of(call, &MAKERS).is_some();
    let source = branch.child(Field::Init).or(branch.previous_sibling());
    let is_about_number = source.is_some_and(|source| source.text().contains("= strconv."));
    Some(
        statement.is(Class::Return)
            && !is_about_number
            && !is_used
            && is_maker()
            && !is_explained(block),
    )
}

/// The closure of `.map_err(|_| …)`.
fn discarding_closure(call: Call) -> Option<Function> {
    let closure = call.argument(0)?.to::<Function>()?;
    let parameter = closure.parameters().next()?.child(Field::Name)?;
    let source = call.receiver()?;
    let source = source.child(Field::Value).filter(|_| source.is(Class::Await)).unwrap_or(source);
    let is_uninformative = source.to::<Call>().is_some_and(|source| {
        let is_lock = matches!(source.name(), "read" | "write") && source.argument(0).is_none();
        let is_channel = source.name() == "send" && source.argument(0).is_some();
        is_lock || is_channel || UNINFORMATIVE.contains(&source.name())
    });
    let has_reason = is_explained(*closure) || is_introduced(statement_of(*call));
    (parameter.kind() == Kind::Wildcard && !is_uninformative && !has_reason).then_some(closure)
}
