//! The constructs that the table cannot describe.

use crate::builder::Value;
use crate::languages::sitter::{Reader, Syntax, dedent, dotted, indentation, inside, unescape};
use crate::{Field, Flags, Kind, Span};

pub(super) fn package(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::Package, field, node.span(), |r| {
        r.place(field, node);
        if let Some(name) = node.children().last() {
            let value = r.intern(name.span(), &dotted(name));
            r.set_value(value);
        }
    });
}

pub(super) fn import(r: &mut Reader, field: Field, node: Syntax) {
    let Some(path) = node.children().last() else { return };
    r.make(Kind::ImportPath, field, node.span(), |r| {
        r.flag(Flags::STATIC.when(node.has("'static'")));
        if node.has("asterisk") {
            r.set_operator(&(dotted(path) + ".*"));
        } else {
            let value = r.intern(path.span(), &dotted(path));
            r.set_value(value);
            let name = r.word(Field::Name, path.get("name").unwrap_or(path).span());
            r.declare(name);
        }
    });
}

/// After `new` or an enum's constant, it is a class of its own.
pub(super) fn class_body(r: &mut Reader, field: Field, node: Syntax) {
    if field == Field::Body {
        r.build(Kind::ClassExpression, field, node);
    } else {
        r.place(field, node);
    }
}

/// `T... rest`, or `T this`.
pub(super) fn special_parameter(r: &mut Reader, field: Field, node: Syntax) {
    let id = r.build(Kind::Parameter, field, node);
    r.flag_node(id, if node.is("spread_parameter") { Flags::REST } else { Flags::RECEIVER });
}

pub(super) fn variables(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::VariableDeclaration, field, node.span(), |r| {
        r.declarators(Kind::VariableDeclarator, node, node);
    });
}

pub(super) fn for_each(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::ForInStatement, field, node.span(), |r| {
        r.make(Kind::VariableDeclarator, Field::Left, Span::NOWHERE, |r| r.place(field, node));
        r.lower_part(Field::Right, node, "value");
        r.lower_part(Field::Body, node, "body");
    });
}

pub(super) fn constructor_call(r: &mut Reader, field: Field, node: Syntax) {
    r.statement(field, node.span(), |r| {
        r.build(Kind::CallExpression, Field::Value, node);
    });
}

/// The grammar has no node for the `a.b` of `a.b()`.
pub(super) fn call(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::CallExpression, field, node.span(), |r| {
        match node.get("object") {
            Some(object) => {
                r.make(Kind::MemberExpression, Field::Callee, object.span(), |r| {
                    r.lower(Field::Object, object);
                    r.lower_part(Field::Property, node, "name");
                });
            }
            None => r.lower_part(Field::Callee, node, "name"),
        }
        r.place(field, node);
    });
}

/// `A.class`, `A::new` and `a::b`.
pub(super) fn member_by_keyword(r: &mut Reader, field: Field, node: Syntax) {
    let kind =
        if node.is("class_literal") { Kind::MemberExpression } else { Kind::MethodReference };
    r.make(kind, field, node.span(), |r| {
        r.place(field, node);
        if let Some(keyword) = node.find("'class'").or(node.find("'new'")) {
            r.word(Field::Property, keyword.span());
        }
    });
}

pub(super) fn instance_of(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::BinaryExpression, field, node.span(), |r| {
        r.set_value(node.find("'instanceof'").map_or(Value::NONE, |it| Value::written(it.span())));
        r.lower_part(Field::Left, node, "left");
        r.make(Kind::NamedPattern, Field::Right, Span::NOWHERE, |r| r.place(field, node));
    });
}

/// `new T[] {…}` is one array.
pub(super) fn array(r: &mut Reader, field: Field, node: Syntax) {
    if node.parent().is_some_and(|parent| parent.is("array_creation_expression")) {
        r.place(field, node);
    } else {
        r.build(Kind::ArrayExpression, field, node);
    }
}

pub(super) fn string(r: &mut Reader, field: Field, node: Syntax) {
    if !node.text().starts_with("\"\"\"") {
        return r.string(field, node.span(), &unescape(inside(node.text(), 1)));
    }
    // A text block loses its first line, and the indentation that the others share.
    let lines: Vec<&str> = inside(node.text(), 3).split('\n').skip(1).collect();
    let counted = lines.iter().filter(|line| !line.trim().is_empty()).chain(lines.last());
    let width = counted.map(|line| indentation(line)).min().unwrap_or(0);
    let lines: Vec<&str> = lines.iter().map(|line| dedent(line, width).trim_end()).collect();
    r.string(field, node.span(), &unescape(&lines.join("\n")));
}
