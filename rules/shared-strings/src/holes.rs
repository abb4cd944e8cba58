//! Format strings: which argument fills which hole.

use lmp_rule::prelude::*;

use crate::part::Part;

/// Python's `"…%s…" % operand`. A hole that takes only numbers counts as fixed text.
pub fn percent(format: &'static str, operand: Node) -> Vec<Part> {
    let mut values = operand.items();
    let mut parts = Vec::new();
    let mut rest = format;
    while let Some((before, hole)) = rest.split_once('%') {
        parts.push(Part::Fixed(before));
        let (key, spec) = match hole.strip_prefix('(').and_then(|named| named.split_once(')')) {
            Some((key, spec)) => (Some(key), spec),
            None => (None, hole),
        };
        let modifiers = spec.bytes().take_while(|byte| b"0123456789.-+# ".contains(byte));
        let mut tail = spec.get(modifiers.count()..).unwrap_or_default().chars();
        let conversion = tail.next();
        rest = tail.as_str();
        if conversion == Some('%') {
            parts.push(Part::Fixed("%"));
            continue;
        }
        let value = match key {
            Some(key) => operand.get(key),
            None => values.next().filter(|_| operand.kind() == Kind::TupleExpression),
        };
        parts.push(match conversion {
            Some('s' | 'r' | 'a') => Part::value(value.unwrap_or(operand)),
            _ => Part::Fixed("0"),
        });
    }
    parts.push(Part::Fixed(rest));
    parts
}

/// Go's `Sprintf` and Java's `String.format`. A hole that takes only numbers counts as fixed text.
pub fn printf(format: &'static str, values: &[Node]) -> Vec<Part> {
    let mut parts = Vec::new();
    let (mut rest, mut next) = (format, 0);
    while let Some((before, hole)) = rest.split_once('%') {
        parts.push(Part::Fixed(before));
        let length = hole.bytes().take_while(|byte| b"0123456789.-+#,$[] ".contains(byte)).count();
        let (modifiers, tail) = hole.split_at_checked(length).unwrap_or_default();
        let mut tail = tail.chars();
        let conversion = tail.next();
        rest = tail.as_str();
        if matches!(conversion, Some('%' | 'n')) {
            parts.push(Part::Fixed(if conversion == Some('%') { "%" } else { "\n" }));
            continue;
        }
        // `%[2]s` and `%2$s` name their argument.
        let position = modifiers.trim_start_matches('[').split_once([']', '$']);
        next = position.and_then(|(digits, _)| digits.parse().ok()).unwrap_or(next + 1);
        let spread = values.last().filter(|last| last.is(Class::Spread));
        parts.push(match (conversion, values.get(usize::wrapping_sub(next, 1)).or(spread)) {
            (Some('s' | 'S' | 'v' | 'q'), Some(value)) => Part::value(*value),
            _ => Part::Fixed("0"),
        });
    }
    parts.push(Part::Fixed(rest));
    parts
}

/// Python's `format.format(…)`, Rust's `format!(format, …)` and C#'s `string.Format(format, …)`.
pub fn braces(text: &'static str, format: Node, call: Node) -> Option<Vec<Part>> {
    let arguments = call.children_in(Field::Argument).filter(|argument| *argument > format);
    let mut unnamed = arguments.clone();
    let mut parts = Vec::new();
    let mut rest = text;
    while let Some((before, hole)) = rest.split_once('{') {
        parts.push(Part::Fixed(before));
        if let Some(after) = hole.strip_prefix('{') {
            parts.push(Part::Fixed("{"));
            rest = after;
            continue;
        }
        let (inside, after) = hole.split_once('}')?;
        rest = after;
        let length = inside.bytes().take_while(|byte| !b":!.[,".contains(byte)).count();
        let name = inside.get(..length)?;
        let value = match name.parse() {
            Ok(index) => arguments.clone().nth(index),
            Err(_) if name.is_empty() => unnamed.next(),
            Err(_) => call.get(name),
        };
        parts.push(match value {
            Some(value) => Part::value(value),
            None if name.is_empty() => Part::Value { node: format, name: "_" },
            None => Part::Value { node: format, name },
        });
    }
    parts.push(Part::Fixed(rest));
    Some(parts)
}
