//! Takes an expression apart into the text and the values that it joins.

use lmp_rule::prelude::*;
use lmp_shared_names::first_of;

use crate::holes;
use crate::part::Part;
use crate::sources::{assigned, declaration_of, is_append};

/// The last segments of the functions that fill a format string.
pub const FORMATTERS: [&str; 6] =
    ["format", "formatted", "Format", "AppendFormat", "Sprintf", "Fprintf"];

/// The pieces of an expression, in order. One that is not built from others is its only piece.
pub fn parts(expression: Node) -> Vec<Part> {
    let mut parts = Vec::new();
    // A stack, since a chain of `+` can be thousands deep.
    let mut pending = vec![Part::value(expression)];
    while let Some(part) = pending.pop() {
        match part {
            Part::Value { node, name } if name.is_empty() || !node.is(Class::String) => {
                let node = unwrapped(node);
                match split(node) {
                    Some(pieces) => pending.extend(pieces.into_iter().rev()),
                    None => parts.push(Part::value(node)),
                }
            }
            _ => parts.push(part),
        }
    }
    parts
}

/// Like [`parts`], but a variable stands for everything that is assigned or appended to it.
pub fn parts_through_variable(expression: Node) -> Vec<Part> {
    let sources = assigned(declaration_of(unwrapped(expression)));
    if sources.is_empty() {
        return parts(expression);
    }
    sources.into_iter().flat_map(parts).collect()
}

fn split(node: Node) -> Option<Vec<Part>> {
    match (node.class(), node.value().unwrap_or_default()) {
        (Class::String | Class::Text, text) => Some(vec![Part::Fixed(text)]),
        (Class::Template, _) | (Class::Binary, "+") => {
            Some(node.children().map(Part::value).collect())
        }
        (Class::Binary, "%") => {
            Some(holes::percent(node.child(Field::Left)?.string()?, node.child(Field::Right)?))
        }
        (Class::Macro, "format") => {
            let format = node.child(Field::Argument)?;
            holes::braces(format.string()?, format, node)
        }
        (Class::Call, _) => split_call(node.to()?),
        _ => None,
    }
}

fn split_call(call: Call) -> Option<Vec<Part>> {
    let printf = |format: Node| {
        let values: Vec<Node> = call.arguments().filter(|value| *value > format).collect();
        Some(holes::printf(fixed_text(format)?, &values))
    };
    let braces = |format: Node| holes::braces(fixed_text(format)?, format, *call);
    let owner = call.receiver().and_then(Node::value).unwrap_or_default();
    match (call.language(), call.name()) {
        _ if is_append(call) => Some(appended(call)),
        (Language::Python, "format") => braces(call.receiver()?),
        (Language::Java, "formatted") => printf(call.receiver()?),
        (Language::Java, "format") if owner == "MessageFormat" => braces(call.argument(0)?),
        // A locale may come first.
        (Language::Java, "format") => call.arguments().take(2).find_map(printf),
        (Language::CSharp, "Format" | "AppendFormat") => call.arguments().take(2).find_map(braces),
        (Language::CSharp, "Concat") if owner.eq_ignore_ascii_case("string") => {
            Some(call.arguments().map(Part::value).collect())
        }
        (Language::Go, _) => match first_of(*call, &["fmt.Sprintf", "fmt.Fprintf"])? {
            "fmt.Sprintf" => printf(call.argument(0)?),
            _ => printf(call.argument(1)?),
        },
        (_, "concat") => {
            Some(call.receiver().into_iter().chain(call.arguments()).map(Part::value).collect())
        }
        (_, "StringBuilder" | "StringBuffer") => Some(call.arguments().map(Part::value).collect()),
        _ => None,
    }
}

/// What a chain of appends adds. The variable that it adds to is no part of that.
fn appended(call: Call) -> Vec<Part> {
    let earlier = call.receiver().filter(|earlier| earlier.is(Class::Call));
    earlier.into_iter().chain(call.arguments().take(1)).map(Part::value).collect()
}

/// A literal, a sum of literals, or a variable that holds nothing else.
fn fixed_text(format: Node) -> Option<&'static str> {
    if let Some(text) = format.string() {
        return Some(text);
    }
    let mut pending = match assigned(declaration_of(format))[..] {
        [value] => vec![value],
        _ => vec![format],
    };
    let mut text = String::new();
    while let Some(node) = pending.pop() {
        if node.is(Class::Binary) && node.value() == Some("+") {
            pending.extend(node.child(Field::Right).into_iter().chain(node.child(Field::Left)));
        } else {
            // A value within a sum is judged with that sum.
            let in_sum = node.parent().is_some_and(|parent| parent.is(Class::Binary));
            text.push_str(node.string().or(in_sum.then_some(" "))?);
        }
    }
    // The rule's instance ends with the file.
    Some(text.leak())
}

/// Without what leaves a string as it is: `&s`, `s.as_str()`, `s.toString()`, `String::from(s)`.
fn unwrapped(mut node: Node) -> Node {
    loop {
        let inner = match (node.to::<Call>(), node.kind()) {
            (Some(call), _) => match call.name() {
                "as_str" | "to_string" | "to_owned" | "into" | "trim" | "strip" | "Trim" => {
                    call.receiver().filter(|_| call.language() != Language::Go)
                }
                "toString" | "ToString" | "String" if call.argument(0).is_none() => call.receiver(),
                "from" | "valueOf" if call.receiver().and_then(Node::value) == Some("String") => {
                    call.argument(0)
                }
                _ => None,
            },
            (_, Kind::Reference) => node.child(Field::Value),
            _ => Some(node.without_casts()).filter(|inner| *inner != node),
        };
        match inner {
            Some(inner) => node = inner,
            None => return node,
        }
    }
}
