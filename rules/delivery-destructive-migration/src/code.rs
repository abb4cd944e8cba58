//! Migrations written in a programming language or as data, for a framework.

use lmp_rule::prelude::*;

use crate::loss::Loss;
use crate::statement::{Migration, statements_in};

pub fn losses(file: File) -> Vec<(Place, Loss)> {
    let mut migration = Migration::default();
    let mut losses = Vec::new();
    let mut function = None;
    let undoing = undoing_functions(file);
    for node in file.root().find(&[Class::Call, Class::Pair, Class::String, Class::Template]) {
        if is_on_way_back(node) || undoing.iter().any(|item| item.contains(node)) {
            continue;
        }
        // One file may hold every migration, each as a function.
        let outermost = node.ancestors().filter(|outer| outer.is(Class::Function)).last();
        if outermost != function {
            (migration, function) = (Migration::default(), outermost);
        }
        let loss = match node.class() {
            Class::String | Class::Template => in_sql(node, &mut migration),
            _ => in_step(node, &mut migration),
        };
        losses.extend(loss.map(|loss| (node.into(), loss)));
    }
    losses
}

fn in_step(step: Node, migration: &mut Migration) -> Option<Loss> {
    let name = step.value()?;
    // Only Liquibase's files have steps for keys.
    let is_data = matches!(step.language(), Language::Yaml | Language::Json);
    if step.is(Class::Pair) && !is_data {
        let to = step.child(Field::Value)?.text().to_ascii_lowercase();
        let is_widest = to.contains("text") || to.contains("biginteger");
        let converts = name == "type_" && step.parent()?.value() == Some("alter_column");
        return (converts && !is_widest).then_some(Loss::Type);
    }
    if name.replace('_', "").eq_ignore_ascii_case("addcolumn") || name == "AddField" {
        step.find(&[Class::String]).filter_map(Node::value).for_each(|it| migration.add_column(it));
    }
    // Django's `Model.objects.filter(…).delete()`.
    let mut links = step.find(&[Class::Member]);
    if name == "delete" && links.any(|link| link.value() == Some("objects")) {
        return Some(Loss::Rows);
    }
    let is_rounding = step.language() == Language::Go && name == "Truncate";
    Loss::of_step(name).filter(|_| !is_rounding)
}

fn in_sql(string: Node, migration: &mut Migration) -> Option<Loss> {
    const VERBS: [&str; 10] = [
        "ALTER", "CREATE", "DROP", "DELETE", "UPDATE", "TRUNCATE", "WITH", "INSERT", "DO", "BEGIN",
    ];
    let user = string.parent()?;
    let is_message =
        ["print", "log", "info", "warn", "error", "debug", "wrap"].iter().any(|word| {
            user.is(Class::Call)
                && user.value().is_some_and(|it| it.to_ascii_lowercase().starts_with(word))
        });
    let is_docstring = user.is(Class::Statement);
    let is_label = matches!(user.value(), Some("description" | "comment" | "name" | "id"));
    let continues_sum = user.is(Class::Binary) && string.field() == Field::Right;
    if is_message || is_docstring || is_label || continues_sum {
        return None;
    }
    let statements = statements_in(&text_from(string));
    let is_sql =
        |tokens: &&Vec<String>| tokens.first().is_some_and(|it| VERBS.contains(&it.as_str()));
    statements.iter().filter(is_sql).fold(None, |loss, tokens| loss.or(migration.run(tokens)))
}

/// A string with all that is added to it. What is not fixed text stands as a name.
fn text_from(first: Node) -> String {
    let sums = first.ancestors().take_while(|outer| outer.value() == Some("+"));
    let terms = [first].into_iter().chain(sums.filter_map(|sum| sum.child(Field::Right)));
    let piece = |node: Node| match node.class() {
        Class::String | Class::Text => node.value().unwrap_or_default(),
        _ => "_",
    };
    let mut text = String::new();
    for term in terms {
        match term.class() {
            Class::Template => text.extend(term.items().map(piece)),
            _ => text.push_str(piece(term)),
        }
    }
    text
}

fn is_on_way_back(node: Node) -> bool {
    is_not_run(node) || node.ancestors().any(is_not_run)
}

/// The way back, and Django's steps that change only its own record of the schema.
fn is_not_run(node: Node) -> bool {
    let name = node.value().unwrap_or_default();
    let is_way_back = matches!(name, "down" | "Down" | "downgrade" | "rollback" | "Rollback")
        || matches!(name, "reverse_sql" | "reverse_code" | "state_operations");
    matches!(node.class(), Class::Function | Class::Pair) && is_way_back || is_second_of_pair(node)
}

/// The second argument of Django's `RunSQL` and `RunPython`, and of goose's `AddMigration`.
fn is_second_of_pair(node: Node) -> bool {
    node.parent().and_then(Node::to::<Call>).is_some_and(|call| {
        let takes_pair = matches!(call.name(), "RunSQL" | "RunPython" | "MustRegister")
            || call.name().starts_with("AddMigration");
        takes_pair && call.argument(1) == Some(node)
    })
}

/// The functions and variables that the file names only on the way back.
fn undoing_functions(file: File) -> Vec<Node> {
    let names: Vec<Node> = file.root().find(&[Class::Identifier]).collect();
    let only_undoes = |item: &Node| {
        let own = item.child(Field::Name).or(item.child(Field::Left));
        let same = names.iter().filter(|name| name.value() == own.and_then(Node::value));
        let mut uses = same.filter(|name| !item.contains(**name)).peekable();
        uses.peek().is_some() && uses.all(|name| is_on_way_back(*name))
    };
    file.root().items().filter(only_undoes).collect()
}
