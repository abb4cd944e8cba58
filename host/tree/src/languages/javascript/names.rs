//! JavaScript's and TypeScript's scopes, imports and global object.

use super::EcmaScript;
use crate::names::{Around, Imported, Names, Namespace, Visibility};
use crate::{Binding, Class, Field, Flags, Kind, NodeId, Origin, Tree};

impl Names for EcmaScript {
    fn visibility(&self, tree: &Tree, holder: NodeId, around: &[Around]) -> Visibility {
        let (node, around) = (tree.node(holder), around[holder as usize]);
        let scope = match node.class() {
            Class::Parameter => node.parent,
            Class::Catch => holder,
            Class::Function | Class::Definition if node.has(Flags::INLINE) => holder,
            Class::Binding if tree.value(node.parent) == Some("var") => around.function,
            _ if node.kind() == Kind::TSTypeParameter => node.parent,
            _ => around.block,
        };
        Visibility::within(tree, scope)
    }

    fn declared_in(&self, tree: &Tree, holder: NodeId) -> &'static [Namespace] {
        let node = tree.node(holder);
        match (node.kind(), node.class()) {
            (
                Kind::TSInterfaceDeclaration | Kind::TSTypeAliasDeclaration | Kind::TSTypeParameter,
                _,
            ) => &[Namespace::Type],
            (_, Class::Definition | Class::Module | Class::Import | Class::ImportedName) => {
                &[Namespace::Value, Namespace::Type]
            }
            _ => &[Namespace::Value],
        }
    }

    fn looked_up_in(&self, tree: &Tree, name: NodeId) -> Namespace {
        match tree.parent_node(name).kind() {
            Kind::TSTypeReference => Namespace::Type,
            _ => Namespace::by_field(tree.node(name)),
        }
    }

    fn imported(&self, tree: &Tree, import: Imported) -> Option<Binding> {
        let holder = tree.node(import.holder);
        match (holder.class(), tree.value(import.holder)?) {
            (Class::ImportedName, "default" | "*") => {
                tree.value(holder.parent).map(Binding::imported)
            }
            _ => import.as_written(tree),
        }
    }

    fn loaders(&self) -> &'static [&'static str] {
        &["require"]
    }

    fn wrapped(&self, tree: &Tree, call: NodeId) -> Option<NodeId> {
        // A second argument would shift the others.
        let is_plain = tree.value(call) == Some("bind") && tree.children(call).nth(2).is_none();
        tree.child(tree.child(call, Field::Callee).filter(|_| is_plain)?, Field::Object)
    }

    fn simplify(&self, binding: &mut Binding) {
        let objects = ["globalThis.", "window.", "self.", "global."];
        while objects.iter().any(|object| binding.unwrap_global(Origin::Global, object)) {}
    }
}
