//! Where a value comes from, as far as its own file tells.

use lmp_rule::prelude::*;

/// The methods that add their argument to a string or a builder of one.
pub const APPENDS: [&str; 5] = ["push_str", "append", "Append", "AppendLine", "WriteString"];

/// The identifier that declares a variable of this file.
pub fn declaration_of(node: Node) -> Option<Node> {
    let binding = node.is(Class::Identifier).then(|| node.resolve())?;
    let declaration = binding.declaration.filter(|_| binding.origin == Origin::Local)?;
    Some(declaration.child(Field::Name).unwrap_or(declaration))
}

/// For `format!("{name}")`, where the name is no node: its latest declaration in the function.
pub fn declaration_named(format: Node, name: &str) -> Option<Node> {
    let names = format.enclosing::<Function>()?.find(&[Class::Identifier]);
    names.filter(|it| *it < format && it.has(Flags::DECLARES) && it.value() == Some(name)).last()
}

/// Every expression assigned or appended to a variable. Empty if it starts from anything else, as a
/// parameter, a loop's variable or a field that can be set does.
pub fn assigned(declaration: Option<Node>) -> Vec<Node> {
    let Some(name) = declaration else {
        return Vec::new();
    };
    let owner = name.parent().unwrap_or(name);
    let statement =
        owner.parent().filter(|it| it.is(Class::Statement) && it.field() != Field::Left);
    let first = match owner.class() {
        Class::Binding => owner.child(Field::Value),
        Class::Assignment => owner.child(Field::Right),
        _ => None,
    };
    let mut sources: Vec<Node> = first.into_iter().collect();
    let is_field = owner.parent().is_some_and(|outer| outer.is(Class::Definition));
    // Java's `final` still lets a builder grow.
    let is_fixed = owner.has(Flags::CONSTANT) && (is_field || name.language() != Language::Java);
    if is_fixed || first.is_none() && !(owner.is(Class::Binding) && statement.is_some()) {
        return sources;
    } else if is_field && owner.is(Class::Binding) {
        return Vec::new();
    }
    let scope = name.enclosing::<Function>().map_or(name.file().root(), |function| *function);
    for write in scope.find(&[Class::Assignment, Class::Call]).filter(|write| *write > owner) {
        let (target, value) = match write.to::<Call>() {
            // The outermost of `b.append(x).append(y)` stands for them all.
            Some(call) if is_append(call) => {
                (chain_start(call).filter(|_| !is_appended_to(write)), Some(write))
            }
            Some(call) if fills(call, name) => return Vec::new(),
            Some(_) => continue,
            None => (write.child(Field::Left), write.child(Field::Right)),
        };
        let is_variable = |it: Node| it.value() == name.value() && declaration_of(it) == Some(name);
        match target {
            Some(target) if is_variable(target) => sources.extend(value),
            // Taken from a tuple, it could be anything.
            Some(target) if !target.is(Class::Member) && target.items().any(is_variable) => {
                return Vec::new();
            }
            _ => {}
        }
    }
    sources
}

/// Go's `rows.Scan(&name)`. What `Fprintf` writes is judged there.
fn fills(call: Call, variable: Node) -> bool {
    let is_its_address = |argument: Node| {
        argument.text().strip_prefix('&').is_some_and(|name| Some(name) == variable.value())
    };
    call.language() == Language::Go
        && !call.name().starts_with("Fprint")
        && call.arguments().any(is_its_address)
}

/// Python's `append` is a list's.
pub fn is_append(call: Call) -> bool {
    APPENDS.contains(&call.name())
        && call.receiver().is_some()
        && (call.name() != "append" || call.language() == Language::Java)
}

fn is_appended_to(link: Node) -> bool {
    let next = link.parent().and_then(Node::parent).and_then(Node::to::<Call>);
    next.is_some_and(|next| is_append(next) && next.receiver() == Some(link))
}

fn chain_start(call: Call) -> Option<Node> {
    let earlier = |link: &Node| link.to::<Call>().filter(|call| is_append(*call))?.receiver();
    std::iter::successors(call.receiver(), earlier).last()
}

/// The expressions of which one is this one's value: the arms of a choice, the entries of a table,
/// or what a function of this file returns. Empty if it is none of those.
pub fn alternatives(node: Node) -> Vec<Node> {
    match node.class() {
        Class::Conditional | Class::Branch => {
            [Field::Then, Field::Else].iter().filter_map(|&arm| node.child(arm)).collect()
        }
        Class::Switch => {
            let arms = node.children_in(Field::Case);
            arms.filter_map(|arm| arm.children_in(Field::Body).last()).collect()
        }
        Class::Block => node.items().last().into_iter().collect(),
        Class::Statement | Class::Return | Class::Jump => {
            node.child(Field::Value).into_iter().collect()
        }
        Class::Member if node.has(Flags::COMPUTED) => entries(node).unwrap_or_default(),
        Class::Call => callees(node).flat_map(results).collect(),
        _ => Vec::new(),
    }
}

/// A table is trusted to stay as it was written only outside functions.
fn entries(lookup: Node) -> Option<Vec<Node>> {
    let name = declaration_of(lookup.child(Field::Object)?)?;
    let [table] = assigned(Some(name))[..] else { return None };
    let table = table.without_casts();
    let is_table = matches!(table.class(), Class::Object | Class::Array);
    let values = table.items().map(|item| item.to().and_then(Pair::content).unwrap_or(item));
    (is_table && name.enclosing::<Function>().is_none()).then(|| values.collect())
}

/// With no types, a method is any in the file that has its name.
fn callees(call: Node) -> impl Iterator<Item = Function> {
    let origin = call.resolve().origin;
    let is_method = call.to::<Call>().and_then(Call::receiver).is_some();
    let all = (origin == Origin::Local).then(|| call.file().root().find(&[Class::Function]));
    let named = all.into_iter().flatten().filter(move |function| {
        function.value() == call.value() && (!is_method || function.has(Flags::METHOD))
    });
    named.filter_map(Node::to)
}

fn results(function: Function) -> Vec<Node> {
    let mut results: Vec<Node> = function.find_outside_functions(&[Class::Return]).collect();
    if function.language() == Language::Rust || !function.body().is(Class::Block) {
        results.push(function.body());
    }
    results
}
