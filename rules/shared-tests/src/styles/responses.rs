//! Assertions on an HTTP response: those that are links of the request's own chain, as in SuperTest
//! and Spring's MockMvc, and the status that Django's check without a word.

use super::assertion::constraint;
use super::matcher::{condition, word};
use super::{Called, Meaning, asserts, status_code};
use crate::outline::Dialect;
use crate::term::{Op, Term, fold_case};

const METHODS: [&str; 7] = ["get", "post", "put", "patch", "delete", "head", "options"];

/// The call gives the response again, so each link is about the same one.
pub fn link(call: &Called) -> Option<Meaning> {
    let response = call.receiver?;
    let is_request = |it: Term| it.op == Op::Call && METHODS.contains(&it.text);
    let found = match (call.dialect, call.name.as_str()) {
        (Dialect::Script, "expect") if response.spine().any(is_request) => {
            of_supertest(response, &call.positional)?
        }
        (Dialect::Java, "andexpect" | "andexpectall") => {
            let each = call.positional.iter().map(|&it| of_mock_mvc(response, it, call));
            each.reduce(|all, it| Term::binary(all, "&&", it))?
        }
        (Dialect::Java, "anddo") if call.argument(0)?.text == "print" => {
            return Some(Meaning::Gives(response));
        }
        _ => return None,
    };
    Some(asserts(found, response))
}

fn of_supertest(response: Term, arguments: &[Term]) -> Option<Term> {
    let fits = |value: Term, model: Term| match model.op {
        Op::Regex => Term::operator("matches", &[value, model]),
        _ => value.equals(model),
    };
    let body = |model: Term| {
        let is_text = matches!(model.op, Op::Text | Op::Regex);
        fits(response.member(if is_text { "text" } else { "body" }), model)
    };
    let is_model = |it: Term| !it.is_operator("fn") && it.text != "done";
    let is_code = |it: Term| it.op == Op::Number || fold_case(it.owner()).contains("status");
    let status = |code| response.member("status").equals(code);
    match *arguments {
        [code, model, ..] if is_code(code) && is_model(model) => {
            Some(Term::binary(status(code), "&&", body(model)))
        }
        [code, ..] if is_code(code) => Some(status(code)),
        [name, model, ..] if name.op == Op::Text && is_model(model) => {
            let name = name.text.to_ascii_lowercase().leak();
            Some(fits(response.member("headers").member(name), model))
        }
        [model] if is_model(model) => Some(body(model)),
        _ => None,
    }
}

/// `status().isOk()`, `jsonPath("$.id").value(4)` and `jsonPath("$.id", is(4))`.
fn of_mock_mvc(response: Term, matcher: Term, call: &Called) -> Term {
    let part = |name, arguments: &[Term]| Term::call(response.member(name), arguments);
    let fits = |value, model: Term| match model.op {
        Op::Call => constraint(value, model, call, 0),
        _ => value.equals(model),
    };
    let Some(source) = matcher.receiver().filter(|it| it.op == Op::Call) else {
        return match matcher.arguments().split_last().filter(|_| matcher.op == Op::Call) {
            Some((&model, path)) => fits(part(matcher.text, path), model),
            None => part("matches", &[matcher]),
        };
    };
    let (value, name) = (part(source.text, source.arguments()), fold_case(matcher.text));
    if source.text == "status"
        && let Some(found) = has_status(value, matcher.text)
    {
        return found;
    }
    let (word, is_negated) = word(&name);
    let found = match matcher.arguments().split_last() {
        Some((&model, [])) if matches!(word, "" | "value") => fits(value, model),
        Some((&model, path)) => fits(Term::call(value.member(matcher.text), path), model),
        None => condition(word, value, &[], call).unwrap_or_else(|| value.member(matcher.text)),
    };
    if is_negated { found.negated() } else { found }
}

/// `isNotFound`, or a whole class of codes: `is4xxClientError`.
fn has_status(status: Term, matcher: &'static str) -> Option<Term> {
    let name = matcher.strip_prefix("is").filter(|it| !it.is_empty())?;
    let Some((class, _)) = name.split_once("xx") else {
        let code = status_code("HttpStatus", name).unwrap_or_else(|| Term::name(matcher));
        return Some(status.equals(code));
    };
    let least = f64::from(class.parse::<u8>().ok()?) * 100.0;
    let bound = |operator, code| Term::binary(status, operator, Term::number(code));
    Some(Term::binary(bound(">=", least), "&&", bound("<", least + 100.0)))
}

/// The status that one of Django's assertions requires, besides what it is named for.
pub fn implied_status(call: &Called) -> Option<Term> {
    let usual = match (call.dialect, call.name.as_str()) {
        (Dialect::Python, "assertcontains" | "assertnotcontains") => 200.0,
        (Dialect::Python, "assertredirects") => 302.0,
        _ => return None,
    };
    let code = call.term.get("status_code").unwrap_or_else(|| Term::number(usual));
    Some(call.argument(0)?.member("status_code").equals(code))
}
