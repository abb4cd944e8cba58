//! Made-up data in place of a failed source is shown, stored and acted on as if it were real.

mod invention;

use lmp_rule::prelude::*;
use lmp_shared_code::{
    Fate, Handler, Options, Words, expression, function_of, is_nothing, is_scaffolding, result_of,
    statements,
};

use invention::Cause;

/// A mode that someone asks for is no fallback.
static MODES: Words =
    Words::new("demo mock fake dry sandbox preview sample seed debug dev test example");

fn triggers() -> Vec<Trigger> {
    let all = [
        classes([Class::Catch, Class::Branch, Class::Conditional]),
        classes([Class::Logical]).named(["||", "??", "or"]),
        classes([Class::Pattern]).named(["Err"]),
        calls([
            "catch",
            "unwrap_or",
            "unwrap_or_else",
            "or_else",
            "exceptionally",
            "orElse",
            "orElseGet",
        ]),
    ];
    all.map(|trigger| trigger.without(Flags::TEST)).into()
}

#[rule(id = "integrity.fake-data", on = triggers())]
fn check(file: File, options: &Options, report: &mut Report) {
    if is_scaffolding(file) {
        return;
    }
    for node in file.triggered() {
        let Some((cause, values)) = fallback(node) else { continue };
        let judged = values.into_iter().filter_map(|it| Some((invention::judge(it, cause)?, it)));
        let Some(((strength, what), value)) = judged.max_by_key(|it| it.0.0) else { continue };
        let function = function_of(node).and_then(Function::name);
        if options.doubtful.reports(strength) && !function.is_some_and(|name| MODES.in_name(name)) {
            let when = if cause == Cause::Failure {
                "when the real source fails"
            } else {
                "when the real data is missing"
            };
            let finding =
                report.at(value).message([when, ", this gives ", what, " in its place"].concat());
            finding.expected("the failure passed on, or a result that says that there is no data");
            options.doubtful.grade(strength, finding);
        }
    }
}

/// The values that stand in when something failed or was not there.
fn fallback(node: Node) -> Option<(Cause, Vec<Node>)> {
    let holder = match node.class() {
        Class::Pattern => {
            node.ancestors().take(2).find(|it| matches!(it.class(), Class::Case | Class::Branch))?
        }
        // The pattern stands for its `if let`.
        Class::Branch if node.child(Field::Condition)?.kind() == Kind::LetCondition => return None,
        _ => node,
    };
    if let Some(handler) = Handler::of(holder) {
        // For `unwrap_or`, nothing says whether there was an error or only no value.
        let cause = if holder.value().is_some_and(|it| it.starts_with("unwrap_or"))
            && !holder.text().contains("|_")
            && !invention::is_source(handler.guarded)
        {
            Cause::Absence
        } else {
            Cause::Failure
        };
        let mut values = handler.values();
        if holder.is(Class::Catch) && handler.fate() >= Fate::Logged {
            values.extend(after(holder.parent()?, handler.guarded));
        }
        return Some((cause, values));
    }
    match node.class() {
        Class::Logical => Some((Cause::Absence, vec![node.child(Field::Right)?])),
        Class::Call => Some((Cause::Absence, vec![node.child(Field::Argument)?])),
        Class::Conditional => {
            let condition = node.child(Field::Condition)?;
            let arm = if lack(condition).is_some() { Field::Then } else { Field::Else };
            let is_asked_for = names(condition).any(|name| MODES.in_name(name));
            Some((Cause::Absence, vec![node.child(arm).filter(|_| !is_asked_for)?]))
        }
        Class::Branch => {
            let (condition, then) = (node.child(Field::Condition)?, node.child(Field::Then)?);
            let cause =
                lack(condition).filter(|_| !names(condition).any(|name| MODES.in_name(name)))?;
            let last = expression(*statements(then).last()?);
            let assigned = last.child(Field::Right).filter(|_| last.is(Class::Assignment));
            Some((cause, vec![assigned.or_else(|| result_of(then))?]))
        }
        _ => None,
    }
}

/// What a function returns after a `try` that would have returned by itself.
fn after(attempt: Node, guarded: Node) -> Option<Node> {
    guarded.find_outside_functions(&[Class::Return]).next()?;
    attempt.next_sibling().filter(|it| it.is(Class::Return))?.child(Field::Value)
}

fn names(condition: Node) -> impl Iterator<Item = &'static str> {
    condition.descendants().take(24).chain([condition]).filter_map(Node::value)
}

/// Whether a condition says that something is missing, or did not work.
fn lack(condition: Node) -> Option<Cause> {
    static SOURCES: Words =
        Words::new("ok status exists key token credentials connected available configured");
    static EMPTY: Words =
        Words::new("isEmpty is_empty is_none is_err empty IsNullOrEmpty IsNotExist");
    let first = std::iter::successors(Some(condition), |it| {
        it.child(Field::Left).filter(|_| it.is(Class::Logical))
    })
    .last()?;
    let right = first.child(Field::Right);
    let is_lack = match (first.class(), first.value()?) {
        (Class::Unary, "!" | "not") => true,
        (Class::Binary, "==" | "===" | "is") => {
            right.is_some_and(|it| is_nothing(it) || matches!(it.value(), Some("0" | "")))
        }
        (Class::Binary, "!=" | "!==" | ">=") => {
            right.is_some_and(|it| matches!(it.value(), Some("200" | "400" | "500" | "StatusOK")))
        }
        (Class::Call | Class::Member, name) => EMPTY.has(name),
        _ => false,
    };
    let is_failure = || names(first).any(|name| SOURCES.in_name(name));
    is_lack.then(|| if is_failure() { Cause::Failure } else { Cause::Absence })
}
