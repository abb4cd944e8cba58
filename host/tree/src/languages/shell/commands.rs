//! Commands, and what groups them.

use std::iter;

use crate::builder::Value;
use crate::languages::sitter::{Reader, Syntax, wildcard};
use crate::{Field, Flags, Kind, Span};

pub(super) fn statements<'c>(
    r: &mut Reader,
    field: Field,
    nodes: impl Iterator<Item = Syntax<'c>>,
) {
    for node in nodes {
        let inner = node.get("body").filter(|_| node.is("redirected_statement")).unwrap_or(node);
        let is_expression = matches!(
            inner.kind(),
            "command"
                | "test_command"
                | "unset_command"
                | "negated_command"
                | "list"
                | "pipeline"
                | "variable_assignment"
                | "variable_assignments"
        );
        if is_expression {
            r.statement(field, node.span(), |r| r.lower(Field::Value, node));
        } else {
            r.lower(field, node);
        }
    }
}

pub(super) fn block(r: &mut Reader, field: Field, node: Syntax) {
    let kind = match node.kind() {
        "subshell" => Kind::Subshell,
        "command_substitution" | "process_substitution" => Kind::Substitution,
        _ => Kind::BlockStatement,
    };
    r.make(kind, field, node.span(), |r| {
        statements(r, Field::Item, node.children());
        append_redirects(r, node);
    });
}

pub(super) fn function(r: &mut Reader, field: Field, node: Syntax) {
    let (Some(name), Some(body)) = (node.get("name"), node.get("body")) else { return };
    r.make(Kind::FunctionDeclaration, field, node.span(), |r| {
        let head = node.text().get(..(body.span().start - node.span().start) as usize);
        match head.and_then(|head| head.strip_prefix("@test")).map(str::trim) {
            Some(title) => {
                r.enter_test_code();
                let offset = node.text().find(title).unwrap_or(0);
                let start = node.span().start as usize + offset;
                let span = Span::from(start..start + title.len());
                r.string(Field::Name, span, title.trim_matches(['"', '\'']));
            }
            None => {
                r.word(Field::Name, name.span());
            }
        }
        r.lower(Field::Body, body);
        r.lower_part(Field::Attribute, node, "redirect");
    });
}

/// Each `elif` nests in the branch before it, as `else if` does elsewhere.
pub(super) fn branch(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::IfStatement, field, node.span(), |r| {
        let first = r.current();
        arm(r, node);
        for clause in node.children() {
            if clause.is("elif_clause") {
                r.open(Kind::IfStatement, Field::Else, clause.span());
                r.flag(Flags::ELSE_IF);
                arm(r, clause);
            } else if clause.is("else_clause") {
                block(r, Field::Else, clause);
            }
        }
        while r.current() != first {
            r.close();
        }
        append_redirects(r, node);
    });
}

fn arm(r: &mut Reader, node: Syntax) {
    let then = node.find("'then'").map_or(node.span(), Syntax::span);
    let own = node.children().filter(|it| !it.is("elif_clause") && !it.is("else_clause"));
    let is_condition = |part: &Syntax| part.span().start < then.start;
    own.clone().filter(is_condition).for_each(|part| r.lower(Field::Condition, part));
    r.make(Kind::BlockStatement, Field::Then, then, |r| {
        statements(r, Field::Item, own.filter(|part| !is_condition(part)));
    });
}

pub(super) fn case(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::SwitchCase, field, node.span(), |r| {
        for pattern in node.children().filter(|child| child.label() == "value") {
            match pattern.text() {
                "*" => wildcard(r, Field::Pattern, pattern),
                _ => r.lower(Field::Pattern, pattern),
            }
        }
        statements(r, Field::Body, node.children().filter(|child| child.label() != "value"));
    });
}

pub(super) fn for_each(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::ForInStatement, field, node.span(), |r| {
        r.lower_part(Field::Left, node, "variable");
        if let Some(first) = node.get("value") {
            r.make(Kind::ArrayExpression, Field::Right, first.span(), |r| r.place(field, node));
        }
        r.lower_part(Field::Body, node, "body");
        append_redirects(r, node);
    });
}

/// `[ … ]` and `unset`, whose names are tokens of the grammar.
pub(super) fn builtin(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::Command, field, node.span(), |r| {
        if let Some(name) = node.parts().next() {
            r.word(Field::Callee, name.span());
        }
        r.place(field, node);
        append_redirects(r, node);
    });
}

/// `a | b | c` nests to the left, as other chains do.
pub(super) fn pipeline(r: &mut Reader, field: Field, node: Syntax) {
    let pipes: Vec<Syntax> =
        node.parts().filter(|part| matches!(part.text(), "|" | "|&")).collect();
    let links = node.children().count().saturating_sub(1).min(pipes.len());
    let mut place = field;
    for pipe in pipes.iter().rev().take(links) {
        r.open(Kind::BinaryExpression, place, pipe.span());
        r.set_value(Value::written(pipe.span()));
        place = Field::Left;
    }
    let mut commands = node.children();
    if let Some(first) = commands.next() {
        r.lower(place, first);
    }
    for _ in 0..links {
        if let Some(next) = commands.next() {
            r.lower(Field::Right, next);
        }
        r.close();
    }
    commands.for_each(|unread| r.lower(field, unread));
}

/// `local`, `export`, `declare` and `readonly`.
pub(super) fn declaration(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::VariableDeclaration, field, node.span(), |r| {
        let keyword = node.parts().next().unwrap_or(node);
        r.set_value(Value::written(keyword.span()));
        for child in node.children() {
            if !child.is("variable_assignment") && !child.is("variable_name") {
                r.lower(Field::Argument, child);
                continue;
            }
            r.make(Kind::VariableDeclarator, Field::Item, child.span(), |r| {
                r.flag(Flags::CONSTANT.when(keyword.text() == "readonly"));
                r.lower(Field::Name, child.get("name").unwrap_or(child));
                r.lower_part(Field::Value, child, "value");
            });
        }
        append_redirects(r, node);
    });
}

/// Appends a construct with the redirections that follow it.
pub(super) fn redirected(r: &mut Reader, kind: Kind, field: Field, node: Syntax) {
    r.make(kind, field, node.span(), |r| {
        r.place(field, node);
        append_redirects(r, node);
    });
}

/// Its last command takes the redirections, unless that is of a kind which has none.
pub(super) fn redirected_statement(r: &mut Reader, field: Field, node: Syntax) {
    let last = iter::successors(node.get("body"), |outer| {
        outer.children().last().filter(|_| passes_redirects_on(*outer))
    });
    let keeps_them = last.last().is_none_or(|last| {
        last.kind().starts_with("variable_assignment")
            || matches!(last.kind(), "function_definition" | "ERROR")
    });
    if keeps_them {
        r.make(Kind::SequenceExpression, field, node.span(), |r| r.place(Field::Item, node));
    } else {
        r.lower_part(field, node, "body");
    }
}

fn passes_redirects_on(node: Syntax) -> bool {
    matches!(node.kind(), "list" | "pipeline" | "negated_command")
}

/// The grammar gives the `> f` of `a && b > f` to the whole list, but it belongs to `b`.
fn append_redirects(r: &mut Reader, command: Syntax) {
    let mut inner = command;
    while let Some(outer) = inner.parent() {
        if outer.is("redirected_statement") && inner.label() == "body" {
            let redirects = outer.children().filter(|child| child.label() != "body");
            redirects.for_each(|redirect| r.lower(Field::Attribute, redirect));
            inner = outer;
        } else if passes_redirects_on(outer) && inner.is_last() {
            inner = outer;
        } else {
            return;
        }
    }
}

pub(super) fn redirect(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::Redirect, field, node.span(), |r| {
        if let Some(operator) = node.parts().find(|part| part.label() != "descriptor") {
            r.set_value(Value::written(Span::new(node.span().start, operator.span().end)));
        }
        r.place(field, node);
    });
}
