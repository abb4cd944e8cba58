//! How a language scopes and imports names. The defaults suit a language with C's blocks.

use crate::binding::Binding;
use crate::{Class, Field, Node, NodeId, Tree};

pub(crate) trait Names {
    /// The scope that `parent` is to its child.
    fn opens(&self, parent: &Node, _child: &Node) -> Opens {
        Opens::by_class(parent)
    }

    /// Where the names can be seen that `holder` declares.
    fn visibility(&self, tree: &Tree, holder: NodeId, around: &[Around]) -> Visibility {
        let node = tree.node(holder);
        match node.class() {
            Class::Parameter => Visibility::within(tree, node.parent),
            Class::Catch => Visibility::within(tree, holder),
            _ => Visibility::within(tree, around[holder as usize].block),
        }
    }

    /// The namespaces of the names that `holder` declares.
    fn declared_in(&self, _tree: &Tree, _holder: NodeId) -> &'static [Namespace] {
        &[Namespace::Value]
    }

    /// The namespace in which an identifier is looked up.
    fn looked_up_in(&self, _tree: &Tree, _name: NodeId) -> Namespace {
        Namespace::Value
    }

    /// Whether a name is local with no declaration. `this` and `super` have kinds that say so.
    fn is_receiver(&self, _name: &str) -> bool {
        false
    }

    /// Whether assigning to a name is what declares it.
    fn assignment_declares(&self) -> bool {
        false
    }

    /// What a name stands for, given the `Import` or `ImportedName` that declares it.
    fn imported(&self, tree: &Tree, import: Imported) -> Option<Binding> {
        import.as_written(tree)
    }

    /// The functions that take a module's name and return the module.
    fn loaders(&self) -> &'static [&'static str] {
        &[]
    }

    /// The function that a call's result stands for, as in `f.bind(this)`.
    fn wrapped(&self, _tree: &Tree, _call: NodeId) -> Option<NodeId> {
        None
    }

    /// The object and the string, if a call is a member in disguise, as `getattr(a, "b")` is.
    fn reflected(&self, _tree: &Tree, _call: NodeId) -> Option<(NodeId, NodeId)> {
        None
    }

    /// Gives a name that has several spellings, such as `window.eval`, its plainest.
    fn simplify(&self, _binding: &mut Binding) {}
}

/// Names in different namespaces do not hide each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Namespace {
    Value,
    /// In Rust, also modules: whatever can precede `::`.
    Type,
    Macro,
}

pub(crate) enum Opens {
    Nothing,
    Block,
    /// A function or a module, which is a block too.
    Function,
    /// A function's scope that leaves out its decorators, defaults and bases.
    Body,
}

/// The scopes that a node lies in.
#[derive(Clone, Copy, Default)]
pub(crate) struct Around {
    pub block: NodeId,
    pub function: NodeId,
    /// The nearest ancestor that is no part of a pattern.
    pub holder: NodeId,
    /// The first child for which the node is [`Opens::Body`].
    pub body: NodeId,
}

/// The nodes `from..to` can see a name that belongs to `scope`.
pub(crate) struct Visibility {
    pub scope: NodeId,
    pub from: NodeId,
    pub to: NodeId,
    /// Functions within the scope cannot, as methods cannot see the names of a Python class.
    pub is_shallow: bool,
}

/// A use of an imported name.
#[derive(Clone, Copy)]
pub(crate) struct Imported {
    /// The `Import` or `ImportedName`.
    pub holder: NodeId,
    /// The identifier that it declares.
    pub name: NodeId,
    pub used_at: NodeId,
}

impl Opens {
    pub fn by_class(parent: &Node) -> Self {
        match parent.class() {
            Class::Function | Class::Module => Self::Function,
            Class::Block | Class::Loop | Class::Switch => Self::Block,
            _ => Self::Nothing,
        }
    }
}

impl Visibility {
    pub fn within(tree: &Tree, scope: NodeId) -> Self {
        Self { scope, from: scope, to: tree.node(scope).end, is_shallow: false }
    }
}

impl Imported {
    /// The module of an `Import`, or the member of it that an `ImportedName` names.
    pub fn as_written(self, tree: &Tree) -> Option<Binding> {
        let (node, value) = (tree.node(self.holder), tree.value(self.holder)?);
        match node.class() {
            Class::ImportedName => Some(Binding::imported(tree.value(node.parent)?).member(value)),
            _ => Some(Binding::imported(value)),
        }
    }
}

impl Namespace {
    /// For a language whose types have names of their own.
    pub fn by_field(name: &Node) -> Self {
        if name.field() == Field::Type { Self::Type } else { Self::Value }
    }
}
