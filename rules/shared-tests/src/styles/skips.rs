//! The marks that keep a test from counting.

use super::Called;
use crate::model::GuardKind;
use crate::outline::Dialect;
use crate::term::{Op, Term, fold_case};

/// How a mark keeps a test from counting, and when.
pub fn skip_of(call: &Called) -> Option<(GuardKind, Term)> {
    let (always, first) = (Term::boolean(true), call.argument(0).or(call.term.get("condition")));
    let option = |names: &[&str]| names.iter().find_map(|name| call.term.get(name));
    let is_on_linux =
        || Term::boolean(call.term.walk().any(|it| fold_case(it.text).contains("linux")));
    let platform = |skips_linux: Term| {
        let here =
            Term::new(Op::Name, "platform", &[Term::name("os")]).equals(Term::string("linux"));
        if skips_linux.truth() == Some(true) { here } else { here.negated() }
    };
    let variable = || Some(Term::operator("env", &[option(&["named"])?]));
    let condition = match call.name.as_str() {
        "skip" | "fixme" | "todo" | "ignore" | "disabled" | "explicit" | "xit" | "xtest"
        | "xdescribe" | "xcontext" => always,
        "skipif" | "todoif" => first.filter(|it| it.op != Op::Text).unwrap_or(call.term),
        "skipunless" | "runif" | "if" => first?.negated(),
        "xfail" => return Some((GuardKind::ExpectedToFail, first.unwrap_or(always))),
        "expectedfailure" | "fails" | "failing" | "fail" => {
            return Some((GuardKind::ExpectedToFail, always));
        }
        "options" if let Some(expected) = option(&["expectFailure"]) => {
            return Some((GuardKind::ExpectedToFail, expected));
        }
        "property" if call.dialect == Dialect::Python => {
            return Some((GuardKind::Uncollected, always));
        }
        "cfgattr" if call.term.part(2).is_some_and(|it| it.text == "test") => {
            configured(call.term.part(1)?, 0).negated()
        }
        "cfg" => configured(first.or(call.term.part(1))?, 0).negated(),
        "cfgattr" if call.term.arguments().iter().skip(1).any(|it| it.text == "ignore") => {
            configured(call.term.part(1)?, 0)
        }
        // It leaves out some constants of the enum.
        "enumsource" => option(&["names"]).map(|_| call.term)?,
        "disabledonos" => platform(is_on_linux()),
        "enabledonos" | "platform" => platform(is_on_linux().negated()),
        "enabledifenvironmentvariable" | "enabledifsystemproperty" => variable()?.negated(),
        "disabledifenvironmentvariable" | "disabledifsystemproperty" => variable()?,
        name if name.starts_with("disabled") || name.starts_with("enabled") => call.term,
        "options" | "fact" | "theory" | "test" => match option(&["skip", "Skip", "todo", "ignore"])
        {
            Some(_) if option(&["SkipWhen", "SkipUnless"]).is_some() => call.term,
            Some(skip) => skip,
            None => option(&["enabled"])?.negated(),
        },
        _ => return None,
    };
    Some((GuardKind::Skipped, condition))
}

/// The condition of Rust's `cfg`, in a build for tests.
fn configured(condition: Term, depth: usize) -> Term {
    let parts =
        condition.arguments().iter().filter(|_| depth < 8).map(|&part| configured(part, depth + 1));
    match (condition.op, condition.text) {
        (Op::Call, "all") => parts.fold(Term::boolean(true), |all, it| Term::binary(all, "&&", it)),
        (Op::Call, "any") => {
            parts.fold(Term::boolean(false), |any, it| Term::binary(any, "||", it))
        }
        (Op::Call, "not") => parts.fold(Term::boolean(true), |_, it| it.negated()),
        (Op::Name, "test" | "debug_assertions") => Term::boolean(true),
        (Op::Name, "FALSE" | "doc" | "tests" | "never" | "disabled" | "ignore") => {
            Term::boolean(false)
        }
        (Op::Keyword, name) => Term::name(name).equals(condition.parts[0]),
        _ => condition,
    }
}
