//! Code built from a string runs with the program's full authority.

use lmp_rule::prelude::*;

const TIMERS: [&str; 3] = ["setTimeout", "setInterval", "setImmediate"];
const INDIRECT: [&str; 4] = ["eval.call", "eval.apply", "Function.call", "Function.apply"];

fn triggers() -> [Trigger; 4] {
    [
        calls(["eval", "Function"].iter().chain(&TIMERS)).languages(Language::ECMASCRIPT),
        calls(["call", "apply"]).containing(INDIRECT),
        calls(["eval", "exec"]).languages([Language::Python]),
        classes([Class::Identifier]).named(["eval"]),
    ]
}

#[rule(id = "security.eval", on = triggers())]
fn check(node: Node, report: &mut Report) {
    let evaluator = match node.to::<Call>() {
        Some(call) => called_evaluator(call),
        None => passed_evaluator(node),
    };
    if let Some(name) = evaluator {
        report
            .at(node)
            .message(["`", &name, "` runs a string as code"].concat())
            .expected("code that is fixed when the program is built");
    }
}

fn called_evaluator(call: Call) -> Option<String> {
    let name = call.external_name()?;
    let evaluates = match call.language() {
        Language::Python => {
            let builtin = name.strip_prefix("builtins.").unwrap_or(&name);
            let module = call.resolve().module;
            matches!(builtin, "eval" | "exec") && matches!(&*module, "" | "builtins")
        }
        Language::JavaScript | Language::TypeScript if call.resolve().origin == Origin::Global => {
            matches!(&*name, "eval" | "Function")
                || INDIRECT.contains(&&*name)
                || TIMERS.contains(&&*name) && call.argument(0).is_some_and(is_text)
        }
        _ => false,
    };
    evaluates.then_some(name)
}

/// `lines.map(eval)`, but not a look at the function, as in `isinstance(f, eval)`.
fn passed_evaluator(identifier: Node) -> Option<String> {
    let call = identifier.parent()?.to::<Call>()?;
    let applied = identifier.field() == Field::Argument
        && matches!(call.name(), "map" | "forEach" | "flatMap" | "then" | "apply")
        && identifier.language() != Language::Rust;
    (applied && identifier.is_global()).then(|| "eval".into())
}

fn is_text(argument: Node) -> bool {
    let is_literal = |node: Node| matches!(node.class(), Class::String | Class::Template);
    is_literal(argument) || argument.is(Class::Binary) && argument.children().any(is_literal)
}
