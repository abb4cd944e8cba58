//! Rust's scopes, namespaces and `use` paths.

use super::Rust;
use crate::names::{Around, Imported, Names, Namespace, Opens, Visibility};
use crate::{Binding, Class, Field, Kind, Node, NodeId, Origin, Tree};

impl Names for Rust {
    fn opens(&self, parent: &Node, _child: &Node) -> Opens {
        match parent.class() {
            Class::Branch | Class::Case => Opens::Block,
            _ => Opens::by_class(parent),
        }
    }

    fn visibility(&self, tree: &Tree, holder: NodeId, around: &[Around]) -> Visibility {
        let (node, block) = (tree.node(holder), around[holder as usize].block);
        let within = |scope| Visibility::within(tree, scope);
        match node.kind() {
            Kind::Parameter | Kind::TypeParameter => within(node.parent),
            Kind::MatchArm => within(holder),
            Kind::ForInStatement => within(tree.child(holder, Field::Body).unwrap_or(holder)),
            Kind::Let => Visibility { from: node.end, ..within(block) },
            Kind::LetCondition => {
                let guarded = tree.child(block, Field::Then).unwrap_or(block);
                Visibility { from: node.end, to: tree.node(guarded).end, ..within(block) }
            }
            _ => within(block),
        }
    }

    fn declared_in(&self, tree: &Tree, holder: NodeId) -> &'static [Namespace] {
        use Namespace::{Macro, Type, Value};
        let node = tree.node(holder);
        match (node.kind(), node.class()) {
            (Kind::MacroDefinition, _) => &[Macro],
            (Kind::Mod | Kind::Trait | Kind::ExternCrate, _) => &[Type],
            (Kind::ImportPath, _) => &[Value, Type, Macro],
            (Kind::TypeParameter, _) | (_, Class::Definition) => &[Value, Type],
            _ => &[Value],
        }
    }

    fn looked_up_in(&self, tree: &Tree, name: NodeId) -> Namespace {
        match (tree.parent_node(name).kind(), tree.node(name).field()) {
            (Kind::MacroCall, Field::Callee) | (Kind::Attribute | Kind::MetaList, _) => {
                Namespace::Macro
            }
            (Kind::TypeReference | Kind::Path, _) => Namespace::Type,
            _ => Namespace::by_field(tree.node(name)),
        }
    }

    fn is_receiver(&self, name: &str) -> bool {
        matches!(name, "self" | "Self" | "super" | "crate")
    }

    fn imported(
        &self,
        tree: &Tree,
        Imported { holder: import, used_at, .. }: Imported,
    ) -> Option<Binding> {
        let path = tree.value(import)?;
        let (first, rest) = path.split_once("::").unwrap_or((path, ""));
        // After `use anyhow::anyhow`, `anyhow::Result` still starts at the crate.
        if tree.value(used_at) == Some(first)
            && tree.parent_node(used_at).kind() == Kind::Path
            && !rest.is_empty()
        {
            return Some(Binding::new(Origin::Global, first));
        }
        // In `use std::thread; use thread::sleep`, one import goes on from another.
        let earlier = tree
            .scopes()
            .lookup(first, Namespace::Type, import)
            .map(|found| tree.node(found.name).parent);
        let earlier = earlier.filter(|&earlier| tree.node(earlier).class() == Class::Import);
        let start = earlier
            .and_then(|earlier| tree.value(earlier))
            .filter(|start| start.split("::").next() != Some(first));
        let mut name = start.unwrap_or(first).to_owned();
        if !rest.is_empty() {
            name = format!("{name}::{rest}");
        }
        Some(Binding {
            module: path.to_owned(),
            ..Binding::new(Origin::Imported, &name.replace("::", "."))
        })
    }
}
