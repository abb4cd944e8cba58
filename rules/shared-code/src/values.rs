//! Values that are settled when the code is written.

use std::cell::OnceCell;

use lmp_rule::prelude::*;
use lmp_shared_index::Index;

use crate::Words;

/// Calls that hand their one argument on in another type.
static WRAPPERS: Words = Words::new(
    "Ok Some from new of valueOf resolve FromResult completedFuture Decimal BigDecimal BigInt \
     freeze frozenset Set Map dict tuple float int str String float64 int64 MappingProxyType",
);
/// Methods that hand their receiver on.
static CONVERSIONS: Words =
    Words::new("to_string to_owned to_vec into clone copy slice as_str encode getBytes unwrap");
/// Calls that build a value from their arguments alone.
static BUILDERS: Words = Words::new(
    "vec json format new default of ofEntries entry asList singletonList empty emptyList emptyMap \
     emptySet dict list set tuple date datetime timedelta resolve",
);
static MUTATORS: Words = Words::new(
    "push push_str append add insert extend update set setdefault put putAll addAll unshift remove \
     delete pop clear sort splice write",
);
/// How many names are followed, and how deep a fixed value may nest.
const MAX_HOPS: usize = 6;
/// A fixed value with more literals than this is data, and no shortcut.
const MAX_LITERALS: usize = 64;

/// A literal as text, the same however it is spelt: `5`, `5.0` and `"5.00"` all give `5`.
pub fn literal(node: Node) -> Option<String> {
    let value = node.value();
    match node.class() {
        Class::String | Class::Number | Class::Boolean => value.map(plain),
        Class::Null => Some(String::new()),
        Class::Unary if value == Some("-") => {
            let number = node.child(Field::Value).filter(|it| it.is(Class::Number))?;
            Some(["-", &plain(number.value()?)].concat())
        }
        _ => None,
    }
}

fn plain(text: &str) -> String {
    let is_decimal = text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
        && text.bytes().filter(|byte| *byte == b'.').count() == 1;
    if is_decimal { text.trim_end_matches('0').trim_end_matches('.') } else { text }.into()
}

/// `null`, `None`, `undefined`, `nil` or `()`.
pub fn is_nothing(node: Node) -> bool {
    match node.class() {
        Class::Null => true,
        Class::Identifier => matches!(node.value(), Some("None" | "undefined")),
        Class::Unary => node.value() == Some("void"),
        _ => node.kind() == Kind::TupleExpression && node.children().next().is_none(),
    }
}

/// The value under casts, `await`, `Ok(…)`, `.to_string()`, Go's `…, nil` and their like.
pub fn bare(mut node: Node) -> Node {
    while let Some(inner) = unwrapped(node) {
        node = inner;
    }
    node
}

fn unwrapped(node: Node) -> Option<Node> {
    match node.class() {
        Class::Cast | Class::Await => node.child(Field::Value),
        Class::Unary if matches!(node.value(), Some("&" | "*")) => node.child(Field::Value),
        Class::Array if crate::is_go(node) && node.kind() == Kind::TupleExpression => {
            node.items().next().filter(|_| node.items().skip(1).all(is_nothing))
        }
        Class::Call => {
            let call = node.to::<Call>()?;
            let mut arguments = node.children_in(Field::Argument);
            match (arguments.next(), arguments.next()) {
                (None, _) if CONVERSIONS.has(call.name()) => call.receiver(),
                // `ROWS.map(f)` is no `Map`.
                (Some(_), None) if call.name() == "map" => None,
                (Some(only), None) if is_static(call) && WRAPPERS.has(call.name()) => {
                    Some(only).filter(|only| !only.is(Class::Pair))
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// Called on nothing, or on a type.
fn is_static(call: Call) -> bool {
    call.receiver().is_none_or(|it| !it.is(Class::Call) && starts_with_capital(it))
}

fn starts_with_capital(node: Node) -> bool {
    node.value().is_some_and(|name| name.starts_with(|it: char| it.is_ascii_uppercase()))
}

/// The [`bare`] value, through the names in this file that never change.
pub fn follow(node: Node) -> Node {
    let mut node = bare(node);
    for _ in 0..MAX_HOPS {
        match definition(node) {
            Some(value) => node = bare(value),
            None => break,
        }
    }
    node
}

/// The function of this file that a call calls.
pub fn local_function(call: Call) -> Option<Function> {
    follow(call.callee()).to()
}

fn definition(name: Node) -> Option<Node> {
    let declared = match name.class() {
        Class::Identifier => declaration(name)?,
        Class::Member if !name.has(Flags::COMPUTED) => own_member(name.to()?)?,
        _ => return None,
    };
    let owner = declared.parent()?;
    let value = match owner.class() {
        Class::Function if declared.field() == Field::Name => return Some(owner),
        Class::Binding => owner.child(Field::Value)?,
        Class::Assignment => owner.child(Field::Right)?,
        _ => return None,
    };
    let is_state = name.is(Class::Member) && !owner.has(Flags::CONSTANT);
    let is_state = is_state && !value.is(Class::Function) && !starts_with_capital(declared);
    (!is_state && !changes(declared)).then_some(value)
}

/// The identifier that declares a name of this file.
fn declaration(name: Node) -> Option<Node> {
    let binding = name.resolve();
    let declaration = binding.declaration.filter(|_| binding.origin == Origin::Local)?;
    Some(declaration.child(Field::Name).unwrap_or(declaration))
}

/// The name that `self.NAME` or `this.name` has in the body of its class.
fn own_member(member: Member) -> Option<Node> {
    // Bounded, as this is asked for each use in a class of any size.
    const MAX_MEMBERS: usize = 200;
    if !matches!(member.object().value(), Some("self" | "Self" | "this" | "cls")) {
        return None;
    }
    let class = member.ancestors().find(|it| it.is(Class::Definition))?;
    let names = class.items().take(MAX_MEMBERS);
    let mut names = names.filter_map(|item| item.child(Field::Name).or(item.child(Field::Left)));
    names.find(|name| name.value() == member.name())
}

/// Whether anything assigns to a variable again, or changes what it holds.
fn changes(declared: Node) -> bool {
    thread_local!(static CHANGED: OnceCell<Index> = const { OnceCell::new() });
    let find = || {
        let mut changed = Index::default();
        for node in declared.file().root().find(&[Class::Assignment, Class::Unary, Class::Call]) {
            for target in targets(node) {
                let outwards = std::iter::successors(Some(target), |it| it.child(Field::Object));
                let root = outwards.last().filter(|root| root.is(Class::Identifier));
                let first = root.and_then(declaration).filter(|first| Some(*first) != root);
                first.map(|first| changed.add(first.span().start.into()));
            }
        }
        changed
    };
    CHANGED.with(|changed| changed.get_or_init(find).contains(declared.span().start.into()))
}

fn targets(node: Node) -> Vec<Node> {
    let target = match node.class() {
        Class::Assignment => node.child(Field::Left),
        Class::Unary if node.kind() == Kind::UpdateExpression => node.child(Field::Value),
        Class::Unary if node.value() == Some("&mut") => node.child(Field::Value),
        Class::Unary if node.value() == Some("&") && crate::is_go(node) => node.child(Field::Value),
        _ => node.to::<Call>().filter(|call| MUTATORS.has(call.name())).and_then(Call::receiver),
    };
    match target {
        Some(list) if matches!(list.class(), Class::Pattern | Class::Array) => {
            list.items().collect()
        }
        _ => target.into_iter().collect(),
    }
}

/// The literals of a value that depends on nothing at run time. The keys of records are left out.
pub fn fixed(node: Node) -> Option<Vec<String>> {
    let mut literals = Vec::new();
    gather(node, MAX_HOPS, &mut literals).then_some(literals)
}

fn gather(node: Node, depth: usize, literals: &mut Vec<String>) -> bool {
    let node = follow(node);
    if let Some(text) = literal(node) {
        literals.push(text);
        return literals.len() <= MAX_LITERALS;
    }
    let is_part = |part: &Node| {
        matches!(
            part.field(),
            Field::Item | Field::Argument | Field::Value | Field::Left | Field::Right
        )
    };
    let is_built = match node.class() {
        _ if is_nothing(node) => return true,
        // A variant, or a constant from elsewhere.
        Class::Identifier => return starts_with_capital(node) && declaration(node).is_none(),
        Class::Member => {
            return starts_with_capital(node) && node.child(Field::Object).is_some_and(is_type);
        }
        Class::Array | Class::Object | Class::Pair | Class::Binary | Class::Pattern => true,
        Class::Macro => {
            BUILDERS.has(node.value().unwrap_or_default()) && !node.text().contains('{')
        }
        Class::Call => node.to::<Call>().is_some_and(|call| {
            // In Go and C#, any function may start with a capital.
            let is_class = matches!(node.language(), Language::Python | Language::Rust);
            node.kind() == Kind::NewExpression && !matches!(call.name(), "Date" | "Random")
                || is_static(call)
                    && (BUILDERS.has(call.name()) || is_class && starts_with_capital(node))
        }),
        _ => false,
    };
    let mut parts = node.children().filter(is_part);
    is_built && depth > 0 && parts.all(|part| gather(part, depth - 1, literals))
}

fn is_type(node: Node) -> bool {
    starts_with_capital(node) && !node.is(Class::Call)
}
