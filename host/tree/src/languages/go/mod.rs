//! Go.

mod declarations;
mod expressions;
mod forms;

use std::borrow::Cow;
use std::sync::LazyLock;

use super::sitter::{Concrete, Spec, Table, scoping};
use crate::builder::Parts;
use crate::grammar::Grammar;
use crate::names::{Around, Names, Opens, Visibility};
use crate::{Class, Node, NodeId, ParseError, Tree};

pub(super) struct Go;

static SPEC: Spec = Spec {
    grammar: || tree_sitter_go::LANGUAGE.into(),
    forms: forms::FORMS,
    everywhere: &[],
    type_names: "type_identifier qualified_type generic_type",
    members_in_scope: false,
    finish: declarations::mark_exported,
};
static TABLE: LazyLock<Table> = LazyLock::new(|| Table::new(&SPEC));

impl Grammar for Go {
    fn parse(&self, _path: &str, text: &str, test: bool) -> Result<Parts, ParseError> {
        Concrete::parse(&TABLE, text, &with_new_as_function(text))?.build(test)
    }

    fn is_test_path(&self, path: &str) -> bool {
        path.ends_with("_test.go")
    }

    /// A package named `spec` describes something, and `go build` compiles it.
    fn is_product_path(&self, path: &str) -> bool {
        crate::paths::test_folder(path).is_some_and(|folder| folder.ends_with("spec/"))
    }
}

/// Since Go 1.26 `new` takes a value too. The grammar insists on a type, but not for another name.
fn with_new_as_function(text: &str) -> Cow<'_, [u8]> {
    let mut input = Cow::Borrowed(text.as_bytes());
    for at in memchr::memmem::find_iter(text.as_bytes(), "new(") {
        let argument = text[at + "new(".len()..].trim_start_matches('*');
        let types = ["[", "<-", "map[", "chan ", "struct", "func(", "interface"];
        if !types.iter().any(|start| argument.starts_with(start)) {
            input.to_mut()[at] = b'N';
        }
    }
    input
}

impl Names for Go {
    fn opens(&self, parent: &Node, _child: &Node) -> Opens {
        if parent.class() == Class::Branch { Opens::Block } else { scoping::opens(parent) }
    }

    fn visibility(&self, tree: &Tree, holder: NodeId, around: &[Around]) -> Visibility {
        scoping::visibility(tree, holder, around)
    }
}
