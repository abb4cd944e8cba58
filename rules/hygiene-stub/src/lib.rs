//! Work that was left out, in a form that compiles.

mod comments;

use lmp_rule::prelude::*;

fn triggers() -> [Trigger; 4] {
    let languages =
        Language::SOURCE.into_iter().chain([Language::Go, Language::Java, Language::CSharp]);
    [
        calls(["panic"])
            .languages([Language::Go])
            .containing(["todo", "implement"])
            .without(Flags::TEST),
        macros(["todo", "unimplemented", "panic"])
            .containing(["todo", "implement"])
            .without(Flags::TEST),
        classes([Class::Throw]).containing(["todo", "implement"]).without(Flags::TEST),
        files().languages(languages).containing(comments::NEEDLES),
    ]
}

#[rule(id = "hygiene.stub", on = triggers())]
fn check(node: Node, report: &mut Report) {
    if node.is(Class::File) {
        comments::check(node.file(), report);
    } else if is_stub(node) {
        report
            .at(node)
            .message("this stands in for code that was not written")
            .expected("the implementation");
    }
}

fn is_stub(node: Node) -> bool {
    let written = node.find(&[Class::String, Class::Text]).next().and_then(Node::value);
    let written = written.unwrap_or_default();
    let message = written.to_ascii_lowercase();
    // Not "Todo not found", which is an application's own word.
    let is_promised = written.starts_with("TODO")
        || message == "todo"
        || message.starts_with("todo:")
        || message.starts_with("implement me");
    match (node.to::<Macro>().map(Macro::name), whole_body_of(node)) {
        _ if is_generated(node) => false,
        (Some("todo"), _) => true,
        (_, Some(_)) if message.starts_with("not supported yet") => true,
        (Some("unimplemented"), _) if message.is_empty() => true,
        (_, Some(function)) if says_unimplemented(node) && !states_a_limit(&message) => {
            is_promised || message.contains("yet") || !is_abstract(function)
        }
        _ => is_promised,
    }
}

fn says_unimplemented(node: Node) -> bool {
    let texts = node.find(&[Class::String, Class::Text, Class::Identifier]);
    let words = texts.filter_map(Node::value).collect::<String>().to_ascii_lowercase();
    let phrases = ["not implemented", "notimplemented", "unimplemented", "not yet implemented"];
    phrases.iter().any(|phrase| words.contains(phrase))
}

fn states_a_limit(message: &str) -> bool {
    ["support", "platform", "disabled", "available"].iter().any(|word| message.contains(word))
}

/// Code that a procedural macro writes.
fn is_generated(node: Node) -> bool {
    node.enclosing::<Macro>().is_some_and(|outer| outer.name().contains("quote"))
}

/// The function whose only statement this is, docstring aside.
fn whole_body_of(node: Node) -> Option<Function> {
    let function = node.enclosing::<Function>()?;
    if function.body() == node {
        return Some(function);
    }
    let is_docstring = |item: &Node| {
        item.kind() == Kind::ExpressionStatement && item.children().all(|it| it.is(Class::String))
    };
    let mut statements = function.body().items().filter(|item| !is_docstring(item));
    let only = statements.next().filter(|_| statements.next().is_none())?;
    (only == node || only.kind() == Kind::ExpressionStatement && node.parent() == Some(only))
        .then_some(function)
}

/// Without an `abstract` keyword, throwing is how a base class leaves a method to its subclasses.
fn is_abstract(function: Function) -> bool {
    let owner = function.parent().filter(|owner| owner.is(Class::Definition));
    match function.language() {
        Language::Python => owner.is_some() || function.attributes().next().is_some(),
        Language::Rust => owner.is_some_and(|owner| owner.kind() == Kind::Trait),
        Language::JavaScript => owner.is_some(),
        Language::Java => owner.is_some_and(|owner| owner.kind() == Kind::Trait),
        _ => function.comments_before().any(|comment| comment.text().contains("@abstract")),
    }
}
