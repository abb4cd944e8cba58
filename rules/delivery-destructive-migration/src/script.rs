//! Migrations written in SQL.

use lmp_rule::prelude::*;

use crate::loss::Loss;
use crate::statement::{Migration, statements_in};

/// The comments that start the two halves of a file, for goose, sql-migrate, dbmate and Play.
const HALVES: [(&str, &str); 4] = [
    ("+goose up", "+goose down"),
    ("+migrate up", "+migrate down"),
    ("migrate:up", "migrate:down"),
    ("--- !ups", "--- !downs"),
];

pub fn losses(file: File) -> Vec<(Place, Loss)> {
    let down = down_half(file).unwrap_or(Span::new(0, 0));
    let mut migration = Migration::default();
    let mut losses = Vec::new();
    for statement in file.root().find(&[Class::Statement]) {
        // The body of a function is stored, where that of a `DO` runs.
        let outer = statement.ancestors().filter(|outer| outer.is(Class::Statement)).last();
        let is_stored = outer.is_some_and(|outer| outer.value() != Some("DO"));
        if is_stored || down.range().contains(&(statement.span().start as usize)) {
            continue;
        }
        let mut loss = migration.run(&tokens(statement));
        for inner in executed_text(statement).flat_map(statements_in) {
            loss = loss.or(migration.run(&inner));
        }
        losses.extend(loss.map(|loss| (statement.into(), loss)));
    }
    losses
}

/// A marker counts only in a file that has its counterpart: to another tool it is a mere comment.
fn down_half(file: File) -> Option<Span> {
    let find = |marker: &str| {
        let mut comments = file.comments();
        comments.find(|it| it.body().to_ascii_lowercase().starts_with(marker)).map(Comment::span)
    };
    let (up, down) = HALVES.iter().find_map(|(up, down)| find(up).zip(find(down)))?;
    Some(Span::new(down.start, if up.start > down.start { up.start } else { file.span().end }))
}

fn tokens(statement: Node) -> Vec<String> {
    let body = statement.items().find(|item| item.is(Class::Block));
    let own = statement.descendants().filter(|node| body.is_none_or(|body| !body.contains(*node)));
    let token = |node: Node| match node.class() {
        Class::Array => "(".into(),
        Class::String => "'".into(),
        _ => node.value().unwrap_or_default().to_ascii_uppercase(),
    };
    own.map(token).collect()
}

/// The strings after `EXECUTE`.
fn executed_text(statement: Node) -> impl Iterator<Item = &'static str> {
    let executes = |item: &Node| matches!(item.value(), Some("EXEC" | "EXECUTE"));
    let rest = statement.items().skip_while(move |item| !executes(item));
    rest.flat_map(|item| item.string().or_else(|| item.items().find_map(Node::string)))
}
