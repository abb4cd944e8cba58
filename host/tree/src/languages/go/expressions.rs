//! Expressions, and the statements that hold little else.

use crate::languages::sitter::{Reader, Syntax, inside, unescape, wildcard};
use crate::{Field, Kind};

pub(super) fn identifier(r: &mut Reader, field: Field, node: Syntax) {
    if node.text() == "_" {
        wildcard(r, field, node);
    } else {
        r.word(field, node.span());
    }
}

pub(super) fn string(r: &mut Reader, field: Field, node: Syntax) {
    let text = inside(node.text(), 1);
    let text = if node.is("raw_string_literal") { text.into() } else { unescape(text) };
    r.string(field, node.span(), &text);
}

/// Several values are one tuple, except as the patterns of a case.
pub(super) fn list(r: &mut Reader, field: Field, node: Syntax) {
    if node.label() == "alias" {
        r.make(Kind::VariableDeclarator, field, node.span(), |r| r.place(Field::Name, node));
    } else if field == Field::Pattern || node.children().nth(1).is_none() {
        r.place(field, node);
    } else {
        let is_target = matches!(field, Field::Left | Field::Name);
        let kind = if is_target { Kind::TuplePattern } else { Kind::TupleExpression };
        r.make(kind, field, node.span(), |r| r.place(Field::Item, node));
    }
}

pub(super) fn assignment(r: &mut Reader, field: Field, node: Syntax) {
    r.statement(field, node.span(), |r| {
        r.build(Kind::AssignmentExpression, Field::Value, node);
    });
}

pub(super) fn update(r: &mut Reader, field: Field, node: Syntax) {
    r.statement(field, node.span(), |r| {
        r.build(Kind::UpdateExpression, Field::Value, node);
    });
}

pub(super) fn for_loop(r: &mut Reader, field: Field, node: Syntax) {
    let kind = if node.has("range_clause") { Kind::ForInStatement } else { Kind::ForStatement };
    r.build(kind, field, node);
}

pub(super) fn range(r: &mut Reader, field: Field, node: Syntax) {
    r.place(field, node);
    if let Some(left) = r.built_in(Field::Left).filter(|_| node.has("':='")) {
        r.declare(left);
    }
}

/// `case v, ok := <-c`.
pub(super) fn receive(r: &mut Reader, field: Field, node: Syntax) {
    if node.has("':='") {
        r.make(Kind::VariableDeclarator, field, node.span(), |r| {
            r.lower_part(Field::Name, node, "left");
            r.lower_part(Field::Value, node, "right");
        });
    } else if node.has("'='") {
        r.build(Kind::AssignmentExpression, field, node);
    } else {
        r.lower_part(field, node, "right");
    }
}

/// The grammar takes `f[T](x)` for a conversion, though it is nearly always a call.
pub(super) fn conversion(r: &mut Reader, field: Field, node: Syntax) {
    if node.has("generic_type") {
        r.make(Kind::CallExpression, field, node.span(), |r| {
            r.lower_part(Field::Callee, node, "type");
            r.lower_part(Field::Argument, node, "operand");
        });
    } else {
        r.build(Kind::Cast, field, node);
    }
}

pub(super) fn composite(r: &mut Reader, field: Field, node: Syntax) {
    let body = node.get("body").unwrap_or(node);
    let kind = match node.get("type").map(Syntax::kind) {
        Some("slice_type" | "array_type" | "implicit_length_array_type") => Kind::ArrayExpression,
        Some("map_type") => Kind::ObjectExpression,
        None if !body.has("keyed_element") => Kind::ArrayExpression,
        _ => Kind::StructExpression,
    };
    r.make(kind, field, node.span(), |r| {
        r.lower_part(Field::Type, node, "type");
        if let Some(named) = r.built_in(Field::Type) {
            r.set_value(r.value_of(named));
        }
        r.place(Field::Item, body);
    });
}
