//! Code built from a string runs with the program's full authority.

mod shell;

use lmp_rule::prelude::*;
use lmp_shared_names::{first_of, type_of};

const TIMERS: [&str; 3] = ["setTimeout", "setInterval", "setImmediate"];
const INDIRECT: [&str; 4] = ["eval.call", "eval.apply", "Function.call", "Function.apply"];

fn triggers() -> [Trigger; 7] {
    [
        calls(["eval", "Function"].iter().chain(&TIMERS)).languages(Language::ECMASCRIPT),
        calls(["call", "apply"]).languages(Language::ECMASCRIPT).containing(["eval", "Function"]),
        calls(["eval", "exec"]).languages([Language::Python]),
        classes([Class::Identifier]).named(["eval"]),
        calls(["eval", "evaluate", "me"]).languages([Language::Java]),
        calls(["EvaluateAsync", "RunAsync", "Create"])
            .languages([Language::CSharp])
            .containing(["CSharpScript"]),
        calls(["eval", "builtin", "command"]).languages([Language::Shell]),
    ]
}

#[rule(id = "security.eval", on = triggers())]
fn check(node: Node, report: &mut Report) {
    let evaluator = match node.to::<Call>() {
        Some(call) => match call.language() {
            Language::Java => java_evaluator(call),
            Language::CSharp => csharp_evaluator(call),
            Language::Shell => shell::evaluates_data(call).then(|| "eval".into()),
            _ => called_evaluator(call),
        },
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

/// The script engines of the JDK and of Groovy.
fn java_evaluator(call: Call) -> Option<String> {
    let engine = call.receiver()?;
    let value = engine.resolve().declaration.and_then(|name| name.parent()?.child(Field::Value));
    let is_looked_up = |it: Node| it.value().is_some_and(|name| name.starts_with("getEngineBy"));
    let owner = match type_of(engine) {
        _ if first_of(*call, &["groovy.util.Eval.me"]).is_some() => "Eval",
        Some(name @ ("ScriptEngine" | "GroovyShell")) => name,
        _ if is_looked_up(engine) || value.is_some_and(is_looked_up) => "ScriptEngine",
        _ => return None,
    };
    Some([owner, ".", call.name()].concat())
}

fn csharp_evaluator(call: Call) -> Option<String> {
    let name = ["CSharpScript.", call.name()].concat();
    let full = ["Microsoft.CodeAnalysis.CSharp.Scripting.", &name].concat();
    first_of(*call, &[&full]).is_some().then_some(name)
}

/// `lines.map(eval)`, but not a look at the function, as in `isinstance(f, eval)`.
fn passed_evaluator(identifier: Node) -> Option<String> {
    let call = identifier.parent()?.to::<Call>()?;
    let applied = identifier.field() == Field::Argument
        && matches!(call.name(), "map" | "forEach" | "flatMap" | "then" | "apply")
        && (identifier.language().is_ecmascript() || identifier.language() == Language::Python);
    (applied && identifier.is_global()).then(|| "eval".into())
}

fn is_text(argument: Node) -> bool {
    let is_literal = |node: Node| matches!(node.class(), Class::String | Class::Template);
    is_literal(argument) || argument.is(Class::Binary) && argument.children().any(is_literal)
}
