//! The places where a name is given a fixed value.

use lmp_rule::prelude::*;
use lmp_shared_code::{Words, follow, function_of, is_nothing, one_line};
use lmp_shared_index::{Index, hash, mix};

use super::meaning::{Given, Meaning, Name, Value};
use super::phrases;
use crate::units::token;
use crate::{amount, pattern};

static LOCAL: Words = Words::new("dev development local test testing ci compose");
/// `integrity.checks-loosened` reads the timeouts of these.
static RUNNERS: Words = Words::new("jest vitest vite playwright cypress pytest tox nextest junit");

struct Found {
    values: Vec<Value>,
    /// The names of limits and patterns that are judged with their guards.
    guarded: Index,
    file: File,
}

pub fn read(file: File, guarded: &[u32]) -> Vec<Value> {
    if let Some(constraints) = phrases::constraints(file) {
        return constraints;
    }
    let mut found = Found {
        values: phrases::all(file, LOCAL.in_name(file.path())),
        guarded: Index::default(),
        file,
    };
    guarded.iter().for_each(|name| found.guarded.insert((*name).into(), 0));
    // Packages and their versions are no settings.
    if file.name() == "package.json" {
        return found.values;
    }
    if file.language() == Language::Text && !phrases::is_template(file) && file.name() != "Makefile"
    {
        found.in_lines();
    }
    let classes = [
        Class::Pair,
        Class::Binding,
        Class::Assignment,
        Class::Parameter,
        Class::Call,
        Class::Loop,
        Class::Return,
    ];
    for node in file.root().find(&classes).filter(|it| !it.is_test()) {
        found.at(node);
    }
    found.values
}

impl Found {
    /// `a.b=c`, `ENV A=c` and `a c;`.
    fn in_lines(&mut self) {
        let mut offset = 0;
        for raw in self.file.text().split('\n') {
            let (line, start) =
                (raw.trim_ascii(), offset + raw.len() - raw.trim_ascii_start().len());
            offset += raw.len() + 1;
            let setting = line.trim_start_matches("ENV ").trim_start_matches("export ");
            let Some((name, text)) = setting.split_once(['=', ' ', ':']) else { continue };
            let text = text.trim_matches([' ', '=', '"', '\'', ';', '[', ']']);
            let (table, own) = name.rsplit_once('.').unwrap_or(("", name));
            let name = Name { table, own, is_in_code: false };
            if !line.starts_with(['#', ';']) {
                let amount = amount::parse(text).filter(|_| name.may_be_amount());
                let given = amount.map_or(Given::Text(flag(text)), Given::Amount);
                self.add(name, 0, &given, (start..start + line.len()).into());
            }
        }
    }

    fn at(&mut self, node: Node) -> Option<()> {
        let (table, own, written) = named(node)?;
        let is_data = matches!(node.language(), Language::Json | Language::Yaml | Language::Toml);
        let name = Name { table, own, is_in_code: !is_data };
        let is_amount = name.may_be_amount();
        // A value that has a name of its own is judged there, unless that name tells nothing.
        let is_alias = matches!(written.class(), Class::Identifier | Class::Member);
        let other = Name { table: "", own: written.value().unwrap_or_default(), ..name };
        let amount = match is_amount {
            true if is_nothing(written) && node.is(Class::Pair) => Some(amount::UNLIMITED),
            true if !(is_alias && other.is_telling() && follow(written) != written) => {
                amount::of(written)
            }
            _ => None,
        };
        let value = Some(follow(written)).filter(|it| it.is(Class::Call) && node.is(Class::Pair));
        let value = value.unwrap_or(lmp_shared_code::bare(written));
        let given = match (amount, value.class()) {
            (Some(amount), _) => Given::Amount(amount),
            (_, Class::Boolean) => Given::Text(value.value()?),
            (_, Class::Identifier | Class::Member)
                if name.is_tls_switch() && follow(value) == value =>
            {
                Given::Choice
            }
            (_, Class::Call) if own == "permitAll" => {
                Given::List(value.children_in(Field::Argument).filter_map(Node::string).collect())
            }
            (_, Class::Array) => {
                let items = value.items().take(64);
                Given::List(
                    items
                        .map(follow)
                        .map(|it| pattern::written(it).or(it.value()).unwrap_or("?"))
                        .collect(),
                )
            }
            (_, Class::Regex | Class::Template) => Given::Pattern(pattern::written(value)?),
            (_, Class::Binary) => pattern::written(value).map_or(Given::Choice, Given::Pattern),
            (_, Class::Unary | Class::Conditional | Class::Logical) => Given::Choice,
            (_, Class::Call) if value.descendants().take(16).any(is_no) => Given::Choice,
            (_, Class::Call) => Given::Pattern(pattern::written(value.child(Field::Argument)?)?),
            (_, Class::String) => match pattern::written(value) {
                Some(text) => Given::Pattern(text),
                None => Given::Text(flag(value.value().filter(|it| it.len() < 400)?)),
            },
            _ => return None,
        };
        // `Math.max(…)` and `compile(…)` set nothing, and a schema's limits are guards.
        let is_plain_call = node.is(Class::Call)
            && (matches!(own, "max" | "Max" | "limit" | "Limit")
                || matches!(given, Given::Pattern(_)) && !own.contains("rigin"));
        if is_plain_call || table.ends_with("Field") {
            return None;
        }
        let function = function_of(node);
        // A variable of a function holds a state.
        let is_variable = matches!(node.class(), Class::Binding | Class::Assignment)
            && node.child(Field::Left).is_none_or(|it| !it.is(Class::Member));
        if function.is_some() && is_variable && matches!(given, Given::Text(_) | Given::Choice) {
            return None;
        }
        let span = node.to::<Call>().map_or(node.span(), Call::tail);
        let span = if node.is(Class::Loop) { written.span() } else { span };
        self.add(
            name,
            hash(&[function.and_then(Function::name).unwrap_or_default()]),
            &given,
            span,
        );
        Some(())
    }

    fn add(&mut self, name: Name, place: u64, given: &Given, span: Span) {
        let Some((meaning, level, is_notable, is_sure)) = name.meaning(given) else { return };
        let is_limit = matches!(meaning, Meaning::Ceiling | Meaning::Pattern);
        if is_limit && self.guarded.contains(token(name.own).into())
            || meaning == Meaning::Patience && RUNNERS.starts(self.file.name())
        {
            return;
        }
        let is_bare = !name.is_in_code && !name.table.is_empty();
        self.values.push(Value {
            key: mix(mix(place, hash(&[name.table, name.own])), meaning as u64),
            name: if is_bare { [name.table, ".", name.own].concat() } else { name.own.into() },
            meaning,
            level,
            pattern: if let Given::Pattern(text) = given { (*text).into() } else { String::new() },
            is_notable,
            is_sure,
            is_local: LOCAL.in_name(self.file.path()),
            code: one_line(span.text()),
            span,
        });
    }
}

fn is_no(node: Node) -> bool {
    node.value().is_some_and(|it| it.eq_ignore_ascii_case("false"))
}

/// The environment writes its flags as digits.
fn flag(text: &str) -> &str {
    match text {
        "1" => "true",
        "0" => "false",
        _ => text,
    }
}

/// The table, the name and the value.
fn named(node: Node) -> Option<(&'static str, &'static str, Node)> {
    match node.class() {
        Class::Pair => {
            let holder = node.parent()?;
            let owner = if holder.is(Class::Object) { holder.parent()? } else { holder };
            let table = owner.child(Field::Left).unwrap_or(owner).value().unwrap_or_default();
            Some((table, node.value()?, node.child(Field::Value)?))
        }
        Class::Assignment => {
            Some(("", node.child(Field::Left)?.value()?, node.child(Field::Right)?))
        }
        Class::Return => {
            let own = function_of(node).filter(|it| it.has(Flags::METHOD))?.name()?;
            let is_list = Name { table: "", own, is_in_code: true }.is_list_of_checks();
            Some(("", own, node.child(Field::Value).filter(|_| is_list)?))
        }
        // `for attempt in range(3)` and `for (…; attempt < 3; …)`.
        Class::Loop => match node.child(Field::Condition) {
            Some(test) => Some(("", test.child(Field::Left)?.value()?, test.child(Field::Right)?)),
            None => Some((
                "",
                node.child(Field::Left)?.value()?,
                node.child(Field::Right)?.children().last()?,
            )),
        },
        // `setTimeout(f, 5)`, `.timeout(5)`, `getenv("TIMEOUT", "5")` and `allowedOrigins("*")`.
        Class::Call => {
            let call = node.to::<Call>()?;
            if call.name() == "permitAll" {
                return Some(("", call.name(), call.receiver()?));
            }
            let (first, last) = (call.argument(0)?, call.arguments().take(3).last()?);
            match first.string().filter(|it| first != last && !it.contains(' ')) {
                Some(name) => Some(("", name, last)),
                None => Some(("", call.name(), if last.is(Class::Member) { first } else { last })),
            }
        }
        _ => Some(("", node.value()?, node.child(Field::Value)?)),
    }
}
