//! Namespaces, members and variables.

use crate::builder::Value;
use crate::languages::sitter::{Reader, Syntax, dotted};
use crate::{Class, Field, Flags, Kind, NodeId, Span};

pub(super) fn modifier(r: &mut Reader, _: Field, node: Syntax) {
    match node.text() {
        "public" | "protected" => r.flag(Flags::EXPORTED),
        "static" => r.flag(Flags::STATIC),
        "const" | "readonly" => r.flag(Flags::CONSTANT),
        "unsafe" => r.flag(Flags::UNSAFE),
        "this" => r.flag(Flags::RECEIVER),
        "params" => r.flag(Flags::REST),
        "async" if r.get(r.current()).class() == Class::Function => r.enter_function(true),
        _ => {}
    }
}

pub(super) fn using(r: &mut Reader, field: Field, node: Syntax) {
    let Some(target) = node.children().last() else { return };
    r.make(Kind::ImportPath, field, node.span(), |r| {
        r.flag(Flags::STATIC.when(node.has("'static'")));
        r.flag(Flags::EXPORTED.when(node.has("'global'")));
        let path = dotted(target);
        let value = r.intern(target.span(), path.strip_prefix("global.").unwrap_or(&path));
        r.set_value(value);
        if let Some(alias) = node.get("name") {
            let name = r.word(Field::Name, alias.span());
            r.declare(name);
        }
    });
}

pub(super) fn namespace(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::Mod, field, node.span(), |r| {
        if let Some(name) = node.get("name") {
            let value = r.intern(name.span(), &dotted(name));
            r.set_value(value);
        }
        r.place(field, node);
    });
}

pub(super) fn accessor(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::MethodDefinition, field, node.span(), |r| {
        r.set_value(node.get("name").map_or(Value::NONE, |name| Value::written(name.span())));
        r.place(field, node);
    });
}

/// `=> value` is a body, or all that is written of a property's getter.
pub(super) fn arrow(r: &mut Reader, field: Field, node: Syntax) {
    if field == Field::Body {
        return r.place(field, node);
    }
    r.make(Kind::MethodDefinition, field, node.span(), |r| {
        r.set_operator("get");
        r.place(field, node);
    });
}

/// The grammar has no node for `params T[] rest`: its parts lie in the list.
pub(super) fn parameters(r: &mut Reader, field: Field, node: Syntax) {
    for child in node.children().filter(|child| child.is("parameter") || child.is("ERROR")) {
        r.lower(field, child);
    }
    if let Some(keyword) = node.find("'params'") {
        r.make(Kind::Parameter, field, keyword.span(), |r| {
            r.flag(Flags::REST);
            r.lower_part(Field::Type, node, "type");
            r.lower_part(Field::Name, node, "name");
        });
    }
}

pub(super) fn fields(r: &mut Reader, _: Field, node: Syntax) {
    if let Some(list) = node.find("variable_declaration") {
        r.declarators(Kind::PropertyDefinition, node, list);
    }
}

pub(super) fn variables(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::VariableDeclaration, field, node.span(), |r| {
        if node.has("'using'") {
            r.set_operator("using");
        }
        let list = node.find("variable_declaration").unwrap_or(node);
        r.declarators(Kind::VariableDeclarator, node, list);
    });
}

pub(super) fn for_each(r: &mut Reader, field: Field, node: Syntax) {
    r.make(Kind::ForInStatement, field, node.span(), |r| {
        r.flag(Flags::ASYNC.when(node.has("'await'")));
        if node.get("type").is_some() {
            r.make(Kind::VariableDeclarator, Field::Left, Span::NOWHERE, |r| {
                r.lower_part(Field::Type, node, "type");
                r.lower_part(Field::Name, node, "left");
            });
        } else {
            r.lower_part(Field::Left, node, "left");
        }
        r.place(field, node);
    });
}

pub(super) fn nullable(r: &mut Reader, field: Field, node: Syntax) {
    place_flagged(r, field, node, Flags::OPTIONAL);
}

/// Appends the one child of a construct, with flags that stand for the rest of it.
pub(super) fn place_flagged(r: &mut Reader, field: Field, node: Syntax, flags: Flags) {
    let id = r.parts.nodes.len();
    r.place(field, node);
    if let Some(child) = r.parts.nodes.get_mut(id) {
        child.span = child.span.union(node.span());
        r.flag_node(id as NodeId, flags);
    }
}
