//! The names that a file of code offers to its tests.

use lmp_checks::File;
use lmp_tree::{Class, Field, Flags, NodeId, Tree};

use crate::syntax::{self, class, in_field, root_name, text, value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    /// A function or a type.
    Callable,
    /// A variable, constant or field.
    Variable,
    Parameter,
}

pub struct Declaration {
    pub name: String,
    pub sort: Sort,
    /// Of a type, those of its constructor.
    pub parameters: usize,
    pub is_async: bool,
    /// Equal for two that differ in their names alone.
    pub shape: u64,
    pub text: String,
}

pub fn of(path: &str, file: &File) -> Vec<Declaration> {
    let Some(tree) = syntax::parse(path, file) else { return Vec::new() };
    let is_code = |id: NodeId| !tree.node(id).has(Flags::TEST);
    let nodes = syntax::walk(&tree, 0, is_code).into_iter().filter(|&id| is_code(id));
    nodes.filter_map(|id| declaration(&tree, id)).collect()
}

fn declaration(tree: &Tree, id: NodeId) -> Option<Declaration> {
    let is_local = || tree.ancestry(id).skip(1).any(|outer| class(tree, outer) == Class::Function);
    let (named, sort) = match class(tree, id) {
        Class::Function | Class::Signature | Class::Definition | Class::Module => {
            (id, Sort::Callable)
        }
        Class::Parameter => (id, Sort::Parameter),
        Class::Binding if !is_local() => (id, Sort::Variable),
        Class::Assignment => {
            let left = tree.child(id, Field::Left)?;
            let is_field = matches!(root_name(tree, left), "self" | "this");
            (is_field || !is_local()).then_some((left, Sort::Variable))?
        }
        _ => return None,
    };
    let is_constructor = |&item: &NodeId| matches!(value(tree, item), "__init__" | "constructor");
    let function = in_field(tree, id, Field::Item).find(is_constructor).unwrap_or(id);
    // A class with no constructor is made from its fields.
    let is_field = |&item: &NodeId| function == id && class(tree, item) == Class::Assignment;
    let fields = in_field(tree, id, Field::Item).filter(is_field).count();
    Some(Declaration {
        name: tree.value(named)?.to_owned(),
        sort,
        parameters: in_field(tree, function, Field::Parameter).count() + fields,
        is_async: tree.node(id).has(Flags::ASYNC),
        shape: if sort == Sort::Callable { tree.shape_hash(id, true) } else { 0 },
        text: text(tree, id).to_owned(),
    })
}
