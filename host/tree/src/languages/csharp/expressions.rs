//! Members, calls, initializers and patterns.

use std::iter;

use super::declarations::place_flagged;
use crate::languages::sitter::{Reader, Syntax, wildcard};
use crate::{Class, Field, Flags, Kind, Span};

pub(super) fn identifier(r: &mut Reader, field: Field, node: Syntax) {
    match node.text() {
        "_" if field == Field::Left => wildcard(r, field, node),
        // `@class` is the name `class`.
        text if text.starts_with('@') => {
            r.word(field, Span::new(node.span().start + 1, node.span().end));
        }
        _ => {
            r.word(field, node.span());
        }
    }
}

pub(super) fn unsafe_block(r: &mut Reader, field: Field, node: Syntax) {
    place_flagged(r, field, node, Flags::UNSAFE);
}

pub(super) fn section(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::SwitchCase, field, node.span(), |r| {
        let mut place = Field::Pattern;
        for part in node.parts() {
            match part.kind() {
                "':'" => place = Field::Body,
                "'case'" => place = Field::Pattern,
                "when_clause" => r.lower(Field::Condition, part),
                _ => r.lower(place, part),
            }
        }
    });
}

pub(super) fn argument(r: &mut Reader, field: Field, node: Syntax) {
    if node.get("name").is_some() {
        r.build(Kind::KeywordArgument, field, node);
    } else {
        node.children().for_each(|value| r.lower(field, value));
    }
}

pub(super) fn subpattern(r: &mut Reader, field: Field, node: Syntax) {
    if node.has("':'") {
        r.build(Kind::Property, field, node);
    } else {
        node.children().for_each(|value| r.lower(field, value));
    }
}

/// The type arguments of `a.b<T>` go to the call or the type that it names.
pub(super) fn member(r: &mut Reader, field: Field, node: Syntax) {
    let Some(name) = node.get("name") else { return };
    if node.get("alias").is_some_and(|alias| alias.text() == "global") {
        return r.lower(field, name);
    }
    let is_named = matches!(r.get(r.current()).class(), Class::Call | Class::Type)
        && matches!(field, Field::Callee | Field::Name);
    let arguments = name.find("type_argument_list").filter(|_| is_named);
    let name = name.find("identifier").filter(|_| arguments.is_some()).unwrap_or(name);
    r.make(Kind::MemberExpression, field, Span::new(node.span().start, name.span().end), |r| {
        if node.is("member_binding_expression") {
            optional_object(r, node);
        } else if let Some(object) = node.children().next() {
            r.lower(Field::Object, object);
        }
        r.lower(Field::Property, name);
    });
    if let Some(arguments) = arguments {
        r.lower(Field::TypeArgument, arguments);
    }
}

/// The `[i]` of `a?[i]`, or of `{ [i] = value }`.
pub(super) fn element_binding(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::MemberExpression, field, node.span(), |r| {
        r.flag(Flags::COMPUTED);
        optional_object(r, node);
        r.place(field, node);
    });
}

/// The grammar reads `a?.b.c()` as `a ? (.b.c())`. We build the chain, and its `.b` fetches `a`.
pub(super) fn conditional_access(r: &mut Reader, field: Field, node: Syntax) {
    if let Some(chain) = node.children().filter(|child| !child.is("ERROR")).last() {
        r.lower(field, chain);
    }
}

fn optional_object(r: &mut Reader, binding: Syntax) {
    // Only the start of a chain is a binding, so the search ends where the start moves.
    let chain = iter::successors(Some(binding), |link| link.parent());
    let outermost = chain.take_while(|link| link.span().start == binding.span().start).last();
    let access = outermost.and_then(Syntax::parent);
    if let Some(access) = access.filter(|access| access.is("conditional_access_expression")) {
        r.flag(Flags::OPTIONAL);
        r.lower_part(Field::Object, access, "condition");
        r.shortcut(binding.span().start);
    }
}

pub(super) fn unary(r: &mut Reader, field: Field, node: Syntax) {
    let kind = if node.has("'++'") || node.has("'--'") {
        Kind::UpdateExpression
    } else if node.is("postfix_unary_expression") {
        Kind::TSNonNullExpression
    } else {
        Kind::UnaryExpression
    };
    r.build(kind, field, node);
}

/// Braces that set members are an object, and any others an array.
pub(super) fn initializer(r: &mut Reader, field: Field, node: Syntax) {
    let owner = node.parent().map_or("", Syntax::kind);
    if owner.ends_with("array_creation_expression") || owner == "stackalloc_expression" {
        r.place(field, node);
    } else if node.children().all(|item| item.is("assignment_expression")) {
        r.make(Kind::ObjectExpression, field, node.span(), |r| {
            for item in node.children() {
                r.make(Kind::Property, Field::Item, item.span(), |r| {
                    match item.find("element_binding_expression") {
                        Some(keys) => keys.children().for_each(|key| r.lower(Field::Key, key)),
                        None => r.lower_part(Field::Key, item, "left"),
                    }
                    r.lower_part(Field::Value, item, "right");
                });
            }
        });
    } else {
        r.build(Kind::ArrayExpression, field, node);
    }
}

/// The grammar has no node for an entry of `new { A = 1, b.C }`.
pub(super) fn anonymous_object(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::ObjectExpression, field, node.span(), |r| {
        let mut parts = node.parts().peekable();
        while let Some(part) = parts.next() {
            if parts.next_if(|next| next.is("'='")).is_none() {
                r.lower(Field::Item, part);
            } else if let Some(value) = parts.next() {
                r.make(Kind::Property, Field::Item, part.span(), |r| {
                    r.lower(Field::Key, part);
                    r.lower(Field::Value, value);
                });
            }
        }
    });
}
