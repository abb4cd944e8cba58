//! Guards that are written as code: conditions, assertions and calls that check.

use lmp_rule::prelude::*;
use lmp_shared_code::{
    Handler, Words, bare, expression, is_go, is_logging, is_nothing, local_function, result_of,
    statements, words,
};
use lmp_shared_index::hash;

use super::condition::{Reason, Term, names, parts, reasons};
use super::declared::is_schema;
use super::guard::{Guard, Sort};

pub static CHECKS: Words = Words::new(
    "validate check verify ensure require assert authorize enforce guard invariant must",
);
static OTHER_CHECKS: Words = Words::new(
    "raise_for_status error_for_status full_clean ok_or ok_or_else orElseThrow requireNonNull \
     check_returncode DisallowUnknownFields MaxBytesReader relative_to",
);
/// What ends a request or a function with a failure, other than by throwing.
static REFUSALS: Words = Words::new(
    "Err bail panic abort Errorf Error reject exit Fatal Fatalf forbidden unauthorized BadRequest \
     Forbid HttpResponseForbidden HttpResponseBadRequest AbortWithStatus fail failure errors \
     problems violations AddModelError add_error addIssue rejectValue StatusBadRequest \
     StatusForbidden StatusUnauthorized",
);
/// Calls that do not come back, or that note a complaint for later.
static ENDINGS: Words =
    Words::new("abort exit panic fatal fatalf throw raise fail die push append add");
/// Functions whose every clause is a check.
static PREDICATES: Words =
    Words::new("is can may has valid validate verify check eq equal equals allow allowed matches");
/// Words in the name of a list of what is let in.
pub static ALLOW_LISTS: Words = Words::new("allowed allowlist whitelist trusted permitted");

pub fn at(node: Node) -> Option<Vec<Guard>> {
    let (sort, reasons) = match node.class() {
        Class::Branch => branch(node)?,
        Class::Assert => (Sort::Refusal, reasons(node.child(Field::Condition)?, false)),
        Class::Case if node.has(Flags::DEFAULT) => {
            refuses(node).then_some(())?;
            (Sort::Refusal, otherwise())
        }
        Class::Case => {
            let (pattern, value) =
                (node.child(Field::Pattern)?, node.parent()?.child(Field::Value)?);
            (Handler::of(node).is_none() && refuses(node)).then_some(())?;
            (Sort::Refusal, vec![vec![Term::new(pattern.shape(), names(value))]])
        }
        Class::Throw => (Sort::Refusal, last_resort(node)?),
        Class::Return | Class::Logical => return predicate(node),
        Class::Binding => {
            node.child(Field::Else).filter(|it| refuses(*it))?;
            (Sort::Refusal, reasons(node.child(Field::Value)?, false))
        }
        _ => return check(node),
    };
    let guards = reasons.into_iter().filter(|it| !it.is_empty());
    let last = node.child(Field::Then).and_then(last_step);
    let leaves = node.child(Field::Else).is_some()
        || last.is_none_or(|it| {
            matches!(it.class(), Class::Return | Class::Throw | Class::Jump | Class::Macro)
                || it.value().is_some_and(|it| ENDINGS.starts(it))
        });
    Some(guards.map(|reason| Guard { leaves, ..Guard::new(sort, node, reason) }).collect())
}

/// What is left when every known case has been tried.
fn otherwise() -> Vec<Reason> {
    vec![vec![Term::new(hash(&["otherwise"]), Vec::new())]]
}

/// A `throw` that ends a function which may also return, or that stands in an expression.
fn last_resort(throw: Node) -> Option<Vec<Reason>> {
    let holder = throw.parent()?;
    if holder.is(Class::Logical) {
        return Some(reasons(holder.child(Field::Left)?, false));
    }
    if holder.is(Class::Conditional) {
        return Some(reasons(holder.child(Field::Condition)?, throw.field() == Field::Then));
    }
    holder.parent().filter(|it| it.is(Class::Function))?;
    holder.find(&[Class::Return]).next().map(|_| otherwise())
}

fn branch(node: Node) -> Option<(Sort, Vec<Reason>)> {
    let (condition, then) = (node.child(Field::Condition)?, node.child(Field::Then)?);
    // `if err != nil` passes a failure on; the call before it may be the check.
    if Handler::of(node).is_some() {
        return None;
    }
    let other = node.child(Field::Else).filter(|it| !it.is(Class::Branch));
    // A callback's `if (err) return done(err)`.
    let passes_on = || {
        let is_it = |it: Node| it.field() == Field::Argument && it.text() == condition.text();
        matches!(condition.text(), "err" | "error")
            && last_step(then).is_some_and(|it| {
                it.is(Class::Return) && parts(it).any(is_it) && !parts(it).any(is_logging)
            })
    };
    if refuses(then) || passes_on() {
        Some((Sort::Refusal, reasons(condition, true)))
    } else if other.is_some_and(refuses) {
        let ends_chain = node.has(Flags::ELSE_IF);
        Some((Sort::Refusal, if ends_chain { otherwise() } else { reasons(condition, false) }))
    } else {
        exits(then, condition).then(|| (Sort::Exit, reasons(condition, true)))
    }
}

pub fn last_step(body: Node) -> Option<Node> {
    let steps = statements(body);
    steps.last().filter(|_| steps.len() <= 4).map(|it| expression(*it))
}

pub fn refuses(body: Node) -> bool {
    let is_sign = |part: Node| match part.class() {
        Class::Throw => true,
        Class::Number => {
            part.parent().is_some_and(|it| !matches!(it.class(), Class::Return | Class::Block))
                && part.whole_number().is_some_and(|code| (400..430).contains(&code))
        }
        // Go's `return zero, false`.
        Class::Boolean => {
            let is_last = part.field() == Field::Item && part.next_sibling().is_none();
            is_go(part) && is_last && part.boolean() == Some(false)
        }
        Class::Pair => {
            matches!(part.value(), Some("ok" | "valid" | "success"))
                && part.child(Field::Value).and_then(Node::boolean) == Some(false)
        }
        Class::Identifier => part.value().is_some_and(|name| {
            let is_sentinel = is_go(part) && words(name).next() == Some("Err");
            REFUSALS.has(name) && name != "error" && name != "err" || is_sentinel
        }),
        _ => false,
    };
    let is_plain = |step: &Node| {
        let class = expression(*step).class();
        !matches!(class, Class::Branch | Class::Try | Class::Loop | Class::Switch)
            && !is_logging(*step)
    };
    last_step(body).is_some_and(|it| !it.is(Class::Branch))
        && statements(body).into_iter().filter(is_plain).any(|it| parts(it).take(40).any(is_sign))
}

pub fn exits(body: Node, condition: Node) -> bool {
    let is_no = |it: Node| {
        // An empty result is a refusal only where a list says who gets more.
        let is_empty = matches!(it.text(), "{}" | "[]" | "\"\"" | "''");
        is_nothing(it)
            || it.boolean() == Some(false)
            || is_empty && ALLOW_LISTS.in_name(condition.text())
    };
    last_step(body).is_some_and(|last| {
        last.kind() == Kind::ContinueStatement
            || last.is(Class::Return) && result_of(body).map(bare).is_none_or(is_no)
    })
}

/// A `return`, or a conjunction that is all of a function's result.
fn predicate(node: Node) -> Option<Vec<Guard>> {
    let holder = node.parent().filter(|it| matches!(it.class(), Class::Block | Class::Function))?;
    let function = holder.to::<Function>().or_else(|| holder.parent()?.to())?;
    let name = function.name().filter(|name| PREDICATES.starts(name))?;
    let value = if node.is(Class::Return) { node.child(Field::Value)? } else { node };
    let is_question =
        matches!(value.class(), Class::Logical | Class::Binary | Class::Unary | Class::Member)
            || value.is(Class::Call) && !matches!(value.value(), Some("Ok" | "Some"));
    let all = reasons(value, false).into_iter().filter(|it| is_question && !it.is_empty());
    let guard =
        |reason| Guard { refusal: hash(&[name]), ..Guard::new(Sort::Predicate, value, reason) };
    Some(all.map(guard).collect())
}

fn check(node: Node) -> Option<Vec<Guard>> {
    let name = node.value()?;
    let named = |identity| Guard::new(Sort::Check, node, vec![Term::new(identity, names(node))]);
    if node.is(Class::Pair) {
        let is_on = matches!(name, "check" | "strict")
            && node.parent()?.is(Class::Call)
            && node.child(Field::Value)?.boolean()?;
        return is_on.then(|| vec![named(hash(&[name]))]);
    }
    matches!(node.class(), Class::Call | Class::Macro).then_some(())?;
    if node.kind() == Kind::Command && name == "set" {
        let flags = node.child(Field::Argument)?.string()?;
        let stops =
            flags.starts_with('-') && flags.contains('e') || node.text().contains("-o errexit");
        return stops.then(|| vec![named(hash(&[name]))]);
    }
    let holder =
        node.ancestors().find(|it| !matches!(it.class(), Class::Await | Class::Shortcut))?;
    let is_tested = is_go(node) && matches!(holder.class(), Class::Binding | Class::Assignment);
    let stands_alone = holder.kind() == Kind::ExpressionStatement || holder.is(Class::Block);
    let first = node.child(Field::Argument);
    // With nothing to look at, `ensure_…` sets something up.
    let is_named = CHECKS.starts(name)
        && name != "require"
        && (first.is_some() || !name.starts_with("ensure"));
    let is_parser = || {
        matches!(name, "parse" | "parseAsync" | "validate" | "load")
            && node.to::<Call>().and_then(Call::receiver).is_some_and(is_schema)
    };
    let is_check = (stands_alone || is_tested) && (is_named || only_refuses(node))
        || OTHER_CHECKS.has(name)
        || name.starts_with("ThrowIf")
        || name.starts_with("EnsureSuccess")
        || is_parser();
    is_check.then_some(())?;
    // `assert!(a < b)` and `checkArgument(a < b)`.
    if let Some(condition) = first.filter(|it| matches!(it.class(), Class::Binary | Class::Logical))
        && is_named
    {
        let all = reasons(condition, false).into_iter().filter(|it| !it.is_empty());
        return Some(all.map(|reason| Guard::new(Sort::Refusal, node, reason)).collect());
    }
    let guard = named(hash(&[name]));
    Some(vec![Guard { size: guard.size + if is_tested { 6 } else { 0 }, ..guard }])
}

/// A call of a short function of this file that does nothing but refuse, whatever its name.
fn only_refuses(node: Node) -> bool {
    const MAX_BYTES: u32 = 800;
    let function = node.to::<Call>().and_then(local_function);
    function.filter(|it| it.span().len() < MAX_BYTES).is_some_and(|function| {
        let mut steps = statements(function.body());
        steps.retain(|it| it.kind() != Kind::VariableDeclaration && !it.is(Class::Return));
        steps.retain(|it| !it.is(Class::Binding) && it.value() != Some("Ok"));
        let is_guard = |it: &Node| expression(*it).child(Field::Then).is_some_and(refuses);
        !steps.is_empty() && steps.iter().all(is_guard)
    })
}
