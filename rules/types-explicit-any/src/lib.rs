//! `any` switches the type checker off for everything that it touches.

use lmp_rule::prelude::*;

#[derive(Options)]
struct Options {
    /// Check test code too.
    #[option(default = true)]
    tests: bool,
}

fn triggers(options: &Options) -> [Trigger; 2] {
    [
        kinds([Kind::TSAnyKeyword]),
        classes([Class::Identifier, Class::Member]).named(["Any"]).languages([Language::Python]),
    ]
    .map(|trigger| trigger.without(Flags::TEST.when(!options.tests)))
}

#[rule(id = "types.explicit-any", on = triggers(options))]
fn check(any: Node, _: &Options, report: &mut Report) {
    let (message, expected) = match any.kind() {
        Kind::TSAnyKeyword => ("`any` turns type checking off", "a precise type, or `unknown`"),
        _ if is_python_signature_type(any) => {
            ("`Any` turns type checking off", "a precise type, a protocol, or `object`")
        }
        _ => return,
    };
    report.at(owner(any)).show(any).message(message).expected(expected);
}

/// Every `any` has the same shape. Its parameter, or the name that it casts, tells it from the others
/// in the function, so that mending one does not hide a new one.
fn owner(any: Node) -> Node {
    let is_name = |node: Node| matches!(node.class(), Class::Identifier | Class::Type);
    let identifies = |parent: &Node| {
        parent.is(Class::Parameter) || parent.is(Class::Cast) && parent.children().all(is_name)
    };
    any.parent().filter(identifies).unwrap_or(any)
}

/// The whole type of a parameter or a result. `dict[str, Any]` and `**kwargs: Any` are how Python
/// spells ordinary things.
fn is_python_signature_type(any: Node) -> bool {
    let mut annotation = any;
    while let Some(outer) = annotation.parent().filter(|outer| outer.is(Class::Binary)) {
        annotation = outer;
    }
    let in_signature = annotation.parent().is_some_and(|owner| {
        owner.is(Class::Function) || owner.is(Class::Parameter) && !owner.has(Flags::REST)
    });
    annotation.field() == Field::Type
        && in_signature
        && matches!(any.external_name().as_deref(), Some("typing.Any" | "typing_extensions.Any"))
}
