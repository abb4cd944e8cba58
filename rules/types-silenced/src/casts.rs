//! Expressions that tell the type checker to trust the author.

use lmp_rule::prelude::*;
use lmp_shared_code::{Strength, Words, function_of, one_line, result_of, statements, words};
use lmp_shared_index::hash;

/// Longer code is generated, and shorter is in every file.
const BYTES: std::ops::Range<usize> = 8..2000;

#[derive(Facts)]
pub struct Cast {
    pub strength: Strength,
    /// It can turn anything into anything, so it is worth a look in new code too.
    pub is_blind: bool,
    /// A hash of its type, and of what is cast.
    pub identity: u64,
    /// Its lines as they would be without it, and without layout.
    pub bare: Option<String>,
    /// Its name, if it is a function whose every call is a cast.
    pub helper: Option<String>,
    pub code: String,
    pub span: Span,
}

pub fn at(node: Node) -> Option<Cast> {
    if node.to().is_some_and(retypes_anything) || declares_anything(node) || hides(node) {
        let (identity, code) = (node.shape(), one_line(node.text()));
        let span = node.to().map_or(node.span(), Function::head);
        let helper = node
            .to::<Function>()
            .filter(|it| retypes_anything(*it) && !refines(*it))
            .and_then(Function::name);
        let strength = if reopens(node) { Strength::Certain } else { Strength::Doubtful };
        return Some(Cast {
            strength,
            is_blind: true,
            identity,
            bare: None,
            helper: helper.map(String::from),
            code,
            span,
        });
    }
    let (value, target) = parts(node)?;
    let outer = node.parent().and_then(parts).filter(|it| it.0 == node);
    (outer.is_none() && target != "const").then_some(())?;
    let inner = std::iter::successors(Some(value), |it| Some(parts(*it)?.0)).take(4).last()?;
    let is_total = matches!(target, "any" | "never" | "Any" | "dynamic")
        || inner != value && node.language() != Language::Rust && target != "!";
    let is_blind = is_total
        || node.value() == Some("transmute")
        || target == "!" && inner.is(Class::Null) && node.enclosing::<Function>().is_some();
    // In these, a cast to a number converts it.
    let converts = !node.language().is_ecmascript()
        && node.is(Class::Cast)
        && matches!(
            target,
            "int" | "long" | "double" | "float" | "decimal" | "byte" | "char" | "short"
        );
    (!converts && (is_blind || !is_checked(node, inner))).then_some(())?;

    let (text, whole) = (node.file().text(), node.span().range());
    let near = |bytes: &mut dyn Iterator<Item = u8>| {
        bytes.take(BYTES.end).take_while(|it| *it != b'\n').count()
    };
    let start = whole.start - near(&mut text[..whole.start].bytes().rev());
    let end = whole.end + near(&mut text[whole.end..].bytes());
    let lines = text.get(start..end).filter(|lines| BYTES.contains(&lines.len()))?;
    // The same cast may stand several times on a line.
    let suffix = plain(&text[inner.span().range().end..whole.end]);
    let rest = plain(&text[whole.end..end]);
    let rest = if suffix.len() > 1 { rest.replace(&suffix, "") } else { rest };
    let before = plain(&text[start..whole.start]);
    let bare = match before.strip_suffix('=').filter(|_| inner.is(Class::Null) && target == "!") {
        // C#'s `= null!` is all new; a property has no semicolon without it.
        Some(member) if member.ends_with('}') => [member, rest.trim_start_matches(';')].concat(),
        Some(member) => [member, &rest].concat(),
        None => [before, plain(inner.text()), rest].concat(),
    };
    Some(Cast {
        strength: if is_total { Strength::Certain } else { Strength::Doubtful },
        is_blind,
        identity: hash(&[&plain(node.text())]),
        bare: Some(bare),
        helper: None,
        code: one_line(lines),
        span: node.span(),
    })
}

/// A condition shortly before the cast asks what sort of value it is.
fn is_checked(cast: Node, value: Node) -> bool {
    const MAX_NODES: usize = 300;
    let asks = |it: Node| {
        (it.is(Class::Call) || matches!(it.value(), Some("instanceof" | "typeof" | "in")))
            && it.children().any(|it| it.field() != Field::Callee && it.text() == value.text())
    };
    function_of(cast).is_some_and(|function| {
        let earlier = function.descendants().take(MAX_NODES).take_while(|it| *it < cast);
        let mut tests = earlier.filter(|it| it.field() == Field::Condition);
        tests.any(|test| [test].into_iter().chain(test.descendants()).any(asks))
    })
}

/// What is cast, and to which type.
fn parts(node: Node) -> Option<(Node, &'static str)> {
    match node.to::<Call>() {
        Some(call) if call.name() == "transmute" => Some((call.argument(0)?, "")),
        Some(call)
            if call.name() == "parse" && call.text().starts_with("JSON.parse(JSON.stringify(") =>
        {
            Some((call.argument(0)?.child(Field::Argument)?, ""))
        }
        Some(call) if call.name() == "cast" => {
            call.external_name().filter(|it| it == "typing.cast")?;
            Some((call.argument(1)?, call.argument(0)?.value().unwrap_or_default()))
        }
        None if node.is(Class::Cast) && node.kind() != Kind::TSSatisfiesExpression => {
            Some((node.child(Field::Value)?, node.child(Field::Type).map_or("!", Node::text)))
        }
        _ => None,
    }
}

/// It brands a plain value, or says more of the type that it is given: `T` becomes `Readonly<T>`.
fn refines(function: Function) -> bool {
    let given = function.parameters().next().and_then(|it| it.child(Field::Type));
    given.zip(function.return_type()).is_some_and(|(given, returned)| {
        let is_named = function.child(Field::TypeParameter).is_none()
            && !matches!(returned.text(), "any" | "Any" | "never");
        matches!(given.text(), "string" | "number") && is_named
            || returned.text().contains("eadonly<")
    })
}

/// A function that only hands back what it is given, as whatever type its caller wants.
fn retypes_anything(function: Function) -> bool {
    let found = || {
        let body = Some(function.body())
            .filter(|it| it.span().len() < 200 && statements(*it).len() == 1)?;
        let result = result_of(body)?;
        let cast = result.to::<Call>().filter(|it| it.name() == "cast");
        let value = cast.and_then(|it| it.arguments().last()).unwrap_or(result.without_casts());
        let parameter = function
            .parameters()
            .find(|it| it.value() == value.value() && value.is(Class::Identifier))?;
        let given = parameter.child(Field::Type).map_or("", Node::text);
        let returned = function.return_type().or(result.child(Field::Type))?.text();
        let is_free = |word: &str| {
            let is_variable =
                function.children_in(Field::TypeParameter).any(|it| it.value() == Some(word));
            matches!(word, "any" | "Any" | "dynamic") || is_variable || word.len() == 1
        };
        let is_forced = parts(result).is_some_and(|it| matches!(it.1, "any" | "never" | "Any"));
        Some(given != returned && (is_forced || words(returned).any(is_free)))
    };
    found() == Some(true)
}

/// Code that the checker is kept from seeing, or whose complaint is thrown away: a variable that only
/// renames a value as `Any`, `getattr` of a fixed name, `if not TYPE_CHECKING`, a raw
/// type, Go's `v, _ := x.(T)`.
fn hides(node: Node) -> bool {
    let value = node.child(Field::Right).or(node.child(Field::Value));
    match node.class() {
        Class::Identifier => node.parent().is_some_and(|it| it.value() == Some("not")),
        Class::Call => {
            let mut arguments = node.children_in(Field::Argument).skip(1);
            node.value() == Some("getattr")
                && arguments.next().is_some_and(|it| it.is(Class::String))
                && arguments.next().is_none()
        }
        Class::Parameter | Class::Function => node.language() == Language::Java && is_raw(node),
        Class::Binding | Class::Assignment => value.is_some_and(|value| {
            let is_top = node
                .child(Field::Type)
                .is_some_and(|it| matches!(it.text(), "any" | "Any" | "dynamic"));
            match node.language() {
                Language::Go => {
                    value.is(Class::Cast)
                        && node.child(Field::Name).is_some_and(|it| it.text().ends_with(", _"))
                }
                Language::Java => is_raw(node),
                _ => is_top && matches!(value.class(), Class::Identifier | Class::Member),
            }
        }),
        _ => false,
    }
}

fn is_raw(declaration: Node) -> bool {
    static GENERIC: Words =
        Words::new("List Map Set Collection Iterable Optional ArrayList HashMap");
    declaration.child(Field::Type).is_some_and(|it| GENERIC.has(it.text()))
}

/// An open index signature, or an ambient declaration that adds to a module of the project, or leaves a whole module untyped.
fn declares_anything(node: Node) -> bool {
    if node.kind() == Kind::TSIndexSignature {
        let is_open =
            node.child(Field::Type).is_some_and(|it| matches!(it.text(), "any" | "unknown"));
        // Beside named fields, it makes every misspelling of them right.
        return is_open
            && (node.parent().is_some_and(|it| it.items().nth(1).is_some()) || reopens(node));
    }
    let name = node.child(Field::Name).and_then(Node::string).filter(|_| node.is(Class::Module));
    name.is_some_and(|name| {
        name.starts_with('.') || !name.contains('*') && !node.text().contains('{')
    })
}

/// `[key: string]: any`, added from outside to a type of the project's own.
fn reopens(node: Node) -> bool {
    let is_own_module = |it: Node| it.is(Class::Module) && declares_anything(it);
    node.kind() == Kind::TSIndexSignature && node.ancestors().take(4).any(is_own_module)
}

/// Without spaces, and without the parentheses that a cast brings.
pub fn plain(code: &str) -> String {
    code.chars().filter(|it| !it.is_whitespace() && !matches!(it, '(' | ')')).collect()
}
