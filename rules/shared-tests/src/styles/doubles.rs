//! Mocks, stubs and patches.

use super::{Called, outcome};
use crate::model::{Double, Site};
use crate::outline::Dialect;
use crate::term::{Op, Term};

/// Whether a call makes a mock object or function.
pub fn is_double(call: &Called) -> bool {
    match (call.owner.as_str(), call.name.as_str()) {
        ("vi" | "jest" | "mock", "fn")
        | ("sinon", "fake" | "createstubinstance")
        | ("substitute", "for") => true,
        ("sinon", "stub") => call.positional.is_empty(),
        (_, "mock" | "magicmock" | "asyncmock" | "createautospec") => {
            call.dialect != Dialect::Script
        }
        _ => false,
    }
}

/// The real code that a new mock passes its calls on to: `Mock(wraps=real)`, `vi.fn(real)`.
pub fn spied(call: &Called) -> Option<Term> {
    // Node's `mock.fn(real, replacement)`
    let is_replaced = call.argument(1).is_some_and(|it| it.is_operator("fn"));
    let passed = call
        .term
        .get("side_effect")
        .or(call.argument(0).filter(|_| call.dialect == Dialect::Script && !is_replaced));
    let is_function =
        |it: &Term| it.op == Op::Name && !it.parts.is_empty() && !super::is_capitalised(it.text);
    call.term.get("wraps").or(passed.filter(is_function))
}

/// The real code that a call replaces.
pub fn double(call: &Called, site: Site) -> Option<Double> {
    let (first, second) = (call.argument(0), call.argument(1));
    let made = |owner, name, answer: Option<Term>| {
        let answer = answer
            .map(outcome)
            .map(|answer| answer.part(0).filter(|_| answer.op == Op::Double).unwrap_or(answer));
        Some(Double { owner: Some(owner), name, answer, site })
    };
    let answer = |index| {
        ["return_value", "new", "side_effect"]
            .into_iter()
            .find_map(|it| call.term.get(it))
            .or(call.argument(index))
    };
    if call.term.get("wraps").is_some() {
        return None;
    }
    match (call.owner.as_str(), call.name.as_str()) {
        ("mock" | "mocker" | "unittest" | "monkeypatch" | "", "patch" | "setattr")
            if (first?.op == Op::Text || first?.is_operator("+"))
                && call.dialect == Dialect::Python =>
        {
            // Of `f"{MODULE}.Cart.total"` the end is enough.
            let mut path =
                first?.part(1).or(first).filter(|it| it.op == Op::Text)?.text.rsplit('.');
            let name = path.next()?;
            made(Term::name(path.next().filter(|it| !it.is_empty())?), name, answer(1))
        }
        ("patch", "object") | (_, "setattr") | ("sinon" | "sandbox", "stub" | "replace") => {
            made(first?, second.filter(|name| name.op == Op::Text)?.text, answer(2))
        }
        ("mock", "method" | "getter") => made(first?, second?.text, Some(call.argument(2)?)),
        ("vi" | "jest" | "mock", "mock" | "domock" | "module" | "unstablemockmodule") => {
            let module = first.filter(|path| path.op == Op::Text || path.op == Op::Module)?;
            let keeps_the_rest = second.is_some_and(|factory| {
                factory.get("spy").is_some() || factory.walk().any(|it| it.is_operator("..."))
            });
            let factory = second.map(outcome).filter(|_| keeps_the_rest);
            made(
                Term::name(crate::term::stem(module.text)),
                if keeps_the_rest { "" } else { "*" },
                factory,
            )
        }
        (_, name) if is_answer(name) => {
            let start = call.receiver?.spine().find(|link| {
                link.op == Op::Call
                    && matches!(
                        link.text,
                        "spyOn" | "when" | "given" | "stub" | "mocked" | "method"
                    )
            })?;
            let target = outcome(start.part(1)?);
            match start.part(2) {
                Some(name) => made(target, name.text, first),
                None => made(target.receiver().or(target.part(0))?, target.text, first),
            }
        }
        // `doReturn(answer).when(object).method()`
        ("when", _) => {
            let when = call.receiver?;
            let answer = when.receiver().filter(|answer| answer.text.starts_with("do"))?;
            made(when.part(1)?, call.term.text, answer.part(1))
        }
        _ => None,
    }
}

fn is_answer(name: &str) -> bool {
    [
        "mockreturn",
        "mockresolved",
        "mockrejected",
        "mockimplementation",
        "thenreturn",
        "thenanswer",
        "thenthrow",
        "willreturn",
    ]
    .iter()
    .any(|start| name.starts_with(start))
        || matches!(name, "returnvalue" | "callfake" | "returns" | "resolves" | "callsfake")
}
