//! What a block does and what it gives back.

use std::cell::Cell;

use lmp_rule::prelude::*;

use crate::{Words, bare, follow};

static LOG_CALLS: Words = Words::new(
    "print println printf eprintln eprint printStackTrace print_exc WriteLine log debug warn \
     warning info trace LogError LogWarning LogInformation LogDebug Fprintf Fprintln error",
);
static LOGGERS: Words = Words::new("console log logger logging slog tracing warnings klog zap");
static SUCCESS_KEYS: Words = Words::new(
    "ok success succeeded successful valid verified sent saved delivered approved paid healthy \
     authorized authenticated allowed done completed refunded charged synced processed",
);
static SUCCESS_STATES: Words = Words::new(
    "ok success succeeded done approved paid sent saved delivered healthy completed confirmed \
     captured authorized verified",
);
/// Folders of code that is not the product: it may well be made up, or know about tests.
static SCAFFOLDING: Words = Words::new(
    "example examples demo demos sample samples mock mocks fake fakes stub stubs fixture fixtures \
     stories story storybook testing testutil testutils test tests testdata seed seeds docs \
     vendor template templates playground bench benchmarks",
);

/// Fewer words say as much of a file: `story.ts` or `vendor.py` may be the product.
static DOUBLES: Words =
    Words::new("mock mocks fake fakes stub stubs stories testing testutil testutils example seed");
/// Looking further up from every link of a chain would take quadratic time.
pub const MAX_ANCESTORS: usize = 96;

/// Whether the file's path says that it is an example, a test double or a tool for tests.
pub fn is_scaffolding(file: File) -> bool {
    // A Java package such as `com/example` is no folder of examples.
    let path = file.path().split_once("src/main/").map_or(file.path(), |(before, _)| before);
    let mut parts = path.split('/').filter(|part| *part != file.name());
    let mut name = crate::words(file.name());
    parts.any(|folder| SCAFFOLDING.has(folder.trim_matches(['_', '.'])) || folder.contains("test-"))
        || name.any(|word| DOUBLES.has(word))
}

/// A statement's expression, or else the statement.
pub fn expression(statement: Node) -> Node {
    match statement.kind() {
        Kind::ExpressionStatement => statement.child(Field::Value).unwrap_or(statement),
        _ => statement,
    }
}

/// What a block, an arm or a lone statement does, without docstrings, `pass` and `...`.
pub fn statements(body: Node) -> Vec<Node> {
    let mut found: Vec<Node> = match body.class() {
        Class::Block => body.items().collect(),
        Class::Case => body.children_in(Field::Body).collect(),
        _ => vec![body],
    };
    if let [only] = found[..]
        && only != body
        && only.is(Class::Block)
    {
        found = only.items().collect();
    }
    found.retain(|it| match it.kind() {
        Kind::Pass | Kind::EmptyStatement => false,
        Kind::ExpressionStatement => {
            let is_docstring =
                expression(*it).is(Class::String) && body.language() != Language::Java;
            !is_docstring && expression(*it).kind() != Kind::Ellipsis
        }
        _ => true,
    });
    found
}

/// What a block ends by returning, or the value that it ends in.
pub fn result_of(body: Node) -> Option<Node> {
    // A long body is asked again for each of its parts.
    const LONG_BYTES: u32 = 2000;
    thread_local!(static LAST: Cell<Option<(Node, Option<Node>)>> = const { Cell::new(None) });
    if let Some((_, result)) = LAST.get().filter(|last| last.0 == body) {
        return result;
    }
    let result = find_result(body);
    if body.span().len() > LONG_BYTES {
        LAST.set(Some((body, result)));
    }
    result
}

/// The function around a node, unless it is far down a chain of calls or of `else if`.
pub fn function_of(node: Node) -> Option<Function> {
    node.ancestors().take(MAX_ANCESTORS).find_map(Node::to)
}

fn find_result(body: Node) -> Option<Node> {
    let last = *statements(body).iter().rfind(|it| !it.is(Class::Jump))?;
    match expression(last).class() {
        Class::Return => expression(last).child(Field::Value),
        Class::Assignment | Class::Throw | Class::Loop | Class::Try | Class::With => None,
        Class::Branch | Class::Switch | Class::Binding | Class::Assert | Class::Jump => None,
        // Java's `case 1 -> value;`.
        _ if body.is(Class::Case) && body.language() == Language::Java => Some(expression(last)),
        _ => Some(last).filter(|last| !last.is(Class::Statement)),
    }
}

/// Whether a statement or an expression only writes to a log or the terminal.
pub fn is_logging(node: Node) -> bool {
    let node = expression(node);
    let name = node.value().unwrap_or_default();
    match node.class() {
        Class::Macro => LOG_CALLS.has(name),
        Class::Call => {
            let receiver = node.to::<Call>().and_then(Call::receiver);
            let is_logger = receiver.and_then(Node::value).is_some_and(|it| LOGGERS.in_name(it));
            let ends =
                ["fatal", "panic"].iter().any(|it| name.to_ascii_lowercase().starts_with(it));
            is_logger && !ends && !matches!(name, "catch" | "then")
                || LOG_CALLS.has(name) && !name.eq_ignore_ascii_case("error")
        }
        _ => false,
    }
}

/// `true`, `"done"`, `{ ok: true }` or `{ status: "paid" }`.
pub fn claims_success(value: Node) -> bool {
    let is_state = |node: Node| follow(node).string().is_some_and(|it| SUCCESS_STATES.has(it));
    let value = follow(value);
    let fields = value.child(Field::Value).filter(|_| value.is(Class::Call)).unwrap_or(value);
    let mut pairs = fields.pairs().filter_map(|pair| pair.key().zip(pair.content()));
    value.boolean() == Some(true)
        || is_state(value)
        || pairs.any(|(key, content)| match bare(content).boolean() {
            Some(is_true) => is_true && SUCCESS_KEYS.has(key),
            None => is_state(content),
        })
}

/// The functions that lie in no other, test code aside.
pub fn outermost_functions(file: File) -> impl Iterator<Item = Function> {
    let all = file.root().find_outside_functions(&[Class::Function]);
    all.filter(|function| !function.is_test()).filter_map(Node::to)
}

/// The identifiers in a function's body that name one of its parameters.
pub fn uses_of_parameters(function: Function) -> Vec<Node> {
    let names = function.parameters().filter_map(|it| it.child(Field::Name));
    let names = names.flat_map(|name| name.find(&[Class::Identifier]).chain([name]));
    let names: Vec<_> = names.filter_map(Node::value).collect();
    let body = function.body();
    let is_use = |it: &Node| {
        it.is(Class::Identifier)
            && (!matches!(it.field(), Field::Property | Field::Key)
                || it.parent().is_some_and(|it| it.has(Flags::COMPUTED)))
            && it.value().is_some_and(|name| names.contains(&name) || name == "arguments")
    };
    body.find(&[Class::Identifier]).chain([body]).filter(is_use).collect()
}

/// Code as a finding quotes it.
pub fn one_line(code: &str) -> String {
    const MAX_BYTES: usize = 160;
    let mut line = String::new();
    for word in code.split_ascii_whitespace() {
        if line.len() + word.len() > MAX_BYTES {
            line.push('…');
            break;
        }
        line.push_str(if line.is_empty() { "" } else { " " });
        line.push_str(word);
    }
    line
}
