//! Python's scopes, imports and built-ins.

use super::Python;
use crate::names::{Around, Imported, Names, Opens, Visibility};
use crate::{Binding, Class, Field, Kind, Node, NodeId, Origin, Tree};

impl Names for Python {
    fn opens(&self, parent: &Node, child: &Node) -> Opens {
        match (parent.class(), child.field()) {
            (Class::Function | Class::Definition, Field::Body | Field::Item) => Opens::Body,
            _ => Opens::Nothing,
        }
    }

    fn visibility(&self, tree: &Tree, holder: NodeId, around: &[Around]) -> Visibility {
        let node = tree.node(holder);
        let scope = match node.kind() {
            Kind::ComprehensionFor | Kind::TypeParameter => {
                return Visibility { scope: holder, ..Visibility::within(tree, node.parent) };
            }
            Kind::Parameter => node.parent,
            _ => around[holder as usize].function,
        };
        Visibility {
            // Decorators, defaults and bases are evaluated outside.
            from: around[scope as usize].body,
            is_shallow: tree.node(scope).class() == Class::Definition,
            ..Visibility::within(tree, scope)
        }
    }

    fn assignment_declares(&self) -> bool {
        true
    }

    fn imported(&self, tree: &Tree, import: Imported) -> Option<Binding> {
        let mut binding = import.as_written(tree)?;
        // `import a.b` declares `a`, where `import a.b as c` declares the whole.
        if tree.node(import.holder).class() == Class::Import
            && tree.span(import.name).start == tree.span(import.holder).start
        {
            binding.name = tree.value(import.name)?.to_owned();
        }
        Some(binding)
    }

    fn loaders(&self) -> &'static [&'static str] {
        &["__import__", "import_module"]
    }

    fn reflected(&self, tree: &Tree, call: NodeId) -> Option<(NodeId, NodeId)> {
        let mut arguments = tree.children(call).skip(1);
        let is_getattr = tree.value(call) == Some("getattr");
        let (object, name) = (arguments.next().filter(|_| is_getattr)?, arguments.next()?);
        (tree.node(name).class() == Class::String).then_some((object, name))
    }

    fn simplify(&self, binding: &mut Binding) {
        binding.unwrap_global(Origin::Imported, "builtins.");
        binding.unwrap_global(Origin::Global, "__builtins__.");
    }
}
