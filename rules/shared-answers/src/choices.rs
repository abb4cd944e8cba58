//! The places where code settles something by a literal.

use lmp_rule::prelude::*;
use lmp_shared_code::{
    MAX_ANCESTORS, Words, bare, expression, fixed, follow, function_of, literal, one_line,
    result_of, statements, uses_of_parameters,
};
use lmp_shared_index::{hash, mix};

use crate::text::{is_computed, is_number, is_specific, is_trivial, is_unique};

static EQUALITIES: Words = Words::new(
    "equals equalsIgnoreCase eq Equal EqualFold DeepEqual SequenceEqual isEqual isDeepStrictEqual \
     compareTo isclose eq_ignore_ascii_case matches",
);
static SEARCHES: Words = Words::new(
    "startsWith starts_with endsWith ends_with includes contains has HasPrefix HasSuffix indexOf",
);
/// Words in the name of a value that has few possibilities, each of which code may well list.
static KINDS: Words = Words::new(
    "tier kind type status state mode plan unit role level method currency country region op \
     operator category format size color day month code action event command ext extension lang \
     language locale priority grade key header scheme flag option zone class c ch char token",
);
/// A longer table is the real thing.
const MAX_ENTRIES: usize = 24;
/// A file with more is generated.
const MAX_CHOICES: usize = 2000;

#[derive(Facts)]
pub struct Choice {
    pub form: Form,
    /// The name of its function, if it has one.
    pub function: String,
    /// The same for the entries of one table, and for the other choices of one function.
    pub group: u32,
    /// What an input is compared with, in lower case.
    pub keys: Vec<String>,
    /// All keys must match at once.
    pub is_joint: bool,
    /// A key need only be part of the input.
    pub is_partial: bool,
    /// What is compared is named like one of a few kinds, not like free data.
    pub is_of_kinds: bool,
    /// The literals of what it gives, if that is fixed.
    pub results: Option<Vec<String>>,
    pub code: String,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Facts)]
pub enum Form {
    /// An `if`, a ternary or an arm.
    Branch,
    /// An entry of a table.
    Entry,
    /// All that a function gives, which reads none of its parameters.
    Blind,
    /// All that a function without parameters gives.
    Constant,
    /// What a function gives for every ordinary input.
    Rest,
    /// A literal that looks computed, in a list or as a field of what a function returns.
    Canned,
    /// Any other literal that looks computed.
    Stray,
    /// A condition that holds only between two numbers, which are its keys.
    Window,
    /// All the outcomes of a function that only picks among literals.
    Menu,
}

impl Choice {
    fn new(form: Form, node: Node, results: Option<Vec<String>>) -> Self {
        let functions = node.ancestors().take(MAX_ANCESTORS).filter(|it| it.is(Class::Function));
        let function =
            functions.clone().find(|it| it.value().is_some()).or_else(|| functions.last());
        // Only the start is quoted, and a branch may hold half of the file.
        let start = &node.text()[..node.text().floor_char_boundary(200)];
        let line = start.split('\n').take(2).collect::<Vec<_>>().join(" ");
        Self {
            form,
            function: function.and_then(Node::value).unwrap_or_default().into(),
            group: function.map_or(0, |it| it.span().start),
            keys: Vec::new(),
            is_joint: false,
            is_partial: false,
            is_of_kinds: false,
            results: results.map(lower),
            code: one_line(&line),
            span: node.span(),
        }
    }

    /// The same wherever it moves to.
    pub fn identity(&self) -> u64 {
        let texts = self.keys.iter().chain(self.results.iter().flatten());
        texts.fold(self.keys.len() as u64, |state, text| mix(state, hash(&[text])))
    }
}

fn lower(texts: Vec<String>) -> Vec<String> {
    texts.iter().filter(|it| !is_trivial(it)).map(|it| it.to_ascii_lowercase()).collect()
}

pub fn all(file: File) -> Vec<Choice> {
    let mut choices = Vec::new();
    let classes = [
        Class::Function,
        Class::Branch,
        Class::Conditional,
        Class::Case,
        Class::Return,
        Class::Binding,
        Class::Assignment,
        Class::Member,
        Class::Call,
        Class::Number,
        Class::String,
    ];
    // A table is looked up by something that comes in through a parameter.
    let parameters = file.root().find(&[Class::Parameter]).filter(|it| !it.is_test());
    let takes_kinds = parameters.filter_map(Node::value).any(|name| KINDS.in_name(name));
    for node in file.root().find(&classes).filter(|node| !node.is_test()) {
        match node.class() {
            _ if choices.len() >= MAX_CHOICES => break,
            Class::Function => {
                choices.extend(node.to().and_then(whole));
                choices.extend(node.to().and_then(menu));
            }
            Class::Branch | Class::Conditional | Class::Case => {
                choices.extend(branch(node).or_else(|| window(node)))
            }
            Class::Return => choices.extend(comparison(node)),
            Class::Number | Class::String => choices.extend(stray(node)),
            Class::Call => choices
                .extend(node.to().and_then(|call| replacement(call).or_else(|| sequence(call)))),
            Class::Member => table(node.child(Field::Object), &mut choices),
            _ => table(node.child(Field::Right).or(node.child(Field::Value)), &mut choices),
        }
    }
    choices
        .iter_mut()
        .filter(|it| it.form == Form::Entry)
        .for_each(|it| it.is_of_kinds = takes_kinds);
    choices
}

fn stray(node: Node) -> Option<Choice> {
    let is_short = node.span().len() < 80 && node.field() != Field::Source;
    let text = literal(node).filter(|text| is_short && is_computed(text))?;
    let holder = node.parent()?;
    let is_canned = match holder.class() {
        Class::Array => node.is(Class::String) && holder.field() != Field::Item,
        Class::Pair => {
            let result = function_of(node).and_then(|it| result_of(it.body()));
            result.is_some_and(|it| holder.parent() == Some(follow(it)))
        }
        _ => false,
    };
    (is_unique(&text) || is_canned && holder.is(Class::Pair)).then_some(())?;
    Some(Choice::new(if is_canned { Form::Canned } else { Form::Stray }, node, Some(vec![text])))
}

/// `text.replace("wrong", "right")` is a branch too.
fn replacement(call: Call) -> Option<Choice> {
    matches!(call.name(), "replace" | "replaceAll" | "Replace" | "ReplaceAll").then_some(())?;
    let texts: Vec<String> =
        call.arguments().filter_map(|it| literal(it).or_else(|| whole_text(it))).collect();
    let [from, to] =
        <[String; 2]>::try_from(texts).ok().filter(|it| is_specific(&it[0]) || it[0].len() > 4)?;
    let keys = Keys { found: vec![from], is_partial: true, ..Keys::default() };
    Some(Choice { span: call.tail(), ..keys.choice(Form::Branch, *call, Some(vec![to])) })
}

/// The one text that `/^text$/` matches.
fn whole_text(regex: Node) -> Option<String> {
    let text =
        regex.value().filter(|_| regex.is(Class::Regex))?.strip_prefix("/^")?.rsplit_once("$/")?.0;
    (!text.contains(['\\', '[', '(', '*', '+', '?', '|'])).then(|| text.into())
}

/// `cycle([3, 2, 5])` hands fixed values out in turn.
fn sequence(call: Call) -> Option<Choice> {
    matches!(call.name(), "cycle" | "iter" | "deque").then_some(())?;
    let results = fixed(call.argument(0)?).filter(|it| it.len() > 2)?;
    Some(Choice::new(Form::Canned, *call, Some(results)))
}

/// What a function gives when no branch has left it early.
fn whole(function: Function) -> Option<Choice> {
    let last = result_of(function.body()).or_else(|| statements(function.body()).pop())?;
    // `if empty { 0 } else { value }` is a guard too.
    let is_guard = last
        .child(Field::Then)
        .and_then(result_of)
        .and_then(fixed)
        .is_some_and(|it| it.iter().all(|text| is_trivial(text)));
    let value =
        if is_guard { result_of(last.child(Field::Else)?)? } else { result_of(function.body())? };
    let results = fixed(value).filter(|it| it.iter().any(|text| !is_trivial(text)))?;
    function.name().filter(|_| function.field() != Field::Argument)?;
    let mut returns = function.body().find_outside_functions(&[Class::Return]);
    // An interface may hand a method more than it needs.
    let is_override = function.parent().is_some_and(|class| class.child(Field::Base).is_some());
    let form = if function.parameters().next().is_none() || is_override {
        Form::Constant
    } else if uses_of_parameters(function).is_empty() && statements(function.body()).len() <= 3 {
        Form::Blind
    } else {
        Form::Rest
    };
    // The last of several steps of a scale, or a default after a search.
    let has_peers = returns.any(|other| {
        let Some(other) = other.child(Field::Value).filter(|other| *other != value) else {
            return false;
        };
        fixed(other).is_none_or(|it| it.iter().any(|text| is_computed(text)))
    });
    (!has_peers).then(|| Choice::new(form, value, Some(results)))
}

/// `return 3 if len(text) > 4 else 2`. Words picked by anything but a size are an ordinary scale.
fn menu(function: Function) -> Option<Choice> {
    static SIZES: Words = Words::new("len length size count");
    const MAX_BYTES: u32 = 600;
    let body = function.body();
    function.name().filter(|_| body.span().len() <= MAX_BYTES)?;
    let returns = body.find_outside_functions(&[Class::Return]);
    let mut values: Vec<Node> = returns.filter_map(|it| it.child(Field::Value)).collect();
    values.extend(result_of(body).filter(|it| !values.contains(it)));
    let mut results = Vec::new();
    while let Some(value) = values.pop().map(bare) {
        match value.class() {
            Class::Conditional => {
                values.extend([value.child(Field::Then)?, value.child(Field::Else)?]);
            }
            _ => results.push(literal(value)?),
        }
    }
    results.retain(|it| !is_trivial(it));
    let is_odd = results.iter().all(|it| is_number(it)) || SIZES.in_name(body.text());
    (results.len() > 1 && is_odd)
        .then(|| Choice { span: function.head(), ..Choice::new(Form::Menu, body, Some(results)) })
}

/// `amount > 7.24 && amount < 7.26`.
fn window(node: Node) -> Option<Choice> {
    let condition = node.child(Field::Condition)?;
    let is_order = |it: &Node| matches!(it.value(), Some("<" | "<=" | ">" | ">="));
    // Python chains its comparisons.
    (is_order(&condition) || matches!(condition.value(), Some("&&" | "and"))).then_some(())?;
    let parts = condition.descendants().take(12);
    let bounds =
        parts.filter(|it| it.is(Class::Number) && it.parent().as_ref().is_some_and(is_order));
    let keys: Vec<String> = bounds.filter_map(literal).collect();
    (keys.len() == 2).then(|| Choice {
        keys,
        span: condition.span(),
        ..Choice::new(Form::Window, node, None)
    })
}

fn branch(node: Node) -> Option<Choice> {
    let mut keys = Keys::default();
    if node.is(Class::Case) {
        node.children_in(Field::Pattern).for_each(|pattern| keys.read_pattern(pattern));
    } else if node.kind() == Kind::Guard {
        return None;
    }
    node.child(Field::Condition).into_iter().for_each(|condition| keys.read(condition));
    if keys.found.is_empty() {
        return None;
    }
    let arm = if node.is(Class::Case) { Some(node) } else { node.child(Field::Then) };
    // `if format != "csv": raise` says what is allowed.
    let is_refusal = |arm: Node| statements(arm).last().is_some_and(|it| it.is(Class::Throw));
    if arm.is_some_and(is_refusal) && !keys.found.iter().any(|key| is_specific(key)) {
        return None;
    }
    let value = arm.and_then(|arm| {
        let last = statements(arm).into_iter().rfind(|it| !it.is(Class::Jump)).map(expression);
        let assigned = last.filter(|it| it.is(Class::Assignment));
        assigned.and_then(|it| it.child(Field::Right)).or_else(|| result_of(arm))
    });
    let mut choice = keys.choice(Form::Branch, node, value.and_then(fixed));
    let condition = node.child(Field::Condition).or(node.child(Field::Pattern))?;
    let switched =
        node.parent().filter(|_| node.is(Class::Case)).and_then(|it| it.child(Field::Value));
    choice.is_of_kinds = [condition].into_iter().chain(switched).any(names_a_kind);
    choice.span = condition.span();
    Some(choice)
}

/// `return word in ("level", "noon")` is a branch to `true`.
fn comparison(node: Node) -> Option<Choice> {
    let value = bare(node.child(Field::Value)?);
    let mut keys = Keys::default();
    if matches!(value.class(), Class::Logical | Class::Binary | Class::Call) {
        keys.read(value);
    }
    (!keys.found.is_empty()).then(|| Choice {
        is_of_kinds: names_a_kind(value),
        ..keys.choice(Form::Branch, value, Some(Vec::new()))
    })
}

fn names_a_kind(node: Node) -> bool {
    let names = node.descendants().take(40).chain([node]).filter(|it| it.is(Class::Identifier));
    names.filter_map(Node::value).any(|name| KINDS.in_name(name))
}

fn table(value: Option<Node>, choices: &mut Vec<Choice>) {
    let Some(table) = value.map(bare) else { return };
    // C# puts a dictionary's entries after its constructor.
    let table = table.child(Field::Value).filter(|_| table.is(Class::Call)).unwrap_or(table);
    let field = match table.class() {
        Class::Object | Class::Array => Field::Item,
        Class::Call if matches!(table.value(), Some("of" | "ofEntries")) => Field::Argument,
        Class::Macro if table.value() == Some("vec") => Field::Argument,
        _ => return,
    };
    let items: Vec<Node> = table.children_in(field).take(MAX_ENTRIES + 1).collect();
    let is_flat = table.value() == Some("of") && table.text().starts_with("Map");
    let rows = items.chunks(if is_flat { 2 } else { 1 }).filter(|_| items.len() <= MAX_ENTRIES);
    for row in rows {
        let cells: Vec<Node> = match (row, row[0].class()) {
            ([_, _], _) => row.to_vec(),
            (_, Class::Pair | Class::Assignment) => row[0].children().collect(),
            (_, Class::Array) => row[0].items().collect(),
            (_, Class::Call) => row[0].children_in(Field::Argument).collect(),
            _ => return,
        };
        let Some((result, inputs @ [first, ..])) = cells.split_last() else { return };
        let is_word = first.field() == Field::Key && first.is(Class::Identifier);
        let mut keys = Keys::default();
        match first.value().filter(|_| is_word) {
            Some(word) => keys.found.push(word.into()),
            None => {
                inputs.iter().for_each(|cell| keys.found.extend(fixed(*cell).unwrap_or_default()))
            }
        }
        let Some(results) = fixed(*result) else { return };
        keys.is_joint = keys.found.len() > 1;
        let mut choice = keys.choice(Form::Entry, row[0], Some(results));
        choice.group = table.span().start;
        choices.push(choice);
    }
}

#[derive(Default)]
struct Keys {
    found: Vec<String>,
    is_joint: bool,
    has_alternatives: bool,
    is_partial: bool,
}

impl Keys {
    fn choice(self, form: Form, node: Node, results: Option<Vec<String>>) -> Choice {
        let keys = lower(self.found);
        let is_joint = self.is_joint && !self.has_alternatives && keys.len() > 1;
        Choice { keys, is_joint, is_partial: self.is_partial, ..Choice::new(form, node, results) }
    }

    fn read_pattern(&mut self, pattern: Node) {
        let is_range = |node: Node| node.kind() == Kind::RangeExpression;
        for part in [pattern].into_iter().chain(pattern.descendants()) {
            self.is_joint |= matches!(part.kind(), Kind::TuplePattern | Kind::ArrayPattern);
            self.has_alternatives |= part.kind() == Kind::OrPattern;
            if !part.parent().is_some_and(is_range) {
                self.found.extend(literal(if part == pattern { follow(part) } else { part }));
            }
        }
    }

    fn read(&mut self, condition: Node) {
        // Bounds the work on a condition of any size.
        const MAX_PARTS: usize = 24;
        let mut parts = vec![condition];
        for _ in 0..MAX_PARTS {
            let Some(part) = parts.pop().map(follow) else { break };
            let name = part.value().unwrap_or_default();
            let sides = || part.children().filter(|it| it.field() != Field::Callee);
            match (part.class(), name) {
                (Class::Logical, _) => {
                    self.is_joint |= matches!(name, "&&" | "and");
                    self.has_alternatives |= matches!(name, "||" | "or");
                    parts.extend(sides());
                }
                (Class::Unary | Class::Conditional, _) => parts.extend(sides()),
                (Class::Binary, "==" | "===" | "!=" | "!==" | "is" | "in" | "not in") => {
                    parts.extend(sides().filter(|side| side.is(Class::Call)));
                    self.compare(&sides().collect::<Vec<_>>(), name.ends_with("in"));
                }
                (Class::Call | Class::Macro, _) if EQUALITIES.has(name) || SEARCHES.has(name) => {
                    let receiver = part.to::<Call>().and_then(Call::receiver);
                    let sides: Vec<Node> = receiver.into_iter().chain(sides()).collect();
                    self.compare(&sides, SEARCHES.has(name));
                }
                _ => {}
            }
        }
    }

    fn compare(&mut self, sides: &[Node], is_search: bool) {
        if sides.iter().any(|side| side.value() == Some("typeof")) {
            return;
        }
        for side in sides {
            // A table's keys are choices of their own.
            let is_table = is_search && follow(*side).is(Class::Object);
            let Some(literals) = fixed(*side).filter(|_| !is_table) else { continue };
            let is_list = literals.len() > 1;
            self.is_joint |= is_list && !is_search;
            self.has_alternatives |= is_list && is_search;
            self.is_partial |= is_search && follow(*side).is(Class::String);
            self.found.extend(literals);
        }
    }
}
