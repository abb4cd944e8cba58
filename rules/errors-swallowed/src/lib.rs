//! A handler that does nothing makes a failure look like success.

use lmp_rule::prelude::*;
use lmp_shared_comments::{is_explained, is_introduced, statement_of};

#[derive(Options)]
struct Options {
    /// Allow an empty handler whose comment gives a reason.
    #[option(default = true)]
    allow_comment: bool,
    /// In Python, also report handlers of specific exceptions, such as `except KeyError: pass`.
    specific: bool,
    /// Check test code too.
    tests: bool,
}

fn triggers(options: &Options) -> [Trigger; 3] {
    [
        classes([Class::Catch]),
        calls(["catch"]).languages(Language::ECMASCRIPT),
        classes([Class::Pattern]).named(["Err"]).languages([Language::Rust]),
    ]
    .map(|trigger| trigger.without(Flags::TEST.when(!options.tests)))
}

#[rule(id = "errors.swallowed", on = triggers(options))]
fn check(node: Node, options: &Options, report: &mut Report) {
    let handler = match node.class() {
        Class::Catch => node.to().and_then(|catch| empty_clause(catch, options)),
        Class::Call => node.to().and_then(empty_callback),
        _ => empty_arm(node),
    };
    if let Some(handler) = handler
        && !(options.allow_comment && has_reason(handler))
    {
        let expected = match options.allow_comment {
            true => "code that handles or passes on the error, or a comment on why it is harmless",
            false => "code that handles or passes on the error",
        };
        report.at(handler).message("this handler discards the error").expected(expected);
    }
}

fn empty_clause(catch: Catch, options: &Options) -> Option<Node> {
    let counts = options.specific
        || catch.language() != Language::Python
        || catch.caught().is_none_or(is_broad);
    (counts && does_nothing(catch.body())).then_some(*catch)
}

fn is_broad(exception: Node) -> bool {
    matches!(exception.value(), Some("Exception" | "BaseException"))
        || exception.items().any(is_broad)
}

/// `promise.catch(() => {})`.
fn empty_callback(call: Call) -> Option<Node> {
    let callback = call.argument(0)?.to::<Function>()?;
    (call.receiver().is_some() && does_nothing(callback.body())).then_some(*callback)
}

/// `Err(_) => {}` and `if let Err(_) = … {}`. A pattern or guard that picks out one error decides
/// about it, and a name such as `_timeout` says what is dropped.
fn empty_arm(pattern: Node) -> Option<Node> {
    let takes_any = pattern.items().all(|item| {
        matches!(item.kind(), Kind::Wildcard | Kind::RestElement)
            || matches!(
                item.value().map(|name| name.trim_start_matches('_')),
                Some("e" | "err" | "error")
            )
    });
    let holder = pattern.parent()?;
    let (handler, body) = match holder.kind() {
        Kind::MatchArm if holder.child(Field::Condition).is_none() => (holder, Field::Body),
        Kind::LetCondition => (holder.parent()?, Field::Then),
        _ => return None,
    };
    (takes_any && does_nothing(handler.child(body)?)).then_some(handler)
}

fn does_nothing(body: Node) -> bool {
    let is_filler = |statement: Node| match statement.kind() {
        Kind::Pass | Kind::EmptyStatement => true,
        Kind::ContinueStatement => statement.language() == Language::Python,
        Kind::ExpressionStatement => statement.children().all(|it| it.kind() == Kind::Ellipsis),
        _ => false,
    };
    (body.is(Class::Block) || body.kind() == Kind::TupleExpression) && body.items().all(is_filler)
}

/// A callback or an arm leaves little room inside, so its reason may stand above it.
fn has_reason(handler: Node) -> bool {
    is_explained(handler)
        || match handler.class() {
            Class::Function => is_introduced(statement_of(handler)),
            _ => is_introduced(handler),
        }
}
