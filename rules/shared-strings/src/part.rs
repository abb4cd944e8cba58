//! A piece of a string.

use lmp_rule::prelude::*;

#[derive(Clone, Copy)]
pub enum Part {
    /// Text that is fixed in the source.
    Fixed(&'static str),
    /// A value that is put in. Where no expression stands for it, the node is the format string.
    Value {
        node: Node,
        /// The variable, field or function that gives it, if there is one.
        name: &'static str,
    },
}

impl Part {
    pub(crate) fn value(node: Node) -> Self {
        let named = matches!(node.class(), Class::Identifier | Class::Member | Class::Call);
        let name = node.value().filter(|_| named).unwrap_or_default();
        Self::Value { node, name }
    }
}
