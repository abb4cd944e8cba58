//! The matchers of all assertion libraries, by the word that is left of their names:
//! `assertNotEqual`, `isNotEqualTo` and `not.toEqual` are all `equal`, negated.

use super::library::near;
use super::{Called, is_capitalised, outcome};
use crate::outline::Dialect;
use crate::term::{CALL_ARGS, CALL_COUNT, Op, Term};

/// A matcher's word, and whether its name negates it.
pub fn word(mut name: &str) -> (&str, bool) {
    const PREFIXES: [&str; 13] = [
        "debug", "prop", "assert", "should", "to", "doesnot", "not", "have", "has", "been", "be",
        "is", "are",
    ];
    let mut is_negated = false;
    for prefix in PREFIXES.into_iter().chain(["not"]) {
        let is_whole = prefix == "be" && matches!(name, "below" | "between");
        if let Some(rest) = name.strip_prefix(prefix).filter(|_| !is_whole) {
            is_negated ^= prefix.ends_with("not");
            name = rest;
        }
    }
    (name, is_negated)
}

pub fn is_equality(word: &str) -> bool {
    let is_approximate = ["almost", "greater", "less", "count", "relative", "absdiff", "ulps"];
    matches!(word, "" | "eq" | "eql" | "same" | "sameas" | "exactly" | "equalvalues" | "jsoneq")
        || matches!(word, "equivalent" | "equivalentto" | "deepeq" | "equalserror" | "value")
        || (word.ends_with("equal") || word.ends_with("equals") || word == "equalto")
            && !is_approximate.iter().any(|other| word.contains(other))
}

pub fn is_throwing(word: &str) -> bool {
    ["throw", "raises", "reject", "panics"].iter().any(|start| word.starts_with(start))
}

/// The condition that a matcher puts on a subject, if it is a well-known one.
pub fn condition(word: &str, subject: Term, arguments: &[Term], call: &Called) -> Option<Term> {
    let first = arguments.first().copied();
    let equals = |value| subject.equals(value);
    let operator = |operator| Some(Term::binary(subject, operator, first?));
    let number = |index: usize| arguments.get(index).and_then(|it| it.usual_number());
    let places = |places: f64| 0.5 / 10_f64.powi(places as i32);
    let all = || {
        if arguments.len() == 1 && arguments[0].op == Op::List {
            arguments[0]
        } else {
            Term::list(arguments)
        }
    };
    Some(match word {
        _ if is_throwing(word) => throws(subject, arguments, call.dialect),
        "true" | "truthy" | "ok" if call.dialect != Dialect::Rust => subject,
        "" if first.is_none() => subject,
        "false" | "falsy" => subject.negated(),
        "null" | "none" | "nil" | "undefined" | "nullvalue" => equals(Term::null()),
        "defined" | "exist" | "exists" | "present" | "some" | "anything" => {
            equals(Term::null()).negated()
        }
        "empty" => subject.length().equals(Term::number(0.0)),
        "zero" => equals(Term::number(0.0)),
        "one" if call.dialect == Dialect::Java => equals(Term::number(1.0)),
        "nan" => equals(Term::name("NaN")),
        "positive" => Term::binary(subject, ">", Term::number(0.0)),
        "negative" => Term::binary(subject, "<", Term::number(0.0)),
        "error" | "err" => subject.thrown(),
        "noerror" | "iferror" | "ok" => subject.thrown().negated(),
        "erroris" | "equalerror" => subject.thrown().equals(first?),
        "errorcontains" => Term::binary(first?, "in", subject.thrown()),
        "erroras" => Term::operator("is a", &[subject.thrown(), first?]),
        "message" | "withmessage" => equals(first?),
        "equalbycomparingto" => {
            Term::call(subject.member("compareTo"), &[first?]).equals(Term::number(0.0))
        }
        "ne" => equals(first?).negated(),
        "containsexactly" | "containsexactlyelementsof" => equals(all()),
        _ if is_equality(word) => {
            let tolerance =
                number(1).filter(|_| matches!(call.dialect, Dialect::Java | Dialect::CSharp));
            let precision = call.term.get("precision").and_then(Term::as_number);
            let tolerance = tolerance.or(call
                .term
                .get("tolerance")
                .or(call.term.get("delta"))
                .and_then(Term::as_number));
            match (precision, tolerance) {
                (Some(digits), _) => equals(first?.near(places(digits))),
                // xUnit takes a whole number for decimal places.
                (_, Some(digits))
                    if call.name == "equal"
                        && digits >= 1.0
                        && arguments.get(1).is_some_and(|it| !it.text.contains('.')) =>
                {
                    equals(first?.near(places(digits)))
                }
                (_, Some(tolerance)) => equals(first?.near(tolerance)),
                _ => equals(first?),
            }
        }
        "closeto" if call.name == "tobecloseto" => {
            equals(first?.near(places(number(1).unwrap_or(2.0))))
        }
        "closeto" | "approximately" | "indelta" | "almosteq" | "close" => {
            equals(first?.near(number(1)?))
        }
        "inepsilon" => equals(near(call, first?, arguments.get(1).copied(), 0.0)),
        "almostequal" | "almostequals" | "arrayalmostequal" => {
            let named = |name| call.term.get(name).and_then(Term::usual_number);
            let digits = named("places").or(named("decimal")).or(number(1)).unwrap_or(7.0);
            equals(first?.near(named("delta").unwrap_or(places(digits))))
        }
        "allclose" | "relativeeq" | "absdiffeq" | "ulpseq" | "approxeq" => {
            equals(near(call, first?, arguments.get(1).copied(), 1e-7))
        }
        "countequal"
        | "elementsmatch"
        | "members"
        | "containsexactlyinanyorder"
        | "containsinanyorder" => Term::operator("sorted", &[subject]).equals(all()),
        "length" | "lengthof" | "len" | "size" | "count" => subject.length().equals(first?),
        "single" | "containsingle" | "singleelement" => subject.length().equals(Term::number(1.0)),
        "greater" | "greaterthan" | "above" | "gt" => operator(">")?,
        "less" | "lessthan" | "below" | "lt" => operator("<")?,
        "least" | "atleast" | "gte" => operator(">=")?,
        "most" | "atmost" | "lte" => operator("<=")?,
        _ if word.starts_with("greater") => operator(">=")?,
        _ if word.starts_with("less") => operator("<=")?,
        "between" | "within" | "inrange" => {
            Term::binary(operator(">=")?, "&&", Term::binary(subject, "<=", *arguments.get(1)?))
        }
        "in" | "oneof" => Term::binary(
            subject,
            "in",
            if call.dialect == Dialect::Python { first? } else { all() },
        ),
        "contains" if call.dialect == Dialect::Java && arguments.len() > 1 => {
            Term::operator("has all", &[subject, all()])
        }
        "contain" | "contains" if first?.is_operator("fn") => {
            Term::call(subject.member("Any"), &[first?])
        }
        "contain" | "contains" | "containequal" | "include" | "includes" | "containsstring"
        | "item" | "containtext" | "messagecontaining" | "containskey" | "stringincludes" => {
            Term::binary(first?, "in", subject)
        }
        "match" | "matches" | "regex" | "regexp" => Term::operator("matches", &[subject, first?]),
        "containsentry" => Term::call(subject.member("get"), &[first?]).equals(*arguments.get(1)?),
        "containsall" => Term::operator("has all", &[subject, all()]),
        "startswith" | "startwith" => operator("starts")?,
        "endswith" | "endwith" => operator("ends")?,
        "matchobject" | "like" | "partialdeepstrict" => Term::operator("like", &[subject, first?]),
        "instance" | "instanceof" | "exactlyinstanceof" | "instanceoftype" | "type" | "typeof"
        | "oftype" | "a" | "an" => Term::operator("is a", &[subject, first?]),
        "property" => {
            let path = first?.as_text()?.split('.');
            let field = path.fold(subject, |object, name| object.member(name));
            arguments
                .get(1)
                .map_or(field.equals(Term::null()).negated(), |&value| field.equals(value))
        }
        "matchinlinesnapshot" if first.is_some_and(|text| text.op == Op::Text) => {
            equals(inline_snapshot(first?.text))
        }
        _ if word.contains("snapshot") => match arguments.last() {
            Some(&text) if text.op == Op::Text && call.dialect == Dialect::Rust => equals(text),
            // Matchers of properties keep those out of the snapshot.
            Some(&fields) if fields.op == Op::Record && word == "matchsnapshot" => {
                Term::operator("without", &[subject, fields]).equals(Term::name("its snapshot"))
            }
            _ => equals(Term::name("its snapshot")),
        },
        _ => return of_calls(word, subject, call),
    })
}

/// What was asked of a mock.
fn of_calls(word: &str, mock: Term, call: &Called) -> Option<Term> {
    let word = word.replace("awaited", "called");
    let count = |count| mock.member(CALL_COUNT).equals(count);
    let given = |arguments| mock.member(CALL_ARGS).equals(Term::list(arguments));
    let with = || given(call.term.arguments());
    Some(match word.as_str() {
        "called" => mock.member(CALL_COUNT),
        "calledonce" => count(Term::number(1.0)),
        "calledtimes" | "callcount" => count(call.argument(0)?),
        "nthcalledwith" => given(call.term.arguments().get(1..)?),
        "calls"
            if let Some(calls) = call.argument(0).filter(|it| it.op == Op::List)
                && calls.parts.iter().all(|it| it.op == Op::List) =>
        {
            let each = calls.parts.iter().rev().map(|it| given(it.parts));
            each.fold(Term::boolean(true), |all, it| Term::binary(it, "&&", all))
        }
        "calledwith" | "lastcalledwith" | "anycall" | "calls" => with(),
        "calledoncewith" | "calledexactlyoncewith" => {
            Term::binary(count(Term::number(1.0)), "&&", with())
        }
        _ => return None,
    })
}

/// A snapshot of a string or a number is that value.
fn inline_snapshot(text: &'static str) -> Term {
    let text = text.trim_ascii();
    match text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) => Term::string(inner),
        None if crate::term::parse_number(text).is_some() => Term::numeral(text),
        None => Term::string(text.split_ascii_whitespace().collect::<Vec<_>>().join(" ").leak()),
    }
}

/// That a call fails, with an error that fits each of the arguments.
pub fn throws(call: Term, arguments: &[Term], dialect: Dialect) -> Term {
    let call = outcome(call);
    let error = call.thrown();
    let is_a = |class| Term::operator("is a", &[error, class]);
    let both = |left, right| Term::binary(left, "&&", right);
    let fits = |model: Term| match model.op {
        Op::Regex => Term::operator("matches", &[error, model]),
        _ => error.equals(model),
    };
    let mut condition = Term::operator("raises", &[call]);
    for &argument in arguments {
        let part = match argument.op {
            // In JUnit and NUnit a string is the assertion's own message.
            Op::Text if matches!(dialect, Dialect::Java | Dialect::CSharp) => continue,
            Op::Text | Op::Regex => Term::operator("matches", &[error, argument]),
            Op::Keyword if matches!(argument.text, "match" | "expected_regex") => {
                Term::operator("matches", &[error, argument.parts[0]])
            }
            Op::Keyword => continue,
            Op::Record => argument.parts.iter().fold(Term::boolean(true), |all, field| {
                let Some(model) = field.part(0) else { return all };
                both(
                    all,
                    match field.text {
                        "message" => fits(model),
                        "name" | "instanceOf" => is_a(Term::name(model.text)),
                        name => error.member(name).equals(model),
                    },
                )
            }),
            Op::Call if is_capitalised(argument.text) => {
                both(is_a(argument.parts[0]), argument.part(1).map_or(Term::boolean(true), fits))
            }
            Op::Operator if argument.text == "fn" => outcome(argument),
            Op::Operator => Term::operator("matches", &[error, argument]),
            _ => is_a(argument),
        };
        condition = both(condition, part);
    }
    condition
}
