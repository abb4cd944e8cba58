//! Assertions that are one function: `assertEqual(a, b)`, `require.NoError(t, err)`.

use super::matcher::{condition, is_equality, is_throwing, throws, word};
use super::{Called, Meaning, asserts, outcome};
use crate::model::Grip;
use crate::outline::Dialect;
use crate::term::{Op, Term};

fn is_library(call: &Called) -> bool {
    match call.owner.as_str() {
        "assert" | "strict" | "assertions" | "classicassert" | "collectionassert"
        | "stringassert" => true,
        "require" => call.dialect == Dialect::Go,
        "self" => call.dialect == Dialect::Go,
        "t" => call.dialect == Dialect::Script,
        "pytest" => matches!(call.name.as_str(), "raises" | "warns"),
        _ => false,
    }
}

/// `assertEqual`, `expectError`, `check_round_trip` and the like.
pub fn is_assertive(name: &str) -> bool {
    let name = name.trim_start_matches('_');
    let name = name.strip_prefix("debug_").or(name.strip_prefix("prop_")).unwrap_or(name);
    ["assert", "expect", "verify", "check", "should", "ensure"].iter().any(|verb| {
        let (start, rest) = name.split_at_checked(verb.len()).unwrap_or_default();
        start.eq_ignore_ascii_case(verb)
            && !rest.starts_with(|next: char| next.is_ascii_lowercase())
    })
}

pub fn function(call: &Called) -> Option<Meaning> {
    let (dialect, is_library) = (call.dialect, is_library(call));
    let is_bare = call.name == "strict" && call.receiver.is_none();
    let is_other = call.owner == "console"
        || dialect == Dialect::Rust && matches!(call.name.as_str(), "expect" | "expecterr")
        || dialect != Dialect::CSharp && call.name.starts_with("should");
    if is_other || !is_library && !is_bare && !is_assertive(call.term.text) {
        return None;
    }
    let mut arguments = call.positional.clone();
    arguments.retain(|argument| {
        !(dialect == Dialect::Go && argument.op == Op::Name && argument.text == "t")
    });
    // `mock.assert_called()`, `value.ShouldBe(1)`
    let is_of_receiver = call.name.starts_with("should")
        || call.name.contains("call")
        || call.name.contains("awaited");
    if is_of_receiver
        && !is_library
        && let Some(receiver) = call.receiver
    {
        arguments.insert(0, receiver);
    }
    let name = if is_bare { "" } else { call.name.as_str() };
    let name = name.strip_suffix('f').filter(|_| dialect == Dialect::Go).unwrap_or(name);
    let (word, is_negated) = word(name);
    if word == "pass" {
        return Some(asserts(Term::boolean(true), call.term));
    }
    if matches!(word, "all" | "multiple" | "softly" | "timeout" | "timeoutpreemptively") {
        return Some(Meaning::Finds);
    }
    if is_throwing(word) || word.starts_with("warns") {
        return Some(raising(call, arguments, is_negated, word));
    }
    let is_unary = matches!(word, "true" | "false" | "null") || name.ends_with("assert");
    let is_text = |term: &Term| term.op == Op::Text || term.is_operator("+");
    // JUnit 4 takes the message first.
    if dialect == Dialect::Java
        && arguments.len() > 2 - usize::from(is_unary)
        && is_text(&arguments[0])
        && (call.owner == "assert"
            || !arguments.last().is_some_and(|last| is_text(last) || last.is_operator("fn")))
    {
        arguments.remove(0);
    }
    let is_expected_first = match dialect {
        Dialect::Java | Dialect::Go => {
            is_equality(word)
                || matches!(
                    word,
                    "elementsmatch" | "indelta" | "inepsilon" | "instanceof" | "type" | "regexp"
                )
        }
        Dialect::CSharp => {
            !is_of_receiver
                && (is_equality(word)
                    || matches!(
                        word,
                        "contains"
                            | "contain"
                            | "startswith"
                            | "endswith"
                            | "matches"
                            | "type"
                            | "instanceof"
                    ))
        }
        _ => false,
    };
    // xUnit's `Assert.Contains(list, predicate)` has its list first.
    let is_search = word.starts_with("contain") && arguments.iter().any(|it| it.is_operator("fn"));
    if is_expected_first && !is_search && arguments.len() > 1 {
        arguments.swap(0, 1);
    }
    if is_unary || is_bare {
        arguments.truncate(1);
    }
    let known = arguments
        .split_first()
        .and_then(|(&value, rest)| condition(word, outcome(value), rest, call));
    let found = match known {
        Some(found) if is_negated => found.negated(),
        Some(found) => found,
        // The contexts of node:test and of testify's suites have hooks and logs too.
        None if matches!(call.owner.as_str(), "t" | "self") && !is_assertive(call.term.text) => {
            return None;
        }
        None if is_library || call.name.starts_with("assert") => unknown(call),
        // It may as well be the code under test, whose result the test goes on to examine.
        None => return Some(Meaning::Finds),
    };
    let grip = match (dialect, call.owner.as_str()) {
        (Dialect::Script, "assert" | "strict") if is_equality(word) => {
            let is_strict = word.contains("strict")
                || call.term.walk().take(4).any(|it| it.owner() == "strict");
            if is_strict { Grip::Strict("strict equality") } else { Grip::Lax("strict equality") }
        }
        _ => Grip::Plain,
    };
    let value = arguments.first().copied().unwrap_or(call.term);
    Some(Meaning::Asserts {
        condition: found,
        value: if word == "single" { value.element(0) } else { value },
        grip,
        is_promise: false,
    })
}

/// An assertion that we cannot see into. Its last argument is what it expects, if that is a literal.
fn unknown(call: &Called) -> Term {
    match call.term.arguments() {
        [others @ .., last] if last.is_data && !others.is_empty() => {
            Term::call(call.term.parts[0], others).equals(Term::list(&[*last]))
        }
        _ => call.term.equals(Term::name("as asserted")),
    }
}

fn raising(call: &Called, mut arguments: Vec<Term>, is_negated: bool, word: &str) -> Meaning {
    let tried = match arguments.iter().position(|argument| argument.is_operator("fn")) {
        Some(at) if call.dialect != Dialect::Script => Some(arguments.remove(at)),
        _ if call.dialect == Dialect::Python => {
            // `assertRaises(Error, function, argument)`
            let models = 1 + usize::from(word.contains("regex"));
            let rest = arguments.split_off(models.min(arguments.len()));
            rest.split_first().map(|(&function, rest)| Term::call(function, rest))
        }
        _ => (!arguments.is_empty()).then(|| arguments.remove(0)),
    };
    if call.dialect == Dialect::Script {
        arguments.truncate(1);
    }
    arguments.extend(call.term.arguments().iter().filter(|argument| argument.op == Op::Keyword));
    let Some(tried) = tried.map(outcome) else {
        return Meaning::Gives(Term::operator(
            if word.starts_with("warns") { "expects warning" } else { "expects" },
            &arguments,
        ));
    };
    let (condition, value) = match is_negated {
        true => (tried.thrown().negated(), tried),
        false => (throws(tried, &arguments, call.dialect), tried.thrown()),
    };
    Meaning::Asserts {
        condition,
        value,
        grip: Grip::Plain,
        is_promise: word.starts_with("reject") || word.ends_with("async"),
    }
}
