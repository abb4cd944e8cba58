//! Sees how a string is put together, in any language: templates, `+`, `%`, `format` and appends.

mod holes;

use lmp_rule::prelude::*;

/// How many variables and conditions are followed for one value. It also bounds the recursion.
const MAX_FOLLOWED: usize = 12;

/// A piece of a string.
#[derive(Clone, Copy)]
pub enum Part {
    /// Text that is fixed in the source.
    Fixed(&'static str),
    /// A value that is put in. Where no expression stands for it, the node is the format string.
    Value {
        node: Node,
        /// The variable, field or function that gives it, if there is one.
        name: &'static str,
    },
}

impl Part {
    fn value(node: Node) -> Self {
        let named = matches!(node.class(), Class::Identifier | Class::Member | Class::Call);
        let name = node.value().filter(|_| named).unwrap_or_default();
        Self::Value { node, name }
    }

    /// The value, unless it is fixed, a number, or has a name in which a word starts with one of
    /// `cleaners`, such as `quote`. A variable is followed to what it was given.
    pub fn untrusted(self, cleaners: &[&str]) -> Option<Node> {
        self.untrusted_beyond(cleaners, &mut Vec::new())
    }

    /// `seen` holds what was followed already, so `command = command + " -v"` adds nothing new.
    fn untrusted_beyond(self, cleaners: &[&str], seen: &mut Vec<Node>) -> Option<Node> {
        let Self::Value { node, name } = self else {
            return None;
        };
        if is_constant_name(name)
            || is_numeric(node, name)
            || name == "join" && joins_placeholders(node)
            || says_clean(name, cleaners)
        {
            return None;
        }
        let declaration = match node.class() {
            Class::String => declaration_named(node, name),
            _ => declaration_of(node),
        };
        if declaration.is_some_and(|name| seen.contains(&name) || has_numeric_type(name)) {
            return None;
        }
        let sources = match node.class() {
            Class::Conditional => {
                [Field::Then, Field::Else].iter().filter_map(|&arm| node.child(arm)).collect()
            }
            _ => assigned(declaration),
        };
        if seen.len() == MAX_FOLLOWED || sources.is_empty() {
            return Some(node);
        }
        seen.push(declaration.unwrap_or(node));
        let mut inner = sources.into_iter().flat_map(parts);
        inner.any(|part| part.untrusted_beyond(cleaners, seen).is_some()).then_some(node)
    }
}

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

fn split(node: Node) -> Option<Vec<Part>> {
    let text = |field| node.child(field).and_then(Node::string);
    match (node.class(), node.value().unwrap_or_default()) {
        (Class::String | Class::Text, text) => Some(vec![Part::Fixed(text)]),
        (Class::Template, _) | (Class::Binary, "+") => {
            Some(node.children().map(Part::value).collect())
        }
        (Class::Binary, "%") => Some(holes::percent(text(Field::Left)?, node.child(Field::Right)?)),
        (Class::Call, "format") if node.language() == Language::Python => {
            holes::braces(node.to::<Call>()?.receiver()?, node)
        }
        (Class::Macro, "format") => holes::braces(node.child(Field::Argument)?, node),
        _ => None,
    }
}

/// Without what leaves a string as it is: `&s`, `s.as_str()`, `s.to_string()`, `String::from(s)`.
fn unwrapped(mut node: Node) -> Node {
    loop {
        let inner = match (node.to::<Call>(), node.kind()) {
            (Some(call), _) => match call.name() {
                "as_str" | "to_string" | "to_owned" | "into" | "trim" | "strip" => call.receiver(),
                "from" if call.receiver().and_then(Node::value) == Some("String") => {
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

/// `safeHtml` and `escape_value`, but neither `unsafeHtml` nor `quoteId`.
fn says_clean(name: &str, cleaners: &[&str]) -> bool {
    let lower = name.to_ascii_lowercase();
    let bytes = name.as_bytes();
    let starts_word =
        |at: &usize| *at == 0 || bytes[at - 1] == b'_' || bytes[*at].is_ascii_uppercase();
    let mut words = (0..bytes.len()).filter(starts_word).filter_map(|at| lower.get(at..));
    let is_id = name.ends_with("Id") && name != "escapeId" || name.ends_with("_id");
    !is_id && words.any(|word| cleaners.iter().any(|cleaner| word.starts_with(cleaner)))
}

fn is_constant_name(name: &str) -> bool {
    let is_loud = name.len() > 1 && !name.bytes().any(|byte| byte.is_ascii_lowercase());
    is_loud || matches!(name, "__dirname" | "__filename" | "__file__" | "executable" | "execPath")
}

fn is_numeric(node: Node, name: &str) -> bool {
    match node.class() {
        Class::Number | Class::Boolean | Class::Null => true,
        Class::Binary => matches!(node.value(), Some("-" | "*")),
        Class::Call => matches!(
            name,
            "int" | "float" | "len" | "round" | "floor" | "Number" | "parseInt" | "parseFloat"
        ),
        Class::Member => matches!(name, "length" | "pid"),
        _ => false,
    }
}

/// `ids.map(() => "?").join(",")`, `", ".join(["%s"] * count)`.
fn joins_placeholders(join: Node) -> bool {
    let mut texts = join.find(&[Class::String, Class::Text]).filter_map(Node::value);
    texts.any(|text| matches!(text, "?" | "%s" | "$" | "(?)"))
}

fn has_numeric_type(name: Node) -> bool {
    const NUMBERS: [&str; 14] = [
        "number", "int", "float", "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64",
        "f32", "f64",
    ];
    let declared = name.parent().and_then(|owner| owner.child(Field::Type));
    declared.is_some_and(|declared| NUMBERS.contains(&declared.text()))
}

/// The identifier that declares a variable of this file.
fn declaration_of(node: Node) -> Option<Node> {
    let binding = node.is(Class::Identifier).then(|| node.resolve())?;
    let declaration = binding.declaration.filter(|_| binding.origin == Origin::Local)?;
    Some(declaration.child(Field::Name).unwrap_or(declaration))
}

/// For `format!("{name}")`, where the name is no node: its latest declaration in the function.
fn declaration_named(format: Node, name: &str) -> Option<Node> {
    let names = format.enclosing::<Function>()?.find(&[Class::Identifier]);
    names.filter(|it| *it < format && it.has(Flags::DECLARES) && it.value() == Some(name)).last()
}

/// Every expression assigned or appended to a variable. Empty if it starts from anything else, as a
/// parameter or a loop's variable does.
fn assigned(declaration: Option<Node>) -> Vec<Node> {
    let Some(name) = declaration else {
        return Vec::new();
    };
    let owner = name.parent().unwrap_or(name);
    let first = match owner.class() {
        Class::Binding => owner.child(Field::Value),
        Class::Assignment => owner.child(Field::Right),
        _ => None,
    };
    let mut sources: Vec<Node> = first.into_iter().collect();
    if first.is_none() || owner.has(Flags::CONSTANT) {
        return sources;
    }
    let scope = name.enclosing::<Function>().map_or(name.file().root(), |function| *function);
    for write in scope.find(&[Class::Assignment, Class::Call]).filter(|write| *write > owner) {
        let (target, value) = match write.to::<Call>() {
            Some(call) if call.name() == "push_str" => (call.receiver(), call.argument(0)),
            Some(_) => continue,
            None => (write.child(Field::Left), write.child(Field::Right)),
        };
        let same_name = target.filter(|target| target.value() == name.value());
        if same_name.and_then(declaration_of) == Some(name) {
            sources.extend(value);
        }
    }
    sources
}
