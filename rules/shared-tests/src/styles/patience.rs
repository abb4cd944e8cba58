//! Timeouts, retries and pauses.

use super::Called;
use crate::model::{Limit, LimitKind, Site};
use crate::term::{Op, Term, fold_case};

/// Adds the limits that a call sets, by its name or by its options. True if that is all it does.
pub fn limits(call: &Called, is_mark: bool, site: Site, found: &mut Vec<Limit>) -> bool {
    let is_declared =
        is_mark || matches!(call.owner.as_str(), "jest" | "vi" | "test" | "self" | "describe");
    let mut add = |kind, value: Term| {
        found.extend((value.op == Op::Number).then_some(Limit { kind, value, is_declared, site }));
    };
    let kind = match call.name.as_str() {
        "settimeout" if is_declared => Some(LimitKind::Timeout),
        "sleep" | "waitfortimeout" | "delay" | "settimeout" => Some(LimitKind::Pause),
        "after" | "newtimer" if call.owner == "time" => Some(LimitKind::Timeout),
        "timeout"
        | "withtimeout"
        | "recvtimeout"
        | "asserttimeout"
        | "asserttimeoutpreemptively"
        | "eventually"
        | "atmost"
        | "cancelafter"
        | "maxtime"
        | "setdefaulttimeout"
        | "waitfor"
        | "wait"
        | "await"
        | "waitone" => Some(LimitKind::Timeout),
        "retries" | "retrytimes" | "flaky" | "retryingtest" | "retryfact" => {
            Some(LimitKind::Retries)
        }
        "retry" if is_declared => Some(LimitKind::Retries),
        _ if unit(call).is_some() => Some(LimitKind::Timeout),
        _ => None,
    };
    let number = call.positional.iter().copied().find(|argument| argument.op == Op::Number);
    if let Some(kind) = kind {
        let is_bare = kind == LimitKind::Retries && call.term.arguments().is_empty();
        let value = number.or(call.term.get("value")).or(is_bare.then(|| Term::number(2.0)));
        let unit = unit(call).unwrap_or(1.0);
        value.into_iter().for_each(|value| add(kind, Term::binary(value, "*", Term::number(unit))));
    }
    let records = call.positional.iter().filter(|argument| argument.op == Op::Record);
    let options = records.flat_map(|record| record.parts).chain(call.term.arguments());
    for option in options.filter(|option| option.op == Op::Keyword) {
        let value = option.parts[0];
        let usual = || value.usual_number().map(Term::number);
        let Some(value) = Some(value).filter(|it| it.op == Op::Number).or_else(usual) else {
            continue;
        };
        let name = fold_case(option.text);
        if name.ends_with("timeout") || matches!(name.as_str(), "timeoutms" | "deadline") {
            add(LimitKind::Timeout, value);
        } else if matches!(
            name.as_str(),
            "retry" | "retries" | "reruns" | "maxruns" | "attempts" | "tries"
        ) {
            add(LimitKind::Retries, value);
        }
    }
    let is_sleep =
        matches!(call.name.as_str(), "sleep" | "settimeout") && call.positional.len() == 1;
    kind.is_some()
        && number.or(call.term.get("timeout")).is_some()
        && (is_sleep
            || matches!(call.owner.as_str(), "time" | "thread" | "context" | "asyncio" | "task"))
}

/// Java's `TimeUnit` in seconds, in which JUnit counts unless it is given one.
fn unit(call: &Called) -> Option<f64> {
    let last = call.positional.last().copied().filter(|it| it.owner() == "TimeUnit");
    match call.term.get("unit").or(last)?.text {
        "MILLISECONDS" => Some(1e-3),
        "SECONDS" => Some(1.0),
        "MINUTES" => Some(60.0),
        "HOURS" => Some(3600.0),
        _ => None,
    }
}

/// A call that waits for a result, without how long it waits: that is compared as a limit.
pub fn without_timeout(call: &Called) -> Term {
    let waits = matches!(call.name.as_str(), "wait" | "await" | "waitone" | "recvtimeout");
    let is_limit = |it: &Term| match it.op {
        Op::Keyword => {
            it.text == "timeout"
                && (waits || matches!(call.name.as_str(), "result" | "join" | "get"))
        }
        Op::Number => waits,
        _ => waits && it.owner() == "TimeUnit",
    };
    let arguments = call.term.arguments();
    if arguments.is_empty() || !arguments.iter().all(is_limit) {
        return call.term;
    }
    Term::call(call.term.parts[0], &[])
}
