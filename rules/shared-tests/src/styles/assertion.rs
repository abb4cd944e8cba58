//! Assertions that are chains or take matchers, as `expect(a).toBe(b)` and `assertThat(a, is(b))`
//! do; and the calls that fail or skip a test.

use super::matcher::{condition, is_equality, is_throwing, throws, word};
use super::named::function;
use super::{Called, Meaning, asserts, outcome, responses};
use crate::model::Grip;
use crate::outline::Dialect;
use crate::term::{CALL_ARGS, CALL_COUNT, Op, Term, fold_case};

/// What follows `any` in the names of Mockito's wildcards.
const ANY_KINDS: [&str; 10] =
    ["", "string", "int", "long", "double", "boolean", "list", "set", "map", "collection"];

fn subject(value: Term, modifier: &'static str) -> Term {
    Term::new(Op::Subject, modifier, &[value])
}

pub fn meaning(call: &Called) -> Option<Meaning> {
    match call.receiver {
        Some(start) if start.op == Op::Subject && start.text == "verify" => {
            Some(asserts(verified(start.parts[0], start.part(1)?, call), call.term))
        }
        Some(start) if start.op == Op::Subject => Some(chained(start, call)),
        _ => of_runner(call)
            .or_else(|| responses::link(call))
            .or_else(|| started(call))
            .or_else(|| function(call)),
    }
}

/// `.not`, `.to.be` and Chai's `.true`: a link of a chain that is not called.
pub fn property(start: Term, name: &'static str, dialect: Dialect) -> Meaning {
    let modifier = match (fold_case(name).as_str(), start.text) {
        ("not", "rejects") => "rejects not",
        ("not", _) => "not",
        ("rejects", _) => "rejects",
        ("resolves" | "eventually", _) => "resolves",
        (
            "to" | "be" | "been" | "is" | "that" | "which" | "and" | "has" | "have" | "with" | "at"
            | "of" | "deep" | "same" | "a" | "an" | "all" | "own" | "nested" | "does",
            _,
        ) => start.text,
        // A matcher of Jest's that is not called checks nothing.
        _ if name.starts_with("to") => start.text,
        _ => {
            let call = Term::call(Term::new(Op::Member, name, &[start]), &[]);
            return chained(start, &Called::new(call, dialect));
        }
    };
    Meaning::Gives(subject(start.parts[0], modifier))
}

fn of_runner(call: &Called) -> Option<Meaning> {
    let (name, owner, first) = (call.name.as_str(), call.owner.as_str(), call.argument(0));
    let is_context = matches!(owner, "t" | "self" | "test" | "it");
    let is_library =
        matches!(owner, "pytest" | "assert" | "assertions" | "require" | "expect" | "strict");
    let always = Term::boolean(true);
    Some(match name {
        "fail" if owner == "test" || owner == "it" => Meaning::ExpectsFailure,
        "fail" | "failf" | "failnow" | "unreachable"
            if is_context || is_library || matches!(owner, "" | "done") =>
        {
            Meaning::Fails
        }
        // No runner looks at a `testing.T{}` that the test made itself.
        _ if owner == "t" && call.receiver.is_some_and(|it| it.op == Op::Record) => return None,
        "error" | "errorf" | "fatal" | "fatalf" if owner == "t" && call.dialect == Dialect::Go => {
            Meaning::Fails
        }
        "done" if owner.is_empty() && first.is_some() => Meaning::Fails,
        "xfail" if owner == "pytest" => Meaning::ExpectsFailure,
        "skip" | "fixme" | "todo" if is_context && call.dialect == Dialect::Script => {
            Meaning::Skips(
                first
                    .filter(|first| first.op != Op::Text && !first.is_operator("+"))
                    .map_or(always, outcome),
            )
        }
        "skip" | "skipf" | "skipnow" | "skiptest" | "ignore" | "inconclusive" | "pass"
        | "abort" | "exit"
            if is_context && call.dialect != Dialect::Script
                || matches!(owner, "pytest" | "unittest" | "assumptions")
                || owner == "assert" && call.dialect == Dialect::CSharp =>
        {
            Meaning::Skips(always)
        }
        "pending"
            if owner.is_empty()
                && call.dialect == Dialect::Script
                && first.is_none_or(|it| it.op == Op::Text) =>
        {
            Meaning::Skips(always)
        }
        "importorskip" => Meaning::Skips(Term::operator("missing", &[first?])),
        // Python's gives a decorator, which skips only where it is put.
        "skipunless" if call.dialect == Dialect::Python => return None,
        "assumetrue" | "skipunless" => Meaning::Skips(outcome(first?).negated()),
        "assumefalse" | "skipwhen" => Meaning::Skips(outcome(first?)),
        "assumenotnull" => Meaning::Skips(first?.equals(Term::null())),
        "that" if owner == "assume" => Meaning::Skips(first?.negated()),
        "if" if owner == "skip" => Meaning::Skips(first?),
        "ifnot" if owner == "skip" => Meaning::Skips(first?.negated()),
        "assertions" | "hasassertions" | "plan" if is_context || owner == "expect" => {
            Meaning::Counts
        }
        "t" | "require" | "assert" if owner == "self" && call.dialect == Dialect::Go => {
            Meaning::Gives(Term::name(if name == "t" { "t" } else { "require" }))
        }
        "objectsareequal" | "objectsareequalvalues" => {
            Meaning::Gives(first?.equals(call.argument(1)?))
        }
        "new"
            if matches!(owner, "assert" | "require")
                || owner == "is" && call.dialect == Dialect::Go =>
        {
            Meaning::Gives(Term::name("require"))
        }
        _ if ["getby", "findby", "getallby", "findallby"].iter().any(|it| name.starts_with(it)) => {
            Meaning::Finds
        }
        "deprecatedcall" | "notthrows" | "notthrowsasync" => Meaning::Finds,
        // A warning is expected for as long as a deprecation lasts.
        "warns" | "assertwarns" if first.is_some_and(|class| class.text.contains("Deprecat")) => {
            Meaning::Finds
        }
        _ => return None,
    })
}

/// `expect(a)` and its like, and the matchers that stand for a value.
fn started(call: &Called) -> Option<Meaning> {
    let (name, first) = (call.name.as_str(), call.argument(0));
    let any = Term::new(Op::Any, "", &[]);
    let matcher = |operator| Some(Meaning::Gives(Term::operator(operator, &[any, first?])));
    let start = |value| Some(Meaning::Gives(subject(outcome(value), "")));
    match (call.owner.as_str(), name) {
        ("expect", "anything") => Some(Meaning::Gives(any)),
        ("expect", "any") => matcher("is a"),
        ("expect", "stringcontaining") => matcher("has"),
        ("expect", "stringmatching") => matcher("matches"),
        ("expect", "objectcontaining") => matcher("like"),
        ("expect", "arraycontaining") => matcher("has all"),
        ("expect", "closeto") => {
            let digits = call.argument(1).and_then(Term::as_number).unwrap_or(2.0);
            Some(Meaning::Gives(first?.near(0.5 / 10_f64.powi(digits as i32))))
        }
        ("expect", "soft" | "poll" | "element") => start(first?),
        ("mockito" | "argumentmatchers" | "it", _)
            if name.starts_with("any") || name == "isany" =>
        {
            Some(Meaning::Gives(any))
        }
        ("mockito" | "argumentmatchers" | "", "eq")
        | (_, "within" | "offset" | "withprecision")
            if call.dialect == Dialect::Java =>
        {
            Some(Meaning::Gives(first?))
        }
        (_, "expect" | "expecttypeof")
            if call.dialect != Dialect::Rust
                && call
                    .receiver
                    .is_none_or(|it| matches!(it.text, "chai" | "NewWithT" | "NewGomegaWithT")) =>
        {
            start(first?)
        }
        // Mockito's `then(mock).should(times(2))`.
        (_, "should")
            if let Some(then) =
                call.receiver.filter(|it| it.op == Op::Call && it.text == "then")
                && let Some(mock) = then.part(1).filter(|it| it.op == Op::Double) =>
        {
            Some(verifying(mock, first))
        }
        (_, "should") if first.is_none() => start(call.receiver?),
        (_, "verify")
            if call.dialect == Dialect::Java && first.is_some_and(|mock| mock.op == Op::Double) =>
        {
            Some(verifying(first?, call.argument(1)))
        }
        // Moq's `mock.Verify(it => it.Send("ada"), Times.Once)`.
        (_, "verify") if call.dialect == Dialect::CSharp => {
            let mock = call.receiver.filter(|it| it.op == Op::Double)?;
            let wanted = first.filter(|it| it.is_operator("fn")).map(outcome)?;
            wanted.receiver().filter(|it| wanted.op == Op::Call && it.op == Op::Each)?;
            let times = call.argument(1).filter(|it| it.owner() == "Times");
            let times = times.unwrap_or_else(|| Term::name("AtLeastOnce"));
            Some(asserts(verified(mock, times, &Called::new(wanted, call.dialect)), call.term))
        }
        (_, "verifynointeractions" | "verifyzerointeractions")
            if call.positional.iter().all(|it| it.op == Op::Double) =>
        {
            let unused = |mock: &Term| mock.member(CALL_COUNT).negated();
            let all = call.positional.iter().map(unused).reduce(|a, b| Term::binary(a, "&&", b))?;
            Some(asserts(all, call.term))
        }
        ("", _)
            if call.dialect == Dialect::Java
                && name.strip_prefix("any").is_some_and(|kind| ANY_KINDS.contains(&kind)) =>
        {
            Some(Meaning::Gives(any))
        }
        (_, "invoking" | "awaiting") if first.is_some_and(|it| it.is_operator("fn")) => {
            Some(Meaning::Gives(first?))
        }
        (_, "assertthatthrownby" | "catchthrowable") => {
            let error = outcome(first?).thrown();
            Some(if name == "catchthrowable" {
                Meaning::Gives(error)
            } else {
                asserts(error, subject(error, ""))
            })
        }
        (_, "assertthatcode" | "assertthatexceptionoftype") => start(first?),
        // AssertJ's `assertThatIllegalStateException()`.
        (_, _)
            if first.is_none() && name.starts_with("assertthat") && name.ends_with("exception") =>
        {
            start(Term::name(call.term.text.strip_prefix("assertThat")?))
        }
        // pytest's `caught.match("text")`.
        (_, "match") if call.dialect == Dialect::Python && call.receiver?.op == Op::Thrown => {
            Some(asserts(Term::operator("matches", &[call.receiver?, first?]), call.term))
        }
        ("assert", "that") | (_, "assertthat") => match call.positional.as_slice() {
            &[value] if name == "assertthat" => start(value),
            &[value] => Some(asserts(value, value)),
            &[reason, value, matcher] if reason.op == Op::Text => {
                Some(asserts(constraint(value, matcher, call, 0), value))
            }
            &[value, matcher, ..] => {
                Some(asserts(constraint(outcome(value), matcher, call, 0), value))
            }
            [] => None,
        },
        _ => None,
    }
}

/// Hamcrest's `is(not(equalTo(b)))`, and NUnit's `Is.Not.EqualTo(b).Within(d)`.
pub(super) fn constraint(value: Term, matcher: Term, call: &Called, depth: usize) -> Term {
    if !matches!(matcher.op, Op::Call | Op::Member) || depth > 4 {
        return if matcher.op == Op::Text && depth == 0 { value } else { value.equals(matcher) };
    }
    let name = fold_case(matcher.text);
    let (word, mut is_negated) = word(&name);
    let arguments = if matcher.op == Op::Call { matcher.arguments() } else { &[] };
    let inner = matcher.receiver();
    let found = match (word, arguments) {
        ("within", &[tolerance]) if inner.is_some_and(|inner| inner.parts.len() == 2) => {
            Some(value.equals(inner.map_or(matcher, |inner| inner.parts[1]).near(tolerance.number)))
        }
        _ if matcher.spine().last().is_some_and(|root| root.text == "Throws") => {
            Some(throws(value, arguments, call.dialect))
        }
        ("", &[inner]) => Some(constraint(value, inner, call, depth + 1)),
        _ => {
            is_negated ^= inner.is_some_and(|inner| inner.text == "Not");
            condition(word, value, arguments, call)
        }
    };
    let found = found.unwrap_or_else(|| value.equals(matcher));
    if is_negated { found.negated() } else { found }
}

fn chained(start: Term, call: &Called) -> Meaning {
    let (word, is_negated) = word(&call.name);
    let (mut value, rejects) = (start.parts[0], start.text.starts_with("rejects"));
    let mut arguments = call.positional.clone();
    match word {
        "as" | "describedas" | "withfailmessage" | "usingrecursivecomparison" | "withcontext" => {
            return Meaning::Gives(start);
        }
        "" if arguments.is_empty() && is_negated => return Meaning::Gives(subject(value, "not")),
        _ if word.starts_with("ignoring") || word.starts_with("comparingonly") => {
            return Meaning::Gives(subject(
                Term::operator("without", &[value, Term::list(&arguments)]),
                "",
            ));
        }
        // Gomega's `To(Equal(b))`.
        "" | "to"
            if call.dialect == Dialect::Go
                && arguments.first().is_some_and(|it| it.op == Op::Call) =>
        {
            let found = constraint(value, arguments[0], call, 0);
            return asserts(if is_negated { found.negated() } else { found }, start);
        }
        "extracting" if arguments.len() == 1 && arguments[0].op == Op::Member => {
            let field =
                Term::call(Term::new(Op::Each, "", &[value]).member(arguments[0].text), &[]);
            return Meaning::Gives(subject(
                Term::operator("map", &[field, Term::boolean(true), value]),
                "",
            ));
        }
        // FluentAssertions' `Equal("a", "b")`.
        "equal" if call.dialect == Dialect::CSharp && arguments.len() > 1 => {
            arguments = vec![Term::list(&arguments)]
        }
        "extracting" => {
            return Meaning::Gives(subject(
                Term::operator("part", &[value, Term::list(&arguments)]),
                "",
            ));
        }
        "thrownby" if !arguments.is_empty() => value = std::mem::replace(&mut arguments[0], value),
        _ => {}
    }
    let is_about_error = is_throwing(word);
    let target = if rejects && !is_about_error { value.thrown() } else { value };
    let mut found = condition(word, target, &arguments, call).unwrap_or_else(|| {
        // A matcher that we do not know reads some property of the subject.
        let property = target.member(word.to_owned().leak());
        let is_option = |it: &Term| it.op == Op::Record && it.get("timeout").is_some();
        match *call.term.arguments().iter().copied().filter(|it| !is_option(it)).collect::<Vec<_>>()
        {
            [] => property,
            [expected] => property.equals(expected),
            ref several => property.equals(Term::list(several)),
        }
    });
    if is_negated != start.text.ends_with("not") {
        found = if is_about_error { outcome(value).thrown() } else { found }.negated();
    }
    if rejects && !is_about_error {
        found = Term::binary(value.thrown(), "&&", found);
    }
    let is_boolean = arguments.first().is_some_and(|expected| expected.op == Op::Bool);
    let grip = match call.name.as_str() {
        _ if call.dialect != Dialect::Script => Grip::Plain,
        "tobetruthy" | "tobefalsy" => Grip::Lax("a boolean"),
        _ if is_boolean && is_equality(word) => Grip::Strict("a boolean"),
        "tostrictequal" => Grip::Strict("toStrictEqual"),
        "toequal" => Grip::Lax("toStrictEqual"),
        _ => Grip::Plain,
    };
    let next = match word {
        _ if is_about_error => outcome(value).thrown(),
        "singleelement" => value.element(0),
        _ => value,
    };
    Meaning::Asserts {
        condition: found,
        value: subject(next, ""),
        grip,
        is_promise: rejects || start.text == "resolves",
    }
}

/// A mock that waits for the call which is to be verified.
fn verifying(mock: Term, times: Option<Term>) -> Meaning {
    let times = times.unwrap_or_else(|| Term::name("once"));
    Meaning::Gives(Term::new(Op::Subject, "verify", &[mock, times]))
}

/// Mockito's `verify(mock, times(1)).method(arguments)`, and the same in Moq.
fn verified(mock: Term, times: Term, call: &Called) -> Term {
    let method = mock.member(call.term.text);
    let given = times.part(1).filter(|_| times.op == Op::Call);
    let (count, wanted) = (method.member(CALL_COUNT), given.unwrap_or_else(|| Term::number(1.0)));
    let with = method.member(CALL_ARGS).equals(Term::list(&call.positional));
    let often = match fold_case(times.text).as_str() {
        "never" => None,
        "times" | "exactly" if wanted.as_number() == Some(0.0) => None,
        "times" | "exactly" | "once" | "only" => Some(count.equals(wanted)),
        "atleast" | "atleastonce" => Some(Term::binary(count, ">=", wanted)),
        "atmost" | "atmostonce" => Some(Term::binary(count, "<=", wanted)),
        _ => Some(count),
    };
    match often {
        Some(often) => Term::binary(often, "&&", with),
        None if call.positional.iter().all(|it| it.op == Op::Any) => count.negated(),
        None => with.negated(),
    }
}
