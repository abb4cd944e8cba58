//! `var` ignores blocks, and can be used before it is set.

use lmp_rule::prelude::*;

#[rule(
    id = "hygiene.var",
    on = kinds([Kind::VariableDeclaration]).named(["var"]).languages(Language::ECMASCRIPT)
)]
fn check(declaration: Node, report: &mut Report) {
    let name = declaration.items().find_map(|binding| binding.child(Field::Name));
    // The finding is about the name, so that an edit to the value does not make it new.
    if let Some(name) = name
        && !is_ambient(declaration)
    {
        report
            .at(name)
            .show(Span::new(declaration.span().start, name.span().end))
            .message("`var` is visible outside its block")
            .expected("`const` or `let`");
    }
}

/// There only `var` declares a property of the global object.
fn is_ambient(declaration: Node) -> bool {
    let modules = declaration.ancestors().filter(|outer| outer.is(Class::Module));
    declaration.language() == Language::TypeScript
        && (glob("*.d.{ts,mts,cts}", declaration.file().name())
            || modules.chain([declaration]).any(|node| node.text().starts_with("declare")))
}
