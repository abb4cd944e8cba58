//! Imports, types, parameters and variables.

use crate::builder::Value;
use crate::languages::sitter::{Reader, Syntax, inside};
use crate::{Class, Field, Flags, Kind, Span};

pub(super) fn package(r: &mut Reader, field: Field, node: Syntax) {
    let name = node.children().next().map_or(Value::NONE, |name| Value::written(name.span()));
    r.leaf(Kind::Package, field, node.span(), name);
}

pub(super) fn import(r: &mut Reader, field: Field, node: Syntax) {
    let Some(path) = node.get("path").filter(|path| path.span().len() > 2) else { return };
    let (start, module) = (path.span().start as usize + 1, inside(path.text(), 1));
    r.make(Kind::ImportPath, field, node.span(), |r| {
        r.set_value(Value::written(Span::from(start..start + module.len())));
        let span = node.get("name").map(Syntax::span).unwrap_or_else(|| {
            let name = package_name(module);
            let offset = start + module.rfind(name).unwrap_or(0);
            Span::from(offset..offset + name.len())
        });
        let name = r.word(Field::Name, span);
        if !matches!(r.text_of(name), Some("_" | ".")) {
            r.declare(name);
        }
    });
}

/// Only the package's own files say what it is called, but convention does nearly as well:
/// `math/rand/v2`, `gopkg.in/yaml.v3`, `go-sqlite3` and `nats.go` lose what is not the name.
fn package_name(path: &str) -> &str {
    let is_major = |segment: &&str| {
        let number = segment.strip_prefix('v').and_then(|number| number.parse::<u32>().ok());
        number.is_some_and(|number| number > 1)
    };
    let last = path.rsplit('/').find(|segment| !is_major(segment)).unwrap_or(path);
    let stem = last.split('.').find(|part| *part != "go").unwrap_or(last);
    stem.rsplit('-').find(|part| *part != "go").unwrap_or(stem)
}

pub(super) fn definition(r: &mut Reader, field: Field, node: Syntax) {
    let body = node.get("type");
    let kind = match body.map(Syntax::kind) {
        Some("struct_type") => Kind::Struct,
        Some("interface_type") => Kind::Trait,
        _ => Kind::TypeAlias,
    };
    // Outside a group, it starts at the keyword.
    let alone = node.parent().filter(|all| all.parts().nth(1).is_some_and(|it| !it.is("'('")));
    r.make(kind, field, alone.unwrap_or(node).span(), |r| {
        r.lower_part(Field::Name, node, "name");
        r.lower_part(Field::TypeParameter, node, "type_parameters");
        match body {
            Some(body) if kind != Kind::TypeAlias => r.place(Field::Item, body),
            _ => r.lower_part(Field::Type, node, "type"),
        }
    });
}

/// In the place of a type, a function's results.
pub(super) fn parameters(r: &mut Reader, field: Field, node: Syntax) {
    if field == Field::Type {
        r.make(Kind::TupleType, field, node.span(), |r| r.place(Field::Item, node));
    } else {
        r.place(field, node);
    }
}

pub(super) fn parameter(r: &mut Reader, field: Field, node: Syntax) {
    let is_receiver = node.parent().is_some_and(|list| list.label() == "receiver");
    let flags = Flags::RECEIVER.when(is_receiver) | Flags::REST.when(node.has("'...'"));
    if node.get("name").is_some() {
        each_name(r, Kind::Parameter, field, node, flags);
    } else if field == Field::Item {
        r.lower_part(field, node, "type");
    } else {
        r.make(Kind::Parameter, field, node.span(), |r| {
            r.flag(flags);
            r.lower_part(Field::Type, node, "type");
        });
    }
}

pub(super) fn type_parameter(r: &mut Reader, field: Field, node: Syntax) {
    each_name(r, Kind::TypeParameter, field, node, Flags::NONE);
}

pub(super) fn field(r: &mut Reader, field: Field, node: Syntax) {
    if node.get("name").is_some() {
        each_name(r, Kind::FieldDefinition, field, node, Flags::NONE);
    } else {
        r.lower_part(Field::Base, node, "type");
    }
}

/// `a, b T` is a node for each name. The last holds the type, and a field's tag.
fn each_name(r: &mut Reader, kind: Kind, field: Field, node: Syntax, flags: Flags) {
    let mut names = names_of(node).peekable();
    while let Some(name) = names.next() {
        r.make(kind, field, name.span(), |r| {
            r.flag(flags);
            r.lower(Field::Name, name);
            if names.peek().is_none() {
                let place = if kind == Kind::TypeParameter { Field::Base } else { Field::Type };
                r.lower_part(place, node, "type");
                r.lower_part(Field::Label, node, "tag");
            }
        });
    }
}

fn names_of(node: Syntax<'_>) -> impl Iterator<Item = Syntax<'_>> + Clone {
    node.children().filter(|child| child.label() == "name")
}

pub(super) fn variables(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::VariableDeclaration, field, node.span(), |r| {
        r.set_operator(if node.is("const_declaration") { "const" } else { "var" });
        r.place(field, node);
    });
}

pub(super) fn variable(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::VariableDeclarator, field, node.span(), |r| {
        r.flag(Flags::CONSTANT.when(node.is("const_spec")));
        let names = names_of(node);
        if names.clone().nth(1).is_some() {
            r.make(Kind::TuplePattern, Field::Name, Span::NOWHERE, |r| {
                names.for_each(|name| r.lower(Field::Item, name));
            });
        } else {
            r.lower_part(Field::Name, node, "name");
        }
        r.lower_part(Field::Type, node, "type");
        r.lower_part(Field::Value, node, "value");
    });
}

pub(super) fn short_variables(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::VariableDeclaration, field, node.span(), |r| {
        r.set_operator(":=");
        r.build(Kind::VariableDeclarator, Field::Item, node);
    });
}

/// A capital exports whatever is declared outside functions.
pub(super) fn mark_exported(r: &mut Reader) {
    let node = r.get(r.current());
    let declares = matches!(
        node.class(),
        Class::Function | Class::Signature | Class::Definition | Class::Binding
    );
    if !declares || node.field() != Field::Item {
        return;
    }
    let mut outer = r.get(node.parent);
    while matches!(outer.class(), Class::Statement | Class::Definition) {
        outer = r.get(outer.parent);
    }
    let is_capital =
        r.text_of(r.current()).is_some_and(|name| name.starts_with(char::is_uppercase));
    r.flag(Flags::EXPORTED.when(is_capital && outer.class() == Class::File));
}
