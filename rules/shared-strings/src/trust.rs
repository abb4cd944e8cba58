//! Whether a value could hold text from outside.

use lmp_rule::prelude::*;
use lmp_shared_names::declared_type;

use crate::part::Part;
use crate::pieces::{parts, parts_through_variable};
use crate::sources::{alternatives, assigned, declaration_named, declaration_of};

/// How many variables, choices and calls are followed for one value. It also bounds the recursion.
const MAX_FOLLOWED: usize = 48;

impl Part {
    /// The value, unless it is fixed, a number, or has a name in which a word starts with one of
    /// `cleaners`, such as `quote`. A variable is followed to what it was given, and a function of
    /// the file to what it returns.
    pub fn untrusted(self, cleaners: &[&str]) -> Option<Node> {
        self.untrusted_beyond(cleaners, &mut Vec::new())
    }

    /// `seen` holds what was followed already, so `command = command + " -v"` adds nothing new.
    fn untrusted_beyond(self, cleaners: &[&str], seen: &mut Vec<Node>) -> Option<Node> {
        let Self::Value { node, name } = self else {
            return None;
        };
        if is_constant_name(name)
            || is_plain(node, name)
            || says_clean(name, cleaners)
            || joins_placeholders(node, name, cleaners)
        {
            return None;
        }
        let declaration = match node.class() {
            Class::String => declaration_named(node, name),
            _ => declaration_of(node),
        };
        let followed = declaration.unwrap_or(node);
        if seen.contains(&followed) || declaration.is_some_and(has_plain_type) {
            return None;
        }
        let sources =
            if declaration.is_some() { assigned(declaration) } else { alternatives(node) };
        if seen.len() == MAX_FOLLOWED || sources.is_empty() {
            return Some(node);
        }
        seen.push(followed);
        let mut inner = sources.into_iter().flat_map(parts);
        inner.any(|part| part.untrusted_beyond(cleaners, seen).is_some()).then_some(node)
    }
}

/// The first untrusted value in a string that also has fixed text.
pub fn spliced_value(expression: Node, cleaners: &[&str]) -> Option<Node> {
    let parts = parts_through_variable(expression);
    let is_built = parts.iter().any(|part| matches!(part, Part::Fixed(_)));
    parts.into_iter().filter(|_| is_built).find_map(|part| part.untrusted(cleaners))
}

/// Whether anything untrusted can reach this expression's value.
pub fn is_untrusted(expression: Node, cleaners: &[&str]) -> bool {
    parts(expression).into_iter().any(|part| part.untrusted(cleaners).is_some())
}

/// `safeHtml` and `escape_value`, but neither `unsafeHtml` nor `quoteId`.
fn says_clean(name: &str, cleaners: &[&str]) -> bool {
    let lower = name.to_ascii_lowercase();
    let bytes = name.as_bytes();
    let starts_word =
        |at: &usize| *at == 0 || bytes[at - 1] == b'_' || bytes[*at].is_ascii_uppercase();
    let mut words = (0..bytes.len()).filter(starts_word).filter_map(|at| lower.get(at..));
    let is_id =
        name.ends_with("Id") && name != "escapeId" || name.ends_with("_id") || name.ends_with("ID");
    !is_id && words.any(|word| cleaners.iter().any(|cleaner| word.starts_with(cleaner)))
}

fn is_constant_name(name: &str) -> bool {
    // In Go and C#, `ID` and `URL` are ordinary fields.
    let is_acronym = matches!(name, "ID" | "URL" | "URI" | "IP" | "UID" | "SKU" | "HTML");
    let is_loud = name.len() > 1 && !is_acronym && !name.bytes().any(|it| it.is_ascii_lowercase());
    is_loud || matches!(name, "__dirname" | "__filename" | "__file__" | "executable" | "execPath")
}

/// A number, a truth value or nothing at all.
fn is_plain(node: Node, name: &str) -> bool {
    const NUMERIC: [&str; 17] = [
        "int",
        "float",
        "len",
        "round",
        "floor",
        "Number",
        "parseInt",
        "parseFloat",
        "parseLong",
        "size",
        "length",
        "ordinal",
        "Itoa",
        "FormatInt",
        "FormatUint",
        "int64",
        "nameof",
    ];
    match node.class() {
        Class::Number | Class::Boolean | Class::Null | Class::Throw => true,
        Class::Binary => matches!(node.value(), Some("-" | "*")),
        Class::Call => NUMERIC.contains(&name),
        Class::Member => matches!(name, "length" | "pid" | "Length" | "Count"),
        _ => node.kind() == Kind::Expansion && node.text().starts_with("$(("),
    }
}

/// `ids.map(() => "?").join(",")`, `strings.Repeat("?,", n)`, `strings.Join(placeholders, ",")`.
fn joins_placeholders(call: Node, name: &str, cleaners: &[&str]) -> bool {
    let is_placeholder = |node: Node| match (node.class(), node.value().unwrap_or_default()) {
        (Class::Identifier, name) => node.field() == Field::Argument && says_clean(name, cleaners),
        (_, text) => matches!(text.trim_matches([',', ' ']), "?" | "%s" | "$" | "(?)" | "@p"),
    };
    let joins = matches!(name, "join" | "Join" | "repeat" | "Repeat" | "TrimSuffix" | "TrimRight");
    // Whatever takes `x -> "?"` makes placeholders.
    let counts = |node: &Node| joins || node.field() == Field::Body;
    let classes = [Class::String, Class::Text, Class::Identifier];
    call.is(Class::Call) && call.find(&classes).filter(counts).any(is_placeholder)
}

fn has_plain_type(name: Node) -> bool {
    const PLAIN: [&str; 30] = [
        "number", "int", "float", "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64",
        "f32", "f64", "int32", "int64", "uint", "uint32", "uint64", "float64", "long", "short",
        "double", "decimal", "bool", "boolean", "Integer", "Long", "Guid", "UUID",
    ];
    name.parent().and_then(declared_type).is_some_and(|declared| PLAIN.contains(&declared))
}
